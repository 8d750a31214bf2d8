"""Finds the nodes of a grouped result that came from one instance of a rule's head."""

from __future__ import annotations

from collections.abc import Hashable

from htmlql.explain.witnesses import UNKNOWN
from htmlql.facts.model.equality import key_of, same
from htmlql.facts.model.objects import Attributed, List, Object
from htmlql.facts.predicates.tree import Tree


class Coverage:
    def __init__(self, tree: Tree, root: int) -> None:
        self._tree = tree
        self._root = root
        self._identical: dict[int, dict[Object, list[int]]] = {}
        self._alike: dict[tuple[int, Hashable], dict[Hashable, list[int]]] = {}

    def nodes_of(self, filled: Object) -> list[int]:
        """`filled` is the head with a match's values. The result is that, or a list of several such."""
        root = self._root
        return self._cover(filled, root) or self._cover(List([filled]), root) or []

    def _cover(self, part: Object, node: int) -> list[int] | None:
        whole = self._tree.objects[node]
        if part in (UNKNOWN, whole):
            return list(self._tree.inside(node))
        if isinstance(part, Attributed):
            value = self._tree.value(node)
            if value is None or not same(part.attribute, self._tree.objects[node + 1]):
                return None
            inside = self._cover(part.value, value)
            return inside and [*range(node, value), *inside]
        if not isinstance(part, List) or not isinstance(whole, List):
            return None
        found = [node]
        for member in part:
            covers = [self._cover(member, candidate) for candidate in self._candidates(member, node)]
            # An aggregate of nothing is null, which a set leaves out.
            if not any(covers) and member != UNKNOWN:
                return None
            found += [covered for cover in covers for covered in cover or ()]
        return found

    def _candidates(self, member: Object, holder: int) -> list[int]:
        objects = self._tree.objects
        if holder not in self._identical:
            self._identical[holder] = {}
            for node in self._tree.children(holder):
                self._identical[holder].setdefault(objects[node], []).append(node)
        if member in self._identical[holder]:
            return self._identical[holder][member]
        shape = _shape(member)
        if (holder, shape) not in self._alike:
            index = self._alike[holder, shape] = {}
            for node in self._tree.children(holder):
                index.setdefault(_grouping_key(objects[node], member), []).append(node)
        return self._alike[holder, shape].get(_grouping_key(member, member), [])


def _grouping_key(value: Object, like: Object, is_member: bool = True) -> Hashable:
    """All of `value` but the parts where `like`, a head's member, has an inner set or an aggregate."""
    if like == UNKNOWN or (isinstance(like, List) and not is_member):
        return None
    if isinstance(like, Attributed) and isinstance(value, Attributed):
        return key_of(value.attribute), _grouping_key(value.value, like.value, False)
    if isinstance(like, List) and isinstance(value, List) and len(like) == len(value):
        return tuple([_grouping_key(field, model, False) for field, model in zip(value, like, strict=True)])
    return key_of(value)


def _shape(like: Object, is_member: bool = True) -> Hashable:
    """Equal for members whose grouping keys are taken from the same parts, so they can share an index."""
    if like == UNKNOWN or (isinstance(like, List) and not is_member):
        return None
    if isinstance(like, Attributed):
        return "=>", _shape(like.value, False)
    return tuple([_shape(field, False) for field in like]) if isinstance(like, List) else ""
