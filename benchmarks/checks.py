"""Judging what a program printed. A check says what is wrong, or gives None."""

from __future__ import annotations

import json
from collections import Counter
from collections.abc import Callable, Iterable
from typing import Any, TypeAlias

Check: TypeAlias = Callable[[list[Any]], str | None]
"""Takes the rows that the program printed as JSON Lines."""

_QUOTED = 200


def rows_are(truth: Iterable[Any], seen_as: Callable[[Any], Any] = lambda row: row) -> Check:
    """The same rows, as often, in any order."""
    expected = Counter(map(_text, truth))

    def check(rows: list[Any]) -> str | None:
        found = Counter(_text(seen_as(row)) for row in rows)
        faults = [
            f"{wrong.total():,} {what}, such as {next(iter(wrong))[:_QUOTED]}"
            for what, wrong in (("missing", expected - found), ("unexpected", found - expected))
            if wrong
        ]
        return f"of {expected.total():,} true rows, " + "; ".join(faults) if faults else None

    return check


def rows_in_order(truth: Iterable[Any], seen_as: Callable[[Any], Any] = lambda row: row) -> Check:
    expected = list(truth)
    are_the_same = rows_are(expected, seen_as)

    def check(rows: list[Any]) -> str | None:
        if list(map(seen_as, rows)) == expected:
            return None
        return are_the_same(rows) or "the rows are right, but out of order"

    return check


def without_page(row: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in row.items() if name != "Page"}


def judge(output: bytes, check: Check) -> str | None:
    try:
        return check([json.loads(line) for line in output.splitlines() if line])
    except (ValueError, LookupError, TypeError, AttributeError) as fault:
        return f"the answer has the wrong shape ({type(fault).__name__}: {fault})"


def _text(row: Any) -> str:
    return json.dumps(row, sort_keys=True, ensure_ascii=False)
