"""Reading the sources of a command that has no query."""

from __future__ import annotations

import argparse
from collections.abc import Callable

from htmlql import IncompleteError
from htmlql.facts.model.objects import Object
from htmlql.ui.command.options import SOURCE_HELP, add_reading_options, session_from
from htmlql.ui.command.output import refuse_overwriting


def add_page_arguments(parser: argparse.ArgumentParser) -> None:
    parser.usage = "%(prog)s SOURCE ... [OPTION ...]"
    parser.add_argument("sources", nargs="+", metavar="SOURCE", help=SOURCE_HELP)
    add_reading_options(parser)


def with_pages(arguments: argparse.Namespace, put: Callable[[dict[str, Object]], None]) -> int:
    """Give `put` the pages by address: those that could be read, even if others could not."""
    refuse_overwriting(arguments, arguments.sources)
    pages: dict[str, Object] = {}
    with session_from(arguments) as session:
        try:
            pages.update(session.read(*arguments.sources))
        except IncompleteError:
            if pages:
                put(pages)
            raise
    put(pages)
    return 0
