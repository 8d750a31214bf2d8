"""Teasers: the cards for other items on one item's page, as under `You may also like`.

They show the same fields in the same markup, so a way that misses the page's own value may take theirs.
Readers' comments count too, as each has an author and a date.
"""

from __future__ import annotations

import re
from collections.abc import Sequence
from itertools import islice
from weakref import WeakKeyDictionary

from htmlql.facts.reading.locators.oll import Locator, Node
from htmlql.facts.reading.locators.oll.syntax import ANY, TAG, PathStep, exactly
from htmlql.sites.locating.indexed_page import Page
from htmlql.sites.locating.readings import ByLocator, Reading
from htmlql.sites.locating.template import kind_of

_MOST_TEXTS = 25
_TRIED = 3
"""So many pages with teasers show where those stand."""
_RUNS_ON = 2.5
_EVERYTHING = PathStep(".", True, ANY)
_LINKS = PathStep(".", True, "a")
_TITLES = PathStep(".", True, "h1")
_EYE_CATCHERS = PathStep(".", True, ANY, (exactly(TAG, "img", "h2", "h3", "h4"),))
_MORE_ITEMS = re.compile(r"(?i)related|similar|recommended|more (?:from|like)|.{0,25}\balso\b|ähnliche")
_OTHERS = re.compile(r"(?i)comments?(?:[-_]?(?:list|area|section))?|(?:related|similar)(?:[-_]?[a-z]+s)?")
"""The class or id of a block that is not about the page's own item."""
_FOUND: WeakKeyDictionary[Page, set[Node]] = WeakKeyDictionary()


def in_teasers(page: Page) -> set[Node]:
    """Every node in the page's teasers."""
    if page not in _FOUND:
        links = page.search.choices(_LINKS, page.search.root)
        blocks = {outer for link in links for outer in (link, *link.ancestors()[:4])}
        cards = {block for block in blocks if _is_card(page, block)}
        teasers = [
            card
            for card in cards
            if _is_introduced(page, card) or any(_are_twins(card, each) for each in cards & _beside(card))
        ]
        teasers += [each for each in page.search.nodes if _is_named_so(page, each)]
        _FOUND[page] = {node for each in teasers for node in (each, *page.search.choices(_EVERYTHING, each))}
    return _FOUND[page]


def cost_of_teasers(pages: Sequence[Page], reading: Reading) -> float:
    """What it costs if the reading would run on into a teaser, were a page to lack the node that it picks."""
    if not isinstance(reading, ByLocator):
        return 0.0
    each = Locator(tuple(step._replace(pick=None) if step.deep else step for step in reading.locator.steps))
    tried = islice(filter(in_teasers, pages), _TRIED)
    return _RUNS_ON * any(not in_teasers(page).isdisjoint(page.find(each)) for page in tried)


def _is_card(page: Page, block: Node) -> bool:
    """Whether it has a few texts and a picture or linked heading, but not the page's title.

    A heading with no link is a label, as in `<h4>Director</h4><a>…</a>`.
    """
    choices = page.search.choices
    if not 1 < page.size(block) <= _MOST_TEXTS or choices(_TITLES, block):
        return False
    return any(
        each.tag == "img" or choices(_LINKS, each) or any(outer.tag == "a" for outer in each.ancestors())
        for each in choices(_EYE_CATCHERS, block)
    )


def _is_named_so(page: Page, block: Node) -> bool:
    names = (name for each in ("class", "id") for name in (block.attributes.get(each) or "").split())
    is_named = any(map(_OTHERS.fullmatch, names))
    return is_named and page.size(block) > 2 and not page.search.choices(_TITLES, block)


def _is_introduced(page: Page, card: Node) -> bool:
    return any(_MORE_ITEMS.match(page.words[text]) for text in page.before(card, 1))


def _beside(node: Node) -> set[Node]:
    siblings = node.parent.children if node.parent else [node]
    at = siblings.index(node)
    return {*siblings[max(0, at - 1) : at + 2]} - {node}


def _are_twins(card: Node, other: Node) -> bool:
    ours, theirs = ({kind_of(child) for child in each.children} for each in (card, other))
    return kind_of(card) == kind_of(other) and 2 * len(ours & theirs) >= len(ours | theirs)
