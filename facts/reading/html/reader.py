"""The walk over the markup, which turns elements into a flat run of items."""

from __future__ import annotations

from typing import TYPE_CHECKING, cast

from htmlql.facts.errors import PageError
from htmlql.facts.model.objects import Object
from htmlql.facts.reading.html import blocks, forms, inline, tables
from htmlql.facts.reading.html.element import TEXT, Element
from htmlql.facts.reading.html.labels import ANY_LABEL, NO_LABELS, could_be_label, read_line
from htmlql.facts.reading.html.lines import Join, Piece, line_object, without_colon
from htmlql.facts.reading.html.nesting import too_deep, too_nested
from htmlql.facts.reading.html.nodes import (
    ANCHOR,
    ARTICLE,
    BLOCK,
    BOLD,
    BREAK,
    BUTTON,
    CAPTIONED,
    CONTROL,
    DEFINITIONS,
    EMPHASIS,
    FORM,
    FRAMESET,
    HEADING,
    INLINE,
    KINDS,
    LIST,
    LIST_ITEM,
    MEDIA,
    PREFORMATTED,
    SECTION,
    TABLE,
    UNSEEN,
    Attributes,
    class_role,
    dress_of,
    is_card,
    is_hidden,
    precedes_value,
)
from htmlql.facts.reading.html.outline import LONE, Item, Mark, as_lead, as_record, fold, fold_labels, is_line
from htmlql.facts.reading.html.text import COLONS, clean, join_flowing, join_preformatted

if TYPE_CHECKING:
    from htmlql.facts.reading.html.markup import Markup

_READERS = {
    HEADING: blocks.read_heading,
    TABLE: tables.read_table,
    DEFINITIONS: blocks.read_definitions,
    CAPTIONED: blocks.read_captioned,
    FORM: forms.read_form,
    PREFORMATTED: blocks.read_preformatted,
    FRAMESET: blocks.read_frameset,
}


class Reader:
    """One conversion. Text gathers in `pieces` until its line ends, and lines gather in `items`."""

    def __init__(self, markup: Markup) -> None:
        self.markup = markup
        self.limits = markup.limits
        self.items: list[Item] = []
        self.pieces: list[Piece] = []
        self.dresses: dict[int, int] = {}
        self.dress = 0
        self.allowed = ANY_LABEL
        self.join: Join = join_flowing
        self.one_line = False
        """Inside a heading or `pre`, where blocks leave only a gap."""
        self.gap = " "
        self.in_column_heading = False
        self.in_form = False
        self.taken: dict[int, int] = {}
        """Text nodes that serve as the labels of controls."""
        self.watching = False
        """Whether text must be read through `text_at`."""
        self.lone_labels = 0
        """Grows with each lone label, so that a block can tell that it holds none without looking."""
        self.slots = 0
        self._nesting = 0
        self._walks = 0

    def walk(self, node: Element | None, *, alone: bool = False) -> None:
        """Read `node` and the siblings after it, or with `alone` just `node`, even if it is hidden.

        Wrappers are entered by this loop, not by recursion: unclosed tags nest them by the thousand.
        """
        self._walks += 1
        if self._walks > self.limits.max_depth:
            raise too_deep(self.limits)
        items, pieces, dresses = self.items, self.pieces, self.dresses
        outer_nesting = self._nesting
        room = self.limits.max_nesting - outer_nesting
        watching, one_line = self.watching, self.one_line
        entered: list[tuple[Element, int, Attributes, int, int]] = []
        list_item_starts: list[int] = []
        while True:
            if node is None:
                if not entered:
                    break
                node, kind, attributes, start, before = entered.pop()
                if kind == EMPHASIS:
                    self.dress = before
                elif kind:
                    if pieces:
                        self.end_line()
                    if kind == LIST_ITEM:
                        list_item_starts.pop()
                    if len(items) > start + (kind <= LIST):
                        self._leave_block(node, kind, attributes, start, before)
            elif (tag := node.tag) == TEXT:
                text = self.text_at(node) if watching else node.text_content
                if text and (pieces or not text.isspace()):
                    if self.dress:
                        dresses[len(pieces)] = self.dress
                    pieces.append(text)
            elif (kind := KINDS.get(tag, INLINE)) != UNSEEN:
                attributes = node.attributes
                if attributes:
                    if "style" in attributes or "hidden" in attributes:
                        if is_hidden(attributes) and (entered or not alone):
                            kind = UNSEEN
                        elif kind == INLINE and dress_of(tag, attributes):
                            kind = EMPHASIS
                    is_label = "class" in attributes and class_role(attributes["class"]) == "label"
                    if is_label and kind <= BLOCK and self.read_classed_label(node):
                        kind = UNSEEN
                if kind == UNSEEN:
                    pass
                elif kind >= BREAK:
                    self._nesting = outer_nesting + len(entered) + 1
                    kind = self._read_inline(node, kind, attributes)
                elif kind >= BLOCK:
                    if pieces:
                        self.end_line()
                    if one_line:
                        kind = BLOCK
                    elif kind > SECTION:
                        self._nesting = outer_nesting + len(entered) + 1
                        _READERS[kind](self, node)
                    elif kind == LIST and entered:
                        if list_item_starts and len(items) == list_item_starts[-1] + 1:
                            items[-1:] = as_lead(items[-1])
                        elif entered[-1][1] == LIST and len(items) > entered[-1][3] and is_line(items[-1]):
                            # A list written beside its item is drawn as if it were inside.
                            items[-1:] = as_lead(items[-1])
                            entered.append((node, ARTICLE, attributes, len(items) - 1, self.lone_labels))
                            node = node.first_child
                            continue
                if kind <= SECTION and (child := node.first_child) is not None:
                    if len(entered) >= room:
                        raise too_nested(self.limits)
                    if kind == EMPHASIS:
                        entered.append((node, kind, attributes, 0, self.dress))
                        self.dress |= dress_of(tag, attributes)
                    else:
                        entered.append((node, kind, attributes, len(items), self.lone_labels))
                        if kind == LIST_ITEM:
                            list_item_starts.append(len(items))
                    node = child
                    continue
            node = node.next if entered or not alone else None
        self._nesting = outer_nesting
        self._walks -= 1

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

    def _read_inline(self, node: Element, kind: int, attributes: Attributes) -> int:
        """Returns `INLINE` if the element turns out to be only a wrapper."""
        if kind == ANCHOR:
            if "href" not in attributes:
                return INLINE
            inline.read_link(self, node, attributes)
        elif kind == BREAK:
            if self.pieces:
                self.end_line()
        elif kind == MEDIA:
            if not inline.read_media(self, node, attributes) and node.tag == "object":
                return INLINE
        elif kind == CONTROL:
            forms.read_control(self, node)
        elif kind == BUTTON and not (self.in_form and forms.is_implied(attributes)):
            # A button is a box: its words never run into those beside it.
            if self.pieces:
                self.pieces.append(" ")
            self.walk(node.first_child)
            if self.pieces:
                self.pieces.append(" ")
        return kind

    def _leave_block(self, node: Element, kind: int, attributes: Attributes, start: int, labels: int) -> None:
        items = self.items
        if kind == SECTION:
            items[start:] = fold(items[start:])
        if kind in (LIST_ITEM, ARTICLE) or ("class" in attributes and is_card(node, attributes)):
            items[start:] = as_record(items[start:])
        elif self.lone_labels > labels:
            items[start:] = fold_labels(items[start:])
            self.lone_labels = labels

    def end_line(self) -> None:
        pieces = self.pieces
        if not pieces:
            return
        if self.one_line:
            pieces.append(self.gap)
            return
        first = pieces[0]
        if len(pieces) == 1 and not (
            isinstance(first, str) and (self.dresses or ":" in first or "：" in first)
        ):
            value = self.join(cast("list[str]", pieces)) if isinstance(first, str) else first
            if value:
                self.items.append(value)
        elif found := read_line(pieces, self.dresses, self.allowed, self.join):
            self.items += found
            if isinstance(found[-1], Mark) and found[-1].kind == LONE:
                self.lone_labels += 1
        pieces.clear()
        self.dresses.clear()

    def add_piece(self, piece: Piece, dress: int = 0) -> None:
        if dress := dress | self.dress:
            self.dresses[len(self.pieces)] = dress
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
        if child.next is None and not self.watching and (text := child.text_content) is not None:
            return clean(text)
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
        self.dresses.clear()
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
        return " " if node.mem_id in self.taken else node.text_content

    def sourced(self, text: str, element: Element) -> str:
        """A text that comes from an element's attributes. `origins` overrides this to remember where."""
        return text

    def joiner(self, join: Join) -> Join:
        """Likewise for texts made from pieces."""
        return join
