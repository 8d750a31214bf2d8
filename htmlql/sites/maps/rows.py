"""The state of a plan while it is written: its rules so far, and the columns of their last result."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import cache

from htmlql.sites.maps.fragments import TO
from htmlql.sites.maps.graph import Offer, is_private
from htmlql.sites.maps.script import FreshNames, record, rule_text


def page_of(kind: str | None) -> str:
    """The private field that holds the address of a page of this kind."""
    return f"page {kind}"


class Rows:
    def __init__(
        self, site: str, results: FreshNames, taken: Iterable[str], parameters: Collection[str]
    ) -> None:
        """`taken` are the query's variables and parameters, and `parameters` the inputs that those fill."""
        self.rules: list[str] = []
        self.result = ""
        self.body: list[str] = []
        """The conditions of the rule that is being written."""
        self.bound: list[str] = []
        self.nullable: set[str] = set()
        self.names = FreshNames(taken)
        self._site = site
        self._results = results
        self._parameters = parameters
        self._variables = {field: field for field in parameters}

    def variable(self, field: str) -> str:
        if field not in self._variables:
            stem = field[0].upper() + field[1:] if is_private(field) else field
            self._variables[field] = self.names.new(TO if field.startswith(f"{TO} ") else stem)
        return self._variables[field]

    def record(self, fields: Iterable[str], values: Mapping[str, str] | None = None) -> str:
        columns = {field: self.variable(field) for field in fields if field not in self._parameters}
        return record((name, (values or {}).get(field, f"${name}")) for field, name in columns.items())

    def read(self, result: str, fields: Iterable[str]) -> str:
        return f"{result} : {{{self.record(fields)}}}"

    def present(self, fields: Iterable[str]) -> list[str]:
        return [f"${self.variable(field)} != null" for field in fields if field in self.nullable]

    def define(self, words: Sequence[str], member: str, conditions: Sequence[str]) -> str:
        result = self._results.new(self._site, *words)
        self.rules.append(rule_text(result, member, conditions))
        return result

    def settle(self, word: str, live: Collection[str], values: Mapping[str, str] | None = None) -> None:
        """Ends the rule that is being written, and starts the next by reading its result."""
        is_unchanged = not values and self.body == [self.read(self.result, self.bound)]
        self.bound = [*(field for field in self.bound if field in live), *(values or ())]
        if not is_unchanged:
            self.result = self.define([word], self.record(self.bound, values), self.body)
        self.body = [self.read(self.result, self.bound)]

    def join(self, result: str, keys: Sequence[str], new: Sequence[str], is_optional: bool) -> None:
        self.body.append(f"{result} : {{{'?' * is_optional}{self.record([*keys, *new])}}}")
        self.bound += new
        self.nullable.update(new if is_optional else ())

    def match(self, offer: Offer, bound: Collection[str] = ()) -> tuple[list[str], dict[str, str]]:
        """The conditions, and each field's variable in them.

        A field that has a value already is compared with `=`, for which a link is its label.
        """
        variables = {
            field: self.names.new(self.variable(field))
            if field in bound or field in self._parameters
            else self.variable(field)
            for field in offer.fields
        }
        local = cache(self.names.new)
        pattern = offer.fragment.written(lambda name: variables.get(offer.field(name)) or local(name))
        tests = [f"${name} = ${self.variable(field)}" for field, name in variables.items() if field in bound]
        return [f"${self.variable(page_of(offer.page))} : {{{pattern}}}", *tests], variables
