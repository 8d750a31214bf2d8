"""How one clause is to be evaluated: what the planner hands to the code generator."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import TypeAlias

from htmlql.engines.ranges import ORDERS
from htmlql.engines.relations import Relations
from htmlql.facts.predicates.builtins import mode_of
from htmlql.facts.tuples import NamedTuple
from htmlql.translator.datalog import Atom, Const, RoundStep, Term, Var, variables

ANY = Const(...)  # type: ignore[arg-type]
"""Stands in a column that nothing reads."""
DIFFERS = "differs"
"""`unequal`, between values for which Python's `!=` is the same test."""


End: TypeAlias = Callable[..., object]
"""`min` or `max`."""


class Branch(NamedTuple):
    """One independent part of a `Fork`. Each of its matches is a row of `places` and then `values`."""

    body: tuple[Atom, ...]
    places: tuple[Var, ...]
    """What puts its matches in order, the one that counts most first."""
    values: tuple[Var, ...]


class Fork(NamedTuple):
    """Parts of a body that share no variable but those bound before. See `forks.py`."""

    branches: tuple[Branch, ...]
    ends: tuple[End, ...]
    """`min` for the first match of a branch, and `max` for its last. Empty if their order does not show."""


class Stage(NamedTuple):
    """Nested loops in the order of the body."""

    head: tuple[Term, ...]
    body: tuple[Atom | Fork, ...]
    delta: Atom | None = None
    """The atom that ranges over a delta, or over the rows of the stage before."""
    gathered: Var | None = None
    """No loop runs over this variable: it stands for the set of all its values at once."""
    column: int | None = None
    """The column by which its rows are `Groups`, if they are."""
    plain: frozenset[Term] = frozenset()
    """Operands that hold only plain texts, numbers and null."""
    are_distinct: bool = False
    """Its loops find no row twice, so `out` is a list, which spares hashing each row."""


Plan: TypeAlias = tuple[Stage, ...]


def is_scan(atom: Atom) -> bool:
    """Whether it ranges over the rows of a relation."""
    return atom.kind == "stored" and not atom.negated


def opens_a_value(atom: Atom) -> bool:
    """Whether it is a built-in that can have several answers."""
    return atom.kind == "builtin" and mode_of(atom.predicate, len(atom.arguments))[0] in ("many", "rows")


def renamed(atom: Atom, names: Mapping[Term, Term]) -> Atom:
    return atom._replace(arguments=tuple([names.get(term, term) for term in atom.arguments]))


def is_sure_order(atom: Atom) -> bool:
    """Whether it is a `<` or the like that cannot warn, since the values are all of one kind."""
    return atom.predicate in ORDERS and not atom.site


def finds_each_row_once(stage: Stage, relations: Relations) -> bool:
    """Whether the head has a place from each loop that tells the loop's rows apart."""
    bound: set[Term] = set()
    for atom in stage.body:
        if not isinstance(atom, Atom) or atom.predicate == "equal":  # Its index may give a row twice.
            return False
        new = [] if atom.negated or atom.predicate == "same" else set(variables(atom.arguments)) - bound
        if new and is_scan(atom):
            places = [atom.arguments.index(var) for var in new if var.is_node and var in stage.head]
            if not any(map(relations[atom.predicate].rises_in, places)):
                return False
        elif new and (atom.kind == "helper" or opens_a_value(atom)):
            return False
        bound.update(new)
    return stage.gathered is None


def has_computed_key(body: Sequence[Atom]) -> bool:
    """An `equal` after a function is looked up in an index of that function, so its joins stay as given."""
    after = next((index for index, atom in enumerate(body) if atom.site), len(body))
    return any(atom.predicate == "equal" for atom in body[after:])


def rearranged_columns(step: RoundStep) -> list[int] | None:
    """The new column order, if the step only permutes one relation. Its rows are then distinct already."""
    head, body, _ = step.clauses[0]
    if len(step.clauses) != 1 or len(body) != 1 or not is_scan(body[0]):
        return None
    columns = body[0].arguments
    is_plain = 0 < len(columns) == len(head.arguments) == len(set(variables(columns)))
    return list(map(columns.index, head.arguments)) if is_plain and {*head.arguments} == {*columns} else None
