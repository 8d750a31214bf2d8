"""The patterns and expressions of a map file, parsed and checked one by one."""

from __future__ import annotations

import json
import re
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

from htmlql.facts.errors import QueryError
from htmlql.sites.maps.model import FormValue
from htmlql.translator import syntax
from htmlql.translator.parse import parse
from htmlql.translator.passes.check_rules import check_rule
from htmlql.translator.passes.check_safety import bound_by, check_safety
from htmlql.translator.passes.expand_shorthands import expand_shorthands
from htmlql.translator.syntax import Group, Node, Rule, Source, Span

TO = "To"
"""The variable of a link pattern that holds the next page."""

_BEFORE_PATTERN = 'map : {} :- "page" : {'
_BEFORE_EXPRESSION = "map : {"
_SLOT = re.compile(r"\$(?:\$|\{([^\W\d]\w*)\}|([^\W\d]\w*))")
_BARE = re.compile(r"(?!(?:not|in|null)\b)[^\W\d]\w*")


class Fragment(NamedTuple):
    """A pattern, as members of a page's set, or an expression."""

    span: Span
    node: Group
    fields: tuple[str, ...]
    """What a pattern binds, or an expression needs."""

    @property
    def variable(self) -> str | None:
        """If it is one variable and no more."""
        return self.fields[0] if self.fields and self.span.text == f"${self.fields[0]}" else None

    def written(self, rename: Callable[[str], str]) -> str:
        edits = {}
        for node in syntax.walk(self.node):
            if isinstance(node, syntax.Regex):
                groups = r"(\(\?P[<=])(\w+)"
                edits[node.span] = re.sub(groups, lambda found: found[1] + rename(found[2]), node.span.text)
            elif isinstance(node, syntax.Locator) and node.numbers:
                span = node.arguments[0].span
                edits[span] = re.sub(r"(?<=\$)\w+(?=\s*\))", lambda found: rename(found[0]), span.text)
            elif (
                isinstance(node, syntax.Variable) and node.name and node.span.text.strip("()$ ") == node.name
            ):
                edits[node.span] = f"${rename(node.name)}"
        return edited(self.span, edits)


def edited(whole: Span, edits: dict[Span, str]) -> str:
    """The text of `whole`, with those of the edits that lie inside it."""
    pieces, at = [], whole.start
    for span in sorted(edits, key=lambda span: (span.start, -span.end)):
        if at <= span.start and span.end <= whole.end:
            pieces += [whole.source.text[at : span.start], edits[span]]
            at = span.end
    return "".join([*pieces, whole.source.text[at : whole.end]])


@lru_cache(maxsize=1024)
def pattern(text: str) -> Fragment:
    """One in braces is the page's own set. Raises `QueryError` at a place in `text`."""
    with _shown_in(text, _BEFORE_PATTERN):
        rule = _only_rule(_BEFORE_PATTERN, text)
        condition = rule.conditions[0]
        assert isinstance(condition, syntax.OnPage)
        group = _enclosing(condition.pattern)
        if len(group.members) == 1 and isinstance(group.members[0], Group):
            group = group.members[0]
        rule = replace(rule, conditions=(replace(condition, pattern=group),))
        check_rule(rule, (), ())
        check_safety(rule)
        return _fragment(group, tuple(name for name in _names(group) if name in bound_by(group)))


@lru_cache(maxsize=1024)
def expression(text: str) -> Fragment:
    with _shown_in(text, _BEFORE_EXPRESSION):
        group = _enclosing(_only_rule(_BEFORE_EXPRESSION, text).head)
        if len(group.members) > 1:
            raise group.members[1].span.error("this is a second value", "a list goes in braces: {a, b}")
        return _fragment(group, tuple(_names(group)))


def check_functions(text: str, own_functions: Collection[str]) -> None:
    node = expression(text).node
    with _shown_in(text, _BEFORE_EXPRESSION):
        check_rule(Rule(node.span, "map", False, node, ()), (), own_functions)
        for call in syntax.walk(node):
            if isinstance(call, syntax.Call) and call.name in (*syntax.AGGREGATES, "position"):
                raise call.span.error(f"{call.name}() cannot stand in a map", "use it in the query")


def _only_rule(before: str, text: str) -> Rule:
    # The line break ends a comment.
    return expand_shorthands(parse(f"{before}{text}\n}}")[0], {})


def _enclosing(node: Node) -> Group:
    if not isinstance(node, Group) or node.span.end < len(node.span.source.text):
        first = next(each for each in syntax.walk(node) if isinstance(each, Group))
        raise first.span._replace(start=first.span.end - 1).error("this `}` closes nothing")
    return node


def _fragment(group: Group, fields: tuple[str, ...]) -> Fragment:
    if not group.members:
        raise group.span.error("this is empty")
    return Fragment(group.members[0].span.to(group.members[-1].span), group, fields)


def _names(node: Node) -> Iterator[str]:
    return iter(dict.fromkeys(variable.name for variable in syntax.variables_in(node)))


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


def quoted(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)


def label(text: str) -> str:
    return text if _BARE.fullmatch(text) else quoted(text)


def template(text: str, is_url: bool = False) -> str:
    """The expression for a text that holds `$Field` or `${Field}`. `$$` is a dollar sign."""
    pieces, plain, at = [], "", 0
    for slot in _SLOT.finditer(text):
        plain, at = plain + text[at : slot.start()], slot.end()
        if not (name := slot[1] or slot[2]):
            plain += "$"
            continue
        value = f"url_escape(${name})" if is_url and slot.start() else f"${name}"
        if is_url and not slot.start() and text.startswith("/", at):
            value = f'replace({value}, /\\/$/, "")'
        pieces += [quoted(plain), value] if plain else [value]
        plain = ""
    if (plain := plain + text[at:]) or not pieces:
        pieces.append(quoted(plain))
    return pieces[0] if len(pieces) == 1 else f"concat({', '.join(pieces)})"


def form_value(value: FormValue) -> Fragment:
    if isinstance(value, dict):
        return expression(value["compute"])
    if isinstance(value, list):
        return expression("{" + ", ".join(map(template, value)) + "}")
    return expression(template(("yes" if value else "no") if isinstance(value, bool) else str(value)))
