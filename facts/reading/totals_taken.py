"""Noticing that a query took a totals row for one more row of its table."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from itertools import repeat

from htmlql.facts.diagnostics import Code, Diagnostic
from htmlql.facts.model.objects import PLAIN_LISTS, List, Total


def totals_taken(rows: Collection[Sequence[object]]) -> list[Diagnostic]:
    """A doubt if a rule's matches have a total in a column, beside more that is no total.

    Asking for the total alone is no mistake, and neither is leaving it out.
    """
    for column in zip(*rows, strict=True) if len(rows) > 2 else ():
        kinds = set(map(type, column))
        if Total in kinds or kinds & PLAIN_LISTS:
            # One long list can stand in every match, so each object is looked at once.
            objects = dict(zip(map(id, column), column, strict=True))
            are_totals = {key for key, value in objects.items() if _is_total(value)}
            totals = sum(map(are_totals.__contains__, map(id, column)))
            if 0 < 3 * totals <= len(column):
                message = "a table's totals row was matched like the rows that it adds up"
                hint = "leave it out with a test of its label, as in `$Name != Total`"
                return [Diagnostic(Code.TOTALS_ROW, message, hint=hint, occurrences=totals)]
    return []


def _is_total(value: object) -> bool:
    """A figure of a totals row, or that row."""
    if isinstance(value, List):
        return Total in map(type, map(getattr, value, repeat("value"), repeat(None)))
    return type(value) is Total
