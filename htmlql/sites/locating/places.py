"""The places on a page that hold a value, and which of them someone meant."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import NamedTuple

from htmlql.facts.reading.locators.oll import Node
from htmlql.sites.locating.indexed_page import Page
from htmlql.sites.locating.readings import ByLabel, Hit, Reading
from htmlql.sites.locating.routes import Router
from htmlql.sites.locating.teasers import in_teasers
from htmlql.sites.locating.template import Template

_MOST_PLACES = 8
_MOST_TRIMMED_PLACES = 3
BESIDE_THE_CONTENT = frozenset({"nav", "footer", "aside"})
"""Not `header`, which holds an article's title as often as a site's."""
_ASIDE = BESIDE_THE_CONTENT | {"option", "noscript", "button", "textarea"}
_NAMES = ("class", "id", "itemprop")
_ASIDE_NAME = re.compile(
    r"(?i)(?<![a-z])(?:nav|menu)|crumb|dropdown|footer|related|similar|recommend|comment|itemList"
)


class Occurrence(NamedTuple):
    """A node that has a value in its text, or in an attribute."""

    node: Node
    text: str
    attribute: str = ""


def places_of(page: Page, value: str, start: Node | None = None) -> list[Occurrence]:
    """The nodes that hold the value, shortest text first. For a `Pointed`, only those at its place."""
    pointed = page.place_of(value)
    for inside in (pointed, start) if pointed and (not start or start.holds(pointed)) else (start,):
        found = [Occurrence(node, page.shown(node)) for node in page.holders(value, inside)]
        # A card also shows its picture's name, which is better read from the attribute.
        if all(place.node is inside and value not in page.search.contents(place.node) for place in found):
            found = [
                Occurrence(node, page.markup.attribute(node.element, name) or "", name)
                for node, name in page.attribute_holders(value, inside)
            ] or found
        if found:
            break
    return sorted(found, key=lambda place: len(place.text))


def is_at(page: Page, reading: Reading, hit: Hit, value: str) -> bool:
    """Whether the reading takes a `Pointed` value from its own place, and not an equal one elsewhere."""
    pointed = page.place_of(value)
    if pointed is None:
        return True
    if hit.node:
        return hit.node.holds(pointed) or pointed.holds(hit.node)
    if not isinstance(reading, ByLabel) or reading.is_column:
        return True
    # The page's object has no places, so no equal value may stand between the label and this place.
    own, *_ = [place.node for place in places_of(page, value)] or [pointed]
    earlier = [node.rank for node in page.holders(str(value)) if node.end < own.rank]
    labels = [node.rank for node in page.holders(reading.label)]
    return not labels or any(max(earlier, default=0) < rank <= own.rank for rank in labels)


def likeliest(router: Router, template: Template, places: list[Occurrence], value: str) -> list[Occurrence]:
    """The few places that the user most probably meant."""

    def is_labelled(place: Occurrence) -> bool:
        return any(map(router.page.has_colon, router.page.before(place.node, 1)))

    def doubt(place: Occurrence) -> float:
        before = router.page.before(place.node, 1)
        label = min((template.label_cost(router.page, text) for text in before), default=2.0)
        marks = [mark.cost for outer in place.node.ancestors()[:2] for mark in router.marks(outer)]
        return min(label, *marks, 2.0) + aside_cost(place.node)

    if not router.start.parent:
        places = [place for place in places if place.node not in in_teasers(router.page)] or places
    if not router.start.parent and any(
        place.text == value and is_labelled(place) and not aside_cost(place.node) for place in places[:200]
    ):
        # Beside a labelled value, an equal one in a menu or in a longer text is there by chance.
        places = [place for place in places[:200] if place.text == value and not aside_cost(place.node)]
    exact = sorted((place for place in places[:200] if place.text == value), key=doubt)
    inexact = [place for place in places if place.text != value][:20]
    inexact.sort(key=lambda place: doubt(place) + len(place.text) / 50 - 3 * router.discount(place.text))
    return exact[:_MOST_PLACES] + inexact[: _MOST_TRIMMED_PLACES - bool(exact)]


def shown_alone(page: Page, places: list[Occurrence], values: Sequence[str]) -> list[Occurrence]:
    """Of a list's first member, the places that show just it, if each other member has such a place too."""

    def exact(found: list[Occurrence], value: str) -> list[Occurrence]:
        return [place for place in found if place.text == value and not aside_cost(place.node)]

    others = values[1:3]
    are_apart = others and all(exact(places_of(page, value), value) for value in others)
    return (
        [place for place in places if place.text == values[0]]
        if are_apart and exact(places, values[0])
        else places
    )


def members_from(page: Page, first: Node, values: Sequence[str]) -> list[Node]:
    """The place of each value that is nearest after the one before."""
    found = [first]
    for value in values[1:5]:
        found += [node for node in page.holders(value) if node.rank > found[-1].end][:1]
    return found


def aside_cost(node: Node) -> float:
    """What it costs to take a value from a menu or a footer."""
    outers = node.ancestors()
    if any(outer.tag in _ASIDE for outer in outers):
        return 1.5
    names = " ".join(outer.attributes.get(name) or "" for outer in outers[:6] for name in _NAMES)
    return 0.8 * bool(_ASIDE_NAME.search(names))
