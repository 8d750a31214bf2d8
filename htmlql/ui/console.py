"""Output for the command and the shell: data to standard output, and messages to standard error."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterable
from contextlib import suppress
from typing import TYPE_CHECKING, TextIO

from htmlql.facts.diagnostics import Diagnostic, Severity
from htmlql.facts.errors import HtmlqlError, QueryError, SourceError
from htmlql.facts.model.objects import Object
from htmlql.facts.model.quoting import printable

if TYPE_CHECKING:
    from htmlql import Result

_COLOURS = {"error": "1;31", "incomplete": "1;31", "warning": "1;33", "hint": "1;36"}

INTERRUPTED = 130
"""The exit status after Ctrl-C, as shells give it."""


def is_terminal(stream: TextIO | None) -> bool:
    return stream is not None and stream.isatty()


def write(data: str | bytes) -> bool:
    """Writes data, in UTF-8 whatever the locale. False if the reader has left, as `head` does."""
    if sys.stdout is None:
        raise SourceError("cannot write to standard output: it is closed")
    try:
        sys.stdout.flush()
        if is_terminal(sys.stdout):
            data = _harmless(data if isinstance(data, str) else data.decode(errors="replace"))
        body = memoryview(data.encode(errors="backslashreplace") if isinstance(data, str) else data)
        # An unbuffered stream may take only a part.
        while body:
            body = body[sys.stdout.buffer.write(body) :]
        sys.stdout.buffer.flush()
        return True
    except BrokenPipeError:
        abandon_output()
        return False
    except OSError as error:
        abandon_output()
        raise SourceError(f"cannot write to standard output: {error.strerror}") from None


def draw(value: Object, *, tables: bool) -> None:
    """The object in colour, for a terminal."""
    from rich.console import Console

    from htmlql.output.terminal import display

    display(value, Console(), tables=tables)


def abandon_output() -> None:
    """Keeps Python from failing again when it flushes standard output at exit."""
    try:
        if sys.stdout:
            sys.stdout.flush()
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def say(message: str, kind: str = "") -> None:
    """Write a message. `kind` is `error`, `incomplete`, `warning` or `hint`, and comes before it."""
    if sys.stderr is None:
        return
    label = f"{kind}: " if kind else ""
    wants_colour = not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"
    if kind and wants_colour and is_terminal(sys.stderr):
        label = f"\x1b[{_COLOURS[kind]}m{kind}:\x1b[0m "
    with suppress(OSError):
        print(label + _harmless(message.rstrip("\n")), file=sys.stderr, flush=True)


def say_each(messages: Iterable[str], kind: str) -> None:
    for message in messages:
        say(message, kind)


def say_all(diagnostics: Iterable[Diagnostic]) -> None:
    """The gravest come last, where the eye falls."""
    for diagnostic in sorted(diagnostics, key=lambda each: list(Severity).index(each.severity)):
        say(str(diagnostic), "warning" if diagnostic.severity == Severity.DOUBT else diagnostic.severity)


def report(result: Result) -> int:
    """Says what a person must know before trusting the answer, and returns the exit status."""
    from htmlql import CheckError, IncompleteError

    say_all(result.diagnostics)
    summary = result.summary
    if summary.fetched or summary.cached or summary.skipped or summary.failed:
        say(str(summary))
    return CheckError.exit_status if result.errors else IncompleteError.exit_status if result.problems else 0


def report_failure(error: Exception) -> int:
    """Says what went wrong, and returns the exit status."""
    if isinstance(error, HtmlqlError):
        say(str(error), "" if isinstance(error, QueryError) else "error")
        return error.exit_status
    if os.environ.get("HTMLQL_DEBUG"):
        raise error
    say(_unexpected(error), "error")
    return 1


def _unexpected(error: Exception) -> str:
    if isinstance(error, OSError) and error.strerror:
        return f"{error.filename}: {error.strerror}" if error.filename else error.strerror
    if isinstance(error, MemoryError):
        return "out of memory: lower --max-facts or --jobs, or give fewer sources"
    if isinstance(error, RecursionError):
        return "something nests deeper than Python can follow: lower --max-depth or --max-nesting"
    return f"a fault in htmlql itself ({type(error).__name__}: {error}); HTMLQL_DEBUG=1 shows where"


def _harmless(text: str) -> str:
    return "\n".join("\t".join(map(printable, line.split("\t"))) for line in text.split("\n"))
