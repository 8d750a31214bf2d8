"""A random directed graph, as CSV and as clingo's facts."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from pathlib import Path
from random import Random
from typing import TypeVar

_Node = TypeVar("_Node")


def write_graph(folder: Path, edges: int, nodes: int, seed: int) -> list[set[int]]:
    """Writes `edges.csv` and `edges.lp`. Returns each node's successors."""
    pairs = [divmod(number, nodes) for number in Random(seed).sample(range(nodes * nodes), edges)]
    folder.mkdir(parents=True)
    (folder / "edges.csv").write_text("From,To\n" + "".join(f"n{start},n{end}\n" for start, end in pairs))
    (folder / "edges.lp").write_text("".join(f"edge(n{start},n{end}).\n" for start, end in pairs))
    successors: list[set[int]] = [set() for _ in range(nodes)]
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
