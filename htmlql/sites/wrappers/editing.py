"""Places in an object, and the changes that can be made at them."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence

from htmlql.facts.model.objects import Attributed, List, Object, labels_of, members

IndexPath = tuple[int, ...]
"""Indexes from the page down to an object. An attributed object counts its value's members as its own."""


def children(value: Object) -> tuple[Object, ...]:
    if isinstance(value, Attributed):
        return members(value.value)
    return value if isinstance(value, List) else ()


def chain(page: Object, place: IndexPath) -> list[Object]:
    """The objects on the way to a place, the one at it last."""
    found: list[Object] = []
    for index in place:
        found.append((children(found[-1]) if found else members(page))[index])
    return found


def places(page: Object, labels: Sequence[str]) -> list[IndexPath]:
    """Where the objects with the last label are, each label being anywhere inside the one before."""

    def search(inside: Sequence[Object], place: IndexPath, met: int) -> Iterator[IndexPath]:
        for index, member in enumerate(inside):
            fits = labels[met] in labels_of(member)
            if fits and met == len(labels) - 1:
                yield (*place, index)
            else:
                yield from search(children(member), (*place, index), met + fits)

    return list(search(members(page), (), 0)) if labels else [()]


class Changes:
    """Changes to one object, all made at once, so that none disturbs the places of another."""

    def __init__(self) -> None:
        self.names: dict[IndexPath, Object] = {}
        self.values: dict[IndexPath, Object] = {}
        """The new value of an attributed object; the replacement of any other."""
        self.removed: set[IndexPath] = set()
        self.added: dict[IndexPath, list[Object]] = defaultdict(list)
        """By the place of the member that they go before, which may be one past the last."""
        self.moved: dict[IndexPath, list[IndexPath]] = defaultdict(list)
        """The places that objects are moved from, with the same keys as `added`."""

    def move(self, place: IndexPath, to: IndexPath) -> None:
        self.removed.add(place)
        self.moved[to].append(place)

    def apply(self, page: Object) -> List:
        changed = (*self.names, *self.values, *self.removed, *self.added, *self.moved)
        opened = {place[:length] for place in changed for length in range(len(place))}

        def contents(inside: Sequence[Object], outer: IndexPath) -> List:
            made: list[Object] = []
            for index in range(len(inside) + 1):
                place = (*outer, index)
                made += self.added.get(place, ())
                made += (remade(chain(page, origin)[-1], origin) for origin in self.moved.get(place, ()))
                if index < len(inside) and place not in self.removed:
                    made.append(remade(inside[index], place))
            return List(made)

        def remade(value: Object, place: IndexPath) -> Object:
            if not isinstance(value, Attributed):
                if place in self.values:
                    return self.values[place]
                return contents(value, place) if isinstance(value, List) and place in opened else value
            inner = self.values.get(place, value.value)
            if place in opened and place not in self.values:
                inner = contents(children(value), place)
                inner = inner[0] if len(inner) == 1 and not isinstance(value.value, List) else inner
            return Attributed(self.names.get(place, value.attribute), inner, value.joint)

        return contents(members(page), ())


def end_of(page: Object, place: IndexPath) -> IndexPath:
    """Where a new last member of the object at this place goes."""
    return (*place, len(children(chain(page, place)[-1]) if place else members(page)))
