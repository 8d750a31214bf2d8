"""The one item that a page's OpenGraph tags describe, in schema.org's words."""

from __future__ import annotations

from htmlql.facts.reading.html.element import Element
from htmlql.facts.reading.html.markup import Markup
from htmlql.facts.reading.locators.schema.items import Item, plain
from htmlql.facts.reading.locators.schema.mending import mend, without_site

_TYPES = {
    "article": "Article", "book": "Book", "books.book": "Book", "business.business": "LocalBusiness",
    "event": "Event", "music.album": "MusicAlbum", "music.playlist": "MusicPlaylist",
    "music.song": "MusicRecording", "place": "Place", "product": "Product", "product.group": "ProductGroup",
    "product.item": "Product", "profile": "Person", "recipe": "Recipe", "restaurant.restaurant": "Restaurant",
    "video.episode": "TVEpisode", "video.movie": "Movie", "video.other": "VideoObject",
    "video.tv_show": "TVSeries",
}  # fmt: skip
_PROPERTIES = {
    "description": "description", "url": "url", "image": "image", "image:url": "image",
    "locale": "inLanguage", "published_time": "datePublished", "modified_time": "dateModified",
    "section": "articleSection", "tag": "keywords", "isbn": "isbn", "release_date": "datePublished",
    "retailer_item_id": "sku", "sku": "sku", "ean": "gtin13", "upc": "gtin12", "mfr_part_no": "mpn",
    "category": "category", "color": "color", "brand": "brand", "author": "author",
}  # fmt: skip
_OF_OFFER = {"price:amount": "price", "price:currency": "priceCurrency"}
_OF_SALE = {"sale_price:amount": "price", "sale_price:currency": "priceCurrency"}
_AVAILABILITY = {
    "instock": "InStock", "oos": "OutOfStock", "outofstock": "OutOfStock", "preorder": "PreOrder",
    "discontinued": "Discontinued",
}  # fmt: skip
_NAMESPACES = ("og", "product", "article", "book", "video", "music")


def open_graph_tags(markup: Markup) -> dict[str, list[str]]:
    """Each tag's contents, by its name less the namespace."""
    tags: dict[str, list[str]] = {}
    for meta in markup.tagged("meta"):
        attributes = meta.attributes
        space, _, name = (attributes.get("property") or attributes.get("name") or "").lower().partition(":")
        if name and space in _NAMESPACES and (content := plain(attributes.get("content") or "")):
            tags.setdefault(name.removeprefix("product:"), []).append(content)
    return tags


def open_graph_item(markup: Markup, tags: dict[str, list[str]]) -> Item:
    kinds = (_TYPES.get(each.lower().removeprefix("og:")) for each in tags.get("type", ()))
    item = Item(markup.root, [next(filter(None, kinds), "WebPage")])
    if "price:amount" in tags and item.types[0] in ("WebPage", "Article", "ProductGroup"):
        item.types = ["Product"]
    for title in tags.get("title", ())[:1]:
        item.add("name", without_site(title, *tags.get("site_name", ())[:1]))
    for tag, name in _PROPERTIES.items():
        values = list(dict.fromkeys(tags.get(tag, ()))) if name not in item.properties else []
        for value in values if name in ("image", "keywords", "author") else values[:1]:
            item.add(name, markup.address(value) if name in ("image", "url") else value)
    if offer := _offer(markup.root, tags):
        item.add("offers", offer)
    mend(item, "")
    return item


def _offer(element: Element, tags: dict[str, list[str]]) -> Item | None:
    offer = Item(element, ["Offer"])
    for tag, name in (_OF_SALE | _OF_OFFER).items():
        if tag in tags and name not in offer.properties:
            offer.add(name, tags[tag][0])
    for written in tags.get("availability", ())[:1]:
        offer.add("availability", _AVAILABILITY.get("".join(filter(str.isalpha, written.lower())), written))
    return offer if offer.properties else None
