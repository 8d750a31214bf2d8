"""Stored relations. They only grow, in batches, so that an engine can catch up from where it last looked."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cached_property
from itertools import chain, pairwise, starmap
from operator import lt
from types import NoneType
from typing import Any, Protocol, TypeAlias

from htmlql.engines.batches import Batch as Batch
from htmlql.engines.batches import Groups, cells_at, cells_in, sets_in, values_in
from htmlql.facts.regrouping.templates import Row
from htmlql.translator.datalog import RoundStep

_ROWS_WORTH_A_SET = 2
_FULL_ENOUGH = 4
"""With so many rows to a set, no other column is tried. Another is taken if its sets are so much fuller."""
WORTH_REGATHERING = 500
"""The rows that a round must have to be taken as a sample of those to come."""


class Relation:
    gathered: int | None = None
    """The column by which its next rows had best be `Groups`, if by any."""
    key: frozenset[int] = frozenset()
    """Columns in which no two rows agree, if any are known."""

    def __init__(self, rows: Batch = ()) -> None:
        self.batches: list[Batch] = []
        self._size = 0
        self._added: set[Row] = set()
        self.extend(rows)

    def extend(self, rows: Batch) -> Batch:
        """For rows that are known to be new."""
        if rows:
            self.batches.append(rows)
            self._size += len(rows)
        return rows

    def add(self, rows: Iterable[Row]) -> Batch:
        """Returns those that were new. It does not know of rows from `extend`, so do not mix the two."""
        fresh = [row for row in rows if row not in self._added]
        self._added.update(fresh)
        return self.extend(fresh)

    def column(self, number: int) -> Iterable[Any]:
        return chain.from_iterable(cells_in(batch, number) for batch in self.batches)

    def non_null_in(self, column: int) -> list[Any]:
        cells = self.column(column)
        return [cell for cell in cells if cell is not None] if NoneType in self.types_in(column) else [*cells]

    def is_unique(self, *columns: int) -> bool:
        """Whether no two rows agree in all of these."""
        if self.key and self.key.issubset(columns):
            return True
        if len(self.batches) == 1 and any(type(values_in(self.batches[0], n)) is range for n in columns):
            return True
        return len(set(zip(*map(self.column, columns), strict=True))) == len(self)

    def rises_in(self, column: int) -> bool:
        """Whether it holds places, each after that of the row before."""
        if len(self.batches) == 1 and type(values_in(self.batches[0], column)) is range:
            return True
        return self.types_in(column) <= {int} and all(starmap(lt, pairwise(self.column(column))))

    def types_in(self, column: int) -> set[type]:
        seen, types = self._types.get(column, (0, set()))
        types = types.union(*(map(type, values_in(batch, column)) for batch in self.batches[seen:]))
        self._types[column] = len(self.batches), types
        return types

    @cached_property
    def _types(self) -> dict[int, tuple[int, set[type]]]:
        """For each column: how many batches have been looked at, and the types found in them."""
        return {}

    def __iter__(self) -> Iterator[Row]:
        return chain.from_iterable(self.batches)

    def __len__(self) -> int:
        return self._size

    def __contains__(self, row: object) -> bool:
        return any(row in batch for batch in self.batches)


class GroupedRelation(Relation):
    """For a recursion, whose new rows are then found by subtracting sets.

    The sets are of the given column, unless those of another turn out much fuller. While a round has only a
    row or two for each set, as along a chain, plain rows are quicker.
    """

    def __init__(self, column: int, width: int) -> None:
        super().__init__()
        self.gathered = self._column = column
        self._width = width
        self._known: defaultdict[Row, set[Any]] = defaultdict(set)
        self._size_at_review = 0

    def add(self, rows: Iterable[Row]) -> Batch:
        fresh = self.extend(self._add_sets(rows) if isinstance(rows, Groups) else self._add_rows(rows))
        # Counting the sets that rows would go into takes a pass, so it waits until the relation has grown.
        is_due = len(self) > self._size_at_review * 1.5
        if fresh and (is_due or isinstance(fresh, Groups)):
            fullness = self._fullness(fresh, self._column)
            if is_due:
                self._size_at_review = len(self)
                if fullness < _FULL_ENOUGH and len(fresh) >= WORTH_REGATHERING:
                    fullness = self._regather(fresh, fullness)
            self.gathered = self._column if fullness >= _ROWS_WORTH_A_SET else None
        return fresh

    def _others(self, column: int) -> list[int]:
        return [each for each in range(self._width) if each != column]

    def _fullness(self, rows: Batch, column: int) -> float:
        """The mean size of the sets that these rows make in a column."""
        if isinstance(rows, Groups) and rows.column == column:
            return len(rows) / len(rows.sets)
        return len(rows) / len(set(map(cells_at(self._others(column)), rows)))

    def _regather(self, sample: Batch, fullness: float) -> float:
        """Changes to a column with much fuller sets, if there is one. Returns how full its sets now are."""
        others = [(self._fullness(sample, column), column) for column in self._others(self._column)]
        best, column = max(others, default=(0, 0))
        if best < _FULL_ENOUGH * fullness:
            return fullness
        known = Groups(self._known, self._column)
        self._known, self._column = defaultdict(set, sets_in(known, column, self._others(column))), column
        return best

    def _add_sets(self, rows: Groups) -> Batch:
        fresh, sets = {}, self._known
        for key, values in sets_in(rows, self._column, self._others(self._column)).items():
            known = sets[key]
            if new := values - known:
                known |= new
                fresh[key] = new
        return Groups(fresh, self._column)

    def _add_rows(self, rows: Iterable[Row]) -> Batch:
        fresh, column, sets = [], self._column, self._known
        key_of = cells_at(self._others(column))
        for row in rows:
            known = sets[key_of(row)]
            if row[column] not in known:
                known.add(row[column])
                fresh.append(row)
        return fresh

    def whole(self) -> Relation:
        """Once it is complete: the same rows in one batch."""
        return Relation(Groups(self._known, self._column))


class DeferredRelation(Relation):
    """Complete, but worked out only if it is read."""

    def __init__(self, rows: Callable[[], Batch], size: int | None = None) -> None:
        self._rows = rows
        self._known_size = size

    @cached_property
    def batches(self) -> list[Batch]:  # type: ignore[override]
        return [self._rows()]

    def __len__(self) -> int:
        return len(self.batches[0]) if self._known_size is None else self._known_size


Relations: TypeAlias = Mapping[str, Relation]


class Engine(Protocol):
    """Evaluates clauses over stored relations. Rounds, fetching and regrouping are the driver's."""

    def derive(self, step: RoundStep, deltas: Mapping[str, Batch], is_first: bool, facts_left: int) -> Batch:
        """The distinct rows of a step's clauses that use at least one row of a delta.

        `deltas` has every relation that grows in this stratum. A clause that uses none is evaluated in the
        first round only. May raise `TooManyFacts` past `facts_left` rows.
        """

    def end_stratum(self) -> None:
        """Lets go of what served only the steps so far."""
