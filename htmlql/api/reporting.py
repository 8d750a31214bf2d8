"""What a finished run reports: its results, and all that there is to say about them."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

from htmlql.api.result import Report
from htmlql.driver.doubts import Doubts
from htmlql.driver.garbage_collection import patient_collector
from htmlql.driver.run import Run, complaint_about
from htmlql.facts.diagnostics import Code, Diagnostic
from htmlql.facts.model.objects import Attributed, List, Object, members, show, text_of
from htmlql.facts.model.records import Columns
from htmlql.translator.datalog import Program
from htmlql.translator.translate import CHECKS
from htmlql.web.addresses import is_url


def report_of(run: Run, shown: str) -> Report:
    diagnostics = _diagnostics(run, shown)
    return _report(run, lambda: diagnostics)


def deferred_report(run: Run, shown: str) -> Report | None:
    """Works out doubts and hints only when they are asked for, since one may read the page again.

    Only for a page that the caller holds. None if the run may have to raise an error, which cannot wait.
    """
    if run.settings.doubts.strict or run.diagnostics or not run.program.results.keys().isdisjoint(CHECKS):
        return None
    return _report(run, partial(_diagnostics, run, shown))


def _report(run: Run, diagnostics: Callable[[], list[Diagnostic]]) -> Report:
    values = {name: partial(run.value, name) for name in result_names(run.program)}
    return Report(
        values, run.files, run.summary, diagnostics, partial(_is_empty, run), partial(_columns, run)
    )


def _columns(run: Run, name: str) -> Columns | None:
    return run.evaluation.answers[name].columns()


def _diagnostics(run: Run, shown: str) -> list[Diagnostic]:
    program = run.evaluation.program
    doubts = Doubts(run, shown)
    # The matches of a run that was cut short say nothing about its query.
    if not run.evaluation.problems:
        with patient_collector():
            doubts.note_finished_run()
    diagnostics = doubts.added_to(run.diagnostics, run.evaluation.page_numbers) + checks_of(run)
    if program.results[shown].kind == "result" and _is_empty(run, shown) and not run.problems:
        from htmlql.explain.empty_answer import empty_answer_hint

        diagnostics += filter(None, [empty_answer_hint(run)])
    return run.settings.doubts.judged(diagnostics)


def checks_of(run: Run) -> list[Diagnostic]:
    """What the query's own checks say."""
    return [
        *_fired(run, "warning", Code.WARNING_RULE),
        *_fired(run, "error", Code.ERROR_RULE),
        *_disagreements(run),
    ]


def _is_empty(run: Run, name: str) -> bool:
    return run.evaluation.answers[name].is_empty


def _fired(run: Run, check: str, code: Code) -> list[Diagnostic]:
    if check not in run.evaluation.program.results:
        return []
    return [Diagnostic(code, _message(member)) for member in members(run.value(check))]


def _disagreements(run: Run) -> list[Diagnostic]:
    """A wrapper's check `ways-disagree`, as one doubt."""
    fired = _fired(run, Code.WAYS_DISAGREE, Code.WAYS_DISAGREE)
    if not fired:
        return []
    pairs = [each for each in members(run.value(Code.WAYS_DISAGREE)) if isinstance(each, Attributed)]
    pages = {page for pair in pairs for page in members(pair.value)}
    message = "; ".join(each.message for each in fired)
    return [Diagnostic(Code.WAYS_DISAGREE, message, occurrences=len(pages) or len(fired))]


def _message(member: Object) -> str:
    """`text => {addresses}` is about those pages, of which it names a few."""
    if isinstance(member, Attributed) and isinstance(member.value, List) and member.value:
        addresses = [each for each in member.value if isinstance(each, str) and is_url(each)]
        if len(addresses) == len(member.value):
            return complaint_about(text_of(member.attribute), addresses)
    return member if isinstance(member, str) else show(member)


def result_names(program: Program) -> list[str]:
    return [name for name, plan in program.results.items() if plan.kind != "hidden"]
