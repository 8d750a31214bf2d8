"""Markup as locators see it: no comments, no blank text, and rows directly inside their table."""

from __future__ import annotations

from collections.abc import Mapping

from htmlql.facts.reading.html.element import TEXT as TEXT_NODE
from htmlql.facts.reading.html.element import Element
from htmlql.facts.reading.html.text import clean
from htmlql.facts.reading.locators.oll.syntax import TEXT

SECTIONS = frozenset({"thead", "tbody", "tfoot"})
_CODE = frozenset({"script", "style"})
INLINE = frozenset(
    "a abbr b bdi bdo big cite code data del dfn em font i ins kbd label mark nobr q s samp small span "  # noqa: SIM905
    "strike strong sub sup time tt u var wbr".split()
)


def words_of(text: str) -> str:
    """The text without the colon, bullet or separator at its ends. Mere punctuation has no words."""
    return text.strip(" :：|•·*>»›,;-–—") if any(map(str.isalnum, text)) else ""


class Node:
    """An element or a text. What lies inside it has the ranks above `rank`, up to `end`."""

    __slots__ = ("children", "element", "end", "first_piece", "last_piece", "parent", "rank", "tag")

    def __init__(self, element: Element, tag: str, parent: Node | None, rank: int, piece: int) -> None:
        self.element = element
        self.tag = tag
        self.parent = parent
        self.children: list[Node] = []
        self.rank = self.end = rank
        self.first_piece = piece
        self.last_piece = piece + 1

    @property
    def attributes(self) -> Mapping[str, str | None]:
        return {} if self.tag == TEXT else self.element.attributes

    def holds(self, other: Node) -> bool:
        return self.rank <= other.rank <= self.end

    def ancestors(self) -> list[Node]:
        """Nearest first."""
        found = []
        node = self.parent
        while node is not None:
            found.append(node)
            node = node.parent
        return found


class Outline:
    """Everything inside one element, in document order."""

    def __init__(self, start: Element) -> None:
        self.root = Node(start, (start.tag or "").lower(), None, 0, 0)
        self.nodes: list[Node] = []
        """Without the root, and without the text of scripts and styles, which no reader sees."""
        self._pieces: list[str] = []
        self._contents: dict[Node, str] = {}
        self._walk()

    def contents(self, node: Node) -> str:
        """The node's text, with white space folded and a space between blocks."""
        text = self._contents.get(node)
        if text is None:
            if node.tag == TEXT or node.tag in _CODE:
                raw = node.element.text_content if node.tag == TEXT else node.element.text()
            else:
                raw = "".join(self._pieces[node.first_piece : node.last_piece])
            text = self._contents[node] = clean(raw or "")
        return text

    def _walk(self) -> None:
        nodes, pieces = self.nodes, self._pieces
        inside, rank = self.root, 0
        element = inside.element.first_child
        while True:
            if element is None:
                inside.end, inside.last_piece = rank, len(pieces)
                if inside.tag not in INLINE:
                    pieces.append(" ")
                if inside.tag == "table":
                    _lift_rows(inside)
                if inside.parent is None:
                    return
                element, inside = inside.element.next, inside.parent
                continue
            tag = element.tag or "-"
            if tag == TEXT_NODE:
                raw = element.text_content or " "
                if not raw.isspace() and (raw.isascii() or clean(raw)):
                    rank += 1
                    inside.children.append(Node(element, TEXT, inside, rank, len(pieces)))
                    if inside.tag not in _CODE:
                        nodes.append(inside.children[-1])
                if inside.tag not in _CODE:
                    pieces.append(raw)
            elif tag[0].isalpha():
                if tag not in INLINE:
                    pieces.append(" ")
                rank += 1
                # SVG has an element of the name that locators keep for text nodes.
                node = Node(element, "svg:text" if tag == TEXT else tag.lower(), inside, rank, len(pieces))
                inside.children.append(node)
                nodes.append(node)
                inside, element = node, element.first_child
                continue
            element = element.next


def _lift_rows(table: Node) -> None:
    """Make the rows of each section the table's own children. A section still lists its rows."""
    lifted = []
    for child in table.children:
        lifted += child.children if child.tag in SECTIONS else [child]
    for child in lifted:
        child.parent = table
    table.children = lifted
