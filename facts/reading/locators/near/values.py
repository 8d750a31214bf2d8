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
from htmlql.facts.reading.locators.kind import Found
from htmlql.facts.reading.locators.near.controls import shown_in
from htmlql.facts.reading.locators.near.lines import CONTROLS, SEPARATORS, TextLine, is_aside, lines_from
from htmlql.facts.reading.locators.near.nodes import is_same, is_set_off, nearest, path_to, styles_of
from htmlql.facts.reading.locators.near.wordings import TIME_UNIT

_NAME = rf"(?!{TIME_UNIT})[A-ZÀ-ÞА-Я][^\W\d]*+\.?(?: [^\W\d]++){{0,2}}"
_NEXT_LABEL = rf"{_NAME}\s?[:：](?!//)"
_END = re.compile(rf"\s[{SEPARATORS}]\s|(?<=[\d.,;])\s++(?:[-–—/]\s++)?{_NEXT_LABEL}")
_AMOUNT = r"\s*+\d[\d.,/½¼¾\s-]*+"
# What follows `5 kg` is a label if it has a colon, and after `1 hr 5 mins` also if a figure comes next.
_MEASURE = re.compile(
    rf"(?:{_AMOUNT}(?:[a-z]++|{TIME_UNIT})\.?)++(?=\s++(?:[-–—/]\s++)?{_NEXT_LABEL})"
    rf"|(?:{_AMOUNT}{TIME_UNIT})++(?=[\s,;./–-]*+{_NAME}\s*+[:\d])"
)
_SENTENCE_END = re.compile(r"(?<=\w\w)[.!?](?:\s++[A-Z]|\s*+$)|[,;]\s++[a-z]")
_TO_CLOSING_BRACKET = re.compile(r"(?:[^()]++|\([^()]*+\))*+(?=\))")
_SPACE = re.compile(r"\s*")
_IS_FOLDER = re.compile(r"(?<![/:])/[^/]|^/[^/]|^\w+$").search
_IS_LABEL = re.compile(r"\s*[^\W\d][^:：]{0,40}[:：](?:\s|$)").match


def value_end(line: TextLine, start: int, limit: int, label: Element, *, is_prose: bool) -> int:
    """The line's end, or where the next label or a neighbouring element begins."""
    end = _end_by_markup(line, start, line.break_in(start, limit) or limit, label)
    for pattern in (_END, _SENTENCE_END) if is_prose else (_END,):
        ends = pattern.finditer(line.text, start + 1, end)
        end = next((found.start() for found in ends if not _joins_links(line, *found.span())), end)
    before = line.text[max(0, start - 200) : start]
    if before.rfind("(") > before.rfind(")") and (inside := _TO_CLOSING_BRACKET.match(line.text, start, end)):
        end = inside.end()
    if measure := _MEASURE.match(line.text, start, end):
        end = measure.end()
    return start + len(line.text[start:end].rstrip().rstrip(SEPARATORS + ",;/(").rstrip())


def _joins_links(line: TextLine, start: int, end: int) -> bool:
    """Whether the mark stands between links into one folder, as in `Genres: Crime | Thriller`."""
    before = len(line.text[max(0, start - 200) : start].rstrip()) + max(0, start - 200) - 1
    after = _SPACE.match(line.text, end)
    if not after or after.end() == len(line.text) or line.text[start:end].strip() not in SEPARATORS:
        return False
    links = [nearest(path_to(line.node_at(at), None), ("a",)) for at in (before, after.end())]
    folders = {link and (link.attributes.get("href") or "").rstrip("/").rpartition("/")[0] for link in links}
    return len(folders) == 1 and _IS_FOLDER(folders.pop() or "") is not None


def _end_by_markup(line: TextLine, start: int, limit: int, label: Element) -> int:
    holders = {each.mem_id for each in ancestors(label)}
    first = line.node_at(start)
    shared = next(each for each in ancestors(first) if each.mem_id in holders)
    label_styles = styles_of(path_to(label, shared))
    is_distinct = label_styles != styles_of(path_to(first, shared))
    is_label_set_off = is_set_off(path_to(label, shared)) and not is_set_off(path_to(first, shared))
    for node, offset, text in line.parts(start, limit):
        if offset == start or not (initial := text.lstrip()[:1]):
            continue
        path = path_to(node, shared)
        if _runs_into_figure(line, offset, text):
            is_other = True
        elif path[-1].tag == "html":
            # Outside the element that holds the label and its value, only bare text may be the value's unit.
            is_other = node.parent is None or node.parent.mem_id not in holders
        elif label_styles and styles_of(path) == label_styles:
            is_other = (
                initial.isalpha()
                if is_distinct
                else initial.isupper() and not re.match(TIME_UNIT, text.strip())
            )
        elif is_label_set_off and is_set_off(path):
            is_other = initial.isupper()
        else:
            is_other = nearest(path, ("button", *CONTROLS)) is not None
        # A label's colon may stand just outside its element.
        is_label = not initial.islower() and _IS_LABEL(line.text, offset, offset + len(text) + 2)
        if is_other or (is_label and line.text[offset - 1] != "("):
            return offset
    return limit


def _runs_into_figure(line: TextLine, offset: int, text: str) -> bool:
    """`150` and `56%` in elements of their own are two figures. `19` and `99` may be a price's parts."""
    is_touching = line.text[offset - 1].isdigit() and text[0].isdigit()
    is_apart = not is_same(line.node_at(offset - 1).parent, line.node_at(offset).parent)
    return is_touching and is_apart and not re.fullmatch(r"\d{1,3}\s*[$€£]?\s*", text)


class _Excerpt(Reader):
    """Converts only these stretches of lines."""

    def __init__(self, markup: Markup, stretches: Iterable[tuple[TextLine, int, int]]) -> None:
        super().__init__(markup)
        self.filters_text = True
        self._texts: dict[int, str | None] = {}
        """None for a node that is read whole."""
        for line, start, end in stretches:
            for node, offset, text in line.parts(start, end):
                is_whole = line.starts_node(offset) and line.ends_node(offset + len(text))
                self._texts[node.mem_id] = None if is_whole else text

    def text_at(self, node: Element) -> str | None:
        part = self._texts.get(node.mem_id, "")
        return super().text_at(node) if part is None else part

    def add_piece(self, piece: Piece, emphasis: int = 0) -> None:
        """A picture among words is an icon, and a link with no text lies outside the excerpt."""
        is_dropped = isinstance(piece, Attributed) or (isinstance(piece, Link) and piece.label == "")
        if not (is_dropped and self.one_line):
            super().add_piece(piece, emphasis)


def excerpt(markup: Markup, line: TextLine, start: int, end: int, label: Element) -> Object:
    """A stretch of a line, with its links."""
    if (first := line.node_at(start)).tag != TEXT:
        return shown_in(first)
    reader = _Excerpt(markup, [(line, start, end)])
    reader.one_line, reader.allowed = True, NO_LABELS
    holders = {each.mem_id for each in ancestors(label)}
    tops: dict[int, Element] = {}
    for node, _, _ in line.parts(start, end):
        while (
            (above := node.parent) is not None and above.mem_id not in holders and not breaks_lines(above.tag)
        ):
            node = above
        tops[node.mem_id] = node
    for top in tops.values():
        reader.walk(top, alone=True)
    return line_object(reader.pieces, reader.join)


def block(markup: Markup, element: Element) -> Found:
    """A cell or a block, less its tooltips and menus. If it holds only controls, what they show."""
    inner = [each for each in descendants(element) if each.tag != TEXT]
    has_asides = any(map(is_aside, inner))
    if not has_asides and nearest(inner, CONTROLS) is None:
        return Found(element)
    stretches = [(line, 0, len(line.text)) for line in lines_from(element.first_child)]
    shown = [node for line, *span in stretches for node, _, text in line.parts(*span) if text.strip()]
    if shown and all(node.tag in CONTROLS for node in shown):
        return Found(element, (" ".join(filter(None, map(shown_in, shown))),))
    return Found(element, (element_object(_Excerpt(markup, stretches), element),) if has_asides else None)
