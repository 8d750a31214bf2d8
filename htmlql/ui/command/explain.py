"""`htmlql explain`: why an answer holds, or where each rule's matches run out."""

from __future__ import annotations

import argparse

from htmlql import IncompleteError
from htmlql.facts.diagnostics import Severity
from htmlql.ui.command.options import add_session_options, session_from
from htmlql.ui.command.queries import add_query_arguments, query_from
from htmlql.ui.console import say_all, write
from htmlql.ui.progress import progress_bar


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_query_arguments(parser)
    parser.add_argument("--answer", metavar="TEXT", help="prove this part of the result: a text or a pattern")
    parser.add_argument("--result", metavar="NAME", help="the result that has it (default: the last rule's)")
    add_session_options(parser)


def run(arguments: argparse.Namespace) -> int:
    given = query_from(arguments)
    with progress_bar() as progress, session_from(arguments, progress=progress) as session:
        query = session.compile(given.text, params=given.params, file=given.file)
        explanation = query.explain(*given.sources, answer=arguments.answer, result=arguments.result)
        text = str(explanation)
    write(f"{text}\n")
    result = explanation.result
    say_all(each for each in result.diagnostics if each.severity not in (Severity.HINT, Severity.ERROR))
    return IncompleteError.exit_status if result.problems else 0
