"""Gives one form to what sites say in several ways, so that one query serves them all."""

from __future__ import annotations

import re

from htmlql.facts.reading.locators.schema.hierarchy import with_subtypes
from htmlql.facts.reading.locators.schema.items import NAMED, Item, Value

_RETIRED = {
    "ingredients": "recipeIngredient", "reviews": "review", "steps": "step", "actors": "actor",
    "directors": "director", "performers": "performer", "founders": "founder", "photos": "photo",
    "awards": "award", "tracks": "track", "episodes": "episode", "vendor": "seller", "merchant": "seller",
}  # fmt: skip
"""The names that schema.org has replaced and that pages still use."""


def mend(item: Item, site_name: str) -> None:
    if not _RETIRED.keys().isdisjoint(item.properties):
        given = item.properties
        item.properties = {
            name if _RETIRED.get(name, name) in given else _RETIRED[name]: values
            for name, values in given.items()
        }
    properties = item.properties
    for name in properties.keys() & NAMED:
        properties[name] = [_as_item(item, each) for each in properties[name]]
    if "lowPrice" in properties and properties["lowPrice"] == properties.get("highPrice"):
        properties.setdefault("price", properties["lowPrice"])
    offers = [each for each in properties.get("offers", ()) if isinstance(each, Item)]
    if (sku := offers and offers[0].properties.get("sku")) and all(
        each.properties.get("sku") == sku for each in offers
    ):
        properties.setdefault("sku", sku)
    if not with_subtypes("Article").isdisjoint(item.types) and (
        headlines := properties.get("headline") or properties.get("name")
    ):
        publishers = [
            each.text_of("name") for each in properties.get("publisher", ()) if isinstance(each, Item)
        ]
        properties["headline"] = [
            without_site(each, site_name, *publishers[:3]) if isinstance(each, str) else each
            for each in headlines
        ]


def _as_item(holder: Item, value: Value) -> Item:
    """By schema.org's own rule, a text in place of a thing is that thing's name."""
    if isinstance(value, Item):
        return value
    named = Item(holder.element)
    named.add("url" if str(value).startswith(("http://", "https://")) else "name", value)
    return named


def without_site(title: str, *site_names: str) -> str:
    """`Tides | The Gazette` is `Tides`, where the page itself says that its site has that name."""
    for name in filter(None, site_names):
        if title.lower().endswith(name.lower()):
            joint = re.search(r"\s[-–—|·•»:]+\s+$", title[: -len(name)])
            if joint and joint.start():
                return title[: joint.start()]
    return title
