"""An object as the browser's tree takes it."""

from __future__ import annotations

from htmlql.facts.model.objects import Attributed, Link, List, Object, text_of
from htmlql.facts.predicates.navigation import kind_of
from htmlql.facts.predicates.tree import Tree


def nodes_of(value: Object) -> list[tuple[str, int, str]]:
    """In reading order: each object's kind, the first node outside it, and its text or anchor."""
    tree = Tree()
    tree.add(value)
    return [(kind_of(part), end, _own_text(part)) for part, end in zip(tree.objects, tree.ends, strict=True)]


def _own_text(value: Object) -> str:
    if isinstance(value, Link):
        return value.url
    return "" if isinstance(value, Attributed | List) else text_of(value)
