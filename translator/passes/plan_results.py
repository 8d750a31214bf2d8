"""Gives each result the shape of its relation, and names the relations that it is read through."""

from __future__ import annotations

from collections.abc import Callable, Iterable

from htmlql.facts.regrouping.templates import Shape
from htmlql.translator import syntax
from htmlql.translator.datalog import View
from htmlql.translator.names import Names
from htmlql.translator.syntax import Group, Listing, Node, Pair, Rule


class ResultRelations:
    def __init__(self, name: str, rules: list[Rule], names: Names, is_recursive: bool) -> None:
        self.name = name
        self.rules = rules
        self.views: dict[View, str] = {}
        self._names = names
        members = [
            member
            for rule in rules
            for member in (rule.head.members if isinstance(rule.head, Group | Listing) else [None])
        ]
        self.has_only_records = all(isinstance(member, Group) for member in members)
        self.may_repeat = not all(isinstance(rule.head, Group) for rule in rules)
        shape = _common_shape(members, _is_leaf)
        self.is_flat = shape is not None
        """Every member is columns of one shape, with nothing to group."""
        # The records of several rules may merge, and a recursion reads its members before they are summed.
        if shape is None and not is_recursive and (len(members) == 1 or not self.has_only_records):
            shape = _common_shape(members, lambda node: not isinstance(node, Group | Pair))
        self.shape = shape or Shape()

    def relation(self, view: View) -> str:
        if view not in self.views:
            self.views[view] = self._names.predicate(self.name, "" if view == "growing" else view)
        return self.views[view]


def _is_leaf(node: Node) -> bool:
    return not isinstance(node, Group | Pair) and not syntax.has_aggregate(node)


def _common_shape(members: Iterable[Node | None], is_cell: Callable[[Node], bool]) -> Shape | None:
    shapes = {_shape_of(member, is_cell) if member else None for member in members}
    return shapes.pop() if len(shapes) == 1 else None


def _shape_of(member: Node, is_cell: Callable[[Node], bool]) -> Shape | None:
    if _is_leaf(member):
        return Shape("value")
    if isinstance(member, Pair):
        return Shape("pair") if is_cell(member.value) else None
    if not isinstance(member, Group) or not member.members:
        return None
    fields = [
        syntax.text_constant(field.attribute) if isinstance(field, Pair) and is_cell(field.value) else None
        for field in member.members
    ]
    distinct = tuple(field for field in dict.fromkeys(fields) if field is not None)
    return Shape("record", distinct) if len(distinct) == len(fields) else None


def columns_of(member: Node, shape: Shape) -> list[Node]:
    """The expressions of a flat member, one for each column."""
    if isinstance(member, Group):
        return [field.value for field in member.members if isinstance(field, Pair)]
    return [member.attribute, member.value] if isinstance(member, Pair) and shape.kind == "pair" else [member]
