"""The headings and rows of what a reader takes for one table, where the markup keeps them apart."""

from __future__ import annotations

from htmlql.facts.reading.html.base_reader import BaseReader
from htmlql.facts.reading.html.element import Element
from htmlql.facts.reading.html.grid import Grid, Layout, row_groups
from htmlql.facts.reading.html.headings import lay_out
from htmlql.facts.reading.html.tags import is_hidden


def table_layout(reader: BaseReader, table: Element, previous: Element | None) -> Layout:
    """`table` may be any element with a table's role. `previous` is the one just before it, if any."""
    groups = row_groups(table) if table.tag == "table" else [table]
    layout = lay_out(reader, groups)
    if layout.headings or not layout.body:
        return layout
    for head in _hidden_head(table), _fixed_head(reader, previous):
        # A fixed head may have one more cell, above the scroll bar.
        fits = head and Grid(reader, head).width - layout.grid.width in (0, 1)
        if fits and (joined := lay_out(reader, head + groups)).headings:
            return joined
    first, *others = layout.body
    if others and len(first) > 1 and _is_all_th(layout.grid):
        return Layout(layout.grid, [], [first], others)
    return layout


def _hidden_head(table: Element) -> list[Element]:
    node = table.first_child
    while node is not None and node.tag != "thead":
        node = node.next
    return [node] if node is not None and is_hidden(node.attributes) else []


def _fixed_head(reader: BaseReader, table: Element | None) -> list[Element]:
    """A table of headings alone, which stays in view while the next one scrolls."""
    if table is None or table.tag != "table":
        return []
    groups = row_groups(table)
    grid = Grid(reader, groups)
    is_head = len(grid.rows) == grid.rows_in_thead or (len(grid.rows) == 1 and _is_all_th(grid))
    return groups if is_head and not reader.markup.select(table, "table") else []


def _is_all_th(grid: Grid) -> bool:
    return all(cell.is_th for row in grid.rows for cell in row)
