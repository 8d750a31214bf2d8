"""Tables with column headings, whose rows become records."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable
from itertools import groupby, islice, repeat

from htmlql.facts.model.objects import Attributed, Line, Link, List, Object, Repeated, line, text_of
from htmlql.facts.reading.formats.totals import mark_totals
from htmlql.facts.reading.html.base_reader import BaseReader
from htmlql.facts.reading.html.grid import Cell, Layout, Row, with_signs
from htmlql.facts.reading.html.inline import only_link
from htmlql.facts.reading.html.labels import EMPHASISED
from htmlql.facts.reading.html.lines import without_colon
from htmlql.facts.reading.html.outline import RECORD, Item, Mark, folded_value, is_icon, under
from htmlql.facts.reading.html.tags import ancestors
from htmlql.facts.reading.html.text import clean
from htmlql.facts.tuples import NamedTuple


class _Heading(NamedTuple):
    name: Object
    columns: range
    below: list[_Heading]


class Records:
    def __init__(self, reader: BaseReader, layout: Layout) -> None:
        self._reader = reader
        self._grid = grid = layout.grid
        self._body = layout.body
        self._spanning: dict[Cell, Object] = {}
        heading_rows = layout.headings
        reader.use_slots(grid.width * len(heading_rows))
        reader.in_column_heading = True
        names = {cell: _without_icons(reader.title(cell.node)[0]) for row in heading_rows for cell in row}
        reader.in_column_heading = False
        paths: list[list[Cell]] = [[] for _ in range(grid.width)]
        for row in heading_rows:
            for cell in row:
                for path in paths[cell.column : cell.column + cell.columns]:
                    if names[cell] != "" and not (path and names[path[-1]] == names[cell]):
                        path.append(cell)
        if max(map(len, paths), default=0) * 2 > reader.limits.max_depth:
            paths = [path[:1] + path[-1:] if len(path) > 2 else path for path in paths]
        self._paths, self._names = paths, names
        self._headings = _heading_tree(paths, names, range(grid.width), 0)
        plain = all(len(heading.columns) == 1 and not heading.below for heading in self._headings)
        top_names = _with_repeats_marked([heading.name for heading in self._headings])
        self._plain_names = top_names if plain and all(paths) else None
        self._heading_texts = {
            _texts(shown)
            for row in heading_rows
            for shown in ([names[cell] for cell in row], [clean(cell.node.text()) for cell in row])
        }
        self._heading_starts = {"", *(texts[0] for texts in self._heading_texts if texts)}

    def column_names(self) -> list[str]:
        """One for each column of the grid, with stacked headings joined."""
        return [" ".join(text_of(self._names[cell]) for cell in path).strip() for path in self._paths]

    def values(self) -> list[tuple[Row, list[Object]]]:
        """The rows that hold data, each with the value of each cell."""
        reader, rows = self._reader, self._body
        reader.use_slots(
            self._grid.width * len(rows) - sum(map(len, rows))
        )  # The grid has counted the cells.
        allowed = reader.allowed
        reader.allowed = min(allowed, EMPHASISED)
        read = [(row, list(map(self._value, row))) for row in rows]
        reader.allowed = allowed
        read = [(row, values) for row, values in read if any(values) and not self._repeats(row, values)]
        mark_totals(
            [values for _, values in read],
            lambda number: [cell.column for cell in read[number][0]],
            lambda number: _is_in_foot(read[number][0][0]),
        )
        return read

    def items(self) -> list[Item]:
        return [self._item(row, values) for row, values in self.values()]

    def _item(self, row: Row, values: list[Object]) -> Item:
        if len(row) == 1 and self._grid.is_across(row):
            return values[0]
        names = self._plain_names
        if names is not None and len(names) == len(row):
            return Mark(RECORD, List(map(Attributed, names, values, repeat(None))))
        slots: list[tuple[Cell | None, Object]] = [(None, "")] * self._grid.width
        for cell, value in zip(row, values, strict=True):
            slots[cell.column : cell.column + cell.columns] = [(cell, value)] * cell.columns
        first = row[0]
        if not self._paths[0] and first.is_th and first.column == 0 and values[0] != "":
            fields = _fields([heading for heading in self._headings if heading.columns.start], slots)
            name = self._reader.title(first.node)[0] if isinstance(values[0], List) else values[0]
            return under(without_colon(name), [List(fields)] if fields else [], " ")
        return Mark(RECORD, List(_fields(self._headings, slots)))

    def _repeats(self, row: Row, values: list[Object]) -> bool:
        """Whether the row says the headings again. One plain cell may well equal its heading by chance."""
        starts = self._heading_starts
        if not row[0].is_th and type(values[0]) is str and values[0] not in starts:
            return False
        texts = _texts(values)
        if len(texts) < 2 and not all(cell.is_th for cell in row):
            return False
        return texts in self._heading_texts or (
            row[-1].is_th and _texts([clean(cell.node.text()) for cell in row]) in self._heading_texts
        )

    def _value(self, cell: Cell) -> Object:
        reader = self._reader
        if cell.rows > 1 and cell in self._spanning:
            return self._spanning[cell]
        slots = reader.slots
        value: Object = reader.only_text(cell.node)
        if value is None:
            value = only_link(reader, cell.node) or folded_value(reader.contents(cell.node))
        if cell.signs:
            value = with_signs(reader, cell, value)
        if cell.rows > 1 or cell.columns > 1:
            self._spanning[cell] = value
            copies = min(cell.rows, len(self._grid.rows)) * cell.columns
            reader.use_slots((reader.slots - slots) * (copies - 1))
        return value


def _is_in_foot(cell: Cell) -> bool:
    return any(above.tag == "tfoot" for above in islice(ancestors(cell.node), 2))


def _texts(values: Iterable[Object]) -> tuple[str, ...]:
    return tuple(filter(None, map(text_of, values)))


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
    fields: list[Attributed] = []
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
    for field, name in zip(fields, _with_repeats_marked([field.attribute for field in fields]), strict=True):
        field.attribute = name
    return list(fields)


def _with_repeats_marked(names: list[Object]) -> list[Object]:
    if len(set(names)) == len(names):
        return names
    counts = Counter(names)
    return [_as_repeated(name) if name != "" and counts[name] > 1 else name for name in names]


def _as_repeated(name: Object) -> Object:
    if isinstance(name, Link):
        return Link(_as_repeated(name.label), name.url)
    return Repeated(name) if type(name) is str else name


def _without_icons(name: Object) -> Object:
    """Arrows for sorting are not part of a column's name."""
    if isinstance(name, Line):
        parts = [part for part in name if not is_icon(part)]
        if 0 < len(parts) < len(name):
            return parts[0] if len(parts) == 1 else line(parts, " ".join(map(text_of, parts)))
    return name
