"""Routes from a row or card to one of its values, loose enough for rows that differ a little."""

from __future__ import annotations

import re
from collections.abc import Iterator

from htmlql.facts.predicates.functions.money import CURRENCY_SIGN
from htmlql.facts.reading.locators.oll import Node
from htmlql.facts.reading.locators.oll.outline import INLINE
from htmlql.facts.reading.locators.oll.syntax import ANY, CONTENTS, TAG, TEXT, Filter, PathStep, exactly
from htmlql.sites.locating.proposals import forms_of
from htmlql.sites.locating.routes import HAS_WORDS, Mark, Route, Router

_KINDRED = (("h2", "h3", "h4", "h5"), ("b", "strong"), ("i", "em"))
"""Tags that authors use for one another."""
_COUNT = re.compile(r"\(?\d[\d,.]*( [^\W\d]{3,}?)s?\)?")


def within_row(router: Router, node: Node, routes: list[Route]) -> list[Route]:
    """The routes to the node and more general ones, each of which reaches one node at most."""
    forms = forms_of(router.page, node, router.start)
    named = (route for form in forms for mark in router.marks(form) for route in router.entries(form, mark))
    routes = [*routes, *named, *_by_shape(router, node, forms), *_linked_or_not(router, forms)]
    routes += [kindred for route in routes for kindred in _by_kindred_tags(route)]
    routes = [Route(tuple(map(_first_only, route.steps)), route.cost) for route in routes]
    if router.page.struck:
        routes += [last for route in routes for last in from_the_end(route)]
    return [
        route.dearer(_cost_of_extent(router, route, forms) + _cost_of_counting(route)) for route in routes
    ]


def _by_shape(router: Router, node: Node, forms: list[Node]) -> Iterator[Route]:
    """The first thing in the row with the signs of a price, date or address, or the noun of `12 reviews`."""
    # A code's signs, such as a hyphen, may turn up in a name too.
    vague = 0.0 if re.search(f"@|{CURRENCY_SIGN}", router.page.search.contents(node)) else 1.8
    marks = [mark._replace(cost=mark.cost + vague) for mark in router.by_shape(node)]
    if counted := _COUNT.fullmatch(router.page.search.contents(node)):
        marks.append(Mark((Filter(CONTENTS, (("", counted[1], ""),)),), 0.3))
    for mark in marks:
        for form in forms:
            for tag, cost in ((form.tag, 0.0), (ANY, 0.05)):
                routes = router.step(router.start, form, ".", True, mark, tag)
                yield from (route.dearer(cost) for route in routes if route.steps[0].pick == 1)


def _linked_or_not(router: Router, forms: list[Node]) -> Iterator[Route]:
    """The first or last text of the element around the value, which reads it with or without a link."""
    holder, text = forms[0].parent, forms[-1]
    if holder is None or text.tag != TEXT or holder.tag not in INLINE:
        return
    texts = router.page.inside(holder)
    for pick, own in ((1, texts[:1]), (-1, texts[-1:])):
        if own == [text]:
            step = Route((PathStep(".", True, TEXT, (HAS_WORDS,), pick),), 0.9)
            yield from (route.then(step) for route in router.descents(router.start, holder)[:2])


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
