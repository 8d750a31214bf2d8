"""A list as the section under its heading: routes to all of it, and penalties for misreading its extent."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from htmlql.facts.reading.html.text import clean
from htmlql.facts.reading.locators.oll import Node
from htmlql.facts.reading.locators.oll.headings import LEVELS
from htmlql.facts.reading.locators.oll.outline import words_of
from htmlql.facts.reading.locators.oll.syntax import ANY, EACH, TAG, TEXT, UNDER, Filter, PathStep, exactly
from htmlql.sites.locating.indexed_page import Page
from htmlql.sites.locating.proposals import item_around
from htmlql.sites.locating.readings import Hit
from htmlql.sites.locating.routes import Route, Router
from htmlql.sites.locating.template import LONGEST_LABEL, Template, kind_of
from htmlql.sites.locating.trimming import NO_GROUP_NAME

_NO_HEADING = 7
_MOST_SOUGHT = 20


def to_section(template: Template, router: Router, members: list[Node]) -> Iterator[Route]:
    """Routes to each item like these under a heading over them all, as `*.li[under -> 'Ingredients']`."""
    page = router.page
    item = item_around(page, members[0], router.start)
    over = page.search.headings_over
    shared = [each for each in over.get(item, ()) if each.tag != "h1" and each in over.get(members[-1], ())]
    for heading in shared if item.tag != TEXT else ():
        for under, cost in _filters(template, router, heading):
            if item.tag in ("li", "p", "tr"):
                yield Route((PathStep(".", True, item.tag, (under,)),), cost + 0.1)
            if item.tag == "li" and item.parent:
                either = PathStep(".", True, ANY, (exactly(TAG, "ul", "ol"), under))
                for more, lists in ((0.0, either), (0.05, PathStep(".", True, item.parent.tag, (under,)))):
                    yield Route((lists, PathStep(".", False, "li", (), EACH)), cost + more)
            if item.tag in ("li", "p"):
                yield Route((PathStep(".", True, ANY, (exactly(TAG, "li", "p"), under)),), cost + 0.3)
            for mark in router.marks(item)[:1]:
                yield Route((PathStep(".", True, item.tag, (*mark.filters, under)),), cost + 0.4)


def _filters(template: Template, router: Router, heading: Node) -> Iterator[tuple[Filter, float]]:
    """The heading word for word; with any ornament around it; and by its word that the field is named by."""
    words = words_of(router.page.search.contents(heading))
    bare = re.sub(r"^\W+|\W+$", "", words)
    cost = 0.5 - 2 * router.discount(words) + 1.5 * (not re.match(NO_GROUP_NAME, bare.capitalize()))
    if bare and len(bare) < LONGEST_LABEL:
        # Words that no other page has may still be the site's, but are likelier this page's own.
        cost += 0.8 * (not template.share(words)) + 1.5 * any(map(str.isdigit, bare))
        yield exactly(UNDER, words), cost + 0.2 * (bare != words)
        yield Filter(UNDER, ((bare,), ("", f" {bare}"))), cost + 0.1
    for word in [each for each in re.findall(r"\w+", bare) if router.discount(each)][:1]:
        yield Filter(UNDER, (("", word, ""),)), -0.3


def damage_to_list(page: Page, members: Sequence[Hit]) -> float:
    """The penalty if members nest, have text that the page does not show, or end in the wrong place."""
    nodes = [hit.node for hit in members if hit.node]
    if any(outer.holds(inner) for outer, inner in pairwise(nodes)):
        return 0.4
    if members[1:] and not nodes:
        # The page's object has no places, so the ends of a labelled list are sought by their texts.
        nodes = [node for hit in (members[0], members[-1]) for node in page.holders(hit.text)[:1]]
        shown = page.search.contents(page.search.root).replace(" ", "")
        if shown and any(clean(hit.text).replace(" ", "") not in shown for hit in members[:_MOST_SOUGHT]):
            return 0.4
    elif _overruns(page, nodes):
        return 0.8
    return 0.5 * (len(nodes) > 1 and _goes_on(page, nodes[0], nodes[-1]))


def _overruns(page: Page, nodes: Sequence[Node]) -> bool:
    """Whether the members stand in three or more of the page's main sections that are not groups."""
    over = page.search.headings_over
    mains = {each for node in nodes for each in over.get(node, ()) if each.tag == "h2"}
    names = (page.search.contents(each) for each in mains)
    return sum(bool(re.match(NO_GROUP_NAME, name)) and not re.search(r"\d", name) for name in names) > 2


def _goes_on(page: Page, first: Node, last: Node) -> bool:
    """Whether a subheading follows the list, and then an element that is built like its members."""
    following = page.after(last, 2)
    if len(following) < 2 or not any(_kinds(each) == _kinds(last) for each in _around(following[1])):
        return False
    level = _level(following[0])
    own, *higher = [_level(text) for text in page.before(first, 3)] or [_NO_HEADING]
    # A heading of the list's own level opens another section, unless both stand under a higher one.
    return level != _NO_HEADING and (own < level or (own == level and any(1 < each < own for each in higher)))


def _around(text: Node) -> list[Node]:
    return [text, *text.ancestors()[:5]]


def _kinds(node: Node) -> list[str]:
    return [kind_of(each) for each in _around(node)[:3]]


def _level(text: Node) -> int:
    return min(LEVELS.get(each.tag, _NO_HEADING) for each in _around(text)[:4])
