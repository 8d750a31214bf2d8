"""The last touches to a list field's rules: inner lists open, group names go, and equal members stay."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence

from htmlql.facts.reading.locators.oll import Node
from htmlql.sites.locating.contest import FieldRule, first_values
from htmlql.sites.locating.indexed_page import Page
from htmlql.sites.locating.readings import ITEMS, FieldScope, InSchema, Wanted
from htmlql.sites.locating.trimming import NO_COLON, NO_GROUP_NAME
from htmlql.sites.locating.ways import Way

_ONLY_A_NAME = re.compile(r"[^\s\d.]*(?: [^\s\d.]+){0,3}")


def with_inner_items(
    rules: list[FieldRule], ways: Iterable[Way], scopes: Sequence[FieldScope], wanted: Wanted
) -> list[FieldRule]:
    """For lists in which an item such as `Dough` holds the members of a group. `ways` fit the examples.

    If the samples have such items, the way to the innermost ones leads. If not, a later page may, and it
    checks a way that has no other check.
    """
    usual = [rule for rule in rules if not rule.is_spare]
    if isinstance(usual[0].way.reading, InSchema) or usual[0].way.innermost() == usual[0].way:
        return rules
    for way in (usual[0].way, *ways):
        inner = way.innermost()
        if inner and all(inner.values(each) == first_values(usual, each) for each in wanted):
            items = ((scope, hit.node) for scope in scopes for hit in way.reading.hits(scope) if hit.node)
            holders = [(scope, node) for scope, node in items if scope.page.find(ITEMS, node)]
            flat = set(scopes).difference(scope for scope, _ in holders)
            if any(inner.values(scope) != usual[0].way.values(scope) for scope in flat):
                continue
            if holders and all(_names_a_group(scope.page, node) for scope, node in holders):
                return [FieldRule(inner) if rule is usual[0] else rule for rule in rules]
            return rules if holders or usual[1:] else _checked(rules, usual[0], inner)
    return rules


def _checked(rules: list[FieldRule], rule: FieldRule, check: Way) -> list[FieldRule]:
    after = rules.index(rule) + 1
    return [*rules[:after], FieldRule(check, is_check=True), *rules[after:]]


def _names_a_group(page: Page, item: Node) -> bool:
    """Whether it has only a few words beside its inner list. A step with its own bullets has more."""
    inner = set(page.find(ITEMS, item))
    own = (page.words[text] for text in page.inside(item) if inner.isdisjoint(text.ancestors()))
    return bool(_ONLY_A_NAME.fullmatch(" ".join(own)))


def polished(rule: FieldRule, scopes: Sequence[FieldScope], examples: Sequence[str]) -> FieldRule:
    reading, cut, _ = rule.way
    lists = [[value for hit in reading.hits(scope) for value in cut.apply(hit.text)] for scope in scopes]
    members = [member for each in lists for member in each]
    # Among names, a word in capitals is a member like another. Among quantities, it heads a group.
    are_quantities = 2 * sum(any(map(str.isdigit, member)) for member in members) > len(members)
    for guard in () if cut.keep else (NO_COLON, NO_GROUP_NAME)[: 1 + are_quantities]:
        dropped = {member for member in members if not re.match(guard, member)}
        # A later page may have groups though these have none. Published lists seldom name theirs.
        is_needed = dropped or (are_quantities and not isinstance(reading, InSchema))
        if is_needed and 2 * len(dropped) < len(members) and dropped.isdisjoint(examples):
            rule = rule._replace(way=rule.way._replace(cut=cut._replace(keep=guard)))
    # A page may have the whole list twice, once for printing, and then its first member comes again.
    is_doubled = any(each.count(each[0]) > 1 and 3 * len(set(each)) < 2 * len(each) for each in lists if each)
    return rule._replace(repeats=not is_doubled and not rule.is_part)
