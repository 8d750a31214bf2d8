"""The walk over the markup, which turns elements into a flat run of items."""

from __future__ import annotations

from htmlql.facts.reading.html import blocks, forms, inline, tables
from htmlql.facts.reading.html.base_reader import BaseReader
from htmlql.facts.reading.html.doubles import is_double
from htmlql.facts.reading.html.element import TEXT, Element
from htmlql.facts.reading.html.nesting import too_deep, too_nested
from htmlql.facts.reading.html.outline import LONE, Mark, as_lead, as_record, fold, fold_labels, is_line
from htmlql.facts.reading.html.prose import end_lead_in
from htmlql.facts.reading.html.styled_text import raise_digits, set_apart, starts_box, strike
from htmlql.facts.reading.html.styling import (
    LABEL,
    RAISED,
    SPOKEN,
    STRUCK,
    TAG_STYLINGS,
    UNSPOKEN,
    class_styling,
    inline_styling,
    is_unspoken,
)
from htmlql.facts.reading.html.tags import (
    ANCHOR,
    ARTICLE,
    BLOCK,
    BLOCK_KINDS,
    BREAK,
    BUTTON,
    CAPTIONED,
    CONTROL,
    DEFINITIONS,
    EMPHASIS,
    ENTERED_KINDS,
    FORM,
    FRAMESET,
    GROUP_KINDS,
    HEADING,
    IN_LINE_KINDS,
    INLINE,
    KINDS,
    LIST,
    LIST_ITEM,
    MEDIA,
    PREFORMATTED,
    SECTION,
    TABLE,
    UNSEEN,
    WRAPPER_KINDS,
    Attributes,
    emphasis_of,
    is_card,
    is_hidden,
)

_READERS = {
    HEADING: blocks.read_heading,
    TABLE: tables.read_table,
    DEFINITIONS: blocks.read_definitions,
    CAPTIONED: blocks.read_captioned,
    FORM: forms.read_form,
    PREFORMATTED: blocks.read_preformatted,
    FRAMESET: blocks.read_frameset,
}


class Reader(BaseReader):
    _nesting = 0
    _walks = 0

    def walk(self, node: Element | None, *, alone: bool = False) -> None:
        """Wrappers are entered by this loop, not by recursion: unclosed tags nest them by the thousand."""
        self._walks += 1
        if self._walks > self.limits.max_depth:
            raise too_deep(self.limits)
        items, pieces, emphases = self.items, self.pieces, self.emphases
        outer_nesting = self._nesting
        levels_left = self.limits.max_nesting - outer_nesting
        filters_text = outer_filters_text = self.filters_text
        one_line = self.one_line
        # Each open element, with its kind, its attributes, where its items start, and the emphasis (for
        # `EMPHASIS`) or else the count of lone labels from before it.
        entered: list[tuple[Element, int, Attributes, int, int]] = []
        list_item_starts: list[int] = []
        while True:
            if node is None:
                if not entered:
                    break
                node, kind, attributes, start, before = entered.pop()
                if kind == EMPHASIS:
                    self.emphasis = before
                elif kind != INLINE:
                    if pieces:
                        self.end_line()
                    if kind == LIST_ITEM:
                        list_item_starts.pop()
                    added = len(items) - start
                    if added > 1 or (added == 1 and kind in GROUP_KINDS):
                        self._leave_block(node, kind, attributes, start, before)
                    elif added and self.lone_labels > before and (entered or not alone) and node.tag == "p":
                        label = items[-1]
                        if isinstance(label, Mark) and label.kind == LONE and label.joint != " ":
                            node = end_lead_in(self, node, label)
            elif (tag := node.tag) == TEXT:
                text = self.text_at(node) if filters_text else node.text_content
                if text and (pieces or not text.isspace()):
                    if self.emphasis:
                        emphases[len(pieces)] = self.emphasis
                    pieces.append(text)
            elif (kind := KINDS.get(tag, INLINE)) != UNSEEN:
                attributes = node.attributes
                styling = TAG_STYLINGS[tag] if tag in TAG_STYLINGS else 0  # noqa: SIM401 (`get` is slower)
                if attributes:
                    if "style" in attributes or "hidden" in attributes:
                        if is_hidden(attributes) and (entered or not alone):
                            kind = UNSEEN
                        elif kind == INLINE and emphasis_of(tag, attributes):
                            kind = EMPHASIS
                        styling |= inline_styling(attributes.get("style"))
                    if "class" in attributes:
                        styling |= class_styling(attributes["class"])
                        if pieces and tag == "span" and kind != UNSEEN and starts_box(pieces[-1], node):
                            pieces.append(" ")
                    if "aria-hidden" in attributes and is_unspoken(attributes):
                        styling |= UNSPOKEN
                if styling and kind != UNSEEN:
                    kind = self._read_styled(node, kind, styling, is_alone=alone and not entered)
                    filters_text = self.filters_text
                if kind == UNSEEN:
                    pass
                elif kind in IN_LINE_KINDS:
                    self._nesting = outer_nesting + len(entered) + 1
                    kind = self._read_inline(node, kind, attributes)
                elif kind in BLOCK_KINDS:
                    if pieces:
                        self.end_line()
                    if one_line:
                        kind = BLOCK
                    elif kind in _READERS:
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
                if kind in ENTERED_KINDS and (child := node.first_child) is not None:
                    if len(entered) >= levels_left:
                        raise too_nested(self.limits)
                    if kind == EMPHASIS:
                        entered.append((node, kind, attributes, 0, self.emphasis))
                        self.emphasis |= emphasis_of(tag, attributes)
                    else:
                        entered.append((node, kind, attributes, len(items), self.lone_labels))
                        if kind == LIST_ITEM:
                            list_item_starts.append(len(items))
                    node = child
                    continue
            node = node.next if entered or not alone else None
        self._nesting = outer_nesting
        self.filters_text = outer_filters_text
        self._walks -= 1

    def _read_styled(self, node: Element, kind: int, styling: int, *, is_alone: bool) -> int:
        """Returns `UNSEEN` if nothing of the element is left to read."""
        if not is_alone and is_double(node, styling):
            return UNSEEN
        if styling & LABEL and kind in WRAPPER_KINDS and self.read_classed_label(node):
            return UNSEEN
        if styling & STRUCK:
            strike(self, node)
        elif styling & RAISED and kind in (INLINE, EMPHASIS):
            raise_digits(self, node)
        elif styling & SPOKEN and kind == INLINE:
            set_apart(self, node)
        return kind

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
        """Folds the items from `start` on. `labels` is the count of lone labels from before the block."""
        items = self.items
        if kind == SECTION:
            items[start:] = fold(items[start:])
        if kind in (LIST_ITEM, ARTICLE) or ("class" in attributes and is_card(node, attributes)):
            items[start:] = as_record(items[start:])
        elif self.lone_labels > labels:
            items[start:] = fold_labels(items[start:])
            self.lone_labels = labels
