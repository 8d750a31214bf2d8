"""The predicates that patterns move through an object with, written once for any kind of node.

`translator/prelude.py` defines the same ones in Datalog, for pyDatalog.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from typing import Generic, TypeVar

from htmlql.facts.model.objects import Attributed, Line, Link, List, Number, Object, faces, labels_of, name_of

Node = TypeVar("Node")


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
    """The marks of the fields of this list's records.

    In `{{a => 1, b => 2}, a => 3}`, `a => 3` has such a mark, so it counts as a record of one field.
    """
    records = [member for member in holder if isinstance(member, List)] if isinstance(holder, List) else []
    return {mark for record in records for field in record for mark in marks_of(field)}


class Navigation(ABC, Generic[Node]):
    """A subclass says what a node is, by the abstract methods. Each other method is a predicate."""

    object_at: Callable[[Node], Object]

    @abstractmethod
    def children(self, node: Node) -> list[Node]: ...

    @abstractmethod
    def child(self, node: Node, index: int) -> Node:
        """Of a link or an attributed object: 0 is the label or attribute, and 1 the value."""

    @abstractmethod
    def parent(self, node: Node) -> Node: ...

    @abstractmethod
    def marks_in(self, holder: Node) -> set[str | None]:
        """The `record_marks` of its object, remembered."""

    def node(self, node: Node) -> str:
        return kind_of(self.object_at(node))

    def label(self, node: Node) -> tuple[str, ...]:
        return labels_of(self.object_at(node))

    def line(self, node: Node, text: str) -> list[str]:
        return [part for whole, part in line_parts(self.object_at(node)) if whole == text]

    def anchor(self, node: Node) -> str | None:
        value = self.object_at(node)
        return value.url if isinstance(value, Link) else None

    def caption(self, node: Node) -> Node | None:
        return self.child(node, 0) if isinstance(self.object_at(node), Link) else None

    def attribute(self, node: Node) -> Node | None:
        return self.child(node, 0) if isinstance(self.object_at(node), Attributed) else None

    def value(self, node: Node) -> Node | None:
        return self.child(node, 1) if isinstance(self.object_at(node), Attributed) else None

    def member(self, node: Node) -> list[Node]:
        return self.children(node) if isinstance(self.object_at(node), List) else [node]

    def field(self, holder: Node, text: str) -> list[Node]:
        object_at = self.object_at
        return [node for node in self.member(holder) if text in labels_of(object_at(node))]

    def side(self, node: Node) -> list[Node]:
        return [node, *self.children(node)] if isinstance(self.object_at(node), List) else [node]

    def link(self, node: Node) -> list[Node]:
        value = self.object_at(node)
        if isinstance(value, Attributed) and not isinstance(name_of(value), str):
            return [face for face in self.side(self.child(node, 0)) if isinstance(self.object_at(face), Link)]
        return [node] if isinstance(value, Link) else []

    def plain(self, node: Node) -> bool:
        return not isinstance(self.object_at(node), Link | Attributed)

    def within(self, node: Node, depth: int) -> Iterator[Node]:
        yield node
        left = depth - isinstance(self.object_at(node), Attributed)
        if left >= 0:
            for child in self.children(node):
                yield from self.within(child, left)

    def below(self, top: Node, node: Node) -> bool:
        return node != top or not isinstance(self.object_at(top), List)

    def whole(self, top: Node, node: Node) -> bool:
        value = self.object_at(node)
        if isinstance(value, List) or node == top or self.value(parent := self.parent(node)) == node:
            return True
        return not self.marks_in(parent).isdisjoint(marks_of(value))
