"""The order of a recursion's members: by the round that found them, and within a round by value."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Collection
from itertools import chain, count, groupby, repeat
from operator import itemgetter
from typing import Any

from htmlql.engines.batches import Batch, Groups, Zipped, distinct_in
from htmlql.engines.relations import Relation
from htmlql.facts.model.equality import order_key
from htmlql.facts.model.objects import Number, Object
from htmlql.facts.regrouping.templates import Row

_ROWS_IN_A_SEARCH = 4
"""Looking for one row in `Groups` takes as long as going through so many."""


def in_order_of_rounds(growing: Relation) -> Relation:
    rows = Relation()
    for batch in growing.batches:
        rows.extend(in_value_order(batch))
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


def in_value_order(batch: Batch) -> Batch:
    """Sorts the members that one round of a recursion found, which have no places to be sorted by."""
    if isinstance(batch, Groups):
        return _groups_in_value_order(batch)
    rows = list(batch)
    # Dealing rows out by each column in turn compares only that column's distinct values.
    for column in reversed(range(len(rows[0]))):
        piles = defaultdict(list)
        for row in rows:
            piles[row[column]].append(row)
        rows = list(chain.from_iterable(map(piles.__getitem__, sorted(piles, key=_sort_key(piles)))))
    return rows


def _groups_in_value_order(groups: Groups) -> Zipped:
    """Sorts the keys and the distinct values, and makes no tuple for a row."""
    keys, column = list(in_value_order(list(groups.sets))), groups.column
    rank = _sort_key(distinct_in(groups, column))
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


def _sort_key(values: Collection[Any]) -> Callable[[Any], Any] | None:
    """The quickest key that sorts these distinct values as `order_key` does."""
    types = set(map(type, values))
    if types == {str}:
        return None
    floats = list(map(float, values)) if types == {Number} else []
    if len(set(floats)) == len(values):  # So `6` is not beside `6.0`.
        return dict(zip(values, floats, strict=True)).__getitem__
    return dict(zip(sorted(values, key=order_key), count())).__getitem__
