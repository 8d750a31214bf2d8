"""Runs a rewritten rule on the pages and results of a finished run. It fetches nothing and sends no form."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from typing import Any, NamedTuple

from htmlql.driver.evaluation import Evaluation
from htmlql.driver.page_loader import ClauseChooser
from htmlql.driver.page_work import OpenPage, PageAnswer, PageJob, PageWorker
from htmlql.driver.run import Run, RunSettings
from htmlql.explain.places import KeptPage
from htmlql.facts.errors import PageError
from htmlql.facts.limits import TooManyFacts
from htmlql.facts.model.objects import Attributed, List, Number, Object, members, text_of
from htmlql.facts.predicates.text_pages import TextPage, is_text_page
from htmlql.facts.reading.document import Document
from htmlql.translator import syntax
from htmlql.translator.build import ANYTHING, NOWHERE, call, constant, group, pair, substitute, variable
from htmlql.translator.datalog import NO_PROGRAM, Program
from htmlql.translator.passes.expand_shorthands import expand_shorthands, key_by_file_name
from htmlql.translator.passes.lower_rules import copied_page
from htmlql.translator.syntax import Call, Constant, Node, Rule, replace
from htmlql.translator.translate import translate_rules

ALWAYS = syntax.Comparison(NOWHERE, "=", constant(""), constant(""))
_RESULT = "\0result "

_Request = tuple[str, Object, str | None]


def position(name: str) -> Call:
    return call("position", variable(name))


def as_run(rule: Rule, parameters: Mapping[str, Object], run: Run) -> Rule:
    """With shorthands and parameters written out. A rule that copies a document derives its address."""
    rule = key_by_file_name(expand_shorthands(rule, parameters, run.settings.functions or ()))
    copied = copied_page(rule) if run.evaluation.program.results[rule.name].kind == "copy" else None
    if not isinstance(copied, syntax.OnPage):
        return rule
    is_unnamed = syntax.is_wildcard(copied.page)
    bare = syntax.OnPage(copied.span, variable("the page") if is_unnamed else copied.page, ANYTHING)
    conditions = tuple(bare if each is copied else each for each in rule.conditions)
    head = substitute(rule.head, {syntax.variables_in(copied.pattern)[0].name: call("page", bare.page)})
    return replace(rule, head=head, conditions=conditions)


class PageNode(NamedTuple):
    page: KeptPage
    node: int


class Replay:
    """Results are kept as if they were pages, so that what a rule read from one can be located too."""

    def __init__(self, pages: Mapping[str, KeptPage], settings: RunSettings, run: Run | None = None) -> None:
        self.pages = dict(pages)
        self.settings = settings
        self.sources = run.pages.sources if run else list(pages)
        self.asked = set(run.evaluation.page_numbers if run else pages)
        self.statuses = run.evaluation.statuses() if run else {}
        self.replies = run.evaluation.replies() if run else {}
        self.posts = run.evaluation.posts() if run else {}
        self._run = run

    @classmethod
    def of(cls, run: Run, rules: Sequence[Rule]) -> Replay:
        """`run` must have kept its pages."""
        reading = run.settings.reading
        locates = any(isinstance(node, syntax.Locator) for rule in rules for node in syntax.walk(rule))
        unread = {*run.summary.failures, *run.summary.skips}
        pages = {
            address: KeptPage(address, partial(OpenPage.of, task, run.job), reading, locates)
            for address, task in (run.pages.tasks or {}).items()
            if address not in unread and not is_text_page(address)
        }
        return cls(pages, run.settings, run)

    def address(self, reference: str) -> str | None:
        return reference if reference in self.pages or not self._run else self._run.pages.address(reference)

    def page(self, address: str) -> KeptPage | None:
        """A text can be read as a page even if the run did not read it."""
        if address not in self.pages and is_text_page(address):
            text, reading = TextPage(address), self.settings.reading
            job = PageJob(NO_PROGRAM, reading)
            self.pages[address] = KeptPage(
                address, lambda: OpenPage(address, text.load(reading.limits), job, False), reading
            )
        return self.pages.get(address)

    def result(self, name: str) -> KeptPage:
        assert self._run
        return self.pages.get(_RESULT + name) or self.keep(_RESULT + name, self._run.value(name))

    def is_result(self, page: KeptPage) -> bool:
        return page.address.startswith(_RESULT)

    def keep(self, address: str, value: Object) -> KeptPage:
        page = OpenPage(address, Document(b"", address, converted=(value,)), PageJob(NO_PROGRAM), False)
        self.pages[address] = KeptPage(address, lambda: page, self.settings.reading)
        return self.pages[address]

    def rows(
        self, conditions: Sequence[Node], columns: Sequence[Node], max_facts: int | None = None
    ) -> ReplayResult:
        """The distinct values of these expressions, in reading order. `max_facts` can lower the limit."""
        fields = [pair(str(n), column) for n, column in enumerate(columns)]
        return self._answer(group(group(*fields)), conditions, max_facts)

    def holds(self, conditions: Sequence[Node]) -> ReplayResult:
        return self.rows(conditions, [constant("yes")])

    def count(self, conditions: Sequence[Node], max_facts: int) -> int | None:
        """How many matches there are, as `count()` has it. None if counting takes more than `max_facts`."""
        outcome = self.rows(conditions, [call("count", constant("one"))], max_facts)
        return None if outcome.is_cut_short else int(text_of(outcome.rows[0][0]))

    def _answer(self, head: Node, conditions: Sequence[Node], max_facts: int | None) -> ReplayResult:
        rule = Rule(NOWHERE, "answer", False, head, tuple(map(self._reading_pages, conditions)))
        program = translate_rules([rule], {}, self.settings.functions or ())
        limits = self.settings.reading.limits
        limits = limits._replace(max_facts=min(max_facts or limits.max_facts, limits.max_facts))
        world = _KeptPages(self, program, PageJob(program, self.settings.reading._replace(limits=limits)))
        evaluation = Evaluation(program, world, limits=limits, functions=self.settings.functions)
        try:
            evaluation.run()
        except TooManyFacts:
            return ReplayResult([], evaluation, world, is_cut_short=True)
        records = members(evaluation.answers["answer"].value)
        rows = [
            tuple([field.value for field in record if isinstance(field, Attributed)])
            for record in records
            if isinstance(record, List)
        ]
        return ReplayResult(rows, evaluation, world, bool(evaluation.problems))

    def _reading_pages(self, condition: Node) -> Node:
        if isinstance(condition, syntax.Not):
            return syntax.Not(condition.span, self._reading_pages(condition.inner))
        if isinstance(condition, syntax.Reads):
            page = Constant(condition.span, self.result(condition.result).address)
            return syntax.OnPage(condition.span, page, condition.pattern)
        return condition


class _KeptPages:
    """Stands in for the web during a replay. What the run did not fetch sets `needs_fetch` instead."""

    def __init__(self, replay: Replay, program: Program, job: PageJob) -> None:
        self.sources = replay.sources
        self.address = replay.address
        self.nodes: dict[int, tuple[KeptPage, list[int]]] = {}
        self.needs_fetch = False
        self._replay = replay
        self._worker = PageWorker(job)
        self._clauses_for = ClauseChooser(program, self.sources, self.address)

    def load(self, numbers: Mapping[str, int]) -> Iterator[PageAnswer]:
        for done, (address, number) in enumerate(numbers.items()):
            if progress := self._replay.settings.progress:
                progress(done, len(numbers))
            if (page := self._replay.page(address)) is None:
                self.needs_fetch |= address not in self._replay.asked
                continue
            try:
                answer, nodes = self._worker.answer_with_nodes(page.view, number, self._clauses_for(address))
            except PageError as fault:
                yield PageAnswer(address, failure=str(fault))
            else:
                self.nodes[number] = (page, nodes)
                yield answer

    def status(self, addresses: Sequence[str]) -> Mapping[str, int | None]:
        known = self._replay.statuses
        self.needs_fetch |= not all(map(known.__contains__, addresses))
        return {address: known.get(address) for address in addresses}

    def submit(self, requests: Sequence[_Request]) -> Sequence[str | None]:
        return self._replies_to(requests, self._replay.replies)

    def post(self, requests: Sequence[_Request]) -> Sequence[str | None]:
        return self._replies_to(requests, self._replay.posts)

    def _replies_to(self, requests: Sequence[_Request], known: Mapping[Any, str | None]) -> list[str | None]:
        self.needs_fetch |= not all(map(known.__contains__, requests))
        return list(map(known.get, requests))


class ReplayResult:
    def __init__(
        self, rows: list[tuple[Object, ...]], evaluation: Evaluation, world: _KeptPages, is_cut_short: bool
    ) -> None:
        self.rows = rows
        self.is_cut_short = is_cut_short
        self.needs_fetch = world.needs_fetch
        """It wanted a page, a status or a reply that the run had no reason to ask for."""
        self.addresses = list(evaluation.page_numbers)
        self.troubles = [message for message, _ in evaluation.calls.troubles.values()]
        self._places_before = evaluation.calls.places_before
        self._nodes = world.nodes

    @property
    def is_surely_empty(self) -> bool:
        return not (self.rows or self.needs_fetch or self.is_cut_short)

    def spot(self, cell: Object) -> PageNode | None:
        """What a value of `position()` stands for."""
        if not isinstance(cell, Number):
            return None
        number = bisect_right(self._places_before, int(cell) - 1) - 1
        page, nodes = self._nodes[number]
        return PageNode(page, nodes[int(cell) - 1 - self._places_before[number]])
