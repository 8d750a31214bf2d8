"""The distinct values and the types in each column of the relations, from which clauses are planned."""

from __future__ import annotations

from collections.abc import Iterable
from decimal import Decimal
from types import NoneType
from typing import Any

from htmlql.engines.batches import distinct_in
from htmlql.engines.relations import Relation, Relations
from htmlql.facts.model.decimals import MAX_DIGITS, PLAIN_NUMBER
from htmlql.facts.model.objects import Number

_WHOLE = Decimal(1)


def order_of(value: Any) -> type:
    """What `<` compares it as: `Decimal`, `str`, or for anything else `NoneType`."""
    if type(value) is Number:
        return Decimal
    if isinstance(value, str):
        return Decimal if len(value) <= MAX_DIGITS and PLAIN_NUMBER.fullmatch(value) else str
    return NoneType


def is_whole(value: object) -> bool:
    return type(value) is Number and _WHOLE.same_quantum(value) and (bool(value) or not value.is_signed())


def _numbers(values: set[Any], types: set[type]) -> Iterable[Number]:
    return values if types == {Number} else [value for value in values if type(value) is Number]


class ColumnCensus:
    def __init__(self, relation: Relation, column: int) -> None:
        self._values: set[Any] = set()
        self._has_fractions = False
        self._orders: frozenset[type] = frozenset()
        self._not_ordered: list[set[Any]] = []
        self._relation = relation
        self._column = column
        self._seen = 0

    def types(self) -> set[type]:
        """A number with decimal places counts as a `Decimal`, since `1.50` joins `1.5` but is not it."""
        types = self._relation.types_in(self._column)
        return types | {Decimal} if Number in types and self.values() and self._has_fractions else types

    def values(self) -> set[Any]:
        for batch in self._relation.batches[self._seen :]:
            types = self._relation.types_in(self._column)
            new = distinct_in(batch, self._column)
            new = new - self._values if self._values else new
            self._has_fractions |= Number in types and not all(map(_WHOLE.same_quantum, _numbers(new, types)))
            self._values |= new
            self._not_ordered += [new] if new else []
        self._seen = len(self._relation.batches)
        return self._values

    def orders(self) -> frozenset[type]:
        """`order_of` its values. It reads every text as a number, so it is worked out only on demand."""
        if self._relation.types_in(self._column) == {Number}:
            return frozenset([Decimal])
        self.values()
        while self._not_ordered:
            self._orders |= set(map(order_of, self._not_ordered.pop()))
        return self._orders


class Census:
    def __init__(self, relations: Relations) -> None:
        self.relations = relations
        self._columns: dict[tuple[str, int], ColumnCensus] = {}

    def of(self, predicate: str, column: int) -> ColumnCensus:
        if (predicate, column) not in self._columns:
            self._columns[predicate, column] = ColumnCensus(self.relations[predicate], column)
        return self._columns[predicate, column]

    def has_one_value(self, predicate: str, column: int) -> bool:
        return len(self.of(predicate, column).values()) == 1

    def clear(self) -> None:
        self._columns.clear()
