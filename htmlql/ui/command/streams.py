"""Data to standard output, and everything else to standard error."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterable
from contextlib import suppress
from typing import TextIO

from htmlql.facts.diagnostics import Diagnostic, Severity
from htmlql.facts.errors import SourceError
from htmlql.facts.model.notation import printable

_COLOURS = {"error": "1;31", "incomplete": "1;31", "warning": "1;33", "hint": "1;36"}


def is_terminal(stream: TextIO | None) -> bool:
    return stream is not None and stream.isatty()


def write(data: str | bytes) -> None:
    """Write data, in UTF-8 whatever the locale. Once the reader has left, as `head` does, it is dropped."""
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
    except BrokenPipeError:
        abandon_output()
    except OSError as error:
        abandon_output()
        raise SourceError(f"cannot write to standard output: {error.strerror}") from None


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
    if (
        kind
        and is_terminal(sys.stderr)
        and not os.environ.get("NO_COLOR")
        and os.environ.get("TERM") != "dumb"
    ):
        label = f"\x1b[{_COLOURS[kind]}m{kind}:\x1b[0m "
    with suppress(OSError):
        print(label + _harmless(message.rstrip("\n")), file=sys.stderr, flush=True)


def say_all(diagnostics: Iterable[Diagnostic]) -> None:
    """The gravest come last, where the eye falls."""
    for diagnostic in sorted(diagnostics, key=lambda each: list(Severity).index(each.severity)):
        say(str(diagnostic), diagnostic.severity)


def _harmless(text: str) -> str:
    return "\n".join("\t".join(map(printable, line.split("\t"))) for line in text.split("\n"))
