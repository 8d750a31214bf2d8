"""A result from its rules' matches: put in order, regrouped, and laid out for the rules that read it."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from contextlib import nullcontext, suppress
from functools import cached_property, partial
from itertools import chain, groupby, pairwise, repeat, starmap
from operator import attrgetter, itemgetter, lt
from types import NoneType
from typing import Any

from htmlql.driver.garbage_collection import patient_collector
from htmlql.driver.unordered import members_predicate
from htmlql.engines.batches import Batch, Zipped
from htmlql.engines.relations import DeferredRelation, RankedRelation, Relation, Relations
from htmlql.facts.model import records
from htmlql.facts.model.equality import order_key
from htmlql.facts.model.objects import Attributed, List, Object, members
from htmlql.facts.model.records import Columns
from htmlql.facts.predicates.calls import Calls
from htmlql.facts.predicates.parts import Part, place_key
from htmlql.facts.regrouping.dependence import flat_members
from htmlql.facts.regrouping.flat_records import GroupColumns, grouped_record, listed_record
from htmlql.facts.regrouping.regroup import GrowingSet, group_columns, regroup
from htmlql.facts.regrouping.templates import Column, Row, SetTemplate
from htmlql.translator.datalog import Head, ResultPlan


def in_reading_order(head: Head, matches: Relation) -> list[Row]:
    rows = list(matches)
    is_settled = not head.order and not head.shows_order
    kinds = {column: matches.types_in(column) for column in head.order}
    if kinds and all(each <= {int, NoneType} or each == {Part} for each in kinds.values()):
        with suppress(TypeError):  # The null of a `?` had to be compared with a place.
            if not (is_settled := _rises(_places(rows, kinds))):
                keys = list(_places(rows, kinds))
                ranks = sorted(range(len(rows)), key=keys.__getitem__)
                rows, is_settled = list(map(rows.__getitem__, ranks)), _rises(map(keys.__getitem__, ranks))
    if not is_settled and len(rows) > 1:
        # Matches can share their places, as when one label is found in two ways. Values then decide.
        rest = [column for column in range(len(rows[0])) if column not in head.order]
        rows.sort(
            key=lambda row: (
                [place_key(row[column]) for column in head.order],
                [_any_key(row[column]) for column in rest],
            )
        )
    if head.identity is not None:
        rows = list(
            {tuple([row[column] for column in head.identity]): row for row in reversed(rows)}.values()
        )[::-1]
    return rows


def _places(rows: list[Row], kinds: Mapping[int, set[type]]) -> Iterable[Any]:
    """Each row's places in these columns, as a key to sort by."""
    if {Part} not in kinds.values():
        return map(itemgetter(*kinds), rows)
    columns = {column: map(itemgetter(column), rows) for column in kinds}
    paths = (map(attrgetter("path"), cells) if kinds[n] == {Part} else cells for n, cells in columns.items())
    return zip(*paths, strict=True)


def _rises(keys: Iterable[Any]) -> bool:
    return all(starmap(lt, pairwise(keys)))


def _any_key(cell: Object | int | Part) -> tuple[object, ...]:
    return (-1, place_key(cell)) if isinstance(cell, int | Part) else order_key(cell)


def _set_of(head: Head) -> SetTemplate:
    assert isinstance(head.template.tail, SetTemplate)
    return head.template.tail


class Answer:
    """One result, from its first member to its object."""

    def __init__(self, plan: ResultPlan, relations: Relations, calls: Calls) -> None:
        self.plan = plan
        self.is_summed_up = False
        """Whether `group_summaries` gave the `summary`. Doubts then need not derive the matches."""
        self.found_in_order: Relation | None = None
        """A flat result's members, if they were derived in order and without its matches."""
        self._unordered: Relation | None = None
        """Its members in any order, if they were derived without its matches."""
        self._relations = relations
        self._calls = calls
        self._merged = GrowingSet() if plan.merges_while_growing else None
        self._found: list[tuple[SetTemplate, Row]] = []
        """A recursion's matches, in order."""

    @property
    def is_derived_directly(self) -> bool:
        """A flat recursive result: its clauses derive its members as rows, with no regrouping."""
        return not self.plan.heads and not self.plan.nesting

    def add(self, derived: Mapping[str, Batch]) -> dict[str, Batch]:
        """Stores the rows of one round of a recursion, and gives those that are new."""
        growing = self.plan.views["growing"]
        if self.is_derived_directly and self.plan.shape.kind == "value" and (None,) in derived[growing]:
            derived = {growing: set(derived[growing]) - {(None,)}}
        predicates = [head.predicate for head in self.plan.heads] or [growing]
        return {predicate: self._relations[predicate].add(derived[predicate]) for predicate in predicates}

    def grow(self, new_matches: Mapping[str, Batch]) -> Batch:
        """Takes what `add` gave, and gives the new members to the next round."""
        if not self.plan.heads:
            return new_matches[self.plan.views["growing"]]
        growing = self._relations[self.plan.views["growing"]]
        filled = []
        for head in self.plan.heads:
            for row in new_matches[head.predicate]:
                alone = GrowingSet()
                alone.fill(_set_of(head), [row])
                filled.append((_set_of(head), row, alone.finish(self._calls)))
        found = [member for _, _, alone in filled for member in alone]
        filled.sort(key=lambda entry: order_key(entry[2]))
        self._found += [(template, row) for template, row, _ in filled]
        if self._merged:
            touched = dict.fromkeys(
                key for template, row, _ in filled for key in self._merged.fill(template, [row])
            )
            found = self._merged.members_at(touched, self._calls)
        return growing.add({(member,) for member in found})

    def columns(self) -> Columns | None:
        """The columns, if the result is many flat records whose objects are not built yet."""
        if "value" in vars(self):
            return None
        if self.summary and {type(name) for name in self.summary.names} == {str}:
            names, columns = self.summary
            return (
                dict(zip(map(str, names), columns, strict=True)) if self.size > records.FEW_VALUES else None
            )
        if not self._is_flat_records or len(self._rows) <= records.FEW_VALUES:
            return None
        return dict(zip(self.plan.shape.fields, self._columns(), strict=True))

    def _columns(self) -> list[list[Object]]:
        return [list(self._rows.column(column)) for column in range(self.plan.shape.width)]

    @property
    def size(self) -> int:
        if "value" not in vars(self) and self.summary:
            return len(self.summary.columns[0])
        is_listed = self._is_flat_records and "value" not in vars(self)
        return len(self._rows if is_listed else members(self.value))

    @property
    def is_empty(self) -> bool:
        """Whether no rule matched. The value may still be something, such as `{Total => 0}`."""
        if self._unordered is not None:
            return not self._unordered
        heads = self.plan.heads
        return not (any(self._relations[head.predicate] for head in heads) if heads else self.size)

    @property
    def _is_flat_records(self) -> bool:
        return self.plan.shape.kind == "record" and (self.is_derived_directly or self._is_flat)

    @cached_property
    def summary(self) -> GroupColumns | None:
        """If the result is one rule's aggregates by group, or its list of flat records."""
        heads = self.plan.heads
        if len(heads) != 1 or "growing" in self.plan.views or self._is_flat:
            return None
        if (listed := listed_record(heads[0].template)) is not None:
            matches = self._matches(heads[0])
            return GroupColumns(list(listed), [list(matches.column(n)) for n in listed.values()])
        if not grouped_record(heads[0].template):
            return None
        return group_columns(heads[0].template, self._matches(heads[0]), self._calls)

    @cached_property
    def value(self) -> Object:
        if self.summary:
            with patient_collector() if self.size > records.FEW_VALUES else nullcontext():
                return self.summary.members()
        if self._is_flat_records:
            with patient_collector() if len(self._rows) > records.FEW_VALUES else nullcontext():
                return List(records.records_of(self.plan.shape.fields, self._columns()))
        if self.found_in_order and self._are_members(self.found_in_order):
            return List(map(self.plan.shape.join, self.found_in_order))
        if "growing" not in self.plan.views:
            return regroup([(head.template, self._matches(head)) for head in self.plan.heads], self._calls)
        whole = GrowingSet()
        for row in self._by_round() if self.is_derived_directly else ():
            whole.add_object(self.plan.shape.join(row))
        for template, alike in groupby(self._found, itemgetter(0)):
            whole.fill_all(template, [row for _, row in alike])
        return whole.finish(self._calls)

    def _by_round(self) -> Relation:
        from htmlql.driver.value_order import in_order_of_rounds

        return in_order_of_rounds(self._relations[self.plan.views["growing"]])

    def _matches(self, head: Head) -> Relation:
        matches = self._relations[head.predicate]
        is_in_order = not head.shows_order or (head.order and matches.rises_in(head.order[0]))
        return matches if is_in_order and head.identity is None else Relation(in_reading_order(head, matches))

    def abandon(self) -> None:
        self._found, self.found_in_order, self._unordered = [], None, None
        self.value = List()

    def finish(self, unordered: Relation | None = None) -> Iterator[tuple[str, Relation]]:
        """Gives the relations that later strata read. `unordered` has the members, if they are known."""
        views, self._unordered = self.plan.views, unordered
        if self.is_derived_directly:
            unordered = self._relations[views["growing"]].whole()
        elif self.found_in_order is not None:
            unordered = self.found_in_order
        elif unordered is None and (not views or not self._is_flat):
            # Computed now, so that the warnings of its aggregates are among the run's diagnostics.
            _ = self._rows if self._is_flat_records else self.summary or self.value
        if views:
            yield from self._views(unordered)

    def _needs(self) -> list[Relation]:
        """The relations from which its members are yet to be worked out."""
        is_known = self.found_in_order is not None or self.is_summed_up
        return [] if is_known else [self._relations[head.predicate] for head in self.plan.heads]

    def _views(self, unordered: Relation | None) -> Iterator[tuple[str, Relation]]:
        views, needs = self.plan.views, self._needs()
        if "whole" in views:
            yield views["whole"], Relation([(self.value,)])
        is_a_set = self.is_derived_directly or self._is_flat
        if "in_order" in views:
            ranked = DeferredRelation(self._with_ranks, needs)
            if self.is_derived_directly and unordered and self._are_members(unordered):
                from htmlql.driver.value_order import ranked_among

                among = partial(ranked_among, self._relations[views["growing"]])
                ranked = RankedRelation(self._with_ranks, unordered, among)
            ranked.key = frozenset(range(self.plan.shape.width) if is_a_set else ())
            if unordered is not None and self._are_members(unordered):
                ranked.origins = {n: unordered.origins_of(n) for n in range(self.plan.shape.width)}
            yield views["in_order"], ranked
        if unordered is None or not self._are_members(unordered):
            unordered = DeferredRelation(
                lambda: self._rows if is_a_set else list(dict.fromkeys(self._rows)), needs
            )
        yield members_predicate(self.plan), unordered

    def _with_ranks(self) -> Batch:
        return Zipped([*self._columns(), range(len(self._rows))])

    @cached_property
    def _is_flat(self) -> bool:
        plan = self.plan
        return "growing" not in plan.views and all(flat_members(h.template, plan.shape) for h in plan.heads)

    @cached_property
    def _rows(self) -> Relation:
        """The members' columns, in order. A flat result has them without building its objects."""
        rows = self.found_in_order
        if self.is_derived_directly:
            rows = self._by_round()
        elif rows is None and self._is_flat:
            rows = self._distinct_rows()
        elif self.plan.shape.kind != "value" and self.summary:
            rows = Relation(Zipped(self.summary.columns))
        if rows is None or not self._are_members(rows):
            rows = Relation(list(map(self.plan.shape.split, members(self.value))))
        return rows

    def _distinct_rows(self) -> Relation:
        rows = chain.from_iterable(map(self._flat_rows, self.plan.heads))
        if self.plan.layout.width > 1:
            return Relation(dict.fromkeys(rows))
        # A lone value is quicker to hash and keep than a tuple of it.
        return Relation(Zipped([list(dict.fromkeys(map(itemgetter(0), rows)))]))

    def _flat_rows(self, head: Head) -> Iterable[Row]:
        matches, by_member = self._matches(head), []
        for leaves in flat_members(head.template, self.plan.layout) or ():
            columns = [
                matches.column(leaf.number) if isinstance(leaf, Column) else repeat(leaf.value, len(matches))
                for leaf in leaves
            ]
            by_member.append(zip(*columns, strict=True))
        return by_member[0] if len(by_member) == 1 else chain.from_iterable(zip(*by_member, strict=True))

    def _are_members(self, rows: Relation) -> bool:
        """Whether a set keeps these as they are. It drops a null, and merges lists of one name."""
        shape = self.plan.shape
        if shape.kind == "record":
            return True
        changed = (Attributed, List, NoneType) if shape.kind == "value" else (Attributed, List)
        return not any(issubclass(kind, changed) for kind in rows.types_in(shape.width - 1))
