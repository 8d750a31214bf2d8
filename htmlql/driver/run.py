"""One run from end to end: the web, the workers and the evaluation, and what there is to say afterwards."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack
from typing import TYPE_CHECKING, Any, NamedTuple

from htmlql.driver.cluster import client_for
from htmlql.driver.evaluation import Evaluation
from htmlql.driver.garbage_collection import patient_collector
from htmlql.driver.page_loader import Pages
from htmlql.driver.page_work import Adjuster, OpenPage, PageJob
from htmlql.driver.workers import Workers
from htmlql.facts.diagnostics import Code, Diagnostic, DoubtPolicy, Severity, texts
from htmlql.facts.errors import PageError, SourceError
from htmlql.facts.model.objects import Object, members, text_of
from htmlql.facts.predicates.calls import Calls
from htmlql.facts.reading.document import ReadSettings
from htmlql.facts.reading.formats.kinds import DATA_EXTENSIONS
from htmlql.translator.datalog import Program
from htmlql.web.addresses import is_url, shown

if TYPE_CHECKING:
    from htmlql.web.sources.expand import Source
    from htmlql.web.visit import Visit
    from htmlql.web.web import Web

_LISTED_PAGES = 3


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


class Request(NamedTuple):
    program: Program
    clauses_text: Callable[[], str]
    sources: Sequence[Source]
    folder: str = "."
    """The query's, for relative paths."""
    parameters: Sequence[str] = ()
    """The texts among the parameters: as paths, these are relative to the working folder."""
    keeps_pages: bool = False


class Run:
    """Making one runs the program."""

    def __init__(self, request: Request, web: Web, settings: RunSettings) -> None:
        program = request.program
        if program.source_variable and not request.sources:
            variable = program.source_variable
            hint = f"name a file, folder or URL after the query, or give a value: --set {variable.text[1:]}=…"
            raise variable.error(f"{variable.text} ranges over the sources, but there are none", hint)
        paths = {text: os.path.abspath(text) for text in request.parameters if _may_be_a_path(text)}
        named = [paths.get(text, text) for text in (*program.named, *request.parameters)]
        named += [text.partition("#")[0] for text in named if "#" in text and not os.path.exists(text)]
        text = request.clauses_text() if settings.engine == "pydatalog" else None
        self.job = PageJob(
            program, settings.reading, text, [each for _, each in settings.wrappers], web.object_store()
        )
        self.settings = settings
        copies = [name for name, plan in program.results.items() if plan.kind == "copy"]
        with ExitStack() as stack:
            stack.enter_context(patient_collector())
            visit = stack.enter_context(
                web.visit(request.sources, named, request.folder, copying=bool(copies))
            )
            workers = Workers(self.job, settings.jobs, client_for(settings.scheduler, stack))
            stack.callback(workers.close)
            self.pages = Pages(program, visit, workers, paths, settings.progress)
            self.pages.check_named_files()
            if request.keeps_pages:
                self.pages.tasks = {}
            limits = settings.reading.limits
            calls = Calls(self.pages.address, settings.functions, limits.max_facts, settings.reading)
            self.evaluation = Evaluation(
                program, self.pages, settings.engine, request.clauses_text, limits, calls=calls
            ).run()
            self.files: dict[str, Object | bytes] = {
                name: self.value(name) for name, plan in program.results.items() if plan.kind == "file"
            }
            self.files |= {name: self._copy(name, visit) for name in copies}
            twins = list(self._twins((*program.named, *request.parameters)))
        self.summary = visit.summary
        self.diagnostics = [
            *program.warnings,
            *self.summary.diagnostics,
            *self.evaluation.problems,
            *self._troubles(),
            *self._complaints(),
            *twins,
        ]

    @property
    def problems(self) -> list[str]:
        return texts(self.settings.doubts.judged(self.diagnostics), Severity.INCOMPLETE)

    def value(self, name: str) -> Object:
        return self.evaluation.answers[name].value

    def _copy(self, name: str, visit: Visit) -> Object | bytes:
        """Between two files of one kind, the bytes. Into a data file of another kind, the page's object."""
        addresses = list(map(text_of, members(self.value(name))))
        if len(addresses) != 1:
            reason = (
                "; ".join(visit.summary.problems) if not addresses else ", ".join(map(shown, addresses[:3]))
            )
            raise SourceError(
                f"{name} can copy one document, but {len(addresses)} match{reason and ': '}{reason}"
            )
        (reply,) = visit.fetch(addresses)
        assert reply.content
        document = reply.content.load(self.settings.reading.limits)
        extension = os.path.splitext(name)[1].lower()
        if document.converted or (
            extension in DATA_EXTENSIONS and not reply.address.lower().endswith(extension)
        ):
            return OpenPage(reply.address, document, self.job, reply.remote).whole()
        return document.body.encode() if isinstance(document.body, str) else document.body

    def _twins(self, named: Sequence[str]) -> Iterator[Diagnostic]:
        """A crawl that starts at a path, and is linked back to it, has that page under two names."""
        evaluation = self.evaluation
        addresses = {text: self.pages.address(text) for text in named} if self.pages.read else {}
        for name, plan in evaluation.program.results.items():
            for text, address in addresses.items() if "growing" in plan.views else ():
                is_page = address != text and address in evaluation.page_numbers
                if is_page and {(text,), (address,)} <= set(evaluation.relations[plan.views["growing"]]):
                    message = f"`{name}` has one page as {text!r} and as its full address"
                    yield Diagnostic(Code.PAGE_TWICE, message, hint="page(…) makes them one")

    def _troubles(self) -> Iterator[Diagnostic]:
        sites = self.evaluation.program.sites
        for site, found in sorted(self.evaluation.calls.diagnostics(), key=lambda each: sites[each[0]].start):
            yield found._replace(place=sites[site].diagnostic(found.code, "").place)

    def _complaints(self) -> Iterator[Diagnostic]:
        for warning, addresses in sorted(self.evaluation.page_warnings.items()):
            yield _about_pages(warning, addresses)
        has_read_objects = any(page.reads_object for page in self.evaluation.program.page_clauses)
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


def open_pages(visit: Visit, job: PageJob) -> Iterator[OpenPage]:
    """The sources, in order, past any meta refresh. One that cannot be read is counted as failed."""
    pages = Pages(job.program, visit, Workers(job, jobs=1), {})
    for start in range(0, len(visit.sources), 64):
        addresses, pages.tasks = visit.sources[start : start + 64], {}
        readable = {
            answer.address for answer in pages.load(dict.fromkeys(addresses, 1)) if not answer.failure
        }
        for address in filter(readable.__contains__, addresses):
            try:
                yield OpenPage.of(pages.tasks[address], job)
            except PageError as fault:
                visit.fail(address, str(fault))
