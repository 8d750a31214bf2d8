"""The items of a page's JSON-LD blocks, with `@id` references resolved across all of them."""

from __future__ import annotations

from collections.abc import Iterator

from htmlql.facts.model.objects import Attributed, List, Number, Object, members, text_of
from htmlql.facts.reading.html.element import Element
from htmlql.facts.reading.html.markup import Markup
from htmlql.facts.reading.locators.schema.hierarchy import known_types, short_name, type_name
from htmlql.facts.reading.locators.schema.items import Item, Value, plain

_ADDRESSES = frozenset({"url", "image", "logo", "contentUrl", "thumbnailUrl", "embedUrl"})
_CONTAINERS = ("@value", "@list", "@set")


def json_ld_items(markup: Markup, blocks: list[tuple[Element, Object]]) -> list[Item]:
    graph = _Graph(markup)
    for script, data in blocks:
        for _ in graph.values(data, script):  # Each item is noted as it is reached.
            pass
    return graph.linked()


class _Graph:
    def __init__(self, markup: Markup) -> None:
        self._markup = markup
        self._items: list[Item] = []

    def values(self, data: Object, script: Element, name: str = "") -> Iterator[Value]:
        if isinstance(data, str):
            text = plain(data)
            yield self._markup.address(text) if name in _ADDRESSES and text.startswith("/") else text
        elif isinstance(data, Number):
            yield data
        elif isinstance(data, List):
            fields = [(text_of(each.attribute), each.value) for each in data if isinstance(each, Attributed)]
            inner = [value for key, value in fields if key in _CONTAINERS]
            if fields and not inner:
                yield self._item(fields, script)
            for each in inner if fields else data:
                yield from self.values(each, script, name)

    def _item(self, fields: list[tuple[str, Object]], script: Element) -> Item:
        given = dict(fields)
        # schema.org's context makes `type` and `id` other names for `@type` and `@id`.
        if "@type" not in given and short_name(text_of(given.get("type"))).lower() in known_types():
            fields = [(f"@{key}" if key in ("type", "id") else key, value) for key, value in fields]
            given = dict(fields)
        types = [type_name(each) for each in members(given.get("@type")) if isinstance(each, str) and each]
        item = Item(script, types, text_of(given.get("@id")))
        self._items.append(item)
        for key, data in fields:
            if key not in ("@context", "@type", "@id"):
                name = short_name(key)
                for value in self.values(data, script, name):
                    item.add(name, value)
        return item

    def linked(self) -> list[Item]:
        """Nodes with one `@id` are one item, unless they disagree: some sites give one id to all."""
        by_id: dict[str, list[Item]] = {}
        for item in self._items:
            if item.id:
                key = item.id if item.id.startswith("_:") else self._markup.address(item.id)
                by_id.setdefault(key, []).append(item)
        merged: dict[Item, Item] = {}
        for namesakes in by_id.values():
            merged |= _merged(namesakes)
        kept = [item for item in self._items if item not in merged]
        for item in kept if merged else ():
            for values in item.properties.values():
                values[:] = [merged.get(each, each) if isinstance(each, Item) else each for each in values]
        return kept


def _merged(namesakes: list[Item]) -> dict[Item, Item]:
    """Maps items with one id to the fullest of their type, and a bare reference to the fullest of all."""
    fullest, *others = sorted(namesakes, key=lambda item: -len(item.properties))
    by_types: dict[tuple[str, ...], Item] = {}
    merged = {}
    for item in others:
        if item.types and item.properties and fullest.types not in ([], item.types):
            main = by_types.setdefault(tuple(item.types), item)
        else:
            main = fullest
        if main is not item and _agree(main, item):
            merged[item] = main
            main.types = main.types or item.types
            main.properties |= {
                name: each for name, each in item.properties.items() if name not in main.properties
            }
    return merged


def _agree(one: Item, other: Item) -> bool:
    """Whether nothing that `other` says would be lost in `one`."""
    return all(
        (own := one.properties.get(name)) is None
        or (len(own) == len(values) and _outline(own) == _outline(values))
        for name, values in other.properties.items()
    )


def _outline(values: list[Value]) -> list[object]:
    """The values in a form to compare: an inner item is its id, or else its own texts."""
    return [
        each.id or [(k, [v for v in vs if not isinstance(v, Item)]) for k, vs in each.properties.items()]
        if isinstance(each, Item)
        else each
        for each in values
    ]
