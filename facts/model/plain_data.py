"""Objects as Python's dictionaries, lists, texts and numbers."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, TypeGuard

from htmlql.facts.model.objects import Attributed, Link, Number, Object, members, text_of

_ONLY_ATTRIBUTED = frozenset({Attributed})


def fields_of(value: Object) -> tuple[Attributed, ...]:
    """The members, if all are attributed, and otherwise none."""
    listed = members(value)
    return listed if _all_attributed(listed) else ()


def _all_attributed(listed: tuple[Object, ...]) -> TypeGuard[tuple[Attributed, ...]]:
    return _ONLY_ATTRIBUTED.issuperset(map(type, listed))


def python_number(number: Number) -> int | float:
    written = str(number)
    return float(written) if "." in written else int(written)


def to_python(value: Object) -> Any:
    return plain_data(value, python_number)


def plain_data(value: Object, number: Callable[[Number], object]) -> object:
    if value is None or isinstance(value, str):
        # The model's marked texts are subclasses, which some serialisers refuse.
        return value if value is None else str(value)
    if isinstance(value, Link):
        return {"label": plain_data(value.label, number), "url": value.url}
    if isinstance(value, Number):
        return number(value)
    fields = fields_of(value)
    if not fields:
        return [plain_data(member, number) for member in members(value)]
    record = {str(text_of(field.attribute)): field.value for field in fields}
    if len(record) == len(fields):
        return {key: each if type(each) is str else plain_data(each, number) for key, each in record.items()}
    collected: dict[str, list[object]] = {}
    for field in fields:
        collected.setdefault(str(text_of(field.attribute)), []).append(plain_data(field.value, number))
    return {name: found[0] if len(found) == 1 else found for name, found in collected.items()}
