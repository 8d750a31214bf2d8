"""The errors with which a run ends, whether it gives its rows at once or as a stream."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager

from htmlql.api.result import CheckError, IncompleteError, Result
from htmlql.facts.errors import HtmlqlError


def raise_if_unsound(answer: Result) -> None:
    if not answer.diagnostics:
        return
    if answer.errors:
        raise CheckError([*answer.errors, *(f"incomplete: {each}" for each in answer.problems)], answer)
    if answer.problems:
        raise IncompleteError(answer.problems, answer)


@contextmanager
def within_python_limits() -> Iterator[None]:
    try:
        yield
    except RecursionError:
        raise HtmlqlError("the query, or a value that it builds, is nested too deeply") from None
    except MemoryError:
        raise HtmlqlError("there is not enough memory; a lower --max-facts stops such a run sooner") from None
