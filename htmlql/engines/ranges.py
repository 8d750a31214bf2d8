"""`<`, `<=`, `>` and `>=` on many rows: what values are compared by, and an index of rows by those."""

from __future__ import annotations

import operator
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Sequence
from decimal import Decimal
from functools import partial
from itertools import compress, repeat, takewhile
from typing import Any, TypeAlias

from htmlql.facts.model.decimals import plain_number
from htmlql.facts.model.objects import Number, Object, text_of
from htmlql.facts.regrouping.templates import Row
from htmlql.facts.tuples import NamedTuple

ORDERS = {"less": operator.lt, "at_most": operator.le, "greater": operator.gt, "at_least": operator.ge}
SYMBOLS = {"less": "<", "at_most": "<=", "greater": ">", "at_least": ">="}
REVERSED = {"less": "greater", "at_most": "at_least", "greater": "less", "at_least": "at_most"}
FEW_ROWS = 40
"""So many are quicker to test one by one."""
FEW_PASSES = 3
"""Sorting rows costs as much as several plain passes, so it waits for this many."""
_UPPER_BOUNDS = ("less", "at_most")
_MOST_DIGITS = 20
_FAN_OUT = 8
_MOST_SCANNED = 128
_MOST_REMEMBERED = 1 << 17
_Level: TypeAlias = list[tuple[int, Callable[[Any, Any], bool], Sequence[Any]]]
"""For each bound: its number, its test, and a value for each block."""
_is_known = partial(operator.is_not, None)


def comparable(value: Object) -> Decimal | str | None:
    """What a value is compared by. Only two of one type can be compared."""
    if value is None:
        return None
    number = value if type(value) is Number else plain_number(text_of(value))
    return str(text_of(value)) if number is None else Decimal(number)


class Comparables(dict[Object, Any]):
    """`comparable` of texts and numbers, each read only once. Anything else gives None."""

    def __missing__(self, value: Object) -> Any:
        found: Any = value
        if type(value) is not Number:
            if not isinstance(value, str):
                return None  # Two equal lists can have different texts.
            is_digits = value.isdecimal() and value.isascii() and len(value) <= _MOST_DIGITS
            found = int(value) if is_digits else comparable(value)
        if isinstance(found, Decimal):
            whole = int(found)  # Quicker to compare than a `Decimal`.
            found = whole if Decimal.__eq__(found, whole) else Decimal(found)
        if len(self) > _MOST_REMEMBERED:
            self.clear()
        self[value] = found
        return found

    def of_any(self, value: Object) -> Any:
        found = self[value]
        return comparable(value) if found is None else found


class Ends(dict[int, tuple[set[Object], int, tuple[Object, Object]]]):
    """The least and greatest members of sets. If any member passes a `<` or the like, one of them does."""

    room = _MOST_REMEMBERED

    def of(self, values: set[Object], comparables: Comparables) -> Iterable[Object]:
        if len(values) <= FEW_ROWS:
            return values
        known = self.get(id(values))
        if not known or known[1] != len(values):  # A recursion's sets grow in place.
            if self.room < 0:
                self.clear()
                self.room = _MOST_REMEMBERED
            self.room -= len(values)
            key = comparables.__getitem__
            known = self[id(values)] = (values, len(values), (min(values, key=key), max(values, key=key)))
        return known[2]


class _Tree:
    """Rows sorted by their first bounded value, which a search bisects for each bound on that value. For the
    other bounds they lie in blocks of blocks. A block knows its value that is likeliest to pass, and is
    skipped if that one fails. A row is known by its position among those that were indexed."""

    def __init__(self, entries: list[tuple[Row, int]], orders: Sequence[str]) -> None:
        entries.sort(key=lambda entry: entry[0][0])
        self._positions = [position for _, position in entries]
        columns = list(zip(*(values for values, _ in entries), strict=True))
        self._sorted = columns[0]
        self._cuts = [
            (number, bisect_left if name in ("less", "at_least") else bisect_right, name in _UPPER_BOUNDS)
            for number, (name, values) in enumerate(zip(orders, columns, strict=False))
            if values == self._sorted
        ]
        level: _Level = [
            (number, ORDERS[name], values)
            for number, (name, values) in enumerate(zip(orders, columns, strict=False))
            if values != self._sorted
        ]
        size, picks = 1, [min if name in _UPPER_BOUNDS else max for name in orders]
        self._levels = [(size, level)] if level else []
        """From the top, each with the number of rows in one of its blocks."""
        while level and len(level[0][2]) > _MOST_SCANNED:
            starts, size = range(0, len(level[0][2]), _FAN_OUT), size * _FAN_OUT
            level = [
                (number, test, [picks[number](values[start : start + _FAN_OUT]) for start in starts])
                for number, test, values in level
            ]
            self._levels.insert(0, (size, level))

    def within(self, bounds: Sequence[Any]) -> Iterable[int]:
        """The positions of the rows that pass the first tests, for which there are these bounds."""
        start, end, known = 0, len(self._sorted), len(bounds)
        for number, bisect, is_upper in self._cuts:
            if number < known:
                cut = bisect(self._sorted, bounds[number], start, end)
                start, end = (start, cut) if is_upper else (cut, end)
        found: Sequence[int] | None = None
        for size, level in self._levels:
            low, high = start // size, -(-end // size)
            if found is None:
                found = range(low, high)
            else:
                firsts = [block * _FAN_OUT for block in found]
                found = [n for first in firsts for n in range(max(low, first), min(high, first + _FAN_OUT))]
            for number, test, values in level:
                if number < known:
                    own = values[low:high] if type(found) is range else map(values.__getitem__, found)
                    found = list(compress(found, map(test, own, repeat(bounds[number]))))
        return self._positions[start:end] if found is None else map(self._positions.__getitem__, found)


class _Forest(NamedTuple):
    """The index of one list of rows, as that was when the index was made."""

    rows: list[Row]
    trees: dict[tuple[bool, ...], _Tree]
    """One for each combination of which values are texts."""
    always: list[int]
    """The rows of which a function warns, which no bound may rule out."""


class Ranges:
    """Narrows rows to those that may pass some tests, each of a value of the row against a bound.

    The rows keep their order, and the tests are still made. So a row is kept if they, or a function before
    them, could warn of it. The functions are only tried here, and `has_warned` tells how that went.
    """

    def __init__(
        self,
        orders: Sequence[str],
        values: Callable[[Row], Sequence[Object]],
        has_warned: Callable[[], bool],
        comparables: Comparables,
    ) -> None:
        self._comparable = comparables.of_any
        self._orders = orders
        self._values = values
        self._has_warned = has_warned
        self._forests: dict[int, _Forest] = {}
        self._passes: defaultdict[int, int] = defaultdict(int)

    def __call__(self, rows: Collection[Row], *bounds: Object) -> Collection[Row]:
        if self._has_warned():
            return rows
        forest = self._forests.get(id(rows))
        if not forest or len(forest.rows) != len(rows):
            self._passes[id(rows)] += 1
            if self._passes[id(rows)] <= FEW_PASSES:
                return rows
            forest = self._forests[id(rows)] = self._indexed(rows)
        wanted = list(map(self._comparable, bounds))
        found = forest.always.copy()
        for are_texts, tree in forest.trees.items():
            # The tests run in order, and a text beside a number warns. So only the bounds before such a
            # pair may rule rows out. A null on either side fails without a warning.
            usable = 0
            for is_text, bound in zip(are_texts, wanted, strict=False):
                if bound is None or is_text != (type(bound) is str):
                    break
                usable += 1
            if usable == len(wanted) or (usable < len(are_texts) and wanted[usable] is not None):
                found += tree.within(wanted[:usable])
        found.sort()
        return list(map(forest.rows.__getitem__, found))

    def _indexed(self, rows: Collection[Row]) -> _Forest:
        alike, always = defaultdict(list), []
        for position, row in enumerate(rows):
            # A null fails its test, so the later ones are never made.
            values = tuple(takewhile(_is_known, map(self._comparable, self._values(row))))
            if self._has_warned():
                always.append(position)
            elif values:
                alike[tuple([type(value) is str for value in values])].append((values, position))
        return _Forest(list(rows), {key: _Tree(each, self._orders) for key, each in alike.items()}, always)
