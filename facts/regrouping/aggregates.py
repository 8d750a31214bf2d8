"""The aggregates: each makes one value of the values that a group's matches give it."""

from __future__ import annotations

from collections.abc import Callable, Collection
from decimal import MAX_PREC, Context, Decimal, localcontext
from functools import lru_cache, partial, reduce
from itertools import compress, repeat
from operator import eq, itemgetter
from types import NoneType
from typing import TYPE_CHECKING, Any, cast

from htmlql.facts.model.decimals import as_number, plain_number
from htmlql.facts.model.equality import key_of, order_key
from htmlql.facts.model.objects import Number, Object, text_of
from htmlql.facts.model.records import FEW_VALUES, map_distinct
from htmlql.facts.regrouping.templates import Aggregate, Column, Row
from htmlql.facts.tuples import NamedTuple

if TYPE_CHECKING:
    from htmlql.facts.predicates.calls import Calls

_EXACT = Context(prec=MAX_PREC)
_ZERO = Decimal(0)
_FEW_TO_ADD = 20
"""Adding so many takes less time than entering a context does."""


class Aggregator(NamedTuple):
    compute: Callable[[list[Object], Aggregate, Calls], Object]
    """It is given the values that are not null."""
    counts_repeats: bool = False
    """A match that comes twice changes its value."""
    needs_order: bool = False
    wants_numbers: bool = False
    """It may warn of any other value."""


def values_of(call: Aggregate, rows: Collection[Row]) -> list[Object]:
    if isinstance(call.over, Column):
        # An engine's relation can give one column without making its rows.
        if values_in := getattr(rows, "non_null_in", None):
            return cast(list[Object], values_in(call.over.number))
        return [value for value in map(itemgetter(call.over.number), rows) if value is not None]
    return [] if call.over.value is None else [call.over.value] * len(rows)


def _numbers(values: list[Object], call: Aggregate, calls: Calls) -> tuple[list[Any], list[Object]]:
    """The numbers, and the value that each was read from."""
    if set(map(type, values)) == {Number}:
        return values, values
    numbers = list(map_distinct(plain_number, values))
    if NoneType not in set(map(type, numbers)):
        return numbers, values
    for number, value in zip(numbers, values, strict=True):
        if number is None:
            calls.warn(call.site, f"{call.name}() left out what is not a plain number", value)
    are_numbers = [number is not None for number in numbers]
    return list(compress(numbers, are_numbers)), list(compress(values, are_numbers))


def _exact_sum(numbers: list[Number]) -> Number:
    if len(numbers) <= _FEW_TO_ADD:
        return as_number(reduce(_EXACT.add, numbers, _ZERO))
    with localcontext(_EXACT):
        return as_number(sum(numbers, _ZERO))


def _sum(values: list[Object], call: Aggregate, calls: Calls) -> Object:
    numbers, _ = _numbers(values, call, calls)
    return _exact_sum(numbers) if numbers or not values else None


def _mean(values: list[Object], call: Aggregate, calls: Calls) -> Object:
    numbers, _ = _numbers(values, call, calls)
    return calls.function("/")(call.site, _exact_sum(numbers), as_number(len(numbers))) if numbers else None


def are_mostly_numbers(values: list[Object]) -> bool:
    return 2 * sum(number is not None for number in map_distinct(plain_number, values)) > len(values)


def _extreme(pick: Callable[..., Any], values: list[Object], call: Aggregate, calls: Calls) -> Object:
    """By value where most are numbers: `n/a` among prices is left out, but `1984` among titles is a title."""
    keys: list[Any] = values
    equals: Callable[..., Any] = Decimal.__eq__  # A `Number` tells `6` from `6.0`.
    if set(map(type, values)) != {Number}:
        if are_mostly_numbers(values):
            keys, values = _numbers(values, call, calls)
        else:
            keys, equals = list(map(text_of, values)), eq
    elif len(values) > FEW_VALUES:
        keys = values = list(set(values))
    ties = dict.fromkeys(compress(values, map(equals, keys, repeat(pick(keys, default=None)))))
    return cast(Object, pick(ties, key=order_key) if len(ties) > 1 else next(iter(ties), None))


_as_count = lru_cache(1024)(as_number)

AGGREGATORS = {
    "count": Aggregator(lambda values, *_: _as_count(len(values)), counts_repeats=True),
    "count_distinct": Aggregator(lambda values, *_: as_number(len(set(map(key_of, values))))),
    "sum": Aggregator(_sum, counts_repeats=True, wants_numbers=True),
    "min": Aggregator(partial(_extreme, min), wants_numbers=True),
    "max": Aggregator(partial(_extreme, max), wants_numbers=True),
    "avg": Aggregator(_mean, counts_repeats=True, wants_numbers=True),
    "first": Aggregator(lambda values, *_: next(iter(values), None), needs_order=True),
    "last": Aggregator(lambda values, *_: next(reversed(values), None), needs_order=True),
}
