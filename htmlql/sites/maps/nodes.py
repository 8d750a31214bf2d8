"""The syntax nodes that plans are made of, and names for them that collide with none of the query's."""

from __future__ import annotations

import re
from collections.abc import Iterable

from htmlql.translator.build import NOWHERE, constant, group, pair
from htmlql.translator.syntax import Comparison, Constant, Group, Node, Reads, Rule


class FreshNames:
    def __init__(self, taken: Iterable[str]) -> None:
        self._taken = set(taken)

    def new(self, *words: str) -> str:
        stem = re.sub(r"\W+", "_", "_".join(words))
        name, number = stem, 1
        while name in self._taken:
            number += 1
            name = f"{stem}_{number}"
        self._taken.add(name)
        return name


def label(text: str) -> Constant:
    return constant(text, bare=text.isidentifier())


def record(fields: Iterable[tuple[str, Node]]) -> Group:
    return group(*(pair(label(name), value) for name, value in fields))


def reads(result: str, member: Node) -> Node:
    return Reads(NOWHERE, result, group(member))


def compare(left: Node, operator: str, right: Node) -> Node:
    return Comparison(NOWHERE, operator, left, right)


def not_null(value: Node) -> Node:
    return compare(value, "!=", constant(None))


def make_rule(result: str, member: Node, conditions: Iterable[Node]) -> Rule:
    return Rule(NOWHERE, result, False, group(member), tuple(conditions))
