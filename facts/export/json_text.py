"""Objects as JSON, and as the Python values that `json.loads` would make of it."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from htmlql.facts.export.tables import fields_of, python_number, row_objects
from htmlql.facts.notation import quote
from htmlql.facts.objects import Link, List, Number, Object, text_of


def to_python(value: Object) -> Any:
    return _data(value, python_number)


def rows(value: Object) -> list[Any]:
    """The Python value of each line of `jsonl`."""
    return [to_python(row) for row in row_objects(value)]


def json_text(value: Object) -> str:
    return _written(_data(value, Number), "\n")


def json_line(value: Object) -> str:
    return _written(_data(value, Number), "")


def _data(value: Object, number: Callable[[Number], object]) -> object:
    if value is None or isinstance(value, str):
        return value
    if isinstance(value, Number):
        return number(value)
    if isinstance(value, Link):
        return {"label": _data(value.label, number), "url": value.url}
    if isinstance(value, List) and not fields_of(value):
        return [_data(member, number) for member in value]
    collected: dict[str, list[object]] = {}
    for field in fields_of(value):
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
