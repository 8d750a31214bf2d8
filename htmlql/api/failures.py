"""The errors with which a run ends, whether it gives its rows at once or as a stream."""

from __future__ import annotations

from htmlql.api.result import CheckError, IncompleteError, Result
from htmlql.facts.errors import HtmlqlError


def raise_if_unsound(answer: Result) -> None:
    if not answer.diagnostics:
        return
    if answer.errors:
        raise CheckError([*answer.errors, *(f"incomplete: {each}" for each in answer.problems)], answer)
    if answer.problems:
        raise IncompleteError(answer.problems, answer)


class within_python_limits:  # noqa: N801
    """A context manager, written out since `contextmanager` costs a call several microseconds."""

    def __enter__(self) -> None:
        pass

    def __exit__(self, kind: object, fault: BaseException | None, traceback: object) -> None:
        if isinstance(fault, RecursionError):
            raise HtmlqlError("the query, or a value that it builds, is nested too deeply") from None
        if isinstance(fault, MemoryError):
            raise HtmlqlError(
                "there is not enough memory; a lower --max-facts stops such a run sooner"
            ) from None
