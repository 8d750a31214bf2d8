"""`<`, `<=`, `>` and `>=` on many rows: what values are compared by, and an index of rows by those."""

from __future__ import annotations

import operator
from collections import defaultdict
from collections.abc import Callable, Collection, Sequence
from decimal import Decimal
from itertools import takewhile
from typing import Any

from htmlql.facts.model.decimals import plain_number
from htmlql.facts.model.objects import Number, Object, text_of
from htmlql.facts.regrouping.templates import Row
from htmlql.facts.tuples import NamedTuple

ORDERS = {"less": operator.lt, "at_most": operator.le, "greater": operator.gt, "at_least": operator.ge}
SYMBOLS = {"less": "<", "at_most": "<=", "greater": ">", "at_least": ">="}
REVERSED = {"less": "greater", "at_most": "at_least", "greater": "less", "at_least": "at_most"}
FEW_ROWS = 100
"""So many are quicker to test one by one."""
_FAN_OUT = 8
_MOST_REMEMBERED = 1 << 17


def comparable(value: Object) -> Decimal | str | None:
    """What a value is compared by. Only two of one type can be compared."""
    if value is None:
        return None
    number = value if type(value) is Number else plain_number(text_of(value))
    return str(text_of(value)) if number is None else Decimal(number)


class Comparables(dict[Object, Any]):
    """`comparable` of texts and numbers, each read only once. Anything else gives None."""

    def __missing__(self, value: Object) -> Any:
        if not isinstance(value, str | Number):
            return None  # Two equal lists can have different texts.
        if len(self) > _MOST_REMEMBERED:
            self.clear()
        found: Any = comparable(value)
        if type(found) is Decimal and found == int(found):
            found = int(found)  # Quicker to compare.
        self[value] = found
        return found


class _Tree:
    """Rows sorted by their first bounded value, in blocks of blocks. For each bound, a block knows the value
    inside it that is likeliest to pass, so a search skips the blocks in which even that one fails."""

    def __init__(self, entries: list[tuple[Row, Row]], orders: Sequence[str]) -> None:
        entries.sort(key=lambda entry: entry[0][0])
        self._rows = [row for _, row in entries]
        self._tests = [ORDERS[name] for name in orders]
        level: list[Sequence[Any]] = list(zip(*(values for values, _ in entries), strict=True))
        self._levels = [level]
        picks = [min if name in ("less", "at_most") else max for name in orders]
        while len(level[0]) > _FAN_OUT:
            starts = range(0, len(level[0]), _FAN_OUT)
            level = [
                [pick(values[start : start + _FAN_OUT]) for start in starts]
                for pick, values in zip(picks, level, strict=False)
            ]
            self._levels.insert(0, level)

    def within(self, bounds: Sequence[Any]) -> list[Row]:
        found = [0]
        for level in self._levels:
            size = len(level[0])
            found = [n for block in found for n in range(block * _FAN_OUT, min(size, (block + 1) * _FAN_OUT))]
            for test, values, bound in zip(self._tests, level, bounds, strict=False):
                found = [n for n in found if test(values[n], bound)]
        return list(map(self._rows.__getitem__, found))


class _Forest(NamedTuple):
    """Of one list of rows."""

    size: int
    trees: dict[tuple[type, ...], _Tree]
    """One for each combination of types."""
    always: list[Row]


class Ranges:
    """Narrows rows to those that may pass some tests, each of a value of the row against a bound.

    The tests are still made. So a row is kept if they, or a function before them, could warn of it. The
    functions are only tried here, and `has_warned` tells how that went.
    """

    def __init__(
        self, orders: Sequence[str], values: Callable[[Row], Sequence[Object]], has_warned: Callable[[], bool]
    ) -> None:
        self._orders = orders
        self._values = values
        self._has_warned = has_warned
        self._forests: dict[int, _Forest] = {}

    def __call__(self, rows: Collection[Row], *bounds: Object) -> Collection[Row]:
        if self._has_warned():
            return rows
        forest = self._forests.get(id(rows))
        if not forest or forest.size != len(rows):
            forest = self._forests[id(rows)] = self._planted(rows)
        wanted = list(map(comparable, bounds))
        found = forest.always.copy()
        for types, tree in forest.trees.items():
            usable = 0
            while usable < len(types) and types[usable] is type(wanted[usable]):
                usable += 1
            if usable == len(wanted) or (usable < len(types) and wanted[usable] is not None):
                found += tree.within(wanted[:usable])
        return found

    def _planted(self, rows: Collection[Row]) -> _Forest:
        alike, always = defaultdict(list), []
        for row in rows:
            # A null fails its test, so the later ones are never made.
            values = tuple(takewhile(lambda value: value is not None, map(comparable, self._values(row))))
            if self._has_warned():
                always.append(row)
            elif values:
                alike[tuple(map(type, values))].append((values, row))
        return _Forest(len(rows), {types: _Tree(each, self._orders) for types, each in alike.items()}, always)
