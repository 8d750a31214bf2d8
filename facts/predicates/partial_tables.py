"""Notices that a pattern went through the rows of a table that has more rows than it shows."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator

from htmlql.facts.diagnostics import Diagnostic
from htmlql.facts.model.objects import Attributed
from htmlql.facts.predicates.parts import objects_inside
from htmlql.facts.predicates.tree import NO_PARENT, Tree
from htmlql.facts.reading.document import PartialTable


def doubts_of_tables_read(
    tree: Tree, matched: Collection[int], tables: Iterable[PartialTable]
) -> Iterator[Diagnostic]:
    """`matched` are the nodes that variables took. A pattern that looks up one row has what it came for."""
    reached = set()
    for node in matched:
        while node != NO_PARENT and node not in reached:
            reached.add(node)
            node = tree.parents[node]
    # A variable that takes the table, or a section around it, takes all of its rows.
    reached.update(*map(tree.inside, matched))
    taken = {id(tree.objects[node]) for node in reached}
    for table in tables:
        # Equal texts may be one object, so only a row and its fields tell which row was reached.
        rows = (
            any(id(part) in taken for part in objects_inside(row) if part is row or type(part) is Attributed)
            for row in table.rows
            if not isinstance(row, str)
        )
        if sum(rows) >= min(2, len(table.rows)):
            yield from table.doubts
