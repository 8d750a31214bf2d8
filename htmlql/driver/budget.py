"""Counts what a run derives against its limits."""

from __future__ import annotations

from htmlql.engines.relations import Batch
from htmlql.facts.limits import Limits, TooManyFacts
from htmlql.facts.model.objects import Attributed, Link, List

_LETTERS_IN_A_FACT = 100
_FACTS_IN_A_NEW_VALUE = 4


class TooDeep(Exception):  # noqa: N818
    """A recursion built a value past the limit of nesting."""


class Budget:
    def __init__(self, limits: Limits) -> None:
        self.facts_left = limits.max_facts
        self._max_depth = limits.max_depth

    def spend(self, rows: Batch) -> Batch:
        self._take(len(rows))
        return rows

    def weigh(self, rows: Batch) -> None:
        """For a recursion that builds values, which may grow without end while their number stays small."""
        self._take(_FACTS_IN_A_NEW_VALUE * len(rows))
        level: list[object] = [cell for row in rows for cell in row]
        for _ in range(self._max_depth + 2):
            inner: list[object] = []
            for value in level:
                if isinstance(value, str):
                    self.facts_left -= len(value) // _LETTERS_IN_A_FACT
                elif isinstance(value, List):
                    inner += value
                elif isinstance(value, Attributed):
                    inner += (value.attribute, value.value)
                elif isinstance(value, Link):
                    inner.append(value.label)
            self._take(_FACTS_IN_A_NEW_VALUE * len(inner))
            if not (level := inner):
                return
        raise TooDeep

    def _take(self, facts: int) -> None:
        self.facts_left -= facts
        if self.facts_left < 0:
            raise TooManyFacts
