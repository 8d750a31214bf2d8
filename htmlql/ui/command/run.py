"""`htmlql run`: answer a query."""

from __future__ import annotations

import argparse
import os
from collections.abc import Callable
from contextlib import nullcontext
from functools import partial

from htmlql import Result
from htmlql.facts.errors import SourceError, UsageError
from htmlql.output.formats import FORMATS
from htmlql.ui.command.delivery import deliver
from htmlql.ui.command.options import add_session_options, session_from, whole_number
from htmlql.ui.command.output import add_output_options, check_output, chosen_format, is_folder, named_file
from htmlql.ui.command.queries import GivenQuery, add_query_arguments, query_from
from htmlql.ui.console import abandon_output, report
from htmlql.ui.progress import progress_bar


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_query_arguments(parser)
    add = add_output_options(parser, or_folder=True).add_argument
    add("--output-dir", default=".", metavar="DIR", help="where quoted heads are written (default: here)")
    add("--result", metavar="NAME", help="show this result (default: the last rule's)")
    add("--sort", action="append", metavar="FIELD", help="order the rows; -FIELD puts the greatest first")
    add("--limit", type=partial(whole_number, least=0), metavar="N", help="keep the first N rows")
    add("--stream", action="store_true", help="write each row as soon as it is certain, in any order")
    add("--changes", type=named_file, metavar="STATE.sqlite", help="only rows that differ from the last run")
    add("--key", action="append", metavar="FIELD", help="tells rows apart, for --changes or a database")
    add("--report", type=named_file, metavar="FILE.json", help="the run's messages and pages, as JSON")
    add_session_options(parser)
    parser.epilog = (
        "exit status: 0 answered, 1 could not run, 2 a mistake, 3 incomplete, 4 an error rule fired"
    )


def run(arguments: argparse.Namespace) -> int:
    _check(arguments)
    given = None
    try:
        given = query_from(arguments)
        return _run_streamed(given, arguments) if arguments.stream else _run_whole(given, arguments)
    except (Exception, KeyboardInterrupt) as error:
        # A mistake in the command writes nothing: it may be that the report would replace a source.
        if arguments.report and (given or isinstance(error, SourceError)):
            from htmlql.ui.command.run_report import write_failure

            write_failure(arguments.report, error)
        raise


def _run_whole(given: GivenQuery, arguments: argparse.Namespace) -> int:
    with progress_bar() as progress, session_from(arguments, progress=progress) as session:
        result = session.query(
            given.text,
            *given.sources,
            params=given.params,
            result=arguments.result,
            partial=True,
            file=given.file,
        )
    return _delivered(result, partial(deliver, result, arguments), arguments)


def _run_streamed(given: GivenQuery, arguments: argparse.Namespace) -> int:
    from htmlql.ui.command.stopping import stops_as_interruptions
    from htmlql.ui.command.streaming import put_parts, put_stream

    # On a terminal, the rows themselves show the progress.
    bar = progress_bar() if arguments.output else nullcontext()
    with stops_as_interruptions(), bar as progress, session_from(arguments, progress=progress) as session:
        query = session.compile(given.text, params=given.params, file=given.file)
        stream = query.stream(*given.sources, result=arguments.result, partial=True)
        put = put_parts if is_folder(arguments.output) else put_stream
        return _delivered(stream.result, partial(put, stream, arguments), arguments)


def _delivered(result: Result, put: Callable[[], None], arguments: argparse.Namespace) -> int:
    try:
        put()
    except BrokenPipeError:
        abandon_output()
    finally:
        status = report(result)
    if arguments.report:
        from htmlql.ui.command.run_report import write_report

        write_report(arguments.report, status, result.diagnostics, result.summary)
    return status


def _check(arguments: argparse.Namespace) -> None:
    if is_folder(arguments.output) and not arguments.stream:
        if os.path.basename(arguments.output):
            raise SourceError(
                f"cannot write {arguments.output!r}: name a file, not a folder (or end it with / for parts)"
            )
        arguments.stream = True
    if arguments.stream:
        from htmlql.ui.command.streaming import check_streaming

        check_streaming(arguments)
    check_output(arguments)
    if arguments.changes and not arguments.key:
        raise UsageError("--changes needs --key FIELD, to tell one row from another")
    if arguments.changes and arguments.limit is not None:
        raise UsageError("with --limit, --changes would forget the changes that it did not show")
    if arguments.key and not (arguments.changes or FORMATS[chosen_format(arguments)].updates_file):
        raise UsageError("--key goes with --changes, or with -o FILE.sqlite")
    files = [
        os.path.realpath(each) for each in (arguments.output, arguments.changes, arguments.report) if each
    ]
    if len(set(files)) < len(files):
        raise UsageError("-o, --changes and --report each need a file of their own")
