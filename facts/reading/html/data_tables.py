"""A page's tables of data, each as flat rows, for those who want them without writing a query."""

from __future__ import annotations

from collections import Counter
from itertools import chain

from htmlql.facts.diagnostics import Code, Diagnostic
from htmlql.facts.errors import PageError
from htmlql.facts.model.objects import Attributed, Link, List, Object, Total, members, text_of
from htmlql.facts.reading.html.element import Element
from htmlql.facts.reading.html.grid import Layout, Row, row_groups
from htmlql.facts.reading.html.headings import guessed_headings, lay_out
from htmlql.facts.reading.html.lines import without_tools
from htmlql.facts.reading.html.markup import TOO_RECURSIVE, Markup
from htmlql.facts.reading.html.nesting import check_depth
from htmlql.facts.reading.html.outline import is_icon
from htmlql.facts.reading.html.reader import Reader
from htmlql.facts.reading.html.records import Records
from htmlql.facts.reading.html.tags import ancestors, children, is_hidden, is_unseen
from htmlql.facts.reading.html.text import clean
from htmlql.facts.tuples import NamedTuple

_PAGE_PARTS = "table, form, h1, h2, h3, nav, iframe"
"""A short table with no column headings that holds one of these lays out a page."""
_MANY_ROWS = 5
_LONGEST_USUAL_CELL = 200


class DataTable(NamedTuple):
    name: str
    """Its caption, its title rows or the heading before it. It may be empty."""
    columns: list[str]
    """No two are alike."""
    rows: list[List]
    """Each is `{column => cell, ...}`, with every column."""
    doubts: list[Diagnostic]


def data_tables(markup: Markup, match: str | None = None) -> list[DataTable]:
    """In page order. With `match`, those that show this text, in any letter case. Raises `PageError`."""
    tables = []
    heading = None
    try:
        for element in markup.select(None, "table, h1, h2, h3, h4, h5, h6"):
            if element.tag != "table":
                heading = heading if is_unseen(element) else element
            elif (table := _data_table(markup, element, heading)) and (not match or _shows(table, match)):
                tables.append(table)
    except RecursionError:
        raise PageError(TOO_RECURSIVE) from None
    return tables


def _shows(table: DataTable, text: str) -> bool:
    wanted = clean(text).casefold()
    shown = chain([table.name, " ".join(table.columns)], map(text_of, table.rows))
    return any(wanted in each.casefold() for each in shown)


def _data_table(markup: Markup, element: Element, heading: Element | None) -> DataTable | None:
    """A table in a closed tab counts, since a click would show it. One that is itself hidden does not."""
    attributes = element.attributes
    if is_hidden(attributes) or any(above.tag == "noscript" for above in ancestors(element)):
        return None
    reader = Reader(markup)
    layout = lay_out(reader, row_groups(element))
    if not layout.headings:
        page_parts = _PAGE_PARTS if len(layout.body) < _MANY_ROWS else "table"
        if attributes.get("role") in ("presentation", "none") or markup.select(element, page_parts):
            return None
        layout = guessed_headings(reader, layout.grid) or layout
    records = Records(reader, layout)
    rows = records.values()
    if not rows or not (layout.headings or _is_regular([values for _, values in rows])):
        return None
    names, cells = _flat(layout, records.column_names(), rows)
    columns = _numbered(names)
    for later in layout.later:
        records = Records(reader, later)
        names, more = _flat(later, records.column_names(), records.values())
        columns, cells = _continued(columns, cells, _numbered(names), more)
    flat = [List([Attributed(*field, None) for field in zip(columns, row, strict=True)]) for row in cells]
    check_depth(List(flat), markup.limits)
    name = _name(reader, element, layout.titles, heading)
    return DataTable(name, columns, flat, _doubts(name, cells))


def _is_regular(rows: list[list[Object]]) -> bool:
    """Whether rows without headings are data: alike in length, many or short, and not only links."""
    filled = [[value for value in row if value != "" and not is_icon(value)] for row in rows]
    wide = [row for row in filled if len(row) > 1]
    if len(wide) < 2 or 2 * len(wide) <= len(rows):
        return False
    cells = list(chain(*wide))
    usual = Counter(len(row) for row in rows if len(row) > 1).most_common(1)[0][1]
    short = sum(len(text_of(cell)) <= _LONGEST_USUAL_CELL and len(members(cell)) < 6 for cell in cells)
    is_menu = all(isinstance(part, Link) or is_icon(part) for cell in cells for part in members(cell))
    is_listing = usual >= max(_MANY_ROWS, 0.8 * len(rows))
    return not is_menu and (is_listing or (2 * usual > len(wide) and 4 * short >= 3 * len(cells)))


def _flat(
    layout: Layout, names: list[str], rows: list[tuple[Row, list[Object]]]
) -> tuple[list[str], list[list[Object]]]:
    """A spanning cell fills its slots, but a row across the table fills only the first."""
    grid = layout.grid
    started = set()
    slots = []
    for row, values in rows:
        filled: list[Object] = [""] * grid.width
        for cell, value in zip(row, values, strict=True):
            width = 1 if grid.is_across(row) else cell.columns
            filled[cell.column : cell.column + width] = [value] * width
            if value != "":
                started.add(cell.column)
        slots.append(filled)
    started.update(cell.column for row in layout.headings for cell in row if names[cell.column])
    kept = sorted(started)
    return [names[column] for column in kept], [[row[column] for column in kept] for row in slots]


def _continued(
    columns: list[str], rows: list[list[Object]], later_columns: list[str], later_rows: list[list[Object]]
) -> tuple[list[str], list[list[Object]]]:
    """Rows under other headings add columns, and are empty in the earlier ones. Labels stay in one."""
    later_columns = columns[:1] + later_columns[1:] if columns[0] not in later_columns else later_columns
    spelled = {name.casefold(): name for name in columns}
    later_columns = [spelled.setdefault(name.casefold(), name) for name in later_columns]
    records = [dict(zip(columns, row, strict=True)) for row in rows]
    records += [dict(zip(later_columns, row, strict=True)) for row in later_rows]
    return list(spelled.values()), [[record.get(name, "") for name in spelled.values()] for record in records]


def _numbered(names: list[str]) -> list[str]:
    """Databases and workbooks take `Goals` and `goals` for one name, so those are numbered too."""
    written = {name.casefold() for name in names}
    counts: Counter[str] = Counter()
    given: set[str] = set()
    columns = []
    for place, name in enumerate(names, 1):
        column = stem = name or f"Column {place}"
        while column.casefold() in given or (column != name and column.casefold() in written):
            counts[stem] += 1
            column = f"{stem} {counts[stem] + 1}"
        given.add(column.casefold())
        columns.append(column)
    return columns


def _name(reader: Reader, table: Element, titles: list[Row], heading: Element | None) -> str:
    captions = [reader.title(child)[0] for child in children(table) if child.tag == "caption"]
    # A row of links above the headings turns the pages.
    plain_titles = [name for row in titles if isinstance(name := reader.title(row[0].node)[0], str)]
    own = " ".join(filter(None, map(text_of, captions + plain_titles)))
    own = own or clean(table.attributes.get("aria-label") or "")
    return own or ("" if heading is None else text_of(without_tools(reader.title(heading)[0])))


def _doubts(name: str, rows: list[list[Object]]) -> list[Diagnostic]:
    totals = [number for number, row in enumerate(rows, 1) if Total in map(type, row)]
    if not totals:
        return []
    message = f"row {totals[0]} of {f'the table {name!r}' if name else 'a table'} holds totals of other rows"
    hint = "it is kept, so leave it out before adding up a column"
    return [Diagnostic(Code.TOTALS_ROW, message, hint=hint, occurrences=len(totals))]
