"""Second ways to a value that is found by counting: by its class, by a neighbour, or from the other end.

A line such as `Sponsored` at the top of one card moves every position in it. It does not change the brand's
class, nor what the brand stands before.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from statistics import mean
from typing import NamedTuple

from htmlql.facts.reading.locators.oll import Locator, Node
from htmlql.facts.reading.locators.oll.syntax import ANY, TAG, TEXT, PathStep, exactly
from htmlql.sites.locating.likeness import resemblance
from htmlql.sites.locating.readings import BeforeNamed, ByLocator, FieldScope, Hit, Reading, is_by_shape
from htmlql.sites.locating.routes import Router
from htmlql.sites.locating.template import kind_of
from htmlql.sites.locating.ways import Way

_NAMED = re.compile(r"h[1-5]|[a-z][a-z0-9]*\.[A-Za-z_][\w-]*")
_COUNTED = ("p", "div", "span", "li", "small")
"""The tags that a page may have one more of. A table keeps its empty cells."""
_CLEAR = 0.5
_USUAL = 0.6
"""The share of the pages or rows in which the two ways must agree."""
_TELLING = 3
"""So many pages or rows show that a count from the end is steady."""


class Steadier(NamedTuple):
    way: Way
    lead: float
    """How much likelier its values are than the counted ones, where the two differ."""
    is_named: bool
    """Whether it goes by a class or by a named neighbour, and so is safer than any count."""

    @property
    def is_clear(self) -> bool:
        """Whether the samples show which of the two is right."""
        return abs(self.lead) >= _CLEAR


def by_neighbour(counted: Way, scopes: Sequence[FieldScope]) -> Steadier | None:
    """None unless the way counts siblings, and another mostly finds the same. The first scope is taught."""
    found = []
    for reading, is_named in _other_readings(counted.reading, scopes[0]):
        way = counted._replace(reading=reading)
        pairs = [[each.take(each.reading.hits(scope)) for each in (counted, way)] for scope in scopes]
        if not all(pairs[0]) or any(theirs[1:] or bool(ours) != bool(theirs) for ours, theirs in pairs):
            continue
        both = [(ours[0], theirs[0]) for ours, theirs in pairs if ours]
        agreed = [theirs for ours, theirs in both if ours.text == theirs.text]
        is_tried = is_named or len(agreed) >= _TELLING or _is_later_item(both[0][0].node)
        if is_tried and len(agreed) >= _USUAL * len(both) and both[0][0].text == both[0][1].text:
            clashes = [(ours, theirs) for ours, theirs in both if ours.text != theirs.text]
            leads = [_fit(theirs, agreed) - _fit(ours, agreed) for ours, theirs in clashes]
            found.append(Steadier(way, mean(leads or [0.0]), is_named))
    return max(found, key=lambda each: each.lead if each.is_clear else 0.0, default=None)


def _other_readings(reading: Reading, home: FieldScope) -> Iterator[tuple[Reading, bool]]:
    """The safest first, each with whether it is named."""
    if not isinstance(reading, ByLocator) or reading.label or reading.attribute or reading.is_plain:
        return
    page, steps, start = home.page, reading.locator.steps, home.start or home.page.search.root
    if is_by_shape(reading) or not steps:
        return
    *lead_in, step = steps

    def ending(last: PathStep) -> Reading:
        return reading._replace(locator=Locator((*lead_in, last)))

    origins, nodes = (page.find(Locator(tuple(each)), start) for each in (lead_in, steps))
    if len(origins) != 1 or len(nodes) != 1:
        return
    (own,), choices = nodes, page.search.choices(step, origins[0], start)
    if own.tag == TEXT and step.deep and step.move == "." and _is_later_item(own):
        yield ending(_from_other_end(step, choices, own)), False
    if own.tag not in _COUNTED:
        return
    before, after = _neighbours(own)
    if (step.filters and not choices[1:]) or (step.move == "," and before is origins[0]):
        return

    first = 1 if step.deep else None
    for mark in Router(page).marks(own):
        marked = step._replace(tag=own.tag, filters=mark.filters, pick=first)
        if page.search.choices(marked, origins[0], start) == [own]:
            yield ending(marked), True
    if after and _NAMED.fullmatch(kind_of(after)) and kind_of(after) != kind_of(own):
        yield BeforeNamed(own.tag, kind_of(after)), True
    if before and re.fullmatch(r"h[1-5]|a", before.tag):
        following = PathStep(",", False, ANY, (), 1, (exactly(TAG, own.tag),))
        yield ByLocator(Locator((PathStep(".", True, before.tag, (), 1), following))), True
    if all(each.parent is own.parent for each in choices) and choices[1:]:
        yield ending(_from_other_end(step, choices, own)), False


def _from_other_end(step: PathStep, choices: Sequence[Node], own: Node) -> PathStep:
    at = choices.index(own)
    return step._replace(pick=at + 1 if isinstance(step.pick, int) and step.pick < 0 else at - len(choices))


def _is_later_item(node: Node | None) -> bool:
    """Whether it is not the first of a list, as in a row of facts of which any may be left out."""
    item = node.parent if node and node.tag == TEXT else node
    return bool(item and item.tag == "li" and _neighbours(item)[0])


def _neighbours(node: Node) -> tuple[Node | None, Node | None]:
    """The elements right before and after it."""
    siblings = [None, *(each for each in (node.parent or node).children if each.tag != TEXT), None]
    at = siblings.index(node)
    return siblings[at - 1], siblings[at + 1]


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
