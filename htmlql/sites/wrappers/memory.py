"""What a wrapper remembers of a field, by which `repair` can find it again."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from htmlql.facts.reading.locators.oll.syntax import TEXT, WORDS
from htmlql.sites.locating.contest import FieldRule, first_values
from htmlql.sites.locating.readings import FieldScope, Wanted
from htmlql.sites.locating.template import LONGEST_LABEL, Template, is_unit

_MOST_VALUES = 6
_LONGEST_VALUE = 100
CUT_OFF = "…"


class Memory(NamedTuple):
    values: Sequence[str] = ()
    """Those of the examples come first. A long one is cut off."""
    wording: Sequence[str] = ()
    """The labels and headings that stood before them."""


def remember(
    template: Template, scopes: Sequence[FieldScope], wanted: Wanted, rules: Sequence[FieldRule]
) -> Memory:
    usual = [rule for rule in rules if not rule.is_spare]
    values = [value for given in wanted.values() for value in given[:3]]
    for scope in scopes[:: 1 + len(scopes) // _MOST_VALUES]:
        values += first_values(usual, scope)[:1]
    brief = (value if len(value) <= _LONGEST_VALUE else value[:_LONGEST_VALUE] + CUT_OFF for value in values)
    wording = [*(rule.way.reading.label for rule in usual), *_headings(template, wanted, rules)]
    return Memory(
        list(dict.fromkeys(map(str, brief)))[:_MOST_VALUES], list(dict.fromkeys(filter(None, wording)))[:3]
    )


def _headings(template: Template, wanted: Wanted, rules: Sequence[FieldRule]) -> Iterator[str]:
    """The label or heading right before each example's value."""
    for scope in wanted:
        page = scope.page
        nodes = [hit.node for rule in rules for hit in rule.way.reading.hits(scope) if hit.node]
        for text in page.before(nodes[0], 1) if nodes else ():
            words = page.words[text]
            is_heading = not scope.start and any(
                each.tag in ("h2", "h3", "h4") for each in text.ancestors()[:2]
            )
            # What stands before a record's value is its label only if other records have it too.
            if scope.start and not (scope.start.holds(text) and page.search.index(TEXT, WORDS)[words][2:]):
                continue
            is_label = template.label_cost(page, text) < 1.0 and not is_unit(page, text)
            if len(words) <= LONGEST_LABEL and (is_label or is_heading):
                yield words
