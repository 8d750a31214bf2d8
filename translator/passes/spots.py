"""Where in a page or a value a pattern is being matched, and how the match came there."""

from __future__ import annotations

from typing import Literal

from htmlql.facts.tuples import NamedTuple
from htmlql.translator.datalog import Term, Var
from htmlql.translator.formula import Reading


class Spot(NamedTuple):
    """A node of a page, or a value or part of one."""

    term: Term
    reading: Reading | None = None

    @property
    def in_page(self) -> bool:
        return self.reading is not None and self.reading.url is not None

    @property
    def place(self) -> Var | None:
        return self.term if isinstance(self.term, Var) and self.term.is_node else None


class Where(NamedTuple):
    """How the match reached a spot. That decides what else a pattern is tried on there."""

    kind: Literal["side", "member", "part", "inside"]
    """`side`: beside `=>`, so a list's members are tried too. `member`: of a set, so only the spot is tried.
    `part`: its members are tried by another match. `inside`: under `*`, so all inside it is."""
    star: Spot | None = None
    """Where the enclosing `*` starts."""
    is_bound: bool = False
    is_labelled: bool = False
    """The spot was found by the pattern's own label."""


SIDE, MEMBER = Where("side"), Where("member")
