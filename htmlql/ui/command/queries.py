"""A query, its parameters and its sources, from the command line."""

from __future__ import annotations

import argparse
import os
import re
import sys

from htmlql.facts.errors import SourceError, UsageError
from htmlql.facts.reading.formats.kinds import DATA_EXTENSIONS, MARKUP_EXTENSIONS
from htmlql.facts.reading.read import decode_text
from htmlql.facts.tuples import NamedTuple
from htmlql.ui.command.options import SOURCE_HELP
from htmlql.ui.command.output import refuse_overwriting

_ORIGINALS = (*MARKUP_EXTENSIONS, ".gz", ".warc")
# A query may be saved as a .txt file.
_PAGE_EXTENSIONS = (*_ORIGINALS, *(each for each in DATA_EXTENSIONS if each != ".txt"))
_NO_QUERY = "give the query as a file, or as text after -e"


class GivenQuery(NamedTuple):
    text: str
    file: str | None
    sources: list[str]
    params: dict[str, str]


def add_query_arguments(parser: argparse.ArgumentParser, rest: str = "[SOURCE ...]") -> None:
    parser.usage = f"%(prog)s (QUERY.hql | -e TEXT) {rest} [OPTION ...]"
    parser.add_argument("inputs", nargs="*", metavar="SOURCE", help=SOURCE_HELP)
    parser.add_argument("-e", dest="texts", action="append", metavar="TEXT", help="the query, or some rules")
    parser.add_argument(
        "--set", dest="params", action="append", type=_parameter, metavar="NAME=VALUE", help="bind $NAME"
    )


def query_from(arguments: argparse.Namespace) -> GivenQuery:
    sources, params = list(arguments.inputs), dict(arguments.params or ())
    if len(params) < len(arguments.params or ()):
        raise UsageError("--set gives one name twice; for several values, write `$X in {a, b}` in the query")
    # A data file may be brought up to date from itself, but no answer can stand in for a saved page.
    refuse_overwriting(arguments, [word for word in sources if word.lower().endswith(_ORIGINALS)])
    refuse_overwriting(arguments, sources, ["report"])
    files = [word for word in sources if word.lower().endswith(".hql")]
    if len(files) + bool(arguments.texts) > 1:
        raise UsageError(f"there is more than one query: {', '.join(files + ['-e'] * bool(arguments.texts))}")
    if arguments.texts:
        text = "\n".join(arguments.texts)
        if "$" not in text and re.match(r'[^"#]*:-\s*:', text):
            raise UsageError(
                "the query has lost its variables: put it in single quotes, so the shell keeps $"
            )
        return GivenQuery(text, None, sources, params)
    if not sources:
        raise UsageError(_NO_QUERY)
    file = (files or sources)[0]
    sources.remove(file)
    if file == "-" and ("-" in sources or sys.stdin is None):
        raise UsageError(f"standard input cannot hold the query here: {_NO_QUERY}")
    if file == "-":
        return GivenQuery(decode_text(sys.stdin.buffer.read()), None, sources, params)
    refuse_overwriting(arguments, [file])
    return GivenQuery(_read(file), file, sources, params)


def _read(file: str) -> str:
    if (":-" in file or "{" in file) and not os.path.exists(file):
        raise UsageError("put -e before a query that is given as text")
    if os.path.isdir(file) or "://" in file or file.lower().endswith(_PAGE_EXTENSIONS):
        raise UsageError(f"{file} is a source, and the query is missing: {_NO_QUERY}")
    try:
        with open(file, "rb") as stream:
            return decode_text(stream.read())
    except OSError as error:
        raise SourceError(f"cannot read the query {file}: {error.strerror}") from None


def _parameter(text: str) -> tuple[str, str]:
    name, equals, value = text.partition("=")
    if not equals or not name.strip("$ "):
        raise argparse.ArgumentTypeError(f"expected NAME=VALUE, not {text!r}")
    return name.strip("$ "), value
