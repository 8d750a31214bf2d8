"""`htmlql run --stream`: writing each row as soon as it is certain."""

from __future__ import annotations

import argparse
import os
import sys
from collections.abc import Iterator
from fnmatch import fnmatch
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO, cast

from htmlql.driver.streaming.part_folder import PartFolder
from htmlql.facts.errors import UsageError
from htmlql.facts.model.objects import List
from htmlql.output.formats import FORMATS, format_of, save, write_batches
from htmlql.output.sink import Sink, SomeRows
from htmlql.ui.command.delivery import write_quoted_heads
from htmlql.ui.command.output import chosen_format, is_folder, reason_to_keep_files
from htmlql.ui.console import say, write

if TYPE_CHECKING:
    from htmlql import Result
    from htmlql.api.streaming import Stream

_STREAMED_FORMATS = [name for name, each in FORMATS.items() if each.streams]
_PART_FORMATS = [name for name in _STREAMED_FORMATS if not FORMATS[name].updates_file]


class _KeepOldFile(Exception):  # noqa: N818
    """Raised through a writer, which then leaves the file as it was."""


class _StandardOutput:
    def write(self, data: bytes) -> None:
        if not write(data):
            raise BrokenPipeError

    def flush(self) -> None:
        """Each write is flushed."""


def check_streaming(arguments: argparse.Namespace) -> None:
    """Refuses the options that need the whole run, and sets the default format."""
    streamed = "a folder of parts" if is_folder(arguments.output) else "--stream"
    for option in ("sort", "changes"):
        if getattr(arguments, option):
            raise UsageError(f"--{option} needs the whole run, so it cannot go with {streamed}")
    for source in map(os.path.realpath, arguments.inputs if os.path.isfile(arguments.output or "") else ()):
        if (output := os.path.realpath(arguments.output)) == source or fnmatch(output, source):
            raise UsageError(f"--stream would write {arguments.output} while it is being read")
    if not arguments.format and is_folder(arguments.output):
        # A folder may be named like a file, as in `prices.parquet/`.
        named = format_of(os.path.normpath(arguments.output))
        arguments.format = named if named in _PART_FORMATS else "jsonl"
    elif not arguments.format and chosen_format(arguments) == "text":
        arguments.format = "jsonl"
    if is_folder(arguments.output) and (
        arguments.limit is not None or FORMATS[arguments.format].updates_file
    ):
        raise UsageError("a folder of parts takes no --limit, and no database: name one file with -o")
    if not FORMATS[name := chosen_format(arguments)].streams:
        fitting = _PART_FORMATS if is_folder(arguments.output) else _STREAMED_FORMATS
        raise UsageError(
            f"{name} is written whole, so it cannot go with {streamed}: use one of {', '.join(fitting)}"
        )


def put_parts(stream: Stream, arguments: argparse.Namespace) -> None:
    folder = PartFolder(Path(arguments.output).absolute(), arguments.format, arguments.guard_formulas)
    parts, skipped, rows = stream._write_parts(folder)
    earlier = f" ({skipped:,} finished before)" if skipped else ""
    say(f"{rows:,} row{'s' * (rows != 1)} from {parts:,} part{'s' * (parts != 1)}{earlier}")


def put_stream(stream: Stream, arguments: argparse.Namespace) -> None:
    guard, result = arguments.guard_formulas, stream.result
    batches = _batches(stream, arguments)
    try:
        with stream:
            # No file is made before there is something to put into it.
            batches = chain([next(batches)], batches)
            if arguments.output:
                # With --strict the old file must stay until the run is known to be complete.
                path, key, grows = arguments.output, arguments.key or (), "strict" not in arguments
                save(batches, path, arguments.format, guard_formulas=guard, key=key, as_they_come=grows)
            else:
                sink = Sink(cast(BinaryIO, _StandardOutput()), guard_formulas=guard)
                write_batches(batches, chosen_format(arguments), sink)
    except _KeepOldFile as kept:
        say(f"no file was written, since {kept}", "warning")
        return
    is_incomplete, has_error = bool(result.problems), bool(result.errors)
    if not (reason := reason_to_keep_files(arguments, is_incomplete=is_incomplete, has_error=has_error)):
        write_quoted_heads(result, arguments)
    elif result.files:
        say(f"no quoted head was written, since {reason}", "warning")


def _batches(stream: Stream, arguments: argparse.Namespace) -> Iterator[SomeRows]:
    limit, count = sys.maxsize if arguments.limit is None else arguments.limit, 0
    for batch in stream._batches if limit else ():
        rows = List(batch[: limit - count])
        count += len(rows)
        if count == limit:
            stream.close()
        yield SomeRows(stream.result.name, rows, stream._plan.attributes_are_data)
    if arguments.output and (reason := _reason_to_keep_file(stream.result, arguments, count)):
        raise _KeepOldFile(reason)
    if not count:
        yield SomeRows(stream.result.name, List())


def _reason_to_keep_file(result: Result, arguments: argparse.Namespace, rows: int) -> str | None:
    # Rows that went into a growing file cannot be taken back for an error rule.
    has_grown = rows and "strict" not in arguments and FORMATS[chosen_format(arguments)].is_text
    has_error = bool(result.errors) and not has_grown
    return reason_to_keep_files(
        arguments, is_incomplete=bool(result.problems), is_empty=not rows, has_error=has_error
    )
