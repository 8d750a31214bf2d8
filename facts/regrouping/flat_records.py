"""Heads that make one flat record of each match or each group, which need no merging."""

from __future__ import annotations

from collections.abc import Collection, Iterable
from operator import itemgetter

from htmlql.facts.model import records
from htmlql.facts.model.equality import key_of
from htmlql.facts.model.objects import Attributed, List, Object
from htmlql.facts.model.records import records_of
from htmlql.facts.regrouping.groups import Matches, agreeing_in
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
from htmlql.facts.tuples import NamedTuple


def named_fields(template: SetTemplate | ListTemplate) -> tuple[list[Object], list[Summary]] | None:
    """The names and tails of a head such as `{{A => $X, B => sum($Y)}}`: one record with no inner set."""
    record = template.members[0] if len(template.members) == 1 else None
    if not record or record.attributes or not isinstance(record.tail, SetTemplate) or not record.tail.members:
        return None
    names, tails = [], []
    for attributes, tail in record.tail.members:
        if len(attributes) != 1 or not isinstance(attributes[0], Fixed) or isinstance(tail, SetTemplate):
            return None
        names.append(attributes[0].value)
        tails.append(tail)
    return names, tails


def _field_columns(template: SetTemplate | ListTemplate) -> tuple[list[Object], list[int]] | None:
    """For the commonest head, `{{A => $X, B => $Y}}`: its names, and their columns."""
    names, tails = named_fields(template) or ([], [])
    columns = [tail.number for tail in tails if isinstance(tail, Column)]
    return (names, columns) if 0 < len(columns) == len(tails) else None


def plain_members(template: ListTemplate, rows: Collection[Row]) -> Iterable[Object] | None:
    """A value or a flat record for each match, built a column at a time."""
    match template.members:
        case [Member([], Column(number=number))]:
            return [row[number] for row in rows if row[number] is not None]
    if not (fields := _field_columns(template)):
        return None
    return records_of(fields[0], [list(map(itemgetter(column), rows)) for column in fields[1]])


def distinct_members(template: SetTemplate, rows: Collection[Row]) -> list[Object] | None:
    """The members of a set that never merge: flat records, or texts and numbers. None for any other."""
    if fields := _field_columns(template):
        distinct = dict.fromkeys(zip(*[map(itemgetter(column), rows) for column in fields[1]], strict=True))
        return list(records_of(fields[0], zip(*distinct, strict=True))) if distinct else []
    match template.members:
        case [Member([], Column() as column)]:
            values = list(map(itemgetter(column.number), rows))
            if records.are_simple(values):
                return [value for value in dict.fromkeys(values) if value is not None]
    return None


def listed_record(head: Member) -> dict[Object, int] | None:
    """The column of each field, if the head is such as `[{A => $X, B => $Y}]`."""
    if head.attributes or not isinstance(head.tail, ListTemplate) or head.tail.identity is not None:
        return None
    names, columns = _field_columns(head.tail) or ([], [])
    return dict(zip(names, columns, strict=True)) if 0 < len(set(names)) == len(names) else None


class GroupedRecord(NamedTuple):
    """A head such as `{{A => $X, B => sum($Y)}}`, or with no `names`, `{$X => sum($Y)}`."""

    names: list[Object]
    tails: list[Summary]
    keys: list[int]
    """The columns in which a group's matches agree."""

    def keeps_apart(self, keys: Collection[Object]) -> bool:
        """Whether these groups stay apart. As attributes, `7` and `"7"` are one."""
        return bool(self.names) or len(set(map(key_of, keys))) == len(keys)


class GroupColumns(NamedTuple):
    """The result of a `GroupedRecord` or a `listed_record`, before its objects are built."""

    names: list[Object]
    columns: list[list[Object]]
    """The value of each tail in each member."""

    def members(self) -> List:
        return List(records_of(self.names, self.columns) if self.names else map(Attributed, *self.columns))


def grouped_record(head: Member) -> GroupedRecord | None:
    if head.attributes or not isinstance(head.tail, SetTemplate):
        return None
    names, tails = named_fields(head.tail) or ([], [])
    match head.tail.members:
        case [Member([Column() as key], Aggregate() | Computed() | ListTemplate() as tail)]:
            tails = [key, tail]
    keys = [tail.number for tail in tails if isinstance(tail, Column)]
    has_more_keys = any(isinstance(tail, Computed) and any(grouping_columns(tail)) for tail in tails)
    if not 0 < len(keys) < len(tails) or has_more_keys or len(set(names)) < len(names):
        return None
    return GroupedRecord(names, tails, keys)


def groups_for_inner_sets(template: SetTemplate, rows: Matches) -> Collection[Matches] | None:
    """The matches by what stands outside the inner sets, if each of those can take its matches at once."""
    keys = _keys_of_inner_sets(template) if len(rows) > records.FEW_VALUES else None
    if keys is None:
        return None
    groups = agreeing_in(keys, rows)
    firsts = map(next, map(iter, groups))
    # As attributes, `7` and `"7"` share one inner set, whose order would change.
    return (
        groups if len({tuple([key_of(row[key]) for key in keys]) for row in firsts}) == len(groups) else None
    )


def _keys_of_inner_sets(template: SetTemplate) -> list[int] | None:
    """None but for a set such as `{$K => {…}}` or `{{Key => $K, All => {…}}}`, with no aggregate or list."""
    if len(template.members) != 1 or not isinstance((member := template.members[0]).tail, SetTemplate):
        return None
    if not all(isinstance(each, Column | Fixed) for each in summaries_in(member)):
        return None
    if member.attributes:
        return [each.number for each in member.attributes if isinstance(each, Column)]
    fields = member.tail.members
    names = {own[0].value for own, _ in fields if len(own) == 1 and isinstance(own[0], Fixed)}
    if len(names) < len(fields) or not any(isinstance(tail, SetTemplate) for _, tail in fields):
        return None
    return [tail.number for _, tail in fields if isinstance(tail, Column)]
