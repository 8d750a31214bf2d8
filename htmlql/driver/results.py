"""A result from its rules' matches: put in order, regrouped, and laid out for the rules that read it."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from itertools import chain, pairwise, starmap
from operator import eq, itemgetter

from htmlql.engines.relations import Batch, Pairs, Relation, Relations
from htmlql.facts.model.equality import order_key
from htmlql.facts.model.objects import Attributed, List, Object, members
from htmlql.facts.predicates.calls import Calls
from htmlql.facts.predicates.parts import Part, place_key
from htmlql.facts.regrouping.regroup import GrowingSet, regroup
from htmlql.facts.regrouping.templates import Row, SetTemplate
from htmlql.translator.datalog import Head, ResultPlan


def in_reading_order(head: Head, matches: Relation) -> list[Row]:
    rows = list(matches)
    if head.order and all(set(map(type, map(itemgetter(column), rows))) == {int} for column in head.order):
        key = itemgetter(*head.order)
        rows.sort(key=key)
        is_settled = not any(starmap(eq, pairwise(map(key, rows))))
    else:
        is_settled = not head.order and not head.shows_order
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


def _any_key(cell: Object | int | Part) -> tuple[object, ...]:
    return (-1, place_key(cell)) if isinstance(cell, int | Part) else order_key(cell)


class Answer:
    """One result, from its first member to its object."""

    def __init__(self, plan: ResultPlan, relations: Relations, calls: Calls) -> None:
        self.plan = plan
        self._relations = relations
        self._calls = calls
        self._merged = GrowingSet()
        self._rounds: list[list[tuple[SetTemplate, Row, List]]] = []

    @property
    def is_derived_directly(self) -> bool:
        """A flat recursive result: its clauses derive its members as rows, with no regrouping."""
        return not self.plan.heads

    def grow(self, new_matches: Mapping[str, Batch]) -> Batch:
        """Takes one round's matches of a recursive result, and gives its new members to the next round."""
        filled = []
        for head in self.plan.heads:
            template = head.template.tail
            assert isinstance(template, SetTemplate)
            for row in new_matches[head.predicate]:
                alone = GrowingSet()
                alone.fill(template, [row])
                filled.append((template, row, alone.finish(self._calls)))
        self._rounds.append(filled)
        found = [member for _, _, alone in filled for member in alone]
        if self.plan.merges_while_growing:
            filled.sort(key=lambda entry: order_key(entry[2]))
            touched = dict.fromkeys(
                key for template, row, _ in filled for key in self._merged.fill(template, [row])
            )
            found = self._merged.members_at(touched, self._calls)
        return self._relations[self.plan.views["growing"]].add({(member,) for member in found})

    @cached_property
    def value(self) -> Object:
        if "growing" not in self.plan.views:
            matches = [
                (h.template, in_reading_order(h, self._relations[h.predicate])) for h in self.plan.heads
            ]
            return regroup(matches, self._calls)
        whole = GrowingSet()
        for batch in self._relations[self.plan.views["growing"]].batches if self.is_derived_directly else ():
            for row in sorted(batch, key=lambda row: list(map(order_key, row))):
                whole.add_object(self.plan.shape.join(row))
        for filled in self._rounds:
            for template, row, _ in sorted(filled, key=lambda entry: order_key(entry[2])):
                whole.fill(template, [row])
        return whole.finish(self._calls)

    def abandon(self) -> None:
        self._rounds = []
        self.value = List()

    def finish(self) -> Iterator[tuple[str, Relation]]:
        """Gives the relations that later strata read."""
        if not self.is_derived_directly:
            _ = self.value  # Now, so that its aggregates' warnings are the run's.
        for view, predicate in self.plan.views.items():
            if view == "members" and self.is_derived_directly and not self._may_merge():
                yield predicate, self._relations[self.plan.views["growing"]]
            elif view == "whole":
                yield predicate, Relation([(self.value,)])
            elif view == "members":
                yield predicate, Relation(list(dict.fromkeys(self._rows())))
            elif view == "in_order":
                yield predicate, Relation([(*row, rank) for rank, row in enumerate(self._rows())])

    def _rows(self) -> Sequence[Row]:
        return list(map(self.plan.shape.split, members(self.value)))

    def _may_merge(self) -> bool:
        if self.plan.shape.kind == "record":
            return False
        values = chain.from_iterable(
            chain.from_iterable(batch.groups.values())
            if isinstance(batch, Pairs)
            else map(itemgetter(-1), batch)
            for batch in self._relations[self.plan.views["growing"]].batches
        )
        return any(issubclass(kind, Attributed | List) for kind in set(map(type, values)))
