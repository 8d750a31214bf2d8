"""Demand transformation, as in magic sets: derives `wanted(Url)` from the literals that can be
evaluated without that page.

The driver fetches what is wanted before the rule itself runs. Statuses and forms are demanded likewise.
"""

from __future__ import annotations

from collections.abc import Iterator

from htmlql.facts.tuples import NamedTuple
from htmlql.translator.datalog import StepKind, Term, Var, variables
from htmlql.translator.formula import Goal, Item, branches, goals, inputs, outputs

_SENT = ("submit", "post")


class Demand(NamedTuple):
    kind: StepKind
    arguments: tuple[Term, ...]
    items: list[Item]


def derive_demands(items: list[Item], context: list[Item] | None = None) -> Iterator[Demand]:
    """Each comes after the demands that it depends on. `context` is the literals of the enclosing body."""
    known = list(context or [])
    bound = {var for item in known for var in outputs(item)}
    waiting = list(items)
    while fetching := [item for item in waiting if any(goal.demand for goal in goals([item]))]:
        ready = [item for item in waiting if bound.issuperset(inputs(item))]
        chosen = [item for item in ready if not any(item is other for other in fetching)]
        if not chosen:
            if not ready:
                return
            # A form is sent last, when all else that could rule it out is known.
            chosen = [min(ready, key=lambda item: any(goal.demand in _SENT for goal in goals([item])))]
            yield from _demands_of(chosen[0], known)
        known += chosen
        bound.update(*map(outputs, chosen))
        waiting = [item for item in waiting if not any(item is other for other in chosen)]


def _demands_of(item: Item, known: list[Item]) -> Iterator[Demand]:
    if not isinstance(item, Goal):
        for branch in branches(item):
            yield from derive_demands(branch, known)
    elif item.demand == "page":
        page = item.atom.arguments[-1:]
        yield Demand("page", page, _connected([*known, item], variables(page)))
    elif item.demand:
        asked = item.atom.arguments[:-1]
        yield Demand(
            item.demand,
            asked,
            list(known) if item.demand in _SENT else _connected(known, variables(asked)),
        )


def _connected(items: list[Item], start: list[Var]) -> list[Item]:
    """The items joined to `start` through shared variables. The others would only form a cross product."""
    reached, size = set(start), -1
    touched = [{*inputs(item), *outputs(item)} for item in items]
    while size != len(reached):
        size = len(reached)
        reached.update(*(own for own in touched if own & reached))
    return [item for item, own in zip(items, touched, strict=True) if own & reached]
