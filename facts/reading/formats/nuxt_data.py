"""Nuxt 3's `__NUXT_DATA__`: a flat array whose objects and arrays hold indexes into it (devalue's format)."""

from __future__ import annotations

from htmlql.facts.errors import PageError
from htmlql.facts.limits import Limits
from htmlql.facts.model.objects import Attributed, List, Number, Object, members, text_of

_SCALARS = ("Date", "BigInt", "RegExp", "URL")
_MOST_GROWTH = 100


def is_flattened(data: Object) -> bool:
    match members(members(data)[0]) if members(data) else ():
        case ("Reactive" | "ShallowReactive", Number()):
            return True
    return False


def unflattened(data: Object, limits: Limits) -> Object:
    """An object inside itself is null there. Raises `PageError`."""
    table = members(data)
    entered: set[int] = set()
    room = _MOST_GROWTH * sum(len(members(each)) + 1 for each in table)

    def value_at(index: Object) -> Object:
        nonlocal room
        if (room := room - 1) < 0:
            raise PageError("its repeated values would make it too large")
        if 2 * len(entered) > limits.max_depth:
            raise PageError(f"it nests more than {limits.max_depth} deep (--max-depth)")
        # Negative indexes stand for `undefined`, `NaN` and the like.
        at = int(digits) if (digits := text_of(index)).isdecimal() and len(digits) < 10 else len(table)
        if at >= len(table) or at in entered:
            return None
        if not isinstance(entry := table[at], List):
            return entry
        entered.add(at)
        value = container(list(entry))
        entered.remove(at)
        return value

    def container(entry: list[Object]) -> Object:
        kind, rest = (entry[0], entry[1:]) if entry and isinstance(entry[0], str) else ("Set", entry)
        if kind == "Set":
            return List(map(member, rest))
        if kind in ("Map", "null"):
            keys = map(value_at, rest[::2]) if kind == "Map" else rest[::2]
            return List(map(Attributed, keys, map(value_at, rest[1::2])))
        if not rest or kind in ("EmptyRef", "EmptyShallowRef"):
            return None
        return rest[0] if kind in _SCALARS else value_at(rest[0])

    def member(each: Object) -> Object:
        return (
            Attributed(each.attribute, value_at(each.value))
            if isinstance(each, Attributed)
            else value_at(each)
        )

    return value_at("0")
