"""The order of a recursion's members: by the round that found them, and within a round by value."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable
from itertools import chain, count, groupby, repeat
from operator import add, itemgetter, mul
from typing import Any, TypeAlias

from htmlql.engines.batches import Batch, Groups, Zipped, values_in
from htmlql.engines.relations import Relation
from htmlql.facts.model.equality import order_key
from htmlql.facts.model.objects import Number, Object
from htmlql.facts.regrouping.templates import Row

_Ranks: TypeAlias = dict[Object, int]
_ROWS_IN_A_SEARCH = 4
"""Looking for one row in `Groups` takes as long as going through so many."""


def in_order_of_rounds(growing: Relation) -> Relation:
    ranks, rows = _ranks_in(growing.batches), Relation()
    for batch in growing.batches:
        rows.extend(in_value_order(batch, ranks))
    return rows


def ranked_among(growing: Relation, members: Batch) -> Batch:
    """Some of a recursion's members in order, each with its rank among them."""
    left, ranked = set(members), list[Row]()
    for batch in growing.batches:
        is_searched = isinstance(batch, Groups) and len(left) * _ROWS_IN_A_SEARCH < len(batch)
        if found := set(filter(batch.__contains__, left)) if is_searched else left.intersection(batch):
            ranked += in_value_order(found)
            left -= found
    return [(*row, rank) for rank, row in enumerate(ranked)]


def in_value_order(batch: Batch, ranks: _Ranks | None = None) -> Batch:
    """Sorts the members that one round of a recursion found, which have no places to be sorted by."""
    ranks = ranks or _ranks_in([batch])
    if isinstance(batch, Groups):
        return _groups_in_value_order(batch, ranks)
    rows = list(batch)
    # The ranks of a row's values are the digits of one number, which is quicker to compare than a tuple.
    numbers: Iterable[int] = repeat(0, len(rows))
    for column in range(len(rows[0])):
        digits = map(ranks.__getitem__, map(itemgetter(column), rows))
        numbers = map(add, map(mul, numbers, repeat(len(ranks))), digits) if column else digits
    return list(map(rows.__getitem__, sorted(range(len(rows)), key=list(numbers).__getitem__)))


def _groups_in_value_order(groups: Groups, ranks: _Ranks) -> Zipped:
    """Sorts the keys and the distinct values, and makes no tuple for a row."""
    keys, column, rank = list(in_value_order(list(groups.sets), ranks)), groups.column, ranks.__getitem__
    if column == len(keys[0]):
        sets = list(map(groups.sets.__getitem__, keys))
        columns = [map(repeat, cells, map(len, sets)) for cells in zip(*keys, strict=True)]
        last = (sorted(values, key=rank) for values in sets)
        return Zipped([list(chain.from_iterable(runs)) for runs in (*columns, last)])
    keys_of_rows: list[Row] = []
    gathered: list[Object] = []
    for _, alike in groupby(keys, itemgetter(slice(column))):
        piles = defaultdict(list)
        for key in alike:
            for value in groups.sets[key]:
                piles[value].append(key)
        for value in sorted(piles, key=rank):
            keys_of_rows += piles[value]
            gathered += [value] * len(piles[value])
    others = [list(map(itemgetter(place), keys_of_rows)) for place in range(len(keys[0]))]
    return Zipped([*others[:column], gathered, *others[column:]])


def _ranks_in(batches: list[Batch]) -> _Ranks:
    """The rank of each value in any column, by `order_key`."""
    values: set[Any] = set()
    for batch in batches:
        for column in range(len(next(iter(batch)))):
            values.update(values_in(batch, column))
    types = set(map(type, values))
    floats = dict(zip(values, map(float, values), strict=True)) if types == {Number} else {}
    # Unless `6` is beside `6.0`, floats sort numbers alike and much faster.
    key: Any = floats.__getitem__ if len(set(floats.values())) == len(values) else order_key
    return dict(zip(sorted(values) if types == {str} else sorted(values, key=key), count()))
