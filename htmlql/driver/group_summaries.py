"""Aggregates by group over one flat result, read a column at a time and without making its rule's matches.

A recursion's members stand in the order of their rounds, and within a round by value. A count or a sum shows
that order only through the order of its groups, so only the groups that are new in a round are sorted.
"""

from __future__ import annotations

from collections import defaultdict, deque
from collections.abc import Iterable, Iterator, Sequence
from decimal import Decimal
from itertools import compress, count, islice
from operator import itemgetter
from types import NoneType
from typing import Any

from htmlql.driver.unordered import unnested_predicate
from htmlql.driver.value_order import in_value_order
from htmlql.engines.batches import Batch, Groups, cells_in, distinct_in
from htmlql.engines.relations import DeferredRelation, Relation, Relations
from htmlql.facts.model.decimals import plain_number
from htmlql.facts.model.equality import order_key
from htmlql.facts.model.objects import Number, Object
from htmlql.facts.predicates.calls import Calls
from htmlql.facts.regrouping.aggregates import AGGREGATORS
from htmlql.facts.regrouping.flat_records import GroupColumns, GroupedRecord, grouped_record
from htmlql.facts.regrouping.templates import Aggregate, Column, Computed, Fixed, Summary
from htmlql.translator.datalog import Program, ResultPlan, Stratum, variables

_PLAIN = {str, Number, NoneType}
_EXTREMES = {"min": min, "max": max}
REPEATS_WORTH_RANKING = 8
"""If a column has each value so often, sorting its values once beats comparing them in each group."""


class GroupSummaries:
    def __init__(self, record: GroupedRecord, places: list[int], members: Relation, is_in_rounds: bool):
        """`places` has, for each column of the rule's matches, that of `members` which it comes from."""
        self.members = members
        self._record = record
        self._places = places
        self._is_in_rounds = is_in_rounds
        self._keys = sorted({places[key] for key in record.keys})
        self._order: list[Any] = []
        """The groups. A key of one column is its value, and any other a tuple."""
        self._gathered: dict[int, dict[Any, list[Object]]] = {}
        self._distinct: dict[int, set[Object]] = {}

    def summary(self, calls: Calls) -> GroupColumns | None:
        """None if a summary needs the order, or could warn of the first value that is no number."""
        aggregates = list(_aggregates(self._record.tails))
        if not aggregates or not all(map(self._suits, aggregates)):
            return None
        for each in aggregates:
            assert isinstance(each, Aggregate) and isinstance(each.over, Column)
            self._gather(self._places[each.over.number])
        if not self._record.keeps_apart(self._order):
            return None
        return GroupColumns(self._record.names, [self._column(tail, calls) for tail in self._record.tails])

    def _suits(self, each: Summary) -> bool:
        if not isinstance(each, Aggregate) or not isinstance(each.over, Column):
            return False
        aggregator, column = AGGREGATORS[each.name], self._places[each.over.number]
        if not aggregator.wants_numbers or self.members.types_in(column) <= {Number, NoneType}:
            return not aggregator.needs_order
        return None not in set(map(plain_number, self._values_in(column)))

    def _values_in(self, column: int) -> set[Object]:
        if column not in self._distinct:
            found = (distinct_in(batch, column) for batch in self.members.batches)
            self._distinct[column] = set().union(*found) - {None}
        return self._distinct[column]

    def _gather(self, column: int) -> None:
        """Lists each group's values in a column. The first to be gathered puts the groups in order too."""
        if column in self._gathered:
            return
        groups: defaultdict[Any, list[Object]] = defaultdict(list)
        for batch in self.members.batches:
            if isinstance(batch, Groups) and batch.column == column and column not in self._keys:
                key_of = itemgetter(*map(batch.place_in_key, self._keys))
                for key, values in batch.sets.items():
                    groups[key_of(key)] += values
            else:
                lists = map(groups.__getitem__, self._keys_in(batch))
                deque(map(list.append, lists, cells_in(batch, column)), maxlen=0)
            if not self._gathered and (new := list(islice(reversed(groups), len(groups) - len(self._order)))):
                self._order += self._in_order(new, batch)
        if NoneType in self.members.types_in(column):
            for listed in groups.values():
                listed[:] = [value for value in listed if value is not None]
        self._gathered[column] = groups

    def _keys_in(self, batch: Batch) -> Iterable[Any]:
        if len(self._keys) == 1:
            return cells_in(batch, self._keys[0])
        return zip(*(cells_in(batch, column) for column in self._keys), strict=True)

    def _in_order(self, new: list[Any], batch: Batch) -> Iterable[Any]:
        """The groups that first appear in this batch, which are given from last to first."""
        if not self._is_in_rounds or len(new) == 1:
            return new[::-1]
        if self._keys[-1] < len(self._keys):  # The keys are the first columns, so they alone decide.
            rows: Batch = new if len(self._keys) > 1 else list(zip(new))
        else:
            rows = list(compress(batch, map(set(new).__contains__, self._keys_in(batch))))
        return dict.fromkeys(self._keys_in(in_value_order(rows)))

    def _column(self, summary: Summary, calls: Calls) -> list[Object]:
        """The summary's value in each group."""
        if isinstance(summary, Fixed):
            return [summary.value] * len(self._order)
        if isinstance(summary, Column):
            place = self._keys.index(self._places[summary.number])
            return list(map(itemgetter(place), self._order)) if len(self._keys) > 1 else self._order
        if isinstance(summary, Computed):
            arguments = [self._column(argument, calls) for argument in summary.arguments]
            function = calls.function(summary.function)
            return [function(summary.site, *each) for each in zip(*arguments, strict=True)]
        assert isinstance(summary, Aggregate) and isinstance(summary.over, Column)
        column = self._places[summary.over.number]
        groups = map(self._gathered[column].__getitem__, self._order)
        pick = _EXTREMES.get(summary.name)
        if pick and len(self._values_in(column)) * REPEATS_WORTH_RANKING <= len(self.members):
            rank = dict(zip(sorted(self._values_in(column), key=_by_number), count())).__getitem__
            return [pick(values, key=rank, default=None) for values in groups]
        compute = AGGREGATORS[summary.name].compute
        return [compute(values, summary, calls) for values in groups]


def _by_number(value: Any) -> tuple[Decimal, tuple[Any, ...]]:
    return Decimal(value), order_key(value)


def _aggregates(summaries: Sequence[Summary]) -> Iterator[Summary]:
    """The aggregates and lists in them."""
    for each in summaries:
        if isinstance(each, Computed) and each.arguments:
            yield from _aggregates(each.arguments)
        elif not isinstance(each, Column | Fixed):
            yield each


def group_summaries(program: Program, stratum: Stratum, relations: Relations) -> GroupSummaries | None:
    """None unless the stratum is one rule that only reads a flat result, and sums it by group."""
    heads = program.results[stratum.results[0]].heads
    clauses = stratum.steps[0].clauses if stratum.steps else ()
    if not len(heads) == len(stratum.steps) == len(clauses) == len(clauses[0].body) == 1:
        return None
    (head,), (atom,), cells = heads, clauses[0].body, clauses[0].head.arguments
    read = next((plan for plan in program.results.values() if atom.predicate in _ranked_views(plan)), None)
    record, columns = grouped_record(head.template), atom.arguments
    if not record or not read or atom.negated or head.identity is not None:
        return None
    is_nested = atom.predicate == read.views.get("unnested_in_order")
    width = len(columns) - 1 - is_nested
    is_every_row = len(set(variables(columns))) == len(columns) and set(cells) <= set(columns)
    if not is_every_row or [cells[column] for column in head.order] != [*reversed(columns[width:])]:
        return None
    places, is_in_rounds = list(map(columns.index, cells)), not read.heads
    if read.nesting:
        keys = read.nesting.key_columns
        taken = (each.over for each in _aggregates(record.tails) if isinstance(each, Aggregate))
        takes_key = any(isinstance(each, Column) and places[each.number] in keys for each in taken)
        # A key is taken once for each member of its set. That raises a doubt, unless each has its own group.
        is_by_member = {places[key] for key in record.keys}.issuperset(read.nesting.inner_columns)
        if not is_nested or (takes_key and not is_by_member):
            return None
        # Putting each set's rows together does not change where a key first appears.
        are_as_derived = not isinstance(relations[unnested_predicate(read)], DeferredRelation)
        is_in_rounds &= are_as_derived and all(places[key] in keys for key in record.keys)
    members = relations[read.views["growing"] if is_in_rounds else atom.predicate]
    # A set drops a lone null and merges lists, and keeps the first of two equal texts if one is marked.
    kinds = [members.types_in(column) for column in range(width)]
    if not all(each <= _PLAIN for each in kinds) or (read.shape.kind == "value" and NoneType in kinds[0]):
        return None
    return GroupSummaries(record, places, members, is_in_rounds)


def _ranked_views(plan: ResultPlan) -> list[str]:
    return [name for view, name in plan.views.items() if view in ("in_order", "unnested_in_order")]
