"""`htmlql shell`: the text interface."""

from __future__ import annotations

import argparse
import shlex
import sys
from collections.abc import Iterator
from contextlib import ExitStack
from functools import partial

from htmlql.facts.reading.read import decode_text
from htmlql.ui.command.options import SOURCE_HELP, add_session_options, session_from
from htmlql.ui.console import is_terminal, say
from htmlql.ui.shell import browsing
from htmlql.ui.shell.commands import NAMES, carry_out
from htmlql.ui.shell.entries import split
from htmlql.ui.shell.workspace import Workspace

_WELCOME = "Try .show, .find TEXT, or a pattern: {Title => $T}\n.help lists the rest, and Ctrl-D leaves."


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.usage = "%(prog)s [SOURCE ...] [OPTION ...]"
    parser.add_argument(
        "sources", nargs="*", metavar="SOURCE", help=f"{SOURCE_HELP.partition(', or -')[0]}, or a .hql"
    )
    parser.add_argument("--no-history", action="store_true", help="do not keep what is typed for next time")
    add_session_options(parser)
    parser.epilog = (
        "With piped input it reads the same entries, and exits with the status of the first to fail."
    )


def run(arguments: argparse.Namespace) -> int:
    with ExitStack() as closing:
        space = Workspace(partial(session_from, arguments), vars(arguments), is_terminal(sys.stdin), closing)
        browsing.load(space, shlex.join(arguments.sources))
        for entry in _entries(space, arguments):
            carry_out(space, entry)
            if space.is_finished:
                break
    return 0 if space.is_interactive else space.status


def _entries(space: Workspace, arguments: argparse.Namespace) -> Iterator[str]:
    if not space.is_interactive:
        script = decode_text(sys.stdin.buffer.read()) if sys.stdin else ""
        return split(script.replace("\r\n", "\n").replace("\r", "\n").split("\n"), NAMES)
    from htmlql.ui.shell.terminal import typed_entries

    say(_WELCOME if space.library.pages else f"Begin with .load and a file, a folder or a URL.\n{_WELCOME}")
    return typed_entries(space, keeps_history=not arguments.no_history)
