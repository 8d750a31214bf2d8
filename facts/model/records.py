"""Records that all have the same fields, made and taken apart a column at a time."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from functools import partial
from operator import attrgetter, itemgetter
from types import NoneType
from typing import Any, TypeAlias, TypeVar

from htmlql.facts.model.objects import PLAIN_LISTS, Attributed, List, Number, Object

Columns: TypeAlias = dict[str, list[Any]]
"""For each field, in the order that they stand in, its value in each record."""
FEW_VALUES = 50
"""Up to so many, finding the distinct ones takes longer than it saves."""
_SIMPLE = frozenset([str, Number, NoneType])
_Made = TypeVar("_Made")


class TypedColumn(list[Any]):
    """A column whose reader knows the `types` in it. That spares a pass over values all over the memory."""

    def __init__(self, values: Iterable[Any] = (), types: Iterable[type] = ()) -> None:
        super().__init__(values)
        self.types = set(types)


def types_of(values: Iterable[object]) -> set[type]:
    if type(values) is TypedColumn:
        return values.types
    return set(map(type, values[:1] if type(values) is range else values))


def are_simple(values: Iterable[object]) -> bool:
    """Whether all are plain texts, numbers or null, so that one can stand for any that equals it."""
    return _SIMPLE.issuperset(values.types if type(values) is TypedColumn else map(type, values))


def map_distinct(function: Callable[[Any], _Made], values: Sequence[Any]) -> Iterator[_Made]:
    """`map`, where equal values share one call and its result."""
    if len(values) <= FEW_VALUES or not are_simple(values):
        return map(function, values)
    distinct = set(values)
    return map(dict(zip(distinct, map(function, distinct), strict=True)).__getitem__, values)


def records_of(names: Iterable[Object], columns: Iterable[Sequence[Object]]) -> Iterator[List]:
    fields = [
        map_distinct(partial(Attributed, name), column) for name, column in zip(names, columns, strict=True)
    ]
    return map(List, zip(*fields, strict=True))


def joined_fields(columns: Columns, field: Callable[[str, Any], str], separator: str) -> Iterator[str]:
    """Each record as a text. `field` writes a name with its value."""
    fields = [map_distinct(partial(field, name), column) for name, column in columns.items()]
    return map(separator.join, zip(*fields, strict=True))


def columns_of(records: Sequence[Any], names: Collection[str] | None = None) -> Columns | None:
    """All fields, or those named. None unless the records have the same fields, and these once each."""
    if not PLAIN_LISTS.issuperset(map(type, records)) or len(set(map(len, records))) != 1:
        return None
    columns = {}
    for position in range(len(records[0])):
        fields = list(map(itemgetter(position), records))
        if set(map(type, fields)) != {Attributed}:
            return None
        name, *others = set(map(attrgetter("attribute"), fields))
        if others or type(name) is not str or name in columns:
            return None
        if names is None or name in names:
            columns[name] = list(map(attrgetter("value"), fields))
    return columns if names is None or len(columns) == len(names) else None
