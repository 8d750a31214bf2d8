"""What a head's value depends on, so that matches which could add nothing to it need not be derived."""

from __future__ import annotations

from collections.abc import Iterator

from htmlql.facts.regrouping.aggregates import AGGREGATORS
from htmlql.facts.regrouping.templates import (
    Aggregate,
    Column,
    Computed,
    Fixed,
    Leaf,
    ListTemplate,
    Member,
    Nesting,
    SetTemplate,
    Shape,
    Summary,
    grouping_columns,
    summaries_in,
)


def flat_members(head: Member, layout: Shape | Nesting) -> list[list[Leaf]] | None:
    """The leaves of each member, if the head is a set of members of this shape that hold only leaves."""
    if head.attributes or not isinstance(head.tail, SetTemplate):
        return None
    found, shape = [], layout.outer if isinstance(layout, Nesting) else layout
    for attributes, tail in head.tail.members:
        is_record = shape.kind == "record" and isinstance(tail, SetTemplate)
        parts = [field.tail for field in tail.members] if is_record else [*attributes, tail]  # type: ignore[union-attr]
        if isinstance(layout, Nesting):
            (inner,) = flat_members(Member((), parts[layout.column]), layout.inner) or [[]]
            parts[layout.column : layout.column + 1] = inner
        leaves = [part for part in parts if isinstance(part, Column | Fixed)]
        if not len(parts) == len(leaves) == layout.width:
            return None
        found.append(leaves)
    return found


def columns_shown_together(head: Member) -> list[set[int]] | None:
    """The sets of columns whose combinations the head shows. None if every match counts, as for `count`.

    `{Prices => {$P}, Skus => {$S}}` has two: it shows each price and each sku, but never which go together.
    Its value depends only on where each set's values first and last appear among the matches.
    """
    if any(_takes_every_match(part) for summary in summaries_in(head) for part in _within(summary)):
        return None
    return [columns for columns in _together(head, set(), is_record=False) if columns]


def takes_last(head: Member) -> bool:
    parts = (part for summary in summaries_in(head) for part in _within(summary))
    return any(isinstance(part, Aggregate) and part.name == "last" for part in parts)


def _together(member: Member, keys: set[int], is_record: bool) -> Iterator[set[int]]:
    """`keys` are the columns that tell apart the sets and records around this member."""
    keys = keys.union(*map(_columns, member.attributes))
    if not isinstance(member.tail, SetTemplate):
        yield keys | _columns(member.tail)
        return
    for attributes, tail in member.tail.members if is_record else ():
        known_by = attributes if isinstance(tail, SetTemplate) else (*attributes, *grouping_columns(tail))
        keys = keys.union(*map(_columns, known_by))
    yield keys
    for inner in member.tail.members:
        yield from _together(inner, keys, is_record=not is_record and not inner.attributes)


def _within(summary: Summary) -> Iterator[Summary]:
    yield summary
    if isinstance(summary, Aggregate):
        yield summary.over
    elif isinstance(summary, Computed):
        yield from (part for argument in summary.arguments for part in _within(argument))
    elif isinstance(summary, ListTemplate):
        inner = (each for member in summary.members for each in summaries_in(member))
        yield from (part for each in inner for part in _within(each))


def _columns(summary: Summary) -> set[int]:
    parts = list(_within(summary))
    identities = (part.identity or () for part in parts if isinstance(part, ListTemplate))
    return {part.number for part in parts if isinstance(part, Column)}.union(*identities)


def _takes_every_match(summary: Summary) -> bool:
    if isinstance(summary, Aggregate):
        return AGGREGATORS[summary.name].counts_repeats
    return isinstance(summary, ListTemplate) and summary.identity is None
