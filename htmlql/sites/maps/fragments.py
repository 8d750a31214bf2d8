"""The patterns and expressions of a map file, parsed and checked one by one."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from functools import lru_cache
from typing import NamedTuple

from htmlql.facts.errors import QueryError
from htmlql.sites.maps.model import FormValue
from htmlql.translator import syntax
from htmlql.translator.build import call, constant, group, term, variable
from htmlql.translator.parse import parse
from htmlql.translator.passes.check_rules import check_rule
from htmlql.translator.passes.check_safety import bound_by, check_safety
from htmlql.translator.passes.expand_shorthands import expand_shorthands
from htmlql.translator.syntax import Group, Node, Rule, Source, Span, Variable, replace

TO = "To"
"""The variable of a link pattern that holds the next page."""

_BEFORE_PATTERN = 'map : {} :- "page" : {'
_BEFORE_EXPRESSION = "map : {"
_SLOT = re.compile(r"\$(?:\$|\{([^\W\d]\w*)\}|([^\W\d]\w*))")


class Fragment(NamedTuple):
    """A pattern or an expression. `node` is a page's set, or a set with the expression as its one member."""

    node: Group
    fields: tuple[str, ...]
    """What a pattern binds, or an expression needs."""

    @property
    def value(self) -> Node:
        return self.node.members[0]

    @property
    def variable(self) -> str | None:
        """Its name, if the fragment is one variable and no more."""
        is_variable = len(self.node.members) == 1 and isinstance(self.value, Variable)
        return self.fields[0] if is_variable and self.fields else None


def computed(value: Node) -> Fragment:
    return Fragment(group(value), _names(value))


@lru_cache(maxsize=1024)
def pattern(text: str) -> Fragment:
    """Braces around the whole stand for the page's own set. Raises `QueryError` at a place in `text`."""
    with _shown_in(text, _BEFORE_PATTERN):
        rule = _only_rule(_BEFORE_PATTERN, text)
        condition = rule.conditions[0]
        assert isinstance(condition, syntax.OnPage)
        members = _enclosing(condition.pattern)
        if len(members.members) == 1 and isinstance(members.members[0], Group):
            members = _not_empty(members.members[0])
        rule = replace(rule, conditions=(replace(condition, pattern=members),))
        check_rule(rule, (), ())
        check_safety(rule)
        return Fragment(members, tuple(name for name in _names(members) if name in bound_by(members)))


@lru_cache(maxsize=1024)
def expression(text: str) -> Fragment:
    with _shown_in(text, _BEFORE_EXPRESSION):
        value, *others = _enclosing(_only_rule(_BEFORE_EXPRESSION, text).head).members
        if others:
            raise others[0].span.error("this is a second value", "a list goes in braces: {a, b}")
        return computed(value)


def check_functions(text: str, own_functions: Collection[str]) -> None:
    expression(text)
    with _shown_in(text, _BEFORE_EXPRESSION):
        node = _only_rule(_BEFORE_EXPRESSION, text, own_functions).head
        check_rule(Rule(node.span, "map", False, node, ()), (), own_functions)
        for each in syntax.walk(node):
            if syntax.is_aggregate(each) or syntax.builtin_called(each) == "position":
                what = f"{each.name}()" if isinstance(each, syntax.Call) else "a list in [ ]"
                raise each.span.error(f"{what} cannot stand in a map", "use it in the query")


def _only_rule(before: str, text: str, own_functions: Collection[str] = ()) -> Rule:
    # The line break ends a comment.
    return expand_shorthands(parse(f"{before}{text}\n}}")[0], {}, own_functions)


def _enclosing(node: Node) -> Group:
    if not isinstance(node, Group) or node.span.end < len(node.span.source.text):
        first = next(each for each in syntax.walk(node) if isinstance(each, Group))
        raise first.span._replace(start=first.span.end - 1).error("this `}` closes nothing")
    return _not_empty(node)


def _not_empty(node: Group) -> Group:
    if not node.members:
        raise node.span.error("this is empty")
    return node


def _names(node: Node) -> tuple[str, ...]:
    return tuple(dict.fromkeys(each.name for each in syntax.variables_in(node)))


@contextmanager
def _shown_in(text: str, before: str) -> Iterator[None]:
    """Moves an error from the rule that was built around a text, into the text."""
    try:
        yield
    except QueryError as error:
        start, message, hint = error.start - len(before), error.message, error.hint
        if expected := error.expected:
            if expected.unclosed:
                # The parser's hint gives the bracket's place, counted from the start of the rule.
                hint = "a `{}` has no `{}` yet".format(*expected.unclosed)
            if expected.tokens & {"END", "COMPARE"} and "}" in text[:start]:
                # Only outside all braces can a rule expect a full stop or a comparison.
                start, message, hint = text.rfind("}", 0, start), "there is one `}` too many", ""
            elif start >= len(text):
                message = f"expected {expected.description}, but the text ends"
        start = max(0, min(start, len(text)))
        raise Span(Source(text), start, min(len(text), start + error.length)).error(message, hint) from None


def template(text: str, is_url: bool = False) -> Node:
    """The expression for a text that holds `$Field` or `${Field}`. `$$` is a dollar sign."""
    pieces: list[Node] = []
    plain, at = "", 0
    for slot in _SLOT.finditer(text):
        plain, at = plain + text[at : slot.start()], slot.end()
        if not (name := slot[1] or slot[2]):
            plain += "$"
            continue
        value: Node = variable(name)
        if is_url and slot.start():
            value = call("url_escape", value)
        elif is_url and text.startswith("/", at):
            value = term('replace($Url, /\\/$/, "")', Url=value)
        pieces += [constant(plain, bare=False), value] if plain else [value]
        plain = ""
    if (plain := plain + text[at:]) or not pieces:
        pieces.append(constant(plain, bare=False))
    return pieces[0] if len(pieces) == 1 else call("concat", *pieces)


def form_value(value: FormValue) -> Node:
    if isinstance(value, dict):
        return expression(value["compute"]).value
    if isinstance(value, list):
        return group(*map(template, value))
    return template(("yes" if value else "no") if isinstance(value, bool) else str(value))
