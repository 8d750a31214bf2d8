"""Learning a listing again from the records that were found, and checking what that gives."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence

from htmlql.facts.errors import UsageError
from htmlql.sites.locating.forms import common_form
from htmlql.sites.locating.indexed_page import Page
from htmlql.sites.wrappers.fields import Field
from htmlql.sites.wrappers.learner import learn_parts
from htmlql.sites.wrappers.lessons import Lessons
from htmlql.sites.wrappers.listing import Rows
from htmlql.sites.wrappers.repair.old_wrapper import OldField
from htmlql.sites.wrappers.repair.records import find_records
from htmlql.sites.wrappers.repair.shapes import Shape
from htmlql.sites.wrappers.repair.values import Sighting


def relearn_rows(
    fields: Sequence[OldField], sightings: Sequence[Sighting], pages: Sequence[Page]
) -> tuple[Rows, Page, list[str]] | None:
    """The new rows, with the page and the values that they were learned from."""
    found = [(seen.page, find_records(fields, seen)) for seen in sightings]
    page, (records, least, sparse) = max(found, key=lambda pair: pair[1].fields)
    names = list(dict.fromkeys(name for record in records for name, _ in record))
    # A field that keeps the others from being learned is given up, the least sure first.
    but_one = ([each for each in names if each != name] for name in reversed(names))
    fewer = (names[:count] for count in range(len(names) - 2, 1, -1))
    for kept in filter(None, [names, *but_one, *fewer]):
        lessons = Lessons()
        lessons.lists |= {field.name for field in fields if field.many}
        try:
            for record in records:
                lessons.add_records(page, [pair for pair in record if pair[0] in kept])
            rows = learn_parts(lessons, pages).rows
        except UsageError:
            continue
        assert rows
        if (rows.locator and 5 * rows.found < 4 * least) or _share_values(rows.fields, fields):
            continue
        if not sparse.isdisjoint(rows.habits.everywhere):
            # In the rows that lack the field, its rule reads a neighbour.
            continue
        learned = {field.name: field for field in rows.fields}
        if all(_is_same_kind(f, learned[f.name], fields) for f in fields if f.name in learned):
            return with_lost(rows, fields), page, lessons.pages[page]
    return None


def with_lost(rows: Rows, old: Sequence[OldField]) -> Rows:
    """With the old fields in their order. One that was not learned has no rules."""
    learned = {field.name: field for field in rows.fields}
    return rows._replace(fields=[learned.get(f.name, Field(f.name, f.many, [], f.memory)) for f in old])


def _share_values(new: Sequence[Field], old: Sequence[OldField]) -> bool:
    """Whether two fields read the same long text, or the same throughout, as they did not before."""

    def repeats(fields: Iterable[Field | OldField]) -> bool:
        every = [tuple(field.memory.values) for field in fields if field.memory.values]
        long = [value for values in every for value in values if value.count(" ") > 1]
        return len(set(long)) < len(long) or len(set(every)) < len(every)

    return repeats(new) and not repeats(old)


def _is_same_kind(old: OldField, new: Field, fields: Sequence[OldField]) -> bool:
    """Whether the new rule reads such values as the old one did in rows all over the page."""
    values = new.memory.values
    odd = [value for value in values if not re.search(common_form(old.memory.values), value)]
    # A site may change the form of its dates, but not to that of its docket numbers in some rows.
    forms = filter(None, (common_form(field.memory.values) for field in fields))
    is_mixed = len(odd) < len(values) and any(re.search(form, value) for form in forms for value in odd)
    return bool(old.attribute) or (not is_mixed and 5 * sum(map(Shape(old).fits, values)) >= 4 * len(values))
