"""Finds the names nearest to one that is missing, and the edits that make a condition match."""

from __future__ import annotations

from collections.abc import Collection
from functools import cached_property
from typing import NamedTuple

from htmlql.driver.doubts.labels import near_labels, texts_in
from htmlql.explain.candidate_edits import (
    TextEdit,
    compared_text,
    edits,
    name_in,
    near_selectors,
    rows_kept_apart,
)
from htmlql.explain.pattern_prefixes import Stage, alternatives, stages
from htmlql.explain.probe_condition import Probe
from htmlql.explain.replay import ALWAYS
from htmlql.facts.errors import QueryError, nearest
from htmlql.facts.model.objects import Attributed, Object, labels_of
from htmlql.facts.reading.html.origins import preorder
from htmlql.translator import syntax
from htmlql.translator.build import anywhere, group, variable
from htmlql.translator.syntax import Node, replace

_MOST_EDITS = 12
_MOST_NEAR = 3
_PAGES_FOR_NAMES = 50
_SEEN = variable("what is there")


class Fix(NamedTuple):
    text: str
    """The condition, rewritten."""
    reasons: list[str]
    matches: int | None
    """None if it matches too often to count."""
    still_failing: str | None = None
    """If it fixes only the first faults: the next part that fails."""
    needs_pages: bool = False
    """It matches up to a link that this run did not follow."""


class _Progress(NamedTuple):
    edit: TextEdit
    condition: Node
    reach: int
    """The first stage that still fails."""
    multiplies: bool = False
    """It matches only as a cross product, so the search goes on for a better edit."""


class _Surroundings(NamedTuple):
    texts: set[str]
    labels: set[str]


class FixChooser:
    def __init__(self, probe: Probe) -> None:
        self._probe = probe
        self._surroundings: dict[Node, _Surroundings] = {}

    def seen(self, stage: Stage) -> list[Object]:
        """What stands where the part was looked for. Under `*` that would be everything."""
        holder = stage.path[-2]
        opens_a_set = isinstance(holder, syntax.Group | syntax.Neighbours) and holder.members[0] is stage.part
        if isinstance(stage.path[-3] if opens_a_set else holder, syntax.Anywhere):
            return []
        return self._probe.values(stage.put(_SEEN), _SEEN)

    def near(self, stage: Stage) -> list[str]:
        """The labels, texts or selectors on the pages that resemble the one which the part looks for."""
        if compared := compared_text(stage.part):
            texts = texts_in(self._probe.values(ALWAYS, compared[1]))
            return near_labels(syntax.text_constant(compared[0]) or "", texts, _MOST_NEAR)
        name = syntax.text_constant(name_in(stage.part))
        if name is None or len(stage.path) == 1:
            return []
        if isinstance(stage.part, syntax.Locator):
            if stage.part.kind == "@":
                return nearest(name, self._markup_names[1], _MOST_NEAR)
            return near_selectors(name, self._markup_names[0]) if stage.part.kind == "css" else []
        if self.is_elsewhere(stage) and not self.seen(stage):
            return []
        around = self._around(stage)
        near = near_labels(name, around.texts, _MOST_NEAR)
        if isinstance(stage.part, syntax.Pair):
            # Before `=>` a label is meant, and a table's many cells would crowd out its few headings.
            recased = [text for text in near if text.casefold() == name.casefold()]
            near = recased + near_labels(name, around.labels, _MOST_NEAR) + near
        return list(dict.fromkeys(near))[:_MOST_NEAR]

    def is_elsewhere(self, stage: Stage) -> bool:
        """The part's text is there, though not in the place or the form that the pattern gives it."""
        name = syntax.text_constant(name_in(stage.part))
        return bool(name) and not isinstance(stage.part, syntax.Locator) and name in self._around(stage).texts

    def _around(self, stage: Stage) -> _Surroundings:
        if stage.part not in self._surroundings:
            values = self._probe.values(_taking_surroundings(stage), _SEEN)
            pairs = (part for value in values for part in preorder(value) if isinstance(part, Attributed))
            labels = {label for pair in pairs for label in labels_of(pair)}
            self._surroundings[stage.part] = _Surroundings(texts_in(values), labels)
        return self._surroundings[stage.part]

    @cached_property
    def _markup_names(self) -> tuple[set[str], set[str]]:
        """The pages' tags, classes and ids, and the names of their attributes."""
        selectors, attributes = set[str](), set[str]()
        pages = list(self._probe.replay.pages.values())
        for page in pages[:: max(1, len(pages) // _PAGES_FOR_NAMES)]:
            for element in page.markup.select(None, "*") if page.markup else ():
                own = element.attributes
                attributes.update(own)
                selectors.update([element.tag or "", f"#{own.get('id') or ''}"])
                selectors.update(f".{name}" for name in (own.get("class") or "").split())
        return selectors, attributes

    def fix(self, at: int, required: Collection[int]) -> Fix | None:
        """Greedy search from the failing stage `at`: each round keeps the edit that passes most stages."""
        reasons: list[str] = []
        condition = self._probe.condition
        steps = stages(condition, required)
        while at < len(steps) and len(reasons) < _MOST_EDITS:
            if (best := self._best_edit(condition, steps, at, required)) is None:
                break
            reasons.append(best.edit.reason)
            condition, left = best.condition, len(steps) - best.reach
            steps = stages(condition, required)
            at = len(steps) - left
        if not reasons or (required and at < len(steps)):
            return None
        fix = Fix(condition.span.text, list(dict.fromkeys(reasons)), 0)
        if at < len(steps):
            return fix._replace(still_failing=name_in(steps[at].part).span.text)
        matches = self._probe.count(steps[-1].condition if required else condition)
        return fix._replace(matches=matches, needs_pages=matches == 0)

    def _best_edit(
        self, condition: Node, steps: list[Stage], at: int, required: Collection[int]
    ) -> _Progress | None:
        probe = self._probe
        best: _Progress | None = None
        for edit in (edit for each in alternatives(steps[at]) for edit in edits(each, self.near(each))):
            to_pass = min(best.reach, len(steps) - 1) if best else at
            try:
                edited = probe.parsed(edit.applied_to(condition.span))
                grown = stages(edited, required)
                if edit.reshapes:
                    # A link is one stage where a label and its value were two.
                    grown[at:at] = grown[at : at + 1] * (len(steps) - len(grown))
                    to_pass = max(
                        to_pass, *(n for n, step in enumerate(steps) if steps[at].part in step.path)
                    )
                if len(grown) != len(steps) or probe.fails(grown[to_pass].condition):
                    continue
                found = _Progress(edit, edited, probe.first_failing(grown, to_pass + 1))
                if found.reach == len(steps):
                    # Two stars also match, by pairing one row's field with every other row's.
                    before = probe.count(_through(grown[at].part, grown))
                    after = probe.count(grown[-1].condition)
                    found = found._replace(multiplies=after is None or after > (before or after))
            except QueryError:
                continue
            if best is None or found.reach > best.reach or not found.multiplies:
                best = found
            if best.reach == len(steps) and not best.multiplies:
                break
        return best

    def crossed_rows(self, matches: int | None) -> Fix | None:
        """Where `*A, *B` pairs every A with every B, though each A has its own B beside it."""
        probe, condition = self._probe, self._probe.condition
        for first, edit in rows_kept_apart(condition):
            try:
                edited = probe.parsed(edit.applied_to(condition.span))
                fewer = probe.count(edited)
            except QueryError:
                continue
            is_narrower = fewer and (matches is None or fewer < matches)
            if fewer and is_narrower and 2 * fewer > (probe.count(_through(first, stages(condition))) or 0):
                return Fix(edited.span.text, [edit.reason], fewer)
        return None


def _through(part: Node, steps: list[Stage]) -> Node:
    """The condition up to the end of this part."""
    return next((step.condition for step in reversed(steps) if part in step.path), steps[-1].condition)


def _taking_surroundings(stage: Stage) -> Node:
    """The condition that takes the whole page, element, result or value in which the part is sought."""
    taken: Node = _SEEN
    for node in reversed(stage.path[:-1]):
        if isinstance(node, syntax.Locator):
            taken = group(replace(node, inner=taken))
        elif isinstance(node, syntax.Follow):
            return stage.put(anywhere(_SEEN))
    return replace(stage.path[0], pattern=taken)
