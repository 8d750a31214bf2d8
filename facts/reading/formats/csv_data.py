"""CSV and TSV, as spreadsheets save them and people type them, to a list of records."""

from __future__ import annotations

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from typing import NamedTuple

from htmlql.facts.errors import PageError
from htmlql.facts.limits import Limits
from htmlql.facts.model.objects import Attributed, List
from htmlql.facts.reading.formats.plain_text import tidy, unfenced, unix_lines

SEPARATORS = "\t;,|"
"""Of two that fit a file equally well the earlier wins, since commas are the likelier inside a value."""
SAMPLE_ROWS = 100
SAMPLE_SIZE = 200_000


class _Row(NamedTuple):
    line: int
    cells: list[str]
    """Without the empty cells at its end."""
    fields: int
    after_gap: bool


def from_csv(text: str, usual_separator: str = ",", limits: Limits = Limits()) -> List:
    """Raises `PageError`."""
    text = unfenced(unix_lines(text))
    if declared := re.match(r'(?i)\s*"?sep=(.)"?[ \t,;]*$', text.partition("\n")[0]):
        separator, text = declared[1], text[declared.end() :]
    else:
        separator = _separator(text, usual_separator)
    rows = list(_rows(text, separator))
    if not rows:
        return List()
    header, *body = rows[_header_index(rows[:SAMPLE_ROWS], text[:SAMPLE_SIZE], separator) :]
    names = _names(header, body)
    if len(names) * len(body) > limits.max_slots:
        raise PageError(f"the table has more than {limits.max_slots} cells (--max-slots)")
    padding = [""] * len(names)
    return List([List(map(Attributed, names, row.cells + padding)) for row in body])


def is_table(text: str) -> bool:
    """Whether a text of unknown format is mostly rows of equally many fields, unlike prose."""
    sample = unix_lines(text[:SAMPLE_SIZE])
    for separator in SEPARATORS:
        titles, rows = _sampled(sample, separator)
        if _fit(rows) == 1 and len(rows) > max(1, sum(not row.cells[0].startswith("#") for row in titles)):
            return True
    return False


def _rows(text: str, separator: str) -> Iterator[_Row]:
    if csv.field_size_limit() < len(text):
        csv.field_size_limit(len(text))
    # In tab-separated files, a quotation mark is as often a part of the text as a mark around it.
    literal = separator == "\t" and re.search(r'(?m)(?:^|\t)"[^"\t\n]*+"[^\t\n"]*?[^\s"]', text)
    reader = csv.reader(
        io.StringIO(re.sub(rf'(?m)" ++(?={re.escape(separator)}|$)', '"', text)),
        delimiter=separator,
        quoting=csv.QUOTE_NONE if literal else csv.QUOTE_MINIMAL,
        skipinitialspace=True,
        strict=True,
    )
    line, after_gap = 1, False
    try:
        for fields in reader:
            cells = list(map(tidy, fields))
            while cells and not cells[-1]:
                cells.pop()
            if cells:
                yield _Row(line, cells, len(fields), after_gap)
            line, after_gap = reader.line_num + 1, not cells
    except csv.Error:
        raise PageError(f"the row at line {line} has a quotation that does not end with its field") from None


def _separator(text: str, usual: str) -> str:
    fits = {separator: _fit(_sampled(text[:SAMPLE_SIZE], separator)[1]) for separator in SEPARATORS}
    best = max(fits, key=fits.__getitem__)
    return best if fits[best] > 0.5 else usual


def _sampled(sample: str, separator: str) -> tuple[list[_Row], list[_Row]]:
    """The rows above the header, and the first from the header on."""
    rows: list[_Row] = []
    with suppress(PageError):
        rows.extend(islice(_rows(sample, separator), SAMPLE_ROWS))
    header = _header_index(rows, sample, separator) if rows else 0
    return rows[:header], rows[header:]


def _fit(rows: list[_Row]) -> float:
    """The share of rows that agree with the header on having several fields."""
    fields = rows[0].fields if rows else 0
    return sum(row.fields >= 2 and len(row.cells) <= fields for row in rows) / len(rows) if fields > 1 else 0


def _header_index(rows: list[_Row], sample: str, separator: str) -> int:
    start = _title_count(rows)
    if not start or rows[start].after_gap or rows[0].fields > 1 or rows[0].cells[0].startswith("#"):
        return start
    # Either a bare title above a table, or the name of one column whose values hold the separator.
    written = "".join(sample.split("\n")[rows[start].line - 1 :][:1])
    like_a_value = f"{separator} " in written or re.search(r"\d,\d\d?\b", written)
    below = [row.fields > 1 for row in rows[start + 1 :]]
    return 0 if like_a_value or sum(below) * 2 <= len(below) else start


def _title_count(rows: list[_Row]) -> int:
    """Above the header may stand titles, comments, and narrower rows that an empty row sets apart."""
    widths = Counter(len(row.cells) for row in rows if len(row.cells) > 1)
    if not widths:
        return next((index for index, row in enumerate(rows) if not row.cells[0].startswith("# ")), 0)
    width = max(widths, key=lambda size: (widths[size], size))
    full = next(index for index, row in enumerate(rows) if len(row.cells) >= width)
    if rows[full].after_gap and full + 1 < len(rows):
        return full
    above = (len(row.cells) == 1 or row.cells[0].startswith("# ") for row in rows[:full])
    return next((index for index, is_title in enumerate(above) if not is_title), full)


def _names(header: _Row, body: list[_Row]) -> list[str]:
    for row in body:
        if len(row.cells) > header.fields:
            raise PageError(
                f"line {row.line} has {len(row.cells)} fields, but the header at line {header.line} has "
                f"{header.fields}: put a value that holds the separator in double quotes"
            )
    width = max(len(row.cells) for row in [header, *body])
    names = header.cells + [""] * (width - len(header.cells))
    below = body[0].cells if body else []
    if "" in names[1:] and len(below) == width and all(cell[:1].isalpha() for cell in below):
        raise PageError(
            f"either line {header.line} or line {body[0].line} could be the header: "
            "name every column in the first, or remove it"
        )
    return [name or f"column {number}" for number, name in enumerate(names, 1)]
