"""The items that a page marks with `itemscope` and `itemprop`."""

from __future__ import annotations

from functools import partial

from htmlql.facts.reading.html.element import Element
from htmlql.facts.reading.html.markup import Markup
from htmlql.facts.reading.html.tags import ancestors
from htmlql.facts.reading.locators.near.lines import text_inside
from htmlql.facts.reading.locators.schema.hierarchy import short_name, type_name
from htmlql.facts.reading.locators.schema.items import NAMED, Item, TooLarge, plain

ITEMS = "[itemscope], [itemtype], [itemprop]"
"""Selects every element that may be an item."""

_SOURCES = {
    **dict.fromkeys(("audio", "embed", "iframe", "img", "source", "track", "video"), "src"),
    **dict.fromkeys(("a", "area", "link"), "href"),
    **dict.fromkeys(("data", "meter", "input"), "value"),
    "object": "data",
    "time": "datetime",
}
# By the standard, a link's value is its address. Where authors write these, they mean its text.
_NAMES = (
    "name", "headline", "title", "author", "creator", "brand", "manufacturer", "publisher", "seller", "sku",
    "category", "genre", "keywords", "articleSection", "recipeCategory", "recipeCuisine", "recipeIngredient",
    "price", "telephone",
)  # fmt: skip
_SIZE = 100_000


def microdata_items(markup: Markup) -> list[Item]:
    """Raises `TooLarge` where shared or nested properties would multiply the page more than ten times."""
    items: dict[int, Item] = {}
    borrowers: dict[int, list[Item]] = {}
    for element in filter(partial(_is_item, markup), markup.select(None, ITEMS)):
        attributes = element.attributes
        types = map(type_name, (attributes.get("itemtype") or "").split())
        item = items[element.mem_id] = Item(element, types, (attributes.get("itemid") or "").strip())
        for name in dict.fromkeys((attributes.get("itemref") or "").split()):
            if lender := markup.by_id(name):
                borrowers.setdefault(lender.mem_id, []).append(item)
    left = _SIZE + 10 * len(markup.text)
    for element in markup.select(None, "[itemprop]") if items else ():
        owners = _owners(element, items, borrowers)
        names = dict.fromkeys(map(short_name, (element.attributes["itemprop"] or "").split()))
        for name in names if owners else ():
            value = items.get(element.mem_id) or plain(_text(markup, element, name))
            left -= 10 * len(owners) + (len(value) if isinstance(value, str) else 0)
            if left < 0:
                raise TooLarge
            for owner in owners:
                owner.add(name, value)
    for item in items.values():
        _drop_repeats(item)
    return list(items.values())


def _is_item(markup: Markup, element: Element) -> bool:
    """Pages often forget `itemscope`. An author's `name` would then be taken for the article's."""
    attributes = element.attributes
    if "itemscope" in attributes or "itemtype" in attributes:
        return True
    return attributes["itemprop"] in NAMED and bool(markup.select(element, "[itemprop=name]"))


def _owners(element: Element, items: dict[int, Item], borrowers: dict[int, list[Item]]) -> list[Item]:
    """The nearest item around it, and those whose `itemref` names it or an element between the two."""
    owners = list(borrowers.get(element.mem_id, ()))
    for above in ancestors(element):
        if above.mem_id in items:
            owners.append(items[above.mem_id])
            break
        owners += borrowers.get(above.mem_id, ())
    return list(dict.fromkeys(owners))


def _text(markup: Markup, element: Element, name: str) -> str:
    attributes = element.attributes
    if content := attributes.get("content"):
        return content
    source = _SOURCES.get(element.tag or "")
    if source and not (element.tag == "a" and name in _NAMES):
        value = attributes.get(source) or ""
        if element.tag == "img" and (not value or value.startswith("data:")):
            value = attributes.get("data-src") or ""
        if value:
            return markup.address(value) if source in ("src", "href", "data") else value
    return text_inside(element)


def _drop_repeats(item: Item) -> None:
    """A page often marks one value twice: in a `meta`, and where it is shown."""
    for values in item.properties.values():
        if all(each == values[0] for each in values):
            del values[1:]
