"""Gives each result the shape of its relation, and names the relations that it is read through."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence

from htmlql.facts.regrouping.templates import Nesting, Shape
from htmlql.facts.tuples import NamedTuple
from htmlql.translator import syntax
from htmlql.translator.datalog import View
from htmlql.translator.names import Names
from htmlql.translator.passes.check_safety import page_variable
from htmlql.translator.syntax import Constant, Group, Listing, Node, Pair, Rule, Variable


class ResultRelations:
    def __init__(self, name: str, rules: list[Rule], names: Names, cyclic_reads: Sequence[Node]) -> None:
        """`cyclic_reads` are the patterns by which rules of its own cycle read it."""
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
        if shape is None and not cyclic_reads and (len(members) == 1 or not self.has_only_records):
            shape = _common_shape(members, lambda node: not isinstance(node, Group | Pair))
        self.shape = shape or Shape()
        self.nesting = _common_nesting(rules)
        """None if rules must read its members whole."""
        if self.nesting and not _suits_rows(self.nesting, rules, cyclic_reads):
            self.nesting = None

    def rows_of(self, head: Node) -> list[list[Node]] | None:
        """In a recursion: the expressions of each row that a head derives, if it derives rows directly."""
        if self.nesting:
            (member,) = syntax.children(head)
            cells, column = _columns_of(member, self.nesting.outer), self.nesting.column
            (inner,) = syntax.children(cells[column])
            return [[*cells[:column], *_columns_of(inner, self.nesting.inner), *cells[column + 1 :]]]
        return [_columns_of(member, self.shape) for member in syntax.children(head)] if self.is_flat else None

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
        attributes, tail = syntax.split_member(member)
        return Shape("pair", (), len(attributes)) if is_cell(tail) else None
    if not isinstance(member, Group) or not member.members:
        return None
    fields = [
        syntax.text_constant(field.attribute) if isinstance(field, Pair) and is_cell(field.value) else None
        for field in member.members
    ]
    distinct = tuple(field for field in dict.fromkeys(fields) if field is not None)
    return Shape("record", distinct) if len(distinct) == len(fields) else None


def _common_nesting(rules: list[Rule]) -> Nesting | None:
    found = {_nesting_of(rule.head) for rule in rules}
    return found.pop() if len(found) == 1 else None


def _suits_rows(nesting: Nesting, rules: list[Rule], cyclic_reads: Sequence[Node]) -> bool:
    if cyclic_reads:
        # A pattern on two inner members sees them after merging, which rows do not know of before the end.
        found = [patterns_in_rows(part, nesting) for each in cyclic_reads for part in syntax.children(each)]
        return all(each and each.members <= 1 for each in found)
    # A set for each page is small, and a stream hands it on as one member.
    pages = ((rule, page_variable(condition)) for rule in rules for condition in rule.conditions)
    return not any(page and page.name in syntax.names_in(rule.head) for rule, page in pages)


def _nesting_of(head: Node) -> Nesting | None:
    """None unless the head has one member, that has one set, and that has one flat member."""
    member = _only_member(head)
    outer = member and _shape_of(member, lambda node: isinstance(node, Group) or _is_leaf(node))
    if not member or not outer:
        return None
    cells = _columns_of(member, outer)
    sets = [column for column, cell in enumerate(cells) if not _is_leaf(cell)]
    if len(sets) != 1 or (outer.kind == "pair" and sets != [outer.attributes]):
        return None
    inner = _common_shape([_only_member(cells[sets[0]])], _is_leaf)
    return inner and Nesting(outer, sets[0], inner)


def _only_member(node: Node) -> Node | None:
    return node.members[0] if isinstance(node, Group) and len(node.members) == 1 else None


def _columns_of(member: Node, shape: Shape) -> list[Node]:
    """The expressions of a flat member, one for each column."""
    if isinstance(member, Group):
        return [field.value for field in member.members if isinstance(field, Pair)]
    cells = [member]
    while len(cells) < shape.width and isinstance(last := cells[-1], Pair):
        cells[-1:] = last.attribute, last.value
    return cells


def patterns_by_column(pattern: Node, shape: Shape) -> list[tuple[int, Node]] | None:
    """The patterns for the columns of a member, if the pattern follows its shape."""
    if shape.kind == "value":
        return [(0, pattern)]
    if shape.kind == "pair":
        cells = _columns_of(pattern, shape) if isinstance(pattern, Pair) else []
        return list(enumerate(cells)) if len(cells) == shape.width else None
    if not isinstance(pattern, Group):
        return None
    found = [
        (shape.fields.index(field.attribute.value), field.value)
        for field in pattern.members
        if isinstance(field, Pair)
        and isinstance(field.attribute, Constant)
        and field.attribute.value in shape.fields
    ]
    return found if len(found) == len(pattern.members) else None


class RowPatterns(NamedTuple):
    cells: list[tuple[int, Node]]
    """The variables and constants, in the order written, each with its column. Those of a second inner
    member have the columns of a second row, which follow those of the first."""
    members: int
    """How many inner members it matches."""


def patterns_in_rows(pattern: Node, nesting: Nesting) -> RowPatterns | None:
    """None unless the pattern only takes a member's keys, and the columns of members of its set."""
    if (outer := patterns_by_column(pattern, nesting.outer)) is None:
        return None
    cells, members = [], 0
    for column, part in outer:
        if column != nesting.column:
            cells.append((nesting.key_columns[column - (column > nesting.column)], part))
        elif not isinstance(part, Group) and (not isinstance(part, Variable) or part.name):
            return None
        for member in syntax.children(part) if column == nesting.column else ():
            if (inner := patterns_by_column(member, nesting.inner)) is None:
                return None
            cells += [(members * nesting.width + column + own, cell) for own, cell in inner]
            members += 1
    # Rows would pair each member of a set with every other before testing one for a constant.
    are_plain = all(
        isinstance(cell, Variable)
        or (isinstance(cell, Constant) and (members < 2 or column in nesting.key_columns))
        for column, cell in cells
    )
    return RowPatterns(cells, members) if are_plain else None
