"""`order-doubtful`: `min` or `max` went by the alphabet among texts that are amounts or dates."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from operator import itemgetter
from typing import Any

from htmlql.driver.doubts.finding import Finding, first_page, grouped
from htmlql.driver.doubts.survey import Survey, quoted
from htmlql.facts.diagnostics import Code
from htmlql.facts.model.objects import text_of
from htmlql.facts.predicates.functions import FUNCTIONS, NotComputable, plain_number
from htmlql.facts.predicates.functions.function import Doubtful
from htmlql.facts.regrouping.aggregates import are_mostly_numbers
from htmlql.facts.regrouping.templates import Row
from htmlql.translator import syntax
from htmlql.translator.build import call
from htmlql.translator.syntax import Call, split_member
from htmlql.translator.unparse import unparse

_TEXTS_TRIED = 20
"""So many of a group's texts are read as amounts or dates, from each end of their alphabetical order."""
_NUMERAL = re.compile(r"\d[\d.,]*")


class Extreme:
    """Watches one `min()` or `max()`, for answers such as "$9" being the greatest beside "$10"."""

    def __init__(self, survey: Survey, node: Call, keys: list[int]) -> None:
        self._node = node
        self._keys = keys
        self._column = survey.trace.leaves[node.arguments[0]]
        self._places = survey.places_of(survey.found_in(node.arguments))

    def sees_texts(self, rows: Iterable[Row]) -> bool:
        """False if the first values are all numbers."""
        return any(plain_number(row[self._column]) is None for row in islice(rows, _TEXTS_TRIED))

    def findings(self, rows: Sequence[Row]) -> Iterator[Finding]:
        column, pick = self._column, min if self._node.name == "min" else max
        groups = []
        for group in grouped(self._keys, rows):
            values = [row[column] for row in group if row[column] is not None]
            groups.append(
                (first_page(group, self._places), sorted(set(filter(None, map(text_of, values)))), values)
            )
        # Rows come in no fixed order, so the texts decide among the groups of one page.
        for page, texts, values in sorted(groups, key=itemgetter(0, 1)):
            texts = list(dict.fromkeys(texts[:_TEXTS_TRIED] + texts[-_TEXTS_TRIED:]))
            if len(texts) < 2 or are_mostly_numbers(values) or not all(map(_NUMERAL.search, texts)):
                continue
            function = "number" if _are_amounts(texts) else "date"
            meant = _read(function, texts)
            if meant and meant[best := pick(meant, key=meant.__getitem__)] != meant[pick(texts)]:
                fixed = quoted(unparse(call(self._node.name, call(function, *self._node.arguments))))
                message = (
                    f"went into {quoted(unparse(self._node))} as texts, so {pick(texts)!r} won over {best!r}"
                )
                yield Finding(
                    Code.ORDER_DOUBTFUL, self._node.span, message, f"write {fixed}", len(values), page
                )
                return


def _are_amounts(texts: list[str]) -> bool:
    """Whether they differ in nothing but one numeral, as "9 kg" and "10 kg" do."""
    rests = {tuple(_NUMERAL.split(text)) for text in texts}
    return len(rests) == 1 and len(rests.pop()) == 2


def _read(function: str, texts: list[str]) -> dict[str, Any]:
    """What the function makes of each text. Empty if it cannot read them all."""
    try:
        return {text: FUNCTIONS[function].call(text) for text in texts}
    except (NotComputable, Doubtful):
        return {}


def extremes(survey: Survey) -> Iterator[Extreme]:
    for member in survey.members:
        tail = split_member(member.node)[1]
        for node in syntax.walk(tail) if isinstance(tail, Call) else ():
            is_extreme = syntax.builtin_called(node) in ("min", "max")
            if is_extreme and isinstance(node, Call) and node.arguments[0] in survey.trace.leaves:
                yield Extreme(survey, node, member.keys)
