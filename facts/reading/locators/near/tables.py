"""A wording in a table, whose headings and figures are told as the converter tells them."""

from __future__ import annotations

from htmlql.facts.reading.html.element import Element
from htmlql.facts.reading.html.grid import Cell, row_groups, with_signs
from htmlql.facts.reading.html.headings import guessed_headings, lay_out
from htmlql.facts.reading.html.markup import Markup
from htmlql.facts.reading.html.reader import Reader
from htmlql.facts.reading.locators.kind import Found
from htmlql.facts.reading.locators.near.lines import text_inside
from htmlql.facts.reading.locators.near.nodes import has_text
from htmlql.facts.reading.locators.near.values import block


class Table:
    def __init__(self, markup: Markup, element: Element) -> None:
        self._markup = markup
        self._reader = Reader(markup)
        layout = lay_out(self._reader, row_groups(element))
        if not layout.headings and layout.grid.width > 2:
            layout = guessed_headings(self._reader, layout.grid) or layout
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
        """None if the cell heads no column."""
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
        """A statement has a figure's `$` and `)` in cells of their own."""
        found = block(self._markup, cell.node)
        (figure,) = found.value or (self._markup.content(cell.node),)
        return Found(cell.node, (with_signs(self._reader, cell, figure),))
