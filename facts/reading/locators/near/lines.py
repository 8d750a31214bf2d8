"""A page's visible text as lines, each of which remembers the nodes that it is made of."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Container, Iterator
from functools import lru_cache
from itertools import islice

from htmlql.facts.reading.html.doubles import is_double
from htmlql.facts.reading.html.element import TEXT, Element
from htmlql.facts.reading.html.styling import styling_of
from htmlql.facts.reading.html.tags import HEADING, KINDS, MEDIA, ancestors, breaks_lines, is_unseen
from htmlql.facts.reading.html.text import visible

CONTROLS = ("input", "select", "textarea")
SEPARATORS = "|•·●▪◦"
CONTROL_MARK = "\ufffc"
"""Stands in a line's text for a control."""

_IS_BLANK = re.compile(r"\s*+").fullmatch
_ASIDE_ROLES = frozenset({"tooltip", "navigation", "menu", "menubar", "tablist", "listbox"})
# A bare `tooltip` class is as often on the word that has the tip.
_TIP_CLASS = re.compile(r"(?i)(?:tool-?tips?|popover)[-_]*(?:text|content|body|inner|box|popup|message)")


class TextLine:
    """`text` is as written, white space and all. The part that `nodes[i]` gave begins at `starts[i]`."""

    __slots__ = ("nodes", "picture", "start", "starts", "text")

    def __init__(self, nodes: list[Element], texts: list[str], picture: Element | None) -> None:
        self.nodes = nodes
        self.text = "".join(texts)
        self.start = len(self.text) - len(self.text.lstrip())
        """The offset of the first character that is not white space."""
        self.picture = picture
        """The picture that ends the line, if any."""
        self.starts = [0]
        for text in texts:
            self.starts.append(self.starts[-1] + len(text))

    def index_at(self, offset: int) -> int:
        return bisect_right(self.starts, offset) - 1

    def node_at(self, offset: int) -> Element:
        return self.nodes[self.index_at(offset)]

    def end_of_node(self, offset: int) -> int:
        return self.starts[self.index_at(offset) + 1]

    def starts_node(self, offset: int) -> bool:
        """Whether only white space comes before the offset in its node."""
        return _IS_BLANK(self.text, self.starts[self.index_at(offset)], offset) is not None

    def ends_node(self, end: int) -> bool:
        return _IS_BLANK(self.text, end, self.end_of_node(end - 1)) is not None

    def is_edge(self, offset: int) -> bool:
        """Whether one node ends there, or begins."""
        return self.starts[self.index_at(offset)] == offset

    def break_in(self, start: int, end: int) -> int | None:
        """The first line break in this stretch that shows, as those inside `pre` do."""
        at = self.text.find("\n", start, end)
        return at if at >= 0 and any(each.tag == "pre" for each in ancestors(self.node_at(at))) else None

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
    """Whether it is a menu, a tooltip, or a button beside the words of a heading."""
    attributes, tag = element.attributes, element.tag
    if tag == "nav" or attributes.get("role") in _ASIDE_ROLES or (tag == "button" and _is_tool(element)):
        return True
    return _is_tip_class(attributes.get("class") or "")


def _is_tool(button: Element) -> bool:
    """Whether the button follows a heading's words. One that opens the heading is an accordion's title."""
    path = [button, *islice(ancestors(button), 3)]
    for depth, above in enumerate(path):
        if above.tag in ("dt", "th", "label") or KINDS.get(above.tag) == HEADING:
            return any(map(_follows_text, path[:depth]))
    return False


def _follows_text(node: Element) -> bool:
    before = node.prev
    for _ in range(8):
        if before is None or (not is_unseen(before) and before.text().strip()):
            break
        before = before.prev
    return before is not None


def _is_passed_over(element: Element) -> bool:
    styling = styling_of(element.tag, element.attributes)
    return is_aside(element) or (styling != 0 and is_double(element, styling))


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
                if shows_value(node):
                    nodes.append(node)
                    texts.append(CONTROL_MARK)
            elif KINDS.get(tag) == MEDIA:
                picture = node if nodes else None
            elif not (is_skipped or _is_passed_over(node)):
                entered.append(node)
            node = node.first_child if entered and entered[-1] is node else node.next
        if ends_line and nodes:
            if (line := TextLine(nodes, texts, picture)).text.strip():
                yield line
            nodes, texts, picture = [], [], None
    if nodes and (line := TextLine(nodes, texts, picture)).text.strip():
        yield line


def shows_value(control: Element) -> bool:
    kind = (control.attributes.get("type") or "").lower()
    return kind not in ("hidden", "checkbox", "radio", "submit", "button", "image", "reset")


def text_inside(element: Element) -> str:
    """The element's visible text, on one line."""
    return " ".join(word for line in lines_from(element.first_child) for word in line.text.split())
