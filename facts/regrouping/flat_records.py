"""Heads that make one flat record of each match, which need no merging."""

from __future__ import annotations

from collections.abc import Collection, Iterator
from operator import itemgetter

from htmlql.facts.model.objects import List, Object
from htmlql.facts.model.records import records_of
from htmlql.facts.regrouping.templates import Column, Fixed, ListTemplate, Row, SetTemplate, Summary


def named_fields(template: SetTemplate | ListTemplate) -> tuple[list[Object], list[Summary]] | None:
    """Of a head such as `{{A => $X, B => sum($Y)}}`: one record, whose fields have names and are no sets."""
    record = template.members[0] if len(template.members) == 1 else None
    if not record or record.attributes or not isinstance(record.tail, SetTemplate) or not record.tail.members:
        return None
    names, tails = [], []
    for attributes, tail in record.tail.members:
        if len(attributes) != 1 or not isinstance(attributes[0], Fixed) or isinstance(tail, SetTemplate):
            return None
        names.append(attributes[0].value)
        tails.append(tail)
    return names, tails


def plain_records(template: SetTemplate | ListTemplate, rows: Collection[Row]) -> Iterator[List] | None:
    """The commonest head, `{{A => $X, B => $Y}}`, built a column at a time. None for any other."""
    names, tails = named_fields(template) or ([], [])
    columns = [tail.number for tail in tails if isinstance(tail, Column)]
    if not columns or len(columns) < len(tails):
        return None
    return records_of(names, [list(map(itemgetter(column), rows)) for column in columns])
