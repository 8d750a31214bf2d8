"""`htmlql find`: patterns that reach a text."""

from __future__ import annotations

import argparse

import htmlql
from htmlql.ui.command.options import SOURCE_HELP, add_reading_options, session_from, whole_number
from htmlql.ui.console import say_each, write


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.usage = "%(prog)s SOURCE TEXT [OPTION ...]"
    parser.add_argument("source", metavar="SOURCE", help=SOURCE_HELP)
    parser.add_argument("words", nargs="+", metavar="TEXT", help="as the page shows it, or a part of that")
    parser.add_argument("--limit", type=whole_number, default=5, metavar="N", help="places (default: 5)")
    add_reading_options(parser)
    parser.epilog = "Each pattern binds $X: htmlql run -e 'out : {$X} :- $Page : PATTERN.' SOURCE"


def run(arguments: argparse.Namespace) -> int:
    with session_from(arguments) as session:
        findings = htmlql.find(
            arguments.source, " ".join(arguments.words), limit=arguments.limit, session=session
        )
    write(f"{findings}\n")
    say_each(findings.problems, "incomplete")
    return htmlql.IncompleteError.exit_status if findings.problems else 0
