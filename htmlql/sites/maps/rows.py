"""The state of a plan while it is written: its rules so far, and the columns of their last result."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import cache

from htmlql.sites.maps.fragments import TO
from htmlql.sites.maps.graph import Offer, is_private
from htmlql.sites.maps.nodes import FreshNames, compare, make_rule, not_null, reads, record
from htmlql.translator.build import NOWHERE, rename_variables, variable
from htmlql.translator.syntax import Group, Maybe, Node, OnPage, Rule


def page_of(kind: str | None) -> str:
    """The private field that holds the address of a page of this kind."""
    return f"page {kind}"


class Rows:
    def __init__(
        self, site: str, results: FreshNames, taken: Iterable[str], parameters: Collection[str]
    ) -> None:
        """`taken` are the query's variables and parameters, and `parameters` the inputs that those fill."""
        self.rules: list[Rule] = []
        self.result = ""
        self.body: list[Node] = []
        """The conditions of the rule that is being written."""
        self.bound: list[str] = []
        self.nullable: set[str] = set()
        self.names = FreshNames(taken)
        self._site = site
        self._results = results
        self._parameters = parameters
        self._variables = {field: field for field in parameters}

    def name(self, field: str) -> str:
        """The name of the field's variable, which is also that of its column."""
        if field not in self._variables:
            stem = field[0].upper() + field[1:] if is_private(field) else field
            self._variables[field] = self.names.new(TO if field.startswith(f"{TO} ") else stem)
        return self._variables[field]

    def variable(self, field: str) -> Node:
        return variable(self.name(field))

    def renamed(self, expression: Node) -> Node:
        """A map's expression, with the plan's variables for its fields."""
        return rename_variables(expression, self.name)

    def record(self, fields: Iterable[str], values: Mapping[str, Node] | None = None) -> Group:
        columns = {field: self.name(field) for field in fields if field not in self._parameters}
        return record((name, (values or {}).get(field, variable(name))) for field, name in columns.items())

    def read(self, result: str, fields: Iterable[str]) -> Node:
        return reads(result, self.record(fields))

    def present(self, fields: Iterable[str]) -> list[Node]:
        """The tests that rule out null, for those of the fields that can be."""
        return [not_null(self.variable(field)) for field in fields if field in self.nullable]

    def define(self, words: Sequence[str], member: Node, conditions: Sequence[Node]) -> str:
        result = self._results.new(self._site, *words)
        self.rules.append(make_rule(result, member, conditions))
        return result

    def settle(self, word: str, live: Collection[str], values: Mapping[str, Node] | None = None) -> None:
        """Ends the rule that is being written, and starts the next by reading its result."""
        only_copies = self.result and not values and len(self.body) == 1
        self.bound = [*(field for field in self.bound if field in live), *(values or ())]
        if not only_copies:
            self.result = self.define([word], self.record(self.bound, values), self.body)
        self.body = [self.read(self.result, self.bound)]

    def join(self, result: str, keys: Sequence[str], new: Sequence[str], is_optional: bool) -> None:
        member = self.record([*keys, *new])
        self.body.append(reads(result, Maybe(NOWHERE, member) if is_optional else member))
        self.bound += new
        self.nullable.update(new if is_optional else ())

    def match(self, offer: Offer, bound: Collection[str] = ()) -> tuple[list[Node], dict[str, str]]:
        """The conditions that match a pattern, and the name of each field's variable in them.

        A field that has a value already gets a fresh variable and a test with `=`, which unlike a join
        takes a link to equal its label.
        """
        names = {field: self.name(field) for field in offer.fields}
        names |= {f: self.names.new(names[f]) for f in names if f in bound or f in self._parameters}
        local = cache(self.names.new)
        pattern = rename_variables(offer.fragment.node, lambda own: names.get(offer.field(own)) or local(own))
        tests = [compare(variable(names[f]), "=", self.variable(f)) for f in names if f in bound]
        return [OnPage(NOWHERE, self.variable(page_of(offer.page)), pattern), *tests], names
