"""Functions on lists. Anything else is a list of one."""

from __future__ import annotations

from collections.abc import Hashable

from htmlql.facts.model.decimals import plain_number
from htmlql.facts.model.equality import key_of
from htmlql.facts.model.objects import List, Object, members
from htmlql.facts.predicates.functions.function import NotComputable


def nth(value: Object, index: Object) -> Object:
    listed, place = members(value), _place(index)
    if abs(place) > len(listed):
        raise NotComputable(f"a list of {len(listed)} has no member {place}")
    return listed[place - 1 if place > 0 else place]


def _place(index: Object) -> int:
    number = plain_number(index)
    if not number or int(number) != number:
        raise NotComputable("members count from 1, and from -1 at the end")
    return int(number)


def union(*values: Object) -> List:
    return List(_distinct(*values).values())


def intersection(first: Object, *others: Object) -> List:
    required = [_distinct(other) for other in others]
    return List(member for key, member in _distinct(first).items() if all(key in keys for keys in required))


def difference(first: Object, *others: Object) -> List:
    excluded = _distinct(*others)
    return List(member for key, member in _distinct(first).items() if key not in excluded)


def _distinct(*values: Object) -> dict[Hashable, Object]:
    """The first of each group of equal members, in order."""
    found: dict[Hashable, Object] = {}
    for value in values:
        for member in members(value):
            found.setdefault(key_of(member), member)
    return found


def coalesce(*values: Object) -> Object:
    return next((value for value in values if value is not None), None)
