"""One run from end to end: the web, the workers and the evaluation, and what there is to say afterwards."""

from __future__ import annotations

import os
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from typing import TYPE_CHECKING, Any, TypeVar

from htmlql.driver.cluster import client_for
from htmlql.driver.evaluation import Evaluation
from htmlql.driver.garbage_collection import patient_collector
from htmlql.driver.page_loader import Pages, PagesRead, World
from htmlql.driver.page_work import Adjuster, OpenPage, PageAnswer, PageJob, PageTask
from htmlql.driver.prepared import Prepared
from htmlql.driver.stored_rows import StoringWorker
from htmlql.driver.workers import Workers
from htmlql.facts.diagnostics import Code, Diagnostic, DoubtPolicy, Severity, texts
from htmlql.facts.errors import PageError
from htmlql.facts.model.objects import Object
from htmlql.facts.predicates.calls import Calls
from htmlql.facts.reading.document import ReadSettings
from htmlql.facts.tuples import NamedTuple
from htmlql.web.addresses import is_url, shown

if TYPE_CHECKING:
    from htmlql.web.repository.object_store import ObjectStore
    from htmlql.web.sources.expand import Source
    from htmlql.web.visit import Visit
    from htmlql.web.web import Web

_LISTED_PAGES = 3
_OPENED_TOGETHER = 64
_Evaluation = TypeVar("_Evaluation", bound=Evaluation)


class RunSettings(NamedTuple):
    engine: str = "auto"
    reading: ReadSettings = ReadSettings()
    jobs: int | None = None
    scheduler: Any = None
    """A Dask scheduler's address, or a client."""
    functions: Mapping[str, Callable[..., Any]] | None = None
    wrappers: Sequence[tuple[str, Adjuster]] = ()
    """Each with the name of its file."""
    progress: Callable[[int, int], None] | None = None
    doubts: DoubtPolicy = DoubtPolicy()

    @property
    def adjusters(self) -> list[Adjuster]:
        return [adjuster for _, adjuster in self.wrappers]

    def job_for(self, prepared: Prepared, store: ObjectStore | None = None) -> PageJob:
        text = prepared.text if self.engine == "pydatalog" else None
        return PageJob(prepared.program, self.reading, text, self.adjusters, store)


class Request(NamedTuple):
    prepared: Prepared
    sources: Sequence[Source]
    folder: str = "."
    """The query's, for relative paths."""
    parameters: Sequence[str] = ()
    """The texts among the parameters: as paths, these are relative to the working folder."""
    keeps_pages: bool = False
    """Remember how to open each page again, for `explain` and standalone scripts."""


class Run:
    """`evaluate` runs the program to its end. The subclass `StreamedRun` gives rows as they come instead."""

    evaluation: Evaluation
    pages: PagesRead
    diagnostics: list[Diagnostic]
    files: Mapping[str, Object | bytes] = {}
    _refusals: Sequence[Diagnostic] = ()

    def __init__(self, request: Request, web: Web, settings: RunSettings) -> None:
        self.program = program = request.prepared.program
        if program.source_variable and not request.sources:
            variable = program.source_variable
            hint = f"name a file, folder or URL after the query, or give a value: --set {variable.text[1:]}=…"
            raise variable.error(f"{variable.text} ranges over the sources, but there are none", hint)
        self.job = settings.job_for(request.prepared, web.object_store())
        self.settings = settings
        self._request = request
        self._web = web
        self._copies = [name for name, plan in program.results.items() if plan.kind == "copy"]

    def evaluate(self) -> Run:
        with patient_collector(), self._visiting() as visit:
            self.evaluation = self._new(Evaluation, self.pages).run()
            self._collect_files(visit)
        self.diagnostics = self._noticed(self.evaluation.problems)
        return self

    @contextmanager
    def _visiting(self, *, streaming: bool = False, lazily: bool = False) -> Iterator[Visit]:
        request, settings = self._request, self.settings
        paths = {text: os.path.abspath(text) for text in request.parameters if _may_be_a_path(text)}
        named = [paths.get(text, text) for text in (*self.program.named, *request.parameters)]
        named += [text.partition("#")[0] for text in named if "#" in text and not os.path.exists(text)]
        with ExitStack() as stack:
            visit = stack.enter_context(
                self._web.visit(
                    request.sources, named, request.folder, copying=bool(self._copies), lazily=lazily
                )
            )
            self.summary = visit.summary
            client = client_for(settings.scheduler, stack)
            workers = self._workers = Workers(
                self.job, settings.jobs, client, request.prepared.idle_workers, is_prompt=streaming
            )
            stack.callback(workers.close)
            self.pages = Pages(self.program, visit, workers, paths, settings.progress)
            self.pages.check_named_files()
            if request.keeps_pages:
                self.pages.tasks = {}
            # A stream has no limit to its length, and so none to its calls of functions.
            most_calls = sys.maxsize if streaming else settings.reading.limits.max_facts
            self.calls = Calls(self.pages.address, settings.functions, most_calls, settings.reading)
            self.calls.saved_from = visit.given.saved_from
            yield visit

    def _new(self, kind: type[_Evaluation], world: World) -> _Evaluation:
        engine, limits = self.settings.engine, self.settings.reading.limits
        prepared = self._request.prepared
        if engine == "auto" and not prepared.joins_pages:
            engine = "seminaive"
        return kind(self.program, world, engine, lambda: prepared.text, limits, None, self.calls, prepared)

    def _collect_files(self, visit: Visit) -> None:
        if any(plan.kind in ("file", "copy") for plan in self.program.results.values()):
            from htmlql.driver.files import collect_files

            self.files, self._refusals = collect_files(self.program, self.value, visit, self.job)

    def _noticed(self, problems: Iterable[Diagnostic]) -> list[Diagnostic]:
        """All diagnostics but doubts and checks. The `if`s only save time in a run on one held page."""
        found = [*self.program.warnings, *self.summary.diagnostics, *problems, *self._refusals]
        if self.program.sites:
            found += self._from_function_calls()
        if self.pages.warnings or self.settings.wrappers:
            found += self._from_pages_and_wrappers()
        if self.program.named or self._request.parameters:
            found += self._pages_named_twice()
        return found

    @property
    def problems(self) -> list[str]:
        return texts(self.settings.doubts.judged(self.diagnostics), Severity.INCOMPLETE)

    def value(self, name: str) -> Object:
        return self.evaluation.answers[name].value

    def _pages_named_twice(self) -> Iterator[Diagnostic]:
        """A crawl that starts at a path, and is linked back to it, has that page under two names."""
        for name, plan in self.program.results.items() if self.pages.read else ():
            for text in (*self.program.named, *self._request.parameters) if "growing" in plan.views else ():
                address = self.pages.address(text)
                if address and address != text and self._holds_both(name, text, address):
                    message = f"`{name}` has one page as {text!r} and as its full address"
                    yield Diagnostic(Code.PAGE_TWICE, message, hint="page(…) makes them one")

    def _holds_both(self, name: str, text: str, address: str) -> bool:
        plan = self.program.results[name]
        if plan.layout.width != 1 or address not in self.evaluation.page_numbers:
            return False
        members = self.evaluation.relations[plan.views["growing"]]
        return (text,) in members and (address,) in members

    def _from_function_calls(self) -> Iterator[Diagnostic]:
        sites = self.program.sites
        for site, found in sorted(self.calls.diagnostics(), key=lambda each: sites[each[0]].start):
            yield found._replace(place=sites[site].diagnostic(found.code, "").place)

    def _from_pages_and_wrappers(self) -> Iterator[Diagnostic]:
        for warning, addresses in sorted(self.pages.warnings.items()):
            yield _about_pages(warning, addresses)
        has_read_objects = any(page.reads_object for page in self.program.page_clauses)
        for index, (file, _) in enumerate(self.settings.wrappers):
            if index not in self.pages.complaints and self.pages.read and has_read_objects:
                message = f"the wrapper {file} recognised none of the {self.pages.read:,} pages"
                yield Diagnostic(Code.WRAPPER_MISFIT, message)
            for complaint, addresses in sorted(self.pages.complaints.get(index, {}).items()):
                yield _about_pages(complaint, addresses)


def _about_pages(diagnostic: Diagnostic, addresses: Sequence[str]) -> Diagnostic:
    message = complaint_about(diagnostic.message, sorted(addresses))
    return diagnostic._replace(message=message, occurrences=len(addresses) * diagnostic.occurrences)


def complaint_about(complaint: str, addresses: Sequence[str]) -> str:
    more = f" and {len(addresses) - _LISTED_PAGES:,} more" if len(addresses) > _LISTED_PAGES else ""
    return f"{complaint}: {', '.join(map(shown, addresses[:_LISTED_PAGES]))}{more}"


def _may_be_a_path(text: str) -> bool:
    return bool(text.strip("./\\ ")) and not is_url(text) and "\0" not in text


class _KeepingWorker(StoringWorker):
    """Keeps the page that it opened last, so that `open_pages` need not parse it again."""

    last: OpenPage

    def _answer(self, task: PageTask, page: OpenPage) -> PageAnswer:
        self.last = page
        return super()._answer(task, page)


def open_pages(visit: Visit, job: PageJob) -> Iterator[OpenPage]:
    """The sources, in order, past any meta refresh. The visit's summary gets their failures and warnings."""
    worker = _KeepingWorker(job)
    pages = Pages(job.program, visit, Workers(job, jobs=1, idle=[worker]), {})
    for start in range(0, len(visit.sources), _OPENED_TOGETHER):
        addresses, pages.tasks = visit.sources[start : start + _OPENED_TOGETHER], {}
        readable = set()
        for answer in pages.load(dict.fromkeys(addresses, 1)):
            if answer.failure:
                continue
            # A page that comes before its turn is parsed again then, so that only one tree is held.
            if answer.address == addresses[0]:
                del addresses[0]
                yield worker.last
            else:
                readable.add(answer.address)
        for address in filter(readable.__contains__, addresses):
            try:
                yield OpenPage.of(pages.tasks[address], job)
            except PageError as fault:
                visit.fail(address, str(fault))
    visit.summary.add(_about_pages(*each) for each in sorted(pages.warnings.items()))
