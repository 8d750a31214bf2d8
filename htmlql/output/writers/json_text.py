"""Objects as JSON and JSON Lines."""

from __future__ import annotations

from collections.abc import Iterable
from functools import lru_cache

from htmlql.facts.model.objects import List, Number, Object
from htmlql.facts.model.plain_data import plain_data
from htmlql.facts.model.quoting import quote, visible
from htmlql.facts.model.records import joined_fields
from htmlql.output.sink import Batch, InColumns, Sink, SomeRows, simple_columns

_quoted_name = lru_cache(quote)


def write_json(batches: Iterable[Batch], sink: Sink) -> None:
    for batch in batches:
        if columns := simple_columns(batch):
            records = joined_fields(columns, _field, ",\n    ")
            sink.write("[\n  {\n    " + "\n  },\n  {\n    ".join(records) + "\n  }\n]\n")
        else:
            sink.write(_written(plain_data(batch.value, _same), "\n") + "\n")


def write_lines(batches: Iterable[Batch], sink: Sink) -> None:
    for batch in batches:
        sink.write(_lines(batch))


def _lines(batch: Batch) -> str:
    # The rows may stand under a heading.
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
    return brackets[0] + inner + f",{inner or ' '}".join(items) + newline + brackets[1] if items else brackets
