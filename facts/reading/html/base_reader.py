"""The state of one conversion, which the walk in `reader.py` shares with the readers of each element."""

from __future__ import annotations

from abc import ABC, abstractmethod
from typing import cast

from htmlql.facts.errors import PageError
from htmlql.facts.model.objects import Object
from htmlql.facts.reading.html.controls import ReadablePage
from htmlql.facts.reading.html.element import Element
from htmlql.facts.reading.html.labels import ANY_LABEL, NO_LABELS, could_be_label, read_line
from htmlql.facts.reading.html.lines import Join, Piece, line_object, without_colon
from htmlql.facts.reading.html.outline import LONE, Item, Mark
from htmlql.facts.reading.html.tags import BLOCK, BOLD, KINDS, precedes_value
from htmlql.facts.reading.html.text import COLONS, clean, join_flowing, join_preformatted


class BaseReader(ABC):
    """One conversion. Text gathers in `pieces` until its line ends, and lines gather in `items`."""

    def __init__(self, markup: ReadablePage) -> None:
        self.markup = markup
        self.limits = markup.limits
        self.items: list[Item] = []
        self.pieces: list[Piece] = []
        self.pieces_before_link: list[Piece] = []
        """Inside a link, whose label has pieces of its own: those of the line around it."""
        self.emphases: dict[int, int] = {}
        """The emphasis of each piece that has any, by its index."""
        self.emphasis = 0
        self.allowed = ANY_LABEL
        """The least sure form of label that counts here. See `labels.py`."""
        self.join: Join = join_flowing
        self.one_line = False
        """Inside a heading or `pre`, where blocks leave only a gap."""
        self.gap = " "
        self.in_column_heading = False
        self.in_form = False
        self.taken: dict[int, int] = {}
        """Text nodes that are left out, mostly because they label a control: then with its `mem_id`."""
        self.rewritten: dict[int, str] = {}
        """Text nodes that are read as another text, or with a mark."""
        self.inside_struck: set[int] = set()
        self.filters_text = False
        """Whether text must be read through `text_at`."""
        self.lone_labels = 0
        """Grows with each lone label, so that a block can tell that it holds none without looking."""
        self.slots = 0
        """How many cells the current table has filled, for `use_slots`."""

    @abstractmethod
    def walk(self, node: Element | None, *, alone: bool = False) -> None:
        """Read `node` and the siblings after it, or with `alone` just `node`, even if it is hidden."""

    def read_classed_label(self, node: Element) -> bool:
        """Read an element that only its class marks as a label, as if it were bold and had a colon."""
        if self.allowed != ANY_LABEL or not precedes_value(node):
            return False
        text = self.text_at(cast(Element, node.first_child)) or ""
        name = clean(text)
        if not could_be_label(name) or any(colon in name for colon in COLONS):
            return False
        self.end_line()
        self.add_piece(text, BOLD)
        self.add_piece(":", BOLD)
        if KINDS.get(node.tag) == BLOCK:
            self.end_line()
        return True

    def end_line(self) -> None:
        pieces = self.pieces
        if not pieces:
            return
        if self.one_line:
            pieces.append(self.gap)
            return
        first = pieces[0]
        if len(pieces) == 1 and not (
            isinstance(first, str) and (self.emphases or ":" in first or "：" in first)
        ):
            value = self.join(cast("list[str]", pieces)) if isinstance(first, str) else first
            if value:
                self.items.append(value)
        elif found := read_line(pieces, self.emphases, self.allowed, self.join):
            self.items += found
            if isinstance(found[-1], Mark) and found[-1].kind == LONE:
                self.lone_labels += 1
        pieces.clear()
        self.emphases.clear()

    def add_piece(self, piece: Piece, emphasis: int = 0) -> None:
        if emphasis := emphasis | self.emphasis:
            self.emphases[len(self.pieces)] = emphasis
        self.pieces.append(piece)

    def contents(self, element: Element) -> list[Item]:
        """The items inside a block, not yet folded."""
        start = len(self.items)
        self.walk(element.first_child)
        return self.take(start)

    def take(self, start: int) -> list[Item]:
        """End the line, and remove the items from `start` on."""
        self.end_line()
        taken = self.items[start:]
        del self.items[start:]
        return taken

    def only_text(self, element: Element) -> str | None:
        """The text of an element that holds nothing else, as most cells do."""
        child = element.first_child
        if child is None:
            return ""
        if child.next is None and not self.filters_text and (text := child.text_content) is not None:
            return " ".join(text.split()) if text.isascii() else clean(text)
        return None

    def single_line(self, element: Element, *, preformatted: bool = False) -> Object:
        """All that is inside a block as one line, in which no label is sought."""
        if not preformatted and (text := self.only_text(element)) is not None:
            return text
        outer = self.allowed, self.join, self.gap
        if preformatted:
            self.join, self.gap = self.joiner(join_preformatted), "\n"
        self.one_line, self.allowed = True, NO_LABELS
        self.walk(element.first_child)
        value = line_object(self.pieces, self.join)
        self.pieces.clear()
        self.emphases.clear()
        self.one_line = False
        self.allowed, self.join, self.gap = outer
        return value

    def title(self, element: Element) -> tuple[Object, str]:
        """An element that names something, less a final colon, and the joint that a reader sees after it."""
        whole = self.single_line(element)
        name = without_colon(whole)
        return name, " " if name is whole else ": "

    def use_slots(self, count: int) -> None:
        """Count cells and their repeats, which can multiply a small page into a huge object."""
        self.slots += count
        if self.slots > self.limits.max_slots:
            raise PageError(
                f"a table or a list of terms fills over {self.limits.max_slots:,} slots (see --max-slots)"
            )

    def text_at(self, node: Element) -> str | None:
        key = node.mem_id
        return " " if key in self.taken else self.rewritten.get(key) or node.text_content

    def rewrite(self, node: Element, text: str) -> None:
        self.rewritten[node.mem_id] = text
        self.filters_text = True

    def sourced(self, text: str, element: Element) -> str:
        """A text that comes from an element's attributes. `origins` overrides this to remember where."""
        return text

    def joiner(self, join: Join) -> Join:
        """How pieces become a text. `origins` overrides this too."""
        return join
