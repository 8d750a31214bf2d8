"""Navigation in a value that a variable or a result holds: the predicates `part_member` and so on.

A `Part` is made only when a pattern reaches it. Laying each value out as a `Tree` first is slower, since most
patterns look at little of it. A bare value stands for its own root.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import TypeAlias

from htmlql.facts.model.objects import Attributed, Link, List, Object, text_of
from htmlql.facts.predicates.navigation import Navigation, record_marks


class Part:
    """An object with its place in the value that it is part of."""

    __slots__ = ("holder", "marks", "object", "path")

    def __init__(self, value: Object, path: tuple[int, ...] = (), holder: Part | None = None) -> None:
        self.object = value
        self.path = path
        self.holder = holder
        self.marks: set[str | None] | None = None

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Part) or self.path != other.path:
            return False
        if self.holder is not None:
            return self.holder is other.holder or self.holder == other.holder
        mine, theirs = self.object, other.object
        return mine is theirs or (mine == theirs and text_of(mine) == text_of(theirs))

    def __hash__(self) -> int:
        return hash((self.path, self.object))

    def __repr__(self) -> str:
        return f"Part({self.object!r}, {self.path})"


Subject: TypeAlias = Part | Object


class Parts(Navigation[Subject]):
    def holds(self, node: Subject) -> Object:
        return node.object if isinstance(node, Part) else node

    object_at = holds

    def children(self, node: Subject) -> list[Subject]:
        part = node if isinstance(node, Part) else Part(node)
        return [Part(child, (*part.path, index), part) for index, child in enumerate(_below(part.object))]

    def child(self, node: Subject, index: int) -> Part:
        part = node if isinstance(node, Part) else Part(node)
        return Part(_below(part.object)[index], (*part.path, index), part)

    def parent(self, node: Subject) -> Subject:
        assert isinstance(node, Part)
        return node.holder

    def marks_in(self, holder: Subject) -> set[str | None]:
        assert isinstance(holder, Part)
        if holder.marks is None:
            holder.marks = record_marks(holder.object)
        return holder.marks

    def next_member(self, holder: Subject, node: Part) -> Part | None:
        items = self.holds(holder)
        is_last = not isinstance(items, List) or node.path[-1] + 1 == len(items)
        return None if is_last else self.child(node.holder, node.path[-1] + 1)

    def inside(self, node: Subject) -> Iterator[Subject]:
        waiting = [node]
        while waiting:
            yield (node := waiting.pop())
            if not isinstance(node, Part) or type(node.object) is not str:
                waiting += self.children(node)


def _below(value: Object) -> tuple[Object, ...]:
    if isinstance(value, Attributed):
        return (value.attribute, value.value)
    return value if isinstance(value, List) else (value.label,) if isinstance(value, Link) else ()


PARTS = Parts()


def objects_inside(value: Object) -> Iterator[Object]:
    """The value and all that it holds, last member first."""
    return map(PARTS.holds, PARTS.inside(value))


def place_key(place: object) -> tuple[int, ...]:
    """Reading order, for whatever a clause uses as a place. A bare value is at its own root."""
    if isinstance(place, int):
        return (place,)
    return place.path if isinstance(place, Part) else ()
