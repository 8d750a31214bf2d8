"""The options `-o` and `--format`, and writing to the file or the standard output that they choose."""

from __future__ import annotations

import argparse
import io
import os
import sys
from collections.abc import Sequence

from htmlql.facts.errors import SourceError, UsageError
from htmlql.facts.model.objects import Object
from htmlql.output.formats import FORMATS, check_format, format_of, save, write_batches
from htmlql.output.sink import Batch, Sink, WholeResult
from htmlql.output.whole_files import write_whole
from htmlql.ui.console import draw, is_terminal, write


def add_output_file(parser: argparse._ActionsContainer, *, or_folder: bool = False) -> None:
    parser.add_argument(
        "-o",
        "--output",
        type=_file_or_folder if or_folder else output_file,
        metavar="FILE",
        help="write this file, whole or not at all",
    )


def add_output_options(
    parser: argparse.ArgumentParser, *, or_folder: bool = False
) -> argparse._ArgumentGroup:
    group = parser.add_argument_group("output")
    group.add_argument("--format", type=str.lower, choices=FORMATS, help="default: by the extension, or text")
    add_output_file(group, or_folder=or_folder)
    group.add_argument(
        "--no-formula-guard",
        dest="guard_formulas",
        action="store_false",
        help="in CSV, put no ' before a cell that a spreadsheet would run",
    )
    return group


def is_folder(path: str | None) -> bool:
    return bool(path and (os.path.isdir(path) or not os.path.basename(path)))


def _file_or_folder(path: str) -> str | None:
    return path if is_folder(path) else output_file(path)


def output_file(path: str) -> str | None:
    """A mistyped path is refused now, and not after a crawl."""
    if is_folder(path) or not path:
        raise SourceError(f"cannot write {path!r}: name a file, not a folder")
    folder = os.path.dirname(path) or "."
    if not os.path.isdir(folder):
        raise SourceError(f"cannot write {path}: there is no folder {folder}")
    if not os.access(path if os.path.exists(path) else folder, os.W_OK):
        raise SourceError(f"cannot write {path}: Permission denied")
    return None if path in ("-", "/dev/stdout") else path


def named_file(path: str) -> str:
    """Like `output_file`, for an option whose file cannot be standard output."""
    if output_file(path) is None:
        raise argparse.ArgumentTypeError(f"name a file, not {path}")
    return path


def refuse_overwriting(
    arguments: argparse.Namespace, inputs: Sequence[str], options: Sequence[str] = ("output", "report")
) -> None:
    for option in options:
        file = getattr(arguments, option, None)
        if file and os.path.realpath(file) in map(os.path.realpath, inputs):
            flag = "-o" if option == "output" else f"--{option}"
            raise UsageError(f"{flag} would replace {file}, which is being read")


def chosen_format(arguments: argparse.Namespace) -> str:
    return format_of(arguments.output or "", arguments.format)


def check_output(arguments: argparse.Namespace) -> None:
    """Refuses now what could not be written at the end of the run."""
    name = chosen_format(arguments)
    if not check_format(name).is_text and not arguments.output and is_terminal(sys.stdout):
        raise UsageError(f"{name} is not for a terminal: name a file with -o")


def reason_to_keep_files(
    arguments: argparse.Namespace, *, is_incomplete: bool, is_empty: bool = False, has_error: bool = False
) -> str | None:
    """Why an answer must not replace the files of an earlier run, if there is a reason."""
    if has_error:
        return "an error rule fired"
    if is_incomplete and "strict" in arguments:
        return "the run is incomplete, and --strict was given"
    return "the run is incomplete, and its answer is empty" if is_incomplete and is_empty else None


def put_object(value: Object, arguments: argparse.Namespace, *, tables: bool = True) -> None:
    put_results([WholeResult("out", value)], arguments, tables=tables)


def put_results(results: Sequence[Batch], arguments: argparse.Namespace, *, tables: bool = True) -> bool:
    """False if the reader left before the end."""
    guard = arguments.guard_formulas
    if arguments.output:
        key = getattr(arguments, "key", None) or ()
        save(results, arguments.output, arguments.format, guard_formulas=guard, key=key)
    elif arguments.format or not is_terminal(sys.stdout):
        stream = io.BytesIO()
        write_batches(results, chosen_format(arguments), Sink(stream, guard_formulas=guard))
        return write(stream.getvalue())
    else:
        for result in results:
            draw(result.value, tables=tables)
    return True


def put_text(text: str, arguments: argparse.Namespace) -> None:
    if arguments.output:
        write_whole(arguments.output, text)
    else:
        write(text)
