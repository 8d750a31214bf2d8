"""Puts pages and results into the caller's own pyDatalog program."""

from __future__ import annotations

from collections.abc import Iterable
from decimal import Decimal
from typing import Any

from pyDatalog import Logic

from htmlql.driver.run import Run
from htmlql.engines.logic import assert_row, declare
from htmlql.facts.model.objects import List, Number, Object, members
from htmlql.facts.predicates.flatten import page_facts
from htmlql.facts.predicates.tree import Tree
from htmlql.facts.regrouping.templates import Shape
from htmlql.translator.names import Names

_ARITIES = {"page": 2, "node": 2, "edge": 3, "label": 2, "anchor": 2}


def load_pages(pages: Iterable[tuple[str, Object]]) -> None:
    Logic(True)
    for predicate, arity in _ARITIES.items():
        declare(predicate, arity)
    # Pages that were loaded earlier keep their numbers.
    first = len(declare("node", 2).db)
    tree = Tree()
    for url, value in pages:
        for predicate, *row in page_facts(url, value, tree):
            nodes = {"page": (1,), "edge": (0, 2)}.get(predicate, (0,))
            assert_row(
                predicate, [cell + first if column in nodes else cell for column, cell in enumerate(row)]
            )


def load_results(run: Run) -> dict[str, int]:
    Logic(True)
    names, loaded = Names(), {}
    for name, plan in run.evaluation.program.results.items():
        if plan.kind == "result":
            predicate, shape = names.predicate(name), plan.shape if plan.is_flat else Shape()
            declare(predicate, shape.width)
            for member in members(run.value(name)):
                assert_row(predicate, map(_for_pydatalog, shape.split(member)))
            loaded[predicate] = shape.width
    return loaded


def _for_pydatalog(value: Object) -> Any:
    """pyDatalog's arithmetic works on Python's numbers, and its lists are tuples."""
    if isinstance(value, Number):
        return int(value) if value == int(value) else Decimal(value)
    return tuple(map(_for_pydatalog, value)) if isinstance(value, List) else value
