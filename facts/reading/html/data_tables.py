"""A page's tables of data, each as flat rows, for those who want them without writing a query."""

from __future__ import annotations

from collections import Counter
from itertools import chain, islice

from htmlql.facts.diagnostics import Diagnostic
from htmlql.facts.errors import PageError
from htmlql.facts.model.objects import Attributed, Link, List, Object, members, text_of
from htmlql.facts.reading.html.cell_values import (
    CellReader,
    as_link,
    icon_text,
    without_crests,
    without_idle_links,
)
from htmlql.facts.reading.html.element import Element
from htmlql.facts.reading.html.grid import Layout, Row
from htmlql.facts.reading.html.headings import guessed_headings
from htmlql.facts.reading.html.lines import without_tools
from htmlql.facts.reading.html.markup import TOO_RECURSIVE, Markup
from htmlql.facts.reading.html.nesting import check_depth
from htmlql.facts.reading.html.outline import is_icon
from htmlql.facts.reading.html.records import Records
from htmlql.facts.reading.html.table_doubts import table_doubts
from htmlql.facts.reading.html.table_parts import table_layout
from htmlql.facts.reading.html.tags import (
    CONTROL,
    KINDS,
    ancestors,
    children,
    descendants,
    is_hidden,
    is_unseen,
)
from htmlql.facts.reading.html.text import clean
from htmlql.facts.tuples import NamedTuple

_TABLES = "table, [role=table], [role=grid], [role=treegrid]"
_HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6")
_PAGE_PARTS = (
    "table, form, h1, h2, nav, iframe, a[accesskey], a[rel=next], a[rel=prev], input:not([type=hidden])"
)
"""A short table with no column headings that holds one of these lays out a page."""
_BULLETS = frozenset("•●◦▪■·")
_MANY_ROWS = 5
_LONGEST_USUAL_CELL = 200

_Rows = list[tuple[Row, list[Object]]]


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
    heading = previous = None
    try:
        for element in markup.select(None, ", ".join((_TABLES, *_HEADINGS))):
            if element.tag in _HEADINGS:
                heading, previous = (heading, previous) if is_unseen(element) else (element, None)
            elif element.tag == "table" or not markup.select(element, "tr[role=row]"):
                table = _data_table(markup, element, heading, previous)
                if table and (not match or _shows(table, match)):
                    tables.append(table)
                previous = None if table else element
    except RecursionError:
        raise PageError(TOO_RECURSIVE) from None
    return tables


def _shows(table: DataTable, text: str) -> bool:
    wanted = clean(text).casefold()
    shown = chain([table.name, " ".join(table.columns)], map(text_of, table.rows))
    return any(wanted in each.casefold() for each in shown)


def _data_table(
    markup: Markup, element: Element, heading: Element | None, previous: Element | None
) -> DataTable | None:
    """A table in a closed tab counts, since a click would show it. One that is itself hidden does not."""
    attributes = element.attributes
    if is_hidden(attributes) or any(above.tag == "noscript" for above in ancestors(element)):
        return None
    reader = CellReader(markup)
    layout = table_layout(reader, element, previous)
    is_short = len(layout.body) < _MANY_ROWS
    if not layout.headings:
        is_presentation = attributes.get("role") in ("presentation", "none")
        if (is_short and is_presentation) or markup.select(element, _PAGE_PARTS if is_short else "table"):
            return None
        layout = guessed_headings(reader, layout.grid) or layout
    names, rows = _read(reader, layout)
    if not rows or not (layout.headings or _is_regular(rows)):
        return None
    names, cells = _flat(layout, names, rows)
    columns = _numbered(names)
    for later in layout.later:
        names, more = _flat(later, *_read(reader, later))
        columns, cells = _continued(columns, cells, _numbered(names), more)
    _link_alike(cells)
    flat = [List([Attributed(*field, None) for field in zip(columns, row, strict=True)]) for row in cells]
    check_depth(List(flat), markup.limits)
    name = _name(reader, element, layout.titles, heading)
    return DataTable(name, columns, flat, table_doubts(name, element, layout, cells))


def _read(reader: CellReader, layout: Layout) -> tuple[list[str], _Rows]:
    """The names of the grid's columns, and the rows of data."""
    reader.skip_sorting_tools(layout.headings)
    records = Records(reader, layout._replace(body=_without_filters(layout.body)))
    names = records.column_names()
    reader.skip_repeated_names(layout.body, names)
    rows = records.values()
    for row, values in rows:
        for place, value in enumerate(values):
            if not isinstance(value, str):
                values[place] = without_crests(without_idle_links(value))
            elif not value:
                values[place] = icon_text(row[place].node)
    return names, rows


def _without_filters(body: list[Row]) -> list[Row]:
    """Less a row of search boxes under the headings."""
    first = body[0] if body else []
    is_in_head = any(above.tag == "thead" for cell in first[:1] for above in islice(ancestors(cell.node), 2))
    inside = chain.from_iterable(descendants(cell.node) for cell in first)
    return body[1:] if is_in_head and any(KINDS.get(inner.tag) == CONTROL for inner in inside) else body


def _link_alike(rows: list[list[Object]]) -> None:
    """In a column of links, a cell such as `Oak<url> (sold)` becomes a link too, to keep its address."""
    for place, column in enumerate(zip(*rows, strict=True)):
        if Link in map(type, column):
            for row in rows:
                row[place] = as_link(row[place])


def _is_regular(read: _Rows) -> bool:
    """Whether rows without headings are data: alike in length, many or short, and not only links."""
    rows = [values for _, values in read]
    filled = [[value for value in row if value != "" and not is_icon(value)] for row in rows]
    wide = [row for row in filled if len(row) > 1 + (bool(row) and text_of(row[0]) in _BULLETS)]
    first = read[0][0]
    is_labelled = first[0].is_th and not first[-1].is_th
    if len(wide) < (1 if is_labelled else 2) or 2 * len(wide) <= len(rows):
        return False
    cells = list(chain(*wide))
    rows_alike = Counter(len(row) for row in rows if len(row) > 1).most_common(1)[0][1]
    short = sum(len(text_of(cell)) <= _LONGEST_USUAL_CELL and len(members(cell)) < 6 for cell in cells)
    is_menu = all(isinstance(part, Link) or is_icon(part) for cell in cells for part in members(cell))
    is_listing = rows_alike >= max(_MANY_ROWS, 0.8 * len(rows))
    return not is_menu and (is_listing or (2 * rows_alike > len(wide) and 4 * short >= 3 * len(cells)))


def _flat(layout: Layout, names: list[str], rows: _Rows) -> tuple[list[str], list[list[Object]]]:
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
    """Appends rows that have other headings, as new columns. The rows' own labels share the first column."""
    later_columns = columns[:1] + later_columns[1:] if columns[0] not in later_columns else later_columns
    spelled = {name.casefold(): name for name in columns}
    later_columns = [spelled.setdefault(name.casefold(), name) for name in later_columns]
    records = [dict(zip(columns, row, strict=True)) for row in rows]
    records += [dict(zip(later_columns, row, strict=True)) for row in later_rows]
    return list(spelled.values()), [[record.get(name, "") for name in spelled.values()] for record in records]


def _numbered(names: list[str]) -> list[str]:
    """Distinct names: `Goals`, `goals 2`. Letter case is ignored, as databases and workbooks do."""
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


def _name(reader: CellReader, table: Element, titles: list[Row], heading: Element | None) -> str:
    captions = [reader.title(child)[0] for child in children(table) if child.tag == "caption"]
    # A row of links above the headings turns the pages.
    plain_titles = [name for row in titles if isinstance(name := reader.title(row[0].node)[0], str)]
    own = " ".join(filter(None, map(text_of, captions + plain_titles)))
    own = own or clean(table.attributes.get("aria-label") or "")
    return own or ("" if heading is None else text_of(without_tools(reader.title(heading)[0])))
