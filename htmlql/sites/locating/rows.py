"""Locators for all the rows or cards that are like a given one."""

from __future__ import annotations

from htmlql.facts.reading.locators.oll import Locator, Node
from htmlql.facts.reading.locators.oll.syntax import EACH, PathStep
from htmlql.sites.locating.indexed_page import Page
from htmlql.sites.locating.proposals import propose, repeating
from htmlql.sites.locating.routes import Route, Router
from htmlql.sites.locating.template import Template, kind_of

MOST_PAGES = 6
MOST_ROWS = 40


def ranked_rows(template: Template, page: Page, row: Node) -> list[Locator]:
    """Best first. There are none if nothing else is built like `row`."""
    return [locator for _, locator in weighed_rows(template, page, row)]


def weighed_rows(template: Template, page: Page, row: Node) -> list[tuple[float, Locator]]:
    routes = row_routes(template, page, row)
    trials = [(_merit(template, page, row, route), route.locator) for route in routes]
    return sorted((trial for trial in trials if trial[0] > 0), key=lambda trial: -trial[0])


def row_routes(template: Template, page: Page, node: Node) -> list[Route]:
    router = Router(page)
    routes = [each for route in propose(template, router, node, 25, False) for each in repeating(route)]
    for mark in router.marks(node):
        routes += router.entries(node, mark)[:1]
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
    return list(dict.fromkeys(routes))


def _merit(template: Template, page: Page, row: Node, route: Route) -> float:
    """Scores a route to all rows: up for each match that is built like `row`, down for any other."""
    pages = dict.fromkeys([page, *template.pages[:MOST_PAGES]])
    found = [each.find(route.locator) for each in pages]
    nested = any(outer.holds(inner) for outer, inner in zip(found[0], found[0][1:], strict=False))
    if row not in found[0] or nested or max(map(len, found)) < 2:
        return 0.0
    own = _build(row)
    total = 0.0
    for rows in filter(None, found):
        spread = rows[:: 1 + len(rows) // MOST_ROWS]
        likeness = [_likeness(own, _build(other)) for other in spread]
        total += len(rows) * sum(each - 0.6 for each in likeness) / len(spread)
    return total * (1 - 0.01 * route.cost)


_Build = tuple[tuple[str, ...], frozenset[str]]


def _build(row: Node) -> _Build:
    """The kinds of the element and of those around it, and the kinds inside it."""
    inner = [row, *row.children, *(each for child in row.children[:20] for each in child.children)]
    return tuple(map(kind_of, [row, *row.ancestors()[:3]])), frozenset(map(kind_of, inner[:80]))


def _likeness(one: _Build, other: _Build) -> float:
    outside = 0.3 * (one[0][0] == other[0][0]) + 0.45 * (one[0][1:] == other[0][1:])
    return outside + 0.25 * len(one[1] & other[1]) / len(one[1] | other[1])
