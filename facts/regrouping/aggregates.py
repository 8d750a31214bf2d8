"""Aggregates, and functions of them, over the matches of one group."""

from __future__ import annotations

from collections.abc import Iterator
from decimal import MAX_PREC, Decimal, localcontext
from typing import TYPE_CHECKING

from htmlql.facts.model.equality import key_of, order_key
from htmlql.facts.model.objects import Number, Object, text_of
from htmlql.facts.predicates.functions import as_number, plain_number
from htmlql.facts.regrouping.templates import Aggregate, Column, Computed, Leaf, Row

if TYPE_CHECKING:
    from htmlql.facts.predicates.calls import Calls


def grouping_columns(summary: Leaf | Aggregate | Computed) -> Iterator[Column]:
    """The columns that a computed value uses outside its aggregates."""
    if isinstance(summary, Column):
        yield summary
    elif isinstance(summary, Computed):
        for argument in summary.arguments:
            yield from grouping_columns(argument)


def summarise(summary: Leaf | Aggregate | Computed, rows: list[Row], calls: Calls) -> Object:
    if isinstance(summary, Computed):
        arguments = [summarise(argument, rows, calls) for argument in summary.arguments]
        return calls.function(summary.function)(summary.site, *arguments)
    if not isinstance(summary, Aggregate):
        return summary.of(rows[0] if rows else ())
    if isinstance(summary.over, Column):
        column = summary.over.number
        values = [row[column] for row in rows if row[column] is not None]
    else:
        values = [] if summary.over.value is None else [summary.over.value] * len(rows)
    if summary.name == "count":
        return as_number(len(values))
    if summary.name == "count_distinct":
        return as_number(len(set(map(key_of, values))))
    if summary.name in ("min", "max"):
        return _extreme(summary, values, calls)
    return _total(summary, values, calls)


def _numbers(summary: Aggregate, values: list[Object], calls: Calls) -> list[tuple[Number, Object]]:
    found = []
    for value in values:
        if (number := plain_number(value)) is not None:
            found.append((number, value))
        else:
            calls.warn(summary.site, f"{summary.name}() left out what is not a plain number", value)
    return found


def _total(summary: Aggregate, values: list[Object], calls: Calls) -> Object:
    numbers = [number for number, _ in _numbers(summary, values, calls)]
    if not numbers and (values or summary.name == "avg"):
        return None
    with localcontext(prec=MAX_PREC):
        total = as_number(sum(numbers, Decimal(0)))
    return (
        total if summary.name == "sum" else calls.function("/")(summary.site, total, as_number(len(numbers)))
    )


def _extreme(summary: Aggregate, values: list[Object], calls: Calls) -> Object:
    """By value where most are numbers: `n/a` among prices is left out, but `1984` among titles is a title."""
    pick = min if summary.name == "min" else max
    if 2 * sum(plain_number(value) is not None for value in values) > len(values):
        return pick(
            _numbers(summary, values, calls), key=lambda pair: (Decimal(pair[0]), order_key(pair[1]))
        )[1]
    return pick(values, key=lambda value: (text_of(value), order_key(value)), default=None)
