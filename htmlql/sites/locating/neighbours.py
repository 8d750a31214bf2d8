"""A second way to a record's value that is found by counting: as the element before a named one.

A line such as `Sponsored` at the top of one card moves every position in it, but not what the brand stands
before.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from statistics import mean
from typing import NamedTuple

from htmlql.facts.reading.locators.oll import Node
from htmlql.facts.reading.locators.oll.syntax import TEXT
from htmlql.sites.locating.likeness import resemblance
from htmlql.sites.locating.proposals import forms_of
from htmlql.sites.locating.readings import BeforeNamed, ByLocator, FieldScope, Hit, is_by_shape
from htmlql.sites.locating.template import kind_of
from htmlql.sites.locating.ways import Way

_NAMED = re.compile(r"h[2-5]|[a-z][a-z0-9]*\.[A-Za-z_][\w-]*")
_NOT_COUNTED = (TEXT, "td", "th")
"""A table keeps its empty cells, and CSS cannot reach a text."""
_CLEAR = 0.5


class Neighbour(NamedTuple):
    way: Way
    lead: float
    """How much likelier its values are than the counted ones, in the rows where the two differ."""

    @property
    def is_clear(self) -> bool:
        """Whether the rows show which of the two is right."""
        return abs(self.lead) >= _CLEAR


def by_neighbour(counted: Way, rows: Sequence[FieldScope]) -> Neighbour | None:
    """None unless the way counts siblings, and the other finds the same in most rows. The first is taught."""
    for way in _before_named(counted, rows):
        pairs = [[each.take(each.reading.hits(row)) for each in (counted, way)] for row in rows]
        if any(theirs[1:] or (ours and not theirs) for ours, theirs in pairs):
            continue
        both = [(ours[0], theirs[0]) for ours, theirs in pairs if ours]
        agreed = [theirs for ours, theirs in both if ours.text == theirs.text]
        if agreed[1:] and 3 * len(agreed) >= 2 * len(both) and both[0][0].text == both[0][1].text:
            clashes = [(ours, theirs) for ours, theirs in both if ours.text != theirs.text]
            leads = [_fit(theirs, agreed) - _fit(ours, agreed) for ours, theirs in clashes]
            return Neighbour(way, mean(leads or [0.0]))
    return None


def _before_named(counted: Way, rows: Sequence[FieldScope]) -> Iterator[Way]:
    reading, home = counted.reading, rows[0]
    if not isinstance(reading, ByLocator) or not reading.locator.steps or not home.start:
        return
    if reading.label or reading.attribute or reading.is_plain or is_by_shape(reading):
        return
    for node in (hit.node for hit in reading.hits(home)[:1] if hit.node):
        own = forms_of(home.page, node, home.start)[0]
        siblings = [each for each in own.parent.children if each.tag != TEXT] if own.parent else []
        namesakes = [each for each in siblings if each.tag == own.tag]
        if any(step.filters for step in reading.locator.steps):
            namesakes = [each for each in namesakes if kind_of(each) == kind_of(own)]
        if own.tag not in _NOT_COUNTED and namesakes[1:]:
            for named in map(kind_of, siblings[siblings.index(own) + 1 :][:1]):
                if _NAMED.fullmatch(named) and named != kind_of(own):
                    yield counted._replace(reading=BeforeNamed(own.tag, named))


def _fit(hit: Hit, agreed: Sequence[Hit]) -> float:
    """A point each for being another row's value, for looking like one, and for standing in such markup."""
    return (
        any(hit.text == each.text for each in agreed)
        + max(resemblance(hit.text, each.text) for each in agreed)
        + (_holder(hit.node) in {_holder(each.node) for each in agreed})
    )


def _holder(node: Node | None) -> str:
    element = node.parent if node and node.tag == TEXT else node
    return kind_of(element) if element else ""
