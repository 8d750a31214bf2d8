"""Questions about one condition of a rule, each answered by running it after the conditions before it."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from htmlql.explain.pattern_prefixes import Conditions, Stage
from htmlql.explain.replay import Replay, ReplayResult
from htmlql.facts.model.objects import Object
from htmlql.translator.parse import parse
from htmlql.translator.passes.expand_shorthands import expand_shorthands
from htmlql.translator.syntax import Node

_MOST_COUNTED = 200_000


class Probe:
    """Each method takes a variant of the condition, which stands in its place."""

    def __init__(
        self, replay: Replay, conditions: Conditions, index: int, parameters: Mapping[str, Object]
    ) -> None:
        self.replay = replay
        self.condition = conditions.ordered[index]
        self.bound_before = conditions.bound_before(index)
        self._conditions = conditions
        self._index = index
        self._parameters = parameters

    def run(self, variant: Node) -> ReplayResult:
        return self.replay.holds(self._conditions.up_to(self._index, variant))

    def fails(self, variant: Node) -> bool:
        return self.run(variant).is_surely_empty

    def count(self, variant: Node) -> int | None:
        """None if there are too many to count."""
        return self.replay.count(self._conditions.up_to(self._index, variant), _MOST_COUNTED)

    def rows(self, variant: Node, expression: Node) -> ReplayResult:
        return self.replay.rows(self._conditions.up_to(self._index, variant), [expression], _MOST_COUNTED)

    def values(self, variant: Node, expression: Node) -> list[Object]:
        return [value for (value,) in self.rows(variant, expression).rows]

    def first_failing(self, steps: Sequence[Stage], start: int = 0) -> int:
        """Each stage asks more than the one before. The answer is `len(steps)` if none fails."""
        end = len(steps)
        while start < end:
            middle = (start + end) // 2
            if self.fails(steps[middle].condition):
                end = middle
            else:
                start = middle + 1
        return start

    def parsed(self, text: str) -> Node:
        """A variant from its text. Raises `QueryError`."""
        (rule,) = parse(f"edited : {{}} :- {text}")
        if len(rule.conditions) != 1:
            raise rule.span.error("this is more than one condition")
        return expand_shorthands(rule, self._parameters).conditions[0]
