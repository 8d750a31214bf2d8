"""What holds for all the records of the sample pages, so that a later one that differs is noticed."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from itertools import chain, product
from statistics import median
from typing import NamedTuple

from htmlql.sites.locating.forms import ONE_AMOUNT, are_amounts, common_form
from htmlql.sites.locating.likeness import resemblance
from htmlql.sites.locating.readings import ByLocator, FieldScope
from htmlql.sites.wrappers.fields import Field

Record = Mapping[str, Sequence[str]]
Required = Sequence[Sequence[str]]
"""Groups of fields. A record has at least one of each group."""

_TELLING = 5
"""Fewer records than this show no habit."""


class Habits(NamedTuple):
    everywhere: Sequence[str] = ()
    """The fields that no record lacks."""
    distinct: Sequence[str] = ()
    """The fields that could take another's value, and are not small numbers that may well be equal."""
    forms: Mapping[str, str] = {}
    """For a field of prices, codes or dates, a regular expression that its values match."""
    one_word: Sequence[str] = ()
    """The fields whose codes never have another word beside them."""


def habits_of(
    fields: Sequence[Field], read: Sequence[Record], taught: Sequence[Record], loose: Sequence[str] = ()
) -> Habits:
    """`read` is what the fields' rules give in each row. `loose` are the fields that may shift."""
    records = [record for record in read if record]
    singles = [field for field in fields if field.rules and not field.many]
    forms = {field.name: form for field in singles if (form := _form(field.name, records, taught))}
    if len(records) < _TELLING:
        return Habits(forms=forms)
    counts = {name for record in records for name, values in record.items() if values[0].isdigit()}
    return Habits(
        [field.name for field in singles if all(field.name in record for record in records)],
        [name for name in loose if name not in counts and all(_is_distinct(name, each) for each in taught)],
        forms,
        [
            name
            for name, form in forms.items()
            if form != ONE_AMOUNT and not any(" " in each[name][0] for each in records if name in each)
        ],
    )


def _form(name: str, records: Sequence[Record], taught: Sequence[Record]) -> str:
    values = [record[name][0] for record in records if name in record]
    examples = [value for record in taught for value in record.get(name, ())]
    if are_amounts(name, examples) and 2 * sum(are_amounts(name, [each]) for each in values) > len(values):
        return ONE_AMOUNT
    return common_form(values)


def _is_distinct(name: str, record: Record) -> bool:
    return not record.get(name) or all(record[name] != record[other] for other in record if other != name)


def may_shift(field: Field, fields: Sequence[Field], rows: Sequence[FieldScope]) -> bool:
    """Whether the field's way would read a neighbour in a record that lacks the value.

    `span(2)` would, but not a class of its own, nor a `td`, since a table keeps its empty cells. It is also
    false if some row shows the value twice, as equal fields then prove nothing. `rows` begin with an
    example's.
    """
    reading = field.main_way.reading if field.rules and not field.many else None
    if not isinstance(reading, ByLocator) or not reading.locator.steps or reading.label or reading.attribute:
        return False
    first, last = reading.locator.steps[0], reading.locator.steps[-1]
    search = rows[0].page.search
    namesakes = search.choices(last._replace(move=".", deep=True), rows[0].start or search.root)
    if first.tag == "td" or (last.filters and len(namesakes) == 1):
        return False
    others = [other.main_way.reading for other in fields if other.rules and other is not field]
    pairs = (pair for row in rows for other in others for pair in product(reading.hits(row), other.hits(row)))
    return not any(ours.text == theirs.text and ours.node is not theirs.node for ours, theirs in pairs)


def required_fields(
    read: Sequence[Record], taught: Sequence[Record], ends: Sequence[Record], labelled: Sequence[str]
) -> Required:
    """What a match must have to be a record. A row that only says `March` has no docket and no judge.

    `ends` are the rows at either end, where one with few of the fields is a header or a pager. `labelled`
    are the fields that are read by their labels: a paragraph with none of several is not about a record.
    """
    names = list(dict.fromkeys(name for record in taught for name in record))
    if len({sum(map(bool, record.values())) for record in taught}) > 1:
        return []
    whole = [record for record in read if len(record) == len(names)]
    forms = {name: common_form([record[name][0] for record in whole]) for name in names}

    def likeness(name: str, text: str) -> float:
        known = (value for record in taught for value in record.get(name) or [""])
        return max(resemblance(text, value) for value in known) if re.search(forms[name], text) else 0.0

    partial = [record for record in read if 0 < len(record) < len(names)]
    looks = [[likeness(name, texts[0]) for name, texts in record.items()] for record in partial]
    strays = [record for record, own in zip(partial, looks, strict=True) if max(own) < 0.5]
    frame = [record for record in ends if 2 * len(record) < len(names)]
    strays += frame
    if labelled[1:]:
        strays += (each for each in partial if len(each) == 1 and each.keys().isdisjoint(labelled))
    others = [record for record in partial if record not in strays]
    lacked = [name for name in names if not any(name in each for each in strays)]
    if (frame or strays[1:]) and lacked and not any(set(lacked).isdisjoint(each) for each in others):
        return [lacked]
    return [[name] for name in names] if sum(map(len, looks)) > 2 and median(chain(*looks)) < 0.5 else []
