"""A result's rows as an iterator, and what the run has to say at its end."""

from __future__ import annotations

import atexit
import warnings
import weakref
from collections.abc import Generator, Iterator, Mapping
from contextlib import closing
from functools import partial
from typing import TYPE_CHECKING, Any, cast

from htmlql.api.environment import Environment
from htmlql.api.failures import raise_if_unsound, within_python_limits
from htmlql.api.reporting import checks_of
from htmlql.api.result import Result, of_values
from htmlql.driver.run import Request
from htmlql.driver.streaming.divided import DividedRun, PartJob
from htmlql.driver.streaming.part_folder import PartFolder
from htmlql.driver.streaming.run import StreamedRun
from htmlql.facts.diagnostics import Diagnostic, Severity
from htmlql.facts.model.objects import List, Object
from htmlql.facts.model.plain_data import to_python
from htmlql.facts.tuples import NamedTuple
from htmlql.translator.streaming.plan import StreamPlan, plan_stream
from htmlql.translator.translate import CHECKS
from htmlql.web.summary import Summary

if TYPE_CHECKING:
    from htmlql.sites.maps.planner import Plan

_OPEN_RUNS: weakref.WeakSet[Generator[list[Object], None, PartCounts]] = weakref.WeakSet()


@atexit.register
def _end_runs() -> None:
    """A stream that is still open at exit must end while Python can still import."""
    for run in list(_OPEN_RUNS):
        if not getattr(run, "gi_running", False):
            run.close()


class PartCounts(NamedTuple):
    parts: int = 0
    skipped: int = 0
    rows: int = 0


class Stream:
    """Made by `Query.stream`. Nothing is fetched before the first row is asked for, or after `close`."""

    def __init__(
        self,
        request: Request,
        name: str,
        map_plan: Plan | None,
        environment: Environment,
        options: Mapping[str, Any],
        *,
        is_partial: bool,
    ) -> None:
        results = request.prepared.program.results
        last = [each for each, plan in results.items() if each in CHECKS or plan.kind in ("file", "copy")]
        last += [check.result for check in map_plan.checks] if map_plan else []
        self._plan = plan_stream(request.prepared.program, name, last)
        self.result = of_values(name, {name: List()}, {}, Summary(), [])
        """Once the stream has ended: the run's `diagnostics`, `summary` and `files`, without its rows."""
        self._start = partial(_batches, request, self._plan, map_plan, environment, options, self.result)
        # These hold no reference to the stream, so that dropping it, as `break` does, ends the run at once.
        self._batches = self._start(None)
        self._rows = _rows(self._batches, self.result, is_partial)
        _OPEN_RUNS.add(self._batches)

    def _write_parts(self, folder: PartFolder) -> PartCounts:
        """Runs to the end and has the workers write the rows, which then cannot be iterated over."""
        try:
            next(self._start(folder))
        except StopIteration as end:
            return cast(PartCounts, end.value)
        raise AssertionError("a run that writes parts gives no rows")

    @property
    def diagnostics(self) -> list[Diagnostic]:
        return self.result.diagnostics

    def __iter__(self) -> Iterator[Any]:
        return self

    def __next__(self) -> Any:
        return next(self._rows)

    def close(self) -> None:
        self._rows.close()
        self._batches.close()

    def __enter__(self) -> Stream:
        return self

    def __exit__(self, *details: object) -> None:
        self.close()


def _rows(batches: Iterator[list[Object]], result: Result, is_partial: bool) -> Generator[Any, None, None]:
    for batch in batches:
        yield from map(to_python, batch)
    # A loop over a stream seldom keeps it, so nobody would look at its diagnostics.
    for each in result.diagnostics:
        if each.severity == Severity.DOUBT or (
            is_partial and each.severity in (Severity.INCOMPLETE, Severity.ERROR)
        ):
            warnings.warn(str(each), stacklevel=3)
    if not is_partial:
        raise_if_unsound(result)


def _batches(
    request: Request,
    plan: StreamPlan,
    map_plan: Plan | None,
    lasting: Environment,
    options: Mapping[str, Any],
    result: Result,
    folder: PartFolder | None,
) -> Generator[list[Object], None, PartCounts]:
    with lasting._for_a_run(options) as environment, within_python_limits():
        web, settings, checks = environment._web, environment._settings, partial(_checks, map_plan)
        if folder or settings.scheduler is not None:
            own = settings._replace(jobs=1, scheduler=None, progress=None)
            new_web, deny = environment._web_for_workers(), environment._options.get("deny")
            job = PartJob(request._replace(sources=()), plan, new_web, own, checks, folder, list(deny or ()))
            run: StreamedRun = DividedRun(request, web, settings, job)
        else:
            run = StreamedRun(request, web, settings, plan)
        try:
            with closing(run.batches()) as batches:
                yield from batches
        finally:
            if run.is_finished:
                run.diagnostics += checks(run)
                run.diagnostics += [] if run.rows or run.problems else _hints(run)
            result.diagnostics += settings.doubts.judged(run.diagnostics)
            result.summary, result.files = getattr(run, "summary", result.summary), run.files
    return PartCounts(run.parts, run.parts_skipped, run.rows) if isinstance(run, DividedRun) else PartCounts()


def _checks(map_plan: Plan | None, run: StreamedRun) -> list[Diagnostic]:
    misfits = []
    if map_plan:
        from htmlql.sites.maps.misfits import faults_of

        misfits = faults_of(map_plan.checks, run)
    return [*misfits, *checks_of(run)]


def _hints(run: StreamedRun) -> list[Diagnostic]:
    from htmlql.explain.empty_answer import empty_answer_hint

    return list(filter(None, [empty_answer_hint(run)]))
