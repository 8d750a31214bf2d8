"""What holds for all the records of the sample pages, so that a later one that differs is noticed."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from htmlql.sites.locating.forms import ONE_AMOUNT, are_amounts, common_form
from htmlql.sites.wrappers.fields import Field

Record = Mapping[str, Sequence[str]]

_TELLING = 5
"""Fewer records than this show no habit."""


class Habits(NamedTuple):
    everywhere: Sequence[str] = ()
    """The fields that no record lacks."""
    distinct: Sequence[str] = ()
    """The fields that go by no label, and never have another field's value."""
    forms: Mapping[str, str] = {}
    """For a field of prices, codes or dates, a regular expression that its values match."""


def habits_of(fields: Sequence[Field], read: Sequence[Record], taught: Sequence[Record]) -> Habits:
    """`read` is what the fields' rules give in each row."""
    records = [record for record in read if record]
    singles = [field for field in fields if field.rules and not field.many]
    forms = {field.name: form for field in singles if (form := _form(field.name, records, taught))}
    if len(records) < _TELLING:
        return Habits(forms=forms)
    unlabelled = (field.name for field in singles if not field.main_way.reading.label)
    return Habits(
        [field.name for field in singles if all(field.name in record for record in records)],
        [name for name in unlabelled if all(_is_distinct(name, record) for record in records)],
        forms,
    )


def _form(name: str, records: Sequence[Record], taught: Sequence[Record]) -> str:
    values = [record[name][0] for record in records if name in record]
    examples = [value for record in taught for value in record.get(name, ())]
    if are_amounts(name, examples) and 2 * sum(are_amounts(name, [each]) for each in values) > len(values):
        return ONE_AMOUNT
    return common_form(values)


def _is_distinct(name: str, record: Record) -> bool:
    """Two counts may well be equal on another page."""
    own = record.get(name)
    return not own or not (own[0].isdigit() or any(own == record[other] for other in record if other != name))
