"""A table's cells on the grid of the HTML standard, and which rows are its column headings."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import TypeAlias

from htmlql.facts.reading.html.base_reader import BaseReader
from htmlql.facts.reading.html.element import TEXT, Element
from htmlql.facts.reading.html.tags import (
    ANCHOR,
    BLOCK_KINDS,
    BOLD,
    CONTROL,
    KINDS,
    MEDIA,
    TABLE,
    UNSEEN,
    children,
    class_role,
    emphasis_of,
    is_hidden,
)
from htmlql.facts.reading.html.text import COLONS

EMPTY, PICTURE, HEADING, PLAIN = range(4)
"""How a cell looks. `HEADING` is a `th` or a wholly bold cell."""

_MOST_COLUMNS, _MOST_ROWS = 1000, 65534
_SPAN = re.compile(r"\s*\+?0*(\d{1,9})", re.ASCII).match


class Cell:
    __slots__ = ("column", "columns", "is_th", "node", "rows")

    def __init__(self, node: Element, is_th: bool) -> None:
        self.node = node
        self.is_th = is_th
        self.column = 0
        self.columns = 1
        self.rows = 1


Row: TypeAlias = list[Cell]


def row_groups(table: Element) -> list[Element]:
    """As a browser draws them: the first `thead` on top, and the first `tfoot` last."""
    groups = [child for child in children(table) if child.tag in ("thead", "tbody", "tfoot")]
    if len(groups) > 1:
        tags = [group.tag for group in groups]
        moved = {tags.index(tag): place for tag, place in (("thead", -1), ("tfoot", 1)) if tag in tags}
        groups = [
            groups[index] for index in sorted(range(len(groups)), key=lambda index: moved.get(index, 0))
        ]
    return groups


def rows_of(group: Element) -> Iterator[Row]:
    """Each row's own cells. A `tr` is a group of one row."""
    if group.tag == "tr":
        yield cells_of(group)
        return
    row = group.first_child
    while row is not None:
        if row.tag == "tr" and not is_hidden(row.attributes):
            yield cells_of(row)
        row = row.next


def cells_of(row: Element) -> Row:
    cells = []
    node = row.first_child
    while node is not None:
        tag = node.tag
        if tag == "td" or tag == "th":
            attributes = node.attributes
            if not attributes:
                cells.append(Cell(node, tag == "th"))
            elif not is_hidden(attributes):
                cell = Cell(node, tag == "th")
                if "colspan" in attributes:
                    cell.columns = min(_span(attributes["colspan"]) or 1, _MOST_COLUMNS)
                if "rowspan" in attributes:
                    cell.rows = min(_span(attributes["rowspan"]) or _MOST_ROWS, _MOST_ROWS)
                cells.append(cell)
        node = node.next
    return cells


def _span(written: str | None) -> int:
    number = _SPAN(written or "")
    return int(number[1]) if number else 1


class Grid:
    """Each of `rows` has the cells that cover it, from left to right, those from rows above included."""

    def __init__(self, reader: BaseReader, groups: list[Element]) -> None:
        self.rows: list[Row] = []
        self.rows_in_thead = 0
        self.width = 0
        for group in groups:
            self._lay_out(reader, rows_of(group))
            if group is groups[0] and group.tag == "thead":
                self.rows_in_thead = len(self.rows)
        # Columns in which no cell starts have no width: `colspan=99` means "to the end".
        for row in self.rows:
            last = row[-1]
            if last.columns > 1:
                last.columns = min(last.columns, self.width - last.column)

    def _lay_out(self, reader: BaseReader, rows: Iterator[Row]) -> None:
        hanging: list[tuple[Cell, int]] = []
        for number, own in enumerate(rows):
            above = [cell for cell, _ in hanging] if hanging else ()
            row: Row = []
            column = passed = 0
            for cell in own:
                while passed < len(above) and above[passed].column <= column:
                    row.append(above[passed])
                    column = max(column, above[passed].column + above[passed].columns)
                    passed += 1
                cell.column = column
                column += cell.columns
                row.append(cell)
                if cell.rows > 1:
                    hanging.append((cell, number + cell.rows - 1))
            if hanging:
                row += above[passed:]
                hanging = sorted(
                    (pair for pair in hanging if pair[1] > number), key=lambda pair: pair[0].column
                )
                reader.use_slots(sum(cell.columns for cell in above))
            if own:
                self.width = max(self.width, own[-1].column + 1, min(column, 2))
                self.rows.append(row)
                reader.slots += len(own)

    def is_across(self, row: Row) -> bool:
        """Whether the row is one cell across a wider table. In a wide one, authors often miscount by one."""
        return len(row) == 1 and row[0].columns >= self.width - (self.width > 4) > 1


def look(reader: BaseReader, cell: Cell) -> int:
    """`EMPTY`, `PICTURE`, `HEADING` or `PLAIN`. It stops at the first text that is not bold."""
    seen = EMPTY
    row = cell.node.parent
    styled = (
        cell.is_th or _is_styled_as_heading(cell.node) or (row is not None and _is_styled_as_heading(row))
    )
    waiting = [(cell.node.first_child, styled)]
    while waiting:
        node, bold = waiting.pop()
        if node is None:
            continue
        waiting.append((node.next, bold))
        tag = node.tag
        if tag == TEXT:
            if (text := (node.text_content or "").strip()) and node.mem_id not in reader.taken:
                if not bold and text != "#":
                    return PLAIN
                seen = HEADING
            continue
        kind = KINDS.get(tag)
        if kind == UNSEEN or is_hidden(attributes := node.attributes):
            continue
        if kind == TABLE and bold:
            return PLAIN
        if kind in (MEDIA, CONTROL):
            seen = max(seen, PICTURE)
            continue
        if kind == ANCHOR and "href" in attributes:
            seen = max(seen, PICTURE)
        # A footnote mark is rarely inside the bold text that it follows.
        raised = tag == "sup" and seen == HEADING
        waiting.append((node.first_child, bold or raised or emphasis_of(tag, attributes) == BOLD))
    return seen


def _is_styled_as_heading(element: Element) -> bool:
    attributes = element.attributes
    return bool(attributes) and (
        emphasis_of(None, attributes) == BOLD or class_role(attributes.get("class")) == "head"
    )


def _names_columns(reader: BaseReader, row: Row) -> bool | None:
    """Whether every cell with text looks like a heading. `None` for an empty row."""
    best = EMPTY
    for cell in row:
        seen = look(reader, cell)
        if seen == PLAIN:
            return False
        best = max(best, seen)
    return None if best == EMPTY else best == HEADING


def may_have_headings(reader: BaseReader, groups: list[Element]) -> bool:
    """A quick test on the first rows, which most layout tables fail."""
    title_seen = False
    for group in groups:
        for row in rows_of(group):
            verdict = _names_columns(reader, row)
            if verdict is None:
                continue
            if verdict or group.tag == "thead":
                return True
            if title_seen or len(row) > 1 or row[0].columns == 1:
                return False
            title_seen = True
    return False


def split_headings(reader: BaseReader, grid: Grid) -> tuple[list[Row], list[Row], list[Row]]:
    """The title rows, the rows of column headings and the body. With no headings, all is body."""
    titles: list[Row] = []
    headings: list[Row] = []
    for number, row in enumerate(grid.rows):
        verdict = _names_columns(reader, row)
        if verdict is None:
            continue
        if grid.is_across(row):
            if not headings:
                titles.append(row)
                continue
        elif number < grid.rows_in_thead:
            if verdict or not headings or not any(cell.is_th for cell in headings[0]):
                headings.append(row)
                continue
        elif verdict and _is_heading_row(reader, grid, row, headings):
            headings.append(row)
            continue
        return (titles, headings, grid.rows[number:]) if headings else ([], [], grid.rows)
    return [], [], grid.rows


def _is_heading_row(reader: BaseReader, grid: Grid, row: Row, above: list[Row]) -> bool:
    named = [cell for cell in row if look(reader, cell) == HEADING]
    is_th = all(cell.is_th for cell in named)
    if above:
        if named == row[:1] and row[0] not in above[-1] and not any(cell.is_th for cell in row[1:]):
            return False  # A row's own heading, before cells that are not filled in.
        # Under complete headings, a bold row is a winner or a total, and so is any row below a `thead`.
        divided = any(cell.columns > 1 for cell in above[-1])
        return len(row) > 1 and (divided or (is_th and not grid.rows_in_thead))
    if not is_th and named[0].node.text().rstrip().endswith(COLONS):
        return len(named) > 1 and named[1].node.text().rstrip().endswith(COLONS)
    if len(row) % 2 == 0 and named == row[::2] and not any(cell.is_th for cell in row[1::2]):
        return False  # Labels, each before a blank, a picture or a control.
    if grid.width == 1:
        return is_th or not any(_holds_blocks(cell.node) for cells in grid.rows for cell in cells)
    return len(named) > 1 or (len(row) > 1 and is_th and (named[0] is not row[0] or row[1].is_th))


def _holds_blocks(node: Element) -> bool:
    return any(KINDS.get(child.tag) in BLOCK_KINDS for child in children(node))
