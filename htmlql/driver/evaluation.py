"""Runs a program: its strata in order, each round by round, fetching what each round wants."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from itertools import accumulate, count
from typing import Any

from htmlql.driver import unordered
from htmlql.driver.budget import Budget, TooDeep, builds_values, endless, past_a_limit
from htmlql.driver.page_loader import World
from htmlql.driver.page_work import PageAnswer
from htmlql.driver.prepared import Prepared
from htmlql.driver.results import Answer
from htmlql.engines.auto import Auto
from htmlql.engines.batches import Zipped
from htmlql.engines.relations import Batch, DeferredRelation, Engine, Relation
from htmlql.engines.seminaive import Seminaive
from htmlql.facts.diagnostics import Diagnostic
from htmlql.facts.errors import UsageError
from htmlql.facts.limits import Limits, TooManyFacts
from htmlql.facts.model.equality import order_key
from htmlql.facts.model.objects import Number, Object, text_of
from htmlql.facts.predicates.calls import Calls
from htmlql.facts.predicates.text_pages import is_text_page, note_text_page
from htmlql.facts.regrouping.templates import Row
from htmlql.translator.datalog import (
    DOWNLOADED,
    POSTED,
    SOURCE,
    STATUS,
    SUBMITTED,
    Program,
    ResultPlan,
    RoundStep,
    Stratum,
)

ENGINES = ("auto", "pydatalog", "seminaive")


class Evaluation:
    def __init__(
        self,
        program: Program,
        world: World,
        engine: str = "seminaive",
        clauses_text: Callable[[], str] = str,
        limits: Limits = Limits(),
        functions: Mapping[str, Callable[..., Any]] | None = None,
        calls: Calls | None = None,
        prepared: Prepared | None = None,
    ) -> None:
        prepared = prepared or Prepared(program)
        self.program = program
        self.relations: defaultdict[str, Relation] = defaultdict(Relation)
        self.calls = calls or Calls(world.address, functions, limits.max_facts)
        self.answers = {
            name: _kind_of(plan)(plan, self.relations, self.calls) for name, plan in program.results.items()
        }
        self.problems: list[Diagnostic] = []
        self.page_numbers: dict[str, int] = {}
        self._taken: defaultdict[str, list[Row]] = defaultdict(list)
        self._world = world
        self._limits = limits
        self._budget = Budget(limits)
        self._prepared = prepared
        self._is_finished = False
        self._engine_name = engine = (
            "seminaive" if engine == "auto" and prepared.allowance.left < 0 else engine
        )
        self._engine: Engine
        if engine == "auto":
            self._engine = Auto(
                clauses_text, program, self.relations, self.calls, prepared.allowance, prepared.generated
            )
        elif engine == "pydatalog":
            from htmlql.engines.pydatalog import PyDatalog

            self._engine = PyDatalog(clauses_text(), program, self.relations, self.calls)
        else:
            self._engine = Seminaive(program, self.relations, self.calls, prepared.generated)

    @property
    def engines_used(self) -> list[str]:
        """Across pages, in the order that they ran."""
        return self._engine.used if isinstance(self._engine, Auto) else [self._engine_name]

    def statuses(self) -> dict[str | None, int | None]:
        """The status of each page that the run asked about, for replaying it."""
        return {self.calls.page_of(asked): code and int(code) for asked, code in self.relations[STATUS]}

    def replies(self) -> dict[tuple[str | None, Object, str | None], str | None]:
        """The address of the reply to each page, fields and button that the run submitted."""
        return {self._request(*row): reply for *row, reply in self.relations[SUBMITTED]}

    def posts(self) -> dict[tuple[str | None, Object, str | None], str | None]:
        """The same for each address, data and encoding that it posted."""
        return {self._request(*row): reply for *row, reply in self.relations[POSTED]}

    def _request(self, page: Object, fields: Object, button: Object) -> tuple[Any, Object, str | None]:
        return self.calls.page_of(page), fields, None if button is None else text_of(button)

    def run(self, strata: Sequence[Stratum] | None = None) -> Evaluation:
        """All strata, or these, which must include those that they read."""
        has_sources = bool(self.program.source_variable)
        if strata is None:
            strata = self.program.strata
        elif has_sources:
            from htmlql.translator.streaming.plan import reads_sources

            has_sources = reads_sources(self.program, strata)
        if has_sources:
            self.relations[SOURCE].extend([(url, rank) for rank, url in enumerate(self._world.sources)])
            try:
                self._load(self._world.sources)
            except TooManyFacts as fault:
                self._give_up(strata, fault)
                return self
        for number, stratum in enumerate(strata):
            try:
                members = None
                if stratum.is_recursive:
                    self._run_recursion(stratum)
                else:
                    members = self._run_once(stratum)
                self._engine.end_stratum()
                for name in stratum.results:
                    self.relations.update(self.answers[name].finish(members))
            except (TooManyFacts, TooDeep) as fault:
                self._give_up(strata[number:], fault)
                break
        self._is_finished = True
        return self

    def _run_once(self, stratum: Stratum) -> Relation | None:
        """Gives the result's members, if they were found without its matches."""
        preparing = [step for step in stratum.steps if step.kind != "match"]
        # Fetch first, since the pages may bring the many facts that make a shortcut worth trying.
        first = preparing if any(step.kind != "read" for step in preparing) else []
        for step in first:
            self._prepare(step, {}, True)
        has_many_facts = self._limits.max_facts - self._budget.facts_left >= unordered.MANY_FACTS
        large = None
        if has_many_facts and self._engine_name != "pydatalog":
            from htmlql.driver.large_strata import LargeStratum

            answer, later = self.answers[stratum.results[0]], partial(self._derive_later, stratum)
            large = LargeStratum(self._prepared, stratum, answer, self.relations, self._budget, later)
            members = large.members(self._engine)
            if members is not None or large.sum_up(self.calls) or large.count_members(self.calls):
                return members
        for step in preparing[len(first) :]:
            self._prepare(step, {}, True)
        for step in stratum.steps:
            if step.kind == "match":
                self._budget.spend(self.relations[step.predicate].extend(self._derive(step, {}, True)))
        if large:
            large.note_origins()
        return None

    def _derive_later(self, stratum: Stratum, step: RoundStep) -> Batch:
        """The rows of a step that was put off. It takes a new engine, since the run's may be what asks."""
        engine = Seminaive(self.program, self.relations, self.calls, self._prepared.generated)
        try:
            return engine.derive(step, {}, True, self._limits.max_facts)
        except TooManyFacts as fault:
            if not self._is_finished:
                raise
            problem = past_a_limit(stratum.results[0], fault, self._limits, "so it cannot be shown")
            raise UsageError(f"{problem.message}: {problem.hint}") from None
        finally:
            engine.end_stratum()

    def _give_up(self, unfinished: Sequence[Stratum], fault: Exception) -> None:
        outcome = "so it and the results after it are empty"
        self.problems.append(past_a_limit(unfinished[0].results[0], fault, self._limits, outcome))
        for step in unfinished[0].steps:
            if isinstance(self.relations[step.predicate], DeferredRelation):
                del self.relations[step.predicate]
        for name in (name for stratum in unfinished for name in stratum.results):
            self.answers[name].abandon()

    def _run_recursion(self, stratum: Stratum) -> None:
        from htmlql.engines.growing import start_growing

        answers = [self.answers[name] for name in stratum.results]
        deltas: dict[str, Batch] = {answer.plan.views["growing"]: () for answer in answers}
        start_growing(stratum.steps, [answer.plan for answer in answers], self.relations)
        matching = [step for step in stratum.steps if step.kind == "match"]
        preparing = [step for step in stratum.steps if step.kind != "match"]
        is_building = builds_values(self.program, stratum)
        for number in range(self._limits.max_rounds):
            for step in preparing:
                self._prepare(step, deltas, not number)
            # Nothing is stored until all rules have run, so that a round does not depend on their order.
            matches = {step.predicate: self._derive(step, deltas, not number) for step in matching}
            deltas = self._store(matches, answers, is_building)
            if not any(deltas.values()):
                return
        self.problems.append(endless(stratum, self._limits))

    def _derive(self, step: RoundStep, deltas: Mapping[str, Batch], is_first: bool) -> Batch:
        return self._engine.derive(step, deltas, is_first, self._budget.facts_left)

    def _store(self, matches: dict[str, Batch], answers: list[Answer], is_building: bool) -> dict[str, Batch]:
        deltas = {}
        for answer in answers:
            for predicate, rows in (new := answer.add(matches)).items():
                self._budget.spend(rows)
                if is_building:
                    self._budget.weigh(rows, self.relations[predicate])
            deltas[answer.plan.views["growing"]] = answer.grow(new)
        return deltas

    def _derive_new(self, step: RoundStep, deltas: Mapping[str, Batch], is_first: bool) -> Batch:
        relation, rows = self.relations[step.predicate], self._derive(step, deltas, is_first)
        # Outside a recursion a read runs once, so its rows are new, and hashing their objects is slow.
        is_once = step.kind == "read" and not deltas
        return self._budget.spend(relation.extend(list(rows)) if is_once else relation.add(rows))

    def _prepare(self, step: RoundStep, deltas: dict[str, Batch], is_first: bool) -> None:
        new = self._derive_new(step, deltas, is_first)
        if step.kind == "read":
            if any(atom.predicate in deltas for clause in step.clauses for atom in clause.body):
                deltas[step.predicate] = new
        elif step.kind == "page":
            self._load(in_fetching_order(new))
        elif new and step.kind == "status":
            self._ask_status(new)
        elif new and step.kind == "post":
            self._send(new, self._world.post, POSTED)
        elif new:
            self._send(new, self._world.submit, SUBMITTED)

    def _load(self, addresses: Sequence[str]) -> None:
        first = len(self.page_numbers) + 1
        if not (numbers := self._numbered(addresses)):
            return
        places = [0] * len(numbers)
        for answer in self._world.load(numbers):
            places[numbers[answer.address] - first] = answer.places
            self._take(answer)
        self._store_taken()
        self.calls.places_before.extend(accumulate(places, initial=self.calls.places_before.pop()))

    def _numbered(self, addresses: Iterable[str]) -> dict[str, int]:
        """Gives a page number to each address that has none yet, and returns those."""
        new = [address for address in addresses if address not in self.page_numbers]
        numbers = dict(zip(new, count(len(self.page_numbers) + 1)))
        if self.page_numbers:
            self.page_numbers |= numbers
        else:
            self.page_numbers = numbers
        return numbers

    def _take(self, answer: PageAnswer) -> None:
        """Gathers a page's rows for `_store_taken`, which adds those of many pages in one batch."""
        if is_text_page(answer.address):
            note_text_page(self.calls, answer.address, answer.failure)
        for name in self._prepared.page_states:
            if name == DOWNLOADED or answer.failure is None:
                self._taken[name].append((answer.address,))
        for predicate, rows in answer.rows:
            if type(rows) is Zipped:
                self.relations[predicate].extend(self._budget.spend(rows))
            else:
                self._taken[predicate] += self._budget.spend(rows)

    def _store_taken(self) -> None:
        while self._taken:
            predicate, rows = self._taken.popitem()
            self.relations[predicate].extend(rows)

    def _ask_status(self, asked: Batch) -> None:
        pages = {reference: self.calls.page_of(reference) for (reference,) in asked}
        codes = self._world.status(sorted(set(filter(None, pages.values()))))
        found = [(reference, codes.get(page or "")) for reference, page in pages.items()]
        self.relations[STATUS].add(
            [(reference, None if code is None else Number(code)) for reference, code in found]
        )

    def _send(self, asked: Batch, send: Callable[[list[Any]], Sequence[str | None]], predicate: str) -> None:
        rows = sorted(asked, key=lambda row: list(map(order_key, row)))
        requests = {row: request for row in rows if (request := self._request(*row))[0]}
        replies = dict(zip(requests, send(list(requests.values())), strict=True))
        self.relations[predicate].add([(*row, replies.get(row)) for row in rows])


def _kind_of(plan: ResultPlan) -> type[Answer]:
    if not plan.nesting:
        return Answer
    from htmlql.driver.nested_results import NestedAnswer

    return NestedAnswer


def in_fetching_order(wanted: Batch) -> list[str]:
    """Shorter addresses first, so that page 2 comes before page 10."""
    return sorted((url for (url,) in wanted), key=lambda url: (len(url), url))
