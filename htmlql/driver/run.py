"""One run from end to end: the web, the workers and the evaluation, and what there is to say afterwards."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack
from typing import TYPE_CHECKING, Any, NamedTuple

from htmlql.driver.evaluation import Evaluation
from htmlql.driver.page_work import Adjuster, OpenPage, PageJob
from htmlql.driver.pages import Pages
from htmlql.driver.workers import Workers
from htmlql.facts.collector import patient_collector
from htmlql.facts.document import ReadSettings
from htmlql.facts.errors import PageError, SourceError, UsageError
from htmlql.facts.objects import Object, members, text_of
from htmlql.translator.datalog import Program
from htmlql.web.addresses import is_url, shown

if TYPE_CHECKING:
    from htmlql.web.sources import Source
    from htmlql.web.visit import Visit
    from htmlql.web.web import Web

_DATA_FILES = (".json", ".jsonl", ".ndjson", ".csv", ".tsv", ".cm", ".txt")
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
            workers = Workers(self.job, settings.jobs, _dask_client(settings.scheduler, stack))
            stack.callback(workers.close)
            self.pages = Pages(program, visit, workers, paths, settings.progress)
            self.pages.check_named_files()
            if request.keeps_pages:
                self.pages.tasks = {}
            limits = settings.reading.limits
            self.evaluation = Evaluation(
                program, self.pages, settings.engine, request.clauses_text, limits, settings.functions
            ).run()
            self.files: dict[str, Object | bytes] = {
                name: self.value(name) for name, plan in program.results.items() if plan.kind == "file"
            }
            self.files |= {name: self._copy(name, visit) for name in copies}
        self.summary = visit.summary
        self.problems = [*self.summary.problems, *self.evaluation.problems]
        self.warnings = [*program.warnings, *self.summary.warnings, *self._troubles(), *self._complaints()]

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
        if document.converted or (extension in _DATA_FILES and not reply.address.lower().endswith(extension)):
            return OpenPage(reply.address, document, self.job, reply.remote).whole()
        return document.body.encode() if isinstance(document.body, str) else document.body

    def _troubles(self) -> Iterator[str]:
        sites = self.evaluation.program.sites
        for site, (message, example) in sorted(
            self.evaluation.calls.troubles.items(), key=lambda t: sites[t[0]].start
        ):
            is_news = example and repr(example[:30])[:-1] not in message
            yield sites[site].warning(f"{message} (for example, on {example!r})" if is_news else message)

    def _complaints(self) -> Iterator[str]:
        has_read_objects = any(page.reads_object for page in self.evaluation.program.page_clauses)
        for index, (file, _) in enumerate(self.settings.wrappers):
            if index not in self.pages.complaints and self.pages.read and has_read_objects:
                yield f"the wrapper {file} recognised none of the {self.pages.read:,} pages"
            for complaint, addresses in sorted(self.pages.complaints.get(index, {}).items()):
                yield complaint_about(complaint, sorted(addresses))


def complaint_about(complaint: str, addresses: Sequence[str]) -> str:
    more = f" and {len(addresses) - _LISTED_PAGES:,} more" if len(addresses) > _LISTED_PAGES else ""
    return f"{complaint}: {', '.join(map(shown, addresses[:_LISTED_PAGES]))}{more}"


def _may_be_a_path(text: str) -> bool:
    return bool(text.strip("./\\ ")) and not is_url(text) and "\0" not in text


def _dask_client(scheduler: Any, stack: ExitStack) -> Any:
    if not isinstance(scheduler, str):
        return scheduler
    try:
        from distributed import Client
    except ImportError:
        raise UsageError("--scheduler needs Dask: install htmlql with its `dask` extra") from None
    try:
        return stack.enter_context(Client(scheduler, timeout=10, set_as_default=False))  # type: ignore[no-untyped-call]
    except (OSError, ValueError) as fault:
        raise SourceError(f"no Dask scheduler answers at {scheduler}: {fault}") from None


def open_pages(visit: Visit, job: PageJob) -> Iterator[OpenPage]:
    """The sources, in order, past any meta refresh. One that cannot be read is counted as failed."""
    pages = Pages(job.program, visit, Workers(job, jobs=1), {})
    for start in range(0, len(visit.sources), 64):
        addresses, pages.tasks = visit.sources[start : start + 64], {}
        readable = {
            answer.address for answer in pages.load(dict.fromkeys(addresses, 1)) if not answer.failure
        }
        for address in filter(readable.__contains__, addresses):
            task = pages.tasks[address]
            try:
                yield OpenPage(address, task.content.load(job.settings.limits), job, task.is_remote)
            except PageError as fault:
                visit.fail(address, str(fault))
