"""Why an answer might be empty, judged from a few of the pages that were read."""

from __future__ import annotations

import re

from htmlql.driver.doubts.labels import Sample, near_labels, texts_in
from htmlql.driver.doubts.survey import quoted
from htmlql.driver.run import Run
from htmlql.facts.diagnostics import Code, Diagnostic
from htmlql.facts.errors import did_you_mean
from htmlql.facts.model.notation import quote, show
from htmlql.facts.model.objects import members, text_of
from htmlql.translator.datalog import Program
from htmlql.translator.syntax import Locator, Node, OnPage, Pair, Regex, text_constant, walk
from htmlql.translator.unparse import unparse
from htmlql.web.addresses import shown
from htmlql.web.outcome import Cause

_TYPES_NAMED = 8
_WORDS_OF_A_SHELL = 30
"""A page that scripts fill in has little more than a title and "Loading"."""
_ROWS_OF_A_TABLE = r"(?<![\w.#-])table(?:[.#][\w-]+)* *> *tr\b"
_SEE_EXPLAIN = "`htmlql explain` shows what fails"


def empty_answer_hint(run: Run) -> Diagnostic | None:
    scope = _about_scope(run)
    sample = Sample(run.pages.sample, run.job)
    return (
        _about_tbody(run) or _about_labels(run, sample, scope is not None) or scope or _about_scripts(sample)
    )


def _about_tbody(run: Run) -> Diagnostic | None:
    for node in _asked_of_pages(run.evaluation.program) if run.pages.read else ():
        selector = isinstance(node, Locator) and node.kind == "css" and text_constant(node.arguments[0])
        if selector and re.search(_ROWS_OF_A_TABLE, selector):
            hint = "rows are inside a tbody, even if the page writes none: leave out the `>`"
            return node.span.diagnostic(Code.ANSWER_EMPTY, "the answer is empty", hint)
    return None


def _about_scripts(sample: Sample) -> Diagnostic | None:
    if not sample.has_in_markup("<script") or len(sample.markups) < len(sample.addresses):
        return None
    if any(len(text_of(value).split()) > _WORDS_OF_A_SHELL for value in sample.values):
        return None
    if not all(markup.select(None, "script[src]") for markup in sample.markups):
        return None
    message = "the answer is empty, and the pages have scripts but almost no text"
    hint = "--render runs the scripts, and `htmlql find` searches the data in them"
    return Diagnostic(Code.ANSWER_EMPTY, message, hint=hint)


def _about_scope(run: Run) -> Diagnostic | None:
    barred = sorted(page for page in run.summary.skips if run.summary.skip_cause(page) is Cause.OUT_OF_SCOPE)
    if not barred:
        return None
    message = f"the answer is empty, and {shown(barred[0])} is out of scope"
    return Diagnostic(Code.OUT_OF_SCOPE, message, hint="see --allow")


def _about_labels(run: Run, sample: Sample, has_other_cause: bool) -> Diagnostic | None:
    """The first label or schema.org type that the pages lack, with what they have instead."""
    program = run.evaluation.program
    asked = _asked_of_pages(program)
    published = [node for node in asked if isinstance(node, Locator) and node.kind in ("schema", "jsonld")]
    if not program.labels and not published:
        if run.pages.read and not has_other_cause and any(isinstance(node, Regex) for node in asked):
            return Diagnostic(Code.ANSWER_EMPTY, "the answer is empty", hint=_SEE_EXPLAIN)
        return None
    values = sample.values
    for locator in published if sample.values else ():
        if found := sample.located(locator.kind, *filter(None, map(text_constant, locator.arguments))):
            values += found
        elif locator.kind == "schema":
            types = sorted(
                texts_in(members(item)[0] for item in sample.located("schema", "Thing")) - {"@type"}
            )
            hint = f"the pages publish {', '.join(types[:_TYPES_NAMED]) or 'no schema.org data'}"
            if not types and sample.has_in_markup(" typeof="):
                hint = 'the pages have RDFa, which schema() does not read; try css("[property=name]")'
            return locator.span.diagnostic(Code.LABEL_UNKNOWN, "the answer is empty", hint)
    on_pages = texts_in(values)
    texts = on_pages | _texts_in_results(run)
    page_labels = {node.span for node in asked}
    fields = {node.attribute.span: node for node in asked if isinstance(node, Pair)}
    for label, span in program.labels:
        field = fields.get(span)
        if label in sample.fields:
            continue
        # A result may hold what the user typed, such as a password, which is no advice for a page's label.
        offered = on_pages if span in page_labels else texts
        near = near_labels(label, sample.fields if field else offered)
        if field and not near and sample.located("near", label):
            fixed = quoted(f"near({quote(label)}) => {unparse(field.value)}")
            hint = f"{show(label)} is no label there, only a wording: write {fixed}"
            return span.diagnostic(Code.LABEL_UNKNOWN, "the answer is empty", hint)
        if label not in texts and (near := near or near_labels(label, offered)):
            hint = did_you_mean(near, show, lead=f"for {show(label)}, ")
            return span.diagnostic(Code.LABEL_UNKNOWN, "the answer is empty", hint)
    if run.pages.read and not has_other_cause and all(label in texts for label, _ in program.labels):
        message = "the answer is empty, though its labels are on the pages"
        return Diagnostic(Code.ANSWER_EMPTY, message, hint=_SEE_EXPLAIN)
    return None


def _texts_in_results(run: Run) -> set[str]:
    """Only in the user's own. Those that a site map adds hold the values sent in its forms."""
    return texts_in(
        answer.value
        for name, answer in run.evaluation.answers.items()
        if not answer.is_derived_directly and run.evaluation.program.results[name].kind != "hidden"
    )


def _asked_of_pages(program: Program) -> list[Node]:
    rules = [head.trace.rule for plan in program.results.values() for head in plan.heads if head.trace]
    pages = [each for rule in rules for each in rule.conditions if isinstance(each, OnPage)]
    return [node for page in pages for node in walk(page.pattern)]
