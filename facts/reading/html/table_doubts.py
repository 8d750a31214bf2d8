"""Why a table's rows may not be all of its data, or not only its data."""

from __future__ import annotations

from htmlql.facts.diagnostics import Code, Diagnostic
from htmlql.facts.model.objects import Object, Total
from htmlql.facts.reading.html.element import Element
from htmlql.facts.reading.html.grid import Layout, Row, cells_of
from htmlql.facts.reading.html.selectors import matches
from htmlql.facts.reading.html.tags import is_hidden
from htmlql.facts.reading.html.text import clean

_MAY_BE_HIDDEN = "tr[hidden], tr[style], tbody[hidden] > tr, tbody[style] > tr"


def table_doubts(name: str, table: Element, layout: Layout, rows: list[list[Object]]) -> list[Diagnostic]:
    return [*_totals(name, rows), *missing_rows(name, table, layout)]


def missing_rows(name: str, table: Element, layout: Layout) -> list[Diagnostic]:
    return [*_undrawn(name, table, layout), *_hidden(name, table, layout)]


def _totals(name: str, rows: list[list[Object]]) -> list[Diagnostic]:
    totals = [number for number, row in enumerate(rows, 1) if Total in map(type, row)]
    if not totals:
        return []
    message = f"row {totals[0]} of {_called(name)} holds totals of other rows"
    hint = "it is kept, so leave it out before adding up a column"
    return [Diagnostic(Code.TOTALS_ROW, message, hint=hint, occurrences=len(totals))]


def _undrawn(name: str, table: Element, layout: Layout) -> list[Diagnostic]:
    """A grid that draws only the rows in view tells screen readers how many it has."""
    stated, drawn = table.attributes.get("aria-rowcount") or "", len(layout.grid.rows)
    if not stated.isdecimal() or len(stated) > 12 or int(stated) <= drawn:
        return []
    message = f"{_called(name)} says that it has {int(stated):,} rows, but the page holds {drawn:,}"
    return [Diagnostic(Code.PAGE_CUT, message, hint="a script loads the others, so look for its data")]


def _hidden(name: str, table: Element, layout: Layout) -> list[Diagnostic]:
    """Rows behind "Show more". These are as full as the others, unlike a row of details or a "Loading"."""
    hidden = [_texts(cells_of(row)) for row in matches(table, _MAY_BE_HIDDEN) if _is_hidden_in(row, table)]
    if len(hidden) < 2:  # One alone is usually a script's template.
        return []
    shown = set(map(_texts, layout.body))
    fewest = min((len(texts) for texts in shown if len(texts) > 1), default=1)
    count = len({texts for texts in hidden if len(texts) >= fewest and not _is_template(texts)} - shown)
    if count < 2:
        return []
    message = f"{_called(name)} has {count:,} more rows that the page hides"
    hint = 'a query reads them with css("tr") => $Row'
    return [Diagnostic(Code.ROWS_HIDDEN, message, hint=hint, occurrences=count)]


def _texts(row: Row) -> tuple[str, ...]:
    """Of the cells that have one."""
    return tuple(filter(None, (clean(cell.node.text()) for cell in row)))


def _is_template(texts: tuple[str, ...]) -> bool:
    return any(text.startswith(("{{", "${")) for text in texts)


def _is_hidden_in(row: Element, table: Element) -> bool:
    group = row.parent
    if group is None or group.tag != "tbody" or group.parent is None or group.parent.mem_id != table.mem_id:
        return False
    return is_hidden(row.attributes) or is_hidden(group.attributes)


def _called(name: str) -> str:
    return f"the table {name!r}" if name else "a table"
