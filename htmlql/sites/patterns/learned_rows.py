"""Records as a wrapper would learn them, for picks that no one kind of element holds together.

Such a record may be a run of siblings, as two rows of a table are, or a cell of a grid.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from statistics import median

from htmlql.facts.model.objects import text_of
from htmlql.facts.reading.locators.oll import Locator
from htmlql.facts.reading.locators.oll.syntax import PathStep, exactly
from htmlql.sites.locating.indexed_page import Page, Pointed
from htmlql.sites.locating.likeness import resemblance
from htmlql.sites.locating.readings import ByLocator, FieldScope
from htmlql.sites.locating.runs import numbered, part_of
from htmlql.sites.locating.template import kind_of
from htmlql.sites.patterns.picks import Pick, optional
from htmlql.sites.patterns.sample import Sample
from htmlql.sites.patterns.targets import Target
from htmlql.sites.wrappers.listing import Example, Rows
from htmlql.sites.wrappers.records import learn_rows
from htmlql.translator.build import group, locator, variable
from htmlql.translator.syntax import Node

_ROW_NUMBER = "_row"
"""Ends the name of the variable on which the siblings of one record are joined."""
_ALIKE = 0.6


def learned_pattern(sample: Sample, picks: Sequence[Pick]) -> Node | None:
    """None unless the page has several records like the one that the picks make."""
    page = picks[0].target.page
    record = {name: [value] for name, at in picks if at.page is page and (value := _pointed(sample, at))}
    if len(record) < len(picks):
        return None
    example = Example(sample.indexed[page], record)
    rows = learn_rows(sample.template, [example], set())
    if not rows or not rows.locator or not all(field.rules for field in rows.fields):
        return None
    hops = {name: _with_class(rows.locator, steps, example.page) for name, steps in rows.hops.items()}
    rows = rows._replace(hops=hops)
    return _pattern(rows) if _are_records(rows, example) else None


def _with_class(start: Locator, hops: tuple[PathStep, ...], page: Page) -> tuple[PathStep, ...]:
    """Makes the last hop check the part's usual class, or a record without it would give the next sibling."""
    kinds = Counter(kind_of(part) for row in page.find(start) if hops and (part := part_of(page, row, hops)))
    for kind, count in kinds.most_common(1):
        if (name := kind.partition(".")[2]) and 3 * count > 2 * kinds.total():
            return (*hops[:-1], hops[-1]._replace(checks=(exactly("class", name),)))
    return hops


def _pointed(sample: Sample, target: Target) -> Pointed | None:
    node = sample.node_showing(target) or sample.node_of(target.page, target.element)
    if node is None or target.is_hidden or target.is_named_link or not text_of(target.value):
        return None
    return sample.indexed[target.page].pointed(text_of(target.value), node)


def _are_records(rows: Rows, example: Example) -> bool:
    """Whether most rows have every field and look like the example, and none reaches into the next."""
    assert rows.locator
    page, found, whole = example.page, example.page.find(rows.locator), []
    for row, following in zip(found, [*found[1:], None], strict=True):
        parts = [(field, part_of(page, row, rows.hops.get(field.name, ()))) for field in rows.fields]
        hits = [field.rules[0].way.reading.hits(FieldScope(page, at)) if at else [] for field, at in parts]
        if following and any(at and at.rank >= following.rank for _, at in parts):
            hits = [[]]
        if any(own[1:] for own in hits):
            return False
        whole += [[hit for (hit,) in hits]] if all(own and own[0].text for own in hits) else []
    places = [(hit.node, hit.text) for hits in whole for hit in hits if hit.node]
    if len(whole) < 2 or 2 * len(whole) <= len(found) or len(set(places)) < len(places):
        return False
    return all(
        median(resemblance(hits[at].text, example.record[field.name][0]) for hits in whole) > _ALIKE
        for at, field in enumerate(rows.fields)
    )


def _pattern(rows: Rows) -> Node | None:
    assert rows.locator
    readings = {field.name: field.rules[0].way.reading for field in rows.fields}
    if not rows.hops and all(
        not isinstance(way, ByLocator) or way.locator.steps for way in readings.values()
    ):
        first, *others = (way.pattern(variable(name)) for name, way in readings.items())
        return group(ByLocator(rows.locator).pattern(group(first, *optional(others))))
    start = numbered(rows.locator, f"${rows.fields[0].name}{_ROW_NUMBER}")
    members = []
    for name, way in readings.items():
        if not isinstance(way, ByLocator):
            return None
        steps = start.steps + rows.hops.get(name, ()) + way.locator.steps
        members.append(way._replace(locator=Locator(steps)).pattern(variable(name)))
    # As one member, the record can be made optional.
    return group(locator("css", "body", group(members[0], *optional(members[1:]))))
