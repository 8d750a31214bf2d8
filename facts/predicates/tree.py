"""Objects laid out as numbered nodes, with the page predicates as views of them.

Nodes are numbered in reading order, so all that is inside a node is one range. Each public method is the
predicate of that name: `translator/prelude.py` defines the same ones in Datalog, for pyDatalog.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from htmlql.facts.model.objects import (
    Attributed,
    LargeList,
    Line,
    Link,
    List,
    Number,
    Object,
    faces,
    labels_of,
    name_of,
)

NO_PARENT = -1
_LONG_LIST = 32
_LARGE_LIST = 500


def kind_of(value: Object) -> str:
    if isinstance(value, str):
        return "text"
    if isinstance(value, List):
        return "list"
    if isinstance(value, Attributed):
        return "attributed"
    if isinstance(value, Link):
        return "link"
    return "number" if isinstance(value, Number) else "null"


def line_parts(value: Object) -> Iterator[tuple[str, str]]:
    """For each line that gives this object a label: that label, with each label of the line's parts."""
    if isinstance(value, Line):
        yield from ((value.text, text) for part in value for text in labels_of(part))
    elif isinstance(value, Link | Attributed):
        for face in faces(value):
            yield from line_parts(face)


def marks_of(value: Object) -> tuple[str | None, ...]:
    """What makes two fields alike: a label in common, or that both are links."""
    return labels_of(value) if isinstance(value, Attributed) else (None,) if isinstance(value, Link) else ()


def record_marks(holder: Object) -> set[str | None]:
    """A member of this list with one of these marks is a record of one field, like the lists beside it."""
    records = [member for member in holder if isinstance(member, List)] if isinstance(holder, List) else []
    return {mark for record in records for field in record for mark in marks_of(field)}


class Tree:
    def __init__(self) -> None:
        self.objects: list[Object] = []
        self.ends: list[int] = []
        self.parents: list[int] = []
        self._fields: dict[int, dict[str, list[int]]] = {}
        self._record_marks: dict[int, set[str | None]] = {}

    def add(self, root: Object) -> int:
        objects, ends, parents = self.objects, self.ends, self.parents
        if root is None or type(root) is str:
            objects.append(root)
            parents.append(NO_PARENT)
            ends.append(len(objects))
            return len(objects) - 1

        def place(holder: int, children: Iterable[Object]) -> None:
            for child in children:
                node = len(objects)
                objects.append(child)
                parents.append(holder)
                ends.append(node + 1)
                if type(child) is str:
                    continue
                if type(child) is Attributed:
                    place(node, (child.attribute, child.value))
                elif type(child) is Link:
                    place(node, (child.label,))
                elif isinstance(child, List):
                    place(node, child)
                ends[node] = len(objects)

        first = len(objects)
        place(NO_PARENT, (root,))
        return first

    def children(self, node: int) -> list[int]:
        ends = self.ends
        found = []
        child, end = node + 1, ends[node]
        while child < end:
            found.append(child)
            child = ends[child]
        return found

    def holds(self, node: int) -> Object:
        value = self.objects[node]
        if type(value) is List and self.ends[node] - node > _LARGE_LIST:
            value = self.objects[node] = LargeList(value)
        return value

    def node(self, node: int) -> str:
        return kind_of(self.objects[node])

    def label(self, node: int) -> tuple[str, ...]:
        return labels_of(self.objects[node])

    def line(self, node: int, text: str) -> list[str]:
        return [part for whole, part in line_parts(self.objects[node]) if whole == text]

    def anchor(self, node: int) -> str | None:
        value = self.objects[node]
        return value.url if isinstance(value, Link) else None

    def caption(self, node: int) -> int | None:
        return node + 1 if isinstance(self.objects[node], Link) else None

    def attribute(self, node: int) -> int | None:
        return node + 1 if isinstance(self.objects[node], Attributed) else None

    def value(self, node: int) -> int | None:
        return self.ends[node + 1] if isinstance(self.objects[node], Attributed) else None

    def member(self, node: int) -> list[int]:
        return self.children(node) if isinstance(self.objects[node], List) else [node]

    def member_of(self, node: int) -> list[int]:
        parent = self.parents[node]
        holders = [] if isinstance(self.objects[node], List) else [node]
        return (
            [parent, *holders] if parent != NO_PARENT and isinstance(self.objects[parent], List) else holders
        )

    def next_member(self, holder: int, node: int) -> int | None:
        return self.ends[node] if self.ends[node] < self.ends[holder] else None

    def field(self, holder: int, text: str) -> list[int]:
        value = self.objects[holder]
        if isinstance(value, List) and len(value) > _LONG_LIST:
            if holder not in self._fields:
                self._fields[holder] = self._index(self.children(holder))
            return self._fields[holder].get(text, [])
        objects = self.objects
        return [node for node in self.member(holder) if text in labels_of(objects[node])]

    def side(self, node: int) -> list[int]:
        return [node, *self.children(node)] if isinstance(self.objects[node], List) else [node]

    def link(self, node: int) -> list[int]:
        value = self.objects[node]
        if isinstance(value, Attributed) and not isinstance(name_of(value), str):
            return [face for face in self.side(node + 1) if isinstance(self.objects[face], Link)]
        return [node] if isinstance(value, Link) else []

    def plain(self, node: int) -> bool:
        return not isinstance(self.objects[node], Link | Attributed)

    def inside(self, node: int) -> range:
        return range(node, self.ends[node])

    def within(self, node: int, depth: int) -> Iterator[int]:
        yield node
        left = depth - isinstance(self.objects[node], Attributed)
        if left >= 0:
            for child in self.children(node):
                yield from self.within(child, left)

    def labelled(self, root: int, text: str) -> list[int]:
        return [
            node
            for node, value in enumerate(self.objects[root : self.ends[root]], root)
            if (value == text if type(value) is str else text in labels_of(value))
        ]

    def below(self, root: int, node: int) -> bool:
        return node != root or not isinstance(self.objects[root], List)

    def whole(self, top: int, node: int) -> bool:
        parent = self.parents[node]
        if node == top or isinstance(self.objects[node], List) or self.value(parent) == node:
            return True
        if parent not in self._record_marks:
            self._record_marks[parent] = record_marks(self.objects[parent])
        return not self._record_marks[parent].isdisjoint(marks_of(self.objects[node]))

    def _index(self, nodes: Iterable[int]) -> dict[str, list[int]]:
        index: dict[str, list[int]] = {}
        objects = self.objects
        for node in nodes:
            for text in labels_of(objects[node]):
                index.setdefault(text, []).append(node)
        return index
