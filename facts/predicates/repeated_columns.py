"""Notices that a pattern picked a cell by a heading that its row has twice."""

from __future__ import annotations

from collections.abc import Collection

from htmlql.facts.diagnostics import Code, Diagnostic
from htmlql.facts.model.objects import Attributed, Repeated
from htmlql.facts.predicates.tree import NO_PARENT, Tree


def repeated_columns(tree: Tree, matched: Collection[int], headings: Collection[str]) -> list[Diagnostic]:
    """`matched` are the nodes that variables took."""
    if not headings or not matched or Repeated not in set(map(type, tree.objects)):
        return []
    found = set()
    for node, heading in enumerate(tree.objects):
        if type(heading) is Repeated and heading in headings and heading not in found:
            cell = node
            while cell != NO_PARENT and not isinstance(tree.objects[cell], Attributed):
                cell = tree.parents[cell]
            if cell != NO_PARENT and any(inner in matched for inner in tree.inside(cell)):
                found.add(str(heading))
    # `driver/doubts` puts this in the query's own terms.
    return [Diagnostic(Code.COLUMN_REPEATED, heading) for heading in sorted(found)]
