"""Whatever goes wrong, as a message and an exit status."""

from __future__ import annotations

import os

from htmlql.facts.errors import HtmlqlError, QueryError
from htmlql.ui.command.streams import say


def report_failure(error: Exception) -> int:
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
