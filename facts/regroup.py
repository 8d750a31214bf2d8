"""Derived facts back to nested objects: each match fills its template, and the filled templates merge."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Sequence
from typing import TYPE_CHECKING

from htmlql.facts.aggregates import grouping_columns, summarise
from htmlql.facts.equality import key_of
from htmlql.facts.objects import Attributed, List, Object
from htmlql.facts.templates import Aggregate, Column, Computed, Fixed, Member, Row, SetTemplate

if TYPE_CHECKING:
    from htmlql.facts.calls import Calls

_Attributes = tuple[Object, ...]


def regroup(matches: Iterable[tuple[Member, Sequence[Row]]], calls: Calls) -> Object:
    """The result of some rules, given each one's head and its matches in order."""
    # Under one made-up attribute, heads that are not sets merge by the same rules as members do.
    holder = GrowingSet()
    for head, rows in matches:
        member = Member((Fixed(""), *head.attributes), head.tail)
        if isinstance(head.tail, SetTemplate) and not head.attributes:
            fill = holder.inner(("",)).fill
            for row in rows:
                fill(head.tail, row)
        else:
            for row in rows:
                holder.add(member, row)
        if not rows and (ungrouped := _ungrouped(member)):
            holder.add(ungrouped, None)
    values = [found.value for found in holder.finish(calls) if isinstance(found, Attributed)]
    return values[0] if len(values) == 1 else List(values)


def _ungrouped(member: Member) -> Member | None:
    """What is left of a template with no match: the aggregates that have nothing to group by."""
    tail = member.tail
    if any(isinstance(attribute, Column) for attribute in member.attributes):
        return None
    if isinstance(tail, Aggregate | Computed):
        return None if any(grouping_columns(tail)) else member
    if not isinstance(tail, SetTemplate):
        return None
    kept = [_ungrouped(inner) for inner in tail.members]
    if not any(kept):
        return None
    if member.attributes:
        return Member(member.attributes, SetTemplate(tuple(filter(None, kept))))
    if any(isinstance(leaf, Column) for inner in tail.members for leaf in (*inner.attributes, inner.tail)):
        return None
    fields = [
        found or (Member(inner.attributes, SetTemplate(())) if isinstance(inner.tail, SetTemplate) else inner)
        for found, inner in zip(kept, tail.members, strict=True)
    ]
    return Member((), SetTemplate(tuple(fields)))


def _nest(attributes: _Attributes, value: Object) -> Object:
    for attribute in reversed(attributes):
        value = Attributed(attribute, value)
    return value


class _Summaries:
    """The matches of one group, kept apart for each rule's aggregate."""

    def __init__(self, attributes: _Attributes) -> None:
        self.attributes = attributes
        self.rows: dict[int, tuple[Aggregate | Computed, list[Row]]] = {}

    def add(self, summary: Aggregate | Computed, row: Row | None) -> None:
        rows = self.rows.setdefault(id(summary), (summary, []))[1]
        if row is not None:
            rows.append(row)

    def objects(self, calls: Calls) -> list[Object]:
        values = dict.fromkeys(summarise(summary, rows, calls) for summary, rows in self.rows.values())
        return [_nest(self.attributes, value) for value in values]


class GrowingSet:
    """A set that matches are still being merged into, with the attributes that it stands under."""

    def __init__(self, attributes: _Attributes = ()) -> None:
        self.attributes = attributes
        self.entries: dict[Hashable, Object | GrowingSet | _Record | _Summaries] = {}
        self._alone: tuple[Object, List] | None = None

    def fill(self, template: SetTemplate, row: Row | None) -> list[Hashable]:
        """Returns the keys of the entries that this match touched."""
        self._open()
        return [self.add(member, row) for member in template.members]

    def add(self, member: Member, row: Row | None) -> Hashable:
        cells, tail = row or (), member.tail
        attributes = tuple([attribute.of(cells) for attribute in member.attributes])
        if isinstance(tail, Column | Fixed):
            return self.add_object(_nest(attributes, tail.of(cells)))
        if not isinstance(tail, SetTemplate):
            grouped = [column.of(cells) for column in grouping_columns(tail)]
            key = (_Summaries, *map(key_of, attributes), *grouped)
            summaries = self.entries.setdefault(key, _Summaries(attributes))
            assert isinstance(summaries, _Summaries)
            summaries.add(tail, row)
            return key
        if attributes:
            self.inner(attributes).fill(tail, row)
            return _set_key(attributes)
        return self._add_record(tail, row)

    def add_object(self, value: Object) -> Hashable:
        attributes, tail = [], value
        while isinstance(tail, Attributed):
            attributes.append(tail.attribute)
            tail = tail.value
        if not attributes or not isinstance(tail, List):
            self.entries.setdefault(value, value)
            return value
        key = _set_key(attributes)
        is_first = key not in self.entries
        inner = self.inner(tuple(attributes))
        if is_first:
            # A list that nothing merges with stays as it was found, repeats and all.
            inner._alone = (value, tail)
        elif inner._alone is None or inner._alone[1] != tail:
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
        if self._alone:
            members, self._alone = self._alone[1], None
            for member in members:
                self.add_object(member)

    def _add_record(self, template: SetTemplate, row: Row | None) -> Hashable:
        cells = row or ()
        outside: list[Hashable] = []
        is_closed = True
        for attributes, tail in template.members:
            if isinstance(tail, Column | Fixed):
                value = tail.of(cells)
                for attribute in reversed(attributes):
                    value = Attributed(attribute.of(cells), value)
                if value is not None:
                    outside.append(value)
            else:
                is_closed = False
                grouped = () if isinstance(tail, SetTemplate) else grouping_columns(tail)
                kind = GrowingSet if isinstance(tail, SetTemplate) else _Summaries
                outside.append((kind, *(leaf.of(cells) for leaf in (*attributes, *grouped))))
        if is_closed:
            closed = List(outside)  # type: ignore[arg-type]
            self.entries.setdefault(closed, closed)
            return closed
        key = (_Record, *outside)
        record = self.entries.get(key)
        if not isinstance(record, _Record):
            record = self.entries[key] = _Record(template, cells)
        record.fill(template, row)
        return key

    def members_at(self, keys: Iterable[Hashable], calls: Calls) -> list[Object]:
        found: list[Object] = []
        for key in keys:
            entry = self.entries[key]
            if isinstance(entry, GrowingSet | _Record | _Summaries):
                found += entry.objects(calls)
            else:
                found.append(entry)
        return [member for member in found if member is not None]

    def finish(self, calls: Calls) -> List:
        found = self.members_at(self.entries, calls)
        # Entries are distinct, but one that grew may have become identical to another.
        if len(found) > 1 and any(type(key) is tuple for key in self.entries):
            return List(dict.fromkeys(found))
        return List(found)

    def objects(self, calls: Calls) -> list[Object]:
        return [self._alone[0] if self._alone else _nest(self.attributes, self.finish(calls))]


def _set_key(attributes: Iterable[Object]) -> Hashable:
    return (GrowingSet, *map(key_of, attributes))


class _Record:
    """A record with inner sets or aggregates. Its other fields are the same in all of its matches."""

    def __init__(self, template: SetTemplate, cells: Row) -> None:
        self.fields: list[Object | GrowingSet | _Summaries] = []
        self.growing: list[GrowingSet | _Summaries] = []
        for member in template.members:
            attributes = tuple([attribute.of(cells) for attribute in member.attributes])
            if isinstance(member.tail, Column | Fixed):
                self.fields.append(_nest(attributes, member.tail.of(cells)))
            else:
                self.growing.append(
                    (GrowingSet if isinstance(member.tail, SetTemplate) else _Summaries)(attributes)
                )
                self.fields.append(self.growing[-1])

    def fill(self, template: SetTemplate, row: Row | None) -> None:
        tails = [tail for _, tail in template.members if not isinstance(tail, Column | Fixed)]
        for field, tail in zip(self.growing, tails, strict=True):
            if isinstance(field, GrowingSet) and isinstance(tail, SetTemplate):
                field.fill(tail, row)
            elif isinstance(field, _Summaries) and not isinstance(tail, SetTemplate):
                field.add(tail, row)

    def objects(self, calls: Calls) -> list[Object]:
        found: list[Object] = []
        for field in self.fields:
            found += field.objects(calls) if isinstance(field, GrowingSet | _Summaries) else [field]
        return [List([field for field in found if field is not None])]
