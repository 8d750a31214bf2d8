"""The rigid and the resilient expression for a text that someone points at."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from htmlql.facts.errors import UsageError
from htmlql.facts.reading.html.text import clean
from htmlql.facts.reading.locators.oll import Locator, Node
from htmlql.facts.reading.locators.oll.syntax import TEXT, WORDS, exactly
from htmlql.sites.locating.indexed_page import Page
from htmlql.sites.locating.likeness import DOUBTFUL, Likeness
from htmlql.sites.locating.proposals import forms_of, propose
from htmlql.sites.locating.routes import Mark, Route, Router
from htmlql.sites.locating.spelling import absent
from htmlql.sites.locating.template import Template

MOST_PLACES = 10


class Located(NamedTuple):
    """One place on a page."""

    text: str
    rigid: str
    resilient: str
    """Picks one node on the page, and never two on a sample page."""
    found: int
    """The pages on which `resilient` picks a node, the page itself included."""
    checked: int


def locate_text(page: Page, text: str, samples: Sequence[Page] = ()) -> list[Located]:
    """The first few nodes that show just this text; failing those, the ones that contain it."""
    text = clean(text)
    if not text:
        raise UsageError("the text to locate is empty")
    holders = page.holders(text)
    if not holders:
        raise absent(page, text, "the text")
    nodes = [node for node in holders if clean(page.shown(node)) == text] or holders
    template = Template([page], samples, [text])
    pages = template.pages + template.strangers
    places = []
    for node in nodes[:MOST_PLACES]:
        locator = resilient(template, page, node)
        found = sum(bool(each.find(locator)) for each in pages)
        places.append(Located(page.shown(node), str(rigid(page, node)), str(locator), found, len(pages)))
    return places


def rigid(page: Page, node: Node) -> Locator:
    """By positions alone, to the element where a text is all that its element holds."""
    parent = node.parent
    if node.tag == TEXT and parent and parent.parent and len(parent.children) == 1:
        node = parent
    return Router(page).rigid(page.search.root, node).locator


def resilient(template: Template, page: Page, node: Node) -> Locator:
    """The safest locator that picks just this node here, and never two on a sample page."""
    likeness = Likeness(template)
    likeness.add(page, node)
    likeness.expect(page.shown(node))
    forms = forms_of(page, node, page.search.root)

    def unambiguous(route: Route) -> bool:
        others = template.pages + template.strangers
        reached = page.find(route.locator)
        return (
            len(reached) == 1 and reached[0] in forms and all(len(o.find(route.locator)) < 2 for o in others)
        )

    def merit(route: Route) -> float:
        reached = [(other, found) for other in template.pages[1:] for found in other.find(route.locator)]
        fits = (likeness.of(other, found, other.shown(found)) for other, found in reached)
        return sum(min(fit, 0.7) - DOUBTFUL for fit in fits) - 0.25 * _fragility(route)

    routes = [*propose(template, Router(page), node, 250), *_by_itself(template, page, node)]
    return max(filter(unambiguous, routes), key=merit).locator


def _fragility(route: Route) -> float:
    """The route's cost, and more for counting and for classes, which a redesign replaces first."""
    counts = sum(isinstance(step.pick, int) and step.pick > 1 for step in route.steps)
    return (
        route.cost
        + 0.5 * counts
        + 1.8 * any(each.name == "class" for step in route.steps for each in step.filters)
    )


def _by_itself(template: Template, page: Page, node: Node) -> list[Route]:
    """A label, or a link that every page has, is best found by its own words."""
    words = page.words.get(node)
    if words and (page.has_colon(node) or (len(template.pages) > 2 and template.share(words) > 0.9)):
        return Router(page).entries(node, Mark((exactly(WORDS, words),), 0.9))[:1]
    return []
