"""Objects as Python's dictionaries, lists, texts and numbers."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, TypeGuard

from htmlql.facts.model.objects import Attributed, Link, List, Number, Object, members, text_of

_ONLY_ATTRIBUTED = frozenset({Attributed})


def fields_of(value: Object) -> tuple[Attributed, ...]:
    """The members, if all are attributed, and otherwise none."""
    listed = members(value)
    return listed if _all_attributed(listed) else ()


def _all_attributed(listed: tuple[Object, ...]) -> TypeGuard[tuple[Attributed, ...]]:
    return _ONLY_ATTRIBUTED.issuperset(map(type, listed))


def is_xml_attribute(value: Object) -> bool:
    return isinstance(value, Attributed) and isinstance(value.attribute, str) and value.attribute[:1] == "@"


def python_number(number: Number) -> int | float:
    written = str(number)
    return float(written) if "." in written else int(written)


def to_python(value: Object) -> Any:
    return plain_data(value, python_number)


def plain_data(value: Object, number: Callable[[Number], object]) -> object:
    """A list of attributed objects becomes a dictionary, in which a repeated name has a list of values."""
    if type(value) is Link:
        label = value.label
        return {"label": label if type(label) is str else plain_data(label, number), "url": value.url}
    if isinstance(value, List):
        listed: tuple[Object, ...] = value
    elif isinstance(value, Attributed):
        listed = (value,)
    elif isinstance(value, Number):
        return number(value)
    else:
        # The model's marked texts are subclasses, which some serialisers refuse.
        return value if value is None else str(value)
    if not listed or not _all_attributed(listed):
        return [member if type(member) is str else plain_data(member, number) for member in listed]
    record: dict[str, Any] = {}
    repeated: dict[str, list[object]] = {}
    for field in listed:
        attribute, held = field.attribute, field.value
        name = attribute if type(attribute) is str else str(text_of(attribute))
        data = held if type(held) is str else plain_data(held, number)
        if name in record:
            repeated.setdefault(name, [record[name]]).append(data)
        else:
            record[name] = data
    return record | repeated if repeated else record
