"""Findings, proofs and reports as a person reads them."""

from __future__ import annotations

import re
import textwrap
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from htmlql.facts.errors import line_and_column
from htmlql.facts.model.notation import printable, show
from htmlql.facts.model.objects import Attributed, Link, List, Object
from htmlql.translator.syntax import Span
from htmlql.web.addresses import is_url, shown

if TYPE_CHECKING:
    from htmlql.explain.choose_fix import Fix
    from htmlql.explain.diagnosis import ConditionReport, Failure, RuleReport
    from htmlql.explain.proofs import Derivation, ProofStep

_WIDTH = 100
_LISTED = 4
_MARGIN = " " * 9


def counted(count: int, noun: str, plural: str = "") -> str:
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def brief(value: Object, width: int = _WIDTH) -> str:
    """One line for the eye: addresses as messages give them, and cut short."""
    text = re.sub(r'(?<![\\\w])"…"', "…", show(_shortened(value, width)))
    return text if len(text) <= width else text[: width - 1] + "…"


def _shortened(value: Object, width: int) -> Object:
    if isinstance(value, Link):
        return Link(_shortened(value.label, width), shown(value.url))
    if isinstance(value, Attributed):
        return Attributed(_shortened(value.attribute, width), _shortened(value.value, width))
    if isinstance(value, List):
        # Each member takes at least three characters, and each level one.
        return List(_shortened(member, width // 2) for member in value[: width // 3 + 1]) if width else "…"
    return shown(value) if isinstance(value, str) and is_url(value) else value


def _some(texts: Sequence[str], total: int) -> str:
    return ", ".join(texts) + (f" and {total - len(texts):,} more" if total > len(texts) else "")


def _some_values(values: Sequence[Object], most: int = _LISTED) -> str:
    texts = [brief(value, 60) for value in values[:most]]
    while len(texts) > 1 and sum(map(len, texts)) > _WIDTH:
        texts.pop()
    return _some(texts, len(values))


def _where(span: Span) -> str:
    return f"{span.source.file}:{line_and_column(span.source.text, span.start)[0]}"


def _lines_of(span: Span, part: Span | None = None) -> list[str]:
    """The text as it was laid out, with carets under the part."""
    first, *rest = span.text.replace("\t", " ").split("\n")
    lines = [first, *textwrap.dedent("\n".join(rest)).split("\n")[: len(rest)]]
    if part is not None and span.start <= part.start < span.end:
        row, column = line_and_column(span.text, part.start - span.start)
        column -= len(rest[row - 2]) - len(lines[row - 1]) if row > 1 else 0
        lines.insert(row, " " * (column - 1) + "^" * len(part.text.split("\n")[0]))
    return list(map(printable, lines))


def derivation_lines(derivation: Derivation) -> Iterator[str]:
    yield f"[{derivation.number}] {derivation.result} : {brief(derivation.value, 2 * _WIDTH)}"
    yield f"    {'by the rule' if derivation.steps else 'stated'} at {_where(derivation.rule)}"
    for step in derivation.steps:
        yield from (f"    {line}" for line in _lines_of(step.condition))
        yield from (f"        {line}" for line in _evidence(step))


def _evidence(step: ProofStep) -> Iterator[str]:
    if step.read:
        sources = ", ".join(f"[{number}]" for number in step.derivations) or "no match of its rules"
        more = f" and {step.more:,} more" if step.more else ""
        yield f"{_some_values(step.read)}  from {sources}{more}"
    for place in step.places:
        if place.is_whole_page:
            yield f"{place}  {'has no such match' if step.is_negated else 'matches'}"
        else:
            yield f"{place}  {brief(place.labelled, 80)}"
    if step.values:
        yield "with " + ", ".join(f"${name} = {brief(value, 50)}" for name, value in step.values.items())


def report_lines(report: RuleReport) -> Iterator[str]:
    last = report.conditions[-1] if report.conditions else None
    if last is None:
        outcome = "is stated"
    elif report.failure:
        outcome = "has no matches"
    else:
        outcome = "matches" if last.matches is None else f"has {counted(last.matches, 'match', 'matches')}"
    yield f"{_where(report.rule)}: the rule for `{report.result}` {outcome}"
    for condition in report.conditions:
        yield from _condition_lines(condition)


def _condition_lines(report: ConditionReport) -> Iterator[str]:
    count = "-" if not report.is_reached else "many" if report.matches is None else f"{report.matches:,}"
    first, *rest = _lines_of(report.condition, report.failure.part if report.failure else None)
    yield f"{count:>7}  {first}"
    notes = list(rest)
    if report.failure:
        pages = (
            f" on {counted(report.pages, 'page')}" if report.pages and report.failure.is_in_pattern else ""
        )
        notes += [report.failure.reason + pages, *_failure_lines(report.failure)]
    for part, pages_lost in report.misses:
        listed = _some([shown(page) for page in pages_lost[:_LISTED]], len(pages_lost))
        notes.append(
            f"`{_first_line(part)}` rules out {len(pages_lost):,} of {report.pages:,} pages: {listed}"
        )
    for failure in report.never_matched:
        notes.append(f"the optional `{_first_line(failure.part)}` never matches, so it is always null")
        notes += _failure_lines(failure)
    if report.crossed_rows:
        notes += _fix_lines(report.crossed_rows)
    yield from (_MARGIN + note for note in notes)


def _first_line(span: Span) -> str:
    return printable(span.text.split("\n")[0])


def _failure_lines(failure: Failure) -> Iterator[str]:
    for name, values in failure.values.items():
        if values:
            yield f"${name} is {_some_values(values)}"
    if failure.seen:
        yield f"what is there: {_some_values(failure.seen, 2 * _LISTED)}"
    if failure.near:
        yield f"nearest: {', '.join(map(brief, failure.near))}"
    if failure.fix:
        yield from _fix_lines(failure.fix)
    elif failure.is_elsewhere:
        yield "hint: the text is there, but in another place or form; `htmlql find` gives a pattern for it"


def _fix_lines(fix: Fix) -> Iterator[str]:
    yield from (f"hint: {printable(reason)}" for reason in fix.reasons)
    if fix.still_failing:
        yield f"this gets further, as far as `{printable(fix.still_failing)}`:"
    elif fix.needs_pages:
        yield "this gets as far as pages that the run did not read:"
    else:
        yield (
            "this matches:"
            if fix.matches is None
            else f"this has {counted(fix.matches, 'match', 'matches')}:"
        )
    yield from (f"    {printable(line)}" for line in fix.text.split("\n"))


def page_lines(kind: str, reasons: dict[str, str]) -> Iterator[str]:
    """The pages that were skipped, or failed, by reason."""
    alike: dict[str, list[str]] = {}
    for address, reason in sorted(reasons.items()):
        alike.setdefault(reason, []).append(address)
    kinds = sorted(alike.items(), key=lambda kind: -len(kind[1]))
    for reason, addresses in kinds[: 2 * _LISTED]:
        yield f"{kind} ({printable(reason)}): {_some(list(map(shown, addresses[:_LISTED])), len(addresses))}"
    if rest := sum(len(addresses) for _, addresses in kinds[2 * _LISTED :]):
        yield f"{kind} for other reasons: {counted(rest, 'page')}"
