"""Penalties for a way whose values look right, but are cut short, struck out or headings."""

from __future__ import annotations

import re
from itertools import pairwise

from htmlql.facts.reading.locators.oll import Node
from htmlql.facts.reading.locators.oll.outline import INLINE
from htmlql.sites.locating.indexed_page import Page
from htmlql.sites.locating.likeness import resemblance
from htmlql.sites.locating.proposals import forms_of
from htmlql.sites.locating.readings import FieldScope, Hit
from htmlql.sites.locating.trimming import cuts_short
from htmlql.sites.locating.ways import Occurrence, Way, is_struck


class Damage:
    """Of one single-valued field. What the examples themselves do is no damage."""

    def __init__(self) -> None:
        self._is_piece = self._is_cell = self._is_struck = self._is_header = False
        self._endings: tuple[str, ...] = ()

    def note_cell(self, cell: str, value: str) -> None:
        """An ending that the user left out of a cell, such as `, Ltd`, is unwanted in other rows too."""
        if ending := re.search(r"(, [^\W\d]{3,}?)s?$", cell.partition(value)[2]):
            self._endings += (ending[1], ending[1] + "s")

    def allow_for(self, scope: FieldScope, place: Occurrence, value: str) -> None:
        self._is_piece |= cuts_short(place.text, value) or _runs_on(scope.page, place.node, value)
        self._is_struck |= _shows_struck(scope.page, place.node, value)
        self._is_header |= _is_column_header(place.node)
        if scope.start and place.text == value:
            self._is_cell |= forms_of(scope.page, place.node, scope.start)[0].tag == "td"

    def of(self, scope: FieldScope, way: Way, reached: list[Hit], values: list[Hit]) -> float:
        if not values:
            is_cell_lost = scope.row is not None and way.cut.keep and any(hit.text for hit in reached)
            return 0.3 * bool(is_cell_lost)
        value, node = values[0]
        if value.endswith(self._endings):
            return 0.5
        if node and not self._is_struck and _shows_struck(scope.page, node, value):
            return 1.0
        if node and not self._is_header and _is_column_header(node):
            return 1.0
        if self._is_cell and node and _cell_has_more(scope.page, node, value):
            return 0.5
        is_cut = bool(way.cut.keep) and cuts_short(reached[0].text, value) and value in reached[0].text
        return 0.5 * (not self._is_piece and (is_cut or bool(node and _runs_on(scope.page, node, value))))


def nesting(members: list[Hit]) -> float:
    """For a list that has members inside one another."""
    nodes = [hit.node for hit in members if hit.node]
    return 0.4 * any(outer.holds(inner) for outer, inner in pairwise(nodes))


def _shows_struck(page: Page, node: Node, value: str) -> bool:
    """Whether the value is, or begins with, a text that is struck out, as an old price is."""
    firsts = (
        text for text in page.inside(node)[:1] if page.words[text] in value or value in page.words[text]
    )
    return any(map(is_struck, firsts))


def _is_column_header(node: Node) -> bool:
    return any(each.attributes.get("role") == "columnheader" for each in [node, *node.ancestors()[:2]])


def _cell_has_more(page: Page, node: Node, value: str) -> bool:
    """Whether its table cell goes on with another such value."""
    cells = [outer for outer in node.ancestors()[:3] if outer.tag == "td"][:1]
    rest = (text for cell in cells for text in page.after(node, 1) if cell.holds(text))
    return any(resemblance(page.words[text].split(", ")[0], value) > 0.8 for text in rest)


def _runs_on(page: Page, node: Node, value: str) -> bool:
    """Whether a figure goes on in the next element, as a price does whose cents are raised."""
    if not value[-1].isdigit():
        return False
    lines = [outer for outer in node.ancestors()[:3] if outer.tag in INLINE][-1:]
    return any(re.search(re.escape(value) + r"[.,]\d", page.search.contents(line)) for line in lines)
