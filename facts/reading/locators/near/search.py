"""Finds each place where a wording serves as a label, and the value that goes with it."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import takewhile

from htmlql.facts.reading.html.element import TEXT, Element
from htmlql.facts.reading.html.grid import Grid
from htmlql.facts.reading.html.markup import Markup
from htmlql.facts.reading.html.tags import ancestors, breaks_lines
from htmlql.facts.reading.locators.kind import Found
from htmlql.facts.reading.locators.near import layout, values
from htmlql.facts.reading.locators.near.lines import TextLine, lines_from
from htmlql.facts.reading.locators.near.wordings import LABEL, PROSE, Wording, wordings_in


class Search:
    """Of one page, or of one element in it."""

    def __init__(self, markup: Markup, scope: Element) -> None:
        self._markup = markup
        self._scope = scope
        self._lines: list[TextLine] | None = None
        self._grids: dict[int, Grid] = {}

    def find(self, wording: str | re.Pattern[str]) -> list[Found]:
        """Where the wording is a label, its uses in prose do not count, unless they are marked up alike."""
        places = [place for line in self._lines_with(wording) for place in wordings_in(line, wording)]
        found: dict[int, list[Found]] = {}
        styles = set()
        for standing in range(LABEL, PROSE + 1):
            is_settled = bool(found)
            for index, place in enumerate(places):
                if place.standing != standing or (is_settled and _style(place) not in styles):
                    continue
                if these := list(self._values(place)):
                    found[index] = these
                    styles.add(_style(place))
        unique = {
            (each.element and each.element.mem_id, each.key): each
            for at in sorted(found)
            for each in found[at]
        }
        return list(unique.values())

    def _lines_with(self, wording: str | re.Pattern[str]) -> list[TextLine]:
        if self._lines is None:
            self._lines = list(lines_from(self._scope.first_child))
        return self._lines

    def _values(self, place: Wording) -> Iterator[Found]:
        line, scope = place.line, self._scope
        if place.value_start < len(line.text):
            yield from self._in_line(place, line, place.value_start)
        elif (cells := layout.column_under(self._markup, place, scope, self._grids)) is not None:
            yield from map(self._block, cells)
        elif figure := layout.figure_beside(place, scope):
            yield self._block(figure)
        elif picture := _picture_after(place):
            yield Found(picture)
        elif following := layout.next_content(place, scope):
            node, line = following
            is_block = line is place.line or any(
                breaks_lines(each.tag) for each in layout.path_to(line.node_at(line.start), node.parent)
            )
            if not is_block:
                yield from self._in_line(place, line, line.start)
            else:
                yield self._block(node)
            if node.tag == "dd":
                more = takewhile(lambda each: each.tag == "dd", layout.siblings(node))
                yield from map(self._block, filter(layout.has_text, more))

    def _in_line(self, place: Wording, line: TextLine, start: int) -> Iterator[Found]:
        label = place.line.node_at(place.end - 1)
        end = values.value_end(line, start, label, is_prose=place.standing == PROSE)
        if end > start and (value := values.excerpt(self._markup, line, start, end, label)) != "":
            index = line.index_at(start)
            yield Found(line.nodes[index], (value,), f"{start - line.starts[index]:09}")

    def _block(self, element: Element) -> Found:
        return Found(element, values.without_asides(self._markup, element))


def _style(place: Wording) -> tuple[object, ...]:
    """The markup of the wording's block. A bare `p` or `div` says too little to be like another."""
    node = place.line.node_at(place.start)
    block = next((each for each in ancestors(node) if breaks_lines(each.tag)), node)
    style = layout.style_of(block)
    return (
        (*style, place.start == place.line.start) if style[1] else (block.mem_id, place.start, id(place.line))
    )


def _picture_after(place: Wording) -> Element | None:
    """As in `Rating: <img alt="4 stars">`. In a label's own cell, a picture is only an icon."""
    picture = place.line.picture
    if picture is None or picture.tag == TEXT or not place.has_colon:
        return None
    block = next((each for each in ancestors(picture) if breaks_lines(each.tag)), picture)
    is_icon = block.tag in layout.CELLS and next(layout.siblings(block), None) is not None
    return picture if (picture.attributes.get("alt") or "").strip() and not is_icon else None
