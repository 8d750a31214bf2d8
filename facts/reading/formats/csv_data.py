"""CSV and TSV, as spreadsheets save them and people type them, to a list of records."""

from __future__ import annotations

import csv
import io
import re
from collections.abc import Callable, Collection, Iterator
from contextlib import suppress
from functools import cache
from itertools import count, islice, repeat
from operator import itemgetter
from typing import Any

from htmlql.facts.diagnostics import Code, Diagnostic
from htmlql.facts.errors import PageError
from htmlql.facts.limits import Limits
from htmlql.facts.model.objects import List, Total
from htmlql.facts.model.records import Columns, TypedColumn, records_of
from htmlql.facts.reading.formats.csv_header import SAMPLE_ROWS, Row, column_names, find_header, misfits
from htmlql.facts.reading.formats.plain_text import tidy, unfenced, unix_lines
from htmlql.facts.reading.formats.totals import mark_totals
from htmlql.facts.tuples import NamedTuple

SEPARATORS = "\t;,|"
"""Of two that fit a file equally well the earlier wins, since commas are the likelier inside a value."""
SAMPLE_SIZE = 200_000
_ROWS_JUDGED = 3 * SAMPLE_ROWS
"""Room for titles, the header, and the sample of rows that it is compared with."""
_UNTIDY = '" \t\r\v\f\x1c\x1d\x1e\x1f'
"""The quotation mark, and the white space of ASCII within a line."""

# What keeps a spreadsheet from taking a cell for a formula, or `="007"` from losing its zeros.
_GUARD = re.compile(r"'+\s*[-=+@]")
_TEXT_FORMULA = re.compile(r'="(\d[^"]*)"')

_is_ruler = re.compile(r"|:?-{3,}:?").fullmatch
"""Matches a cell of the line that database shells and Markdown draw under a header."""


class _Sample(NamedTuple):
    titles: list[Row]
    rows: list[Row]
    """From the header on."""
    is_sure: bool


def from_csv(
    text: str, usual_separator: str = ",", limits: Limits = Limits(), warnings: list[Diagnostic] | None = None
) -> List:
    """Adds its doubts to `warnings`. Raises `PageError`."""
    names, rows = _table(text, usual_separator, limits, warnings)
    return List(records_of(names, (list(map(itemgetter(place), rows)) for place in range(len(names)))))


def csv_columns(text: str, usual_separator: str, wanted: Collection[str], limits: Limits) -> Columns | None:
    """The `wanted` columns. None if the file lacks one, has a name twice, or gives cause for a doubt."""
    doubts: list[Diagnostic] = []
    names, rows = _table(text, usual_separator, limits, doubts)
    if doubts or not rows or len(set(names)) < len(names) or not set(wanted) <= set(names):
        return None
    places = {name: place for place, name in enumerate(names) if name in wanted}
    columns = {name: list(map(itemgetter(place), rows)) for name, place in places.items()}
    if any(Total in set(map(type, column)) for column in columns.values()):
        return columns
    # Equal texts become one object, which sets compare at once.
    texts: dict[str, str] = {}
    return {
        name: TypedColumn(map(texts.setdefault, column, column), {str}) for name, column in columns.items()
    }


def _table(
    text: str, usual_separator: str, limits: Limits, warnings: list[Diagnostic] | None
) -> tuple[list[str], list[list[Any]]]:
    """The names of the columns, and the rows."""
    # Files that were joined end to end keep their byte order marks, and DOS ended a file with Ctrl-Z.
    text = unfenced(unix_lines(text.replace("\0", "")).replace("\n\ufeff", "\n").removesuffix("\x1a"))
    if declared := re.match(r'(?i)\s*"?sep=(.)"?[ \t,;]*$', text.partition("\n")[0]):
        separator = usual_separator = declared[1]
        text = text[declared.end() :]
    else:
        separator = _separator(text, usual_separator)
    full = _full_rows(text, separator)
    rows = _numbered(full[:_ROWS_JUDGED]) or list(_rows(text, separator))
    if not rows:
        return [], []
    sample = text[:SAMPLE_SIZE]
    found = find_header(rows[:SAMPLE_ROWS], sample, separator, separator == usual_separator)
    unjudged = full[_ROWS_JUDGED:]
    if unjudged and not _is_regular(full, found.place):
        rows, unjudged = _numbered(full), []
    header, *body = rows[found.place :]
    if len(header.cells) > 1:
        # Files that were joined end to end repeat their header.
        body = [row for row in body if row.cells != header.cells]
    if body and all(map(_is_ruler, body[0].cells)):
        del body[0]
    names = column_names(header, body)
    if len(names) * (len(body) + len(unjudged)) > limits.max_slots:
        raise PageError(f"the table has more than {limits.max_slots} cells (--max-slots)")
    if warnings is not None:
        doubts = list(misfits(header, body))
        others = SEPARATORS if len(names) == 1 and not declared else ""
        if not found.is_sure or not all(_sampled(sample, other, usual_separator).is_sure for other in others):
            doubts.append(_title_doubt(rows[0], is_title=found.place > 0))
        warnings += [Diagnostic(Code.HEADER_DOUBTFUL, message, hint=hint) for message, hint in doubts]
    cells: list[list[Any]] = [row.cells for row in body]
    if set(map(len, cells)) != {len(names)}:
        cells = [own + [""] * (len(names) - len(own)) for own in cells]
    cells += unjudged
    mark_totals(cells)
    return names, cells


def _is_regular(rows: list[list[str]], header: int) -> bool:
    """Whether only the first rows need judging: all are as wide, and none begins like the header."""
    first_cells = map(itemgetter(0), islice(rows, header + 1, None))
    return len(set(map(len, rows))) == 1 and set(rows[header]).isdisjoint(first_cells)


def _numbered(rows: list[list[str]]) -> list[Row]:
    """One `Row` for each line, made without the cost of a Python call for each."""
    return list(map(tuple.__new__, repeat(Row), zip(count(1), rows, map(len, rows), repeat(False))))


def _title_doubt(first: Row, is_title: bool) -> tuple[str, str]:
    taken, other = ("a title", "its header") if is_title else ("the name of its one column", "a title")
    advice = "put an empty line under a title; name every column in a header, or write `sep=,` above it"
    return f"line {first.line} of a CSV file was taken for {taken}, but may be {other}", advice


def is_table(text: str) -> bool:
    """Whether a text of unknown format is mostly rows of equally many fields, unlike prose."""
    sample = unix_lines(text[:SAMPLE_SIZE])
    for separator in SEPARATORS:
        titles, rows, _ = _sampled(sample, separator, ",")
        if _fit(rows) == 1 and len(rows) > max(1, sum(not row.cells[0].startswith("#") for row in titles)):
            return True
    return False


def _reader(text: str, separator: str) -> tuple[Any, Callable[[str], str] | None]:
    """A `csv.reader`, and what makes a cell of a field, if any field needs that."""
    if csv.field_size_limit() < len(text):
        csv.field_size_limit(len(text))
    # In tab-separated files, a quotation mark is as often a part of the text as a mark around it.
    literal = separator == "\t" and re.search(r'(?m)(?:^|\t)"[^"\t\n]*+"[^\t\n"]*?[^\s"]', text)
    reader = csv.reader(
        io.StringIO(re.sub(rf'(?m)" ++(?={re.escape(separator)}|$)', '"', text) if '" ' in text else text),
        delimiter=separator,
        quoting=csv.QUOTE_NONE if literal else csv.QUOTE_MINIMAL,
        skipinitialspace=True,
        strict=True,
    )
    if ("'" in text or '="' in text) and re.search("""'\\s*[-=+@]|="+\\d""", text):
        return reader, _unguarded
    is_tidy = text.isascii() and not any(mark in text for mark in _UNTIDY if mark != separator)
    return reader, None if is_tidy else cache(tidy)


def _full_rows(text: str, separator: str) -> list[list[str]]:
    """The cells of `_rows` all at once. Empty unless each line is one row whose last cell is filled."""
    reader, cell_of = _reader(text, separator)
    with suppress(csv.Error):
        rows = [list(map(cell_of, fields)) for fields in reader] if cell_of else list(reader)
        if reader.line_num == len(rows) and all(rows) and all(map(itemgetter(-1), rows)):
            return rows
    return []


def _rows(text: str, separator: str) -> Iterator[Row]:
    reader, cell_of = _reader(text, separator)
    line, after_gap = 1, False
    try:
        for fields in reader:
            cells = list(map(cell_of, fields)) if cell_of else fields[:]
            while cells and not cells[-1]:
                cells.pop()
            if cells:
                yield Row(line, cells, len(fields), after_gap)
            line, after_gap = reader.line_num + 1, not cells
    except csv.Error:
        raise PageError(f"the row at line {line} has a quotation that does not end with its field") from None


def _unguarded(field: str) -> str:
    if formula := _TEXT_FORMULA.fullmatch(field):
        return tidy(formula[1])
    return tidy(field[1:] if _GUARD.match(field) else field)


def _separator(text: str, usual: str) -> str:
    fits = {separator: _fit(_sampled(text[:SAMPLE_SIZE], separator, usual).rows) for separator in SEPARATORS}
    best = max(fits, key=fits.__getitem__)
    return best if fits[best] > 0.5 else usual


def _sampled(sample: str, separator: str, usual: str) -> _Sample:
    rows: list[Row] = []
    with suppress(PageError):
        rows.extend(islice(_rows(sample, separator), SAMPLE_ROWS))
    place, is_sure = find_header(rows, sample, separator, separator == usual) if rows else (0, True)
    return _Sample(rows[:place], rows[place:], is_sure)


def _fit(rows: list[Row]) -> float:
    """The share of rows that agree with the header on having several fields."""
    fields = rows[0].fields if rows else 0
    return sum(row.fields >= 2 and len(row.cells) <= fields for row in rows) / len(rows) if fields > 1 else 0
