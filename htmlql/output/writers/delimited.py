"""CSV and TSV."""

import csv
import os
from collections.abc import Callable, Iterable
from functools import partial
from itertools import chain
from operator import itemgetter
from types import SimpleNamespace

from htmlql.facts.errors import SourceError
from htmlql.facts.model.decimals import PLAIN_NUMBER
from htmlql.facts.model.objects import text_of
from htmlql.facts.model.records import map_distinct
from htmlql.output.sink import Batch, InColumns, Sink, simple_columns
from htmlql.output.tables import Cell, ordered_columns
from htmlql.output.whole_files import whole_file


def write_csv(batches: Iterable[Batch], sink: Sink, separator: str = ",") -> None:
    """The first rows decide the header. If later ones have more columns, a file is rewritten at the end."""
    written = _guarded if sink.guard_formulas else text_of
    columns: list[str] = []
    in_header = 0
    try:
        for batch in batches:
            names, cells_of = _columns(batch)
            known = set(columns)
            # A column that is only null so far loses nothing by being left out.
            new = [name for name in names if name not in known]
            if in_header:
                new = [name for name in new if any(cell is not None for cell in cells_of(name))]
            if new and in_header and not _can_be_rewritten(sink):
                raise SourceError(
                    f"a later row has the column {new[0]!r}, which the header lacks; "
                    "write to a file with -o, or use --format jsonl"
                )
            columns += new
            header = [] if in_header else [list(map(written, columns))]
            in_header = in_header or len(columns)
            if columns:
                cells = [map_distinct(written, cells_of(name)) for name in columns]
                sink.write(_lines(chain(header, zip(*cells, strict=True)), separator))
    finally:
        if len(columns) > in_header:
            _widen(sink, list(map(written, columns)), separator)


write_tsv = partial(write_csv, separator="\t")


def _columns(batch: Batch) -> tuple[list[str], Callable[[str], list[Cell]]]:
    """The names of its columns, and what gives the cells of any column."""
    if isinstance(batch, InColumns) and (columns := simple_columns(batch)):
        names = ordered_columns(columns, lambda name: not {None, ""}.issuperset(columns[name]))
        return names, columns.__getitem__
    names, rows = batch.table()
    return names, lambda name: [row.get(name) for row in rows]


def _lines(rows: Iterable[Iterable[str]], separator: str) -> str:
    lines: list[str] = []
    # `csv` quotes a cell with CR or LF only if its line ending has them, so CRLF is changed afterwards.
    csv.writer(SimpleNamespace(write=lines.append), delimiter=separator).writerows(rows)
    return "\n".join([*map(itemgetter(slice(-2)), lines), ""])


def _can_be_rewritten(sink: Sink) -> bool:
    return sink.path is not None and os.path.isfile(sink.stream.name)


def _widen(sink: Sink, header: list[str], separator: str) -> None:
    """Gives the file this header, and fills up the rows that were written before it was known."""
    limit = csv.field_size_limit(2**31 - 1)
    try:
        with open(sink.stream.name, encoding="utf-8", newline="") as narrow, whole_file(narrow.name) as wide:
            rows = csv.reader(narrow, delimiter=separator)
            next(rows)
            for row in chain([header], rows):
                wide.write(_lines([row + [""] * (len(header) - len(row))], separator).encode())
    finally:
        csv.field_size_limit(limit)


def _guarded(cell: Cell) -> str:
    """Puts an apostrophe before a text that a spreadsheet would run as a formula."""
    text = text_of(cell)
    # A text that looks guarded already gets one more apostrophe, since reading takes one off.
    formula = len(text) > 1 and (
        text[0] in "\t\r" or text.lstrip("'").lstrip().startswith(("=", "+", "-", "@"))
    )
    return f"'{text}" if formula and not (text[0] == "-" and PLAIN_NUMBER.fullmatch(text)) else text
