"""What the pattern writer takes, and what it gives."""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple

from htmlql.sites.patterns.targets import Target
from htmlql.translator import syntax
from htmlql.translator.build import NOWHERE
from htmlql.translator.syntax import Node


class Pick(NamedTuple):
    name: str
    target: Target


class Choice(NamedTuple):
    pattern: Node
    """For the page as a whole."""
    matches: int
    """On the page that was pointed at."""


class PickGroup(NamedTuple):
    """Picks that one pattern binds together."""

    picks: list[Pick]
    choices: list[Choice]
    """The best first."""
    is_in_rows: bool
    lists: frozenset[str] = frozenset()
    """The names that have several values in one row, as a card's tags do."""


def optional(members: Iterable[Node]) -> list[Node]:
    """A member that binds nothing only tells the right page or row, and stays as it is."""
    return [
        syntax.Maybe(NOWHERE, each)
        if any(syntax.variables_in(each)) and not isinstance(each, syntax.Maybe)
        else each
        for each in members
    ]
