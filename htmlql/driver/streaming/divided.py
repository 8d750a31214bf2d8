"""A streamed run whose workers each take whole parts, so that the coordinator reads no archive."""

from __future__ import annotations

from collections.abc import Callable, Collection, Generator, Iterator
from contextlib import closing, suppress
from functools import partial
from hashlib import sha256
from itertools import chain
from typing import TYPE_CHECKING, TypeVar

from htmlql.driver.run import Request, RunSettings
from htmlql.driver.streaming.own_functions import OwnFunctions
from htmlql.driver.streaming.part_folder import Finished, PartFolder
from htmlql.driver.streaming.parts import Part, Remarks, is_divisible, parts_of
from htmlql.driver.streaming.run import StreamedRun
from htmlql.driver.streaming.scratch import Scratch
from htmlql.driver.workers import WORKER_DIED
from htmlql.facts.diagnostics import Diagnostic, Severity
from htmlql.facts.errors import SourceError, UsageError
from htmlql.facts.model.objects import List, Object
from htmlql.facts.tuples import NamedTuple
from htmlql.output.sink import SomeRows
from htmlql.translator.streaming.division import obstacle_to_parts
from htmlql.translator.streaming.plan import StreamPlan
from htmlql.web.addresses import is_url, path_of
from htmlql.web.outcome import Cause, Reason
from htmlql.web.summary import Summary

if TYPE_CHECKING:
    from htmlql.web.visit import Visit
    from htmlql.web.web import Web

_Task = TypeVar("_Task")
_Result = TypeVar("_Result")


class PartJob(NamedTuple):
    """All that a worker needs besides the part."""

    request: Request
    plan: StreamPlan
    new_web: Callable[[], Web]
    settings: RunSettings
    checks: Callable[[StreamedRun], list[Diagnostic]]
    folder: PartFolder | None
    deny: list[str]
    """`--deny`, the only option of the web that changes a part's rows."""


class PartAnswer(NamedTuple):
    rows: int
    summary: Summary
    diagnostics: list[Diagnostic]
    """Without the summary's and the translator's, which the coordinator has already."""
    members: list[Object]
    """Empty if they were written to a folder."""


class _Unfit(Exception):  # noqa: N818
    """Raised while a part is being written, to leave it out: it is empty, or its run failed."""


def answer_part(job: PartJob, named: tuple[str, Part]) -> PartAnswer:
    """Runs in a worker."""
    name, part = named
    with closing(job.new_web()) as web:
        run = StreamedRun(job.request._replace(sources=part.paths), web, job.settings, job.plan, part)
        try:
            if job.folder:
                return _write(run, job, job.folder, name)
            members = list(chain.from_iterable(run.batches()))
            return PartAnswer(run.rows, run.summary, _own_diagnostics(run, job), members)
        except SourceError as fault:
            summary = Summary()
            summary.count(part.address, "failed", Reason(Cause.ERROR, str(fault)))
            return PartAnswer(0, summary, [], [])


def _own_diagnostics(run: StreamedRun, job: PartJob) -> list[Diagnostic]:
    told = {*run.program.warnings, *run.summary.diagnostics}
    checks = job.checks(run) if run.is_finished else []
    return [each for each in run.diagnostics if each not in told] + checks


def _write(run: StreamedRun, job: PartJob, folder: PartFolder, name: str) -> PartAnswer:
    diagnostics: list[Diagnostic] = []
    severities: set[Severity] = set()

    def batches() -> Iterator[SomeRows]:
        for batch in run.batches():
            yield SomeRows(job.plan.shown, List(batch), job.plan.attributes_are_data)
        diagnostics.extend(_own_diagnostics(run, job))
        severities.update(
            each.severity for each in job.settings.doubts.judged([*run.diagnostics, *diagnostics])
        )
        is_barred = job.settings.doubts.strict and Severity.INCOMPLETE in severities
        if is_barred or Severity.ERROR in severities or not run.rows:
            raise _Unfit

    written = 0
    with suppress(_Unfit):
        folder.write(name, batches())
        written = run.rows
    if severities.isdisjoint({Severity.INCOMPLETE, Severity.ERROR}):
        folder.mark_finished(name, Finished(run.rows, diagnostics))
    return PartAnswer(written, run.summary, diagnostics, [])


class DividedRun(StreamedRun):
    """With a folder, the workers write the rows there and `batches` gives none.

    Without one, a query that cannot be divided is streamed in this process instead.
    """

    def __init__(self, request: Request, web: Web, settings: RunSettings, job: PartJob) -> None:
        super().__init__(request, web, settings, job.plan)
        self.parts = self.parts_skipped = 0
        self._is_divided = False
        self._functions = OwnFunctions(settings.functions or {})
        self._part_job = job._replace(settings=job.settings._replace(functions=self._functions))
        self._remarks = Remarks()
        self._obstacle = obstacle_to_parts(self.program, job.plan)
        if self._obstacle and job.folder:
            clause, reason = self._obstacle
            message = f"each part of a folder is made from its own sources alone, but this rule {reason}"
            raise clause.rule.error(message, "write to one file instead")

    def _members(self, visit: Visit, scratch: Scratch) -> Generator[list[Object], None, None]:
        job = self._part_job
        if self._obstacle or not is_divisible(visit) or any(map(is_url, self._quoted_pages())):
            if job.folder:
                raise UsageError(
                    "a folder of parts is made from files and archives, not from URLs, --base or -"
                )
            yield from super()._members(visit, scratch)
            return
        self._is_divided = True
        parts = {part.name: part for part in parts_of(visit, self._as_piece)}
        self.parts = len(parts)
        if job.folder:
            self._leave_out_finished(parts, job.folder)
        members = self._flow.members[self.plan.shown]
        for (_, part), answer in self._answers(parts):
            if answer is None:
                visit.fail(part.address, WORKER_DIED)
                continue
            self.summary.absorb(answer.summary)
            self._remarks.add(answer.diagnostics, answer.rows)
            self.rows += answer.rows if job.folder else 0
            yield from filter(None, [members.certain(members.unseen(answer.members))])
        yield from filter(None, [members.rest()])
        if job.folder and job.folder.format == "parquet":
            self._give_one_schema(job.folder)
        if job.folder:
            job.folder.remove_drafts()

    def _give_one_schema(self, folder: PartFolder) -> None:
        """Otherwise a reader that finds whole prices in the first part would round those of the others."""
        from htmlql.output.parquet_parts import common_schema, rewrite

        schema, odd = common_schema(folder.files())
        for file, is_done in self._results(partial(rewrite, schema), odd):
            if not is_done:
                raise SourceError(f"a worker died while it rewrote {file}; run the command again")

    def _results(
        self, work: Callable[[_Task], _Result], tasks: Collection[_Task]
    ) -> Iterator[tuple[_Task, _Result | None]]:
        pool = self._workers.pool
        is_alone = self.settings.scheduler is None and (len(tasks) < 2 or pool.count == 1)
        return ((each, work(each)) for each in tasks) if is_alone else pool.results(work, tasks)

    def _answers(self, parts: dict[str, Part]) -> Iterator[tuple[tuple[str, Part], PartAnswer | None]]:
        answers = self._results(partial(answer_part, self._part_job), parts.items())
        for done, answer in enumerate(answers, 1):
            if self.settings.progress:
                self.settings.progress(done, len(parts))
            yield answer

    def _leave_out_finished(self, parts: dict[str, Part], folder: PartFolder) -> None:
        folder.claim(self._question(), parts)
        for name in list(parts):
            if finished := folder.finished(name):
                del parts[name]
                self.parts_skipped += 1
                self.rows += finished.rows
                self._remarks.add(finished.diagnostics, finished.rows)

    def _question(self) -> str:
        """A digest of all that the rows depend on, but for the sources."""
        settings, reading = self.settings, self.settings.reading
        quoted = map(self.pages.address, self._quoted_pages())
        files = Part(tuple(path_of(each) for each in quoted if each and each.startswith("file:")))
        wrappers = [getattr(adjuster, "text", name) for name, adjuster in settings.wrappers]
        # Their whole files, which also have the constants and the private functions that they use.
        functions = sorted(self._functions), [code.source for code in self._functions.modules.values()]
        asked = (
            self._request.prepared.text,
            self.plan.shown,
            reading.parser,
            reading.encoding,
            wrappers,
            functions,
        )
        return sha256(ascii((asked, files.name, self._part_job.deny)).encode()).hexdigest()

    def _conclusion(self) -> list[Diagnostic]:
        if not self._is_divided:
            return super()._conclusion()
        self._remarks.add(self._doubts.added_to([], {}), rows=0)
        return [*self.program.warnings, *self.summary.diagnostics, *self._remarks]
