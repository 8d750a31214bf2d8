"""Items as the three syntaxes give them, and the one shape that they have as objects."""

from __future__ import annotations

import html
import re
from collections.abc import Iterable
from typing import TypeAlias

from htmlql.facts.model.objects import Attributed, List, Number, Object, line
from htmlql.facts.reading.formats.plain_text import tidy
from htmlql.facts.reading.html.element import Element
from htmlql.facts.reading.locators.schema.hierarchy import short_name

# Without its semicolon, `&copy=2` in an address would be taken for an entity.
_ENTITY = re.compile(r"&(?:[a-zA-Z]\w{1,31}|#\d{1,7}|#[xX][\da-fA-F]{1,6});")

_BREAK = re.compile(r"(?i)</?(?:p|br|div|[uo]l|li|h[1-6]|table|tbody|t[rdh])(?:\s[^<>]*)?/?>")
_INLINE_TAG = re.compile(r"(?i)</?(?:a|b|i|u|em|strong|span|font|su[bp]|img)(?:\s[^<>=]*+=[^<>]*)?/?>")

NAMED = frozenset({
    "actor", "author", "brand", "byArtist", "creator", "director", "hiringOrganization", "manufacturer",
    "organizer", "performer", "provider", "publisher", "seller",
})  # fmt: skip
"""Properties that some sites give as a text, and others as an item with a name."""

STEPS = "recipeInstructions"

Value: TypeAlias = "str | Number | Item"


class Item:
    """Items may refer to one another, also in circles."""

    __slots__ = ("element", "id", "properties", "types")

    def __init__(self, element: Element, types: Iterable[str] = (), id: str = "") -> None:
        self.element = element
        """Where the page has it."""
        self.types = list(dict.fromkeys(types))
        self.id = id
        self.properties: dict[str, list[Value]] = {}

    def add(self, name: str, value: Value) -> None:
        if value != "":
            self.properties.setdefault(name, []).append(value)

    def items_of(self, name: str) -> list[Item]:
        return [each for each in self.properties.get(name, ()) if isinstance(each, Item)]

    def text_of(self, name: str) -> str:
        """The property's first text, if it has any."""
        return next((str(each) for each in self.properties.get(name, ()) if not isinstance(each, Item)), "")


def plain(text: str) -> str:
    """Without tags, and with entities decoded even if escaped twice. `schema.org/InStock` is `InStock`."""
    text = _without_tags(text)
    for _ in range(2 if "&" in text else 0):
        # A job's description is often HTML that was escaped as a whole.
        text = _without_tags(_ENTITY.sub(lambda found: html.unescape(found[0]), text))
    text = tidy(text)
    return short_name(text) if "schema.org/" in text[:24] and " " not in text else text


def _without_tags(text: str) -> str:
    if "</" not in text and "<br" not in text:
        return text
    text = _INLINE_TAG.sub("", text)
    lines = [" ".join(each.split()) for each in _BREAK.split(text)]
    return "\n".join(filter(None, lines)) if len(lines) > 1 else text


class TooLarge(Exception):  # noqa: N818
    """Items that share their parts would multiply a small page into a huge object."""


class Shaper:
    """Writes items out as trees, of at most `size` values in all and `depth` items inside one another."""

    def __init__(self, size: int, depth: int) -> None:
        self._left = size
        self._depth = depth
        self._open: set[Item] = set()
        self.is_cut = False
        """Whether `depth` cut anything off."""

    def shaped(self, item: Item) -> List:
        """Several texts are a list. Items repeat their property, so that `offers.price` finds each."""
        fields = [Attributed("@type", _one_or_list(item.types))] if item.types else []
        fields += [Attributed("@id", item.id)] if item.id else []
        properties = item.properties
        if (is_circle := item in self._open) or len(self._open) >= self._depth:
            self.is_cut = self.is_cut or not is_circle
            return List(fields + [Attributed("name", name) for name in [item.text_of("name")] if name])
        self._open.add(item)
        for name, values in properties.items():
            lengths = (len(each) for each in values if isinstance(each, str))
            self._left -= len(values) + len(item.types) + (len(name) + len(item.id) + sum(lengths)) // 100
            if self._left < 0:
                raise TooLarge
            if texts := [each for each in values if not isinstance(each, Item)]:
                fields.append(Attributed(name, _one_or_list(texts)))
            fields += [Attributed(name, self._inner(name, each)) for each in values if isinstance(each, Item)]
        self._open.remove(item)
        return List(fields)

    def _inner(self, name: str, item: Item) -> List:
        """An inner item. An author reads as its name and a step as its text, as if given as plain texts."""
        fields = self.shaped(item)
        text = item.text_of("name" if name in NAMED else "text") if name in NAMED or name == STEPS else ""
        return line(list(fields), text) if text and fields else fields


def _one_or_list(values: list[str] | list[str | Number]) -> Object:
    return values[0] if len(values) == 1 else List(values)
