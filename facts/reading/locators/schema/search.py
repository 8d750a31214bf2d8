"""Picks a page's items of one type, and writes them out within bounds."""

from __future__ import annotations

from htmlql.facts.diagnostics import Code, Diagnostic
from htmlql.facts.reading.html.element import Element
from htmlql.facts.reading.html.tags import ancestors
from htmlql.facts.reading.locators.elements import script_data
from htmlql.facts.reading.locators.kind import Found, SearchedPage
from htmlql.facts.reading.locators.schema.hierarchy import type_name, with_subtypes
from htmlql.facts.reading.locators.schema.items import Item, Shaper, TooLarge
from htmlql.facts.reading.locators.schema.json_ld import json_ld_items
from htmlql.facts.reading.locators.schema.mending import mend
from htmlql.facts.reading.locators.schema.microdata import ITEMS, microdata_items
from htmlql.facts.reading.locators.schema.open_graph import open_graph_item, open_graph_tags

_DEPTHS = (24, 6, 3, 2, 1)
"""How deep items may nest. Each is tried in turn, since shared references can make a small page huge."""
_SIZE = 100_000
"""The values that one search may give, beyond one for each character of the page. A long text is several."""


def items_of_type(page: SearchedPage, inside: Element | None, written: str) -> list[Found]:
    wanted = with_subtypes(type_name(written))
    items = [
        item for item in _items_in(page, inside) if item.properties and not wanted.isdisjoint(item.types)
    ]
    if not items and (inside is None or inside.tag in ("html", "head")):
        item = open_graph_item(page.markup, open_graph_tags(page.markup))
        items = [item] if item.properties and item.types[0] in wanted else []
    for depth in _DEPTHS:
        shaper = Shaper(
            _SIZE + len(page.markup.text), min(depth, max(1, page.markup.limits.max_depth // 2 - 1))
        )
        try:
            found = [Found(item.element, (shaper.shaped(item),), f"{at:09}") for at, item in enumerate(items)]
        except TooLarge:
            continue
        if shaper.is_cut:
            _warn(
                page,
                f"schema() gives items only {depth} deep, where they nest or refer to each other too much",
            )
        return found
    _warn(page, "schema() gives no items where they share too many properties")
    return []


def _warn(page: SearchedPage, message: str) -> None:
    page.warnings.append(Diagnostic(Code.DATA_BROKEN, message))


def _items_in(page: SearchedPage, inside: Element | None) -> list[Item]:
    """The items at or inside the element. Their references may lead outside it."""
    if "schema" not in page.cache:
        page.cache["schema"] = _all_items(page)
    items: list[Item] = page.cache["schema"]
    if inside is None:
        return items
    held: dict[int, list[Item]] = page.cache.setdefault("schema by element", {})
    for item in () if held else items:
        for element in (item.element, *ancestors(item.element)):
            held.setdefault(element.mem_id, []).append(item)
    return held.get(inside.mem_id, [])


def _all_items(page: SearchedPage) -> list[Item]:
    markup = page.markup
    items = json_ld_items(markup, [(script, script_data(page, script)) for script in markup.jsonld(None)])
    try:
        marked = microdata_items(markup)
    except TooLarge:
        marked = []
        _warn(page, "schema() passed over microdata whose items share too many properties")
    if marked:
        order = markup.select(None, f"script, {ITEMS}")
        places = {element.mem_id: place for place, element in enumerate(order)}
        items = sorted(items + marked, key=lambda item: places[item.element.mem_id])
    site_name = open_graph_tags(markup).get("site_name", [""])[0]
    # An item borrows from those inside it, so they are mended first.
    for item in reversed(items):
        mend(item, site_name)
    return items
