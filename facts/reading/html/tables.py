"""Tables with column headings, whose rows become records."""

from __future__ import annotations

from itertools import groupby
from typing import NamedTuple

from htmlql.facts.model.objects import Attributed, Line, List, Object, line, text_of
from htmlql.facts.reading.html.base_reader import BaseReader
from htmlql.facts.reading.html.element import Element
from htmlql.facts.reading.html.grid import Cell, Grid, Row, may_have_headings, row_groups, split_headings
from htmlql.facts.reading.html.labels import EMPHASISED
from htmlql.facts.reading.html.layout_tables import read_rows
from htmlql.facts.reading.html.lines import without_colon
from htmlql.facts.reading.html.outline import (
    RECORD,
    Item,
    Mark,
    fold,
    fold_labels,
    folded_value,
    is_icon,
    under,
)
from htmlql.facts.reading.html.tags import children


class _Heading(NamedTuple):
    name: Object
    columns: range
    below: list[_Heading]


def read_table(reader: BaseReader, node: Element) -> None:
    captions = [reader.title(child) for child in children(node) if child.tag == "caption"]
    titles, items = table_rows(reader, row_groups(node))
    for name, joint in reversed(captions + titles):
        if name != "":
            items = [under(name, fold(items), joint)]
    reader.items += items


def table_rows(reader: BaseReader, groups: list[Element]) -> tuple[list[tuple[Object, str]], list[Item]]:
    """The names in a table's title rows, and the items of the others."""
    slots, emphasis = reader.slots, reader.emphasis
    reader.slots = reader.emphasis = 0
    grid = Grid(reader, groups)
    titles: list[Row] = []
    headings: list[Row] = []
    body = grid.rows
    if may_have_headings(reader, groups):
        titles, headings, body = split_headings(reader, grid)
    names = [reader.title(row[0].node) for row in titles]
    if headings:
        items = _Records(reader, grid, headings).read(body)
    else:
        labels = reader.lone_labels
        items = read_rows(reader, grid)
        if reader.lone_labels > labels and len(items) > 1:
            items = fold_labels(items)
            reader.lone_labels = labels
    reader.slots += slots
    reader.emphasis = emphasis
    return names, items


class _Records:
    def __init__(self, reader: BaseReader, grid: Grid, heading_rows: list[Row]) -> None:
        self._reader = reader
        self._grid = grid
        self._spanning: dict[Cell, Object] = {}
        reader.use_slots(grid.width * len(heading_rows))
        reader.in_column_heading = True
        names = {cell: _without_icons(reader.title(cell.node)[0]) for row in heading_rows for cell in row}
        reader.in_column_heading = False
        self._heading_rows = heading_rows
        paths: list[list[Cell]] = [[] for _ in range(grid.width)]
        for row in heading_rows:
            for cell in row:
                for path in paths[cell.column : cell.column + cell.columns]:
                    if names[cell] != "" and not (path and names[path[-1]] == names[cell]):
                        path.append(cell)
        if max(map(len, paths)) * 2 > reader.limits.max_depth:
            paths = [path[:1] + path[-1:] if len(path) > 2 else path for path in paths]
        self._headings = _heading_tree(paths, names, range(grid.width), 0)
        self._corner_is_empty = not paths[0]
        plain = all(len(heading.columns) == 1 and not heading.below for heading in self._headings)
        self._plain_names = [heading.name for heading in self._headings] if plain and all(paths) else None

    def read(self, rows: list[Row]) -> list[Item]:
        reader = self._reader
        reader.use_slots((self._grid.width - 1) * len(rows) - sum(len(row) - 1 for row in rows))
        allowed = reader.allowed
        reader.allowed = min(allowed, EMPHASISED)
        items = [item for row in rows if (item := self._row(row)) != ""]
        reader.allowed = allowed
        return items

    def _row(self, row: Row) -> Item:
        first = row[0]
        if first.is_th and all(cell.is_th for cell in row) and self._repeats_headings(row):
            return ""
        values = [self._value(cell) for cell in row]
        if not any(values):
            return ""
        if self._grid.is_across(row):
            return values[0]
        names = self._plain_names
        if names is not None and len(names) == len(row):
            return Mark(
                RECORD,
                List([Attributed(name, value, None) for name, value in zip(names, values, strict=True)]),
            )
        slots: list[tuple[Cell | None, Object]] = [(None, "")] * self._grid.width
        for cell, value in zip(row, values, strict=True):
            slots[cell.column : cell.column + cell.columns] = [(cell, value)] * cell.columns
        if self._corner_is_empty and first.is_th and first.column == 0 and values[0] != "":
            fields = _fields([heading for heading in self._headings if heading.columns.start], slots)
            name = self._reader.title(first.node)[0] if isinstance(values[0], List) else values[0]
            return under(without_colon(name), [List(fields)] if fields else [], " ")
        return Mark(RECORD, List(_fields(self._headings, slots)))

    def _repeats_headings(self, row: Row) -> bool:
        return _written(row) in map(_written, self._heading_rows)

    def _value(self, cell: Cell) -> Object:
        reader = self._reader
        if cell.rows > 1 and cell in self._spanning:
            return self._spanning[cell]
        slots = reader.slots
        value: Object = reader.only_text(cell.node)
        if value is None:
            value = folded_value(reader.contents(cell.node))
        if cell.rows > 1 or cell.columns > 1:
            self._spanning[cell] = value
            copies = min(cell.rows, len(self._grid.rows)) * cell.columns
            reader.use_slots((reader.slots - slots) * (copies - 1))
        return value


def _written(row: Row) -> list[list[str]]:
    return [cell.node.text().split() for cell in row]


def _heading_tree(
    paths: list[list[Cell]], names: dict[Cell, Object], columns: range, level: int
) -> list[_Heading]:
    """`paths` has each column's headings from the top down."""
    headings = []
    for cell, group in groupby(
        columns, lambda column: paths[column][level] if level < len(paths[column]) else None
    ):
        covered = list(group)
        span = range(covered[0], covered[-1] + 1)
        if cell is None:
            headings += [_Heading("", range(column, column + 1), []) for column in span]
        else:
            divided = any(len(paths[column]) > level + 1 for column in span)
            below = _heading_tree(paths, names, span, level + 1) if divided else []
            headings.append(_Heading(names[cell], span, below))
    return headings


def _fields(headings: list[_Heading], slots: list[tuple[Cell | None, Object]]) -> list[Object]:
    fields: list[Object] = []
    for name, columns, below in headings:
        if below:
            inner = _fields(below, slots)
            fields.append(Attributed(name, inner[0] if len(inner) == 1 else List(inner) or "", None))
            continue
        if len(columns) == 1:
            if (value := slots[columns.start][1]) or name:
                fields.append(Attributed(name, value, None))
            continue
        values = [value for value in dict(slots[columns.start : columns.stop]).values() if value]
        fields += [Attributed(name, value, None) for value in values or [""]]
    return fields


def _without_icons(name: Object) -> Object:
    """Arrows for sorting are not part of a column's name."""
    if isinstance(name, Line):
        parts = [part for part in name if not is_icon(part)]
        if 0 < len(parts) < len(name):
            return parts[0] if len(parts) == 1 else line(parts, " ".join(map(text_of, parts)))
    return name
