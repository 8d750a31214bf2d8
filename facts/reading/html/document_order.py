"""Putting a few nodes in document order, without numbering all the nodes before them."""

from __future__ import annotations

from collections.abc import Iterable

from htmlql.facts.reading.html.element import Element


def ranks_among(nodes: Iterable[Element]) -> dict[int, int]:
    """For each node's `mem_id`, how many of the others start before it."""
    positions: dict[int, int] = {}
    paths = {node.mem_id: _path(node, positions) for node in nodes}
    return {key: rank for rank, key in enumerate(sorted(paths, key=paths.__getitem__))}


def _path(node: Element, positions: dict[int, int]) -> list[int]:
    """From the root down to the node, the position of each among its siblings."""
    path = []
    step: Element | None = node
    while step is not None:
        if (key := step.mem_id) not in positions:
            position, earlier = 0, step.prev
            while earlier is not None:
                position, earlier = position + 1, earlier.prev
            positions[key] = position
        path.append(positions[key])
        step = step.parent
    return path[::-1]
