"""A table's cells on the grid of the HTML standard, and how each looks."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import TypeAlias

from htmlql.facts.model.objects import Link, List, Object, line, text_of
from htmlql.facts.reading.html.base_reader import BaseReader
from htmlql.facts.reading.html.element import TEXT, Element
from htmlql.facts.reading.html.tags import (
    ANCHOR,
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
from htmlql.facts.tuples import NamedTuple

EMPTY, PICTURE, HEADING, PLAIN = range(4)
"""How a cell looks. `HEADING` is a `th` or a wholly bold cell."""

BLANKS = " \t\n\r\f\xa0\u202f\u3000\ufeff" + "".join(map(chr, range(0x2000, 0x200C)))
"""What fills a cell that looks empty. `str.strip` would leave the spaces of no width."""

_MOST_COLUMNS, _MOST_ROWS = 1000, 65534
_SPAN = re.compile(r"\s*\+?0*(\d{1,9})", re.ASCII).match
_RULER = re.compile(r"headers-background|freezebar-").search
"""The letters and numbers around a sheet that Google Sheets exports."""


class Cell:
    __slots__ = ("column", "columns", "is_th", "node", "rows", "signs")

    def __init__(self, node: Element, is_th: bool) -> None:
        self.node = node
        self.is_th = is_th
        self.column = 0
        self.columns = 1
        self.rows = 1
        self.signs: tuple[str, str] | None = None
        """What belongs before and after its figure, such as `$(` and `)`."""

    @property
    def extent(self) -> range:
        """The columns that it covers."""
        return range(self.column, self.column + self.columns)

    def moved(self, column: int, columns: int) -> Cell:
        copy = Cell(self.node, self.is_th)
        copy.column, copy.columns, copy.rows, copy.signs = column, columns, self.rows, self.signs
        return copy


Row: TypeAlias = list[Cell]


def overlap(first: range, second: range) -> bool:
    return first.start < second.stop and second.start < first.stop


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
    """Each row's own cells. A `tr` is a group of one row, and a table made of roles is one group."""
    if (tag := group.tag) not in ("tbody", "thead", "tfoot"):
        yield from [cells_of(group)] if tag == "tr" else _rows_by_role(group)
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
            elif not is_hidden(attributes) and not (tag == "th" and _RULER(attributes.get("class") or "")):
                cell = Cell(node, tag == "th")
                if "colspan" in attributes:
                    cell.columns = min(_span(attributes["colspan"]) or 1, _MOST_COLUMNS)
                if "rowspan" in attributes:
                    cell.rows = min(_span(attributes["rowspan"]) or _MOST_ROWS, _MOST_ROWS)
                cells.append(cell)
        node = node.next
    return cells


def _rows_by_role(table: Element) -> list[Row]:
    """A grid with pinned columns draws a row in several pieces, which its indexes put together."""
    rows: list[tuple[int, dict[int, Cell]]] = []
    latest: dict[int, dict[int, Cell]] = {}
    number = 0
    for row in _with_role(table, ("row",)):
        number, place = _index(row, "aria-rowindex", number + 1), 0
        cells = {}
        for node in _with_role(row, ("cell", "gridcell", "columnheader", "rowheader")):
            place = max(_index(node, "aria-colindex", 0), place + 1)
            cells[place] = cell = Cell(node, (node.attributes["role"] or "").endswith("header"))
            cell.columns = min(_index(node, "aria-colspan", 1), _MOST_COLUMNS)
            cell.rows = min(_index(node, "aria-rowspan", 1), _MOST_ROWS)
        if number in latest and latest[number].keys().isdisjoint(cells):
            latest[number].update(cells)
        else:
            latest[number] = cells
            rows.append((number, cells))
    return [[cells[place] for place in sorted(cells)] for _, cells in sorted(rows, key=lambda row: row[0])]


def _with_role(element: Element, roles: tuple[str, ...]) -> Iterator[Element]:
    """The outermost elements inside that have one of the roles."""
    for child in children(element):
        if child.attributes.get("role") in roles:
            yield child
        else:
            yield from _with_role(child, roles)


def _index(element: Element, name: str, otherwise: int) -> int:
    number = _SPAN(element.attributes.get(name) or "")
    return (number and int(number[1])) or otherwise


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

    @classmethod
    def of(cls, rows: list[Row], width: int) -> Grid:
        """From cells that know their places."""
        grid = cls.__new__(cls)
        grid.rows, grid.rows_in_thead, grid.width = rows, 0, width
        return grid

    def _lay_out(self, reader: BaseReader, rows: Iterator[Row]) -> None:
        # The cells that span down into later rows, each with the number of its last.
        hanging: list[tuple[Cell, int]] = []
        for number, own in enumerate(rows):
            above = [cell for cell, _ in reversed(hanging)] if hanging else []
            slots_above = sum(cell.columns for cell in above) if above else 0
            row: Row = []
            column = 0
            for cell in own:
                while above and above[-1].column <= column:
                    row.append(passed := above.pop())
                    column = max(column, passed.column + passed.columns)
                cell.column = column
                column += cell.columns
                row.append(cell)
                if cell.rows > 1:
                    hanging.append((cell, number + cell.rows - 1))
            if hanging:
                row += reversed(above)
                hanging = sorted(
                    (pair for pair in hanging if pair[1] > number), key=lambda pair: pair[0].column
                )
                reader.use_slots(slots_above)
            if own:
                self.width = max(self.width, own[-1].column + 1, min(column, 2))
                self.rows.append(row)
                reader.slots += len(own)

    def is_across(self, row: Row) -> bool:
        """Whether the row is one cell across a wider table. In a wide one, authors often miscount by one."""
        return len(row) == 1 and row[0].columns >= self.width - (self.width > 4) > 1


class Layout(NamedTuple):
    """With no column headings there are no titles either, and all is body."""

    grid: Grid
    titles: list[Row]
    headings: list[Row]
    body: list[Row]
    later: tuple[Layout, ...] = ()
    """The rest of a table that goes on under other headings."""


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
            if (text := (node.text_content or "").strip(BLANKS)) and node.mem_id not in reader.taken:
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


def with_signs(reader: BaseReader, cell: Cell, figure: Object) -> Object:
    """A cell's figure, between the signs that stood in the cells beside it."""
    before, after = cell.signs or ("", "")
    if isinstance(figure, Link):
        return Link(with_signs(reader, cell, figure.label), figure.url)
    text = reader.join([before, text_of(figure), after])
    return line(list(figure), text) if isinstance(figure, List) else text
