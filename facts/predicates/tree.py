"""A page's objects laid out as numbered nodes, in reading order, so that all inside a node is one range."""

from __future__ import annotations

from collections.abc import Iterable

from htmlql.facts.model.objects import Attributed, LargeList, Link, List, Object, labels_of
from htmlql.facts.predicates.navigation import Navigation, record_marks

NO_PARENT = -1
_LONG_LIST = 32
_LARGE_LIST = 10
"""A list of more nodes than this, such as a record of four fields, becomes a `LargeList`."""


class Tree(Navigation[int]):
    def __init__(self) -> None:
        self.objects: list[Object] = []
        self.object_at = self.objects.__getitem__
        self.ends: list[int] = []
        self.parents: list[int] = []
        self._fields: dict[int, dict[str, list[int]]] = {}
        self._labelled: dict[tuple[int, str], list[int]] = {}
        self._record_marks: dict[int, set[str | None]] = {}

    def add(self, root: Object) -> int:
        first = len(self.objects)
        if root is None or type(root) is str:
            self.objects.append(root)
            self.parents.append(NO_PARENT)
            self.ends.append(first + 1)
        else:
            self._place(NO_PARENT, (root,))
        return first

    def _place(self, holder: int, children: Iterable[Object]) -> None:
        objects, ends, parents = self.objects, self.ends, self.parents
        for child in children:
            node = len(objects)
            if type(child) is Attributed and type(name := child.attribute) is str:
                # Most of a table is a name with a text or a link, and a call for each would double the time.
                if type(value := child.value) is str:
                    objects += child, name, value
                    parents += holder, node, node
                    ends += (end := node + 3), node + 2, end
                    continue
                if type(value) is Link and type(value.label) is str:
                    objects += child, name, value, value.label
                    parents += holder, node, node, node + 2
                    ends += (end := node + 4), node + 2, end, end
                    continue
            objects.append(child)
            parents.append(holder)
            ends.append(node + 1)
            if type(child) is str:
                continue
            if type(child) is Attributed:
                self._place(node, (child.attribute, child.value))
            elif type(child) is Link and type(child.label) is str:
                objects.append(child.label)
                parents.append(node)
                ends.append(node + 2)
            elif type(child) is Link:
                self._place(node, (child.label,))
            elif isinstance(child, List):
                self._place(node, child)
            ends[node] = len(objects)

    def children(self, node: int) -> list[int]:
        ends = self.ends
        found = []
        child, end = node + 1, ends[node]
        while child < end:
            found.append(child)
            child = ends[child]
        return found

    def child(self, node: int, index: int) -> int:
        return self.ends[node + 1] if index else node + 1

    def parent(self, node: int) -> int:
        return self.parents[node]

    def marks_in(self, holder: int) -> set[str | None]:
        if holder not in self._record_marks:
            self._record_marks[holder] = record_marks(self.objects[holder])
        return self._record_marks[holder]

    def holds(self, node: int) -> Object:
        value = self.objects[node]
        if type(value) is List and self.ends[node] - node > _LARGE_LIST:
            value = self.objects[node] = LargeList(value)
        return value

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
        return super().field(holder, text)

    def inside(self, node: int) -> range:
        return range(node, self.ends[node])

    def labelled(self, root: int, text: str) -> list[int]:
        if (root, text) not in self._labelled:
            self._labelled[root, text] = [
                node
                for node, value in enumerate(self.objects[root : self.ends[root]], root)
                if (value == text if type(value) is str else text in labels_of(value))
            ]
        return self._labelled[root, text]

    def _index(self, nodes: Iterable[int]) -> dict[str, list[int]]:
        index: dict[str, list[int]] = {}
        objects = self.objects
        for node in nodes:
            for text in labels_of(objects[node]):
                index.setdefault(text, []).append(node)
        return index
