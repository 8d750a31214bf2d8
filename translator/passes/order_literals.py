"""Orders a clause's body so that each literal has its inputs, and each relation is joined through an index.

A `same` or `equal` that comes before the relation that binds its second argument is the key of that join.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from htmlql.facts.predicates.builtins import mode_of
from htmlql.translator.datalog import SOURCE, Atom, Const, Term, Var, variables

JOINS = ("same", "equal")
_MOST_STARTS = 6
# What a literal costs, the cheapest first.
_FILTER, _LOOKUP, _JOIN, _GENERATOR, _MAY_WARN, _PRODUCT, _EVERY_SOURCE, _HEAD = range(8)


class Circular(Exception):  # noqa: N818
    """Some literals wait for each other."""


def order_literals(
    body: Sequence[Atom], given: Iterable[Var] = (), first: Atom | None = None
) -> tuple[Atom, ...]:
    """Without `first`, starts at the relation that leaves the fewest unconnected ones."""
    given = set(given)
    ordered, products = _greedy(body, given, first)
    if first is None and products > 1:
        for start in [atom for atom in body if atom.kind == "stored" and not atom.inputs][:_MOST_STARTS]:
            other, other_products = _greedy(body, given, start)
            if other_products + 1 < products:
                ordered, products = other, other_products + 1
    return tuple(ordered)


def _greedy(body: Sequence[Atom], given: set[Var], first: Atom | None) -> tuple[list[Atom], int]:
    bound, waiting, products = set(given), list(body), 0
    ordered: list[Atom] = []
    while waiting:
        joins = [atom for atom in waiting if atom.predicate in JOINS and not atom.negated]
        ready = [atom for atom in waiting if bound.issuperset(variables(atom.arguments[: atom.inputs]))]
        if not ready:
            raise Circular
        keyed = _behind_keys(waiting, joins)
        chosen = first or min(ready, key=lambda atom: _LOOKUP if atom in keyed else _cost(atom, bound, joins))
        products += not first and _cost(chosen, bound, joins) in (_PRODUCT, _EVERY_SOURCE)
        first = None
        if chosen.kind == "stored" and not chosen.negated:
            for join, arguments in _keys(chosen, bound, joins):
                waiting.remove(join)
                ordered.append(join._replace(arguments=arguments))
        waiting.remove(chosen)
        ordered.append(chosen)
        bound.update(variables(chosen.arguments))
    return ordered, products


def _behind_keys(waiting: list[Atom], joins: list[Atom]) -> list[Atom]:
    """The functions that compute one side of a join. They go early, so that an index can find the other."""
    needed = {var for join in joins if len(own := variables(join.arguments)) == 2 for var in own}
    found = []
    for atom in reversed(waiting):
        if atom.site and atom.inputs < len(atom.arguments) and atom.arguments[-1] in needed:
            found.append(atom)
            needed.update(variables(atom.arguments))
    return found


def _cost(atom: Atom, bound: set[Var], joins: list[Atom]) -> int:
    own = variables(atom.arguments)
    if atom.in_head:
        return _HEAD
    if atom.site:
        # It waits for the conditions that might rule its argument out.
        return _MAY_WARN
    if bound.issuperset(own):
        return _FILTER
    if atom.kind == "stored":
        if not bound.isdisjoint(own) or _keys(atom, bound, joins):
            return _JOIN
        return _EVERY_SOURCE if bound and atom.predicate == SOURCE else _PRODUCT
    if atom.kind == "helper" or mode_of(atom.predicate, len(atom.arguments))[0] in ("many", "rows"):
        return _GENERATOR
    return _LOOKUP


def _keys(atom: Atom, bound: set[Var], joins: list[Atom]) -> list[tuple[Atom, tuple[Term, Term]]]:
    """The joins that can look this relation up, each turned to have its known side first."""
    columns = set(variables(atom.arguments)) - bound
    found: list[tuple[Atom, tuple[Term, Term]]] = []
    for join in joins:
        for known, column in (join.arguments, join.arguments[::-1]):
            is_known = isinstance(known, Const) or known in bound
            # A value has several keys for `equal`, so an index takes only one such column.
            is_second = join.predicate == "equal" and any(other.predicate == "equal" for other, _ in found)
            if is_known and column in columns and not is_second:
                found.append((join, (known, column)))
                columns.discard(column)
    return found
