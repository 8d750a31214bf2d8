"""Finds, among the literals after a relation, those that an index of it can answer."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import TypeAlias

from htmlql.engines.ranges import ORDERS, REVERSED
from htmlql.facts.predicates.builtins import mode_of
from htmlql.facts.predicates.calls import TRIAL
from htmlql.facts.tuples import NamedTuple
from htmlql.translator.datalog import Atom, Term, Var


def as_tuple(items: Iterable[str]) -> str:
    return "(" + "".join(f"{item}, " for item in items) + ")"


class Lookup(NamedTuple):
    """How an index finds rows: by some columns as they are, some by `same`, and at most one by `equal`."""

    exact: tuple[int, ...]
    same: tuple[int, ...]
    equal: str | None
    """An expression in `row`: a column, or a function of some."""

    def key(self, cell: Callable[[int], str]) -> str:
        parts = [*map(cell, self.exact)]
        parts += [f"({cell(i)} if {cell(i)}.__class__ is str else key_of({cell(i)}))" for i in self.same]
        return parts[0] if len(parts) == 1 else as_tuple(parts)


class Bound(NamedTuple):
    order: str
    own: str
    """An expression in `row`, on the left of the test."""
    known: str


_Call: TypeAlias = Callable[[Atom, Iterable[str]], str]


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

    def computed_key(self, rest: Sequence[Atom]) -> tuple[str, str] | None:
        """For a later `equal` between a known value and a function of the row: the two."""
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

    def bounds(self, rest: Sequence[Atom]) -> list[Bound]:
        """The later `<`, `>` and so on between the row and what is known, until something else could warn."""
        own, known = {**self._fixed, **self._columns}, self._known.copy()
        found, is_a_join = [], False
        for later in rest:
            if later.predicate in ORDERS and not later.negated:
                left, right = later.arguments
                order = later.predicate
                if left not in own or right not in known:
                    left, right, order = right, left, REVERSED[order]
                if left not in own or right not in known:
                    break
                found.append(Bound(order, own[left], known[right]))
                is_a_join |= self._fixed.keys().isdisjoint(later.arguments)
                continue
            tried = later._replace(site=later.site and TRIAL)
            is_followed = self._follow(tried, known) | self._follow(tried, own)
            if not is_followed and (later.site or later.kind == "helper"):
                break
        return found if is_a_join else []

    def _follow(self, atom: Atom, expressions: dict[Term, str]) -> bool:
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
