"""The relation of a recursion, which has to tell the new rows of each round from those that it has."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from itertools import filterfalse
from operator import itemgetter
from typing import Any

from htmlql.engines.batches import Batch, Groups, cells_at, sets_in
from htmlql.engines.origins import origins
from htmlql.engines.relations import Relation
from htmlql.facts.regrouping.templates import Row
from htmlql.translator.datalog import ResultPlan, RoundStep

_ROWS_WORTH_A_SET = 2
_FULL_ENOUGH = 4
"""With so many rows to a set, no other column is tried."""
ROWS_IN_A_SAMPLE = 200
"""A round with fewer new rows says too little about the rounds to come."""


class GrowingRelation(Relation):
    """Finds new rows by subtracting sets: of the given column, or while those are small, of another.

    At first, and while a round has about one row for each set, as along a chain, it keeps whole rows instead.
    """

    def __init__(self, column: int, width: int) -> None:
        super().__init__()
        self._given = self._column = column
        self._width = width
        self._known: defaultdict[Row, set[Any]] | set[Row] = set()
        self._size_at_review = 0

    def add(self, rows: Iterable[Row]) -> Batch:
        if isinstance(self._known, set):
            fresh: Batch = list(filterfalse(self._known.__contains__, rows))
            self._known.update(fresh)
        elif isinstance(rows, Groups):
            fresh = self._add_sets(rows, self._known)
        else:
            fresh = self._add_rows(rows, self._known)
        self.extend(fresh)
        # A review takes a pass over the rows, so it waits until they have doubled.
        if fresh and len(fresh) >= ROWS_IN_A_SAMPLE and len(self) >= 2 * self._size_at_review:
            self._size_at_review = len(self)
            self._review(fresh)
        elif fresh and isinstance(fresh, Groups) and len(fresh) < _ROWS_WORTH_A_SET * len(fresh.sets):
            self.gathered = None
        return fresh

    def whole(self) -> Relation:
        if isinstance(self._known, set):
            return self
        whole = Relation(Groups(self._known, self._column))
        whole.origins = {column: self.origins_of(column) for column in range(self._width)}
        return whole

    def _others(self, column: int) -> list[int]:
        return [each for each in range(self._width) if each != column]

    def _review(self, sample: Batch) -> None:
        column, fullness = self._given, self._fullness(sample, self._given)
        if fullness < _FULL_ENOUGH and self._width > 1:
            best, other = max((self._fullness(sample, each), each) for each in self._others(column))
            # Sets that are of some use already are given up only for much fuller ones.
            if best >= fullness * (_ROWS_WORTH_A_SET if fullness < _ROWS_WORTH_A_SET else _FULL_ENOUGH):
                column, fullness = other, best
        if fullness < _ROWS_WORTH_A_SET:
            self.gathered = None
            self._known = self._known if isinstance(self._known, set) else set(self)
            return
        if isinstance(self._known, set) or column != self._column:
            self._known = defaultdict(set, sets_in(iter(self), column, self._others(column)))
        self.gathered = self._column = column

    def _fullness(self, rows: Batch, column: int) -> float:
        """The mean size of the sets that these rows make in a column."""
        others = self._others(column)
        if not isinstance(rows, Groups):
            return len(rows) / (len(set(map(itemgetter(*others), rows))) if others else 1)
        if rows.column == column:
            return len(rows) / len(rows.sets)
        rest = [each for each in others if each != rows.column]
        return len(rows) / sum(map(len, sets_in(rows, rows.column, rest).values()))

    def _add_sets(self, rows: Groups, sets: defaultdict[Row, set[Any]]) -> Batch:
        fresh = {}
        for key, values in sets_in(rows, self._column, self._others(self._column)).items():
            known = sets[key]
            if new := values - known:
                known |= new
                fresh[key] = new
        return Groups(fresh, self._column)

    def _add_rows(self, rows: Iterable[Row], sets: defaultdict[Row, set[Any]]) -> Batch:
        fresh, column, key_of = [], self._column, cells_at(self._others(self._column))
        for row in rows:
            known = sets[key_of(row)]
            if row[column] not in known:
                known.add(row[column])
                fresh.append(row)
        return fresh


def start_growing(
    steps: Sequence[RoundStep], plans: Sequence[ResultPlan], relations: dict[str, Relation]
) -> None:
    """Gives a relation to each of a recursion's results whose members its clauses derive directly."""
    direct = {plan.views["growing"]: plan.layout.width for plan in plans if not plan.heads}
    for predicate, width in direct.items():
        relations[predicate] = GrowingRelation(_carried_column(steps, predicate), width)
    for step in steps:
        if (
            step.kind == "read"
            and len(direct) == len(plans)
            and (width := len(step.clauses[0].head.arguments))
        ):
            relations[step.predicate] = GrowingRelation(_carried_column(steps, step.predicate), width)
    for predicate in direct if len(direct) == len(plans) else ():
        relations[predicate].origins = origins(steps, predicate, relations)


def _carried_column(steps: Sequence[RoundStep], predicate: str) -> int:
    """The column of a recursive relation that most clauses hand on untouched, and so can hand on as a set."""
    clauses = [clause for step in steps if step.predicate == predicate for clause in step.clauses]
    growing = {step.predicate for step in steps}
    votes = Counter[int]()
    for head, body, _ in clauses:
        for column, term in enumerate(head.arguments):
            users = [atom for atom in body if term in atom.arguments and atom.predicate != "is_null"]
            if len(users) == 1 and users[0].predicate in growing:
                votes[column] += 1
    return max(reversed(range(len(clauses[0].head.arguments))), key=votes.__getitem__)
