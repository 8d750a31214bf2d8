"""An object as the browser's tree takes it."""

from __future__ import annotations

from htmlql.facts.model.objects import Attributed, Link, List, Object, text_of
from htmlql.facts.predicates.navigation import kind_of
from htmlql.facts.predicates.tree import Tree


def nodes_of(value: Object) -> list[tuple[str, int, str]]:
    """In reading order: each object's kind, the first node outside it, and its `own_text`."""
    tree = Tree()
    tree.add(value)
    return [(kind_of(part), end, own_text(part)) for part, end in zip(tree.objects, tree.ends, strict=True)]


def own_text(value: Object) -> str:
    """A text, or a link's anchor. For an attributed object, what its attribute is to a reader."""
    if isinstance(value, Link):
        return value.url
    if isinstance(value, Attributed):
        return "column" if value.joint is None else "heading" if value.joint.isspace() else "label"
    return "" if isinstance(value, List) else text_of(value)
