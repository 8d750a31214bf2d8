"""Which headings a node stands under."""

from __future__ import annotations

from htmlql.facts.reading.locators.oll.outline import Node, Outline

LEVELS = {f"h{level}": level for level in range(1, 7)}
_CONTENT = frozenset({"li", "p", "tr"})


def headings_over(outline: Outline) -> dict[Node, tuple[Node, ...]]:
    """For each node, the headings whose sections hold it, highest first.

    A section ends at the next heading of its level or a higher one. It also ends with the element
    that holds both the heading and its first item, paragraph or row.
    """
    found: dict[Node, tuple[Node, ...]] = {}
    opened: tuple[Node, ...] = ()
    ends: dict[Node, int] = {}
    for node in outline.nodes:
        if any(ends.get(each, node.rank) < node.rank for each in opened):
            opened = tuple(each for each in opened if ends.get(each, node.rank) >= node.rank)
        if node.tag in LEVELS:
            opened = tuple(each for each in opened if LEVELS[each.tag] < LEVELS[node.tag])
        found[node] = opened[:-1] if opened and opened[-1].holds(node) else opened
        if node.tag in LEVELS:
            opened += (node,)
        elif node.tag in _CONTENT:
            for heading in (each for each in found[node] if each not in ends):
                ends[heading] = next(outer for outer in heading.ancestors() if outer.holds(node)).end
    return found
