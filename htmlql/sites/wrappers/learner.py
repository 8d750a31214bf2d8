"""From lessons and unlabelled pages to a wrapper and its report."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import chain, islice

from htmlql.driver.single import answer_page
from htmlql.facts.errors import UsageError
from htmlql.facts.model.equality import same
from htmlql.facts.model.notation import show
from htmlql.facts.model.objects import List, Object, members, text_of
from htmlql.sites.locating.indexed_page import Page, Pointed
from htmlql.sites.locating.places import likeliest, places_of
from htmlql.sites.locating.published import gist, subject_of
from htmlql.sites.locating.readings import FieldScope
from htmlql.sites.locating.routes import Router
from htmlql.sites.locating.template import Template
from htmlql.sites.locating.ways import Way
from htmlql.sites.wrappers.adjusting import Adjuster, adjust, records_of
from htmlql.sites.wrappers.edit_rules import EditRules
from htmlql.sites.wrappers.fields import Field, learn_field
from htmlql.sites.wrappers.grouped_records import learn_grouped_rows
from htmlql.sites.wrappers.landmarks import choose_landmarks
from htmlql.sites.wrappers.lessons import Lessons
from htmlql.sites.wrappers.listing import Rows
from htmlql.sites.wrappers.records import learn_rows
from htmlql.sites.wrappers.report import FieldReport, Report, brief
from htmlql.sites.wrappers.truncation import cut_short_on
from htmlql.sites.wrappers.writing import Learned, write_wrapper

SAMPLE = 24
"""So many unlabelled pages guide the choice of rules. The rest are only reported on."""


def learn_wrapper(lessons: Lessons, others: Iterator[Page]) -> tuple[str, Report]:
    known = {page.address for page in lessons.pages}
    others = (page for page in others if page.address not in known)
    sample = list(islice(others, SAMPLE))
    learned = learn_parts(lessons, sample)
    text = write_wrapper(learned)
    row_fields = learned.rows.fields if learned.rows else []
    every = [*learned.fields, *learned.helpers, *row_fields]
    report = Report({field.name: FieldReport(field.description) for field in every}, list(known))
    for field in learned.fields:
        if longer := cut_short_on(field, list(lessons.pages), sample):
            report.warnings.append(
                f"{field.name} seems to have more values on {longer.name}, of which only the first is taken: "
                "give two of them in another example to make it a list"
            )
        if field.rules[0].is_part:
            report.warnings.append(
                f"no one rule finds all the members of {field.name}, so on other pages it may lack some: "
                "give members that are built alike, each as one element shows it"
            )
        for scope, taken, other in field.disputes[:1]:
            report.warnings.append(
                f"{field.name} could be {brief(taken)} or {brief(other)} on {scope.page.name}, and the first "
                "is taken: give that page as an example to settle it"
            )
    program = Adjuster(text, "the learned wrapper").program
    for page in chain(lessons.pages, sample, others):
        results = answer_page(program, page.address, page.content, (page.value,))
        report.note(page.address, results, [field.name for field in row_fields])
        report.warnings += _disagreements(lessons, page, results)
        if learned.edits:
            for reason in adjust(results | {"warning": List()}, page.value)[1]:
                report.unfit.setdefault(reason, []).append(page.address)
    if learned.rows and report.records == 1:
        report.warnings.append("no other record is built like the example: give the values of two records")
    return text, report


def learn_parts(lessons: Lessons, sample: Sequence[Page], subject: str = "") -> Learned:
    """`subject` is the schema.org type that the pages are about, if that is known."""
    template = Template(list(lessons.pages), sample, chain(*lessons.pages.values()))
    subject = subject or subject_of(template.pages[0], list(lessons.fields))
    edits = EditRules(template)
    for page, edited in lessons.edits:
        edits.add(page, edited)
    pointed = {page: [*values, *edits.pointed.get(page, ())] for page, values in lessons.pages.items()}
    return Learned(
        [page.address.rstrip("/").partition("?")[0].rpartition("/")[2] for page in lessons.pages],
        choose_landmarks(template, pointed, bool(lessons.records)),
        _page_fields(template, lessons, subject),
        _fields(template, edits.wanted, edits.lists, subject),
        list(edits.rules),
        _rows(template, lessons) if lessons.records else None,
    )


def _page_fields(template: Template, lessons: Lessons, subject: str) -> list[Field]:
    """Learns the page's fields, and tells apart those that were taught the same value.

    With `width=10 height=10`, both would get one rule. Then `width` takes the first `10` on the page, and
    `height` the second.
    """
    fields = _fields(template, lessons.fields, lessons.lists, subject)
    twins: dict[tuple[Page, str, Way], list[str]] = {}
    for field in fields:
        for page, values in lessons.fields[field.name].items():
            if values and not field.many and not isinstance(values[0], Pointed):
                twins.setdefault((page, values[0], field.main_way), []).append(field.name)
    again: dict[str, Field] = {}
    for (page, value, _), names in twins.items():
        places = likeliest(Router(page), template, places_of(page, value), value) if names[1:] else []
        if len(places) >= len(names):
            nodes = sorted((place.node for place in places[: len(names)]), key=lambda node: node.rank)
            lessons.tell_apart(page, names, nodes)
            wanted = {name: lessons.fields[name] for name in names}
            again |= {field.name: field for field in _fields(template, wanted, (), subject)}
    return [again.get(field.name, field) for field in fields]


def _fields(
    template: Template,
    wanted: Mapping[str, Mapping[Page, Sequence[str]]],
    lists: Collection[str],
    subject: str,
) -> list[Field]:
    scopes = {page: FieldScope(page) for page in template.pages}
    fields = []
    for name, examples in wanted.items():
        given = {scopes[page]: values for page, values in examples.items()}
        field = learn_field(template, list(scopes.values()), name, given, name in lists, subject)
        fields.append(_with_rules(field))
    return fields


def _rows(template: Template, lessons: Lessons) -> Rows:
    for examples in lessons.groupings():
        lists = {name for _, record in examples for name, values in record.items() if len(values) > 1}
        rows = learn_rows(template, examples, lists | lessons.lists)
        if not rows or rows.locator:
            rows = learn_grouped_rows(template, examples, lists | lessons.lists, rows) or rows
        if rows:
            return rows._replace(fields=list(map(_with_rules, rows.fields)))
    address = lessons.records[0][0].name
    raise UsageError(f"the values do not stand together in a row or card that repeats on {address}")


def _with_rules(field: Field) -> Field:
    if not field.rules:
        raise UsageError(
            f"no rule can find {field.name}: give a value for it, as one piece of the page shows it"
        )
    return field


def _disagreements(lessons: Lessons, page: Page, results: dict[str, Object]) -> Iterator[str]:
    record = next(records_of(results, "records"), {})
    for name, examples in lessons.fields.items():
        if page in examples:
            got = [each for each in members(record.get(name)) if each is not None]
            if not {*map(gist, examples[page])} <= {gist(text_of(each)) for each in got} or (
                got and not examples[page]
            ):
                yield f"no rule fits all examples: on {page.name}, {name} is {show(record.get(name))}"
    rows = list(records_of(results, "rows"))
    for name, value in (pair for each, pairs in lessons.records if each is page for pair in pairs):
        if value and not any(value in members(row.get(name)) for row in rows):
            yield f"no rule fits all examples: on {page.name}, no record has {name} {show(value)}"
    for each, edited in lessons.edits:
        if each is page and not same(
            adjust(results | {"records": None, "rows": None}, page.value)[0], edited
        ):
            yield f"the rules make of {page.name} more or less than the edited object: preview it"
