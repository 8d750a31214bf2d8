"""The text of generated rules, and names in it that collide with none of the query's."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence

from htmlql.sites.maps.fragments import label

_WIDTH = 98


class FreshNames:
    def __init__(self, taken: Iterable[str]) -> None:
        self._taken = set(taken)

    def new(self, *words: str) -> str:
        stem = re.sub(r"\W+", "_", "_".join(words))
        name, number = stem, 1
        while name in self._taken:
            number += 1
            name = f"{stem}_{number}"
        self._taken.add(name)
        return name


def record(fields: Iterable[tuple[str, str]]) -> str:
    return "{" + ", ".join(f"{label(name)} => {value}" for name, value in fields) + "}"


def rule_text(result: str, member: str, conditions: Sequence[str]) -> str:
    head = f"{result} : {{{member}}}"
    line = f"{head} :- {', '.join(conditions)}." if conditions else f"{head}."
    if len(line) <= _WIDTH or not conditions:
        return line
    return f"{head} :-\n    " + ",\n    ".join(conditions) + "."
