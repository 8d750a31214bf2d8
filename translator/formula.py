"""A rule's body between lowering and clauses: atoms, with negations and choices still nested.

Each variable is the output of exactly one item. A repeated variable of the query is a fresh one and a `same`.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import TypeAlias

from htmlql.facts.reading.document import Focus
from htmlql.facts.tuples import NamedTuple
from htmlql.translator.datalog import Atom, Origins, StepKind, Term, Var, variables


class Reading:
    """Marks the goals that match one pattern in one page or result. They become a stored predicate."""

    def __init__(self, url: Var | None = None, origins: Origins | None = None, result: str = "") -> None:
        self.url = url
        self.origins = origins or Origins()
        self.result = result
        self.focus: Focus | None = None
        self.drops_columns = False
        """Many of the rows that it reads give one match, so its matches are stored before any join."""


class Goal(NamedTuple):
    atom: Atom
    reading: Reading | None = None
    opens: bool = False
    """It binds the root node or member that the other goals of its reading start from."""
    demand: StepKind | None = None
    """It needs the driver to fetch something."""


class Negation(NamedTuple):
    items: list[Item]


class Choice(NamedTuple):
    """Each option gives its own terms for `outputs`. An optional choice gives nulls where none holds."""

    options: list[tuple[list[Item], tuple[Term, ...]]]
    outputs: tuple[Var, ...]
    is_optional: bool = False


Item: TypeAlias = Goal | Negation | Choice


def branches(item: Negation | Choice) -> list[list[Item]]:
    return [item.items] if isinstance(item, Negation) else [items for items, _ in item.options]


def goals(items: Iterable[Item]) -> Iterator[Goal]:
    for item in items:
        if isinstance(item, Goal):
            yield item
        else:
            for branch in branches(item):
                yield from goals(branch)


def outputs(item: Item) -> list[Var]:
    if isinstance(item, Goal):
        return variables(item.atom.arguments[item.atom.inputs :])
    return list(item.outputs) if isinstance(item, Choice) else []


def inputs(item: Item) -> list[Var]:
    if isinstance(item, Goal):
        return variables(item.atom.arguments[: item.atom.inputs])
    if isinstance(item, Negation):
        return free(item.items)
    return list(dict.fromkeys(var for items, terms in item.options for var in free(items, terms)))


def free(items: list[Item], also: Iterable[Term] = ()) -> list[Var]:
    """The variables that the items, and the terms `also`, need from outside."""
    made = {var for item in items for var in outputs(item)}
    used = [var for item in items for var in inputs(item)] + variables(also)
    return [var for var in dict.fromkeys(used) if var not in made]
