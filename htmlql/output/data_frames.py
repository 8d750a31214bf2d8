"""Data frames, and the types that `types=True` finds in texts."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from decimal import Decimal
from typing import Any

from htmlql.facts.model.objects import Number, Object
from htmlql.facts.model.plain_data import python_number
from htmlql.output.extras import require
from htmlql.output.tables import Cell, table
from htmlql.output.typed_columns import fits_a_float

_BOOLEANS = {"true": True, "false": False}
# Not `007`, nor a telephone number with its plus.
_NUMBER = re.compile(
    r"(?!\+[0-9]{5})[-+−]?(?:0|[1-9][0-9]{0,18}|[1-9][0-9]{0,2}(?:,[0-9]{3}){1,6})(?:\.[0-9]+)?"
)
_ONE_GROUP = re.compile(r"[-+−]?[1-9][0-9]{0,2}[.,][0-9]{3}")
_CONTINENTAL = re.compile(r"[-+−]?(?:[0-9][0-9.]*,[0-9]{1,2}|[1-9][0-9]?(?:\.[0-9]{3}){2,})(?: ?[%€])?")
_ISO_DATE = re.compile(r"\d{4}-\d\d-\d\d(?:[T ]\d\d:\d\d\S*)?")
_DATE_FORMATS = (
    *(f"%d {month} %Y" for month in ("%B", "%b")),
    *(f"{month} %d, %Y" for month in ("%B", "%b")),
    *(mark.join(order) for mark in "/.-" for order in (("%d", "%m", "%Y"), ("%m", "%d", "%Y"))),
    "%Y/%m/%d",
)


def to_pandas(value: Object, *, types: bool = False) -> Any:
    """A `DataFrame` with the columns of CSV. Without `types`, every text stays a text."""
    require("pandas", "a data frame")
    import pandas

    columns, rows = table(value)
    cells = ([row.get(column) for column in columns] for row in rows)
    data = [[python_number(cell) if isinstance(cell, Number) else cell for cell in row] for row in cells]
    frame = pandas.DataFrame(data, columns=columns)
    texts = (cell for row in rows for cell in row.values() if isinstance(cell, str))
    has_decimal_commas = types and any(map(_CONTINENTAL.fullmatch, texts))
    for column in columns if types else ():
        below = [row.get(column) for row in rows]
        if not _is_ambiguous(below, has_decimal_commas) and (typed := _typed(below)) is not None:
            frame[column] = typed
    return frame


def _is_ambiguous(cells: list[Cell], has_decimal_commas: bool) -> bool:
    """Whether `1.200` may well be twelve hundred: beside `950`, or where another column has `3,5`."""
    texts = [cell for cell in cells if isinstance(cell, str) and cell]
    marked = [text for text in texts if "." in text or "," in text]
    if not marked or not all(map(_ONE_GROUP.fullmatch, marked)):
        return False
    return has_decimal_commas or (len(marked) < len(texts) and "." in marked[0])


def _typed(cells: list[Cell]) -> Any:
    """The column as booleans, numbers or dates, if every cell that is not empty is one. Otherwise None."""
    import pandas

    texts = ["" if cell is None else str(cell) for cell in cells]
    present = set(texts) - {""}
    has_gaps = "" in texts
    if not present:
        return None
    if present <= _BOOLEANS.keys():
        return pandas.Series(map(_BOOLEANS.get, texts), dtype="boolean" if has_gaps else bool)
    if all(map(_NUMBER.fullmatch, present)):
        numbers = {text: Decimal(text.replace(",", "").replace("−", "-")) for text in present}
        if all("." not in text and abs(number) < 2**63 for text, number in numbers.items()):
            integers = [int(numbers[text]) if text else None for text in texts]
            return pandas.Series(integers, dtype="Int64" if has_gaps else "int64")
        if all(map(fits_a_float, numbers.values())):
            return pandas.Series([float(numbers.get(text, "nan")) for text in texts])
        return None
    readings = {tuple(dates) for dates in _readings_as_dates(sorted(present))}
    if len(readings) != 1:
        return None
    dates = dict(zip(sorted(present), readings.pop(), strict=True))
    zones = {date.tzinfo is not None for date in dates.values()}
    with suppress(pandas.errors.OutOfBoundsDatetime):
        return pandas.to_datetime(list(map(dates.get, texts)), utc=True in zones) if len(zones) == 1 else None
    return None


def _readings_as_dates(texts: list[str]) -> Iterator[list[datetime]]:
    """One for each format that all the texts have. `01/02/2024` alone has two."""
    if all(map(_ISO_DATE.fullmatch, texts)):
        with suppress(ValueError):
            yield list(map(datetime.fromisoformat, texts))
    for format in _DATE_FORMATS:
        with suppress(ValueError):
            yield [datetime.strptime(text, format) for text in texts]


def with_booleans(rows: list[Any]) -> list[Any]:
    """`true` and `false` become booleans in each field that holds no other text."""
    worded = {path for path, text in _texts(rows, ()) if text and text not in _BOOLEANS}

    def converted(data: Any, path: tuple[str, ...]) -> Any:
        if isinstance(data, dict):
            return {name: converted(each, (*path, name)) for name, each in data.items()}
        if isinstance(data, list):
            return [converted(each, path) for each in data]
        return data if path in worded else _BOOLEANS.get(data, data)

    return [converted(row, ()) for row in rows]


def _texts(data: Any, path: tuple[str, ...]) -> Iterator[tuple[tuple[str, ...], str]]:
    if isinstance(data, str):
        yield path, data
    elif isinstance(data, dict):
        for name, each in data.items():
            yield from _texts(each, (*path, name))
    elif isinstance(data, list):
        for each in data:
            yield from _texts(each, path)
