"""Makes syntax trees for generated queries, which `unparse` then prints.

`pattern`, `term`, `condition` and `rule` parse a fixed text, and put nodes in place of its variables:
`pattern("*$Label => $X", Label=constant("Price"))`. Text from users or pages goes in as a node only.
"""

from __future__ import annotations

import re
import warnings
from collections.abc import Callable, Mapping
from functools import lru_cache

from htmlql.facts.model.objects import Object
from htmlql.translator import syntax
from htmlql.translator.parse import parse
from htmlql.translator.syntax import (
    Call,
    Constant,
    Group,
    Locator,
    Node,
    Pair,
    Regex,
    Rule,
    Variable,
    replace,
)

NOWHERE = syntax.Span(syntax.Source(""), 0, 0)
"""The span of a node that was not read from a text."""
ANYTHING = Variable(NOWHERE, "")
_GROUP_NAME = re.compile(r"\\.|(\(\?(?:P[<=]|\())([^\W\d]\w*)")


def variable(name: str) -> Variable:
    return Variable(NOWHERE, name)


def constant(value: Object, bare: bool = True) -> Constant:
    """A `bare` text is printed without quotes where that is safe."""
    return Constant(NOWHERE, value, bare)


def regex(source: str, flags: int = 0) -> Regex:
    with warnings.catch_warnings(action="ignore"):
        compiled = re.compile(source, flags)
    return Regex(NOWHERE, compiled, tuple(map(variable, compiled.groupindex)))


def pair(attribute: Node | str, value: Node) -> Pair:
    return Pair(NOWHERE, constant(attribute) if isinstance(attribute, str) else attribute, value)


def group(*members: Node) -> Group:
    return Group(NOWHERE, members)


def listing(*members: Node) -> syntax.Listing:
    return syntax.Listing(NOWHERE, members)


def anywhere(inner: Node) -> Node:
    return syntax.Anywhere(NOWHERE, inner)


def call(name: str, *arguments: Node) -> Call:
    return Call(NOWHERE, name, arguments)


def locator(kind: str, argument: str, inner: Node) -> Locator:
    """`kind("argument") => inner`, or `@argument => inner` for the kind `@`."""
    return Locator(NOWHERE, kind, (constant(argument, bare=False),), inner)


@lru_cache(maxsize=512)
def _parsed(text: str) -> Rule:
    return parse(text)[0]


def rule(text: str, /, *more_conditions: Node, **nodes: Node) -> Rule:
    made = syntax.with_children(_parsed(text), lambda child: substitute(child, nodes))
    return replace(made, conditions=made.conditions + more_conditions)


def condition(text: str, /, **nodes: Node) -> Node:
    return substitute(_parsed(f"r : {{}} :- {text}").conditions[0], nodes)


def pattern(text: str, /, **nodes: Node) -> Node:
    (only,) = syntax.children(condition(f"r : {text}", **nodes))
    return only


def term(text: str, /, **nodes: Node) -> Node:
    return substitute(_parsed(f"r : {text}").head, nodes)


def substitute(node: Node, nodes: Mapping[str, Node]) -> Node:
    """A copy with nodes in place of the variables of these names. A regex keeps its groups."""
    if isinstance(node, Variable | Regex):
        return nodes.get(node.name, node) if isinstance(node, Variable) else node
    return syntax.with_children(node, lambda child: substitute(child, nodes))


def rename_variables(node: Node, rename: Callable[[str], str]) -> Node:
    """A copy with every variable renamed, even a regex's named groups and those inside `oll("…")`."""
    if isinstance(node, Variable):
        return replace(node, name=rename(node.name)) if node.name else node
    if isinstance(node, Regex):
        source = _GROUP_NAME.sub(lambda at: at[1] + rename(at[2]) if at[1] else at[0], node.pattern.pattern)
        return regex(source, node.pattern.flags) if node.groups else node
    if isinstance(node, Locator) and node.kind == "oll" and (text := syntax.text_constant(node.arguments[0])):
        from htmlql.facts.reading.locators.oll import parse_locator

        path = parse_locator(text)
        if picks := {f"${name}": f"${rename(name)}" for name in path.variables}:
            steps = tuple(step._replace(pick=picks.get(str(step.pick), step.pick)) for step in path.steps)
            node = replace(node, arguments=(constant(str(path._replace(steps=steps)), bare=False),))
    return syntax.with_children(node, lambda child: rename_variables(child, rename))
