"""Penalties for a way to a list that misreads its groups, such as ingredients under `Dough` and `Topping`."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import pairwise

from htmlql.facts.reading.html.text import clean
from htmlql.facts.reading.locators.oll import Node
from htmlql.sites.locating.indexed_page import Page
from htmlql.sites.locating.readings import Hit
from htmlql.sites.locating.template import kind_of

_LEVELS = {f"h{level}": level for level in range(1, 7)}
_NO_HEADING = 7
_MOST_SOUGHT = 20


def damage_to_list(page: Page, members: Sequence[Hit]) -> float:
    """The penalty if members nest, have text that the page does not show, or stop at a subheading."""
    nodes = [hit.node for hit in members if hit.node]
    if any(outer.holds(inner) for outer, inner in pairwise(nodes)):
        return 0.4
    if members[1:] and not nodes:
        # The page's object has no places, so the ends of a labelled list are sought by their texts.
        nodes = [node for hit in (members[0], members[-1]) for node in page.holders(hit.text)[:1]]
        shown = page.search.contents(page.search.root).replace(" ", "")
        if shown and any(clean(hit.text).replace(" ", "") not in shown for hit in members[:_MOST_SOUGHT]):
            return 0.4
    return 0.5 * (len(nodes) > 1 and _goes_on(page, nodes[0], nodes[-1]))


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
    return min(_LEVELS.get(each.tag, _NO_HEADING) for each in _around(text)[:4])
