"""Finds, among the literals after a relation, those that an index of it can answer."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import starmap
from typing import TypeAlias, TypeVar

from htmlql.engines.ranges import ORDERS, REVERSED
from htmlql.facts.model.objects import Number
from htmlql.facts.predicates.builtins import mode_of
from htmlql.facts.predicates.calls import TRIAL
from htmlql.facts.tuples import NamedTuple
from htmlql.translator.datalog import Atom, Const, Term, Var

ZERO = Const(Number(0))
_Own = TypeVar("_Own")
_Expressions: TypeAlias = Mapping[Term, str]
_Call: TypeAlias = Callable[[Atom, Iterable[str]], str]


def as_tuple(items: Iterable[str]) -> str:
    """The Python source of a tuple of these expressions."""
    return "(" + "".join(f"{item}, " for item in items) + ")"


class Lookup(NamedTuple):
    """How an index finds rows: by some columns as they are, some by `same`, and at most one by `equal`."""

    exact: tuple[int, ...]
    same: tuple[int, ...]
    equal: str | None
    """An expression in `row`: a column, or a function of some."""
    is_a_test: bool = False
    """Only whether there is such a row matters."""

    def key(self, cell: Callable[[int], str]) -> str:
        parts = [*map(cell, self.exact)]
        parts += [f"({cell(i)} if {cell(i)}.__class__ is str else key_of({cell(i)}))" for i in self.same]
        return parts[0] if len(parts) == 1 else as_tuple(parts)


class Bound(NamedTuple):
    """A test `own < known`, or with another of `ranges.ORDERS`. Both sides are Python source."""

    order: str
    own: str
    """An expression in `row`, on the left of the test."""
    known: str


class _Difference(NamedTuple):
    """Between a value of the row and a known one. A limit on it is a range around the known one."""

    minus: Atom
    own: str
    known: str
    signs: tuple[int, ...]
    """1 for the row's less the known, -1 for the reverse, and both for its `abs`."""


def _sides(
    terms: Sequence[Term], own: Mapping[Term, _Own], known: _Expressions
) -> tuple[int, _Own, str] | None:
    """Of two terms: 1 if the row's is on the left or -1 if on the right, and then it and the known one."""
    for sign in (1, -1):
        first, second = terms[::sign]
        if first in own and second in known:
            return sign, own[first], known[second]
    return None


def _after(trials: Sequence[str], expression: str) -> str:
    """Source with the value of `expression`, which first makes the trial calls, to see if they warn."""
    others = [each for each in trials if each not in expression]
    return f"{as_tuple([*others, expression])}[-1]" if others else expression


class Lookahead:
    """Follows the literals after a relation, and keeps an expression for each value that is a function of its
    row alone, or of what is known before it."""

    def __init__(self, atom: Atom, known: Mapping[Var, str], fixed: Mapping[Term, str], call: _Call) -> None:
        """`known` has the variables that are bound, and `fixed` the terms that never vary."""
        self._known: dict[Term, str] = dict([*known.items(), *fixed.items()])
        self._fixed = fixed
        self._columns: dict[Term, str] = {
            term: f"row[{column}]"
            for column, term in enumerate(atom.arguments)
            if isinstance(term, Var) and term not in known
        }
        self._call = call
        self._zero = fixed[ZERO]

    def computed_key(self, rest: Sequence[Atom]) -> tuple[str, str] | None:
        """The two sides of a later test such as `$Known = lower($FromTheRow)`, the known one first."""
        own = {**self._fixed, **self._columns}
        for later in rest:
            if later.predicate == "equal" and not later.negated:
                for known, computed in (later.arguments, later.arguments[::-1]):
                    if (
                        known in self._known
                        and computed in own
                        and self._fixed.keys().isdisjoint(later.arguments)
                    ):
                        return self._known[known], own[computed]
            self._follow(later, own)
        return None

    def bounds(self, rest: Sequence[Atom], functions: Mapping[str, str]) -> list[Bound]:
        """The later `<`, `>` and so on between the row and what is known, until something else could warn.

        `abs($A - $B) < 2` gives two. The functions on the way are called as trials, each within the next
        bound, so that the index keeps the rows of which they would warn.
        """
        own, known = {**self._fixed, **self._columns}, self._known.copy()
        differences: dict[Term, _Difference] = {}
        # The calls since the last bound: those of the row, and those of what is known.
        untried: tuple[list[str], list[str]] = ([], [])
        found, is_a_join = [], False
        for later in rest:
            tried, given = later._replace(site=later.site and TRIAL), later.arguments[: later.inputs]
            if later.predicate in ORDERS and not later.negated:
                if not (new := self._bounds_of(later, own, known, differences)):
                    break
                sides = zip(untried, (new[0].own, new[0].known), strict=True)
                found += [Bound(new[0].order, *starmap(_after, sides)), *new[1:]]
                untried = ([], [])
                is_a_join |= self._fixed.keys().isdisjoint(given) or not differences.keys().isdisjoint(given)
            elif any(followed := [self._follow(tried, own), self._follow(tried, known)]):
                if later.site:
                    waiting, expressions = (untried[1], known) if followed[1] else (untried[0], own)
                    waiting.append(expressions[later.arguments[-1]])
            elif functions.get(later.predicate) == "-" and (sides_of := _sides(given, own, known)):
                sign, row, other = sides_of
                numbers = [self._call(tried, [each, self._zero]) for each in (row, other)]
                differences[later.arguments[-1]] = _Difference(tried, numbers[0], numbers[1], (sign,))
                for waiting, number in zip(untried, numbers, strict=True):
                    waiting.append(number)
            elif functions.get(later.predicate) == "abs" and given[0] in differences:
                differences[later.arguments[-1]] = differences[given[0]]._replace(signs=(1, -1))
            elif later.site or later.kind == "helper":
                break
        # Against constants alone, an index would be searched the same way each time.
        return found if is_a_join else []

    def _bounds_of(
        self, test: Atom, own: _Expressions, known: _Expressions, differences: Mapping[Term, _Difference]
    ) -> list[Bound]:
        if sides := _sides(test.arguments, own, known):
            return [Bound(test.predicate if sides[0] > 0 else REVERSED[test.predicate], *sides[1:])]
        if not (limited := _sides(test.arguments, differences, known)):
            return []
        side, (minus, row, other, signs), limit = limited
        order = test.predicate if side > 0 else REVERSED[test.predicate]
        if len(signs) > 1 and order not in ("less", "at_most"):
            return []  # What is far from a value is no one range.
        return [
            Bound(order, row, self._call(minus, [other, self._call(minus, [self._zero, limit])]))
            if sign > 0
            else Bound(REVERSED[order], row, self._call(minus, [other, limit]))
            for sign in signs
        ]

    def _follow(self, atom: Atom, expressions: dict[Term, str]) -> bool:
        """Adds the output of a function whose inputs all have expressions. Returns whether it did."""
        inputs = atom.arguments[: atom.inputs]
        is_function = atom.kind == "builtin" and mode_of(atom.predicate, len(atom.arguments))[0] == "one"
        if (
            not is_function
            or atom.in_head
            or len(inputs) == len(atom.arguments)
            or {*inputs} - {*expressions}
        ):
            return False
        expressions[atom.arguments[-1]] = self._call(atom, map(expressions.__getitem__, inputs))
        return True
