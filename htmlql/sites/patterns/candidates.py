"""Proposes patterns that may lead to a node by its labels and neighbours, the simple ones first.

Each grows outwards from a core: the innermost pattern, which binds `$X`.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import chain

from htmlql.facts.model.objects import Attributed, Line, Link, List, Object, labels_of, text_of
from htmlql.facts.predicates.tree import NO_PARENT, Tree
from htmlql.sites.locating.trimming import escaped
from htmlql.translator import build
from htmlql.translator.build import ANYTHING, NOWHERE, anywhere, constant, group, pair
from htmlql.translator.syntax import (
    Anchored,
    Binding,
    Group,
    Locator,
    Neighbours,
    Node,
    Pair,
    Regex,
    children,
    is_wildcard,
    text_constant,
)

VARIABLE = build.variable("X")
_LONGEST_LABEL = 60
_MOST_LABELS = 4
_MOST_KEYS = 3
_WORDS_AROUND = 3


def _label(value: Object) -> Node | None:
    """The constant that matches this object."""
    labels = [text for text in labels_of(value) if 0 < len(text) <= _LONGEST_LABEL]
    return constant(labels[0]) if labels else None


def core_of(tree: Tree, node: int) -> tuple[int, Node]:
    """The object to look for, and the pattern that takes the node out of it."""
    parent, value = tree.parents[node], tree.objects[node]
    if parent != NO_PARENT and tree.caption(parent) == node:
        return parent, build.pattern("$X<>")
    if isinstance(value, Link):
        return node, build.pattern("($X ~ <>)")
    if isinstance(value, Attributed) and (label := _label(value)):
        return node, build.pattern("($X ~ $Label => $)", Label=label)
    return node, VARIABLE


def part_of_text(text: str, start: int, end: int) -> Node:
    """A regular expression that takes this part, by the words around it."""

    def literal(words: str) -> str:
        """Any number may stand for one in the words. The digits of an escape are left alone."""
        tokens = r"\\u[0-9a-f]{4}|\\.|(\d+)"
        return re.sub(tokens, lambda found: r"\d+" if found[1] else found[0], escaped(words))

    before = re.search(rf"(?:\S+\s*){{1,{_WORDS_AROUND}}}$", text[max(0, start - _LONGEST_LABEL) : start])
    after = re.match(r"\s*(?:\w+|\S)", text[end:])
    part = f"(?P<{VARIABLE.name}>.+{'?' if after else ''})"
    return build.regex(f"{literal(before[0]) if before else '^'}{part}{literal(after[0]) if after else ''}")


def as_members(pattern: Node) -> tuple[Node, ...]:
    """A pattern for a whole page or element, as members of a set that has others too."""
    return pattern.members if isinstance(pattern, Group) else (anywhere(pattern),)


def named(pattern: Node, name: str) -> Node:
    """With `$name` in place of `$X`."""
    return build.rename_variables(pattern, lambda _: name)


def constants_in(pattern: Node) -> list[str]:
    """The texts that it asks of the page's object."""
    inner = [pattern.inner] if isinstance(pattern, Locator) else children(pattern)
    return [*filter(None, [text_constant(pattern)]), *chain(*map(constants_in, inner))]


def _names_itself(core: Node) -> bool:
    """It is `label<$X>` or `($X ~ label => $)`."""
    if isinstance(core, Anchored):
        return not is_wildcard(core.label) and not is_wildcard(core.anchor)
    return isinstance(core, Binding) and isinstance(core.inner, Pair)


def by_labels(tree: Tree, node: int, core: Node) -> Iterator[Node]:
    """Patterns for the root that go by a label above the node, by its row's key, or by its neighbour.

    For example `{*Price => $X}`, then `{*{Name => Assam, Price => $X}}`.
    """
    alone = _from(tree, node, core)
    if _names_itself(core):
        yield alone
    plain: list[Node] = []
    keyed: list[Node] = []
    with_keys: list[Node] = []
    inner, has_label = core, False
    while (parent := tree.parents[node]) != NO_PARENT and len(plain) < _MOST_LABELS:
        outer = _around(tree, parent, node, inner)
        with_keys = [_around(tree, parent, node, each) for each in with_keys]
        if isinstance(tree.objects[parent], List) and not keyed:
            with_keys = list(_beside(tree, parent, node, inner, has_label))
            keyed += [_from(tree, parent, each) for each in with_keys]
        elif tree.value(parent) == node and _label(tree.objects[parent]):
            has_label = True
            plain.append(_from(tree, parent, outer))
            keyed += [_from(tree, parent, each) for each in with_keys if len(keyed) < 3 * _MOST_KEYS]
        elif tree.attribute(parent) == node and isinstance(outer, Pair) and not is_wildcard(outer.value):
            plain.append(_from(tree, parent, outer))
        node, inner = parent, outer
    yield from plain
    if isinstance(core.label if isinstance(core, Anchored) else core, Regex):
        yield alone
    yield from keyed


def by_path(tree: Tree, node: int, core: Node) -> Node:
    """The pattern for the root that spells out every level. It always matches, though often more."""
    while (parent := tree.parents[node]) != NO_PARENT:
        node, core = parent, _around(tree, parent, node, core)
    return core


def _from(tree: Tree, node: int, pattern: Node) -> Node:
    """The pattern for a node, as one for the root: `{pattern}` at the top, and `{*pattern}` deeper."""
    parent = tree.parents[node]
    if parent == NO_PARENT:
        return pattern
    is_at_top = tree.parents[parent] == NO_PARENT and isinstance(tree.objects[parent], List)
    return group(pattern if is_at_top else anywhere(pattern))


def _around(tree: Tree, parent: int, node: int, inner: Node) -> Node:
    """The pattern for the parent, in which `inner` matches this child."""
    holder = tree.objects[parent]
    if isinstance(holder, List):
        return group(inner)
    if isinstance(holder, Link):
        return Anchored(NOWHERE, inner, ANYTHING)
    assert isinstance(holder, Attributed)
    if tree.value(parent) == node:
        return pair(_label(holder) or ANYTHING, inner)
    # A heading is known by a label that stands under it.
    under = (tree.objects[each] for each in tree.member(tree.ends[node]))
    label = next(filter(None, (_label(each) for each in under if isinstance(each, Attributed))), None)
    return pair(inner, group(pair(label, ANYTHING)) if label else ANYTHING)


def _beside(tree: Tree, holder: int, node: int, inner: Node, has_label: bool) -> Iterator[Node]:
    """Patterns for the list that tell the node by a sibling: a field of its record, or a text next to it."""
    siblings = tree.children(holder)
    index = siblings.index(node)
    if has_label:
        fields = (tree.objects[each] for each in siblings[: _MOST_KEYS + 1] if each != node)
        for field in fields:
            if isinstance(field, Attributed) and (name := _label(field)):
                is_simple = not isinstance(field.value, List) or isinstance(field.value, Line)
                if is_simple and text_of(field.value) and (key := _label(field.value)):
                    yield group(pair(name, key), inner)
        return
    for start in range(index - 1, max(-1, index - 1 - _MOST_KEYS), -1):
        if key := _label(tree.objects[siblings[start]]):
            yield Neighbours(NOWHERE, (key, *[ANYTHING] * (index - 1 - start), inner))
            return
    if index + 1 < len(siblings) and (key := _label(tree.objects[siblings[index + 1]])):
        yield Neighbours(NOWHERE, (inner, key))
