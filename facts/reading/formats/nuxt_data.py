"""Nuxt 3's `__NUXT_DATA__`: a flat array whose objects and arrays hold indexes into it (devalue's format).

`[["Reactive", 1], {"price": 2}, 9]` is `{"price": 9}`. An array that starts with a text names a type.
"""

from __future__ import annotations

from htmlql.facts.errors import PageError
from htmlql.facts.limits import Limits
from htmlql.facts.model.objects import Attributed, List, Number, Object, members, text_of

NUXT_DATA = "__NUXT_DATA__"
FLAT_START = r'\[\s*+\[\s*+"(?:Shallow)?Reactive"\s*+,\s*+1\s*+\]\s*+,'
"""Finds such an array in a text."""

_SCALARS = ("Date", "BigInt", "RegExp", "URL")
_EMPTY_REFS: dict[str, Object] = {"0": Number(0), "0n": Number(0), "false": "false", '""': ""}
"""How Nuxt writes a ref whose value JavaScript takes for false. The others are null."""
_MOST_GROWTH = 100


def is_flattened(data: Object) -> bool:
    match members(members(data)[0]) if members(data) else ():
        case ("Reactive" | "ShallowReactive", Number()):
            return True
    return False


def unflattened(data: Object, limits: Limits) -> Object:
    """Where an object refers back to itself, that reference is null. Raises `PageError`."""
    table = members(data)
    entered: set[int] = set()
    room = _MOST_GROWTH * sum(len(members(each)) + 1 for each in table)

    def value_at(index: Object) -> Object:
        nonlocal room
        if (room := room - 1) < 0:
            raise PageError("its repeated values would make it too large")
        if 2 * len(entered) > limits.max_depth:
            raise PageError(f"it nests more than {limits.max_depth} deep (--max-depth)")
        # The indexes -1 to -6 stand for `undefined`, `NaN` and the like.
        if not isinstance(index, Number) or not -6 <= (at := int(index)) < len(table):
            raise PageError(f"its Nuxt data is broken: {text_of(index)[:30]!r} is not an index into it")
        if at < 0 or at in entered:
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
        if kind in ("Map", "null"):  # `null` is an object without a prototype, whose keys are written out.
            keys = map(value_at, rest[::2]) if kind == "Map" else rest[::2]
            return List(map(Attributed, keys, map(value_at, rest[1::2])))
        if not rest:
            return None
        if kind in ("EmptyRef", "EmptyShallowRef"):
            return _EMPTY_REFS.get(text_of(value_at(rest[0])))
        return rest[0] if kind in _SCALARS else value_at(rest[0])

    def member(each: Object) -> Object:
        if isinstance(each, Attributed):
            return Attributed(each.attribute, value_at(each.value))
        return value_at(each)

    return value_at(Number(0))
