"""Panels of facts, which a *sign* tells apart: a unit as in `3 beds`, an icon, or words such as `Sold by`.

Where a page leaves one fact out, a way that counts reads the next.
"""

from __future__ import annotations

from htmlql.facts.reading.locators.oll import Node
from htmlql.sites.locating.indexed_page import Page
from htmlql.sites.locating.readings import FieldScope, Hit
from htmlql.sites.locating.template import ICON, is_unit, leads_in, singular

_NEAR = 8
"""So many texts on either side of a fact may be of the same panel."""
_ICONS = ("i", "svg", "span", "img")


class Panel:
    """The signs of one field's examples, and those of the facts around them."""

    def __init__(self) -> None:
        self._own: dict[FieldScope, set[str]] = {}
        self._around: set[str] = set()

    def note_example(self, scope: FieldScope, node: Node) -> None:
        """An example with several places, as `1` has in `1 bed, 1 bath`, may have the sign of any."""
        page = scope.page
        if sign := _sign(page, node):
            self._own.setdefault(scope, set()).add(sign)
            near = (*page.before(node, _NEAR), *page.after(node, _NEAR))
            texts = filter((scope.start or page.search.root).holds, near)
            self._around |= {sign, *(_sign(page, text) for text in texts)} - {""}

    def is_other_fact(self, page: Page, reached: Hit, value: str) -> bool:
        """Whether the value has the sign of one of the facts around the examples."""
        if not self._own:
            return False
        own = set.intersection(*self._own.values()) or set.union(*self._own.values())
        rest = singular(reached.text.partition(value)[2].strip())
        return (rest or (reached.node and _sign(page, reached.node))) in self._around - own


def _sign(page: Page, node: Node) -> str:
    """The unit after the node's only text, or else the icon or the few words that open its line."""
    if page.size(node) != 1:
        return ""
    (text,) = page.inside(node)
    for unit in page.after(text, 1):
        if is_unit(page, unit):
            return singular(page.words[unit])
    for each in (text, text.parent or text):
        siblings = each.parent.children if each.parent and page.size(each.parent) == 1 else [each]
        icon = siblings[0]
        name = icon.attributes.get("src" if icon.tag == "img" else "class") or ""
        if icon is not each and icon.tag in _ICONS and ICON.search(name):
            return name
    return next((page.words[each] for each in page.before(text, 1) if leads_in(page, each)), "")
