"""`htmlql compile`: a query's pyDatalog clauses, or a script that runs them."""

from __future__ import annotations

import argparse

from htmlql.facts.errors import UsageError
from htmlql.ui.command.options import add_session_options, session_from
from htmlql.ui.command.output import add_output_file, put_text
from htmlql.ui.command.queries import add_query_arguments, query_from
from htmlql.ui.console import say_each


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_query_arguments(parser, "[--standalone SOURCE ...]")
    parser.add_argument(
        "--standalone", action="store_true", help="print a Python script that holds the sources' facts too"
    )
    add_output_file(parser)
    add_session_options(parser)


def run(arguments: argparse.Namespace) -> int:
    given = query_from(arguments)
    if given.sources and not arguments.standalone:
        raise UsageError(f"clauses do not depend on sources: drop {given.sources[0]}, or add --standalone")
    with session_from(arguments) as session:
        query = session.compile(given.text, params=given.params, file=given.file)
        text = query.standalone(*given.sources) if arguments.standalone else query.datalog
    put_text(text.rstrip("\n") + "\n", arguments)
    say_each(query.warnings, "warning")
    return 0
