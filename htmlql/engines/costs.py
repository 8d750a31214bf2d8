"""Estimates the work of a plan's stage from the sizes of its relations."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from math import inf, prod

from htmlql.engines.batches import Groups
from htmlql.engines.census import Census
from htmlql.engines.plans import Stage, is_scan, is_sure_order
from htmlql.facts.tuples import NamedTuple
from htmlql.translator.datalog import Atom, Const, Term, Var, variables

# Costs, in turns of a Python loop.
_SET_MEMBER = 0.15
_STORING_A_ROW = 2.0
_INDEXING_A_ROW = 3.0
_LISTING_A_MEMBER = 0.5
_MAKING_A_SET = 8.0
_CALL = 4.0
SORTING_A_ROW = 10.0
_COMPARING_A_MEMBER = 0.6
_MOST_COMPARED = 500
"""In a larger set, a range index might skip most of the members."""


class Size(NamedTuple):
    rows: float
    distinct: Sequence[float]
    """In each column."""
    gathered: int | None = None
    set_size: float = 1
    """The mean size of a set, if the latest rows are `Groups` by the column that is `gathered`."""
    rounds: float = 1
    """How many rounds of a recursion share the cost of indexing it."""
    least_matches: float = 0
    """For each lookup. It is 1 where an earlier stage has kept only the keys that match."""


def size_of(atom: Atom, uses: Counter[Var], census: Census) -> Size:
    """Only the columns that are joined are counted. The others are taken to have no value twice."""
    relation = census.relations[atom.predicate]
    rows = max(1, len(relation))
    distinct = [
        max(1, len(census.of(atom.predicate, column).values()))
        if isinstance(term, Const) or (uses[term] > 1 and not term.is_node)
        else rows
        for column, term in enumerate(atom.arguments)
    ]
    last = relation.batches[-1] if relation.batches else None
    if last and isinstance(last, Groups):
        return Size(rows, distinct, last.column, len(last) / len(last.sets))
    return Size(rows, distinct)


def unread_in(stage: Stage, body: Sequence[Atom]) -> set[Var]:
    """The variables that occur only once, so that their values do not matter."""
    uses = Counter(var for atom in body for var in variables(atom.arguments))
    return {var for var, count in uses.items() if count == 1 and var not in stage.head}


def estimate(stage: Stage, body: Sequence[Atom], sizes: dict[Atom, Size]) -> tuple[float, Size]:
    """The work of a stage and the size of its result, if values are spread evenly and independently."""
    unread, gathered = unread_in(stage, body), stage.gathered
    known: set[Term] = set()
    distinct: dict[Term, float] = {}
    # `turns` is how often the innermost loop so far runs, and `members` the size of the gathered set.
    cost, turns, members = 0.0, 1.0, 1.0
    # How often the innermost loop starts, and what is known by then.
    starts, outside = 1.0, set[Term]()
    for index, atom in enumerate(body):
        if is_scan(atom):
            size = sizes[atom]
            columns = [
                (term, n) for term, n in zip(atom.arguments, size.distinct, strict=True) if term != gathered
            ]
            keys = [max(n, distinct.get(t, n)) for t, n in columns if t in known or isinstance(t, Const)]
            free = [n for term, n in columns if isinstance(term, Var) and term not in known | unread]
            matches = max(size.least_matches, size.rows / prod(keys))
            loops = min(max(1, matches), prod(free)) if free else min(1, matches)
            if gathered in atom.arguments:
                column = atom.arguments.index(gathered)
                if column == size.gathered:
                    loops = min(loops, max(1, matches / size.set_size))
                    cost += size.rows * _SET_MEMBER + size.rows / size.set_size * _STORING_A_ROW
                else:
                    sets = min(size.rows, prod(keys + free))
                    cost += (size.rows * _STORING_A_ROW + sets * _MAKING_A_SET) / size.rounds
                found = max(1, matches / loops)
                cost += turns * loops * min(members, found) * _SET_MEMBER
                members = members * min(1, found / size.distinct[column]) if gathered in known else found
            else:
                cost += size.rows * _INDEXING_A_ROW / size.rounds if keys else 0
                loops = matches if free else loops
            cost += turns
            starts, outside = (turns, known.copy()) if free else (starts, outside)
            turns *= loops
            distinct = dict(zip(atom.arguments, size.distinct, strict=True)) | distinct
        elif is_sure_order(atom) and gathered in atom.arguments:
            comparing = members * _COMPARING_A_MEMBER if members <= _MOST_COMPARED else inf
            is_needed = gathered in stage.head or any(
                gathered in each.arguments for each in body[index + 1 :]
            )
            cost += turns * (_MAKING_A_SET + comparing if is_needed else _CALL)
            members /= 2
        elif is_sure_order(atom):
            cost += turns
            turns /= 2
        elif gathered in atom.arguments:
            cost += turns * members * _SET_MEMBER
        elif atom.kind == "builtin" and atom.inputs < len(atom.arguments):
            given = prod(distinct.get(var, turns) for var in variables(atom.arguments[: atom.inputs]))
            distinct.setdefault(atom.arguments[-1], min(turns, given))
        cost += turns * (_CALL if atom.site else 1)
        known.update(atom.arguments)
    members = members if gathered in stage.head else 1
    key = [term for column, term in enumerate(stage.head) if column != stage.column]
    if stage.column is not None and gathered not in stage.head and outside.issuperset(variables(key)):
        cost += min(starts, turns) * _MAKING_A_SET + turns * _LISTING_A_MEMBER
    else:
        cost += turns * (_STORING_A_ROW + members * _SET_MEMBER)
    counts = [distinct.get(term, turns) for term in stage.head]
    return cost, Size(max(1, min(turns * members, prod(counts))), [max(1, n) for n in counts], stage.column)


def cost_as_written(head: tuple[Term, ...], body: Sequence[Atom], sizes: dict[Atom, Size]) -> float:
    return estimate(Stage(head, tuple(body)), body, sizes)[0]
