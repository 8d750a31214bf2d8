"""Sorting a result's rows, and keeping the first of them."""

from __future__ import annotations

import re
from collections.abc import Sequence

from htmlql.facts.errors import UsageError
from htmlql.facts.model.decimals import natural_key, plain_number
from htmlql.facts.model.objects import Attributed, List, Object, text_of
from htmlql.output.tables import Cell, column_advice, heading_of, row_objects, table


def arrange(value: Object, sort: str | Sequence[str] | None = None, limit: int | None = None) -> Object:
    """Each of `sort` is a CSV column, with `-` before it for descending order. Raises `UsageError`."""
    if not sort and limit is None:
        return value
    if limit is not None and limit < 0:
        raise UsageError("the limit cannot be negative")
    objects = row_objects(value)
    order = list(range(len(objects)))
    if sort and objects:
        columns, rows = table(value)
        keys = [key for given in ([sort] if isinstance(sort, str) else sort) for key in _keys(given, columns)]
        for column, descending in reversed(keys):
            order = _sorted(order, [row.get(column) for row in rows], descending)
    kept = List([objects[index] for index in order[:limit]])
    heading = heading_of(value)
    if heading is None:
        return kept
    headed = Attributed(heading.attribute, kept, heading.joint)
    return List([headed]) if isinstance(value, List) else headed


def _keys(given: str, columns: list[str]) -> list[tuple[str, bool]]:
    if given in columns:
        return [(given, False)]
    if given.startswith("-") and given[1:] in columns:
        return [(given[1:], True)]
    if "," in given:
        return [key for part in given.split(",") for key in _keys(part.strip(), columns)]
    advice = column_advice(given.removeprefix("-"), columns)
    raise UsageError(f"cannot sort by {given!r}: {advice}")


def _sorted(order: list[int], cells: list[Cell], descending: bool) -> list[int]:
    """Numbers, then texts, then empty cells, in either direction. Ties keep their order."""
    numbers = {index: number for index in order if (number := plain_number(cells[index])) is not None}
    others = [index for index in order if index not in numbers and cells[index]]
    if any(re.match(r"\d+\.\d+\.\d", text_of(cells[index])) for index in others):
        # Beside `3.9.2`, `3.14` is a version too.
        numbers, others = {}, [index for index in order if cells[index] not in (None, "")]
    texts = {index: natural_key(text_of(cells[index])) for index in others}
    return [
        *sorted(numbers, key=numbers.__getitem__, reverse=descending),
        *sorted(texts, key=texts.__getitem__, reverse=descending),
        *(index for index in order if index not in numbers and index not in texts),
    ]
