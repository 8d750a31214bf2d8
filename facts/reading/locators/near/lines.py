"""A page's visible text as lines, each of which remembers the nodes that it is made of."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Container, Iterator
from functools import lru_cache

from htmlql.facts.reading.html.element import TEXT, Element
from htmlql.facts.reading.html.tags import KINDS, MEDIA, breaks_lines, is_unseen
from htmlql.facts.reading.html.text import visible

CONTROLS = ("input", "select", "textarea")
SEPARATORS = "|•·●▪◦"
OBJECT = "\ufffc"
"""Stands in a line's text for a control."""

_ASIDE_ROLES = frozenset({"tooltip", "navigation", "menu", "menubar", "tablist"})
# A bare `tooltip` class is as often on the word that has the tip.
_TIP_CLASS = re.compile(r"(?i)(?:tool-?tip|popover)[-_]*(?:text|content|body|inner|box|popup|message)")


class TextLine:
    """`text` is as written, white space and all. The part that `nodes[i]` gave begins at `starts[i]`."""

    __slots__ = ("nodes", "picture", "starts", "text")

    def __init__(self, nodes: list[Element], texts: list[str], picture: Element | None) -> None:
        self.nodes = nodes
        self.text = "".join(texts)
        self.picture = picture
        """One that ends the line."""
        self.starts = [0]
        for text in texts:
            self.starts.append(self.starts[-1] + len(text))

    def index_at(self, offset: int) -> int:
        return bisect_right(self.starts, offset) - 1

    def node_at(self, offset: int) -> Element:
        return self.nodes[self.index_at(offset)]

    def is_edge(self, offset: int) -> bool:
        """Whether one node ends there, or begins."""
        return self.starts[self.index_at(offset)] == offset

    @property
    def start(self) -> int:
        return len(self.text) - len(self.text.lstrip())

    def parts(self, start: int, end: int) -> Iterator[tuple[Element, int, str]]:
        """Each node in this stretch, with where its share begins, and that share."""
        index = self.index_at(start)
        while start < end:
            stop = min(end, self.starts[index + 1])
            yield self.nodes[index], start, self.text[start:stop]
            start, index = stop, index + 1


@lru_cache(maxsize=4096)
def _is_tip_class(classes: str) -> bool:
    return _TIP_CLASS.search(classes) is not None


def is_aside(element: Element) -> bool:
    """Whether it is a menu or a tooltip."""
    attributes = element.attributes
    if element.tag == "nav" or attributes.get("role") in _ASIDE_ROLES:
        return True
    return _is_tip_class(attributes.get("class") or "")


def lines_from(node: Element | None, only: Container[int] | None = None) -> Iterator[TextLine]:
    """The lines of a node and of the siblings after it, less those of the blocks that are not in `only`."""
    nodes: list[Element] = []
    texts: list[str] = []
    picture = None
    entered: list[Element] = []
    while node is not None or entered:
        if node is None:
            left = entered.pop()
            ends_line, node = breaks_lines(left.tag), left.next
        elif (tag := node.tag) == TEXT:
            text = node.text_content or ""
            if (is_shown := not text.isspace()) or nodes:
                nodes.append(node)
                texts.append(text if text.isascii() else visible(text))
                picture = None if is_shown else picture
            node = node.next
            continue
        else:
            ends_line = breaks_lines(tag)
            is_skipped = ends_line and only is not None and node.mem_id not in only
            if (is_skipped and not nodes) or is_unseen(node):
                node = node.next
                continue
            if tag in CONTROLS:
                if _shows_value(node):
                    nodes.append(node)
                    texts.append(OBJECT)
            elif KINDS.get(tag) == MEDIA:
                picture = node if nodes else None
            elif not (is_skipped or is_aside(node)):
                entered.append(node)
            node = node.first_child if entered and entered[-1] is node else node.next
        if ends_line and nodes:
            if (line := TextLine(nodes, texts, picture)).text.strip():
                yield line
            nodes, texts, picture = [], [], None
    if nodes and (line := TextLine(nodes, texts, picture)).text.strip():
        yield line


def _shows_value(control: Element) -> bool:
    kind = (control.attributes.get("type") or "").lower()
    return kind not in ("hidden", "checkbox", "radio", "submit", "button", "image", "reset")


def text_inside(element: Element) -> str:
    """What a reader sees of it, on one line."""
    return " ".join(word for line in lines_from(element.first_child) for word in line.text.split())
