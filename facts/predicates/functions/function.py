"""What a function is to the translator and the engines."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from types import EllipsisType
from typing import NamedTuple, TypeAlias

from htmlql.facts.model.objects import Object

Constant: TypeAlias = Object | re.Pattern[str] | EllipsisType
"""An argument as the translator sees it: `...` stands for one that is not a constant."""


class NotComputable(Exception):  # noqa: N818
    """The value is null, for the reason given. It ends in a warning, and never reaches the caller."""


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
