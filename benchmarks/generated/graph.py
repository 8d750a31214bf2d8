"""Random directed graphs, as CSV and as clingo's facts."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from pathlib import Path
from random import Random
from typing import TypeAlias, TypeVar

_Node = TypeVar("_Node")
Edges: TypeAlias = list[tuple[int, int]]


def random_edges(degree: int, edges: int, rng: Random) -> Edges:
    nodes = max(edges // degree, 2 * degree)
    return [divmod(number, nodes) for number in rng.sample(range(nodes * nodes), min(edges, nodes * nodes))]


def tree_edges(children: int, edges: int, rng: Random) -> Edges:
    """From parent to child. A node has about so many `children`, or none."""
    return [(rng.randint(max(0, n // children - 10), (n - 1) // children), n) for n in range(1, edges + 1)]


def write_graph(folder: Path, pairs: Edges) -> list[set[int]]:
    """Writes `edges.csv` and `edges.lp`. Returns each node's successors."""
    folder.mkdir(parents=True)
    (folder / "edges.csv").write_text("From,To\n" + "".join(f"n{start},n{end}\n" for start, end in pairs))
    (folder / "edges.lp").write_text("".join(f"edge(n{start},n{end}).\n" for start, end in pairs))
    successors: list[set[int]] = [set() for _ in range(max(map(max, pairs)) + 1)]
    for start, end in pairs:
        successors[start].add(end)
    return successors


def reachable(start: _Node, successors: Callable[[_Node], Iterable[_Node]]) -> set[_Node]:
    """In one step or more."""
    found: set[_Node] = set()
    waiting = [start]
    while waiting:
        for node in successors(waiting.pop()):
            if node not in found:
                found.add(node)
                waiting.append(node)
    return found
