"""`htmlql locate`: the OLL expressions for a text on a page."""

from __future__ import annotations

import argparse

import htmlql
from htmlql.facts.model.notation import printable
from htmlql.ui.command.options import SOURCE_HELP, add_reading_options, session_from
from htmlql.ui.console import write


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.usage = "%(prog)s SOURCE TEXT [SAMPLE ...] [OPTION ...]"
    parser.add_argument("source", metavar="SOURCE", help="the page")
    parser.add_argument("text", metavar="TEXT", help="what the element shows, or some whole words of it")
    parser.add_argument("samples", nargs="*", metavar="SAMPLE", help=f"similar pages: {SOURCE_HELP}")
    add_reading_options(parser)


def run(arguments: argparse.Namespace) -> int:
    with session_from(arguments) as session:
        places = htmlql.locate(arguments.source, arguments.text, *arguments.samples, session=session)
    blocks = []
    for place in places:
        lines = [
            f"text:      {place.text[:200]}",
            f"rigid:     {place.rigid}",
            f"resilient: {place.resilient}",
        ]
        if place.checked > 1:
            lines.append(f"checked:   one match on {place.found} of {place.checked} pages, and never two")
        blocks.append("".join(f"{printable(line)}\n" for line in lines))
    write("\n".join(blocks))
    return 0
