"""Noticing that a field taught with one value has several on other pages."""

from __future__ import annotations

from collections.abc import Sequence

from htmlql.facts.model.objects import Link, members
from htmlql.facts.reading.locators.oll import Node
from htmlql.facts.reading.locators.oll.outline import INLINE
from htmlql.sites.locating.indexed_page import Page
from htmlql.sites.locating.proposals import forms_of
from htmlql.sites.locating.readings import ByLabel, ByLocator, FieldScope, Reading
from htmlql.sites.locating.template import kind_of
from htmlql.sites.wrappers.fields import Field


def cut_short_on(field: Field, examples: Sequence[Page], others: Sequence[Page]) -> Page | None:
    """A page on which more values of the same kind follow the field's, if that is so on no example."""
    shown = (rule.way.reading for rule in field.rules if isinstance(rule.way.reading, ByLabel | ByLocator))
    reading = next(shown, field.rules[0].way.reading)
    if field.many or any(_runs_on(reading, page) for page in examples):
        return None
    return next((page for page in others if _runs_on(reading, page)), None)


def _runs_on(reading: Reading, page: Page) -> bool:
    if isinstance(reading, ByLabel):
        values = (members(each.value) for each, _ in page.labelled.get(reading.label, ()))
        return reading.part == "first" and any(
            isinstance(second, Link) for each in values for second in each[1:2]
        )
    nodes = [hit.node for hit in reading.hits(FieldScope(page))[:1] if hit.node]
    return any(_has_twin(page, form) for node in nodes for form in forms_of(page, node, page.search.root))


def _has_twin(page: Page, node: Node) -> bool:
    """Whether the next sibling with words is a link or an item of the same kind."""
    siblings = node.parent.children if node.parent and (node.tag in INLINE or node.tag == "li") else [node]
    later = (each for each in siblings if each.rank > node.rank and page.size(each))
    return next(map(kind_of, later), None) == kind_of(node)
