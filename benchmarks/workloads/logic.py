"""Joins, negation and recursion on a random graph, where the engine does all the work."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import partial
from random import Random
from typing import NamedTuple

from htmlql.benchmarks.checks import rows_are
from htmlql.benchmarks.generated.graph import Edges, random_edges, reachable, tree_edges, write_graph
from htmlql.benchmarks.plan import Ground, Trial, Workload, bytes_in, command, ours, peer, small_trial
from htmlql.benchmarks.targets import faster_than

_Graph = list[set[int]]
_EDGES = "edge : {{From => $A, To => $B}} :- $U : {{From => $A, To => $B}}.\n"
_COUNT = "\nout : {{Pairs => count($A)}} :- pair : {{From => $A}}."
_TWO_STEPS = "pair : {{From => $A, To => $C}} :- edge : {{From => $A, To => $B}, {From => $B, To => $C}}"
_FEW_EDGES = 40


class Problem(NamedTuple):
    """Counting the tuples of a relation, in each language."""

    rules: str
    clingo: str
    sql: str
    tuples: Callable[[_Graph], int]
    """The truth."""
    shape: Callable[[int, int, Random], Edges]
    degree: int

    def trial(self, ground: Ground, edges: int, *, is_small: bool = False) -> Trial:
        pairs = self.shape(self.degree, edges, Random(ground.seed))
        name = f"{self.shape.__name__}-{self.degree}-{edges}"
        folder, graph = ground.made(name, partial(write_graph, pairs=pairs))
        check = rows_are([{"Pairs": self.tuples(graph)}])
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

    def target(self, name: str, about: str, edges: int) -> Workload:
        def trials(ground: Ground) -> Iterator[Trial]:
            yield self.trial(ground, ground.scaled(edges, least=16))

        return Workload(name, "programs", about, trials, [faster_than("clingo", 1)])


def _edge(start: str, end: str, result: str = "edge") -> str:
    return f"{result} : {{{{From => ${start}, To => ${end}}}}}"


def _pair(start: str, end: str) -> str:
    return _edge(start, end, "pair")


def _step(graph: _Graph, nodes: set[int]) -> set[int]:
    return {end for node in nodes for end in graph[node]}


def _same_generation(tree: _Graph) -> int:
    level, pairs = {0}, 0
    while level := _step(tree, level):
        pairs += len(level) * (len(level) - 1)
    return pairs


_JOIN = Problem(
    _TWO_STEPS + ".",
    "pair(A,C) :- edge(A,B), edge(B,C).",
    "SELECT count(*) FROM (SELECT DISTINCT x.a, y.b FROM edge x JOIN edge y ON x.b = y.a)",
    lambda graph: sum(len(_step(graph, near)) for near in graph),
    random_edges,
    degree=8,
)
_NEGATION = Problem(
    _TWO_STEPS + ", not edge : {{From => $A, To => $C}}.",
    "pair(A,C) :- edge(A,B), edge(B,C), not edge(A,C).",
    "SELECT count(*) FROM (SELECT x.a, y.b FROM edge x JOIN edge y ON x.b = y.a EXCEPT FROM edge)",
    lambda graph: sum(len(_step(graph, near) - near) for near in graph),
    random_edges,
    degree=8,
)
CLOSURE = Problem(
    f"{_pair('A', 'B')} :- {_edge('A', 'B')}.\n{_pair('A', 'C')} :- {_pair('A', 'B')}, {_edge('B', 'C')}.",
    "pair(A,B) :- edge(A,B). pair(A,C) :- pair(A,B), edge(B,C).",
    "WITH RECURSIVE pair(a, b) AS "
    "(FROM edge UNION SELECT pair.a, edge.b FROM pair JOIN edge ON pair.b = edge.a) "
    "SELECT count(*) FROM pair",
    lambda graph: sum(len(reachable(node, graph.__getitem__)) for node in range(len(graph))),
    random_edges,
    degree=2,
)
_RIGHT_RECURSION = CLOSURE._replace(
    rules=f"{_pair('A', 'B')} :- {_edge('A', 'B')}.\n"
    f"{_pair('A', 'C')} :- {_edge('A', 'B')}, {_pair('B', 'C')}.",
    clingo="pair(A,B) :- edge(A,B). pair(A,C) :- edge(A,B), pair(B,C).",
    sql="WITH RECURSIVE pair(a, b) AS "
    "(FROM edge UNION SELECT edge.a, pair.b FROM edge JOIN pair ON edge.b = pair.a) "
    "SELECT count(*) FROM pair",
)
_TRIANGLES = Problem(
    "pair : {{From => $A, Over => $B, To => $C}} :- "
    f"{_edge('A', 'B')}, {_edge('B', 'C')}, {_edge('C', 'A')}.",
    "triangle(A,B,C) :- edge(A,B), edge(B,C), edge(C,A).",
    "SELECT count(*) FROM edge x JOIN edge y ON x.b = y.a JOIN edge z ON y.b = z.a AND z.b = x.a",
    lambda graph: sum(a in graph[c] for a, near in enumerate(graph) for b in near for c in graph[b]),
    random_edges,
    degree=30,
)
_SIBLING = f"{_pair('A', 'B')} :- {_edge('P', 'A')}, {_edge('P', 'B')}, $A != $B"
_SIBLING_SQL = "SELECT x.b, y.b FROM edge x JOIN edge y ON x.a = y.a AND x.b <> y.b"
_SIBLINGS = Problem(
    f"{_SIBLING}, not {_edge('A', 'B')}.",
    "pair(A,B) :- edge(P,A), edge(P,B), A != B, not edge(A,B).",
    f"SELECT count(*) FROM ({_SIBLING_SQL} EXCEPT FROM edge)",
    lambda tree: sum(len(children - {child} - tree[child]) for children in tree for child in children),
    tree_edges,
    degree=20,
)
_SAME_GENERATION = Problem(
    f"{_SIBLING}.\n{_pair('A', 'B')} :- {_edge('P', 'A')}, {_pair('P', 'Q')}, {_edge('Q', 'B')}.",
    "pair(A,B) :- edge(P,A), edge(P,B), A != B. pair(A,B) :- edge(P,A), pair(P,Q), edge(Q,B).",
    f"WITH RECURSIVE pair(a, b) AS ({_SIBLING_SQL} UNION "
    "SELECT x.b, y.b FROM pair JOIN edge x ON x.a = pair.a JOIN edge y ON y.a = pair.b) "
    "SELECT count(*) FROM pair",
    _same_generation,
    tree_edges,
    degree=3,
)

LOGIC = [
    Workload("join", "logic", "count the pairs of nodes two edges apart", partial(_JOIN.trials, 12_000)),
    Workload("negation", "logic", "the same, less those one edge apart", partial(_NEGATION.trials, 12_000)),
    Workload("closure", "logic", "count the transitive closure of a graph", partial(CLOSURE.trials, 1_200)),
]
PROGRAMS = [
    _TRIANGLES.target("triangles", "count the triangles of a graph", 30_000),
    _SIBLINGS.target("siblings", "count the siblings that no edge joins", 20_000),
    _SAME_GENERATION.target("same-generation", "count the pairs at one depth of a tree", 1_600),
    _RIGHT_RECURSION.target("right-recursion", "count a closure that recurses on the right", 2_300),
]
