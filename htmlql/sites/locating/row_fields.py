"""Routes from a row or card to one of its values, loose enough for rows that differ a little."""

from __future__ import annotations

import re
from collections.abc import Iterator

from htmlql.facts.predicates.functions.money import CURRENCY_SIGN
from htmlql.facts.reading.locators.oll import Node
from htmlql.facts.reading.locators.oll.outline import INLINE
from htmlql.facts.reading.locators.oll.syntax import ANY, TAG, TEXT, PathStep, exactly
from htmlql.sites.locating.proposals import forms_of
from htmlql.sites.locating.routes import Route, Router

_KINDRED = (("h2", "h3", "h4", "h5"), ("b", "strong"), ("i", "em"))
"""Tags that authors use for one another."""


def within_row(router: Router, node: Node, routes: list[Route]) -> list[Route]:
    """The routes to the node and more general ones, each of which reaches one node at most."""
    forms = forms_of(router.page, node, router.start)
    named = (route for form in forms for mark in router.marks(form) for route in router.entries(form, mark))
    routes = [*routes, *named, *_by_shape(router, node, forms)]
    routes += [kindred for route in routes for kindred in _by_kindred_tags(route)]
    routes = [Route(tuple(map(_first_only, route.steps)), route.cost) for route in routes]
    if router.page.struck:
        routes += [last for route in routes for last in from_the_end(route)]
    return [
        route.dearer(_cost_of_extent(router, route, forms) + _cost_of_counting(route)) for route in routes
    ]


def _by_shape(router: Router, node: Node, forms: list[Node]) -> Iterator[Route]:
    """The first thing in the row that has the signs of a price or a date, wherever it stands."""
    # A code's signs, such as a hyphen, may turn up in a name too.
    vague = 0.0 if re.search(CURRENCY_SIGN, router.page.search.contents(node)) else 1.8
    for mark in router.by_shape(node):
        for form in forms:
            for tag, cost in ((form.tag, 0.0), (ANY, 0.05)):
                routes = router.step(router.start, form, ".", True, mark, tag)
                yield from (route.dearer(cost + vague) for route in routes if route.steps[0].pick == 1)


def _by_kindred_tags(route: Route) -> Iterator[Route]:
    for last in route.steps[-1:]:
        for tags in (each for each in _KINDRED if last.tag in each and not last.filters):
            loose = last._replace(tag=ANY, filters=(exactly(TAG, *tags),), deep=last.move == ".")
            yield Route((*route.steps[:-1], loose), route.cost + 0.1)


def _first_only(step: PathStep) -> PathStep:
    """A second match inside a row would make a second record."""
    return step._replace(pick=1) if step.deep and step.pick is None else step


def from_the_end(route: Route) -> Iterator[Route]:
    """The last match in place of the first, which on a reduced item is the old price."""
    for at, step in enumerate(route.steps):
        if step.move == "." and step.deep and step.pick == 1:
            yield Route((*route.steps[:at], step._replace(pick=-1), *route.steps[at + 1 :]), route.cost + 0.3)


def _cost_of_counting(route: Route) -> float:
    """A tag alone costs more: in a row that lacks the value it finds a neighbour. Not so a `td`."""
    return 0.3 * all(not step.filters and step.tag != "td" for step in route.steps)


def _cost_of_extent(router: Router, route: Route, forms: list[Node]) -> float:
    """A link that fills its cell costs more than the cell, which in another row may have none or two."""
    cells = [form for form in forms if form.tag == "td"]
    reached = router.page.find(route.locator, router.start)[:1]
    return 1.0 * any(
        cell.holds(node) and (node.tag in INLINE or node.tag == TEXT) for cell in cells for node in reached
    )
