"""Objects as text, JSON, tables and Python values."""

from __future__ import annotations

import os

from htmlql.facts.errors import UsageError
from htmlql.facts.model.notation import CM_HEADER, pretty
from htmlql.facts.model.objects import Object
from htmlql.facts.model.plain_data import to_python
from htmlql.output.json_text import json_lines, json_text, rows
from htmlql.output.notebook import to_html
from htmlql.output.ordering import arrange
from htmlql.output.tables import csv_text, table, to_pandas

__all__ = [
    "FORMATS",
    "arrange",
    "format_of",
    "render",
    "render_file",
    "rows",
    "table",
    "to_html",
    "to_pandas",
    "to_python",
]

FORMATS = ("text", "json", "jsonl", "csv", "tsv", "html")
_EXTENSIONS = {name: name for name in FORMATS} | {"ndjson": "jsonl", "htm": "html"}


def render(value: Object, format: str = "text", *, guard_formulas: bool = True) -> str:
    """The whole output, with its last line ended."""
    if format == "text":
        return pretty(value) + "\n"
    if format == "json":
        return json_text(value) + "\n"
    if format == "jsonl":
        return json_lines(value)
    if format in ("csv", "tsv"):
        return csv_text(value, "," if format == "csv" else "\t", guard_formulas)
    if format == "html":
        return f'<!doctype html>\n<meta charset="utf-8">\n{to_html(value, most=None)}\n'
    raise UsageError(f"unknown format {format!r}: use one of {', '.join(FORMATS)}")


def format_of(path: str | os.PathLike[str]) -> str:
    """The format that a file's extension asks for, or else `text`."""
    return _EXTENSIONS.get(os.path.splitext(path)[1][1:].lower(), "text")


def render_file(value: Object, path: str | os.PathLike[str], *, guard_formulas: bool = True) -> str:
    """The contents for a file of this name. A `.cm` file is read again later, so it states its version."""
    text = render(value, format_of(path), guard_formulas=guard_formulas)
    return f"{CM_HEADER}\n{text}" if os.fspath(path).lower().endswith(".cm") else text
