"""Why a rule has no match: the first condition that fails, the failing part of it, and a fix."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field

from htmlql.explain.candidate_edits import name_in
from htmlql.explain.choose_fix import Fix, FixChooser
from htmlql.explain.pattern_prefixes import (
    Conditions,
    Stage,
    alternatives,
    asking_nothing,
    optional_parts,
    stages,
)
from htmlql.explain.probe_condition import Probe
from htmlql.explain.replay import ALWAYS, Replay
from htmlql.facts.model.objects import Attributed, List, Object, members, text_of
from htmlql.facts.predicates.text_pages import TEXT_READERS
from htmlql.translator import syntax
from htmlql.translator.build import call, variable
from htmlql.translator.syntax import Rule, Span, replace


@dataclass
class Failure:
    part: Span
    reason: str
    is_in_pattern: bool
    seen: list[Object] = field(default_factory=list)
    """What stands where the part was looked for."""
    values: dict[str, list[Object]] = field(default_factory=dict)
    """What the part's variables were bound to."""
    near: list[str] = field(default_factory=list)
    fix: Fix | None = None
    is_elsewhere: bool = False
    """Its text is there, in another place or form."""


@dataclass
class ConditionReport:
    condition: Span
    matches: int | None = None
    """Together with the conditions before it. None if there are too many to count, or it was not reached."""
    is_reached: bool = True
    failure: Failure | None = None
    pages: int = 0
    """How many pages it was tried on."""
    misses: list[tuple[Span, list[str]]] = field(default_factory=list)
    """If it matched only some pages: each part that ruled pages out, with their addresses."""
    never_matched: list[Failure] = field(default_factory=list)
    """Its `?` patterns that were null every time."""
    crossed_rows: Fix | None = None
    """Where it pairs the fields of different rows: the pattern that keeps each row's together."""


@dataclass
class RuleReport:
    rule: Span
    result: str
    conditions: list[ConditionReport]
    """In the order tried."""

    @property
    def failure(self) -> Failure | None:
        return next((each.failure for each in self.conditions if each.failure), None)


def diagnose(replay: Replay, rule: Rule, parameters: Mapping[str, Object]) -> RuleReport:
    conditions = Conditions(rule)
    report = RuleReport(rule.span, rule.name, [])
    for index, condition in enumerate(conditions.ordered):
        if report.failure:
            report.conditions.append(ConditionReport(condition.span, is_reached=False))
        else:
            report.conditions.append(_Diagnosis(Probe(replay, conditions, index, parameters)).report())
    return report


class _Diagnosis:
    def __init__(self, probe: Probe) -> None:
        self._probe = probe
        self._condition = probe.condition
        self._fixes = FixChooser(probe)

    def report(self) -> ConditionReport:
        condition = self._condition
        report = ConditionReport(condition.span)
        outcome = self._probe.run(condition)
        if outcome.is_surely_empty:
            report.matches, report.failure = 0, self._failure(())
            if isinstance(condition, syntax.Comparison):
                report.failure.reason = "; ".join([report.failure.reason, *outcome.troubles[:1]])
        elif not outcome.rows and not outcome.is_cut_short:
            # A later condition spared the run the pages that this one would read.
            report.is_reached = False
            return report
        else:
            report.matches = self._probe.count(condition)
            report.never_matched = list(self._never_matched())
            report.crossed_rows = self._fixes.crossed_rows(report.matches)
        if isinstance(condition, syntax.OnPage) and syntax.builtin_called(condition.page) not in TEXT_READERS:
            self._note_pages(report, condition)
        return report

    def _never_matched(self) -> Iterator[Failure]:
        maybes = optional_parts(self._condition)
        for maybe in maybes:
            required = [number for number, outer in enumerate(maybes) if maybe in syntax.walk(outer)]
            steps = stages(self._condition, required)
            own = [n for n, step in enumerate(steps) if maybe in step.path and step.part is not maybe]
            is_null = own and self._probe.fails(steps[own[-1]].condition)
            if is_null and self._probe.first_failing(steps) in own:
                yield self._failure(required)

    def _note_pages(self, report: ConditionReport, condition: syntax.OnPage) -> None:
        if syntax.is_wildcard(condition.page):
            condition = replace(condition, page=variable("the page"))
        address = call("page", condition.page)
        left = self._probe.values(asking_nothing(condition), address)
        report.pages = len(left)
        if report.failure or len(left) < 2:
            return
        matched = self._probe.values(condition, address)
        for step in stages(condition)[1:] if matched else ():
            if len(left) == len(matched):
                break
            outcome = self._probe.rows(step.condition, address)
            kept = {page for (page,) in outcome.rows}
            if (
                kept
                and not outcome.needs_fetch
                and (lost := [text_of(page) for page in left if page not in kept])
            ):
                report.misses.append((name_in(step.part).span, lost))
                left = [page for page in left if page in kept]

    def _failure(self, required: Collection[int]) -> Failure:
        steps = stages(self._condition, required)
        at = min(self._probe.first_failing(steps), len(steps) - 1)
        stage = steps[at]
        span = name_in(stage.part).span
        if isinstance(stage.part, syntax.Locator) and not stage.part.arguments:
            span = span._replace(end=span.start + len(stage.part.kind) + 2)
        failure = Failure(span, self._reason(stage), bool(at) and not isinstance(stage.added, syntax.Follow))
        earlier = steps[at - 1].condition if at else ALWAYS
        bound = self._probe.bound_before | syntax.names_in(earlier)
        for each in syntax.variables_in(stage.added if at else stage.condition):
            if each.name in bound and each.name not in failure.values:
                failure.values[each.name] = self._probe.values(earlier, each)
        if at and not isinstance(stage.added, syntax.Locator | syntax.Not | syntax.Follow):
            seen = self._fixes.seen(stage)
            is_labelled = isinstance(stage.part, syntax.Pair)
            failure.seen = list(dict.fromkeys(map(_outline, seen))) if is_labelled else seen
        failure.near = [text for each in alternatives(stage) for text in self._fixes.near(each)]
        failure.fix = self._fixes.fix(at, required)
        failure.is_elsewhere = bool(at) and self._fixes.is_elsewhere(stage)
        return failure

    def _reason(self, stage: Stage) -> str:
        part, condition = stage.part, self._condition
        if isinstance(part, syntax.OnPage) and syntax.builtin_called(part.page) in TEXT_READERS:
            return f"no text could be read by {syntax.builtin_called(part.page)}()"
        if isinstance(part, syntax.OnPage):
            return "no page that it names could be read"
        if isinstance(stage.added, syntax.Follow):
            return "no page behind this link could be read"
        if isinstance(part, syntax.Not):
            return "this rules out every match"
        if isinstance(part, syntax.Comparison):
            return "this is false for every match"
        if isinstance(condition, syntax.Reads):
            result = self._probe.replay.result(condition.result)
            if result.view.objects[result.root] == List():
                return f"`{condition.result}` is empty"
        return "no element is like this" if isinstance(part, syntax.Locator) else "nothing matches this"


def _outline(value: Object) -> Object:
    """Its labels without their values, so that the pages' many values do not hide their few labels."""
    if isinstance(value, Attributed):
        return Attributed(value.attribute, "…")
    has_labels = isinstance(value, List) and any(isinstance(member, Attributed) for member in value)
    return List(map(_outline, members(value))) if has_labels else value
