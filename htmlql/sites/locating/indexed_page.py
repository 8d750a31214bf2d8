"""A parsed page with the look-ups that learning repeats."""

from __future__ import annotations

import re
from bisect import bisect_left
from collections import defaultdict
from contextlib import suppress
from functools import cached_property
from operator import attrgetter

from htmlql.facts.errors import PageError
from htmlql.facts.model.objects import (
    Attributed,
    Link,
    List,
    Object,
    labels_of,
    struck,
    text_of,
    unstruck_text,
)
from htmlql.facts.predicates.functions.lines import lines
from htmlql.facts.reading.document import ReadSettings
from htmlql.facts.reading.html.element import Element
from htmlql.facts.reading.html.markup import Markup
from htmlql.facts.reading.html.styling import STRUCK, styling_of
from htmlql.facts.reading.html.text import clean
from htmlql.facts.reading.locators import LOCATORS
from htmlql.facts.reading.locators.kind import SearchedPage
from htmlql.facts.reading.locators.oll import Locator, Node, Search
from htmlql.facts.reading.locators.oll.outline import words_of
from htmlql.facts.reading.locators.oll.syntax import TEXT
from htmlql.web.addresses import shown

Labelled = dict[str, list[tuple[Attributed, tuple[str, ...]]]]

_DATA_ATTRIBUTES = ("href", "src", "content", "datetime", "title", "alt", "value", "class")
_LOWERED = str.maketrans("⁰¹²³⁴⁵⁶⁷⁸⁹", "0123456789")
_rank = attrgetter("rank")


class Pointed(str):
    """A value together with its place: `Markup.rank` of the element or text that was clicked."""

    rank: int

    def __new__(cls, text: str, rank: int = 0) -> Pointed:
        pointed = super().__new__(cls, text)
        pointed.rank = rank
        return pointed


def respelled(value: str, text: str) -> str:
    """`text`, pointed at the same place as `value` if that is a `Pointed`."""
    return Pointed(text, value.rank) if isinstance(value, Pointed) else text


class Page:
    """A document and its indexes. One that is not HTML, such as JSON, has a `value` but no nodes."""

    def __init__(self, address: str, content: Markup | Object, value: Object) -> None:
        self.address = address
        self.content = content
        self.value = value
        self._shown: dict[Node, str] = {}
        self._holders: dict[tuple[str, Node | None], list[Node]] = {}
        self._attribute_holders: dict[str, list[tuple[Node, str]]] = {}
        self._plain: dict[Node, list[str]] = {}
        self._found: dict[tuple[Locator, Node | None, Node | None], list[Node]] = {}

    @property
    def name(self) -> str:
        return shown(self.address)

    @cached_property
    def markup(self) -> Markup:
        return self.content if isinstance(self.content, Markup) else _blank()

    @cached_property
    def search(self) -> Search:
        # A frameset has no body, and locators find nothing in it.
        return Search(self.markup.body or _blank().body or self.markup.root)

    @cached_property
    def texts(self) -> list[Node]:
        return [node for node in self.search.nodes if node.tag == TEXT]

    @cached_property
    def words(self) -> dict[Node, str]:
        """The texts that are more than punctuation, in order."""
        pairs = ((node, words_of(self.search.contents(node))) for node in self.texts)
        return {node: words for node, words in pairs if words}

    @cached_property
    def wordy(self) -> list[Node]:
        return list(self.words)

    @cached_property
    def struck(self) -> set[Node]:
        """The texts that are shown struck out."""
        elements = (node for node in self.search.nodes if node.tag != TEXT)
        marked = (node for node in elements if styling_of(node.tag, node.attributes) & STRUCK)
        return {text for node in marked for text in self.inside(node)}

    @cached_property
    def labelled(self) -> Labelled:
        """Its attributed objects by label, each with the labels that it stands under."""
        return _by_label(self.value)

    @cached_property
    def linked_data(self) -> Labelled:
        """The same as `labelled`, for its JSON-LD blocks."""
        blocks = []
        for script in self.markup.jsonld(None):
            with suppress(PageError):
                blocks.append(self.markup.content(script))
        return _by_label(List(blocks))

    @cached_property
    def attributes(self) -> list[tuple[Node, str, str]]:
        """The names and texts of the HTML attributes that may hold data."""
        return [
            (node, name, self.markup.attribute(node.element, name) or "")
            for node in self.search.nodes
            for name in node.attributes
            if name in _DATA_ATTRIBUTES or name.startswith(("data-", "aria-"))
        ]

    def items(self, type_name: str) -> list[Object]:
        """What `schema(type_name)` finds."""
        return self._located("schema", type_name)

    def near(self, wording: str, start: Node | None = None) -> list[Object]:
        return self._located("near", wording, start)

    def _located(self, kind: str, argument: str, start: Node | None = None) -> list[Object]:
        key, cache = (kind, argument, start), self._searched.cache
        if key not in cache:
            found = LOCATORS[kind].find(self._searched, start and start.element, argument)
            cache[key] = [
                each.value[0] if each.value else each.element and self.markup.content(each.element)
                for each in found
            ]
        return list(cache[key])

    @cached_property
    def _searched(self) -> SearchedPage:
        return SearchedPage(self.markup, {}, [])

    def place_of(self, value: str) -> Node | None:
        """The node that the value was pointed at in, if any."""
        return self._by_rank.get(value.rank) if isinstance(value, Pointed) else None

    def pointed(self, text: str, node: Node) -> Pointed:
        return Pointed(text, self.markup.rank(node.element))

    def node_of(self, element: Element) -> Node | None:
        return self._by_rank.get(self.markup.rank(element))

    @cached_property
    def _by_rank(self) -> dict[int, Node]:
        return {rank: node for node in self.search.nodes if (rank := self.markup.rank(node.element))}

    def before(self, node: Node, most: int) -> list[Node]:
        """The texts with words that come before the node, nearest first."""
        at = _place(self.wordy, node.rank)
        return self.wordy[max(0, at - most) : at][::-1]

    def after(self, node: Node, most: int) -> list[Node]:
        at = _place(self.wordy, node.end + 1)
        return self.wordy[at : at + most]

    def inside(self, node: Node) -> list[Node]:
        return self.wordy[_place(self.wordy, node.rank) : _place(self.wordy, node.end + 1)]

    def size(self, node: Node) -> int:
        """How many texts with words the node holds."""
        return _place(self.wordy, node.end + 1) - _place(self.wordy, node.rank)

    def number(self, node: Node) -> int:
        """The node's place among its siblings with the same tag."""
        return _place(self.search.siblings(node), node.rank) + 1

    def has_colon(self, text: Node) -> bool:
        at = _place(self.texts, text.rank)
        following = self.search.contents(self.texts[at + 1]) if at + 1 < len(self.texts) else ""
        return self.search.contents(text).endswith((":", "：")) or following.startswith((":", "："))

    def shown(self, node: Node) -> str:
        """What `text($X)` gives a query that locates the node."""
        if node not in self._shown:
            self._shown[node] = marked_text(self.markup.content(node.element))
        return self._shown[node]

    def plain(self, node: Node, joint: str = " ") -> str:
        """As `shown`, but without the names of pictures and controls, such as a list item's check box."""
        if node not in self._plain:
            self._plain[node] = list(map(text_of, lines(self.markup.content(node.element))))
        return joint.join(self._plain[node])

    def find(self, locator: Locator, start: Node | None = None, within: Node | None = None) -> list[Node]:
        """The nodes that the locator reaches from `start`, or from the body."""
        key = (locator, start, within)
        if key not in self._found:
            self._found[key] = [node for node, _ in self.search.matches(locator, start, within)]
        return self._found[key]

    def holders(self, text: str, start: Node | None = None) -> list[Node]:
        """The smallest nodes that show the text as whole words, in document order."""
        if (text, start) not in self._holders:
            self._holders[text, start] = self._find_holders(clean(text), start)
        return self._holders[text, start].copy()

    def _find_holders(self, text: str, start: Node | None) -> list[Node]:
        # A page shows `<sup>50</sup>` as `⁵⁰`, while its nodes have the plain digits.
        squeezed = {text.replace(" ", ""), text.replace(" ", "").translate(_LOWERED)}
        found = []
        pending = [start or self.search.root]
        while pending:
            node = pending.pop()
            inner = [
                child
                for child in node.children
                if child.tag not in ("script", "style")
                and any(map(self.search.contents(child).replace(" ", "").__contains__, squeezed))
            ]
            pending += inner
            if not inner and node.parent is not None and spans(text, clean(self.shown(node))):
                found.append(node)
        return sorted(found, key=_rank)

    def attribute_holders(self, value: str, start: Node | None = None) -> list[tuple[Node, str]]:
        """The elements that have the value in an attribute, with its name."""
        if value not in self._attribute_holders:
            self._attribute_holders[value] = [
                (node, name) for node, name, text in self.attributes if value in text and spans(value, text)
            ]
        return [each for each in self._attribute_holders[value] if start is None or start.holds(each[0])]


def marked_text(value: Object) -> str:
    """`text_of`, in a form from which `unstruck_text` can still drop what is struck out."""
    text, standing = text_of(value), unstruck_text(value)
    return text if text == standing else struck(text, standing)


def _blank() -> Markup:
    return Markup("", None, ReadSettings())


def _by_label(whole: Object) -> Labelled:
    index: Labelled = defaultdict(list)

    def walk(value: Object, outer: tuple[str, ...]) -> None:
        if isinstance(value, List):
            for member in value:
                walk(member, outer)
        elif isinstance(value, Link):
            walk(value.label, outer)
        elif isinstance(value, Attributed):
            labels = labels_of(value)
            for label in labels:
                index[label].append((value, outer))
            walk(value.attribute, outer)
            walk(value.value, outer + labels)

    walk(whole, ())
    return index


def spans(part: str, text: str) -> list[tuple[int, int]]:
    """Where `part` stands in `text` without cutting a word or a number in two."""
    found = []
    start = text.find(part)
    while start >= 0:
        end = start + len(part)
        if not _cuts(text, start) and not _cuts(text, end):
            found.append((start, end))
        start = text.find(part, start + 1)
    return found


# Scripts written without spaces, from Thai onwards, can be cut anywhere.
_INSIDE_WORD = re.compile(
    r"(?<=\d)(?=[.,]?\d)|(?<=\d[.,])(?=\d)|(?<=[^\W\d_\u0e00-\U0003ffff])(?=[^\W\d_\u0e00-\U0003ffff])"
)


def _cuts(text: str, at: int) -> bool:
    return bool(_INSIDE_WORD.match(text, at)) and not (text[at - 1].islower() and text[at].isupper())


def _place(nodes: list[Node], rank: int) -> int:
    return bisect_left(nodes, rank, key=_rank)
