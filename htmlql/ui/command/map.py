"""`htmlql map`: check site maps and draw them, or print a query's plan."""

from __future__ import annotations

import argparse
import os

import htmlql
from htmlql.facts.errors import UsageError
from htmlql.sites.maps import load_map, to_dot, to_svg, to_text
from htmlql.ui.command.output import add_output_file, put_text, refuse_overwriting
from htmlql.ui.command.queries import add_query_arguments, query_from
from htmlql.ui.console import say_each

_DRAWINGS = {"text": to_text, "dot": to_dot, "svg": to_svg}
_BY_EXTENSION = {".dot": "dot", ".gv": "dot", ".svg": "svg"}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_query_arguments(parser)
    parser.usage = "%(prog)s MAP.toml ... [QUERY.hql | -e TEXT] [OPTION ...]"
    (inputs,) = parser._get_positional_actions()
    inputs.metavar, inputs.help = "FILE", "site maps; with a query, its plan is printed as HTML-QL"
    parser.add_argument(
        "--format", type=str.lower, choices=_DRAWINGS, help="default: by the extension, or text"
    )
    add_output_file(parser)


def run(arguments: argparse.Namespace) -> int:
    files = [file for file in arguments.inputs if not file.lower().endswith(".hql")]
    if not files:
        raise UsageError("name a site map: htmlql map FILE.toml")
    refuse_overwriting(arguments, arguments.inputs)
    has_query = arguments.texts or files != arguments.inputs
    put_text(_plan(arguments) if has_query else _drawing(files, arguments), arguments)
    return 0


def _drawing(files: list[str], arguments: argparse.Namespace) -> str:
    extension = os.path.splitext(arguments.output or "")[1].lower()
    if extension in (".png", ".pdf", ".jpg", ".jpeg") and not arguments.format:
        raise UsageError(f"a map cannot be drawn as {extension}: write .svg, or .dot for Graphviz")
    style = arguments.format or _BY_EXTENSION.get(extension, "text")
    if style == "svg" and len(files) > 1:
        raise UsageError("an SVG file holds one map")
    return "\n".join(_DRAWINGS[style](load_map(file)) for file in files)


def _plan(arguments: argparse.Namespace) -> str:
    if arguments.format not in (None, "text"):
        raise UsageError("a plan is text: drop --format, or drop the query to draw the map")
    given = query_from(arguments)
    query = htmlql.compile(given.text, params=given.params, file=given.file, sites=given.sources)
    say_each(query.warnings, "warning")
    return query.plan.rstrip("\n") + "\n"
