"""What the pattern writer takes, and what it gives."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from itertools import chain
from typing import NamedTuple

from htmlql.sites.patterns.candidates import as_members
from htmlql.sites.patterns.targets import Target
from htmlql.translator import build, syntax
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
    twins: tuple[Pick, ...] = ()
    """Two picks at different values that yet take the same one in each row."""
    doubt: str = ""
    """Why the first choice may not give what was meant."""


def optional(members: Iterable[Node]) -> list[Node]:
    """The members with `?`. One that binds nothing serves to select the page or row, and stays required."""
    return [
        syntax.Maybe(NOWHERE, each)
        if any(syntax.variables_in(each)) and not isinstance(each, syntax.Maybe)
        else each
        for each in members
    ]


def in_one_set(patterns: Sequence[Node], required: Node) -> Node:
    """Joins patterns for one element into a set, in which all but `required` are optional.

    A bare variable among them takes the whole element: `($Name ~ {?@href => $Url})`.
    """
    if not patterns[1:]:
        return required
    whole = next((each for each in patterns if isinstance(each, syntax.Variable)), None)
    parts = [each for each in patterns if each is not whole]
    sets = (as_members(each) if each is required else optional(as_members(each)) for each in parts)
    inner = build.group(*chain(*sets))
    return build.pattern("($Whole ~ $Parts)", Whole=whole, Parts=inner) if whole else inner
