"""Aggregates by group over a recursive result, without ranking its members.

Members stand in the order of their rounds, and within a round by value. A count or a sum shows that order
only through the order of its groups, so only the rows of the round in which a group first appears are sorted.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable, Iterable
from itertools import chain, islice
from operator import itemgetter
from types import NoneType

from htmlql.driver.results import in_value_order
from htmlql.engines.batches import Batch, distinct_in
from htmlql.engines.relations import Relation, Relations
from htmlql.facts.model.decimals import plain_number
from htmlql.facts.model.objects import List, Number
from htmlql.facts.predicates.calls import Calls
from htmlql.facts.regrouping.aggregates import AGGREGATORS
from htmlql.facts.regrouping.flat_records import GroupedRecord, grouped_record
from htmlql.facts.regrouping.regroup import records_of_groups
from htmlql.facts.regrouping.templates import Aggregate, Column, Computed, Fixed, Row, Summary
from htmlql.facts.tuples import NamedTuple
from htmlql.translator.datalog import Program, Stratum, variables

_PLAIN = {str, Number, NoneType}


class RoundGroups(NamedTuple):
    record: GroupedRecord
    """Its columns are those of the recursive result."""
    rounds: Relation

    def value(self, calls: Calls) -> List:
        groups = _in_groups(self.rounds.batches, self.record.keys)
        return List(records_of_groups(self.record, groups, calls))


def round_groups(program: Program, stratum: Stratum, relations: Relations) -> RoundGroups | None:
    """None unless the stratum is one rule that only reads a flat recursive result, and sums it by group."""
    heads = program.results[stratum.results[0]].heads
    clauses = stratum.steps[0].clauses if stratum.steps else ()
    if not len(heads) == len(stratum.steps) == len(clauses) == len(clauses[0].body) == 1:
        return None
    (head,), (atom,), cells = heads, clauses[0].body, clauses[0].head.arguments
    read = [plan for plan in program.results.values() if plan.views.get("in_order") == atom.predicate]
    record, columns = grouped_record(head.template), atom.arguments
    if not record or not read or read[0].heads or atom.negated or head.identity is not None:
        return None
    is_every_row = len(set(variables(columns))) == len(columns) and set(cells) <= set(columns)
    if not is_every_row or [cells[column] for column in head.order] != [columns[-1]]:
        return None
    rounds = relations[read[0].views["growing"]]
    # A set drops a lone null and merges lists, and keeps the first of two equal texts if one is marked.
    kinds = [rounds.types_in(column) for column in range(len(columns) - 1)]
    if not all(each <= _PLAIN for each in kinds) or (read[0].shape.kind == "value" and NoneType in kinds[0]):
        return None
    places = list(map(columns.index, cells))
    if not (tails := _in_any_order(record.tails, places, rounds)):
        return None
    return RoundGroups(GroupedRecord(record.names, tails, [places[key] for key in record.keys]), rounds)


def _in_any_order(summaries: Iterable[Summary], places: list[int], rounds: Relation) -> list[Summary] | None:
    """The summaries with their columns moved to `places`. None if one needs the order, or could warn of the
    first value that is no number."""
    moved: list[Summary] = []
    for each in summaries:
        if isinstance(each, Column | Fixed):
            moved.append(Column(places[each.number]) if isinstance(each, Column) else each)
        elif isinstance(each, Computed) and (arguments := _in_any_order(each.arguments, places, rounds)):
            moved.append(each._replace(arguments=tuple(arguments)))
        elif isinstance(each, Aggregate) and isinstance(each.over, Column):
            column, aggregator = places[each.over.number], AGGREGATORS[each.name]
            if aggregator.needs_order or (aggregator.wants_numbers and not _are_numbers(rounds, column)):
                return None
            moved.append(each._replace(over=Column(column)))
        else:
            return None
    return moved


def _are_numbers(rounds: Relation, column: int) -> bool:
    values = set().union(*(distinct_in(batch, column) for batch in rounds.batches))
    return all(value is None or plain_number(value) is not None for value in values)


def _in_groups(rounds: Iterable[Batch], keys: list[int]) -> list[list[Row]]:
    groups: defaultdict[Hashable, list[Row]] = defaultdict(list)
    key = itemgetter(*keys)
    ordered: list[list[Row]] = []
    for batch in rounds:
        for row in batch:
            groups[key(row)].append(row)
        if new := list(chain.from_iterable(islice(reversed(groups.values()), len(groups) - len(ordered)))):
            ordered += map(groups.__getitem__, dict.fromkeys(map(key, in_value_order(new))))
    return ordered
