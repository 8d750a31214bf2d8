"""Traces a column's values back to the relations that they were copied from.

Those are mostly far smaller, and tell its types without a pass over its own rows.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from typing import TypeAlias

from htmlql.engines.plans import is_scan
from htmlql.engines.relations import Relation, Relations
from htmlql.translator.datalog import RoundStep

_Column: TypeAlias = tuple[str, int]


def origins(
    steps: Sequence[RoundStep], predicate: str, relations: Relations
) -> dict[int, list[tuple[Relation, int]]]:
    """`Relation.origins` for a predicate of these steps, among the relations that they do not derive."""
    copied: defaultdict[_Column, list[_Column | None]] = defaultdict(list)
    for step in steps:
        for head, body, _ in step.clauses:
            for number, term in enumerate(head.arguments):
                binding = [each for each in body if term in each.arguments[each.inputs :]]
                # A constant or a function's value comes from no column.
                is_copied = len(binding) == 1 and is_scan(binding[0])
                origin = (binding[0].predicate, binding[0].arguments.index(term)) if is_copied else None
                copied[step.predicate, number].append(origin)

    def reached(start: _Column) -> list[_Column | None]:
        found: list[_Column | None] = [start]
        for column in found:
            found += [each for each in copied.get(column, ()) if each not in found] if column else ()
        return [each for each in found if each not in copied]

    traced = {number: reached((name, number)) for name, number in copied if name == predicate}
    return {
        number: list(
            {each for name, own in filter(None, columns) for each in relations[name].origins_of(own)}
        )
        for number, columns in traced.items()
        if None not in columns
    }
