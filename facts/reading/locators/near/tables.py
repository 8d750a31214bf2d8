"""The values of a wording in a table. Headings and figures are recognised as in the page's object."""

from __future__ import annotations

import re
from itertools import islice

from htmlql.facts.reading.formats.figures import is_figure
from htmlql.facts.reading.html.element import Element
from htmlql.facts.reading.html.grid import Cell, Grid, Layout, Row, row_groups, with_signs
from htmlql.facts.reading.html.headings import guessed_headings, lay_out
from htmlql.facts.reading.html.markup import Markup
from htmlql.facts.reading.html.reader import Reader
from htmlql.facts.reading.locators.kind import Found
from htmlql.facts.reading.locators.near.lines import lines_from, text_inside
from htmlql.facts.reading.locators.near.nodes import Style, has_text, path_to, styles_of
from htmlql.facts.reading.locators.near.values import block

_COULD_BE_HEADING = re.compile(r"[^\W\d][^\d:：]{0,40}|#").fullmatch
_ROWS_JUDGED = 12


class Table:
    def __init__(self, markup: Markup, element: Element) -> None:
        self._markup = markup
        self._reader = Reader(markup)
        layout = lay_out(self._reader, row_groups(element))
        if not layout.headings and layout.grid.width > 2:
            layout = guessed_headings(self._reader, layout.grid) or layout
        if not layout.headings:
            layout = _plain_headings(layout.grid) or layout
        self._headings: dict[int, tuple[int, Cell]] = {}
        self._cells: dict[int, Cell] = {}
        self._columns: dict[tuple[int, int], list[tuple[int, Cell]]] = {}
        for number, part in enumerate((layout, *layout.later)):
            for row in part.headings:
                for cell in row:
                    self._headings.setdefault(cell.node.mem_id, (number, cell))
            body = (row for row in part.body if not part.grid.is_across(row))
            cells = {cell.node.mem_id: cell for row in body for cell in row}
            self._cells.update(cells)
            for order, cell in enumerate(cells.values()):
                self._columns.setdefault((number, cell.column), []).append((order, cell))

    def column_under(self, element: Element) -> list[Found] | None:
        """The cells under a heading. None if the element heads no column."""
        if element.mem_id not in self._headings:
            return None
        part, head = self._headings[element.mem_id]
        name, columns = text_inside(element), range(head.column, head.column + head.columns)
        under = sorted(each for column in columns for each in self._columns.get((part, column), ()))
        cells = (cell for _, cell in under if has_text(cell.node))
        # A long table repeats its headings.
        return [self._signed(cell) for cell in cells if not (cell.is_th and text_inside(cell.node) == name)]

    def value_of(self, element: Element) -> Found:
        cell = self._cells.get(element.mem_id)
        return self._signed(cell) if cell else block(self._markup, element)

    def _signed(self, cell: Cell) -> Found:
        """The cell's value, with the `$` and `)` that financial statements put in cells beside it."""
        found = block(self._markup, cell.node)
        (figure,) = found.value or (self._markup.content(cell.node),)
        return Found(cell.node, (with_signs(self._reader, cell, figure),))


def _plain_headings(grid: Grid) -> Layout | None:
    """A first row of words that look alike, unless the table could as well be labels beside values."""
    filled = ((at, [cell for cell in row if has_text(cell.node)]) for at, row in enumerate(grid.rows))
    rows = list(islice(((at, row) for at, row in filled if len(row) > 1), _ROWS_JUDGED))
    if len(rows) < 2 or not all(_COULD_BE_HEADING(text_inside(cell.node)) for cell in rows[0][1]):
        return None
    (at, first), body = rows[0], [row for _, row in rows[1:]]
    looks = set(map(_look, first))
    if len(looks) > 1 or max(map(len, body)) > len(first) + 1 or 2 * len(body[0]) <= len(first):
        return None
    is_set_apart = len(body) > 1 and looks.isdisjoint(_look(cell) for row in body for cell in row)
    if is_set_apart or not _could_be_pairs(first, body):
        return Layout(grid, [], [grid.rows[at]], grid.rows[at + 1 :])
    return None


def _look(cell: Cell) -> tuple[str | None, *tuple[Style, ...]]:
    line, row = next(lines_from(cell.node.first_child)), cell.node.parent
    colour = cell.node.attributes.get("bgcolor") or (row.attributes.get("bgcolor") if row else None)
    path = path_to(line.node_at(line.start), row)
    return colour, *styles_of([each for each in path if each.tag != "div"])


def _could_be_pairs(first: Row, body: list[Row]) -> bool:
    """Labels stand in every other column, and are words that do not repeat."""
    labels = [text_inside(cell.node) for row in body for cell in row[::2]]
    if len(first) % 2 or len(set(labels)) < len(labels) or all(label[0].isdigit() for label in labels):
        return False
    if len(first) > 2:
        return len(body) < 3 or not any(map(is_figure, labels)) and _has_mixed_values(body)
    return len(body) < 3 or not all(is_figure(text_inside(row[1].node)) for row in body)


def _has_mixed_values(body: list[Row]) -> bool:
    """Under a heading, either all cells have digits or none has."""
    return len({re.search(r"\d", text_inside(row[1].node)) is None for row in body}) > 1
