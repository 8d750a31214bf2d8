"""Derived facts back to nested objects: each match fills its template, and the filled templates merge."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Sequence
from itertools import chain, repeat
from operator import itemgetter
from typing import TYPE_CHECKING

from htmlql.facts.model import records
from htmlql.facts.model.equality import key_of
from htmlql.facts.model.objects import Attributed, LargeList, List, Object
from htmlql.facts.regrouping.aggregates import AGGREGATORS, values_of
from htmlql.facts.regrouping.flat_records import (
    GroupColumns,
    distinct_members,
    grouped_record,
    groups_for_inner_sets,
    plain_members,
)
from htmlql.facts.regrouping.groups import Matches, agreeing_in, alike_matches, without_matches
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
)

if TYPE_CHECKING:
    from htmlql.facts.predicates.calls import Calls

_Attributes = tuple[Object, ...]
_Fill = Callable[["GrowingSet", SetTemplate, Matches], object]


def regroup(matches: Sequence[tuple[Member, Matches]], calls: Calls) -> Object:
    """The result of some rules, given each one's head and its matches in order."""
    # Under one made-up attribute, heads that are not sets merge by the same rules as members do.
    holder = GrowingSet()
    for head, rows in matches:
        member = Member((Fixed(""), *head.attributes), head.tail)
        if isinstance(head.tail, SetTemplate) and not head.attributes:
            holder.inner(("",)).fill_all(head.tail, rows)
        else:
            for alike in alike_matches(head, rows):
                holder.add(member, alike)
        if not rows and (ungrouped := without_matches(member)):
            holder.add(ungrouped, ())
    values = [found.value for found in holder.finish(calls) if isinstance(found, Attributed)]
    return values[0] if len(values) == 1 else List(values)


def _first(matches: Matches) -> Row:
    return next(iter(matches), ())


def _summarise(summary: Summary, rows: Matches, calls: Calls) -> Object:
    if isinstance(summary, Computed):
        arguments = [_summarise(argument, rows, calls) for argument in summary.arguments]
        return calls.function(summary.function)(summary.site, *arguments)
    if isinstance(summary, ListTemplate):
        return _inner_list(_listed(summary, rows, calls))
    if isinstance(summary, Aggregate):
        return AGGREGATORS[summary.name].compute(values_of(summary, rows), summary, calls)
    return summary.of(_first(rows))


def _listed(template: ListTemplate, rows: Matches, calls: Calls) -> Iterable[Object]:
    if template.identity is None and (plain := plain_members(template, rows)) is not None:
        return plain
    found: list[Object] = []
    for matches in zip(rows) if template.identity is None else agreeing_in(template.identity, rows):
        for member in template.members:
            if isinstance(member.tail, Column | Fixed):
                attributes = tuple([attribute.of(_first(matches)) for attribute in member.attributes])
                found.append(_nest(attributes, member.tail.of(_first(matches))))
            else:
                alone = GrowingSet()
                alone.fill_all(SetTemplate((member,)), matches)
                found += alone.finish(calls)
    return [member for member in found if member is not None]


def _inner_list(members: Iterable[Object]) -> List:
    """A rule that reads it may carry it in a row for each member, and must not hash all of it each time."""
    found = members if type(members) is List else List(members)
    return LargeList(found) if len(found) > records.FEW_VALUES else found


def _nest(attributes: _Attributes, value: Object) -> Object:
    for attribute in reversed(attributes):
        value = Attributed(attribute, value)
    return value


def group_columns(head: Member, rows: Matches, calls: Calls) -> GroupColumns | None:
    """The shortcut for a `GroupedRecord`, which is right only where no other rule adds to the result."""
    if not (record := grouped_record(head)):
        return None
    groups = agreeing_in(record.keys, rows)
    if not record.keeps_apart(_summarise_each(Column(record.keys[0]), groups, calls)):
        return None
    return GroupColumns(record.names, [_summarise_each(tail, groups, calls) for tail in record.tails])


def _summarise_each(summary: Summary, groups: Iterable[Matches], calls: Calls) -> list[Object]:
    if isinstance(summary, Column):
        return list(map(itemgetter(summary.number), map(next, map(iter, groups))))
    if isinstance(summary, Aggregate) and isinstance(summary.over, Column):
        # `_summarise` without its calls, which take longer than a small group does.
        compute, n = AGGREGATORS[summary.name].compute, summary.over.number
        return [compute([row[n] for row in group if row[n] is not None], summary, calls) for group in groups]
    return [_summarise(summary, group, calls) for group in groups]


class _Summaries:
    """The matches of one group, kept apart for each rule's aggregate. The rules' lists become one."""

    def __init__(self, attributes: _Attributes) -> None:
        self.attributes = attributes
        self.rows: dict[int, tuple[Summary, list[Matches]]] = {}

    def add(self, summary: Summary, matches: Matches) -> None:
        self.rows.setdefault(id(summary), (summary, []))[1].append(matches)

    def objects(self, calls: Calls) -> list[Object]:
        lists, others = [], []
        for summary, parts in self.rows.values():
            rows = parts[0] if len(parts) == 1 else list(chain.from_iterable(parts))
            if isinstance(summary, ListTemplate):
                lists.append(_listed(summary, rows, calls))
            else:
                others.append(_summarise(summary, rows, calls))
        values = [_inner_list(chain(*lists))] if lists else []
        return [_nest(self.attributes, value) for value in (*values, *dict.fromkeys(others))]


class GrowingSet:
    """A set that matches are still being merged into, with the attributes that it stands under."""

    def __init__(self, attributes: _Attributes = ()) -> None:
        self.attributes = attributes
        self.entries: dict[Hashable, GrowingSet | _Record | _Summaries | None] = {}
        """A finished member is its own key. One that still grows has a tuple for a key."""
        self._alone: tuple[Object, List] | None = None
        """A found `attribute => list`, and that list, while nothing has merged with it."""
        self._unhashed: Sequence[Object] = ()
        """Distinct members, which become `entries` only if others join them. Hashing a record is slow."""
        self._are_apart = False
        """Whether the entries are known to stay distinct, however they grew."""

    def fill_all(self, template: SetTemplate, rows: Matches) -> None:
        is_first = not (self.entries or self._unhashed or self._alone)
        if (members := distinct_members(template, rows)) is not None:
            self._open()
            self._unhashed = members
            if not is_first:
                self._open()
        elif groups := groups_for_inner_sets(template, rows):
            self._open()
            for group in groups:
                self.add(template.members[0], group, GrowingSet.fill_all)
            self._are_apart = is_first
        else:
            for alike in alike_matches(Member((), template), rows):
                self.fill(template, alike)

    def fill(self, template: SetTemplate, matches: Matches) -> list[Hashable]:
        """Returns the keys of the entries that these matches touched."""
        self._open()
        return [self.add(member, matches) for member in template.members]

    def add(self, member: Member, matches: Matches, fill: _Fill = fill) -> Hashable:
        """Fills one member of a template, its inner sets by `fill`, and merges it in. Returns its key."""
        cells, tail = _first(matches), member.tail
        attributes = tuple([attribute.of(cells) for attribute in member.attributes])
        if isinstance(tail, Column | Fixed):
            return self.add_object(_nest(attributes, tail.of(cells)))
        if not isinstance(tail, SetTemplate):
            grouped = [column.of(cells) for column in grouping_columns(tail)]
            key = (_Summaries, *map(key_of, attributes), *grouped)
            summaries = self.entries.setdefault(key, _Summaries(attributes))
            assert isinstance(summaries, _Summaries)
            summaries.add(tail, matches)
            return key
        if attributes:
            fill(self.inner(attributes), tail, matches)
            return _set_key(attributes)
        return self._add_record(tail, matches, fill)

    def add_object(self, value: Object) -> Hashable:
        """Merges a finished object in: `a => {1}` and `a => {2}` become `a => {1, 2}`."""
        attributes, tail = [], value
        while isinstance(tail, Attributed):
            attributes.append(tail.attribute)
            tail = tail.value
        if not attributes or not isinstance(tail, List):
            self.entries[value] = None
            return value
        key = _set_key(attributes)
        is_first = key not in self.entries
        inner = self.inner(tuple(attributes))
        if is_first:
            # A list that nothing merges with stays as it was found, repeats and all.
            inner._alone = (value, tail)
        elif inner._alone is None or (inner._alone[1] is not tail and inner._alone[1] != tail):
            inner._open()
            for member in tail:
                inner.add_object(member)
        return key

    def inner(self, attributes: _Attributes) -> GrowingSet:
        key = _set_key(attributes)
        found = self.entries.get(key)
        if not isinstance(found, GrowingSet):
            found = self.entries[key] = GrowingSet(attributes)
        return found

    def _open(self) -> None:
        """Makes `entries` of all its members, so that more can merge with them."""
        self._are_apart = False
        if self._unhashed:
            self.entries.update(zip(self._unhashed, repeat(None)))
            self._unhashed = ()
        if self._alone:
            members, self._alone = self._alone[1], None
            for member in members:
                self.add_object(member)

    def _add_record(self, template: SetTemplate, matches: Matches, fill: _Fill) -> Hashable:
        cells = _first(matches)
        fields: list[Object] = []
        keys: list[Object] = []
        open_fields: list[_Attributes] = []
        for attributes, tail in template.members:
            names = tuple([attribute.of(cells) for attribute in attributes])
            if isinstance(tail, Column | Fixed):
                if (field := _nest(names, tail.of(cells))) is not None:
                    fields.append(field)
                continue
            grouped = () if isinstance(tail, SetTemplate) else grouping_columns(tail)
            open_fields.append(names)
            keys += [leaf.of(cells) for leaf in (*attributes, *grouped) if isinstance(leaf, Column)]
        if not open_fields:
            return self.add_object(List(fields))
        # Rules may each add a set or an aggregate to one record, if it has fields to know it by.
        key = (_Record, tuple(fields), tuple(keys) if fields else (*keys, *open_fields))
        record = self.entries.get(key)
        if not isinstance(record, _Record):
            record = self.entries[key] = _Record()
        record.fill(template, matches, fill)
        return key

    def members_at(self, keys: Iterable[Hashable], calls: Calls) -> list[Object]:
        found: list[Object] = []
        for key in keys:
            if type(key) is tuple and (entry := self.entries[key]):
                found += [member for member in entry.objects(calls) if member is not None]
            elif key is not None:
                found.append(key)  # type: ignore[arg-type]
        return found

    def finish(self, calls: Calls) -> List:
        if self._unhashed:
            return List(self._unhashed)
        found = self.members_at(self.entries, calls)
        # Entries are distinct, but one that grew may have become identical to another.
        may_repeat = len(found) > 1 and not self._are_apart and any(self.entries.values())
        return List(dict.fromkeys(found) if may_repeat else found)

    def objects(self, calls: Calls) -> list[Object]:
        return [self._alone[0] if self._alone else _nest(self.attributes, _inner_list(self.finish(calls)))]


def _set_key(attributes: Iterable[Object]) -> Hashable:
    return (GrowingSet, *map(key_of, attributes))


class _Record:
    """A record with inner sets or aggregates. Its other fields are the same in all of its matches."""

    def __init__(self) -> None:
        self.fields: dict[Hashable, Object | GrowingSet | _Summaries] = {}

    def fill(self, template: SetTemplate, matches: Matches, fill: _Fill) -> None:
        cells, is_new = _first(matches), not self.fields
        unnamed = 0
        for index, (attributes, tail) in enumerate(template.members):
            if isinstance(tail, Column | Fixed) and not is_new:
                continue
            names = tuple([attribute.of(cells) for attribute in attributes])
            if isinstance(tail, Column | Fixed):
                self.fields[index] = _nest(names, tail.of(cells))
                continue
            unnamed += not names
            key = (isinstance(tail, SetTemplate), names or unnamed)
            if key not in self.fields:
                self.fields[key] = (GrowingSet if isinstance(tail, SetTemplate) else _Summaries)(names)
            field = self.fields[key]
            if isinstance(field, GrowingSet) and isinstance(tail, SetTemplate):
                fill(field, tail, matches)
            elif isinstance(field, _Summaries) and not isinstance(tail, SetTemplate):
                field.add(tail, matches)

    def objects(self, calls: Calls) -> list[Object]:
        found: list[Object] = []
        for field in self.fields.values():
            found += field.objects(calls) if isinstance(field, GrowingSet | _Summaries) else [field]
        return [List([field for field in found if field is not None])]
