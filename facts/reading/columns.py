"""Some fields of a list of records, as columns, for a query that asks for nothing else."""

from __future__ import annotations

from collections.abc import Collection
from operator import attrgetter, itemgetter
from typing import Any, TypeAlias

from htmlql.facts.model.objects import Attributed, List
from htmlql.facts.reading.document import Document, ReadSettings
from htmlql.facts.reading.formats.kinds import declared_kind, likely_kinds
from htmlql.facts.reading.read import decode

Columns: TypeAlias = dict[str, list[Any]]
"""For each field, in the order that they stand in, its value in each record."""
ABSENT: Any = object()
"""Where a record lacks the field."""


def columns_of(page: object, names: Collection[str]) -> Columns | None:
    """None unless it is a list of records that all have the same fields, and these among them once each."""
    if type(page) is not List or set(map(type, page)) != {List} or len(set(map(len, page))) != 1:  # type: ignore[arg-type]
        return None
    columns = {}
    for position in range(len(page[0])):  # type: ignore[arg-type]
        fields: list[Any] = list(map(itemgetter(position), page))  # type: ignore[arg-type]
        if set(map(type, fields)) != {Attributed}:
            return None
        name, *others = set(map(attrgetter("attribute"), fields))
        if others or type(name) is not str or name in columns:
            return None
        if name in names:
            columns[name] = list(map(attrgetter("value"), fields))
    return columns if len(columns) == len(names) else None


def columns_of_json_lines(
    document: Document, settings: ReadSettings, names: Collection[str]
) -> Columns | None:
    """Makes no object of any other field. None unless it is sound JSON Lines with a record on each line."""
    if document.converted is not None or declared_kind(document.content_type, document.url) != "jsonl":
        return None
    from htmlql.facts.reading.formats.json_data import json_lines_columns

    text, _ = decode(document, settings)
    if "\ufffd" in text or "\0" in text or list(likely_kinds(text, "jsonl", document.url)) != ["jsonl"]:
        return None
    return json_lines_columns(text, names, ABSENT, settings.limits)
