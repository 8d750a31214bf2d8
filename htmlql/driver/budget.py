"""Counts what a run derives against its limits."""

from __future__ import annotations

from collections.abc import Iterable
from types import NoneType
from typing import Any

from htmlql.engines.batches import Batch, values_in
from htmlql.engines.relations import Relation
from htmlql.facts.diagnostics import Code, Diagnostic
from htmlql.facts.limits import Limits, TooManyFacts
from htmlql.facts.model.objects import Attributed, Link, List, Number
from htmlql.translator.datalog import Program, Stratum, reachable_atoms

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

    def weigh(self, rows: Batch, relation: Relation | None = None) -> None:
        """Charges for the size of values, since a recursion that doubles a text makes few but huge rows.

        `relation` holds them, and may know their types already.
        """
        self._take(_FACTS_IN_A_NEW_VALUE * len(rows))
        relation = relation or Relation(rows)
        columns = range(len(next(iter(rows), ())))
        heavy = [each for each in columns if not _is_light(values_in(rows, each), relation.types_in(each))]
        level: list[object] = [row[column] for column in heavy for row in rows]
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


def _is_light(values: Iterable[Any], types: set[type]) -> bool:
    """Whether they are only numbers or short texts, which weigh nothing."""
    if str not in types or not types <= {str, Number, NoneType}:
        return types <= {Number, NoneType}
    texts = values if types == {str} else [value for value in set(values) if type(value) is str]
    return max(map(len, texts), default=0) < _LETTERS_IN_A_FACT


def builds_values(program: Program, stratum: Stratum) -> bool:
    """Whether its members can hold values that were not there before, and so must be weighed."""
    return any(program.results[name].heads for name in stratum.results) or any(
        atom.predicate in program.functions or atom.predicate.startswith("make_")
        for step in stratum.steps
        for atom in reachable_atoms(step.clauses, program.helpers)
    )


def past_a_limit(result: str, fault: Exception, limits: Limits, outcome: str) -> Diagnostic:
    reason = f"derived more than {limits.max_facts:,} facts"
    advice = "look for conditions that share no variable, or an endless recursion; or raise --max-facts"
    if isinstance(fault, TooDeep):
        reason = f"built a value nested more than {limits.max_depth} deep"
        advice = "give the recursion a condition that ends it, or raise --max-depth"
    return Diagnostic(Code.LIMIT_REACHED, f"`{result}` {reason}, {outcome}", hint=advice)


def endless(stratum: Stratum, limits: Limits) -> Diagnostic:
    message = f"`{stratum.results[0]}` was still growing after {limits.max_rounds:,} rounds"
    advice = "give the recursion a condition that ends it, or raise --max-rounds"
    return Diagnostic(Code.LIMIT_REACHED, message, hint=advice)
