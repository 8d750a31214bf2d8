"""`htmlql run`: answer a query."""

from __future__ import annotations

import argparse
from functools import partial

from htmlql import Result
from htmlql.output.ordering import arrange
from htmlql.ui.command.options import add_session_options, session_from, whole_number
from htmlql.ui.command.output import add_output_options, put_object
from htmlql.ui.command.queries import add_query_arguments, query_from
from htmlql.ui.console import report, say
from htmlql.ui.progress import progress_bar


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_query_arguments(parser)
    add = add_output_options(parser).add_argument
    add("--output-dir", default=".", metavar="DIR", help="where quoted heads are written (default: here)")
    add("--result", metavar="NAME", help="show this result (default: the last rule's)")
    add("--sort", action="append", metavar="FIELD", help="order the rows; -FIELD puts the greatest first")
    add("--limit", type=partial(whole_number, least=0), metavar="N", help="keep the first N rows")
    add_session_options(parser)
    parser.epilog = (
        "exit status: 0 answered, 1 could not run, 2 a mistake, 3 incomplete, 4 an error rule fired"
    )


def run(arguments: argparse.Namespace) -> int:
    given = query_from(arguments)
    with progress_bar() as progress, session_from(arguments, progress=progress) as session:
        result = session.query(
            given.text,
            *given.sources,
            params=given.params,
            result=arguments.result,
            partial=True,
            file=given.file,
        )
    try:
        _deliver(result, arguments)
    finally:
        status = report(result)
    return status


def _deliver(result: Result, arguments: argparse.Namespace) -> None:
    if result.errors and (arguments.output or result.files):
        say("no file was written, since an error rule fired", "warning")
        return
    if result.files:
        result.write_files(arguments.output_dir, guard_formulas=arguments.guard_formulas)
    if result.name not in result.files or arguments.result or arguments.output:
        put_object(arrange(result.value, arguments.sort, arguments.limit), arguments)
