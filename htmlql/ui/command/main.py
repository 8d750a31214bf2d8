"""Choosing the subcommand, and running it to an exit status."""

from __future__ import annotations

import argparse
import sys
from collections.abc import Sequence
from functools import partial
from importlib import import_module
from typing import NoReturn

from htmlql.facts.errors import UsageError, did_you_mean, nearest
from htmlql.ui.console import INTERRUPTED, abandon_output, report_failure, say, write

COMMANDS = {
    "run": "answer a query",
    "tables": "print or save the data tables of a page, with no query",
    "compile": "print a query's pyDatalog clauses",
    "show": "print a page as an object",
    "facts": "print a page as node, edge, label and anchor facts",
    "find": "print patterns that reach a text on a page",
    "explain": "show why an answer holds, or where a rule's matches run out",
    "learn": "learn a wrapper from example values",
    "repair": "relearn the fields that a redesign took from a wrapper",
    "locate": "print the OLL expressions for a text on a page",
    "map": "check a site map, and draw it or print a query's plan",
    "serve": "work in a browser: query, teach wrappers and record site maps",
    "shell": "browse pages and try rules at a prompt",
    "cache": "inspect or clear the page repository",
    "bench": "time htmlql against other tools, with every answer checked",
}
"""Each is a module of this package, imported only when chosen."""


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise UsageError(f"{message}\nsee `{self.prog} --help`")


def main(argv: Sequence[str] | None = None) -> int:
    try:
        status = _dispatch(list(sys.argv[1:] if argv is None else argv))
        if sys.stdout:
            sys.stdout.flush()
        return status
    except BrokenPipeError:
        abandon_output()
        return 0
    except KeyboardInterrupt:
        say("interrupted")
        return INTERRUPTED
    except Exception as error:
        abandon_output()
        return report_failure(error)


def _dispatch(words: list[str]) -> int:
    if words[:1] == ["help"]:
        words = [*words[1:2], "--help"]
    if not words or words[0] in ("-h", "--help"):
        (write if words else say)(_overview())
        return 0 if words else UsageError.exit_status
    name, *words = words
    if name == "--version":
        from importlib.metadata import version

        write(f"htmlql {version('htmlql')}\n")
        return 0
    if name not in COMMANDS:
        raise UsageError(_unknown_command(name))
    module = import_module(f"htmlql.ui.command.{name}")
    # `add_argument` makes a formatter, which without a width imports `shutil` and slows every start.
    checking = partial(argparse.HelpFormatter, width=80)
    parser = _Parser(f"htmlql {name}", None, COMMANDS[name], formatter_class=checking, allow_abbrev=False)
    module.add_arguments(parser)
    parser.formatter_class = argparse.HelpFormatter
    return int(module.run(_parsed(parser, words)))


def _overview() -> str:
    commands = "".join(f"  {name:<9} {summary}\n" for name, summary in COMMANDS.items())
    return (
        "usage: htmlql COMMAND [ARGUMENT ...]\n\nQuery web pages as you read them.\n\n"
        f"commands:\n{commands}\n"
        "`htmlql COMMAND --help` lists a command's options, and `htmlql --version` prints the version.\n"
        "To begin:\n"
        "  htmlql show page.html\n"
        "  htmlql run -e 'out : {$P} :- $U : {*Price => $P}.' page.html\n"
    )


def _unknown_command(name: str) -> str:
    if near := nearest(name, COMMANDS):
        return f"unknown command {name!r}: {did_you_mean(near, repr)}"
    return f"the first word is a command, not {name!r}: one of {', '.join(COMMANDS)}"


def _parsed(parser: argparse.ArgumentParser, words: list[str]) -> argparse.Namespace:
    # argparse would take the descending field of `--sort -Price` for an option.
    for place in reversed(range(len(words) - 1)):
        if words[place] == "--sort" and not words[place + 1].startswith("--"):
            words[place : place + 2] = [f"--sort={words[place + 1]}"]
    if "--" in words:
        return parser.parse_args(words)
    arguments, unknown = parser.parse_known_intermixed_args(words)
    if unknown:
        word = next((word.partition("=")[0] for word in unknown if word.startswith("-")), unknown[0])
        near = nearest(word, parser._option_string_actions, cutoff=0.75)
        parser.error(f"unexpected argument {word}" + did_you_mean(near, str, lead=": "))
    return arguments
