"""What a function is to the translator and the engines."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from types import EllipsisType
from typing import TypeAlias

from htmlql.facts.model.objects import Object
from htmlql.facts.tuples import NamedTuple

Constant: TypeAlias = Object | re.Pattern[str] | EllipsisType
"""An argument as the translator sees it: `...` stands for one that is not a constant."""


class NotComputable(Exception):  # noqa: N818
    """The value is null, for the reason given. It becomes a warning, and never reaches the caller."""


class NotInThisText(NotComputable):
    """No warning is due if the same call finds its value in another text, as in one script of many."""


class Partial(Exception):  # noqa: N818
    """There is a value, but it lacks something. It ends in a warning: the function's name, then `gap`."""

    def __init__(self, value: Object, gap: str) -> None:
        self.value = value
        self.gap = gap


class Doubtful(Exception):  # noqa: N818
    """There is a value, but the text may mean another. It ends in a `number-doubtful` doubt."""

    def __init__(self, value: Object, passed_over: str, advice: str) -> None:
        self.value = value
        self.passed_over = passed_over
        self.advice = advice


class Function(NamedTuple):
    least: int
    most: int | None
    call: Callable[..., Object]
    takes_null: bool = False
    """Otherwise a null argument makes the value null, without a call."""
    regex_at: int | None = None
    """The index of the argument that may be a regular expression."""
    check_constants: Callable[..., object] | None = None
    """Takes the `Constant`s, and raises `NotComputable` if no call with them could succeed."""
    takes_settings: bool = False
    """It reads a text as a document, so the run's `ReadSettings` come before its arguments."""

    def check(self, constants: Sequence[Constant]) -> str | None:
        """What is wrong with these arguments, whatever the others turn out to be."""
        for index, constant in enumerate(constants):
            if isinstance(constant, re.Pattern) and index != self.regex_at:
                return f"argument {index + 1} cannot be a regular expression"
        if self.check_constants and self.least <= len(constants) <= (self.most or len(constants)):
            try:
                self.check_constants(*constants)
            except NotComputable as fault:
                return str(fault)
        return None
