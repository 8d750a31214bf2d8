"""Spares a function from working out again what it has just given for the same values."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from decimal import Decimal
from math import nan
from types import NoneType
from typing import Any

from htmlql.facts.model.objects import Link, Number
from htmlql.facts.predicates.builtins import RUN_PREDICATES
from htmlql.facts.predicates.calls import TRIAL
from htmlql.translator.datalog import Atom

_MAY_READ_ALL_OF_A_VALUE = ("found", "groups", "contains", "equal", "unequal")
_LONG_TEXT = 200
_SMALL = frozenset([str, Number, NoneType, Link])
_ROOM = 1 << 13
"""So many calls are remembered, and then all are forgotten."""
_ROOM_FOR_A_LARGE_VALUE = 1 << 5
ARITHMETIC = ("+", "-", "*", "/")
_ROOM_BY_VALUE = 1 << 16
_MOST_DIGITS = 20


def is_worth_remembering(atom: Atom) -> bool:
    """A function, or a test that may read a large value. Not a trial, which must warn each time."""
    is_function = atom.site not in ("", TRIAL) and atom.predicate not in RUN_PREDICATES
    return is_function or atom.predicate in _MAY_READ_ALL_OF_A_VALUE


def _are_small(values: tuple[Any, ...]) -> bool:
    for each in values:  # noqa: SIM110 (a generator would take twice as long)
        if len(each) > _LONG_TEXT if type(each) is str else type(each) not in _SMALL:
            return False
    return True


class Remembering:
    """A function, with its recent calls. Generated code looks in `known` first, and calls it otherwise.

    Arguments are known by their identity, since comparing or hashing a large one would read all of it.
    """

    def __init__(self, function: Callable[..., Any], has_site: bool, numbers: dict[Number, Number]) -> None:
        """Through `numbers`, equal results become one object, so that the next function knows them too."""
        self.known: dict[Hashable, tuple[Any, ...]] = {}
        self._function = function
        self._has_site = has_site
        self._numbers = numbers
        self._room = _ROOM

    def call(self, *arguments: Any) -> tuple[Any, ...]:
        """The value, and then the arguments. Holding these keeps their identities from being used again."""
        if not self._has_site and _are_small(arguments):
            return (self._function(*arguments),)  # A test of small values is as quick as remembering it.
        key = tuple(map(id, arguments[self._has_site :]))
        return self.known.get(key) or self.compute(key, *arguments)

    def compute(self, key: Hashable, *arguments: Any) -> tuple[Any, ...]:
        """`call`, for a key that is not in `known`."""
        self._room -= 1 if _are_small(arguments) else _ROOM_FOR_A_LARGE_VALUE
        if self._room < 0:
            self._room = _ROOM
            self.known.clear()
            self._numbers.clear()
        value = self._function(*arguments)
        if type(value) is Number:
            value = self._numbers.setdefault(value, value)
        found = self.known[key] = (value, arguments)
        return found


class Integers(dict[Any, float]):
    """The `int` of a short whole number, or of a text of digits. For any other value, NaN."""

    def __missing__(self, value: Any) -> float:
        if len(self) > _ROOM_BY_VALUE:
            self.clear()
        text = Decimal.__str__(value) if type(value) is Number else value or ""
        digits = text.removeprefix("-")
        is_whole = len(digits) <= _MOST_DIGITS and digits.isdecimal() and digits.isascii()
        found = self[value] = int(text) if is_whole else nan
        return found


class Computations(dict[Any, Any]):
    """An operator's values as `table[left][right]`, each computed once. Its operands are plain texts, numbers
    or null, which are quick to hash and can stand for any that equal them."""

    def __init__(self, compute: Callable[[Any, Any], Any], wholes: dict[int, Number]) -> None:
        """It adds its whole values to `wholes`, where other operands with the same value can find them."""
        self.wholes = wholes
        self.compute = compute
        self.room = _ROOM_BY_VALUE

    def __missing__(self, left: Any) -> _Line:
        line = self[left] = _Line()
        line.table, line.left = self, left
        return line


class _Line(dict[Any, Any]):
    __slots__ = ("left", "table")
    left: Any
    table: Computations

    def __missing__(self, right: Any) -> Any:
        table = self.table
        value = self[right] = table.compute(self.left, right)
        if type(value) is Number and (digits := Decimal.__str__(value)).removeprefix("-").isdecimal():
            table.wholes[int(digits)] = value
        table.room -= 1 if type(value) is Number else _ROOM_FOR_A_LARGE_VALUE
        if table.room < 0:
            table.room = _ROOM_BY_VALUE
            table.clear()
            table.wholes.clear()
        return value
