"""Sideways information passing: which conditions of a rule can be evaluated before it reads a site.

The plan copies them only to fetch fewer pages. The rule itself still checks every condition.
"""

from __future__ import annotations

from collections.abc import Collection
from typing import NamedTuple

from htmlql.sites.maps.graph import reachable
from htmlql.sites.maps.reads import SiteRead, is_position
from htmlql.translator import syntax
from htmlql.translator.passes.check_safety import bound_by, check_safety, without_not
from htmlql.translator.syntax import Comparison, Matches, Node, Not, OnPage, Reads, Rule, Variable, names_in


class Supply(NamedTuple):
    """Conditions that can be evaluated without the site, and the variables that they bind."""

    conditions: list[Node]
    bound: set[str]

    def about(self, names: Collection[str]) -> list[Node]:
        """The conditions connected to these variables. Any other would only add a cross product."""
        pairs = {(a, b) for own in map(names_in, self.conditions) for a in own for b in own}
        reached = reachable(names, pairs)
        return [condition for condition in self.conditions if names_in(condition) & reached]


class RestOfRule:
    def __init__(self, rule: Rule, read: SiteRead, later: Collection[Node], cycle: Collection[str]) -> None:
        """`later` are the reads of sites with no plan yet, and `cycle` the results that need this rule."""
        self._rule = rule
        self._read = read
        self._cycle = cycle
        self._bindings = check_safety(rule)
        self._others = [
            condition
            for condition in rule.conditions
            if condition not in later and not any(map(is_position, syntax.walk(condition)))
        ]
        self.widest = self._closure(self._others, ())

    def supply(self, inputs: set[str]) -> Supply:
        """The conditions to copy so that the variables `inputs` are bound.

        `=` and `in` compare more loosely than a join. So if a pattern binds a variable, they may assign it
        only when a form needs it. Recursive reads are copied only if the inputs cannot do without them.
        """
        tested = set().union(*map(bound_by, self._rule.conditions)) - inputs
        settled = [
            each
            for each in self._others
            if not (isinstance(read := without_not(each), Reads) and read.result in self._cycle)
        ]
        tries = (self._closure(conditions, tested) for conditions in (settled, self._others))
        return next((supply for supply in tries if inputs <= supply.bound), self.widest)

    def tests(self, supply: Supply) -> list[Node]:
        """The comparisons that can be made once the site's fields are bound, and no sooner."""
        own = bound_by(self._read.condition) if self._read.is_positive else set()
        return [
            each
            for each in self._others
            if isinstance(without_not(each), Comparison | Matches) and each not in supply.conditions
            if own & names_in(each) and names_in(each) <= own | supply.bound
        ]

    def _closure(self, conditions: list[Node], tested: Collection[str]) -> Supply:
        bound = set(self._bindings.sources)
        met: set[Node] = set()
        while True:
            waiting = [condition for condition in conditions if condition not in met]
            if ready := [condition for condition in waiting if self._needs(condition) <= bound]:
                met.update(ready)
                bound.update(*map(bound_by, ready))
            elif found := [(c, name) for c in waiting for name in _assigned(c, bound) if name not in tested]:
                met.add(found[0][0])
                bound.add(found[0][1])
            else:
                chosen = [condition for condition in conditions if condition in met]
                return Supply(chosen, bound & set().union(*map(names_in, chosen)))

    def _needs(self, condition: Node) -> set[str]:
        inner = without_not(condition)
        if isinstance(inner, Comparison):
            return names_in(inner)
        others = [each for each in self._rule.conditions if each is not condition]
        # Under `not` and `?`, a variable means something else once the rest of the rule has bound it.
        elsewhere = {variable.name for variable in self._bindings.assignments.values()}.union(
            *(bound_by(each, or_null=isinstance(condition, Not)) for each in others)
        )
        needs = (names_in(condition) - bound_by(condition, or_null=False)) & elsewhere
        if isinstance(inner, OnPage | Matches):
            subject = names_in(inner.page if isinstance(inner, OnPage) else inner.subject)
            needs |= subject & set().union(*map(names_in, others)) if inner is not condition else subject
        return needs


def _assigned(condition: Node, bound: set[str]) -> list[str]:
    if not isinstance(condition, Comparison) or condition.operator not in ("=", "in"):
        return []
    sides = [(condition.left, condition.right), (condition.right, condition.left)]
    return [
        target.name
        for target, value in sides[: 2 if condition.operator == "=" else 1]
        if isinstance(target, Variable) and names_in(value) <= bound
    ]
