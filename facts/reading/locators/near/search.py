"""Finds each place where a wording serves as a label, and the value that goes with it."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cached_property
from itertools import takewhile

from htmlql.facts.model.objects import List, Object
from htmlql.facts.reading.html.element import Element
from htmlql.facts.reading.html.markup import Markup
from htmlql.facts.reading.html.tags import ancestors, breaks_lines
from htmlql.facts.reading.locators.kind import Found
from htmlql.facts.reading.locators.near import controls, layout, values
from htmlql.facts.reading.locators.near.lines import TextLine, lines_from, text_inside
from htmlql.facts.reading.locators.near.nodes import (
    Style,
    has_text,
    is_set_off,
    nearest,
    path_to,
    siblings,
    styles_of,
)
from htmlql.facts.reading.locators.near.shortcut import blocks_that_may_hold
from htmlql.facts.reading.locators.near.tables import Table
from htmlql.facts.reading.locators.near.wordings import LABEL, OPENING, PROSE, Wording, wordings_in


class Search:
    """Searches one page, or one element in it."""

    def __init__(self, markup: Markup, scope: Element) -> None:
        self._markup = markup
        self._scope = scope
        self._tables: dict[int, Table] = {}

    def find(self, wording: str | re.Pattern[str]) -> list[Found]:
        """The values at the places that look most like a label, and at others with the same markup."""
        places = [place for line in self._lines_for(wording) for place in wordings_in(line, wording)]
        found: dict[int, list[Found]] = {}
        styles = set()
        for standing in range(LABEL, PROSE + 1):
            is_settled = bool(found)
            for at, place in enumerate(places):
                if place.standing != standing or (is_settled and _style(place) not in styles):
                    continue
                limit = next((each.start for each in places[at + 1 : at + 2] if _ends(place, each)), None)
                if these := [each for each in self._values(place, limit) if each.value != ("",)]:
                    found[at] = these
                    styles.add(_style(place))
        in_order = (each for at in sorted(found) for each in found[at])
        return list({(each.element and each.element.mem_id, each.key): each for each in in_order}.values())

    def _lines_for(self, wording: str | re.Pattern[str]) -> list[TextLine]:
        blocks = blocks_that_may_hold(self._markup, self._scope, wording)
        return self._all_lines if blocks is None else list(lines_from(self._scope.first_child, blocks))

    @cached_property
    def _all_lines(self) -> list[TextLine]:
        return list(lines_from(self._scope.first_child))

    def _values(self, place: Wording, limit: int | None) -> Iterator[Found]:
        line, scope = place.line, self._scope
        if span := place.figure_before:
            yield _at(line, span[0], " ".join(line.text[slice(*span)].split()))
            return
        if control := controls.labelled_by(self._markup, place, scope):
            yield Found(control, (controls.shown_in(control),))
            return
        is_on_next_line = line.break_in(place.end, place.value_start) is not None
        if is_on_next_line and layout.OPENS_WITH_LABEL(line.text, place.value_start):
            return
        if place.value_start < len(line.text):
            if not (controls.is_in_menu(place, line.node_at(place.value_start)) or controls.is_order(place)):
                yield _at(line, place.value_start, self._stretch(place, line, place.value_start, limit))
            return
        cell = nearest(path_to(line.node_at(place.start), scope), ("td", "th"))
        table = self._table_of(cell) if cell else None
        if cell and table and (column := table.column_under(cell)) is not None:
            yield from column
        elif element := layout.figure_beside(place, scope) or layout.picture_after(place, scope):
            yield values.block(self._markup, element)
        elif following := layout.next_content(place, scope):
            yield from self._following(place, *following, table)

    def _following(
        self, place: Wording, node: Element, line: TextLine, table: Table | None
    ) -> Iterator[Found]:
        if any(breaks_lines(each.tag) for each in path_to(line.node_at(line.start), node.parent)):
            if units := layout.units_after(node):
                yield Found(node, (" ".join(map(text_inside, [node, *units])),), "with units")
            else:
                yield table.value_of(node) if table else values.block(self._markup, node)
            more = takewhile(lambda each: node.tag == each.tag == "dd", siblings(node))
            yield from (values.block(self._markup, each) for each in more if has_text(each))
            return
        lines = [line]
        if place.has_colon or is_set_off(path_to(place.line.node_at(place.start), node.parent)):
            lines += layout.further_lines(line, node.parent)
        parts = [self._stretch(place, each, each.start, None) for each in lines]
        yield _at(line, line.start, parts[0] if len(parts) == 1 else List(parts))

    def _stretch(self, place: Wording, line: TextLine, start: int, limit: int | None) -> Object:
        label = place.line.node_at(place.end - 1)
        is_prose = place.standing == PROSE or (place.standing == OPENING and place.start != place.line.start)
        end = values.value_end(line, start, limit or len(line.text), label, is_prose=is_prose)
        return values.excerpt(self._markup, line, start, end, label) if end > start else ""

    def _table_of(self, cell: Element) -> Table | None:
        """The table around the cell. None if the search is confined to a part of that table."""
        table = nearest([*path_to(cell, self._scope), self._scope], ("table",))
        if table is not None and table.mem_id not in self._tables:
            self._tables[table.mem_id] = Table(self._markup, table)
        return None if table is None else self._tables[table.mem_id]


def _at(line: TextLine, start: int, value: Object) -> Found:
    index = line.index_at(start)
    return Found(line.nodes[index], (value,), f"{start - line.starts[index]:09}")


def _ends(place: Wording, following: Wording) -> bool:
    """Whether the wording's next use ends this one's value."""
    is_as_good = following.has_colon or following.standing <= place.standing
    return following.line is place.line and following.start >= place.value_start and is_as_good


def _style(place: Wording) -> tuple[bool, *tuple[Style, ...]]:
    blocks = [each for each in ancestors(place.line.node_at(place.start)) if breaks_lines(each.tag)]
    return place.start == place.line.start, *styles_of(blocks[:2])
