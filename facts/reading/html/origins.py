"""Where on the page each object came from.

The page is converted again by a reader whose texts remember their elements, so an ordinary
conversion pays nothing for this.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import SupportsIndex, cast
from weakref import WeakKeyDictionary

from htmlql.facts.model.objects import Attributed, Link, List, Object
from htmlql.facts.reading.html.convert import element_object, page_object
from htmlql.facts.reading.html.element import TEXT, Element
from htmlql.facts.reading.html.lines import Join
from htmlql.facts.reading.html.markup import Markup
from htmlql.facts.reading.html.reader import Reader
from htmlql.facts.reading.html.tags import ancestors, descendants

_lines: WeakKeyDictionary[Markup, dict[int, int]] = WeakKeyDictionary()


def preorder(value: Object) -> Iterator[Object]:
    """The object, then a link's label, an attribute and its value, or a list's members."""
    waiting = [value]
    while waiting:
        value = waiting.pop()
        yield value
        waiting += reversed(_parts(value))


def origins(markup: Markup, value: Object, element: Element | None = None) -> list[Element]:
    """For each object in `preorder(value)`, the smallest element that holds it.

    `value` is `markup.convert()`, or `markup.content(element)`. A cell under a column heading is held
    by the cell alone. What is not on the page (`Image`, an empty cell, a wrapper's additions) has the
    element of the object around it.
    """
    reader = _TracingReader(markup)
    traced = page_object(reader) if element is None else element_object(reader, element)
    own: dict[int, Element | None] = {}
    for part in reversed(list(preorder(traced))):
        own[id(part)] = _own_element(part, own)
    if traced != value:
        # A wrapper has changed the object, so its parts are found by their values.
        alike = {part: own[id(part)] for part in reversed(list(preorder(traced)))}
        own = {id(part): alike.get(part) for part in preorder(value)}
        traced = value
    top = element or markup.root
    found = []
    waiting = [(traced, top)]
    while waiting:
        part, around = waiting.pop()
        source = own[id(part)] or around
        found.append(source)
        waiting += [(inner, source) for inner in reversed(_parts(part))]
    return [top, *found[1:]]


def source_line(markup: Markup, element: Element) -> int | None:
    """The line on which the element's start tag ends, or that of the nearest ancestor that has one."""
    if markup not in _lines:
        _lines[markup] = _read_lines(markup)
    lines = _lines[markup]
    return next((lines[node.mem_id] for node in (element, *ancestors(element)) if node.mem_id in lines), None)


def _read_lines(markup: Markup) -> dict[int, int]:
    """Only html5lib keeps lines, so lexbor's elements take those of their twins, tag by tag."""
    from htmlql.facts.reading.html import soup

    root = markup.root if isinstance(markup.root, soup.SoupNode) else soup.parse(markup.text)
    twins = _by_tag(root)
    lines = {}
    for tag, elements in _by_tag(markup.root).items():
        if len(elements) == len(twins.get(tag, ())):
            for element, twin in zip(elements, twins[tag], strict=True):
                if (line := cast(soup.SoupNode, twin).line) is not None:
                    lines[element.mem_id] = line
    return lines


def _by_tag(root: Element) -> dict[str | None, list[Element]]:
    elements: dict[str | None, list[Element]] = {}
    for node in (root, *descendants(root, seen_only=False)):
        if node.tag != TEXT:
            elements.setdefault(node.tag, []).append(node)
    return elements


def _parts(value: Object) -> Sequence[Object]:
    if isinstance(value, Link):
        return (value.label,)
    if isinstance(value, Attributed):
        return value.attribute, value.value
    return value if isinstance(value, List) else ()


def _own_element(value: Object, own: dict[int, Element | None]) -> Element | None:
    text = value.url if isinstance(value, Link) else value
    if isinstance(text, _Traced):
        return text.element
    parts = (value.value,) if isinstance(value, Attributed) and value.joint is None else _parts(value)
    return _holder([element for part in parts if (element := own[id(part)]) is not None])


def _holder(elements: list[Element]) -> Element | None:
    """The lowest common ancestor."""
    if len(elements) < 2:
        return elements[0] if elements else None
    path = [elements[0], *ancestors(elements[0])]
    heights = {node.mem_id: height for height, node in enumerate(path)}
    highest = 0
    for element in elements[1:]:
        node: Element | None = element
        while node is not None and node.mem_id not in heights:
            node = node.parent
        if node is not None:
            highest = max(highest, heights[node.mem_id])
    return path[highest]


class _Traced(str):
    element: Element | None

    def __getitem__(self, key: SupportsIndex | slice) -> str:
        return _traced(super().__getitem__(key), self.element)


def _traced(text: str, element: Element | None) -> str:
    traced = _Traced(text)
    traced.element = element
    return traced


class _TracingReader(Reader):
    def __init__(self, markup: Markup) -> None:
        super().__init__(markup)
        self.filters_text = True
        self.join = self.joiner(self.join)

    def text_at(self, node: Element) -> str | None:
        return _traced(super().text_at(node) or "", node.parent)

    def sourced(self, text: str, element: Element) -> str:
        return _traced(text, element)

    def joiner(self, join: Join) -> Join:
        def join_and_trace(pieces: list[str]) -> str:
            traced = (piece for piece in pieces if isinstance(piece, _Traced) and piece.strip())
            return _traced(join(pieces), _holder([piece.element for piece in traced if piece.element]))

        return join_and_trace
