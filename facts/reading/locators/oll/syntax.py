"""A parsed locator. Each part prints as it is written."""

from __future__ import annotations

import re
from typing import Literal

from htmlql.facts.tuples import NamedTuple

TEXT = "text"
ANY = "any"
LAST = "last"
CONTENTS = "contents"
WORDS = "words"
TAG = "tag"
UNDER = "under"
EACH = "$"

Wildcard = tuple[str, ...]
"""The literal pieces of a pattern, with a `*` between each two."""


class Filter(NamedTuple):
    """`[name -> 'pattern' | 'pattern']`."""

    name: str
    patterns: tuple[Wildcard, ...]

    def accepts(self, text: str) -> bool:
        return any(_fits(pieces, text) for pieces in self.patterns)

    def __str__(self) -> str:
        quoted = ("*".join(re.sub(r"(['*\\])", r"\\\1", piece) for piece in each) for each in self.patterns)
        return f"[{self.name} -> " + " | ".join(f"'{pattern}'" for pattern in quoted) + "]"


class PathStep(NamedTuple):
    move: Literal[".", ","]
    """`.` looks inside the node reached so far, and `,` after it."""
    deep: bool
    tag: str
    filters: tuple[Filter, ...] = ()
    pick: int | str | None = None
    """A number (negative from the end), or a variable with its `$`."""
    checks: tuple[Filter, ...] = ()
    """Filters written after the pick, which test the picked node and do not affect the count."""

    def __str__(self) -> str:
        pick = "" if self.pick is None else f"({LAST if self.pick == -1 else self.pick})"
        name = LAST if (self.tag, self.filters, self.pick) == (ANY, (), -1) else None
        name = name or self.tag + "".join(map(str, self.filters)) + pick
        lead = (", " if self.move == "," else ".") + ("*." if self.deep else "")
        return lead + name + "".join(map(str, self.checks))


class Locator(NamedTuple):
    steps: tuple[PathStep, ...]

    @property
    def variables(self) -> tuple[str, ...]:
        """The names that the locator binds, without their `$`."""
        picks = (step.pick for step in self.steps)
        return tuple(dict.fromkeys(pick[1:] for pick in picks if isinstance(pick, str) and pick != EACH))

    def __str__(self) -> str:
        return "".join(map(str, self.steps))[1:]


def exactly(name: str, *texts: str) -> Filter:
    return Filter(name, tuple((text,) for text in texts))


def _fits(pieces: Wildcard, text: str) -> bool:
    # Taking each piece at its first place is always right, so no pattern can make this backtrack.
    if len(pieces) == 1:
        return text == pieces[0]
    if not text.startswith(pieces[0]):
        return False
    at = len(pieces[0])
    for piece in pieces[1:-1]:
        at = text.find(piece, at)
        if at < 0:
            return False
        at += len(piece)
    return len(text) - len(pieces[-1]) >= at and text.endswith(pieces[-1])
