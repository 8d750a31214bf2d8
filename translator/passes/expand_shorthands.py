"""Writes out dots, puts parameters in place of their variables, and says what names stand for."""

from __future__ import annotations

from collections.abc import Collection, Mapping

from htmlql.facts.errors import QueryError
from htmlql.facts.model.objects import Object
from htmlql.facts.reading.locators import LOCATORS
from htmlql.translator import syntax
from htmlql.translator.syntax import Constant, Group, Locator, Node, Rule, Span, Variable, replace


def expand_shorthands(
    rule: Rule, parameters: Mapping[str, Object], own_functions: Collection[str] = ()
) -> Rule:
    def expand(node: Node) -> Node:
        if isinstance(node, Variable):
            return Constant(node.span, parameters[node.name]) if node.name in parameters else node
        if isinstance(node, syntax.Call) and node.name in own_functions:
            node = replace(node, is_own=True)
        if isinstance(node, Locator):
            node = replace(node, arguments=tuple(map(expand, node.arguments)))
            node = replace(node, numbers=locator_variables(node))
        node = syntax.with_children(node, expand)
        if isinstance(node, syntax.Dotted):
            return _without_dot(node)
        if isinstance(node, syntax.Binding) and isinstance(node.inner, syntax.Either):
            options = tuple(replace(node, inner=option) for option in node.inner.options)
            return syntax.Either(node.span, options)
        return node

    return syntax.with_children(rule, expand)


def key_by_file_name(rule: Rule) -> Rule:
    """`file(name) : content` derives `{name => content}`, so that matches merge file by file."""
    if rule.file_name is None:
        return rule
    entry = syntax.Pair(rule.head.span, rule.file_name, rule.head)
    return replace(rule, head=Group(entry.span, (entry,)), file_name=None, is_keyed_by_file=True)


def _without_dot(node: syntax.Dotted) -> Node:
    if node.rest is None:
        return syntax.Pair(node.span, node.first, Variable(node.span, ""))
    rest = Group(node.rest.span, (node.rest,))
    if isinstance(node.first, syntax.Anchored):
        return syntax.Follow(node.span, node.first, rest)
    return syntax.Pair(node.span, node.first, rest)


def locator_variables(locator: Locator) -> tuple[Variable, ...]:
    """Those written inside its quoted argument, as `$N` is in `oll("table.tr($N)")`."""
    kind, arguments = LOCATORS.get(locator.kind), locator.arguments
    text = syntax.text_constant(arguments[0]) if len(arguments) == 1 else None
    if text is None or kind is None or kind.variables is None:
        return ()
    span = arguments[0].span
    try:
        return tuple(Variable(span, name) for name in kind.variables(text))
    except QueryError as error:
        if span.text[1:-1] == text:
            span = Span(span.source, span.start + error.column, span.start + error.column + error.length)
        raise span.error(f"in this {locator.kind.upper()} expression: {error.message}", error.hint) from None
