"""Excel workbooks, with a sheet for each result."""

from __future__ import annotations

import re
from collections.abc import Iterable
from typing import Any

from xlsxwriter import Workbook

from htmlql.facts.errors import SourceError
from htmlql.facts.model.objects import Number
from htmlql.output.names import distinct_names
from htmlql.output.sink import Batch, Sink
from htmlql.output.tables import Cell, Table

# Excel's limits. One row is left for the header.
_MOST_ROWS, _MOST_COLUMNS = 1_048_575, 16_384
_LONGEST_TEXT, _LONGEST_NAME, _MOST_DIGITS = 32_767, 31, 15


def write(batches: Iterable[Batch], sink: Sink) -> None:
    results = [(batch.name, batch.table()) for batch in batches]
    for name, table in results:
        _check_size(name, table)
    names = (re.sub(r"[\[\]:*?/\\'\0-\x1f]", " ", name).strip() or "Sheet" for name, _ in results)
    with Workbook(sink.stream, {"constant_memory": True}) as workbook:
        bold = workbook.add_format({"bold": True})
        for name, (_, table) in zip(distinct_names(names, _LONGEST_NAME), results, strict=True):
            sheet = workbook.add_worksheet(name)
            sheet.freeze_panes(1, 0)
            sheet.set_row(0, None, bold)
            for place, column in enumerate(table.columns):
                _put(sheet, 0, place, column)
            for number, row in enumerate(table.rows, 1):
                for place, column in enumerate(table.columns):
                    _put(sheet, number, place, row.get(column))


def _put(sheet: Any, row: int, column: int, cell: Cell) -> None:
    if (
        isinstance(cell, Number)
        and len(cell.as_tuple().digits) <= _MOST_DIGITS
        and abs(cell.adjusted()) < 300
    ):
        sheet.write_number(row, column, float(cell))
    elif text := "" if cell is None else str(cell):
        if text.startswith("<r>") and text.endswith("</r>"):
            # XlsxWriter takes such a text for XML of its own, but escapes the pieces of a rich one.
            sheet.write_rich_string(row, column, text[0], text[1], text[2:])
        else:
            sheet.write_string(row, column, text)


def _check_size(name: str, table: Table) -> None:
    """Past Excel's limits, XlsxWriter would drop the rest."""
    advice = "write .csv or .parquet instead"
    if len(table.rows) > _MOST_ROWS or len(table.columns) > _MOST_COLUMNS:
        size = f"{len(table.rows):,} rows and {len(table.columns):,} columns"
        raise SourceError(f"`{name}` has {size}, more than a sheet holds; {advice}")
    for number, row in enumerate(table.rows, 1):
        for column, cell in row.items():
            if max(len(column), len(str(cell))) > _LONGEST_TEXT:
                place = f"{column[:40]!r} in row {number:,} of `{name}`"
                raise SourceError(f"{place} is longer than a cell's {_LONGEST_TEXT:,} characters; {advice}")
