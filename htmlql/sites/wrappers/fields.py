"""A field of a wrapper, and the rules that are learned for it."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import NamedTuple

from htmlql.sites.locating.contest import MOST_RULES, Contest, FieldRule, Wanted
from htmlql.sites.locating.readings import FieldScope
from htmlql.sites.locating.template import Template


class Field(NamedTuple):
    name: str
    many: bool
    rules: list[FieldRule]

    @property
    def description(self) -> str:
        return "; or ".join(rule.way.description for rule in self.rules)


def variable_names(fields: Sequence[Field]) -> dict[str, str]:
    """For each field's name, that of its variable in the written rules."""
    found: dict[str, str] = {}
    for count, field in enumerate(fields, 1):
        name = "".join(word.capitalize() for word in re.findall(r"[A-Za-z][A-Za-z0-9]*", field.name))
        found[field.name] = name if name not in ("", "U", "Row", *found.values()) else f"Field_{count}"
    return found


def learn_field(
    template: Template, scopes: Sequence[FieldScope], name: str, wanted: Wanted, many: bool
) -> Field:
    rules, given = Contest(template, scopes, name, wanted, wanted, many).winners()
    if many and any(set(values) - given[scope] for scope, values in wanted.items()):
        rules = _one_by_one(template, scopes, name, wanted) or rules
    return Field(name, many, rules)


def _one_by_one(
    template: Template, scopes: Sequence[FieldScope], name: str, wanted: Wanted
) -> list[FieldRule]:
    """For a list whose members stand in unrelated places."""
    rules: list[FieldRule] = []
    covered: set[tuple[FieldScope, str]] = set()
    for scope, value in ((scope, value) for scope, values in wanted.items() for value in values):
        if (scope, value) not in covered and len(rules) < 2 * MOST_RULES:
            more, given = Contest(template, scopes, name, {scope: [value]}, wanted, False).winners()
            rules += [rule for rule in more if rule not in rules]
            covered |= {(each, text) for each, texts in given.items() for text in texts}
    return rules
