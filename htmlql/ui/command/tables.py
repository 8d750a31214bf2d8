"""`htmlql tables`: every data table of some pages, with no query."""

from __future__ import annotations

import argparse
import re
from typing import TYPE_CHECKING

from htmlql import IncompleteError
from htmlql.api.tables import find_tables
from htmlql.facts.diagnostics import Severity, texts
from htmlql.facts.errors import UsageError
from htmlql.facts.model.objects import Attributed, List
from htmlql.output.folders import write_under
from htmlql.output.formats import FORMATS
from htmlql.output.names import distinct_names
from htmlql.output.sink import WholeResult
from htmlql.ui.command.options import add_doubt_options, session_from
from htmlql.ui.command.output import (
    add_output_options,
    check_output,
    chosen_format,
    is_folder,
    put_object,
    put_results,
    reason_to_keep_files,
    refuse_overwriting,
)
from htmlql.ui.command.sources import add_page_arguments
from htmlql.ui.console import say, say_all

if TYPE_CHECKING:
    from htmlql import Result

_LISTED = 8


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_page_arguments(parser)
    parser.add_argument("--match", metavar="TEXT", help="only the tables that hold this text")
    add_output_options(parser, or_folder=True)
    add_doubt_options(parser)
    parser.epilog = "Several tables go to a folder (-o tables/), a workbook (.xlsx) or a database (.sqlite)."


def run(arguments: argparse.Namespace) -> int:
    if "wrappers" in arguments:
        raise UsageError("tables reads pages as they are, without --wrapper")
    check_output(arguments)
    refuse_overwriting(arguments, arguments.sources)
    with session_from(arguments) as session:
        results, diagnostics = find_tables(session, arguments.sources, arguments.match, {})
    is_incomplete = bool(texts(diagnostics, Severity.INCOMPLETE))
    try:
        if not results:
            which = f" that holds {arguments.match!r}" if arguments.match else ""
            say(f"there is no data table{which}; `htmlql show` prints what else can be queried", "warning")
        elif arguments.output and (reason := reason_to_keep_files(arguments, is_incomplete=is_incomplete)):
            say(f"no file was written, since {reason}", "warning")
        elif is_folder(arguments.output):
            diagnostics += write_under(
                arguments.output, _as_files(results, arguments), guard_formulas=arguments.guard_formulas
            )
        else:
            _put(results, arguments)
    finally:
        say_all(diagnostics)
    return IncompleteError.exit_status if texts(diagnostics, Severity.INCOMPLETE) else 0


def _as_files(results: list[Result], arguments: argparse.Namespace) -> dict[str, List]:
    extension = {None: "csv", "text": "cm"}.get(arguments.format, arguments.format)
    width = len(str(len(results)))
    files = {}
    for number, result in enumerate(results, 1):
        words = "-".join(re.findall(r"\w+", result.name.lower()))[:50].rstrip("-")
        assert isinstance(result.value, List)
        files[f"{number:0{width}}-{words or 'table'}.{extension}"] = result.value
    return files


def _put(results: list[Result], arguments: argparse.Namespace) -> None:
    format = chosen_format(arguments)
    names = distinct_names(result.name for result in results)
    named = [WholeResult(name, result.value) for name, result in zip(names, results, strict=True)]
    if len(named) == 1 or FORMATS[format].holds_several:
        put_results(named, arguments)
    elif not FORMATS[format].streams:  # Text, JSON and HTML can nest the tables under their names.
        put_object(List(Attributed(*each) for each in named), arguments, tables=False)
    else:
        listed = ", ".join(repr(name[:40]) for name in names[:_LISTED]) + ", …" * (len(names) > _LISTED)
        raise UsageError(
            f"there are {len(names)} tables ({listed}), and {format} holds one; choose it with --match TEXT, "
            "or write them all with -o FOLDER/, -o FILE.xlsx or -o FILE.sqlite"
        )
