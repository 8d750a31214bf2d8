"""Objects as JSON and JSON Lines."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import lru_cache, partial
from itertools import chain, islice, repeat
from operator import methodcaller
from typing import Any

from htmlql.facts.model.objects import PLAIN_LISTS, Attributed, List, Number, Object, text_of
from htmlql.facts.model.plain_data import plain_data
from htmlql.facts.model.quoting import quote, visible
from htmlql.facts.model.records import Columns, are_simple, columns_of, joined_fields, map_distinct
from htmlql.output.sink import Batch, InColumns, Sink, SomeRows, simple_columns

_quoted_name = lru_cache(quote)
_in_full = methodcaller("__format__", "f")
"""`str` of a number, without a call of Python code."""
_RECORDS_AT_ONCE = 2000
"""Their text is copied several times while it is put together."""


def write_json(batches: Iterable[Batch], sink: Sink) -> None:
    for batch in batches:
        if isinstance(batch, InColumns):
            _write_records(batch.columns, sink)
        else:
            sink.write(_texts([batch.value], "\n")[0] + "\n")


def _write_records(columns: Columns, sink: Sink) -> None:
    count = max(map(len, columns.values()), default=0)
    for start in range(0, count, _RECORDS_AT_ONCE):
        piece = {name: values[start : start + _RECORDS_AT_ONCE] for name, values in columns.items()}
        sink.write(("," if start else "[") + "\n  " + ",\n  ".join(_records(piece, "\n  ")))
    sink.write("\n]\n" if count else "[]\n")


def _texts(values: Sequence[Any], newline: str) -> list[str]:
    """Each value as indented JSON. Values that are alike are written together, a level at a time."""
    inner = newline + "  "
    if {Number}.issuperset(map(type, values)):
        return list(map_distinct(_in_full, values))
    if are_simple(values):
        return list(map_distinct(partial(_written, newline=newline), values))
    if len(values) > 1 and (columns := columns_of(values)):
        return _records(columns, newline)
    if PLAIN_LISTS.issuperset(map(type, values)):
        members = list(chain.from_iterable(values))
        if Attributed not in (kinds := set(map(type, members))):
            items = iter(_texts(members, inner))
            return [_bracketed("[]", list(islice(items, len(each))), newline) for each in values]
        if kinds == {Attributed} and len(values) == 1:
            named = {text_of(field.attribute): field.value for field in members}
            if len(named) == len(members):
                pairs = zip(map(quote, named), _texts(list(named.values()), inner), strict=True)
                return [_bracketed("{}", list(map(": ".join, pairs)), newline)]
    return [_written(plain_data(value, _same), newline) for value in values]


def _records(columns: Columns, newline: str) -> list[str]:
    """Each record as indented JSON."""
    inner, parts = newline + "  ", list[Iterable[str]]()
    for name, values in columns.items():
        parts += [repeat(f"{',' if parts else '{'}{inner}{quote(name)}: "), _texts(values, inner)]
    return list(map("".join, zip(*parts, repeat(newline + "}"))))


def write_lines(batches: Iterable[Batch], sink: Sink) -> None:
    for batch in batches:
        sink.write(_lines(batch))


def _lines(batch: Batch) -> str:
    # `rows` looks through a lone `Answer => {…}`, and `value` does not.
    if columns := simple_columns(batch if isinstance(batch, InColumns) else SomeRows("", List(batch.rows()))):
        return "{" + "}\n{".join(joined_fields(columns, _field, ", ")) + "}\n"
    from json import JSONEncoder

    encode = JSONEncoder(ensure_ascii=False, check_circular=False).encode
    lines = []
    for row in batch.rows():
        data = plain_data(row, _same)
        try:
            lines.append(visible(encode(data)))
        except TypeError:  # It has a number.
            lines.append(_written(data, ""))
    return "\n".join([*lines, ""])


def _field(name: str, value: Object) -> str:
    return f"{_quoted_name(name)}: {_written(value, '')}"


def _same(number: Number) -> Number:
    return number


def _written(data: object, newline: str) -> str:
    """`json.dumps` would round the decimals through floats. An empty `newline` keeps to one line."""
    if isinstance(data, str):
        return quote(data)
    inner = newline and newline + "  "
    if isinstance(data, dict):
        brackets, items = "{}", [f"{quote(name)}: {_written(item, inner)}" for name, item in data.items()]
    elif isinstance(data, list):
        brackets, items = "[]", [_written(item, inner) for item in data]
    else:
        return "null" if data is None else str(data)
    return _bracketed(brackets, items, newline)


def _bracketed(brackets: str, items: Sequence[str], newline: str) -> str:
    inner = newline and newline + "  "
    return brackets[0] + inner + f",{inner or ' '}".join(items) + newline + brackets[1] if items else brackets
