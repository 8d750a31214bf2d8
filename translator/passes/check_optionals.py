"""`optional-tested`: warns where a `?` looks like a left join, but does not act as one."""

from __future__ import annotations

from collections.abc import Iterator

from htmlql.facts.diagnostics import Code, Diagnostic
from htmlql.translator import syntax
from htmlql.translator.passes.check_safety import assignable_in, bound_by, never_null, parts_of
from htmlql.translator.syntax import Group, Maybe, Rule, Variable
from htmlql.translator.unparse import unparse


def check_optionals(rule: Rule) -> Iterator[Diagnostic]:
    groups = [node for node in syntax.walk(rule) if isinstance(node, Group)]
    if any(isinstance(member, Maybe) for group in groups for member in group.members):
        yield from _tested(rule)
        yield from _without_effect(rule, groups)


def _tested(rule: Rule) -> Iterator[Diagnostic]:
    """`=` or `in` on the key of `?{Id => $I, …}` only tests what the `?` has bound."""
    certain = never_null(rule)
    optionals = [bound_by(node.inner) - certain for node in syntax.walk(rule) if isinstance(node, Maybe)]
    keys = set().union(*(names for names in optionals if len(names) > 1))
    for condition in rule.conditions:
        names = [variable.name for variable in assignable_in(condition)]
        is_null_test = any(
            isinstance(side, syntax.Constant) and side.value is None for side in syntax.children(condition)
        )
        if len(names) == 1 and names[0] in keys and not is_null_test:
            yield condition.span.diagnostic(
                Code.OPTIONAL_TESTED,
                f"this tests the ${names[0]} that a `?` binds, so it drops the matches where that is null; "
                "to keep them, bind it in a rule of its own and read that result",
            )


def _without_effect(rule: Rule, groups: list[Group]) -> Iterator[Diagnostic]:
    """A `?` never fails, so with no variable of its own it does nothing: `{?Id => $I, ?Name => $N}` does
    not join on an $I from elsewhere, but gives every $N."""
    plain = {part.name for each in rule.conditions for part in parts_of(each) if isinstance(part, Variable)}
    for group in groups:
        optional = [member for member in group.members if isinstance(member, Maybe)]
        for maybe in optional:
            if (names := bound_by(maybe.inner)) and names <= plain:
                hint = "to require it, drop the `?`"
                if len(optional) == len(group.members) > 1:
                    record = unparse(Group(group.span, tuple(each.inner for each in optional)))
                    hint = f"for a left join, put one `?` before the whole record: `?{record}`"
                message = f"this `?` has no effect: it never fails, and another pattern binds ${min(names)}"
                yield maybe.span.diagnostic(Code.OPTIONAL_TESTED, message, hint)
