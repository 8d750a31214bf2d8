"""Where an object goes, and in which format."""

from __future__ import annotations

import argparse
import os
import sys
from collections.abc import Iterable

from htmlql.facts.errors import SourceError, UsageError
from htmlql.facts.model.objects import Object
from htmlql.output.formats import FORMATS, format_of, render, save
from htmlql.output.whole_files import write_whole
from htmlql.ui.console import draw, is_terminal, write


def add_output_file(parser: argparse._ActionsContainer) -> None:
    parser.add_argument(
        "-o", "--output", type=_output_file, metavar="FILE", help="write this file, whole or not at all"
    )


def add_output_options(parser: argparse.ArgumentParser) -> argparse._ArgumentGroup:
    group = parser.add_argument_group("output")
    group.add_argument("--format", type=str.lower, choices=FORMATS, help="default: by the extension, or text")
    add_output_file(group)
    group.add_argument(
        "--no-formula-guard",
        dest="guard_formulas",
        action="store_false",
        help="in CSV, put no ' before a cell that a spreadsheet would run",
    )
    return group


def _output_file(path: str) -> str | None:
    """A mistyped path is refused now, and not after a crawl."""
    if os.path.isdir(path) or not os.path.basename(path):
        raise SourceError(f"cannot write {path!r}: -o takes a file, not a folder")
    folder = os.path.dirname(path) or "."
    if not os.path.isdir(folder):
        raise SourceError(f"cannot write {path}: there is no folder {folder}")
    if not os.access(path if os.path.exists(path) else folder, os.W_OK):
        raise SourceError(f"cannot write {path}: Permission denied")
    return None if path in ("-", "/dev/stdout") else path


def refuse_overwriting(arguments: argparse.Namespace, inputs: Iterable[str]) -> None:
    output = getattr(arguments, "output", None)
    if output and os.path.realpath(output) in map(os.path.realpath, inputs):
        raise UsageError(f"-o would replace {output}, which is being read")


def chosen_format(arguments: argparse.Namespace) -> str:
    return str(arguments.format or format_of(arguments.output or ""))


def put_object(value: Object, arguments: argparse.Namespace, *, tables: bool = True) -> None:
    guard = arguments.guard_formulas
    if arguments.output:
        save(value, arguments.output, arguments.format, guard_formulas=guard)
    elif arguments.format or not is_terminal(sys.stdout):
        write(render(value, chosen_format(arguments), guard_formulas=guard))
    else:
        draw(value, tables=tables)


def put_text(text: str, arguments: argparse.Namespace) -> None:
    if arguments.output:
        write_whole(arguments.output, text)
    else:
        write(text)
