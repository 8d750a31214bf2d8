"""How far a value reaches in its line, and the object that it is."""

from __future__ import annotations

import re
from collections.abc import Iterable

from htmlql.facts.model.objects import Attributed, Link, Object
from htmlql.facts.reading.html.convert import element_object
from htmlql.facts.reading.html.element import TEXT, Element
from htmlql.facts.reading.html.labels import NO_LABELS
from htmlql.facts.reading.html.lines import Piece, line_object
from htmlql.facts.reading.html.markup import Markup
from htmlql.facts.reading.html.reader import Reader
from htmlql.facts.reading.html.tags import ancestors, breaks_lines, descendants
from htmlql.facts.reading.locators.near.layout import is_set_off, path_to, style_of
from htmlql.facts.reading.locators.near.lines import OBJECT, SEPARATORS, TextLine, is_aside, lines_from

_NEXT_LABEL = r"[A-ZÀ-Þ][^\W\d]*\.?(?: [^\W\d]+){0,2}\s?[:：](?!//)"
_END = re.compile(rf"\s[{SEPARATORS}]\s|[,;]\s+{_NEXT_LABEL}|(?<=[\d.])\s+{_NEXT_LABEL}")
_END_OF_MEASURE = re.compile(rf"(?:[\d.,/½¼¾ -]++[a-z]++\.?\s*?)++(?=\s+{_NEXT_LABEL})")
_IS_LABEL = re.compile(r"\s*[^\W\d][^:：]{0,40}[:：](?:\s|$)").match
_SENTENCE_END = re.compile(r"(?<=\w\w)[.!?](?:\s+[A-Z]|\s*$)|[,;]\s+[a-z]|\)")


def value_end(line: TextLine, start: int, label: Element, *, is_prose: bool = False) -> int:
    """The line's end, or where the next label or a neighbouring element begins."""
    own = path_to(label, None)
    holders = {each.mem_id for each in own}
    first = path_to(line.node_at(start), None)
    shared = next(each for each in first if each.mem_id in holders and each.tag != TEXT)
    label_styles = list(map(style_of, path_to(label, shared)[1:]))
    value_styles = list(map(style_of, path_to(first[0], shared)[1:]))
    is_distinct = label_styles != value_styles or is_set_off(path_to(label, shared))
    end = len(line.text)
    for node, offset, text in line.parts(start, end):
        if offset == start or not text.strip():
            continue
        path = path_to(node, shared)
        if path[-1].tag == "html":
            # It is outside the element that holds the label and its value. Bare text may be the value's unit.
            is_other = node.parent is None or node.parent.mem_id not in holders
        else:
            is_like_label = bool(label_styles) and list(map(style_of, path[1:])) == label_styles
            is_other = is_like_label and (
                text.lstrip()[0].isupper() if not is_distinct else text.strip()[0].isalpha()
            )
            is_other = is_other or (len(path) > 1 and path[-1].tag == "button")
        if (
            is_other
            or text == OBJECT
            or (line.text[offset - 1 : offset] != "(" and _is_own_label(line, offset, text))
        ):
            end = offset
            break
    cuts = [found.start() for found in [_END.search(line.text, start + 1, end)] if found]
    cuts += [found.end() for found in [_END_OF_MEASURE.match(line.text, start, end)] if found]
    cuts += [
        found.start() for found in [is_prose and _SENTENCE_END.search(line.text, start + 1, end)] if found
    ]
    end = min(cuts, default=end)
    return start + len(line.text[start:end].rstrip().rstrip(SEPARATORS + ",;/(").rstrip())


def _is_own_label(line: TextLine, offset: int, text: str) -> bool:
    """Whether this node's text opens with a label, or is one whose colon stands just outside."""
    return bool(_IS_LABEL(line.text, offset, offset + len(text) + 2)) and not text.lstrip()[0].islower()


class _Excerpt(Reader):
    """Converts only the texts that it is given."""

    def __init__(self, markup: Markup, texts: Iterable[tuple[Element, int, str]]) -> None:
        super().__init__(markup)
        self._texts = {node.mem_id: text for node, _, text in texts}
        self.filters_text = True

    def text_at(self, node: Element) -> str | None:
        return super().text_at(node) and self._texts.get(node.mem_id, "")

    def add_piece(self, piece: Piece, emphasis: int = 0) -> None:
        """A picture among words is an icon, and a link with no text lies outside the excerpt."""
        is_dropped = isinstance(piece, Attributed) or (isinstance(piece, Link) and piece.label == "")
        if not (is_dropped and self.one_line):
            super().add_piece(piece, emphasis)


def excerpt(markup: Markup, line: TextLine, start: int, end: int, label: Element) -> Object:
    """A stretch of a line, with its links."""
    parts = list(line.parts(start, end))
    if parts[0][2] == OBJECT and parts[0][0].tag != TEXT:
        return markup.content(parts[0][0])
    reader = _Excerpt(markup, parts)
    reader.one_line, reader.allowed = True, NO_LABELS
    holders = {each.mem_id for each in ancestors(label)}
    tops: dict[int, Element] = {}
    for node, _, _ in parts:
        while (
            node.parent is not None
            and node.parent.mem_id not in holders
            and not breaks_lines(node.parent.tag)
        ):
            node = node.parent
        tops[node.mem_id] = node
    for top in tops.values():
        reader.walk(top, alone=True)
    return line_object(reader.pieces, reader.join)


def without_asides(markup: Markup, block: Element) -> tuple[Object] | None:
    """The block's object less its tooltips and menus, or None if it has none."""
    if not any(each.tag != TEXT and is_aside(each) for each in descendants(block)):
        return None
    parts = (part for line in lines_from(block.first_child) for part in line.parts(0, len(line.text)))
    return (element_object(_Excerpt(markup, parts), block),)
