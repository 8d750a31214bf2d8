"""The constants that matter outside the clauses: addresses set a run's scope, and labels serve its hints."""

from __future__ import annotations

from collections.abc import Iterator

from htmlql.facts.model.objects import members
from htmlql.translator import syntax
from htmlql.translator.passes.check_safety import without_not
from htmlql.translator.syntax import Constant, Node, Pair, Rule, Span

_TAKE_AN_ADDRESS = ("page", "status", "submit", "post", "url", "concat", "+", "coalesce")
"""Their first argument may be an address."""
_TAKE_A_BASE = ("url", "html")
"""Their second argument may be one."""


def find_addresses(rules: list[Rule]) -> tuple[str, ...]:
    """The quoted texts and parameters that could become a page. Those that patterns look for cannot."""
    found: list[Node] = []
    for rule in rules:
        found.append(rule.head)
        for condition in map(without_not, rule.conditions):
            if isinstance(condition, syntax.OnPage):
                found.append(condition.page)
            elif isinstance(condition, syntax.Comparison):
                is_source = condition in rule.conditions and condition.operator in ("=", "in")
                sides = (condition.left, condition.right)
                found += [side for side in sides if is_source or isinstance(side, syntax.Call)]
    return tuple(dict.fromkeys(text for node in found for text in _addresses(node)))


def _addresses(node: Node) -> Iterator[str]:
    if isinstance(node, Constant) and not node.bare:
        yield from (member for member in members(node.value) if isinstance(member, str))
    for index, child in enumerate(syntax.children(node)):
        if not isinstance(node, syntax.Call) or isinstance(child, syntax.Call) or _takes_address(node, index):
            yield from _addresses(child)


def _takes_address(call: syntax.Call, index: int) -> bool:
    return (index == 0 and call.name in _TAKE_AN_ADDRESS) or (index == 1 and call.name in _TAKE_A_BASE)


def find_labels(rules: list[Rule]) -> tuple[tuple[str, Span], ...]:
    """The texts that patterns expect pages to have. A field that a rule's head writes is not one of them."""
    written = {
        (rule.name, syntax.text_constant(node.attribute))
        for rule in rules
        for node in syntax.walk(rule.head)
        if isinstance(node, Pair)
    }
    found: list[tuple[str, Span]] = []
    for condition in (condition for rule in rules for condition in rule.conditions):
        if isinstance(condition, syntax.OnPage):
            found += labels_in(condition.pattern)
        elif isinstance(condition, syntax.Reads):
            found += (
                each for each in labels_in(condition.pattern) if (condition.result, each[0]) not in written
            )
    return tuple(found)


def picked_cells(rule: Rule) -> Iterator[tuple[str, Pair]]:
    """Each `heading => $X` on a page that expects one cell, with its heading.

    With `first($X)`, `last($X)` or `[$X]` in the head, the rule expects that a row may have several.
    """
    expecting = {
        variable.name
        for node in syntax.walk(rule.head)
        if syntax.builtin_called(node) in ("first", "last") or _is_list_of_values(node, rule)
        for variable in syntax.variables_in(node)
    }
    waiting = [condition.pattern for condition in rule.conditions if isinstance(condition, syntax.OnPage)]
    for node in waiting:
        heading = syntax.text_constant(node.attribute) if isinstance(node, Pair) else None
        if isinstance(node, Pair) and heading and syntax.names_in(node.value) - expecting:
            yield heading, node
        if not isinstance(node, syntax.Neighbours | syntax.Not):
            waiting += syntax.children(node)


def _is_list_of_values(node: Node, rule: Rule) -> bool:
    is_inner = isinstance(node, syntax.Listing) and node is not rule.head
    return is_inner and not any(isinstance(member, syntax.Group) for member in syntax.children(node))


def labels_in(pattern: Node) -> Iterator[tuple[str, Span]]:
    if text := syntax.text_constant(pattern):
        yield text, pattern.span
    elif isinstance(pattern, syntax.Locator):
        yield from labels_in(pattern.inner)
    elif isinstance(pattern, syntax.Anchored):
        yield from labels_in(pattern.label)
    elif not isinstance(pattern, syntax.Not):
        for child in syntax.children(pattern):
            yield from labels_in(child)
