"""Noticing a record that the locator for rows misses, by a sign such as a price outside every card."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from htmlql.facts.predicates.functions.money import CURRENCY_SIGN
from htmlql.facts.reading.locators.oll import Locator, Node
from htmlql.facts.reading.locators.oll.syntax import CONTENTS, TEXT, Filter, PathStep
from htmlql.sites.locating.forms import ONE_AMOUNT
from htmlql.sites.locating.indexed_page import Page
from htmlql.sites.locating.likeness import resemblance
from htmlql.sites.locating.proposals import propose
from htmlql.sites.locating.readings import ByLocator
from htmlql.sites.locating.routes import Router
from htmlql.sites.locating.rows import MOST_PAGES
from htmlql.sites.locating.template import Template
from htmlql.sites.locating.traits import is_named
from htmlql.sites.wrappers.fields import Field


class Witness(NamedTuple):
    """A step that matches in every record and nowhere else in `block`, unless a record was missed."""

    block: Locator
    step: PathStep
    form: str = ""
    """A regular expression that its text must match too."""


def find_witness(
    template: Template,
    page: Page,
    home: Node,
    rows: Locator,
    fields: Sequence[Field],
    forms: Mapping[str, str],
) -> Witness | None:
    """A sign that the sample pages have only in records, within the widest block for which that holds."""
    blocks = list(_blocks(template, page, home))
    pages = template.pages[:MOST_PAGES]
    for step, form in _signs(page, home, fields, forms):
        if any(re.search(form, page.search.contents(node)) for node in page.find(Locator((step,)), home)):
            for block, locator in blocks:
                witness = Witness(locator, step, form)
                outside = [(each, node) for each in pages for node in _outside(each, witness, rows)]
                if all(block is home.parent and _is_in_record(*pair, witness, fields) for pair in outside):
                    return witness
    return None


def _blocks(template: Template, page: Page, home: Node) -> Iterator[tuple[Node, Locator]]:
    """The three elements around the row, outermost first, each with a locator."""
    for block in home.ancestors()[:3][::-1]:
        routes = propose(template, Router(page), block, 6, False) if block.parent else []
        locators = (route.locator for route in routes if block in page.find(route.locator))
        if (locator := next(locators, None) if block.parent else Locator(())) is not None:
            yield block, locator


def _signs(
    page: Page, home: Node, fields: Sequence[Field], forms: Mapping[str, str]
) -> Iterator[tuple[PathStep, str]]:
    """Steps that may serve, with their forms. A price or code comes first, since it shows in any markup."""
    for field in sorted(fields, key=lambda field: -len(field.memory.values)):
        form, example = forms.get(field.name, ""), next(iter(field.memory.values), "")
        if form == ONE_AMOUNT:
            signs, form = re.findall(CURRENCY_SIGN, page.search.contents(home))[:1], ""
        else:
            signs = re.findall(r"(?<=\w)[-/](?=\w)", example)[:1] if form not in ("", r"\d") else []
        for sign in signs:
            yield PathStep(".", True, TEXT, (Filter(CONTENTS, (("", sign, ""),)),)), form
    for reading in (rule.way.reading for field in fields for rule in field.rules):
        if isinstance(reading, ByLocator) and (is_named(reading) or reading.label):
            step = reading.locator.steps[0 if reading.label else -1]
            yield PathStep(".", True, step.tag, step.filters), ""


def _outside(page: Page, witness: Witness, rows: Locator) -> list[Node]:
    inside = set(page.find(Locator((*rows.steps, witness.step))))
    found = page.find(Locator((*witness.block.steps, witness.step)))
    return [
        node for node in found if node not in inside and re.search(witness.form, page.search.contents(node))
    ]


def _is_in_record(page: Page, node: Node, witness: Witness, fields: Sequence[Field]) -> bool:
    """Whether it is in a sibling of the rows that has a text like each field's."""
    blocks = page.find(witness.block)
    sibling = next(each for each in [node, *node.ancestors()] if each.parent in blocks)
    texts = [page.search.contents(text) for text in page.inside(sibling)]
    return len(fields) <= len(texts) < 30 and all(
        any(resemblance(text, value) > 0.75 for text in texts for value in field.memory.values)
        for field in fields
    )
