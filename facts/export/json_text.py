"""Objects as JSON, and as the Python values that `json.loads` would make of it."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from htmlql.facts.export.tables import fields_of, python_number, row_objects
from htmlql.facts.notation.printer import quote, visible
from htmlql.facts.objects import Link, Number, Object, members, text_of


def to_python(value: Object) -> Any:
    return _data(value, python_number)


def rows(value: Object) -> list[Any]:
    """The Python value of each line of `jsonl`."""
    return [to_python(row) for row in row_objects(value)]


def json_text(value: Object) -> str:
    return _written(_data(value, _same), "\n")


def json_lines(value: Object) -> str:
    from json import JSONEncoder

    encode = JSONEncoder(ensure_ascii=False, check_circular=False).encode
    lines = []
    for row in row_objects(value):
        data = _data(row, _same)
        try:
            lines.append(visible(encode(data)))
        except TypeError:  # It has a number.
            lines.append(_written(data, ""))
    return "\n".join([*lines, ""])


def _same(number: Number) -> Number:
    return number


def _data(value: Object, number: Callable[[Number], object]) -> object:
    if value is None or isinstance(value, str):
        return value
    if isinstance(value, Link):
        return {"label": _data(value.label, number), "url": value.url}
    if isinstance(value, Number):
        return number(value)
    fields = fields_of(value)
    if not fields:
        return [_data(member, number) for member in members(value)]
    record = {text_of(field.attribute): field.value for field in fields}
    if len(record) == len(fields):
        return {name: each if type(each) is str else _data(each, number) for name, each in record.items()}
    collected: dict[str, list[object]] = {}
    for field in fields:
        collected.setdefault(text_of(field.attribute), []).append(_data(field.value, number))
    return {name: found[0] if len(found) == 1 else found for name, found in collected.items()}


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
