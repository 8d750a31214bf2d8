"""Which rows of a table are its titles, which its column headings and which its body."""

from __future__ import annotations

from itertools import chain

from htmlql.facts.reading.formats.figures import has_year, is_figure, is_nil, is_year
from htmlql.facts.reading.html.base_reader import BaseReader
from htmlql.facts.reading.html.element import Element
from htmlql.facts.reading.html.grid import EMPTY, HEADING, PLAIN, Grid, Layout, Row, look, rows_of
from htmlql.facts.reading.html.later_headings import Block, blocks
from htmlql.facts.reading.html.statements import may_be_statement, statement_layout
from htmlql.facts.reading.html.tags import BLOCK_KINDS, IN_LINE_KINDS, KINDS, TABLE, children, descendants
from htmlql.facts.reading.html.text import COLONS, clean

_MOST_TITLES = 4
_LONGEST_TITLE = 150
_LONGEST_GUESSED_HEADING = 60
_NOT_IN_A_TITLE = IN_LINE_KINDS | {TABLE}


def lay_out(reader: BaseReader, groups: list[Element]) -> Layout:
    grid = Grid(reader, groups)
    if grid.width > 2 and may_be_statement(groups) and (statement := statement_layout(reader, grid)):
        return statement
    layout = _marked_headings(reader, grid) if _may_have_marked_headings(reader, groups) else None
    if layout is None and reader.markup.is_spreadsheet:
        layout = guessed_headings(reader, grid)
    return _cut_at_other_years(layout) if layout else Layout(grid, [], [], grid.rows)


def _cut_at_other_years(layout: Layout) -> Layout:
    """Under headings that are years, a row of other years in `th` cells names the rows below it."""
    named = layout.headings[-1][1:]
    if not named or not all(is_year(clean(cell.node.text())) for cell in named):
        return layout
    texts = {cell: clean(cell.node.text()) for cell in chain(*layout.headings, *layout.body)}
    parts = blocks(Block(layout.headings, layout.body), named[0].column, texts, lambda cell: cell.is_th)
    if len(parts) == 1 or not all(row[-1].is_th for part in parts[1:] for row in part.headings):
        return layout
    later = tuple(Layout(layout.grid, [], *part) for part in parts[1:])
    return layout._replace(body=parts[0].body, later=later)


def may_be_rearranged(reader: BaseReader, groups: list[Element]) -> bool:
    """A quick test on the first rows. If it fails, as for most layout tables, `lay_out` finds only a body."""
    return (
        reader.markup.is_spreadsheet or _may_have_marked_headings(reader, groups) or may_be_statement(groups)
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


def _may_have_marked_headings(reader: BaseReader, groups: list[Element]) -> bool:
    titles = 0
    for group in groups:
        for row in rows_of(group):
            is_narrow = titles > 0 and len(row) == 1 and row[0].columns == 1 and group.tag != "thead"
            verdict = False if is_narrow else _names_columns(reader, row)
            if verdict is None:
                continue
            if verdict or group.tag == "thead":
                return True
            if (titles := titles + 1) > _MOST_TITLES or (len(row) > 1 and len(_filled(reader, row)) > 1):
                return False
    return False


def _filled(reader: BaseReader, row: Row) -> Row:
    return [cell for cell in row if look(reader, cell) != EMPTY]


def _marked_headings(reader: BaseReader, grid: Grid) -> Layout | None:
    """The headings that a `thead`, `th` cells or bold text mark, below any titles."""
    titles: list[Row] = []
    headings: list[Row] = []
    needs_full_row = False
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
        elif not headings and len(titles) < _MOST_TITLES and (title := _loose_title(reader, grid, row)):
            titles.append(title)
            needs_full_row = True
            continue
        if not headings or (needs_full_row and not _stands_under(reader, headings[0], titles)):
            return None
        return Layout(grid, titles, headings, grid.rows[number:])
    return None


def _loose_title(reader: BaseReader, grid: Grid, row: Row) -> Row | None:
    """A title as it is typed into a spreadsheet: a few words in one cell, with nothing beside them."""
    filled = _filled(reader, row)
    if len(filled) != 1 or grid.width == 1 or filled[0].rows > 1:
        return None
    node = filled[0].node
    if len(clean(node.text())) > _LONGEST_TITLE:
        return None
    return None if any(KINDS.get(inner.tag) in _NOT_IN_A_TITLE for inner in descendants(node)) else filled


def _stands_under(reader: BaseReader, headings: Row, titles: list[Row]) -> bool:
    """Words further right than the first heading name some of the columns, and not the table."""
    named = _filled(reader, headings)
    return len(named) > 1 and all(title[0].column <= named[0].column for title in titles)


def _is_heading_row(reader: BaseReader, grid: Grid, row: Row, above: list[Row]) -> bool:
    """Whether a row that looks like headings names the columns. `above` are the headings so far."""
    named = [cell for cell in row if look(reader, cell) == HEADING]
    is_th = all(cell.is_th for cell in named)
    if above:
        if named == row[:1] and row[0] not in above[-1] and not any(cell.is_th for cell in row[1:]):
            return False  # A row's own heading, before cells that are not filled in.
        if _is_first_record(reader, row, above[-1]):
            return False
        # Under complete headings, a bold row is a winner or a total, and so is any row below a `thead`.
        divided = any(cell.columns > 1 for cell in above[-1])
        return len(row) > 1 and (divided or (is_th and not grid.rows_in_thead))
    if not is_th and named[0].node.text().rstrip().endswith(COLONS):
        return len(named) > 1 and named[1].node.text().rstrip().endswith(COLONS)
    if len(row) % 2 == 0 and named == row[::2] and not any(cell.is_th for cell in row[1::2]):
        return False  # Labels, each before a blank, a picture or a control.
    if grid.width == 1:
        return is_th or not any(_holds_blocks(cell.node) for cell in chain(*grid.rows))
    return len(named) > 1 or (len(row) > 1 and is_th and (named[0] is not row[0] or row[1].is_th))


def _is_first_record(reader: BaseReader, row: Row, headings: Row) -> bool:
    """Whether it has a name of its own under the first heading, and then figures, as a total on top does."""
    corner = headings[0]
    if row[0] is corner or corner.columns > 1 or EMPTY in (look(reader, corner), look(reader, row[0])):
        return False
    # Under a wider heading, figures in `th` cells name its parts, such as the rounds of a game.
    undivided = {cell.column for cell in headings if cell.columns == 1}
    cells = [cell for cell in row[1:] if not cell.is_th or cell.column in undivided]
    texts = [text for cell in cells if (text := clean(cell.node.text()))]
    return 2 * sum(bool(is_figure(text)) and not is_year(text) for text in texts) > len(texts)


def _holds_blocks(node: Element) -> bool:
    return any(KINDS.get(child.tag) in BLOCK_KINDS for child in children(node))


def guessed_headings(reader: BaseReader, grid: Grid) -> Layout | None:
    """The first row of several cells, if it could be headings though nothing marks it, as in a CSV file.

    Outside a spreadsheet it must also differ from the rows below, by naming a column of figures or dates.
    """
    rows = [(number, filled) for number, row in enumerate(grid.rows) if (filled := _filled(reader, row))]
    start = next((index for index, (_, row) in enumerate(rows) if len(row) > 1), len(rows))
    if start > _MOST_TITLES or start + 1 >= len(rows):
        return None
    titles = [_loose_title(reader, grid, row) or [] for _, row in rows[:start]]
    number, first = rows[start]
    names = {cell.column: clean(cell.node.text()) for cell in first}
    if not all(titles) or first[0].is_th or not all(map(_could_be_heading, names.values())):
        return None
    below: dict[int, list[str]] = {}
    for cell in chain(*(row for _, row in rows[start + 1 :])):
        below.setdefault(cell.column, []).append(clean(cell.node.text()))
    if len(below.keys() - names.keys()) > 1 + sum(cell.columns - 1 for cell in first):
        return None
    is_wide = len(below) > 2
    differs = (_names_figures(name, below.get(column, []), is_wide) for column, name in names.items())
    if not reader.markup.is_spreadsheet and not any(differs):
        return None
    return Layout(grid, titles, [grid.rows[number]], grid.rows[number + 1 :])


def _could_be_heading(text: str) -> bool:
    if not 0 < len(text) <= _LONGEST_GUESSED_HEADING or text.endswith(COLONS):
        return False
    return not is_figure(text) or is_year(text) is not None


def _names_figures(name: str, cells: list[str], is_wide: bool) -> bool:
    """Whether `name` heads a column of figures, as `Price` does, or `2024` over amounts.

    A wide table needs fewer digits, as in `1 May` under `Date`. In two columns, `3 kg` under `Red` is only
    the next property.
    """
    cells = [text for text in cells if text != name and not is_nil(text)]
    if is_year(name) or (is_wide and has_year(name)):
        return bool(cells) and all(is_figure(text) and not is_year(text) for text in cells)
    least_digits = 1 / 3 if is_wide and len(cells) > 2 else 1 / 2
    numeric = sum(
        bool(is_figure(text)) or sum(map(str.isdigit, text)) > least_digits * len(text) for text in cells
    )
    return not any(map(str.isdigit, name)) and numeric >= 0.9 * len(cells) > 0
