"""Where a rule's matches run out: at which condition, at which part of it, and what would match instead."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

from htmlql.driver.explaining.repairs import Edit, edits, name_in, near_selectors
from htmlql.driver.explaining.replay import NOWHERE, Outcome, Replay, variable
from htmlql.driver.explaining.stages import Conditions, Stage, asking_nothing, optional_parts, stages
from htmlql.driver.hints import near_labels, texts_in
from htmlql.facts.errors import QueryError, nearest
from htmlql.facts.objects import Attributed, List, Object, members, text_of
from htmlql.translator import syntax
from htmlql.translator.parse import parse
from htmlql.translator.passes.expand_shorthands import expand_shorthands
from htmlql.translator.syntax import Call, Node, Rule, Span

_MOST_COUNTED = 200_000
_MOST_EDITS = 12
_MOST_NEAR = 3
_PAGES_FOR_NAMES = 50
_SEEN = "what is there"


class Fix(NamedTuple):
    text: str
    """The condition, rewritten."""
    reasons: list[str]
    matches: int | None
    """None if it matches too often to count."""
    still_failing: str | None = None
    """The part at which it then stops, where it mends only the first faults."""
    needs_pages: bool = False
    """It matches up to a link that this run did not follow."""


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
    """Where it matched only some pages: each part that ruled out others, with those."""
    never_matched: list[Failure] = field(default_factory=list)
    """Its `?` patterns that were null every time."""


@dataclass
class RuleReport:
    rule: Span
    result: str
    conditions: list[ConditionReport]
    """In the order tried."""

    @property
    def failure(self) -> Failure | None:
        return next((each.failure for each in self.conditions if each.failure), None)


class Diagnosis:
    def __init__(self, replay: Replay, rule: Rule, parameters: Mapping[str, Object]) -> None:
        self._replay = replay
        self._rule = rule
        self._parameters = parameters
        self._conditions = Conditions(rule)

    def report(self) -> RuleReport:
        reports: list[ConditionReport] = []
        for index, condition in enumerate(self._conditions.ordered):
            if any(each.failure for each in reports):
                reports.append(ConditionReport(condition.span, is_reached=False))
            else:
                reports.append(self._report_on(index, condition))
        return RuleReport(self._rule.span, self._rule.name, reports)

    def _report_on(self, index: int, condition: Node) -> ConditionReport:
        report = ConditionReport(condition.span)
        outcome = self._try(index, condition)
        if outcome.is_surely_empty:
            report.matches, report.failure = 0, self._failure(index, condition, ())
        elif not outcome.rows and not outcome.is_cut_short:
            # A later condition spared the run the pages that this one would read.
            report.is_reached = False
            return report
        else:
            report.matches = self._count(index, condition)
            report.never_matched = list(self._never_matched(index, condition))
        if isinstance(condition, syntax.OnPage):
            self._note_pages(report, index, condition)
        return report

    def _try(self, index: int, condition: Node) -> Outcome:
        return self._replay.holds(self._conditions.up_to(index, condition))

    def _count(self, index: int, condition: Node) -> int | None:
        return self._replay.count(self._conditions.up_to(index, condition), _MOST_COUNTED)

    def _values(self, index: int, condition: Node, expression: Node) -> list[Object]:
        outcome = self._replay.rows(self._conditions.up_to(index, condition), [expression], _MOST_COUNTED)
        return [value for (value,) in outcome.rows]

    def _first_failing(self, index: int, steps: list[Stage], start: int = 0) -> int:
        """Each stage asks more than the one before. The answer is `len(steps)` if none fails."""
        end = len(steps)
        while start < end:
            middle = (start + end) // 2
            if self._try(index, steps[middle].condition).is_surely_empty:
                end = middle
            else:
                start = middle + 1
        return start

    def _never_matched(self, index: int, condition: Node) -> Iterator[Failure]:
        maybes = optional_parts(condition)
        for maybe in maybes:
            required = [number for number, outer in enumerate(maybes) if maybe in syntax.walk(outer)]
            steps = stages(condition, required)
            own = [n for n, step in enumerate(steps) if maybe in step.path and step.part is not maybe]
            is_null = own and self._try(index, steps[own[-1]].condition).is_surely_empty
            if is_null and self._first_failing(index, steps) in own:
                yield self._failure(index, condition, required)

    def _note_pages(self, report: ConditionReport, index: int, condition: syntax.OnPage) -> None:
        if isinstance(condition.page, syntax.Variable) and not condition.page.name:
            condition = replace(condition, page=variable("the page"))
        address = Call(NOWHERE, "page", (condition.page,))
        left = self._values(index, asking_nothing(condition), address)
        report.pages = len(left)
        if report.failure or len(left) < 2:
            return
        matched = set(self._values(index, condition, address))
        for step in stages(condition)[1:] if matched else ():
            if len(left) == len(matched):
                break
            outcome = self._replay.rows(self._conditions.up_to(index, step.condition), [address])
            kept = {page for (page,) in outcome.rows}
            if not outcome.strayed and (lost := [text_of(page) for page in left if page not in kept]):
                report.misses.append((name_in(step.part).span, lost))
                left = [page for page in left if page in kept]

    def _failure(self, index: int, condition: Node, required: Collection[int]) -> Failure:
        steps = stages(condition, required)
        at = min(self._first_failing(index, steps), len(steps) - 1)
        stage = steps[at]
        part = name_in(stage.part)
        is_locator = isinstance(stage.part, syntax.Locator)
        failure = Failure(
            part.span, self._reason(stage), bool(at) and not isinstance(stage.added, syntax.Follow)
        )
        if isinstance(stage.part, syntax.Locator) and not stage.part.arguments:
            failure.part = part.span._replace(end=part.span.start + len(stage.part.kind) + 2)
        earlier = steps[at - 1].condition if at else None
        bound = self._conditions.bound_before(index) | (syntax.names_in(earlier) if earlier else set())
        for name in dict.fromkeys(
            each.name for each in syntax.variables_in(stage.added if at else condition)
        ):
            if name in bound and (at or not isinstance(condition, syntax.Reads | syntax.OnPage)):
                failure.values[name] = self._values(index, earlier or _TRUE, variable(name))
        if at and not is_locator and not isinstance(stage.added, syntax.Not | syntax.Follow):
            seen = self._seen(index, stage)
            failure.seen = (
                list(dict.fromkeys(map(_outline, seen))) if isinstance(stage.part, syntax.Pair) else seen
            )
        failure.near = self._near(index, stage)
        failure.fix = self._fix(index, condition, required, at)
        if isinstance(condition, syntax.Comparison):
            failure.reason += "".join(f"; {each}" for each in self._try(index, condition).troubles[:1])
        return failure

    def _reason(self, stage: Stage) -> str:
        part = stage.part
        if isinstance(part, syntax.OnPage):
            return "no page that it names could be read"
        if isinstance(stage.added, syntax.Follow):
            return "no page behind this link could be read"
        if isinstance(part, syntax.Not):
            return "this rules out every match"
        if isinstance(part, syntax.Comparison):
            return "this is false for every match"
        condition = stage.path[0]
        if isinstance(condition, syntax.Reads):
            result = self._replay.result(condition.result)
            if not result.view.objects[result.root]:
                return f"`{condition.result}` is empty"
        return "no element is like this" if isinstance(part, syntax.Locator) else "nothing matches this"

    def _seen(self, index: int, stage: Stage) -> list[Object]:
        """Under `*` that would be everything."""
        holder = stage.path[-2]
        opens_a_set = isinstance(holder, syntax.Group | syntax.Neighbours) and holder.members[0] is stage.part
        if isinstance(stage.path[-3] if opens_a_set else holder, syntax.Anywhere):
            return []
        return self._values(index, stage.put(variable(_SEEN)), variable(_SEEN))

    def _near(self, index: int, stage: Stage) -> list[str]:
        name = syntax.text_constant(name_in(stage.part))
        if name is None or len(stage.path) == 1:
            return []
        if isinstance(stage.part, syntax.Locator):
            if stage.part.kind == "@":
                return nearest(name, self._markup_names[1], _MOST_NEAR)
            return near_selectors(name, self._markup_names[0]) if stage.part.kind == "css" else []
        texts = texts_in(self._values(index, self._surroundings(stage), variable(_SEEN)))
        return [] if name in texts and not self._seen(index, stage) else near_labels(name, texts, _MOST_NEAR)

    def _surroundings(self, stage: Stage) -> Node:
        """The condition that takes the whole page, element, result or value in which the part is sought."""
        taken: Node = variable(_SEEN)
        for node in reversed(stage.path[:-1]):
            if isinstance(node, syntax.Locator):
                taken = syntax.Group(NOWHERE, (replace(node, inner=taken),))
            elif isinstance(node, syntax.Follow):
                return stage.put(syntax.Anywhere(NOWHERE, variable(_SEEN)))
        return replace(stage.path[0], pattern=taken)  # type: ignore[call-arg]

    @cached_property
    def _markup_names(self) -> tuple[set[str], set[str]]:
        """The pages' tags, classes and ids, and the names of their attributes."""
        selectors, attributes = set[str](), set[str]()
        for page in list(self._replay.pages.values())[:_PAGES_FOR_NAMES]:
            for element in page.markup.select(None, "*") if page.markup else ():
                own = element.attributes
                attributes.update(own)
                selectors.update([element.tag or "", f"#{own.get('id') or ''}"])
                selectors.update(f".{name}" for name in (own.get("class") or "").split())
        return selectors, attributes

    def _fix(self, index: int, condition: Node, required: Collection[int], at: int) -> Fix | None:
        """Keeps taking the edit that gets furthest."""
        reasons: list[str] = []
        steps = stages(condition, required)
        while at < len(steps) and len(reasons) < _MOST_EDITS:
            best: tuple[Edit, Node] | None = None
            reach = at
            for edit in edits(steps[at], self._near(index, steps[at])):
                try:
                    edited = self._parsed(edit.applied_to(condition.span))
                    trial = stages(edited, required)
                    if (
                        len(trial) == len(steps)
                        and not self._try(index, trial[reach].condition).is_surely_empty
                    ):
                        best, reach = (edit, edited), self._first_failing(index, trial, reach + 1)
                except QueryError:
                    continue
                if reach == len(steps):
                    break
            if best is None:
                break
            reasons.append(best[0].reason)
            condition, at = best[1], reach
            steps = stages(condition, required)
        if not reasons:
            return None
        fix = Fix(condition.span.text, list(dict.fromkeys(reasons)), 0)
        if at < len(steps) and not required:
            return fix._replace(still_failing=name_in(steps[at].part).span.text)
        if at < len(steps):
            return None
        matches = self._count(index, steps[-1].condition if required else condition)
        return fix._replace(matches=matches, needs_pages=matches == 0)

    def _parsed(self, text: str) -> Node:
        (rule,) = parse(f"edited : {{}} :- {text}")
        if len(rule.conditions) != 1:
            raise rule.span.error("the edit splits the condition")
        return expand_shorthands(rule, self._parameters).conditions[0]


def _outline(value: Object) -> Object:
    """Its labels without their values, so that the pages' many values do not hide their few labels."""
    if isinstance(value, Attributed):
        return Attributed(value.attribute, "…")
    has_labels = isinstance(value, List) and any(isinstance(member, Attributed) for member in value)
    return List(map(_outline, members(value))) if has_labels else value


_TRUE = syntax.Comparison(NOWHERE, "=", syntax.Constant(NOWHERE, ""), syntax.Constant(NOWHERE, ""))
