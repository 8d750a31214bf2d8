"""Some fields of a data file's records, as columns, for a query that asks for nothing else."""

from __future__ import annotations

from collections.abc import Collection
from typing import Any

from htmlql.facts.model import records
from htmlql.facts.model.objects import List
from htmlql.facts.model.records import Columns as Columns
from htmlql.facts.reading.document import Document, ReadSettings
from htmlql.facts.reading.formats.decoding import Decoded, is_guessed_data
from htmlql.facts.reading.formats.kinds import declared_kind, likely_kinds
from htmlql.facts.reading.read import decode

ABSENT: Any = object()
"""Where a record lacks the field."""


def columns_of(page: object, names: Collection[str], only_flat: bool) -> Columns | None:
    """With `only_flat`, None if a record might have another inside it."""
    if type(page) is not List or not (columns := records.columns_of(page, None if only_flat else names)):
        return None
    if only_flat and not (set(names) <= set(columns) and all(map(records.are_simple, columns.values()))):
        return None
    return {name: column for name, column in columns.items() if name in names}


def columns_in_file(
    document: Document, settings: ReadSettings, names: Collection[str], only_flat: bool
) -> Columns | None:
    """Reads the columns without making records. None unless the file is CSV or JSON and needs no warning."""
    kind = declared_kind(document.content_type, document.url)
    if document.converted is not None or kind not in ("csv", "tsv", "json", "jsonl"):
        return None
    text, encoding = decode(document, settings)
    if "\ufffd" in text or "\0" in text:
        return None
    if not settings.encoding and is_guessed_data(Decoded(text, encoding), document, kind):
        return None
    if list(likely_kinds(text, kind, document.url)) != [kind]:
        return None
    if kind in ("csv", "tsv"):
        from htmlql.facts.reading.formats.csv_data import csv_columns

        return csv_columns(text, "," if kind == "csv" else "\t", names, settings.limits)
    from htmlql.facts.reading.formats.json_columns import json_columns

    columns = json_columns(text, kind == "jsonl", names, ABSENT, settings.limits)
    # Each record has one opening brace of its own.
    return None if columns and only_flat and text.count("{") > max(map(len, columns.values())) else columns
