"""Which row of a CSV file is its header, and which other rows may not be data."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import pairwise

from htmlql.facts.errors import PageError
from htmlql.facts.model.objects import Repeated
from htmlql.facts.tuples import NamedTuple

SAMPLE_ROWS = 100
_LEAVE_OUT = "remove it, or leave it out with a test in the query"
_ONE_HEADER = "keep one header, with a name of its own for each column"
_LONGEST_TYPED_FILE = 10
"""In rows. A longer file is taken to be written by a program."""

# A number, date, time or address: what no column is called.
_is_value = re.compile(r"[^\w]{0,3}\d[\d\WTZ]*+[^\W\d]{0,3}|\S+@\S+\.\S+|https?://\S+").fullmatch
_is_year = re.compile(r"(?:19|20)\d\d").fullmatch
_is_nil = re.compile(r"(?i)\W*|n/?a|n\.a\.|nan|null|none|nil|unknown|tb[acd]|free|#.*").fullmatch
_is_beside_units = re.compile(r"(?i)\W*|units?:?|[(\[].*[)\]]").fullmatch
_is_note = re.compile(r"(?i)[(*©#†]|(?:sources?|notes?|generated|exported|printed|copyright|end of)\b").match
_is_column_name = re.compile(r"[a-z_][\w.-]*").fullmatch


class Row(NamedTuple):
    line: int
    cells: list[str]
    """Without the empty cells at its end."""
    fields: int
    """How many were written, empty ones included."""
    after_gap: bool


class Header(NamedTuple):
    place: int
    """The header's index among the rows."""
    is_sure: bool = True
    """Otherwise the first line could as well be a title as the name of a column."""


def find_header(rows: list[Row], sample: str, separator: str, is_usual: bool) -> Header:
    """`is_usual` tells whether the file's name promises this separator."""
    if (start := _after_preamble(rows)) is not None:
        return Header(start)
    start = _title_count(rows)
    if not start or rows[start].after_gap or rows[0].cells[0].startswith("#"):
        return Header(start)
    title, candidate, below = rows[0].cells[0], rows[start], rows[start + 1 :]
    is_padded = rows[0].fields > 1
    if not is_padded:
        # Either a bare title above a table, or the name of one column whose values hold the separator.
        written = "".join(sample.split("\n")[candidate.line - 1 :][:1])
        like_a_value = f"{separator} " in written or re.search(r"\d,\d\d?\b", written)
        if like_a_value or sum(row.fields > 1 for row in below) * 2 <= len(below):
            return Header(0)
        if is_usual or separator == "\t":
            return Header(start)
    verdict = _heads(candidate, below)
    if verdict:
        return Header(start)
    recurs = not set(candidate.cells).isdisjoint(
        cell for row in below if row.cells != candidate.cells for cell in row.cells
    )
    if verdict is False or recurs or _is_column_name(title):
        return Header(0)
    if is_padded:
        return Header(start, is_sure=" " in title)
    return Header(start if all(cell[:1].isupper() for cell in candidate.cells) else 0, is_sure=False)


def _after_preamble(rows: list[Row]) -> int | None:
    """Banks and instruments write lines such as `Account,1234` above a wider table."""
    start = next((index for index, row in enumerate(rows) if len(row.cells) > 2), 0)
    if not any(len(row.cells) == 2 for row in rows[:start]):
        return None
    names, below = rows[start].cells, rows[start + 1 :]
    is_named = all(name and not _is_value(name) for name in names)
    is_wide = 2 * sum(len(row.cells) > 2 for row in below) > len(below)
    columns = _value_columns(below)
    # Were it a row of data, the rows below would be like it.
    stands_out = any(name not in columns[index] for index, name in enumerate(names) if index in columns)
    is_wider = rows[0].fields < len(names) or _is_value(rows[0].cells[-1]) or start > 1
    return start if is_named and is_wide and is_wider and stands_out and _heads(rows[start], below) else None


def _title_count(rows: list[Row]) -> int:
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


def _value_columns(rows: Sequence[Row]) -> dict[int, list[str]]:
    """The columns that hold mostly numbers, dates or addresses, with their cells."""
    columns: dict[int, list[str]] = {}
    for row in rows[:SAMPLE_ROWS]:
        for index, cell in enumerate(row.cells):
            if not _is_nil(cell):
                columns.setdefault(index, []).append(cell)
    return {
        index: cells
        for index, cells in columns.items()
        if 2 * sum(map(bool, map(_is_value, cells))) > len(cells)
    }


def _heads(row: Row, below: Sequence[Row]) -> bool | None:
    """Whether the row looks like a header: words above figures. None if no column below holds figures."""
    columns = _value_columns(below)
    tops = {index: cell for index, cell in enumerate(row.cells) if index in columns and not _is_nil(cell)}
    for index, cell in tops.items():
        if not _is_value(cell) or (_is_year(cell) and not all(map(_is_year, columns[index]))):
            return True
    return False if tops else None


def column_names(header: Row, body: list[Row]) -> list[str]:
    """Raises `PageError`."""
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
    counts = Counter(names)
    return [
        Repeated(name) if name and counts[name] > 1 else name or f"column {number}"
        for number, name in enumerate(names, 1)
    ]


def misfits(header: Row, body: list[Row]) -> Iterator[tuple[str, str]]:
    """What may have been taken for the wrong kind of row, and what the user can do about it."""
    if _heads(header, body) is False and not _counts_up(header.cells):
        yield f"line {header.line} of a CSV file was read as its header, but looks like data", "add a header"
    elif _recurs(header, body[:SAMPLE_ROWS]):
        yield f"line {header.line} of a CSV file was read as its header, but recurs as data", "add a header"
    elif len(body) > 2 and _is_units(body[0], body[1:SAMPLE_ROWS]):
        yield f"line {body[0].line} of a CSV file was read as data, but seems to give units", _LEAVE_OUT
    elif len(body) > 2 and _is_second_header(header, body[0], body[1:]):
        yield f"line {body[0].line} of a CSV file was read as data, but seems to be a header", _ONE_HEADER
    if len(header.cells) > 1 and (line := _start_of_other_matter(header, body)):
        yield (
            f"line {line} of a CSV file was read as data, but seems to start notes or another table",
            _LEAVE_OUT,
        )
    elif line := _broken_row(header, body):
        yield (
            f"line {line} of a CSV file has fewer fields than the others, as if cut off or broken in two",
            "end it with its empty fields, or put a value of several lines in double quotes",
        )


def _recurs(header: Row, body: list[Row]) -> bool:
    """Whether a column's name is also a usual value in it, as in `Ann,London` above `Cy,London`."""
    again = Counter(
        index
        for row in body
        for index, (name, cell) in enumerate(zip(header.cells, row.cells, strict=False))
        if name == cell and name[:1].isalpha()
    )
    return max(again.values(), default=0) > 1 and not _heads(header, body)


def _is_second_header(header: Row, row: Row, below: list[Row]) -> bool:
    """Whether `row` names columns too, under headings that span several, or under a title and a gap."""
    columns = _value_columns(below)
    tops = [cell for index, cell in enumerate(row.cells) if index in columns]
    are_names = bool(tops) and not any(_is_value(cell) or _is_nil(cell) for cell in tops)
    is_unlike = not any(cell in cells for cell in tops for cells in columns.values())
    return are_names and is_unlike and (row.after_gap or len(set(header.cells)) < len(header.cells))


def _start_of_other_matter(header: Row, body: list[Row]) -> int | None:
    gaps = [index for index, row in enumerate(body) if row.after_gap and index]
    if gaps and _is_apart(body[gaps[-1] :], body[: gaps[-1]][:SAMPLE_ROWS]):
        return body[gaps[-1]].line
    names = set(header.cells)
    for row in body:
        if row.cells[0] in names and names.issuperset(row.cells) and len(set(row.cells)) > 1:
            return row.line
    # With no empty row above it, a note must read like one.
    lone = next((index for index, row in enumerate(body) if len(row.cells) == 1), 0)
    if lone and all(len(row.cells) == 1 for row in body[lone:]) and _is_note(body[lone].cells[0]):
        return body[lone].line
    return None


def _broken_row(header: Row, body: list[Row]) -> int | None:
    """The line of a row that was split by a line break, or of a last row that was cut off."""
    short = [index for index, row in enumerate(body) if row.fields < header.fields]
    for first, second in pairwise(short):
        if second == first + 1 and body[first].fields + body[second].fields == header.fields + 1:
            return body[first].line if 2 * len(short) <= len(body) else None
    is_cut = short == [len(body) - 1] and len(body) > _LONGEST_TYPED_FILE
    return body[-1].line if is_cut else None


def _counts_up(cells: list[str]) -> bool:
    """Whether the cells are numbers or dates in order, as in a header `2021,2022,2023`."""
    values = [[int(part[:20]) for part in re.findall(r"\d+", cell)] for cell in cells if _is_value(cell)]
    if values == [[number] for number in range(len(values))]:
        return len(values) > 1
    is_ordered = any(keys == sorted(keys) for keys in (values, [value[::-1] for value in values]))
    return len(values) > 2 and (is_ordered or values == sorted(values, reverse=True))


def _is_units(row: Row, below: list[Row]) -> bool:
    columns = _value_columns(below)
    units = {index: cell for index, cell in enumerate(row.cells) if index in columns and not _is_nil(cell)}
    others = [cell for index, cell in enumerate(row.cells) if index not in columns]
    are_words = not any(_is_value(cell) or cell in columns[index] for index, cell in units.items())
    has_sign = any(cell in ("%", "$", "€", "£") for cell in row.cells)
    return bool(units or has_sign) and are_words and all(map(_is_beside_units, others))


def _is_apart(last: list[Row], above: list[Row]) -> bool:
    """Whether the rows after the last empty one are remarks, or begin with a header of their own."""
    if all(len(row.cells) == 1 for row in last):
        return all(len(row.cells) > 1 for row in above)
    return len(last) > 1 and bool(_heads(last[0], last[1:])) and not any(map(_is_value, last[0].cells))
