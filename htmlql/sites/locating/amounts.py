"""Ways to a price that hold whether or not the item is reduced, which changes the markup around it."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import takewhile

from htmlql.facts.model.objects import unstruck_text
from htmlql.facts.predicates.functions.money import CURRENCY_SIGN
from htmlql.facts.reading.locators.oll import Locator, Node
from htmlql.facts.reading.locators.oll.syntax import ANY, CONTENTS, Filter, PathStep
from htmlql.sites.locating.forms import ONE_AMOUNT, are_amounts
from htmlql.sites.locating.places import Occurrence, aside_cost
from htmlql.sites.locating.readings import ByLocator
from htmlql.sites.locating.routes import Router, name_words
from htmlql.sites.locating.template import Template
from htmlql.sites.locating.trimming import Cut, shapes_of
from htmlql.sites.locating.ways import Way, ways_to

_MOST_TEXTS = 8
_LONGEST_BOX = 60
_NO_OTHER_AMOUNT = r"(?!.*\d[.,]\d\d)"


def ways_to_amount(
    template: Template, router: Router, place: Occurrence, value: str
) -> Iterator[tuple[Way, float]]:
    """Ways to what holds its sign or the old price too, and to the first amount in a row."""
    seen = {place.text}
    for outer, shown in _holders(router, place.node, value):
        if shown not in seen and are_amounts("price", [standing := unstruck_text(shown)]):
            seen.add(shown)
            yield from ways_to(template, router, Occurrence(outer, standing), [value], False)
    if router.start.parent and (sign := re.match(CURRENCY_SIGN, place.text)):
        first = PathStep(".", True, ANY, (Filter(CONTENTS, ((sign[0], ""),)),), 1)
        for shape, _ in shapes_of(value, place.text)[:1]:
            yield Way(ByLocator(Locator((first,))), Cut(keep=f"^.*?({shape})")), 1.0


def ways_to_box(router: Router, place: Occurrence, value: str) -> Iterator[tuple[Way, float]]:
    """Ways to the one standing amount in a page's *price box*.

    That is the outermost element that is named as a price and shows no other number. A reduced item has
    both its prices there.
    """
    boxes = [
        (outer, mark)
        for outer, shown in _holders(router, place.node, value)
        if re.match(ONE_AMOUNT, standing := unstruck_text(shown)) and len(standing) < _LONGEST_BOX
        for mark in router.marks(outer)[::-1]
        if mark.filters and "price" in name_words(mark.filters[0].patterns[0][0])
    ]
    for outer, mark in boxes[-1:] if not place.attribute and not aside_cost(place.node) else ():
        for route in router.entries(outer, mark):
            for shape, _ in shapes_of(value, place.text)[:1] if route.steps[0].pick in (None, 1) else ():
                cut = Cut(keep=rf"^\D*?((?>{shape})){_NO_OTHER_AMOUNT}")
                yield (
                    Way(ByLocator(route.locator), cut, True),
                    mark.cost - 0.3 + 0.2 * bool(route.steps[0].pick),
                )


def _holders(router: Router, node: Node, value: str) -> Iterator[tuple[Node, str]]:
    """The small elements around the node in which the value is not struck out, with their texts."""
    for outer in takewhile(lambda each: each is not router.start, node.ancestors()[:5]):
        if router.page.size(outer) < _MOST_TEXTS and value in unstruck_text(
            shown := router.page.shown(outer)
        ):
            yield outer, shown
