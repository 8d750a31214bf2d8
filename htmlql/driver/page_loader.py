"""The pages of one run: asks the web for them, has their clauses evaluated, and says what became of each."""

from __future__ import annotations

import os
from bisect import insort
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from operator import attrgetter
from typing import TYPE_CHECKING, Protocol

from htmlql.driver.file_gate import REFUSAL, FileGate
from htmlql.driver.page_work import PageAnswer, PageTask, text_task
from htmlql.driver.workers import Workers
from htmlql.facts.diagnostics import Diagnostic
from htmlql.facts.errors import SourceError
from htmlql.facts.model.objects import Object
from htmlql.facts.predicates.text_pages import TextPage, is_text_page
from htmlql.facts.reading.document import Document, Loadable
from htmlql.translator.datalog import Program
from htmlql.web.addresses import is_url, path_of, shown
from htmlql.web.outcome import Cause
from htmlql.web.spool import Unstorable

if TYPE_CHECKING:
    from htmlql.web.visit import Visit

_MOST_REFRESHES = 10
_SAMPLED = 30


class World(Protocol):
    """What the driver needs from outside the program."""

    sources: Sequence[str]

    def address(self, reference: str) -> str | None: ...

    def load(self, numbers: Mapping[str, int]) -> Iterator[PageAnswer]:
        """An answer for each of these pages that could be downloaded, in any order."""

    def status(self, addresses: Sequence[str]) -> Mapping[str, int | None]: ...

    def submit(self, requests: Sequence[tuple[str, Object, str | None]]) -> Sequence[str | None]: ...

    def post(self, requests: Sequence[tuple[str, Object, str | None]]) -> Sequence[str | None]: ...


class ClauseChooser:
    """Chooses the page clauses for an address. A page is read once, so it gets all that may ever need it."""

    def __init__(
        self, program: Program, sources: Collection[str], address: Callable[[str], str | None]
    ) -> None:
        self.sources = frozenset(sources) if isinstance(sources, Sequence) else sources
        origins = [page.origins for page in program.page_clauses]
        self._linked = tuple(index for index, origin in enumerate(origins) if origin.linked)
        self._of_sources = tuple(
            index for index, origin in enumerate(origins) if origin.linked or origin.sources
        )
        self._of_texts = tuple(index for index, origin in enumerate(origins) if origin.texts)
        self._named: dict[str | None, set[int]] = {}
        for index, origin in enumerate(origins):
            for text in origin.named:
                self._named.setdefault(address(text), set()).add(index)

    def __call__(self, address: str) -> tuple[int, ...]:
        if self._of_texts and is_text_page(address):
            return self._of_texts
        usual = self._of_sources if address in self.sources else self._linked
        return tuple(sorted(self._named[address].union(usual))) if address in self._named else usual


class PagesRead(World):
    """A world that keeps what doubts and hints need to know of its pages."""

    def __init__(self, sources: Sequence[str]) -> None:
        self.sources = sources
        self.sample: list[PageTask] = []
        """The first few pages and the last, for hints."""
        self.tasks: dict[str, PageTask] | None = None
        """If set to a dictionary, it gets each page's task, by which the page can be opened again."""
        self.resolved: dict[str, str | None] = {}
        """While `tasks` are kept: the address of each reference that is not one itself, such as a path."""
        self.read = 0
        self.complaints: dict[int, dict[Diagnostic, list[str]]] = {}
        """For each wrapper that knew a page: the pages that it had each complaint about."""
        self.warnings: dict[Diagnostic, list[str]] = {}
        """What readers and locators warned of, each with its pages."""

    def dead_end(self, reference: str) -> str | None:
        """Why following this gave no page."""
        raise NotImplementedError

    def _note(self, answer: PageAnswer, task: PageTask) -> None:
        if self.tasks is not None:
            self.tasks[task.address] = task
        if answer.warnings:
            for warning in set(answer.warnings):
                self.warnings.setdefault(warning, []).append(task.address)
        if answer.failure is not None:
            return
        self.read += 1
        if self.sample and task.number < self.sample[-1].number:
            insort(self.sample, task, key=attrgetter("number"))
        else:
            self.sample.append(task)
        del self.sample[_SAMPLED:-1]
        for index, complaints in answer.complaints:
            about = self.complaints.setdefault(index, {})
            for complaint in complaints:
                about.setdefault(complaint, []).append(task.address)


class Pages(PagesRead):
    """The `World` of an ordinary run: the visit fetches, and the workers read."""

    def __init__(
        self,
        program: Program,
        visit: Visit,
        workers: Workers,
        parameters: Mapping[str, str],
        progress: Callable[[int, int], None] | None = None,
    ) -> None:
        """`parameters` has the absolute path for each parameter that is a relative one."""
        super().__init__(visit.sources)
        self._program = program
        self._visit = visit
        self._workers = workers
        self._parameters = parameters
        self._progress = progress
        self._copies = any(plan.kind == "copy" for plan in program.results.values())
        self._clauses_for = ClauseChooser(program, visit.given.addresses, self.address)
        self._reads_texts = any(page.origins.texts for page in program.page_clauses)
        self._asked = self._answered = 0
        self._gate = FileGate(program.named, self.address)
        self._follows = any(
            step.kind not in ("read", "match") for each in program.strata for step in each.steps
        )

    def address(self, reference: str) -> str | None:
        address = self._visit.address(self._parameters.get(reference, reference))
        if self.tasks is not None and address != reference.partition("#")[0]:
            self.resolved[reference] = address
        return address

    def dead_end(self, reference: str) -> str | None:
        return self._visit.dead_end(reference)

    def check_named_files(self) -> None:
        """A missing file that the query quotes is an error, as a missing source is."""
        for text in sorted({text for page in self._program.page_clauses for text in page.origins.named}):
            address = self.address(text)
            if address is None and not is_url(text):
                raise SourceError(f"{text!r} is not a path or an http(s) URL")
            if address and address.startswith("file:") and not os.path.exists(path_of(address)):
                raise SourceError(f"{shown(address)}: no such file")

    def load(self, numbers: Mapping[str, int]) -> Iterator[PageAnswer]:
        if self._reads_texts and (texts := list(filter(is_text_page, numbers))):
            yield from self._read_texts(texts, numbers)
            numbers = {address: number for address, number in numbers.items() if not is_text_page(address)}
        self._asked += len(numbers)
        self._report(self._answered)
        targets = self._permitted(numbers)
        redirects: dict[str, list[str]] = {}
        for hop in range(_MOST_REFRESHES + 1):
            redirected: dict[str, list[str]] = {}
            tasks: dict[str, PageTask] = {}
            for answer in self._workers.answers(
                self._tasks(targets, redirects, numbers, tasks), len(targets) > 1
            ):
                task = tasks.pop(answer.address)
                if answer.redirect is None:
                    yield self._noted(answer, task)
                elif (target := self._destination(answer.redirect, task)) is None:
                    yield self._noted(self._workers.local.answer(task._replace(may_redirect=False)), task)
                elif hop < _MOST_REFRESHES:
                    redirected.setdefault(target, []).append(task.address)
                else:
                    self._visit.fail(task.address, "its meta refresh goes round in a circle")
            if not redirected:
                break
            targets, redirects = self._permitted(redirected), redirected
        self._report(self._asked)

    def _read_texts(self, addresses: Sequence[str], numbers: Mapping[str, int]) -> Iterator[PageAnswer]:
        """What `json()` and `html()` read as pages. These are not the web's, and are not counted."""
        tasks = {each: text_task(each, numbers[each], self._clauses_for(each)) for each in addresses}
        for answer in self._workers.answers(
            ((task, len(task.address)) for task in tasks.values()), len(tasks) > 1
        ):
            if self.tasks is not None:
                self.tasks[answer.address] = tasks[answer.address]
            for warning in set(answer.warnings):
                self.warnings.setdefault(warning, []).append(str(TextPage(answer.address)))
            yield answer

    def _report(self, answered: int) -> None:
        self._answered = min(answered, self._asked)
        if self._progress:
            self._progress(self._answered, self._asked)

    def _destination(self, redirect: str, task: PageTask) -> str | None:
        """None to read the page as it is: it reloads itself, or is a saved copy that points to the web."""
        target = self._visit.address(redirect)
        is_saved_copy = target and not task.is_remote and not target.startswith("file:")
        self._gate.has_heard_network |= task.is_remote
        self._gate.note_local([] if task.is_remote else [(target,)])
        return None if target == task.address or is_saved_copy else target

    def _tasks(
        self,
        targets: Sequence[str],
        redirects: Mapping[str, list[str]],
        numbers: Mapping[str, int],
        made: dict[str, PageTask],
    ) -> Iterator[tuple[PageTask, int]]:
        """Each task with its size. If A's meta refresh leads to B, B's content is read under A's address."""
        for reply in self._visit.fetch(targets):
            self._report(self._answered + 1)
            for address in redirects.get(reply.address) or (reply.address,):
                if reply.content is not None:
                    clauses = self._clauses_for(address)
                    content = self._as_storable(reply.address, reply.content)
                    made[address] = PageTask(address, content, numbers[address], clauses, reply.remote)
                    yield made[address], reply.size
                elif address != reply.address:
                    self._visit.skip(
                        address, Cause.REDIRECTED, f"its meta refresh leads to {shown(reply.address)}"
                    )

    def _as_storable(self, address: str, content: Loadable) -> Loadable:
        """Keeps a page that the caller handed in out of the default repository. A chosen one gets it."""
        store = self._workers.local.job.store
        is_theirs = store and not store.keeps_files and address in self._visit.given.documents
        return Unstorable(*content) if is_theirs and isinstance(content, Document) else content

    def _noted(self, answer: PageAnswer, task: PageTask) -> PageAnswer:
        self._note(answer, task)
        if answer.failure is None:
            if task.is_remote:
                self._gate.has_heard_network = True
            elif self._follows:
                for _, rows in answer.rows:
                    self._gate.note_local(rows)
        elif self._copies and not (task.clauses and answer.has_structure):
            pass  # What is only copied need not be readable.
        elif answer.has_structure or (task.address in self._clauses_for.sources and not task.is_remote):
            self._visit.fail(task.address, answer.failure)
        else:
            self._visit.skip(task.address, Cause.NO_STRUCTURE)
        return answer

    def _permitted(self, addresses: Iterable[str]) -> list[str]:
        permitted = []
        for address in addresses:
            if address not in self._clauses_for.sources and self._gate.refuses(address):
                self._visit.skip(address, Cause.OUT_OF_SCOPE, REFUSAL)
            else:
                permitted.append(address)
        return permitted

    def status(self, addresses: Sequence[str]) -> Mapping[str, int | None]:
        return self._visit.status(self._permitted(addresses))

    def submit(self, requests: Sequence[tuple[str, Object, str | None]]) -> Sequence[str | None]:
        permitted = set(self._permitted([page for page, _, _ in requests]))
        replies = iter(self._visit.submit([request for request in requests if request[0] in permitted]))
        return [next(replies) if page in permitted else None for page, _, _ in requests]

    def post(self, requests: Sequence[tuple[str, Object, str | None]]) -> Sequence[str | None]:
        return self._visit.post(requests)
