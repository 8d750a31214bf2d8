"""Adds provenance to a rule: a fresh variable, a witness, is bound at each leaf of its patterns."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import count
from typing import NamedTuple

from htmlql.explain.replay import position
from htmlql.facts.model.objects import Object
from htmlql.translator import syntax
from htmlql.translator.build import ANYTHING, NOWHERE, variable
from htmlql.translator.passes.check_safety import bound_by, check_safety
from htmlql.translator.syntax import Binding, Call, Constant, Either, Node, Rule, Variable, replace

UNKNOWN = "\0untold"
"""Stands for an aggregate or a position in a head: a single match does not determine either."""

_HEAD = "the head"
_LEAVES = (Variable, Constant, syntax.Regex, syntax.Anchored)
_IS_READ = (syntax.OnPage, syntax.Reads)


class Witness(NamedTuple):
    name: str
    condition: Node
    takes_whole: bool
    """A named variable took the object, so all that is inside it counts."""


class Witnessed(NamedTuple):
    conditions: list[Node]
    names: list[str]
    """The rule's own variables that have a value."""
    witnesses: list[Witness]
    own_places: list[str]
    """The rule's own variables that have a position. With the values, these tell one match from another."""

    @property
    def columns(self) -> list[Node]:
        placed = [*self.own_places, *(witness.name for witness in self.witnesses)]
        return [variable(_HEAD), *map(variable, self.names), *map(position, placed)]

    def split(self, row: tuple[Object, ...]) -> tuple[Object, tuple[Object, ...], tuple[Object, ...]]:
        """A row as the head's value, the match's key (values, then positions), and the witnesses."""
        end = 1 + len(self.names) + len(self.own_places)
        return row[0], row[1:end], row[end:]


def witness(rule: Rule) -> Witnessed:
    bindings = check_safety(rule)
    given = bindings.sources | {each.name for each in bindings.assignments.values()}
    binders: dict[str, Node] = {}
    for or_null in (False, True):
        for condition in bindings.conditions:
            binders = dict.fromkeys(bound_by(condition, or_null) - given, condition) | binders
    written = dict.fromkeys(each.name for part in rule.conditions for each in syntax.variables_in(part))
    names = [name for name in written if name in binders or name in given]
    own_places = [name for name in names if isinstance(binders.get(name), _IS_READ)]
    fresh = (f"at {number}" for number in count())
    conditions: list[Node] = []
    witnesses = []
    for condition in rule.conditions:
        if isinstance(condition, _IS_READ) and condition.pattern is not ANYTHING:
            leaves = list(_leaves(condition.pattern))
            marks = [next(fresh) for _ in leaves]
            witnesses += [
                Witness(mark, condition, isinstance(leaf, Variable) and bool(leaf.name))
                for mark, leaf in zip(marks, leaves, strict=True)
            ]
            bound = {name for name in _bound_whole(condition.pattern) if binders.get(name) is condition}
            witnesses += [Witness(name, condition, True) for name in sorted(bound)]
            condition = replace(condition, pattern=_marked(condition.pattern, iter(marks)))
        conditions.append(condition)
    conditions.append(syntax.Comparison(NOWHERE, "=", variable(_HEAD), _as_value(rule.head)))
    return Witnessed(conditions, names, witnesses, own_places)


def _as_value(head: Node) -> Node:
    if isinstance(head, Call) and any(
        syntax.is_aggregate(node) or syntax.builtin_called(node) == "position" for node in syntax.walk(head)
    ):
        return Constant(head.span, UNKNOWN)
    if isinstance(head, syntax.Listing):
        head = syntax.Group(head.span, head.members)
    return syntax.with_children(head, _as_value)


def _inner_patterns(node: Node) -> tuple[Node, ...]:
    """The subpatterns to which a witness can be bound without changing what the node matches."""
    if isinstance(node, syntax.Group | syntax.Neighbours):
        return node.members
    if isinstance(node, syntax.Pair):
        return (node.value,)
    if isinstance(node, syntax.Follow):
        return (node.page,)
    if isinstance(node, Binding) and isinstance(node.inner, _LEAVES):
        return ()
    return (
        (node.inner,) if isinstance(node, syntax.Anywhere | syntax.Maybe | syntax.Locator | Binding) else ()
    )


def _leaves(node: Node) -> Iterator[Node]:
    """One for each witness. Alternatives must bind the same variables, so they share theirs."""
    if isinstance(node, Either):
        yield from min((list(_leaves(option)) for option in node.options), key=len)
    elif isinstance(node, (*_LEAVES, syntax.Follow)):
        yield node
    for inner in _inner_patterns(node):
        yield from _leaves(inner)


def _marked(node: Node, marks: Iterator[str]) -> Node:
    if isinstance(node, Either):
        shared = [mark for _, mark in zip(_leaves(node), marks, strict=False)]
        return replace(node, options=tuple(_marked(option, iter(shared)) for option in node.options))
    mark = next(marks, None) if isinstance(node, (*_LEAVES, syntax.Follow)) else None
    inner = _inner_patterns(node)
    node = syntax.with_children(node, lambda child: _marked(child, marks) if child in inner else child)
    return Binding(node.span, variable(mark), node) if mark else node


def _bound_whole(pattern: Node) -> Iterator[str]:
    """The variables of `($X ~ …)`, which are their own witnesses."""
    for node in syntax.walk(pattern):
        if isinstance(node, Binding) and isinstance(node.variable, Variable):
            yield node.variable.name
