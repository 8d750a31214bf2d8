"""Answers a stratum of a large run without deriving its matches, where its result can do without them.

The matches are then derived only if something asks for them, such as a doubt or an explanation.
"""

from __future__ import annotations

from collections.abc import Callable

from htmlql.driver.budget import Budget
from htmlql.driver.prepared import Prepared
from htmlql.driver.results import Answer
from htmlql.driver.unordered import fetching
from htmlql.engines.batches import Zipped
from htmlql.engines.origins import origins
from htmlql.engines.relations import Batch, DeferredRelation, Engine, Relation
from htmlql.facts.model.objects import Number
from htmlql.facts.predicates.calls import Calls
from htmlql.facts.regrouping.regroup import regroup
from htmlql.facts.regrouping.templates import Aggregate, Column, Fixed, summaries_in
from htmlql.facts.tuples import NamedTuple
from htmlql.translator.datalog import RoundStep, Stratum, reachable_atoms

_BUILDING = ("make_pair", "make_list")
_OPENING = "part_holds"


class LargeStratum(NamedTuple):
    prepared: Prepared
    stratum: Stratum
    answer: Answer
    relations: dict[str, Relation]
    budget: Budget
    derive_later: Callable[[RoundStep], Batch]

    def members(self, engine: Engine) -> Relation | None:
        """Those of a flat result, if it has one of `unordered.shortcuts` and the data suits that."""
        if not (shortcut := self.prepared.shortcuts.get(self.answer.plan.name)):
            return None
        for step in shortcut.reads:
            self._defer(step)
        if not shortcut.suits(self.relations):
            return None
        for step in self.stratum.steps:
            if step not in fetching(self.stratum):
                self._defer(step)
        step = shortcut.members
        members = Relation(self.budget.spend(engine.derive(step, {}, True, self.budget.facts_left)))
        members.origins = origins([step], step.predicate, self.relations)
        if shortcut.places:
            self.answer.found_in_order = members
        return members

    def sum_up(self, calls: Calls) -> bool:
        """Answers it by `group_summaries` if that applies, and returns whether it did."""
        from htmlql.driver.group_summaries import group_summaries

        groups = group_summaries(self.prepared.program, self.stratum, self.relations)
        if not groups or (summary := groups.summary(calls)) is None:
            return False
        self._defer(self.stratum.steps[0], len(self.budget.spend(groups.members)))
        self.answer.summary, self.answer.is_summed_up = summary, True
        return True

    def count_members(self, calls: Calls) -> bool:
        """Answers a rule such as `count($Pair) :- pairs : {$Pair}` without building each record that it
        counts, and returns whether it did."""
        steps, heads = self.stratum.steps, self.answer.plan.heads
        if [(step.kind, len(step.clauses)) for step in steps] != [("read", 1), ("match", 1)]:
            return False
        (scan, *building), (cells, body, _) = steps[0].clauses[0].body, steps[1].clauses[0]
        if len(body) > 1 or not {_OPENING} <= {atom.predicate for atom in building} <= {_OPENING, *_BUILDING}:
            return False
        members, member = self.relations[scan.predicate], building[-1].arguments[-1]
        counts = [each for each in summaries_in(heads[0].template) if not isinstance(each, Fixed)]
        if heads[0].identity is not None or not all(
            isinstance(each, Aggregate)
            and each.name == "count"
            and isinstance(each.over, Column)
            and cells.arguments[each.over.number] == member
            for each in counts
        ):
            return False
        # A figure from a totals row would raise a doubt, and a pair with a null is no member.
        if not all(members.types_in(column) <= {str, Number, int} for column in range(len(scan.arguments))):
            return False
        for step in steps:
            self._defer(step, len(self.budget.spend(members)))
        stand_ins = Relation(Zipped([range(len(members))] * len(cells.arguments)))
        self.answer.value, self.answer.is_summed_up = regroup([(heads[0].template, stand_ins)], calls), True
        return True

    def note_origins(self) -> None:
        """Of the rows that its steps derived after all."""
        for step in self.stratum.steps:
            self.relations[step.predicate].origins = origins([step], step.predicate, self.relations)

    def _defer(self, step: RoundStep, size: int | None = None) -> None:
        atoms = reachable_atoms(step.clauses, self.prepared.program.helpers)
        needs = [self.relations[atom.predicate] for atom in atoms if atom.kind == "stored"]
        self.relations[step.predicate] = DeferredRelation(lambda: self.derive_later(step), needs, size)
