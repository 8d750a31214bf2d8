"""Finds the columns of page clauses that hold places, and moves those places to another page number."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TypeAlias

from htmlql.facts.predicates.calls import PLACE_BITS
from htmlql.facts.regrouping.templates import Row
from htmlql.translator.datalog import Program, Var

PageRows: TypeAlias = Sequence[tuple[str, Sequence[Row]]]
"""Each page clause that matched, with its rows."""


def node_columns(program: Program) -> dict[str, list[int]]:
    heads = [page.clause.head for page in program.page_clauses]
    return {
        head.predicate: [n for n, term in enumerate(head.arguments) if isinstance(term, Var) and term.is_node]
        for head in heads
    }


def renumbered(found: PageRows, columns: Mapping[str, list[int]], pages: int) -> PageRows:
    """The rows as if their page's number were greater by `pages`."""
    shift = pages << PLACE_BITS

    def moved(row: Row, places: list[int]) -> Row:
        cells = list(row)
        for column in places:
            if cells[column] is not None:
                cells[column] += shift
        return tuple(cells)

    return [(predicate, [moved(row, columns[predicate]) for row in rows]) for predicate, rows in found]
