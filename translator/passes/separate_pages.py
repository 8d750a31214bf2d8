"""Moves what needs only one page into page clauses, and each match inside a result into its own predicate.

What stays in the rule is joins on stored relations, so a page can be forgotten once its clauses have run.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import TypeAlias

from htmlql.translator.datalog import READABLE, Atom, Var, variables
from htmlql.translator.formula import Choice, Goal, Item, Negation, Reading, free, goals, inputs, outputs

Store: TypeAlias = Callable[[Reading, list[Item], tuple[Var, ...]], str]
"""Makes a stored predicate of these items and columns, and gives its name."""
_Context: TypeAlias = Mapping[Reading, list[Goal]]


def separate_pages(
    items: list[Item], needed: set[Var], store: Store, context: _Context | None = None
) -> list[Item]:
    """`needed` are the variables that are used outside these items."""
    context = dict(context or {})
    for reading in dict.fromkeys(goal.reading for goal in goals(items)):
        opens = any(isinstance(item, Goal) and item.opens and item.reading is reading for item in items)
        if reading and (opens or reading in context):
            items = _separate(reading, items, needed, store, context)
    pages = {
        item.atom.arguments[0]
        for item in items
        if isinstance(item, Goal) and item.reading and item.reading.url
    }
    separated: list[Item] = []
    for item in items:
        if isinstance(item, Negation):
            separated.append(Negation(separate_pages(item.items, set(), store, context)))
        elif isinstance(item, Choice):
            options = [
                (separate_pages(inner, set(variables(terms)), store, context), terms)
                for inner, terms in item.options
            ]
            separated.append(item._replace(options=options))
        elif item.atom.predicate != READABLE or item.atom.arguments[0] not in pages:
            separated.append(item)
    return separated


def _separate(
    reading: Reading, items: list[Item], needed: set[Var], store: Store, context: dict[Reading, list[Goal]]
) -> list[Item]:
    local = _local_items(reading, items)
    is_a_plain_join = reading.url is None and all(isinstance(item, Goal) and item.opens for item in local)
    if not local or (is_a_plain_join and not reading.drops_columns):
        return items
    is_local = set(map(id, local))
    rest = [item for item in items if id(item) not in is_local]
    used = needed.union(*map(inputs, rest))
    exported = list(dict.fromkeys(var for item in local for var in outputs(item) if var in used))
    exported.sort(key=lambda var: var.is_node)
    # Inside a `not` or `?` that looks beyond the page, the enclosing clause gives the nodes to start at.
    given = tuple(dict.fromkeys([reading.url, *free(local)])) if reading.url else ()
    enclosing = context.get(reading, [])
    name = store(reading, [*enclosing, *local], (*given, *exported))
    atom = Atom(name, (*given, *exported), len(given), "stored")
    if reading.url:
        context[reading] = [*enclosing, Goal(atom._replace(inputs=0))]
    first = next(index for index, item in enumerate(items) if id(item) in is_local)
    return [*rest[:first], Goal(atom, reading), *rest[first:]]


def _local_items(reading: Reading, items: list[Item]) -> list[Item]:
    """The items that look at nothing but this reading, and need no value from outside it."""

    def stays_inside(item: Item) -> bool:
        if isinstance(item, Goal):
            return item.reading is reading or item.atom.predicate == "same"
        inner = list(goals([item]))
        return any(goal.reading is reading for goal in inner) and all(
            stays_inside(goal) and not goal.opens for goal in inner
        )

    local = list(filter(stays_inside, items))
    while True:
        made = {var for item in local for var in outputs(item)}
        kept = [
            item
            for item in local
            if (isinstance(item, Goal) and item.reading is reading)
            or all(var in made or var.is_node for var in inputs(item))
        ]
        if len(kept) == len(local):
            return local
        local = kept
