"""Objects to node, edge, label and anchor facts, and back."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Any, TypeAlias

from htmlql.facts.model.objects import Attributed, Link, List, Number, Object, labels_of, line, struck
from htmlql.facts.predicates.navigation import kind_of, line_parts
from htmlql.facts.predicates.tree import Tree

Fact: TypeAlias = tuple[Any, ...]
"""A predicate's name, then its arguments."""

BASE_FACTS = {"node": 2, "edge": 3, "label": 2, "anchor": 2, "line": 3}


def flatten(tree: Tree, root: int) -> Iterator[Fact]:
    for node in tree.inside(root):
        value = tree.objects[node]
        yield ("node", node, kind_of(value))
        for text in labels_of(value):
            yield ("label", node, text)
        if isinstance(value, Link):
            yield ("anchor", node, value.url)
        children = tree.children(node)
        roles: Iterable[str | int] = range(1, len(children) + 1)
        if not isinstance(value, List):
            roles = ("label",) if isinstance(value, Link) else ("attribute", "value")
        for role, child in zip(roles, children, strict=False):
            yield ("edge", node, role, child)


def flatten_with_lines(tree: Tree, root: int) -> Iterator[Fact]:
    """Also says which labels are the texts of lines, which only regular expressions with groups ask."""
    yield from flatten(tree, root)
    for node in tree.inside(root):
        for whole, part in line_parts(tree.objects[node]):
            yield ("line", node, whole, part)


def page_facts(url: str, value: Object, tree: Tree | None = None) -> Iterator[Fact]:
    """Pages flattened through one tree get different node numbers."""
    tree = tree or Tree()
    root = tree.add(value)
    yield ("page", url, root)
    yield from flatten(tree, root)


def fact_lines(url: str, value: Object, tree: Tree | None = None) -> Iterator[str]:
    return map(fact_line, page_facts(url, value, tree))


def fact_line(fact: Fact) -> str:
    return f"+ {fact[0]}({', '.join(map(repr, fact[1:]))})"


def unflatten(facts: Iterable[Fact]) -> list[Object]:
    """The objects that were flattened to these facts.

    A `joint` fact restores an attributed object's text, and a `standing` fact what is not struck out.
    """
    said: dict[str, dict[int, Any]] = defaultdict(dict)
    edges: dict[int, dict[Any, int]] = defaultdict(dict)
    for predicate, node, *rest in facts:
        if predicate == "edge":
            edges[node][rest[0]] = rest[1]
        else:
            said[predicate][node] = rest[0]

    for node, standing in said["standing"].items():
        said["label"][node] = struck(said["label"][node], standing)

    def build(node: int) -> Object:
        kind, children = said["node"][node], edges.get(node, {})
        if kind == "list":
            members = [build(children[position]) for position in sorted(children)]
            return line(members, said["label"][node]) if node in said["label"] else List(members)
        if kind == "attributed":
            joint = said["joint"].get(node, ": ")
            return Attributed(build(children["attribute"]), build(children["value"]), joint)
        if kind == "link":
            return Link(build(children["label"]), said["anchor"][node])
        if kind == "null":
            return None
        text: str = said["label"][node]
        return Number(text) if kind == "number" else text

    children = {child for roles in edges.values() for child in roles.values()}
    return [build(node) for node in sorted(said["node"]) if node not in children]
