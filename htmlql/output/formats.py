"""The table of output formats. A writer is imported only when it is used."""

from __future__ import annotations

import io
import os
from importlib import import_module

from htmlql.facts.errors import UsageError
from htmlql.facts.model.objects import Object
from htmlql.output.sink import Sink
from htmlql.output.whole_files import whole_file

FORMATS = {
    "text": "notation.write_text",
    "cm": "notation.write_cm",
    "json": "json_text.write_json",
    "jsonl": "json_text.write_lines",
    "csv": "delimited.write_csv",
    "tsv": "delimited.write_tsv",
    "html": "html_page.write_page",
}
"""Each name, which is also the format's extension, with its function in `writers`."""
_OTHER_EXTENSIONS = {"ndjson": "jsonl", "htm": "html"}


def format_of(path: str | os.PathLike[str]) -> str:
    """The format that a file's extension asks for, or else `text`."""
    extension = os.path.splitext(path)[1][1:].lower()
    return extension if extension in FORMATS else _OTHER_EXTENSIONS.get(extension, "text")


def render(value: Object, format: str, *, guard_formulas: bool = True) -> bytes:
    stream = io.BytesIO()
    _write(value, format, Sink(stream, guard_formulas))
    return stream.getvalue()


def save(
    value: Object, path: str | os.PathLike[str], format: str | None = None, *, guard_formulas: bool = True
) -> None:
    """`text` in a `.cm` file is `cm`."""
    by_extension = format_of(path)
    chosen = by_extension if not format or (format, by_extension) == ("text", "cm") else format
    with whole_file(path) as stream:
        _write(value, chosen, Sink(stream, guard_formulas))


def _write(value: Object, format: str, sink: Sink) -> None:
    if format not in FORMATS:
        raise UsageError(f"unknown format {format!r}: use one of {', '.join(FORMATS)}")
    module, function = FORMATS[format].split(".")
    getattr(import_module(f"htmlql.output.writers.{module}"), function)(value, sink)
