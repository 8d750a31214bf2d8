"""`htmlql repair`: a wrapper for a site's new design, from the one for its old."""

from __future__ import annotations

import argparse
from pathlib import Path

import htmlql
from htmlql.facts.errors import UsageError
from htmlql.ui.command.options import SOURCE_HELP, add_reading_options, session_from
from htmlql.ui.command.output import add_output_file, put_text, refuse_overwriting
from htmlql.ui.console import say, say_each


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("wrapper", metavar="WRAPPER", help="it is replaced only if -o names it")
    parser.add_argument("sources", nargs="+", metavar="SOURCE", help=f"the new pages: {SOURCE_HELP}")
    add_output_file(parser)
    add_reading_options(parser)


def run(arguments: argparse.Namespace) -> int:
    if "wrappers" in arguments:
        raise UsageError("repair reads pages as they are: name the wrapper first, without --wrapper")
    refuse_overwriting(arguments, arguments.sources)
    with session_from(arguments) as session:
        wrapper = htmlql.repair(Path(arguments.wrapper), *arguments.sources, session=session)
    put_text(wrapper.text, arguments)
    say("\n".join([*wrapper.report.overview(), *map(str, wrapper.changes), *wrapper.report.gaps()]))
    say_each(wrapper.report.warnings, "warning")
    if wrapper.report.problems:
        raise htmlql.IncompleteError(wrapper.report.problems)
    return 0
