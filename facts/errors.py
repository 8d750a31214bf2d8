"""Every error that htmlql raises on purpose, with the exit status that the command gives it."""

from __future__ import annotations

from collections.abc import Callable, Iterable

from htmlql.facts.tuples import NamedTuple

INCOMPLETE = 3
"""The exit status for an answer that may lack something."""


class HtmlqlError(Exception):
    """The base of all htmlql errors."""

    exit_status = 1


class SourceError(HtmlqlError):
    """A source, the repository or an output cannot be used, so nothing was answered."""


class PageError(HtmlqlError):
    """One document cannot be read. A run names it and answers from the others."""


class UsageError(HtmlqlError):
    """A mistake in an option, an argument or a site map."""

    exit_status = 2


class Expectation(NamedTuple):
    """The parser's state at a syntax error, for a caller that words the error in its own way."""

    tokens: set[str]
    """The kinds of token that could have come next."""
    description: str
    """The same in words, such as "a pattern"."""
    unclosed: str
    """If the hint blames an open bracket, that bracket and its partner, such as "{}"."""


class QueryError(UsageError):
    """A mistake at a known place in a query, a locator or object notation."""

    expected: Expectation | None = None

    def __init__(
        self, message: str, source: str, start: int, length: int = 1, hint: str = "", file: str = "query"
    ) -> None:
        super().__init__(message, source, start, length, hint, file)
        self.message = message
        self.hint = hint
        self.file = file
        self.start = start
        self.length = length
        self.line, self.column = line_and_column(source, start)
        self._line_text = source[start - self.column + 1 :].partition("\n")[0].rstrip()

    def __str__(self) -> str:
        skipped = max(0, self.column - 80)
        shown = self._line_text[skipped : skipped + 160].replace("\t", " ")
        indent = self.column - 1 - skipped
        caret = " " * indent + "^" * max(1, min(self.length, len(shown) - indent))
        lines = [f"{self.file}:{self.line}:{self.column}: {self.message}", f"  {shown}", f"  {caret}"]
        return "\n".join([*lines, f"hint: {self.hint}"] if self.hint else lines)


def line_and_column(source: str, offset: int) -> tuple[int, int]:
    """Both count from 1."""
    return source.count("\n", 0, offset) + 1, offset - source.rfind("\n", 0, offset)


def nearest(word: str, known: Iterable[str], most: int = 1, cutoff: float = 0.6) -> list[str]:
    """The known words that `word` could be a misspelling of, best first, whatever their case."""
    import difflib

    spellings = {name.casefold(): name for name in known if name != word}
    return [spellings[name] for name in difflib.get_close_matches(word.casefold(), spellings, most, cutoff)]


def did_you_mean(
    near: Iterable[str], spell: Callable[[str], str] = "`{}`".format, *, lead: str = "", otherwise: str = ""
) -> str:
    """The question that offers the `near` words, after `lead`. With no word it is `otherwise`."""
    offered = " or ".join(map(spell, near))
    return f"{lead}did you mean {offered}?" if offered else otherwise
