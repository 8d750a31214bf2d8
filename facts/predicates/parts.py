"""The page predicates again, over a value that a variable or a result holds: `part_member` and so on.

Such a value has no node numbers, so a `Part` stands for a node. A bare value stands for its own root.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import TypeAlias

from htmlql.facts.model.objects import Attributed, Link, List, Object, labels_of, name_of, text_of
from htmlql.facts.predicates.tree import kind_of, line_parts, marks_of, record_marks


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


def _part(subject: Subject) -> Part:
    return subject if isinstance(subject, Part) else Part(subject)


def _children(part: Part) -> list[Part]:
    value, path = part.object, part.path
    if isinstance(value, List):
        return [Part(member, (*path, index), part) for index, member in enumerate(value)]
    if isinstance(value, Attributed):
        return [Part(value.attribute, (*path, 0), part), Part(value.value, (*path, 1), part)]
    return [Part(value.label, (*path, 0), part)] if isinstance(value, Link) else []


def holds(subject: Subject) -> Object:
    return subject.object if isinstance(subject, Part) else subject


def node(subject: Subject) -> str:
    return kind_of(holds(subject))


def label(subject: Subject) -> tuple[str, ...]:
    return labels_of(holds(subject))


def line(subject: Subject, text: str) -> list[str]:
    return [part for whole, part in line_parts(holds(subject)) if whole == text]


def anchor(subject: Subject) -> str | None:
    found = holds(subject)
    return found.url if isinstance(found, Link) else None


def caption(subject: Subject) -> Part | None:
    return _children(_part(subject))[0] if isinstance(holds(subject), Link) else None


def attribute(subject: Subject) -> Part | None:
    return _children(_part(subject))[0] if isinstance(holds(subject), Attributed) else None


def value(subject: Subject) -> Part | None:
    return _children(_part(subject))[1] if isinstance(holds(subject), Attributed) else None


def member(subject: Subject) -> list[Part]:
    part = _part(subject)
    return _children(part) if isinstance(part.object, List) else [part]


def next_member(holder: Subject, current: Part) -> Part | None:
    items = holds(holder)
    if not isinstance(items, List) or current.path[-1] + 1 == len(items):
        return None
    index = current.path[-1] + 1
    return Part(items[index], (*current.path[:-1], index), current.holder)


def field(holder: Subject, text: str) -> list[Part]:
    return [part for part in member(holder) if text in labels_of(part.object)]


def side(subject: Subject) -> list[Part]:
    part = _part(subject)
    return [part, *_children(part)] if isinstance(part.object, List) else [part]


def link(subject: Subject) -> list[Part]:
    part = _part(subject)
    if isinstance(part.object, Attributed) and not isinstance(name_of(part.object), str):
        return [face for face in side(_children(part)[0]) if isinstance(face.object, Link)]
    return [part] if isinstance(part.object, Link) else []


def plain(subject: Subject) -> bool:
    return not isinstance(holds(subject), Link | Attributed)


def inside(subject: Subject) -> Iterator[Part]:
    waiting = [_part(subject)]
    while waiting:
        part = waiting.pop()
        yield part
        waiting += _children(part)


def within(subject: Subject, depth: int) -> Iterator[Part]:
    part = _part(subject)
    yield part
    left = depth - isinstance(part.object, Attributed)
    if left >= 0:
        for child in _children(part):
            yield from within(child, left)


def whole(top: Subject, part: Part) -> bool:
    holder = part.holder
    if holder is None or part.path == _part(top).path or isinstance(part.object, List):
        return True
    if isinstance(holder.object, Attributed):
        return part.path[-1] == 1
    if holder.marks is None:
        holder.marks = record_marks(holder.object)
    return not holder.marks.isdisjoint(marks_of(part.object))


def place_key(place: object) -> tuple[int, ...]:
    """Reading order, for whatever a clause uses as a place. A bare value is at its own root."""
    if isinstance(place, int):
        return (place,)
    return place.path if isinstance(place, Part) else ()
