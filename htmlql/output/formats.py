"""The table of output formats, and writing in one of them. A writer is imported only when it is used."""

from __future__ import annotations

import io
import os
from collections.abc import Iterable, Sequence
from contextlib import nullcontext
from importlib import import_module

from htmlql.facts.errors import UsageError
from htmlql.facts.model.objects import Object
from htmlql.facts.tuples import NamedTuple
from htmlql.output.extras import require
from htmlql.output.sink import Batch, Sink, WholeResult
from htmlql.output.whole_files import growing_file, whole_file


class Format(NamedTuple):
    writer: str
    """Its module in `writers`, and the function that takes the batches and a `Sink`."""
    streams: bool = False
    """Whether it can take one result in many batches, in little memory."""
    holds_several: bool = False
    """Whether one file can hold several results, as tables or sheets."""
    is_text: bool = True
    updates_file: bool = False
    """Whether it changes the file at `Sink.path` in place. The others replace it."""
    needs: str = ""
    """The optional package that it needs, if any."""


FORMATS = {
    "text": Format("notation.write_text"),
    "cm": Format("notation.write_cm"),
    "json": Format("json_text.write_json"),
    "jsonl": Format("json_text.write_lines", streams=True),
    "csv": Format("delimited.write_csv", streams=True),
    "tsv": Format("delimited.write_tsv", streams=True),
    "html": Format("html_page.write_page"),
    "parquet": Format("parquet.write", streams=True, is_text=False, needs="pyarrow"),
    "sqlite": Format("sqlite.write", streams=True, holds_several=True, is_text=False, updates_file=True),
    "xlsx": Format("workbook.write", holds_several=True, is_text=False, needs="xlsxwriter"),
}
"""Each name is also the format's extension."""
_OTHER_EXTENSIONS = {"ndjson": "jsonl", "htm": "html", "db": "sqlite", "sqlite3": "sqlite"}

_Path = str | os.PathLike[str]


def format_of(path: _Path, asked: str | None = None) -> str:
    """The format asked for, or else that of the extension, or else `text`. In a `.cm` file, text is `cm`."""
    extension = os.path.splitext(path)[1][1:].lower()
    by_extension = extension if extension in FORMATS else _OTHER_EXTENSIONS.get(extension, "text")
    return by_extension if not asked or (asked, by_extension) == ("text", "cm") else asked


def check_format(name: str) -> Format:
    """Raises `UsageError` unless it can be written here, so that a run need not find that out at its end."""
    if name not in FORMATS:
        raise UsageError(f"unknown format {name!r}: use one of {', '.join(FORMATS)}")
    if FORMATS[name].needs:
        require(FORMATS[name].needs, f"writing {name}")
    return FORMATS[name]


def write_batches(batches: Iterable[Batch], format: str, sink: Sink) -> None:
    module, function = check_format(format).writer.split(".")
    getattr(import_module(f"htmlql.output.writers.{module}"), function)(batches, sink)


def render(value: Object, format: str, *, guard_formulas: bool = True) -> bytes:
    stream = io.BytesIO()
    write_batches([WholeResult("out", value)], format, Sink(stream, guard_formulas=guard_formulas))
    return stream.getvalue()


def save(
    batches: Iterable[Batch],
    path: _Path,
    format: str | None = None,
    *,
    guard_formulas: bool = True,
    key: Sequence[str] = (),
    as_they_come: bool = False,
) -> None:
    """Writes the file whole or not at all. `as_they_come`, a text file instead grows by whole lines."""
    name = format_of(path, format)
    chosen = check_format(name)
    opened = growing_file if as_they_come and chosen.is_text else whole_file
    with nullcontext(io.BytesIO()) if chosen.updates_file else opened(path) as stream:
        write_batches(batches, name, Sink(stream, os.fspath(path), guard_formulas, key))
