"""Locators for all the rows or cards that are like a given one."""

from __future__ import annotations

from collections.abc import Collection, Iterable
from itertools import pairwise
from typing import NamedTuple

from htmlql.facts.reading.locators.oll import Locator, Node
from htmlql.facts.reading.locators.oll.syntax import ANY, EACH, TEXT, PathStep
from htmlql.sites.locating.indexed_page import Page
from htmlql.sites.locating.proposals import label_of, propose, repeating
from htmlql.sites.locating.routes import Route, Router
from htmlql.sites.locating.template import Template, kind_of

MOST_PAGES = 6
MOST_ROWS = 40
_ITEMS = ("li", "tr", "article")
_ALIKE = 0.6


def ranked_rows(template: Template, page: Page, row: Node) -> list[Locator]:
    """Locators for the rows like this one, best first. There are none if nothing else is built like it."""
    return [locator for _, locator in weighed_rows(template, page, row)]


def weighed_rows(
    template: Template, page: Page, row: Node, holders: Collection[Node] = ()
) -> list[tuple[float, Locator]]:
    """The same with scores. `holders` show the row's values, and a match with none like them scores 0."""
    scorer = _RowScorer(template, page, row, holders)
    trials = [(scorer.merit(route), route.locator) for route in row_routes(template, page, row)]
    return sorted((trial for trial in trials if trial[0] > 0), key=lambda trial: -trial[0])


def row_routes(template: Template, page: Page, node: Node) -> list[Route]:
    """Every route worth trying that may reach the node and others like it."""
    router = Router(page)
    routes = [each for route in propose(template, router, node, 25, False) for each in repeating(route)]
    for mark in router.marks(node):
        # Rows that come later may stand in other groups, or in one another as replies do.
        routes += [route.dearer(-0.3) for route in router.entries(node, mark)[:1]]
    routes += _at_any_depth(router, node)
    if node.parent is not None:
        inside = (
            [Route((), 2.0)]
            if node.parent.parent is None
            else propose(template, router, node.parent, 25, False)
        )
        marks = [(), *(mark.filters for mark in router.marks(node)[:1])]
        routes += [
            route.then(Route((PathStep(".", False, node.tag, each, EACH),), 0.2))
            for route in inside
            for each in marks
        ]
        routes += [route.then(Route((PathStep(".", False, ANY, (), EACH),), 0.6)) for route in inside[:3]]
    # Whatever is put in after a heading would break a route that goes on from it.
    beside = (any(step.move == "," for step in route.steps) and not label_of(route.steps) for route in routes)
    return list(dict.fromkeys(route.dearer(1.5 * each) for route, each in zip(routes, beside, strict=True)))


def has_row_spans(nodes: Iterable[Node]) -> bool:
    """Whether one is a cell that spans rows, so that the rows below it have fewer cells."""
    return any((node.attributes.get("rowspan") or "1") != "1" for node in nodes)


def _at_any_depth(router: Router, node: Node) -> list[Route]:
    """To each element with the node's tag in one of the nearest two marked blocks around it."""
    if node.tag not in _ITEMS:
        return []
    marked = [(outer, marks[0]) for outer in node.ancestors()[:4] if (marks := router.marks(outer))]
    every = Route((PathStep(".", True, node.tag),), 0.0)
    return [entry.then(every) for outer, mark in marked[:2] for entry in router.entries(outer, mark)[:1]]


class _Build(NamedTuple):
    outside: tuple[str, ...]
    """The kinds of an element and of those around it, innermost first."""
    inside: frozenset[str]
    """The kinds of its children and grandchildren."""


class _RowScorer:
    """Scores routes to all rows: up for each match that is built like `row`, down for any other."""

    def __init__(self, template: Template, page: Page, row: Node, holders: Collection[Node]) -> None:
        self._pages = list(dict.fromkeys([page, *template.pages[:MOST_PAGES]]))
        self._row, self._own = row, _build(row)
        self._needed = set(map(kind_of, holders))
        self._gains: dict[Node, float] = {}

    def merit(self, route: Route) -> float:
        found = [page.find(route.locator) for page in self._pages]
        if self._row not in found[0] or max(map(len, found)) < 2:
            return 0.0
        nested = (pair for pair in pairwise(found[0]) if pair[0].holds(pair[1]))
        if not all(self._is_reply(*pair) for pair in nested):
            return 0.0
        total = 0.0
        for rows in found:
            spread = rows[:: 1 + len(rows) // (10 * MOST_ROWS)]
            total += len(rows) * sum(map(self._gain, spread)) / max(1, len(spread))
        return total * (1 - 0.01 * route.cost)

    def _is_reply(self, outer: Node, inner: Node) -> bool:
        """Whether one match is in another as a reply is in a comment, after that one's own texts."""
        page = self._pages[0]
        own = sum(text.rank < inner.rank for text in page.inside(outer))
        return own > 1 and bool(self._needed) and min(self._gain(outer), self._gain(inner)) > 0.1

    def _gain(self, row: Node) -> float:
        if row not in self._gains:
            gain = _likeness(self._own, _build(row)) - _ALIKE
            if gain > 0 and self._needed:
                kinds = {kind_of(each) for each in _subtree(row)}
                gain *= len(self._needed & kinds) / len(self._needed)
            self._gains[row] = gain
        return self._gains[row]


def _subtree(node: Node) -> list[Node]:
    """Its first few hundred nodes, the outer ones first."""
    found = [node]
    for each in found:
        found += each.children if len(found) < 300 else ()
    return found


def _build(row: Node) -> _Build:
    inner = [*row.children, *(each for child in row.children[:20] for each in child.children)]
    return _Build(tuple(map(kind_of, [row, *row.ancestors()])), frozenset(map(kind_of, inner[:80])))


def _likeness(one: _Build, other: _Build) -> float:
    """From 0 to 1: by the two elements' own kinds, their ancestors' and their contents'."""
    is_same_kind = one.outside[0] == other.outside[0]
    is_telling = len(one.inside - {TEXT}) > 1
    ours, theirs = (each.inside if is_telling else each.inside | {each.outside[0]} for each in (one, other))
    inside = len(ours & theirs) / len(ours | theirs)
    outer, inner = sorted((one.outside, other.outside), key=len)
    is_deeper = is_same_kind and is_telling and inside >= 0.5 and inner[1 - len(outer) :] == outer[1:]
    return 0.3 * is_same_kind + 0.45 * (is_deeper or one.outside[1:4] == other.outside[1:4]) + 0.25 * inside
