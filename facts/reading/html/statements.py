"""Financial statements, whose cells are laid out for print rather than by meaning.

Blank columns space the figures, `$`, `)` and `%` have cells of their own, and the headings are plain cells.
Such a table is put on a new grid, which has one column for each that a reader sees.
"""

from __future__ import annotations

from collections.abc import Iterable
from itertools import chain, islice

from htmlql.facts.reading.formats.figures import (
    closes_figure,
    has_year,
    is_currency,
    is_figure,
    is_nil,
    is_year,
    opens_figure,
)
from htmlql.facts.reading.html.base_reader import BaseReader
from htmlql.facts.reading.html.element import Element
from htmlql.facts.reading.html.grid import (
    BLANKS,
    EMPTY,
    HEADING,
    Cell,
    Grid,
    Layout,
    Row,
    look,
    overlap,
    rows_of,
)
from htmlql.facts.reading.html.later_headings import Block, Texts, blocks, names_unit
from htmlql.facts.reading.html.text import clean
from htmlql.facts.regexes import LazyRegex

_ROWS_SAMPLED = 14
_MOST_HEADING_ROWS = 6
_MOST_COLUMNS = 100
_LEAST_SHARE_OF_FIGURES = 0.6
_is_date = LazyRegex(r"\d\d?\.\d\d?\.\d{4}").fullmatch
_is_rule = LazyRegex(r"-{4,}|[=_]{3,}").fullmatch


def may_be_statement(groups: list[Element]) -> bool:
    """A quick test: the first row has a gap or a span, and an early figure has a gap or a sign near it."""
    figure_rows = 0
    for number, row in enumerate(islice(chain.from_iterable(map(rows_of, groups)), _ROWS_SAMPLED)):
        if number == 0 and row and all(cell.columns == 1 and cell.node.text().strip(BLANKS) for cell in row):
            return False
        if len(row) > 2:
            texts = [cell.node.text().strip(BLANKS) for cell in row]
            if any(is_figure(text) and not is_year(text) for text in texts[1:]):
                if any(not text or opens_figure(text) or closes_figure(text) for text in texts):
                    return True
                if (figure_rows := figure_rows + 1) > 1:
                    return False
    return False


def statement_layout(reader: BaseReader, grid: Grid) -> Layout | None:
    """The table as a reader sees it, or `None` if it is no statement. The grid is left as it was."""
    texts = {cell: clean(cell.node.text()) for row in grid.rows for cell in row}
    rows = [
        filled
        for row in grid.rows
        if (filled := [cell for cell in row if texts[cell] or look(reader, cell) != EMPTY])
        and not all(_is_rule(texts[cell]) for cell in filled)
    ]
    start = _first_row_of_figures(rows, texts)
    if start is None:
        return None
    starts = (cell.column for row in rows[start:] for cell in row[1:] if _starts_figure(texts[cell]))
    # Labels stand to the left of this column, and figures from it on.
    left = min(starts, default=rows[start][1].column)
    titles, headings, body = _split(rows, start, left, texts)
    parts = [
        Block(above, [_with_signs_joined(row, above, texts) for row in below])
        for above, below in blocks(
            Block(headings, body), left, texts, lambda cell: look(reader, cell) == HEADING
        )
    ]
    body = [row for part in parts for row in part.body]
    has_signs = any(cell.signs for row in body for cell in row)
    if len(headings) > _MOST_HEADING_ROWS or not _is_mostly_figures(body, left, texts):
        return None
    if not has_signs and not _has_plain_headings_and_gaps(grid, headings, body, texts):
        return None
    layouts = [layout for part in parts if (layout := _on_new_grid(part, left, texts))]
    if len(layouts) < len(parts):
        return None
    return layouts[0]._replace(titles=titles, later=tuple(layouts[1:]))


def _on_new_grid(block: Block, left: int, texts: Texts) -> Layout | None:
    headings, body = block
    columns = _columns(headings, body, left, texts)
    if columns is None:
        return None
    placed: dict[Cell, Cell] = {}
    for cell in chain(*headings, *body):
        covered = [index for index, column in enumerate(columns) if overlap(column, cell.extent)]
        placed[cell] = cell.moved(covered[0], len(covered))
    headings, body = ([[placed[cell] for cell in row] for row in part] for part in (headings, body))
    if any(a.column + a.columns > b.column for row in body for a, b in zip(row, row[1:], strict=False)):
        return None
    return Layout(Grid.of(headings + body, len(columns)), [], headings, body)


def _first_row_of_figures(rows: list[Row], texts: Texts) -> int | None:
    """The first row of years is headings, though years look like figures. `$ —` is a figure."""
    years_seen = False
    for number, row in enumerate(rows):
        values = [texts[cell] for cell in row[1:]]
        if number and any(map(is_nil, values)) and all(is_nil(text) or opens_figure(text) for text in values):
            return number
        figures = list(filter(is_figure, values))
        if figures and (years_seen or not all(is_year(text) or _is_date(text) for text in figures)):
            return number
        years_seen = years_seen or bool(figures)
    return None


def _split(rows: list[Row], start: int, left: int, texts: Texts) -> tuple[list[Row], list[Row], list[Row]]:
    """The titles, headings and body. A row of headings has something over the figures."""
    titles: list[Row] = []
    headings: list[Row] = []
    end = 0
    for number, row in enumerate(rows[:start]):
        over = [cell for cell in row if cell.extent.stop > left]
        starts_left = row[0].column < left
        if len(row) == 1 and starts_left and not (row[0].column and over):
            if not headings:
                titles.append(row)
                end = number + 1
            continue
        has_label = row[0].extent.stop <= left and row[0].rows == 1
        if headings and has_label and len(over) <= len(headings[-1]) > 1:
            break  # The columns have their names, so this is a label and its values in words.
        if len(row) == 1 and headings and len(headings[-1]) > 1 and names_unit(texts[row[0]]):
            titles.append(row)  # `(in millions)` is said of the table, and names no column.
        else:
            headings += rows[end:number] + [row] if headings else [row]
        end = number + 1
    return (titles, headings, rows[end:]) if headings else ([], [], rows)


def _with_signs_joined(row: Row, headings: list[Row], texts: Texts) -> Row:
    """A figure takes in the signs on either side, and starts where the first of them does.

    Two cells that each have a heading of their own stay apart, as `4 | x` do under `Age | Member`.
    """
    named = _extents(headings[-1:])
    joined: Row = []
    # In `1.200 € 1.100 €` the row ends with its currency, so that follows each figure.
    follows = len(row) > 2 and is_currency(texts[row[-1]]) and not any(is_currency(texts[c]) for c in row[:2])
    for cell in row:
        text = texts[cell]
        last = joined[-1] if joined else None
        if last is not None and cell.extent in named and last.extent in named:
            last = None
        if last is not None and opens_figure(texts[last]) and _is_amount(text):
            joined[-1] = cell.moved(last.column, cell.extent.stop - last.column)
            joined[-1].signs = (last.signs or ("", ""))[0] + texts[last] + " " * texts[last].isalpha(), ""
        elif last is not None and opens_figure(texts[last]) and opens_figure(text):
            joined[-1] = cell.moved(last.column, cell.extent.stop - last.column)
            joined[-1].signs = texts[last], ""
        elif (
            last is not None
            and (closes_figure(text) or follows and is_currency(text))
            and _is_amount(texts[last])
        ):
            before, after = last.signs or ("", "")
            after += " " if is_currency(text) else ""
            joined[-1] = last.moved(last.column, last.columns)
            joined[-1].signs, text = (before, after + text), texts[last]
        else:
            joined.append(cell)
        texts[joined[-1]] = text
    return joined


def _starts_figure(text: str) -> bool:
    return bool(is_figure(text) or opens_figure(text))


def _is_amount(text: str) -> bool:
    return bool(is_figure(text) or is_nil(text))


def _is_mostly_figures(body: list[Row], left: int, texts: Texts) -> bool:
    values = [texts[cell] for row in body for cell in row[1:] if cell.extent.stop > left]
    return sum(map(_is_amount, values)) >= _LEAST_SHARE_OF_FIGURES * len(values)


def _has_plain_headings_and_gaps(grid: Grid, headings: list[Row], body: list[Row], texts: Texts) -> bool:
    """Plain headings, and two of: a blank column, an empty first row that sets widths, a year on top."""
    if not headings or any(cell.is_th for row in headings for cell in row):
        return False
    used = set(chain(*_extents(row for row in body if len(row) > 1)))
    has_gap = not used.issuperset(range(min(used, default=0), max(used, default=0)))
    has_sizing_row = len(grid.rows[0]) == grid.width and not any(texts[cell] for cell in grid.rows[0])
    is_dated = any(has_year(texts[cell]) for row in headings for cell in row)
    return has_gap + has_sizing_row + is_dated > 1


def _columns(headings: list[Row], body: list[Row], left: int, texts: Texts) -> list[range] | None:
    """The stretches of the grid that a reader takes for columns. Figures and narrow cells decide first."""
    figures = {cell.extent for row in body for cell in row[1:] if _is_amount(texts[cell])}
    columns: list[range] = []
    for extents in (figures, _extents(body) - figures, _extents(headings)):
        for extent in sorted(extents, key=lambda extent: (len(extent), extent.start)):
            met = [column for column in columns if overlap(column, extent)]
            if not met:
                columns.append(extent)
            elif len(met) == 1 and extents is figures:
                columns.remove(met[0])
                columns.append(range(min(met[0].start, extent.start), max(met[0].stop, extent.stop)))
            if len(columns) > _MOST_COLUMNS:
                return None
    columns.sort(key=lambda column: column.start)
    merged = columns[:1]
    for column in columns[1:]:
        last = merged[-1]
        is_same_side = (last.stop > left) == (column.stop > left)
        if is_same_side and not _tell_apart(last, column, headings, body):
            merged[-1] = range(last.start, column.stop)
        else:
            merged.append(column)
    return merged


def _extents(rows: Iterable[Row]) -> set[range]:
    return {cell.extent for row in rows for cell in row}


def _tell_apart(first: range, second: range, headings: list[Row], body: list[Row]) -> bool:
    """Whether they are two columns. Indented labels, or figures and subtotals, never fill both in a row."""

    def cell_at(row: Row, column: range) -> Cell | None:
        return next((cell for cell in row if overlap(column, cell.extent)), None)

    for row in body:
        one, other = cell_at(row, first), cell_at(row, second)
        if one is not None and other is not None and one is not other:
            return True
    return first.start > 0 and any(cell_at(row, first) is not cell_at(row, second) for row in headings)
