"""The options that make a `Session`. Each has the name of its argument, and is passed only if given."""

from __future__ import annotations

import argparse
from collections.abc import Callable, Iterable
from functools import partial
from typing import Any

from htmlql import Session
from htmlql.facts.diagnostics import Diagnostic
from htmlql.facts.limits import Limits
from htmlql.ui.console import say_all

SOURCE_HELP = "a file, a folder, a glob, a URL, a WARC file, or - for standard input"

_LIMITS = {
    "max_pages": "pages fetched from the network",
    "max_bytes": "size of one document, after decompression",
    "max_nesting": "elements inside one another",
    "max_depth": "objects inside one another",
    "max_slots": "slots in one table",
    "max_facts": "derived facts",
    "max_rounds": "rounds of one recursion",
}
_SESSION_ARGUMENTS = {
    *("engine", "jobs", "scheduler", "sites", "parser", "encoding", "wrappers", "allow", "deny", "cache"),
    *("offline", "max_age", "headers", "delay", "timeout", "retries", "connections", "robots", "render"),
    *("record", "max_cache_bytes", "strict", "expect", "base", *Limits._fields),
}


def add_session_options(parser: argparse.ArgumentParser) -> None:
    """All that a command needs to run queries."""
    add = _group(parser, "evaluation")
    add("--engine", choices=("auto", "pydatalog", "seminaive"), help="default: auto")
    add("--jobs", type=whole_number, metavar="N", help="worker processes (default: as the work needs)")
    add("--scheduler", metavar="ADDRESS", help="read pages on this Dask cluster")
    add("--site", dest="sites", action="append", metavar="FILE", help="a site map, to be read as a result")
    add("--functions", action="append", metavar="FILE.py", help="let the query call its public functions")
    add_doubt_options(parser)
    add_reading_options(parser)


def add_doubt_options(parser: argparse.ArgumentParser) -> None:
    add = _group(parser, "doubts")
    add("--strict", action="store_true", help="fail on a doubt, and write no file if incomplete")
    add("--expect", action="append", metavar="CODE", help="say nothing of this doubt")


def add_reading_options(parser: argparse.ArgumentParser) -> None:
    """All that a command needs to fetch and read pages."""
    add = _group(parser, "reading")
    add("--parser", choices=("lexbor", "html5lib"), help="default: lexbor")
    add("--encoding", metavar="NAME", help="read every document in this encoding, whatever it declares")
    add("--base", metavar="URL", help="the address that a saved page came from, for its links")
    add("--wrapper", dest="wrappers", action="append", metavar="FILE", help="adjust the pages it recognises")

    add = _group(parser, "fetching")
    add("--allow", action="append", metavar="PLACE", help="also follow links to a host, URL prefix or folder")
    add("--deny", action="append", metavar="REGEX", help="leave these addresses alone")
    add("--header", dest="headers", action="append", type=_header, metavar="'NAME: VALUE'", help="send this")
    add("--delay", type=float, metavar="SECONDS", help="wait between requests to one host")
    add("--timeout", type=float, metavar="SECONDS", help="give up on a reply that takes longer")
    add("--retries", type=int, metavar="N", help="repeat a failed request this often")
    add("--connections", type=int, metavar="N", help="requests at a time to one host")
    add("--ignore-robots", dest="robots", action="store_false", help="do not consult robots.txt")
    add("--render", action="store_true", help="run each page's JavaScript in a browser first")
    add("--record", metavar="FILE.warc.gz", help="archive the replies")

    add = _group(parser, "the page repository")
    add("--cache", metavar="DIR", help="keep it here (default: your cache folder)")
    add("--no-cache", dest="cache", action="store_false", help="neither read nor write it")
    add("--offline", action="store_true", help="answer from it, without the network")
    add("--max-age", metavar="AGE", help="reuse replies up to this age, such as 90, 30m, 12h or 7d")
    add("--max-cache-bytes", type=whole_number, metavar="N", help="its size")

    add = _group(parser, "limits")
    for name, default in Limits()._asdict().items():
        meaning = f"{_LIMITS[name]} (default: {default:,})"
        add(f"--{name.replace('_', '-')}", type=whole_number, metavar="N", help=meaning)


class _CommandSession(Session):
    """It prints what a `Session` gives as Python warnings."""

    def _say(self, diagnostics: Iterable[Diagnostic]) -> None:
        say_all(diagnostics)


def session_from(arguments: argparse.Namespace, **more: Any) -> Session:
    given = {name: value for name, value in vars(arguments).items() if name in _SESSION_ARGUMENTS}
    if "headers" in given:
        given["headers"] = dict(given["headers"])
    if "functions" in arguments:
        from htmlql.ui.command.functions import load_functions

        given["functions"] = load_functions(arguments.functions)
    return _CommandSession(**(given | more))


def whole_number(text: str, least: int = 1) -> int:
    """Takes `10,000` too, since that is how the help writes it."""
    first, *groups = text.split(",")
    try:
        if all(len(group) == 3 for group in groups) and (number := int("".join([first, *groups]))) >= least:
            return number
    except ValueError:
        pass
    raise argparse.ArgumentTypeError(f"expected a whole number, at least {least}, not {text!r}")


def _group(parser: argparse.ArgumentParser, title: str) -> Callable[..., object]:
    return partial(parser.add_argument_group(title).add_argument, default=argparse.SUPPRESS)


def _header(text: str) -> tuple[str, str]:
    name, colon, value = text.partition(":")
    if not colon:
        # The text is not repeated, since it may be a secret.
        raise argparse.ArgumentTypeError("write a header as 'Name: value'")
    return name.strip(), value.strip()
