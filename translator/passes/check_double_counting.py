"""Refuses an aggregate that would count each match several times."""

from __future__ import annotations

from htmlql.facts.regrouping.aggregates import AGGREGATORS
from htmlql.translator import syntax
from htmlql.translator.syntax import Group, Listing, Rule, is_scalar, names_in, split_member


def check_double_counting(rule: Rule) -> None:
    attributes, tail = split_member(rule.head)
    if isinstance(tail, Group | Listing):
        _check_set(tail, set().union(*map(names_in, attributes)), is_record=False)


def _check_set(group: Group | Listing, keys: set[str], is_record: bool) -> None:
    members = [split_member(member) for member in group.members]
    if is_record:
        fields = [node for attributes, tail in members for node in (*attributes, tail)]
        keys = keys.union(*(names_in(node) for node in fields if is_scalar(node)))
    aggregates = [
        node
        for _, tail in members
        if not isinstance(tail, Group | Listing)
        for node in syntax.walk(tail)
        if (aggregator := AGGREGATORS.get(syntax.builtin_called(node))) and aggregator.counts_repeats
    ]
    counted = keys.union(*map(names_in, aggregates))
    for attributes, tail in members:
        if not isinstance(tail, Group | Listing):
            continue
        others = [variable for variable in syntax.variables_in(tail) if variable.name not in counted]
        if aggregates and others:
            raise aggregates[0].span.error(
                f"this would count each match once for every ${others[0].name} in the set beside it",
                "use two rules: one for the aggregate, and one for the set",
            )
        is_inner_record = isinstance(tail, Group) and not (attributes or is_record)
        _check_set(tail, keys.union(*map(names_in, attributes)), is_inner_record)
