"""Pushes a rule's conditions down into a site's plan.

As in magic sets, a `…_given` rule derives the values for the forms. Each test on a field is repeated as
soon as the plan has that field, so that a row which fails it causes no further fetch.
"""

from __future__ import annotations

from collections.abc import Callable, Collection, Mapping

from htmlql.sites.maps.fragments import Fragment
from htmlql.sites.maps.reads import Asked, constants_in
from htmlql.sites.maps.rows import Rows
from htmlql.sites.maps.script import record
from htmlql.sites.maps.sideways import RestOfRule
from htmlql.translator.syntax import Node, Variable, names_in


class Pushdown:
    def __init__(
        self,
        context: RestOfRule,
        asked: list[tuple[Asked, Fragment]],
        inputs: Mapping[str, Asked],
        text_of: Callable[[Node], str],
    ) -> None:
        """`asked` has the required members with their expressions; `inputs` those that fill a form."""
        self._inputs = inputs
        self._text_of = text_of
        self._needed = {name for each in inputs.values() for name in names_in(each.value)}
        self._supply = context.supply(self._needed)
        self._tests = context.tests(self._supply)
        self._asked = [pair for pair in asked if pair[0].is_plain and pair[0] not in inputs.values()]
        mentioned = set().union(*map(names_in, [*self._tests, *(each.value for each, _ in self._asked)]))
        self._shared = sorted(mentioned & self._supply.bound)
        self._given = ""
        self._applied: list[str] = []

    def start(self, rows: Rows) -> None:
        """Writes the rule for what the query gives."""
        if not self._inputs and not self._shared:
            return
        conditions = list(map(self._text_of, self._supply.about({*self._needed, *self._shared})))
        columns = []
        for field, asked in self._inputs.items():
            name, value = rows.variable(field), asked.value.span.text
            if isinstance(asked.value, Variable):
                conditions.append(f"{value} != null")
            elif len(constants := constants_in(asked.value)) > 1:
                value = f"${name}"
                conditions.append(f"{value} in {{{', '.join(each.span.text for each in constants)}}}")
            columns.append((name, value))
        member = record([*columns, *((name, f"${name}") for name in self._shared)])
        self._given = rows.define(["given"], member, conditions)
        if self._inputs:
            rows.body.append(rows.read(self._given, self._inputs))

    def binder(self, rows: Rows, names: Collection[str]) -> str | None:
        """A condition that binds those of these variables that fill a form."""
        values = {rows.variable(field): each.value for field, each in self._inputs.items()}
        columns = [(name, value.span.text) for name, value in values.items() if names_in(value) & {*names}]
        return f"{self._given} : {{{record(columns)}}}" if columns else None

    def conditions(self, rows: Rows) -> list[str]:
        """Those that the fields found so far allow, if any of them is new."""
        ready = [(each, value) for each, value in self._asked if set(value.fields) <= set(rows.bound)]
        known = set(self._shared).union(*(names_in(each.value) for each, _ in ready))
        tests = [test for test in self._tests if names_in(test) <= known]
        used = set(self._shared).union(*map(names_in, tests))
        ready = [pair for pair in ready if _matters(pair[0], used)]
        found = [f"{value.written(rows.variable)} ~ {each.value.span.text}" for each, value in ready]
        found += map(self._text_of, tests)
        names = set().union(*map(names_in, [*tests, *(each.value for each, _ in ready)]))
        if shared := [name for name in self._shared if name in names]:
            columns = [*map(rows.variable, self._inputs), *shared]
            found.insert(len(ready), f"{self._given} : {{{record((name, f'${name}') for name in columns)}}}")
        is_news, self._applied = found != self._applied, found
        return found if is_news else []


def _matters(asked: Asked, used: Collection[str]) -> bool:
    return not isinstance(asked.value, Variable) or asked.value.name in used
