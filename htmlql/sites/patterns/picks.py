"""What the pattern writer takes, and what it gives."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from itertools import chain
from typing import NamedTuple

from htmlql.facts.model.objects import text_of
from htmlql.sites.patterns.candidates import as_members, constants_in
from htmlql.sites.patterns.rows import lineage
from htmlql.sites.patterns.targets import Target
from htmlql.translator import build, syntax
from htmlql.translator.build import NOWHERE
from htmlql.translator.syntax import Node

_NEAR = 12
"""In nodes of the page's object: about one record."""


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
    twins: tuple[str, ...] = ()
    """Two names that were picked at different values, and yet take the same one in each row."""
    thinned: str = ""
    """A name of which the pattern takes one row under each heading, where there are several."""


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


def pairing_warning(groups: Sequence[PickGroup]) -> str | None:
    """A warning if values that may belong together could not be matched together."""
    if twins := next((each.twins for each in groups if each.twins), None):
        return (
            f"${twins[0]} and ${twins[1]} take the same value in each row. "
            "One click is enough for a column; if they are two fields, use Teach."
        )
    if thinned := next((each.thinned for each in groups if each.thinned), None):
        return f"Only one ${thinned} under each heading will be taken, though some have several. Use Teach."
    values = {text_of(pick.target.value): pick.name for each in groups for pick in each.picks}
    for each in groups:
        for text in constants_in(each.choices[0].pattern):
            if values.get(text, each.picks[0].name) != each.picks[0].name:
                return (
                    f"${each.picks[0].name} is found by this one value of ${values[text]}, "
                    "so other rows and pages will lack it. Click in another row, or use Teach."
                )
    several = [each.picks[0] for each in groups if each.choices[0].matches > 1]
    if several[1:]:
        return (
            f"Every ${several[0].name} will be paired with every ${several[1].name}, "
            "since no row holds both. Click values of one table or one kind of card, or use Teach."
        )
    for one in (each.picks[0] for each in groups if several and each.choices[0].matches == 1):
        if not one.target.label and _follows_closely(one.target, several[0].target):
            return (
                f"This one ${one.name} will be repeated beside every ${several[0].name}, "
                "since no row holds both. If each has its own, use Teach."
            )
    return None


def _follows_closely(later: Target, earlier: Target) -> bool:
    around = {outer.mem_id for outer in lineage(earlier)[:3]}
    is_near = later.page is earlier.page and any(outer.mem_id in around for outer in lineage(later)[:3])
    is_in_flow = any(own.mem_id in around for own in lineage(later)[:1])
    return is_near and later.node > earlier.node and (is_in_flow or later.node - earlier.node < _NEAR)
