"""Why an answer might be empty, judged from a few of the pages that were read."""

from __future__ import annotations

from collections.abc import Iterable

from htmlql.driver.page_work import OpenPage
from htmlql.driver.run import Run
from htmlql.facts.diagnostics import Code, Diagnostic
from htmlql.facts.errors import PageError, did_you_mean, nearest
from htmlql.facts.model.notation import show
from htmlql.facts.model.objects import Object
from htmlql.facts.predicates.parts import objects_inside
from htmlql.web.addresses import shown
from htmlql.web.outcome import Cause

_LONGEST_LABEL = 80
_BYTES_TO_SEARCH = 3_000_000


def texts_in(values: Iterable[Object]) -> set[str]:
    return {text for value in values for text in objects_inside(value) if isinstance(text, str)}


def near_labels(label: str, texts: Iterable[str], most: int = 1) -> list[str]:
    short = sorted(text for text in texts if len(text) <= max(_LONGEST_LABEL, 2 * len(label)))
    containing = sorted(
        (text for text in short if label.casefold() in text.casefold() and text != label), key=len
    )
    found = nearest(label, short, most, cutoff=0.75) + (containing if len(label) > 2 else [])
    return list(dict.fromkeys(found))[:most]


def empty_answer_hint(run: Run) -> Diagnostic | None:
    scope = _about_scope(run)
    return _about_labels(run, scope is not None) or scope


def _about_scope(run: Run) -> Diagnostic | None:
    barred = sorted(page for page in run.summary.skips if run.summary.skip_cause(page) is Cause.OUT_OF_SCOPE)
    if not barred:
        return None
    message = f"the answer is empty, and {shown(barred[0])} is out of scope"
    return Diagnostic(Code.OUT_OF_SCOPE, message, hint="see --allow")


def _about_labels(run: Run, has_other_cause: bool) -> Diagnostic | None:
    program = run.evaluation.program
    if not program.labels:
        return None
    values = [answer.value for answer in run.evaluation.answers.values() if not answer.is_derived_directly]
    bytes_left = _BYTES_TO_SEARCH
    for task in run.pages.sample:
        try:
            document = task.content.load(run.job.settings.limits)
            if len(document.body) <= bytes_left:
                bytes_left -= len(document.body)
                values.append(OpenPage(task.address, document, run.job._replace(store=None), False).whole())
        except PageError:
            continue
    texts = texts_in(values)
    for label, span in program.labels:
        if label not in texts and (near := near_labels(label, texts)):
            hint = did_you_mean(near, show, lead=f"for {show(label)}, ")
            return span.diagnostic(Code.LABEL_UNKNOWN, "the answer is empty", hint)
    if run.pages.read and not has_other_cause and all(label in texts for label, _ in program.labels):
        message = "the answer is empty, though its labels are on the pages"
        return Diagnostic(Code.ANSWER_EMPTY, message, hint="`htmlql explain` shows what fails")
    return None
