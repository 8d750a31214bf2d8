"""A field of a wrapper, and the rules that are learned for it."""

from __future__ import annotations

import re
from collections.abc import Sequence
from itertools import chain
from typing import NamedTuple

from htmlql.sites.locating.agreement import Agreement
from htmlql.sites.locating.contest import MOST_RULES, Contest, FieldRule, sound_ways
from htmlql.sites.locating.forms import are_amounts
from htmlql.sites.locating.line_lists import by_whole_lines, way_to_lines
from htmlql.sites.locating.places import places_of
from htmlql.sites.locating.readings import FieldScope, Wanted
from htmlql.sites.locating.template import Template
from htmlql.sites.locating.ways import Way
from htmlql.sites.wrappers.lists import polished, with_inner_items
from htmlql.sites.wrappers.memory import Memory, remember
from htmlql.sites.wrappers.second_ways import with_second_ways, with_steadier_way

_RESERVED = ("U", "Row", "A", "B")
"""The variables that stand beside the fields' own in the written rules."""


class Field(NamedTuple):
    name: str
    many: bool
    rules: list[FieldRule]
    memory: Memory = Memory()
    disputes: Sequence[tuple[FieldScope, list[str], list[str]]] = ()
    """Pages on which two good ways differ, with the values taken and those passed over."""
    heads_group: bool = False
    """Of a record's field: whether its way finds headings, of which a record takes the last before it."""

    @property
    def main_way(self) -> Way:
        return next(rule.way for rule in self.rules if not rule.is_spare)

    @property
    def description(self) -> str:
        if self.heads_group:
            return f"from the heading over its group, {self.main_way.description}"
        usual = (rule for rule in self.rules if not rule.is_spare and not rule.is_check)
        return "; or ".join(dict.fromkeys(rule.way.description for rule in usual))


def variable_names(fields: Sequence[Field]) -> dict[str, str]:
    """For each field's name, that of its variable in the written rules."""
    found: dict[str, str] = {}
    for count, field in enumerate(fields, 1):
        name = "".join(word.capitalize() for word in re.findall(r"[A-Za-z][A-Za-z0-9]*", field.name))
        found[field.name] = name if name not in ("", *_RESERVED, *found.values()) else f"Field_{count}"
    return found


def learn_field(
    template: Template, scopes: Sequence[FieldScope], name: str, wanted: Wanted, many: bool, subject: str = ""
) -> Field:
    """The rules that give the wanted values. `subject` is the schema.org type that the pages are about."""
    examples = list(chain(*wanted.values()))
    is_money = not many and are_amounts(name, examples)
    is_old = is_money and _are_struck(wanted)
    contest = Contest(template, scopes, name, wanted, wanted, many, is_money and not is_old)
    rules, given = contest.winners()
    is_page = not any(scope.start or scope.row for scope in scopes)
    disputes = []
    if many and is_page and (lines := way_to_lines(template, name, wanted)):
        rules = [FieldRule(lines)]
    elif many and any(set(values) - given[scope] for scope, values in wanted.items()):
        published = [FieldRule(Way(each)) for each in contest.echoes[:1]]
        rules = published or _one_by_one(template, scopes, name, wanted) or rules
    if rules and is_page and not rules[0].is_part:
        if many:
            rules[0] = rules[0]._replace(way=by_whole_lines(rules[0].way, wanted))
        agreement = Agreement(template, scopes, name, wanted, many)
        # A price that is published as the old one here is the only price of an item that is not reduced.
        rules = agreement.rules(rules, contest.ranking(), [] if is_old else contest.echoes, subject)
        disputes = agreement.disputes
        if many:
            rules = with_inner_items(rules, sound_ways(contest.ranking()), scopes, wanted)
        else:
            rules = with_steadier_way(rules, sorted(scopes, key=lambda scope: not wanted.get(scope)))
    if rules and not is_page and not many:
        rules = with_second_ways(rules, contest.ranking(), scopes, is_money and not is_old)
    if many and is_page:
        rules = [polished(rule, scopes, examples) for rule in rules]
    return Field(name, many, rules, remember(template, scopes, wanted, rules), disputes)


def _are_struck(wanted: Wanted) -> bool:
    """Whether an example is wholly or partly struck out wherever it stands, as an old price is."""
    for scope, values in wanted.items():
        page = scope.page
        places = places_of(page, values[0], scope.start) if values and page.struck else []
        if places and not any(page.struck.isdisjoint(page.inside(place.node)) for place in places):
            return True
    return False


def _one_by_one(
    template: Template, scopes: Sequence[FieldScope], name: str, wanted: Wanted
) -> list[FieldRule]:
    """Rules for each member alone, for a list whose members stand in unrelated places."""
    rules: list[FieldRule] = []
    covered: set[tuple[FieldScope, str]] = set()
    for scope, value in ((scope, value) for scope, values in wanted.items() for value in values):
        if (scope, value) not in covered and len(rules) < 2 * MOST_RULES:
            more, given = Contest(template, scopes, name, {scope: [value]}, wanted, False).winners()
            known = [rule.way for rule in rules]
            rules += [rule._replace(is_part=True) for rule in more if rule.way not in known]
            covered |= {(each, text) for each, texts in given.items() for text in texts}
    return rules
