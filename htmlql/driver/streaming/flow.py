"""Moves rows from the sources through the stages. The last stage with work goes first, so rows come soon."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from itertools import count

from htmlql.driver.budget import Budget, TooDeep, builds_values, endless, past_a_limit
from htmlql.driver.doubts import Doubts
from htmlql.driver.nested_results import by_group, unnested
from htmlql.driver.streaming.increments import Increments, Pace
from htmlql.driver.streaming.members import Members
from htmlql.driver.streaming.scratch import Scratch
from htmlql.driver.streaming.shelf import Shelf
from htmlql.driver.streaming.stage import Stage
from htmlql.engines.relations import Batch
from htmlql.facts.diagnostics import Diagnostic
from htmlql.facts.limits import Limits, TooManyFacts
from htmlql.facts.model.objects import Object
from htmlql.facts.predicates.calls import Calls
from htmlql.translator.datalog import SOURCE, Program
from htmlql.translator.streaming.plan import StagePlan, StreamPlan


class Flow:
    """Each public method gives the shown result's new members, in batches."""

    def __init__(
        self,
        program: Program,
        plan: StreamPlan,
        new_increments: Callable[[StagePlan], Increments],
        shelf: Shelf,
        calls: Calls,
        scratch: Scratch,
        limits: Limits,
        doubts: Doubts,
    ) -> None:
        self.problems: list[Diagnostic] = []
        self.is_cut_short = False
        self.members = {
            name: Members(program.results[name], heads, calls, scratch, doubts)
            for stage in plan.stages
            for name, heads in stage.heads.items()
        }
        self._plan = plan
        self._stages = [Stage(each, partial(new_increments, each), shelf, doubts) for each in plan.stages]
        self._shelf = shelf
        self._calls = calls
        self._limits = limits
        self._pace = Pace()
        self._recursion_budget = Budget(limits)
        self._building = [stage for stage in self._stages if builds_values(program, stage.plan.stratum)]
        self._sources = 0

    def take_sources(self, addresses: Sequence[str]) -> Iterator[list[Object]]:
        ranks = dict(zip(addresses, count(self._sources)))
        self._sources += len(addresses)
        places = dict.fromkeys(addresses, 0)
        arrived: list[str] = []
        for answer in self._shelf.answers(addresses):
            places[answer.address] = answer.places
            arrived.append(answer.address)
            if not self._plan.counts_places and self._pace.has_time:
                self._offer(SOURCE, [(address, ranks.pop(address)) for address in arrived])
                arrived = []
                with self._pace.spending():
                    early = list(self._drain(self._stages, may_fetch=False))
                yield from early
                if self.is_cut_short:
                    return
        for number in places.values() if self._plan.counts_places else ():
            self._calls.places_before.append(self._calls.places_before[-1] + number)
        self._offer(SOURCE, list(ranks.items()))
        yield from self._drain(self._stages)

    def finish(self) -> Iterator[list[Object]]:
        """After the last source. A stage has ended once those before it have, and its own queue is empty."""
        for stage in self._stages:
            yield from self._drain(self._stages)
            if self.is_cut_short:
                return
            stage.forget()
            for name in stage.plan.heads:
                yield from self._publish(name, self.members[name].rest())

    def _drain(self, stages: Sequence[Stage], may_fetch: bool = True) -> Iterator[list[Object]]:
        """Runs the stages until none has work. `may_fetch` is False while another fetch is under way."""
        ready = [stage for stage in reversed(stages) if may_fetch or not stage.fetches]
        while not self.is_cut_short and (stage := next((each for each in ready if each.has_work), None)):
            try:
                for matches in stage.advance(self._pace):
                    yield from self._take(stage, matches)
                    yield from self._drain(stages[stages.index(stage) + 1 :], may_fetch=False)
            except (TooManyFacts, TooDeep) as fault:
                name = stage.plan.stratum.results[0]
                self.problems.append(past_a_limit(name, fault, self._limits, "so the stream ended there"))
                self.is_cut_short = True

    def _take(self, stage: Stage, matches: Mapping[str, Batch]) -> Iterator[list[Object]]:
        for name in stage.plan.heads:
            members = self.members[name]
            found = members.found_in(matches)
            if found and stage.plan.stratum.is_recursive:
                self._recurse(stage, members, found)
            yield from self._publish(name, members.certain(found))

    def _recurse(self, stage: Stage, members: Members, found: list[Object]) -> None:
        rows = self._recursion_budget.spend(list(map(members.plan.shape.split, found)))
        if stage in self._building:
            self._recursion_budget.weigh(rows)
        if stage.round + 1 < self._limits.max_rounds:
            stage.offer(members.plan.views["growing"], rows, stage.round + 1)
        elif (problem := endless(stage.plan.stratum, self._limits)) not in self.problems:
            self.problems.append(problem)

    def _publish(self, name: str, found: list[Object]) -> Iterator[list[Object]]:
        members = self.members[name]
        first, members.count = members.count, members.count + len(found)
        if name == self._plan.shown:
            yield from filter(None, [found])
            return
        rows = list(map(members.plan.shape.split, found))
        for view, predicate in members.plan.views.items():
            if view == "members":
                self._offer(predicate, rows)
            elif view == "in_order":
                self._offer(predicate, [(*row, rank) for rank, row in enumerate(rows, first)])
        if nesting := members.plan.nesting:
            inner = unnested(found, nesting)
            ranked = list(by_group(inner, nesting, members.inner_count))
            members.inner_count += len(inner)
            for view, predicate in members.plan.views.items():
                if view in ("unnested", "unnested_in_order"):
                    self._offer(predicate, list(inner) if view == "unnested" else ranked)

    def _offer(self, predicate: str, rows: Batch) -> None:
        for stage in self._stages:
            stage.offer(predicate, rows)
