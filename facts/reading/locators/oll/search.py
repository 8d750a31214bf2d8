"""Following a locator through an outline.

Every step chooses from a stretch of a *pool*: the nodes that pass its filters, in document order,
among one node's children or in the whole outline. Pools are made once and stretches are found by
bisection, so a step costs no more than the page and its own answer.
"""

from __future__ import annotations

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from operator import attrgetter

from htmlql.facts.reading.html.element import Element
from htmlql.facts.reading.html.text import clean
from htmlql.facts.reading.locators.oll.headings import headings_over
from htmlql.facts.reading.locators.oll.outline import SECTIONS, Node, Outline, words_of
from htmlql.facts.reading.locators.oll.syntax import (
    ANY,
    CONTENTS,
    EACH,
    TAG,
    UNDER,
    WORDS,
    Filter,
    Locator,
    PathStep,
)

Match = tuple[Node, tuple[int, ...]]
"""A node, and the numbers of the locator's variables."""

_rank = attrgetter("rank")


class Search(Outline):
    """An outline with the indexes that locators build. Keep it to ask several things of one page."""

    def __init__(self, start: Element) -> None:
        super().__init__(start)
        self._tagged: dict[str, list[Node]] = defaultdict(list)
        for node in self.nodes:
            self._tagged[node.tag].append(node)
        self._tagged[ANY] = [node for node in self.nodes if node.tag not in SECTIONS]
        self._pools: dict[tuple[Node | None, str, tuple[Filter, ...]], list[Node]] = {}
        self._indexes: dict[tuple[str, str], dict[str, list[Node]]] = {}

    @cached_property
    def headings_over(self) -> dict[Node, tuple[Node, ...]]:
        return headings_over(self)

    def locate(self, locator: Locator) -> list[tuple[Element, tuple[int, ...]]]:
        """What the locator reaches, in document order, with its variables' numbers."""
        return [(node.element, numbers) for node, numbers in self.matches(locator)]

    def matches(self, locator: Locator, start: Node | None = None, within: Node | None = None) -> list[Match]:
        """From `start`, never leaving `within`, which is `start` unless given."""
        start = start or self.root
        reached: list[Match] = [(start, ())]
        variables = locator.variables
        for step in locator.steps:
            found = self._step(step, reached, within or start, variables)
            if step.checks:
                found = (match for match in found if self._passes(match[0], step.checks))
            reached = sorted(set(found), key=lambda match: (match[0].rank, match[1]))
            if not reached:
                break
        return reached

    def index(self, tag: str, name: str) -> dict[str, list[Node]]:
        """The nodes with this tag, by each value that a filter on `name` can match."""
        index = self._indexes.get((tag, name))
        if index is None:
            index = self._indexes[tag, name] = {}
            for node in self._tagged[tag]:
                for value in self._values(node, name):
                    index.setdefault(value, []).append(node)
        return index

    def choices(self, step: PathStep, node: Node, start: Node | None = None) -> list[Node]:
        """What the step would count, from this node, to make its pick."""
        pool, low, high = self._stretch(step, node, start or self.root)
        return pool[low:high]

    def siblings(self, node: Node) -> list[Node]:
        """The children of the node's parent that have its tag."""
        return self._pool(node.parent, PathStep(".", False, node.tag)) if node.parent else [node]

    def _step(
        self, step: PathStep, reached: list[Match], start: Node, names: tuple[str, ...]
    ) -> Iterator[Match]:
        pick = step.pick or (EACH if step.deep else 1)
        stretches = [(*self._stretch(step, node, start), numbers) for node, numbers in reached]
        if isinstance(pick, int):
            for pool, low, high, numbers in stretches:
                at = low + pick - 1 if pick > 0 else high + pick
                if low <= at < high:
                    yield pool[at], numbers
        elif pick == EACH:
            # Stretches overlap after a scan: yield each part of a pool once.
            done: dict[tuple[int, tuple[int, ...]], int] = {}
            for pool, low, high, numbers in sorted(stretches, key=lambda stretch: stretch[1]):
                low = max(low, done.get((id(pool), numbers), 0))
                done[id(pool), numbers] = max(low, high)
                yield from ((node, numbers) for node in pool[low:high])
        else:
            slot = names.index(pick[1:])
            for pool, low, high, numbers in stretches:
                if slot == len(numbers):
                    yield from ((node, (*numbers, n)) for n, node in enumerate(pool[low:high], 1))
                elif low + numbers[slot] <= high:
                    yield pool[low + numbers[slot] - 1], numbers

    def _stretch(self, step: PathStep, node: Node, start: Node) -> tuple[list[Node], int, int]:
        if step.deep:
            pool = self._pool(None, step)
            after, until = (node.rank, node.end) if step.move == "." else (node.end, start.end)
            return pool, bisect_right(pool, after, key=_rank), bisect_right(pool, until, key=_rank)
        if step.move == ".":
            pool = self._pool(node, step)
            return pool, 0, len(pool)
        while node is not start and node.parent is not None:
            pool = self._pool(node.parent, step)
            low = bisect_right(pool, node.end, key=_rank)
            if low < len(pool):
                return pool, low, len(pool)
            node = node.parent
        return [], 0, 0

    def _pool(self, parent: Node | None, step: PathStep) -> list[Node]:
        key = (parent, step.tag, step.filters)
        pool = self._pools.get(key)
        if pool is None:
            pool = self._tagged_in(parent, step)
            if step.filters:
                pool = [node for node in pool if self._passes(node, step.filters)]
            self._pools[key] = pool
        return pool

    def _tagged_in(self, parent: Node | None, step: PathStep) -> list[Node]:
        if parent is None:
            if not step.filters:
                return self._tagged[step.tag]
            first = step.filters[0]
            index = self.index(step.tag, first.name)
            if all(len(pieces) == 1 for pieces in first.patterns):
                values = [pieces[0] for pieces in first.patterns]
            else:
                values = [value for value in index if first.accepts(value)]
            return sorted({node for value in values for node in index.get(value, ())}, key=_rank)
        if step.tag in SECTIONS:
            inside = self.choices(PathStep(".", True, step.tag), parent)
            return [section for section in inside if section.parent is parent]
        return [child for child in parent.children if step.tag in (child.tag, ANY)]

    def _passes(self, node: Node, filters: tuple[Filter, ...]) -> bool:
        return all(any(map(each.accepts, self._values(node, each.name))) for each in filters)

    def _values(self, node: Node, name: str) -> tuple[str, ...]:
        if name == CONTENTS:
            return (self.contents(node),)
        if name == WORDS:
            words = words_of(self.contents(node))
            return (words,) if words else ()
        if name == TAG:
            return (node.tag,)
        attributes = node.attributes
        if name == UNDER and name not in attributes:
            return tuple(words_of(self.contents(each)) for each in self.headings_over.get(node, ()))
        if name not in attributes:
            return ()
        value = clean(attributes[name] or "")
        return (value, *set(value.split())) if name == "class" and " " in value else (value,)
