"""Records that take one field from a heading over their group, such as a date above each day's decisions."""

from __future__ import annotations

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator, Sequence
from statistics import mean

from htmlql.facts.reading.locators.oll import Locator, Node
from htmlql.facts.reading.locators.oll.syntax import TEXT
from htmlql.sites.locating.contest import FieldRule, first_values
from htmlql.sites.locating.forms import are_amounts
from htmlql.sites.locating.indexed_page import Page
from htmlql.sites.locating.likeness import resemblance
from htmlql.sites.locating.proposals import forms_of, label_of
from htmlql.sites.locating.readings import ByLocator, FieldScope
from htmlql.sites.locating.rows import MOST_PAGES, row_routes
from htmlql.sites.locating.runs import part_of
from htmlql.sites.locating.template import Template, kind_of
from htmlql.sites.locating.trimming import HAS_DIGIT, WHOLE, cuts_for, is_numeric
from htmlql.sites.locating.ways import Way
from htmlql.sites.wrappers.fields import Field
from htmlql.sites.wrappers.listing import Example, Rows
from htmlql.sites.wrappers.memory import Memory
from htmlql.sites.wrappers.records import blocks_of, located_rows, with_fields

_ALIKE = 0.6


def learn_grouped_rows(
    template: Template, examples: Sequence[Example], lists: set[str], plain: Rows | None
) -> Rows | None:
    """None unless a field stands before the others, and some such heading has several records under it.

    `plain` are the rows that hold all the fields, which would then be only the first of each group.
    """
    first = examples[0]
    for name in (name for name in first.record if name not in lists):
        if not all(example.record.get(name) for example in examples):
            continue
        rests = [Example(page, {k: v for k, v in record.items() if k != name}) for page, record in examples]
        is_shared = len({example.record[name][0] for example in examples}) < len(examples)
        if not all(rest.values for rest in rests):
            continue
        if not rests[0].record.keys() - set(_amounts(rests[0])) and not is_shared:
            continue
        blocks = blocks_of(rests[0])[:1]
        if not blocks or first.places(blocks[0])[name]:
            continue
        if plain and (is_shared or (not plain.hops and _count_alike(first.page, blocks[0]) == plain.found)):
            continue
        if not (found := located_rows(template, rests)):
            continue
        rows, homes = found
        if (field := _heading_field(template, examples, name, rows, homes)) is None:
            continue
        titles = _rows_with_headings(template, rows, field)
        rows = with_fields(template, rests, homes, lists, rows, {title.start for title in titles})
        if titles and not rows.required:
            usual = (each for each in rows.fields if each.name in rows.habits.everywhere)
            lacked = [each.name for each in usual if not any(map(each.main_way.values, titles))]
            rows = rows._replace(required=[lacked] if lacked else [[each.name] for each in rows.fields])
        if plain and not rows.fields[1:] and rows.found <= plain.found:
            continue
        if is_shared or _has_groups(first.page, rows, field, homes[0]):
            order = list(dict.fromkeys(each for example in examples for each in example.record))
            fields = {each.name: each for each in (field, *rows.fields)}
            return rows._replace(fields=[fields[each] for each in order])
    return None


def _amounts(example: Example) -> list[str]:
    """Several prices under one name are its old and new one, and no records."""
    return [name for name, values in example.record.items() if are_amounts(name, values)]


def _count_alike(page: Page, node: Node) -> int:
    def kinds(each: Node) -> tuple[str, str]:
        return kind_of(each), kind_of(each.parent or each)

    return sum(each.tag == node.tag and kinds(each) == kinds(node) for each in page.search.nodes)


def _rows_with_headings(template: Template, rows: Rows, heading: Field) -> list[FieldScope]:
    """The matches of the rows' locator that hold a heading, as a table's rows may."""
    assert rows.locator
    found = []
    for page in template.pages[:MOST_PAGES]:
        nodes = (hit.node for hit in heading.main_way.reading.hits(FieldScope(page)) if hit.node)
        holders = {each for node in nodes for each in (node, *node.ancestors())}
        found += [FieldScope(page, row) for row in page.find(rows.locator) if row in holders]
    return found


def _last_before(headings: Sequence[Node], row: Node) -> Node | None:
    at = bisect_left(headings, row.rank, key=lambda heading: heading.end)
    return headings[at - 1] if at else None


def _heading_field(
    template: Template, examples: Sequence[Example], name: str, rows: Rows, homes: Sequence[Node]
) -> Field | None:
    """The field whose value is in the last heading before each example's row, if there is such a way."""
    assert rows.locator
    page, value = examples[0].page, examples[0].record[name][0]
    # A row with a single text is more likely a heading than a record.
    every = [row for row in page.find(rows.locator) if 2 * page.size(row) > min(2, page.size(homes[0]))]
    place = _last_before(sorted(examples[0].places()[name], key=lambda node: node.rank), homes[0])
    for locator in _heading_locators(template, page, place, every) if place else ():
        texts = [
            each.page.shown(heading)
            for each, home in zip(examples, homes, strict=True)
            if (heading := _last_before(each.page.find(locator), home))
        ]
        if len(texts) < len(examples) or len(page.find(locator)) >= len(every):
            continue
        for cut in cuts_for(texts[0], [value], False):
            if [cut.apply(text) for text in texts] == [list(each.record[name]) for each in examples]:
                way = Way(ByLocator(locator), cut)
                if cut == WHOLE and is_numeric(value):
                    way = way._replace(cut=cut._replace(keep=HAS_DIGIT))
                values = list(dict.fromkeys([str(value), *way.values(FieldScope(page))]))[:3]
                return Field(name, False, [FieldRule(way)], Memory(values), heads_group=True)
    return None


def _heading_locators(template: Template, page: Page, place: Node, rows: Sequence[Node]) -> Iterator[Locator]:
    """Locators for the headings like this one between rows. Those over the most groups come first."""
    ranks = {}
    starts, around_rows = set(rows), {each for row in rows for each in (row, *row.ancestors())}
    for form in (each for each in forms_of(page, place, page.search.root) if each.tag != TEXT):
        for route in (each for each in row_routes(template, page, form) if not label_of(each.steps)):
            found = page.find(route.locator)
            if form in found and all(
                kind_of(each) == kind_of(form)
                and each not in around_rows
                and starts.isdisjoint(each.ancestors())
                for each in found
            ):
                heading = {_last_before(found, row) for row in rows} - {None}
                ranks[route.locator] = (-len(heading), route.cost)
    return iter(sorted(ranks, key=ranks.__getitem__)[:3])


def _has_lists(page: Page, rows: Rows, headings: Sequence[Node], home: Node, is_date: bool) -> bool:
    """For records of one field: whether the headings stand over any number of like values.

    Over paragraphs, or always over as many lines, a heading that is no date is rather one record's name.
    """
    assert rows.locator
    (field,), found = rows.fields, page.find(rows.locator)
    texts = {row: text for row in found for text in first_values(field.rules, FieldScope(page, row))[:1]}
    if home not in texts or kind_of(home) == "p":
        return False
    sizes = Counter(_last_before(headings, row) for row in texts).values()
    alike = sum(resemblance(text, texts[home]) > _ALIKE for text in texts.values())
    is_any_number = len(set(sizes)) > 1 or is_date
    return is_any_number and mean(sizes) >= 1.5 and 5 * alike >= 4 * len(texts)


def _has_groups(page: Page, rows: Rows, heading: Field, home: Node) -> bool:
    """Whether some heading is over two different records, and not one whose parts are shown twice."""
    assert rows.locator
    headings = [hit.node for hit in heading.main_way.reading.hits(FieldScope(page)) if hit.node]
    if not rows.fields[1:]:
        return _has_lists(page, rows, headings, home, is_numeric(heading.memory.values[0]))
    records = set()
    for row in page.find(rows.locator):
        parts = ((field, part_of(page, row, rows.hops.get(field.name, ()))) for field in rows.fields)
        found = (field.main_way.values(FieldScope(page, at)) for field, at in parts if at and field.rules)
        if len(values := tuple(each[0] for each in found if each)) > 1:
            records.add((_last_before(headings, row), values))
    return len(records) > len({over for over, _ in records})
