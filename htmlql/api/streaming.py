"""A result's rows as an iterator, and what the run has to say at its end."""

from __future__ import annotations

import warnings
from collections.abc import Generator, Iterator, Mapping
from contextlib import closing
from typing import TYPE_CHECKING, Any

from htmlql.api.environment import Environment
from htmlql.api.failures import raise_if_unsound, within_python_limits
from htmlql.api.reporting import _fired
from htmlql.api.result import Report, Result
from htmlql.driver.run import Request
from htmlql.driver.streaming.run import StreamedRun
from htmlql.facts.diagnostics import Code, Diagnostic, Severity
from htmlql.facts.model.objects import List, Object
from htmlql.facts.model.plain_data import to_python
from htmlql.translator.streaming.plan import StreamPlan, plan_stream
from htmlql.translator.translate import CHECKS
from htmlql.web.summary import Summary

if TYPE_CHECKING:
    from htmlql.sites.maps.planner import Plan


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
        partial: bool,
    ) -> None:
        results = request.prepared.program.results
        last = [each for each, plan in results.items() if each in CHECKS or plan.kind in ("file", "copy")]
        last += [check.result for check in map_plan.checks] if map_plan else []
        self._plan = plan_stream(request.prepared.program, name, last)
        self.result = Result(name, Report({name: List}, {}, Summary(), []))
        """Once the stream has ended: the run's `diagnostics`, `summary` and `files`, without its rows."""
        # These hold no reference to the stream, so that dropping it, as `break` does, ends the run at once.
        self._batches = _batches(request, self._plan, map_plan, environment, options, self.result)
        self._rows = _rows(self._batches, self.result, partial)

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


def _rows(batches: Iterator[list[Object]], result: Result, partial: bool) -> Generator[Any, None, None]:
    for batch in batches:
        yield from map(to_python, batch)
    # A loop over a stream seldom keeps it, so nobody would look at its diagnostics.
    for each in result.diagnostics:
        if each.severity == Severity.DOUBT or (
            partial and each.severity in (Severity.INCOMPLETE, Severity.ERROR)
        ):
            warnings.warn(str(each), stacklevel=3)
    if not partial:
        raise_if_unsound(result)


def _batches(
    request: Request,
    plan: StreamPlan,
    map_plan: Plan | None,
    lasting: Environment,
    options: Mapping[str, Any],
    result: Result,
) -> Generator[list[Object], None, None]:
    with lasting._for_a_run(options) as environment, within_python_limits():
        run = StreamedRun(request, environment._web, environment._settings, plan)
        try:
            with closing(run.batches()) as batches:
                yield from batches
        finally:
            if run.is_finished:
                _conclude(run, map_plan)
            result.diagnostics += run.settings.doubts.judged(run.diagnostics)
            result.summary, result.files = getattr(run, "summary", result.summary), run.files


def _conclude(run: StreamedRun, map_plan: Plan | None) -> None:
    if map_plan:
        map_plan.add_faults(run)
    run.diagnostics += [*_fired(run, "warning", Code.WARNING_RULE), *_fired(run, "error", Code.ERROR_RULE)]
    if not run.rows and not run.problems:
        from htmlql.explain.empty_answer import empty_answer_hint

        run.diagnostics += filter(None, [empty_answer_hint(run)])
