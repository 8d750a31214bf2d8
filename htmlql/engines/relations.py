"""Stored relations. They only grow, in batches, so that an engine can catch up from where it last looked."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cached_property
from itertools import chain
from operator import itemgetter
from typing import Any, Protocol, TypeAlias

from htmlql.engines.batches import Batch as Batch
from htmlql.engines.batches import Groups, cells_at, cells_in, sets_in, values_in
from htmlql.facts.regrouping.templates import Row
from htmlql.translator.datalog import RoundStep

_ROWS_WORTH_A_SET = 2


class Relation:
    gathered: int | None = None
    """The column by which its next rows had best be `Groups`, if by any."""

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

    def is_unique(self, column: int) -> bool:
        """Whether no two rows agree in it."""
        if len(self.batches) == 1 and type(values_in(self.batches[0], column)) is range:
            return True
        return len(set(self.column(column))) == len(self)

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

    While a round has only a row or two for each set, as along a chain, plain rows are quicker.
    """

    def __init__(self, column: int, width: int) -> None:
        super().__init__()
        self.gathered = self._column = column
        self._others = [each for each in range(width) if each != column]
        self._known: defaultdict[Row, set[Any]] = defaultdict(set)

    def add(self, rows: Iterable[Row]) -> Batch:
        fresh, sets = self._add_sets(rows) if isinstance(rows, Groups) else self._add_rows(rows)
        if fresh:
            self.gathered = self._column if len(fresh) >= _ROWS_WORTH_A_SET * sets else None
        return self.extend(fresh)

    def _add_sets(self, rows: Groups) -> tuple[Batch, int]:
        """Returns the new rows, and the number of sets that they went into. So does `_add_rows`."""
        fresh = {}
        for key, values in sets_in(rows, self._column, self._others).items():
            known = self._known[key]
            if new := values - known:
                known |= new
                fresh[key] = new
        return Groups(fresh, self._column), len(fresh)

    def _add_rows(self, rows: Iterable[Row]) -> tuple[Batch, int]:
        fresh, column, key_of, sets = [], self._column, cells_at(self._others), self._known
        for row in rows:
            known = sets[key_of(row)]
            if row[column] not in known:
                known.add(row[column])
                fresh.append(row)
        return fresh, len(set(map(itemgetter(*self._others), fresh))) if self._others else 1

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
