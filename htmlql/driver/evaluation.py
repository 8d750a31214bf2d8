"""Runs a program: its strata in order, each round by round, fetching what each round wants."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from itertools import accumulate
from typing import Any

from htmlql.driver.budget import Budget, TooDeep
from htmlql.driver.page_loader import World
from htmlql.driver.results import Answer
from htmlql.engines.auto import Auto
from htmlql.engines.relations import Batch, Engine, PairRelation, Relation
from htmlql.engines.seminaive import Seminaive
from htmlql.facts.diagnostics import Code, Diagnostic
from htmlql.facts.limits import Limits, TooManyFacts
from htmlql.facts.model.equality import order_key
from htmlql.facts.model.objects import Number, Object, text_of
from htmlql.facts.predicates.calls import Calls
from htmlql.facts.regrouping.templates import Row
from htmlql.translator.datalog import (
    DOWNLOADED,
    READABLE,
    SOURCE,
    STATUS,
    SUBMITTED,
    Program,
    RoundStep,
    Stratum,
    reachable_atoms,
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
    ) -> None:
        self.program = program
        self.relations: defaultdict[str, Relation] = defaultdict(Relation)
        self.calls = calls or Calls(world.address, functions, limits.max_facts)
        self.answers = {
            name: Answer(plan, self.relations, self.calls) for name, plan in program.results.items()
        }
        self.problems: list[Diagnostic] = []
        self.page_warnings: dict[Diagnostic, list[str]] = {}
        """What locators warned of, each with its pages."""
        self.page_numbers: dict[str, int] = {}
        self._world = world
        self._limits = limits
        self._budget = Budget(limits)
        asked = {atom.predicate for clause in program.clauses() for atom in clause.body}
        self._page_states = asked & {READABLE, DOWNLOADED}
        self._engine_name = engine
        self._engine: Engine
        if engine == "auto":
            self._engine = Auto(clauses_text, program, self.relations, self.calls)
        elif engine == "pydatalog":
            from htmlql.engines.pydatalog import PyDatalog

            self._engine = PyDatalog(clauses_text(), program, self.relations, self.calls)
        else:
            self._engine = Seminaive(program, self.relations, self.calls)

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

    def _request(self, page: Object, fields: Object, button: Object) -> tuple[Any, Object, str | None]:
        return self.calls.page_of(page), fields, None if button is None else text_of(button)

    def run(self) -> Evaluation:
        if self.program.source_variable:
            self.relations[SOURCE].extend([(url, rank) for rank, url in enumerate(self._world.sources)])
            try:
                self._load(self._world.sources)
            except TooManyFacts as fault:
                self._give_up(self.program.strata, fault)
                return self
        for number, stratum in enumerate(self.program.strata):
            try:
                self._run_stratum(stratum)
                self._engine.end_stratum()
                for name in stratum.results:
                    self.relations.update(self.answers[name].finish())
            except (TooManyFacts, TooDeep) as fault:
                self._give_up(self.program.strata[number:], fault)
                break
        return self

    def _give_up(self, unfinished: Sequence[Stratum], fault: Exception) -> None:
        reason = f"derived more than {self._limits.max_facts:,} facts"
        advice = "look for conditions that share no variable, or an endless recursion; or raise --max-facts"
        if isinstance(fault, TooDeep):
            reason = f"built a value nested more than {self._limits.max_depth} deep"
            advice = "give the recursion a condition that ends it, or raise --max-depth"
        name = unfinished[0].results[0]
        message = f"`{name}` {reason}, so it and the results after it are empty"
        self.problems.append(Diagnostic(Code.LIMIT_REACHED, message, hint=advice))
        for name in (name for stratum in unfinished for name in stratum.results):
            self.answers[name].abandon()

    def _run_stratum(self, stratum: Stratum) -> None:
        answers = [self.answers[name] for name in stratum.results]
        deltas: dict[str, Batch] = {}
        if stratum.is_recursive:
            for answer in answers:
                growing = answer.plan.views["growing"]
                deltas[growing] = ()
                if answer.is_derived_directly and answer.plan.shape.width == 2:
                    self.relations[growing] = PairRelation()
        matching = [step for step in stratum.steps if step.kind == "match"]
        preparing = [step for step in stratum.steps if step.kind != "match"]
        builds_values = not all(answer.is_derived_directly for answer in answers) or any(
            atom.predicate in self.program.functions or atom.predicate.startswith("make_")
            for step in stratum.steps
            for atom in reachable_atoms(step.clauses, self.program.helpers)
        )
        for number in range(self._limits.max_rounds):
            for step in preparing:
                self._prepare(step, deltas, not number)
            # Nothing is stored until all rules have run, so that a round does not depend on their order.
            matches = {step.predicate: self._derive(step, deltas, not number) for step in matching}
            if not stratum.is_recursive:
                for predicate, rows in matches.items():
                    self._budget.spend(self.relations[predicate].extend(rows))
                return
            deltas = self._store(matches, answers, builds_values)
            if not any(deltas.values()):
                return
        message = f"`{stratum.results[0]}` was still growing after {self._limits.max_rounds:,} rounds"
        advice = "give the recursion a condition that ends it, or raise --max-rounds"
        self.problems.append(Diagnostic(Code.LIMIT_REACHED, message, hint=advice))

    def _derive(self, step: RoundStep, deltas: Mapping[str, Batch], is_first: bool) -> Batch:
        return self._engine.derive(step, deltas, is_first, self._budget.facts_left)

    def _store(
        self, matches: dict[str, Batch], answers: list[Answer], builds_values: bool
    ) -> dict[str, Batch]:
        deltas = {}
        for answer in answers:
            growing = answer.plan.views["growing"]
            if answer.is_derived_directly:
                rows = matches[growing]
                if answer.plan.shape.kind == "value" and (None,) in rows:
                    rows = set(rows) - {(None,)}
                new = {growing: self.relations[growing].add(rows)}
            else:
                heads = [head.predicate for head in answer.plan.heads]
                new = {head: self.relations[head].add(matches[head]) for head in heads}
            for rows in new.values():
                self._budget.spend(rows)
                if builds_values:
                    self._budget.weigh(rows)
            deltas[growing] = new[growing] if answer.is_derived_directly else answer.grow(new)
        return deltas

    def _prepare(self, step: RoundStep, deltas: dict[str, Batch], is_first: bool) -> None:
        new = self._budget.spend(self.relations[step.predicate].add(self._derive(step, deltas, is_first)))
        if step.kind == "read":
            if any(atom.predicate in deltas for clause in step.clauses for atom in clause.body):
                deltas[step.predicate] = new
        elif step.kind == "page":
            self._load(sorted((url for (url,) in new), key=lambda url: (len(url), url)))
        elif new and step.kind == "status":
            self._ask_status(new)
        elif new:
            self._submit(new)

    def _load(self, addresses: Sequence[str]) -> None:
        new = [address for address in addresses if address not in self.page_numbers]
        if not new:
            return
        first = len(self.page_numbers) + 1
        numbers = dict(zip(new, range(first, first + len(new)), strict=True))
        if self.page_numbers:
            self.page_numbers |= numbers
        else:
            self.page_numbers = numbers
        places = [0] * len(new)
        arrived: defaultdict[str, list[Row]] = defaultdict(list)
        for answer in self._world.load(numbers):
            index = numbers[answer.address] - first
            places[index] = answer.places
            for warning in set(answer.warnings):
                self.page_warnings.setdefault(warning, []).append(answer.address)
            for name in self._page_states:
                if name == DOWNLOADED or answer.failure is None:
                    arrived[name].append((new[index],))
            for predicate, rows in answer.rows:
                arrived[predicate] += self._budget.spend(rows)
        for predicate, rows in arrived.items():
            self.relations[predicate].extend(rows)
        self.calls.places_before.extend(accumulate(places, initial=self.calls.places_before.pop()))

    def _ask_status(self, asked: Batch) -> None:
        pages = {reference: self.calls.page_of(reference) for (reference,) in asked}
        codes = self._world.status(sorted(set(filter(None, pages.values()))))
        found = [(reference, codes.get(page or "")) for reference, page in pages.items()]
        self.relations[STATUS].add(
            [(reference, None if code is None else Number(code)) for reference, code in found]
        )

    def _submit(self, asked: Batch) -> None:
        rows = sorted(asked, key=lambda row: list(map(order_key, row)))
        requests = {row: request for row in rows if (request := self._request(*row))[0]}
        replies = dict(zip(requests, self._world.submit(list(requests.values())), strict=True))
        self.relations[SUBMITTED].add([(*row, replies.get(row)) for row in rows])
