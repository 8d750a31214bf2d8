"""Joins, negation and recursion on a random graph, where the engine does all the work."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

from htmlql.benchmarks.checks import rows_are
from htmlql.benchmarks.generated.graph import reachable, write_graph
from htmlql.benchmarks.plan import Ground, Trial, Workload, bytes_in, command, ours, peer, small_trial

_Graph = list[set[int]]
_EDGES = "edge : {{From => $A, To => $B}} :- $U : {{From => $A, To => $B}}.\n"
_COUNT = "\nout : {{Pairs => count($A)}} :- pair : {{From => $A, To => $B}}."
_TWO_STEPS = "pair : {{From => $A, To => $C}} :- edge : {{From => $A, To => $B}, {From => $B, To => $C}}"
_FEW_EDGES = 40


class Problem(NamedTuple):
    """Counting the pairs of nodes in a relation, in each language."""

    rules: str
    clingo: str
    sql: str
    partners: Callable[[_Graph, int], set[int]]
    """The truth: the nodes that one node is paired with."""
    degree: int

    def trial(self, ground: Ground, edges: int, *, is_small: bool = False) -> Trial:
        nodes = max(edges // self.degree, 2 * self.degree)
        write = partial(write_graph, edges=min(edges, nodes * nodes), nodes=nodes, seed=ground.seed)
        folder, graph = ground.made(f"graph-{edges}-{nodes}", write)
        check = rows_are([{"Pairs": sum(len(self.partners(graph, node)) for node in range(nodes))}])
        file = folder / "edges.csv"
        arguments = command(_EDGES + self.rules + _COUNT, file)
        if is_small:
            return small_trial(edges, "edges", file, arguments, check)
        peers = [
            peer("clingo", [folder / "edges.lp", self.clingo], check),
            peer("duckdb", [file, self.sql], check),
        ]
        return Trial(edges, "edges", bytes_in(file), [*ours(arguments, check), *peers])

    def trials(self, edges: int, ground: Ground) -> Iterator[Trial]:
        yield self.trial(ground, ground.scaled(_FEW_EDGES, least=16), is_small=True)
        yield self.trial(ground, ground.scaled(edges, least=16))


def _two_steps(graph: _Graph, node: int) -> set[int]:
    return {end for middle in graph[node] for end in graph[middle]}


_JOIN = Problem(
    _TWO_STEPS + ".",
    "pair(A,C) :- edge(A,B), edge(B,C).",
    "SELECT count(*) FROM (SELECT DISTINCT x.a, y.b FROM edge x JOIN edge y ON x.b = y.a)",
    _two_steps,
    degree=8,
)
_NEGATION = Problem(
    _TWO_STEPS + ", not edge : {{From => $A, To => $C}}.",
    "pair(A,C) :- edge(A,B), edge(B,C), not edge(A,C).",
    "SELECT count(*) FROM (SELECT x.a, y.b FROM edge x JOIN edge y ON x.b = y.a EXCEPT FROM edge)",
    lambda graph, node: _two_steps(graph, node) - graph[node],
    degree=8,
)
CLOSURE = Problem(
    "pair : {{From => $A, To => $B}} :- edge : {{From => $A, To => $B}}.\n"
    "pair : {{From => $A, To => $C}} :- pair : {{From => $A, To => $B}}, edge : {{From => $B, To => $C}}.",
    "pair(A,B) :- edge(A,B). pair(A,C) :- pair(A,B), edge(B,C).",
    "WITH RECURSIVE pair(a, b) AS "
    "(FROM edge UNION SELECT pair.a, edge.b FROM pair JOIN edge ON pair.b = edge.a) "
    "SELECT count(*) FROM pair",
    lambda graph, node: reachable(node, graph.__getitem__),
    degree=2,
)

LOGIC = [
    Workload("join", "logic", "count the pairs of nodes two edges apart", partial(_JOIN.trials, 12_000)),
    Workload("negation", "logic", "the same, less those one edge apart", partial(_NEGATION.trials, 12_000)),
    Workload("closure", "logic", "count the transitive closure of a graph", partial(CLOSURE.trials, 1_200)),
]
