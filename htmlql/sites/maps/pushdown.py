"""Pushes a rule's conditions down into a site's plan.

As in magic sets, a `…_given` rule derives the values for the forms. Each test on a field is repeated as
soon as the plan has that field, so that a row which fails it causes no further fetch.
"""

from __future__ import annotations

from collections.abc import Collection, Mapping

from htmlql.sites.maps.fragments import Fragment
from htmlql.sites.maps.nodes import compare, not_null, reads, record
from htmlql.sites.maps.reads import Asked, constants_in
from htmlql.sites.maps.rows import Rows
from htmlql.sites.maps.sideways import RestOfRule
from htmlql.translator.build import NOWHERE, group, variable
from htmlql.translator.syntax import Matches, Node, Variable, names_in


class Pushdown:
    def __init__(
        self,
        context: RestOfRule,
        asked: list[tuple[Asked, Fragment]],
        inputs: Mapping[str, Asked],
        planned: Mapping[Node, list[Node]],
    ) -> None:
        """`asked` has the required members with their expressions; `inputs` those that fill a form.

        `planned` has the conditions that stand for each of the rule's earlier reads of a site.
        """
        self._inputs = inputs
        self._planned = planned
        self._needed = {name for each in inputs.values() for name in names_in(each.value)}
        self._supply = context.supply(self._needed)
        self._tests = context.tests(self._supply)
        self._asked = [pair for pair in asked if pair[0].is_plain and pair[0] not in inputs.values()]
        mentioned = set().union(*map(names_in, [*self._tests, *(each.value for each, _ in self._asked)]))
        self._shared = sorted(mentioned & self._supply.bound)
        self._given = ""
        """The name of the `…_given` result, once it is written."""
        self._applied: object = None

    def start(self, rows: Rows) -> None:
        """Writes the rule for what the query gives."""
        if not self._inputs and not self._shared:
            return
        supply = self._supply.about({*self._needed, *self._shared})
        conditions = [each for original in supply for each in self._planned.get(original, [original])]
        columns = []
        for field, asked in self._inputs.items():
            value = asked.value
            if isinstance(value, Variable):
                conditions.append(not_null(value))
            elif len(constants := constants_in(value)) > 1:
                value = rows.variable(field)
                conditions.append(compare(value, "in", group(*constants)))
            columns.append((rows.name(field), value))
        member = record([*columns, *((name, variable(name)) for name in self._shared)])
        self._given = rows.define(["given"], member, conditions)
        if self._inputs:
            rows.body.append(rows.read(self._given, self._inputs))

    def binders(self, rows: Rows, names: Collection[str]) -> list[Node]:
        """The condition, if any, that binds those of these variables that fill a form."""
        values = {rows.name(field): each.value for field, each in self._inputs.items()}
        columns = [(name, value) for name, value in values.items() if names_in(value) & {*names}]
        return [reads(self._given, record(columns))] if columns else []

    def conditions(self, rows: Rows) -> list[Node]:
        """The tests that the fields found so far allow, unless the last call gave the same."""
        ready = [(each, value) for each, value in self._asked if set(value.fields) <= set(rows.bound)]
        known = set(self._shared).union(*(names_in(each.value) for each, _ in ready))
        tests = [test for test in self._tests if names_in(test) <= known]
        used = set(self._shared).union(*map(names_in, tests))
        ready = [pair for pair in ready if _matters(pair[0], used)]
        if self._applied == (ready, tests):
            return []
        self._applied = ready, tests
        found: list[Node] = [Matches(NOWHERE, rows.renamed(own.value), each.value) for each, own in ready]
        names = set().union(*map(names_in, [*tests, *(each.value for each, _ in ready)]))
        if shared := [name for name in self._shared if name in names]:
            columns = [*map(rows.name, self._inputs), *shared]
            found.append(reads(self._given, record((name, variable(name)) for name in columns)))
        return found + tests


def _matters(asked: Asked, used: Collection[str]) -> bool:
    return not isinstance(asked.value, Variable) or asked.value.name in used
