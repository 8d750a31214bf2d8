"""Gives one form to what sites say in several ways, so that one query serves them all."""

from __future__ import annotations

import re
from collections.abc import Iterator

from htmlql.facts.reading.locators.schema.hierarchy import with_subtypes
from htmlql.facts.reading.locators.schema.items import NAMED, STEPS, Item, Value

_RETIRED = {
    "ingredients": "recipeIngredient", "reviews": "review", "steps": "step", "actors": "actor",
    "directors": "director", "performers": "performer", "founders": "founder", "photos": "photo",
    "awards": "award", "tracks": "track", "episodes": "episode", "vendor": "seller", "merchant": "seller",
}  # fmt: skip
"""The names that schema.org has replaced and that pages still use."""
_OF_ALL_VARIANTS = ("name", "brand", "manufacturer", "description", "category", "image", "aggregateRating")
_OLD_PRICES = ("ListPrice", "StrikethroughPrice", "MSRP", "SRP")


def mend(item: Item, site_name: str) -> None:
    if not _RETIRED.keys().isdisjoint(item.properties):
        given = item.properties
        item.properties = {
            name if _RETIRED.get(name, name) in given else _RETIRED[name]: values
            for name, values in given.items()
        }
    properties = item.properties
    for name in properties.keys() & NAMED:
        named = (_as_item(item, each) for each in properties[name])
        properties[name] = [each for each in named if each.properties or each.id]
    for name in properties.keys() & {"image", "logo"}:
        properties[name] = list(dict.fromkeys(filter(None, map(_address_of, properties[name]))))
    if len(ingredients := properties.get("recipeIngredient", [])) == 1 and isinstance(ingredients[0], str):
        properties["recipeIngredient"] = [*_lines(ingredients[0])]
    if STEPS in properties:
        properties[STEPS] = [*_steps(item, properties[STEPS], in_section=False)]
    item.properties = {name: values for name, values in properties.items() if values}
    _give_price(item)
    _lift_inner_offer(item)
    _share_with_products(item)
    if not with_subtypes("Article").isdisjoint(item.types):
        _give_headline(item, site_name)


def _address_of(picture: Value) -> Value:
    if not isinstance(picture, Item):
        return picture
    return picture.text_of("url") or picture.text_of("contentUrl")


def _lines(text: str) -> Iterator[str]:
    return filter(None, map(str.strip, text.splitlines()))


def _steps(recipe: Item, given: list[Value], *, in_section: bool) -> Iterator[Item]:
    """Each has a `text`, whether the page gave one text, a list of texts, steps, or sections of steps."""
    for each in given:
        if not isinstance(each, Item):
            for text in _lines(str(each)) if len(given) == 1 else [str(each)]:
                step = Item(recipe.element, ["HowToStep"])
                step.add("text", text)
                yield step
        elif not in_section and not each.text_of("text") and "itemListElement" in each.properties:
            yield from _steps(recipe, each.properties["itemListElement"], in_section=True)
        else:
            if "text" not in each.properties:
                each.add("text", each.text_of("description") or each.text_of("name"))
            yield each


def _give_price(offer: Item) -> None:
    """The price to pay, where it is only in a specification, or is the lowest of a range."""
    if "price" in offer.properties:
        return
    stated = (each for each in offer.items_of("priceSpecification") if "price" in each.properties)
    current = next((each.properties for each in stated if each.text_of("priceType") not in _OLD_PRICES), {})
    if price := current.get("price") or offer.properties.get("lowPrice"):
        currency = {name: current[name] for name in current.keys() & {"priceCurrency"}}
        # It comes first, so that `*price` finds it before any old price.
        offer.properties = {"price": price} | currency | offer.properties


def _lift_inner_offer(offer: Item) -> None:
    """An offer without a price takes the properties of the one priced offer that it holds."""
    if "price" in offer.properties or with_subtypes("Offer").isdisjoint(offer.types):
        return
    priced = [each.properties for each in offer.items_of("offers") if "price" in each.properties]
    if len(priced) == 1:
        price = {name: priced[0][name] for name in ("price", "priceCurrency") if name in priced[0]}
        offer.properties = priced[0] | offer.properties | price


def _share_with_products(item: Item) -> None:
    """A variant has what its group says of all, and a product has the `sku` of its only offer."""
    for variant in item.items_of("hasVariant"):
        for name in _OF_ALL_VARIANTS:
            if name in item.properties:
                variant.properties.setdefault(name, item.properties[name])
    offers = item.items_of("offers")
    if (sku := offers and offers[0].properties.get("sku")) and all(
        each.properties.get("sku") == sku for each in offers
    ):
        item.properties.setdefault("sku", sku)


def _give_headline(article: Item, site_name: str) -> None:
    if headlines := article.properties.get("headline") or article.properties.get("name"):
        publishers = [each.text_of("name") for each in article.items_of("publisher")[:3]]
        article.properties["headline"] = [
            without_site(each, site_name, *publishers) if isinstance(each, str) else each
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
