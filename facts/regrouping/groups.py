"""Splits a rule's matches into the groups that its aggregates and lists are taken over."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Hashable, Iterable, Sequence
from itertools import groupby
from operator import itemgetter

from htmlql.facts.regrouping.aggregates import AGGREGATORS
from htmlql.facts.regrouping.templates import (
    Aggregate,
    Column,
    Computed,
    Fixed,
    ListTemplate,
    Member,
    Row,
    SetTemplate,
    Summary,
    grouping_columns,
    summaries_in,
)

Matches = Collection[Row]
"""Matches that differ only inside aggregates, and so fill a template in one go."""


def alike_matches(head: Member, rows: Matches) -> Iterable[Matches]:
    """The rows, in groups that agree in all that the head shows outside its aggregates and lists."""
    tails = list(summaries_in(head))
    if all(isinstance(tail, Column | Fixed) for tail in tails):
        return zip(rows)
    columns = [column.number for tail in tails for column in grouping_columns(tail)]
    if any(map(_needs_order, tails)) and columns:
        # A summary may take the matches of several of these groups, and must get them in their order.
        return [list(run) for _, run in groupby(rows, itemgetter(*columns))]
    return agreeing_in(columns, rows)


def agreeing_in(columns: Sequence[int], rows: Matches) -> Collection[Matches]:
    if not columns:
        return [rows] if rows else []
    groups: defaultdict[Hashable, list[Row]] = defaultdict(list)
    key = itemgetter(*columns)
    for row in rows:
        groups[key(row)].append(row)
    return groups.values()


def _needs_order(summary: Summary) -> bool:
    if isinstance(summary, Computed):
        return any(map(_needs_order, summary.arguments))
    if isinstance(summary, Aggregate):
        return AGGREGATORS[summary.name].needs_order
    return isinstance(summary, ListTemplate)


def without_matches(member: Member) -> Member | None:
    """What is left of a template with no match: the aggregates that have nothing to group by."""
    tail = member.tail
    if any(isinstance(attribute, Column) for attribute in member.attributes):
        return None
    if isinstance(tail, Column | Fixed | ListTemplate):
        return None
    if not isinstance(tail, SetTemplate):
        return None if any(grouping_columns(tail)) else member
    kept = [without_matches(inner) for inner in tail.members]
    if not any(kept):
        return None
    if member.attributes:
        return Member(member.attributes, SetTemplate(tuple(filter(None, kept))))
    fields = [
        found or (Member(inner.attributes, SetTemplate(())) if isinstance(inner.tail, SetTemplate) else inner)
        for found, inner in zip(kept, tail.members, strict=True)
    ]
    record = Member((), SetTemplate(tuple(fields)))
    return None if any(any(grouping_columns(part)) for part in summaries_in(record)) else record
