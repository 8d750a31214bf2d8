"""Stored relations. They only grow, in batches, so that an engine can catch up from where it last looked."""

from __future__ import annotations

from collections import ChainMap
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from itertools import chain, filterfalse, pairwise, starmap
from operator import lt
from types import NoneType
from typing import Any, Protocol, TypeAlias

from htmlql.engines.batches import Batch as Batch
from htmlql.engines.batches import cells_in, values_in
from htmlql.facts.model.objects import Number
from htmlql.facts.model.records import types_of
from htmlql.facts.regrouping.templates import Row
from htmlql.translator.datalog import RoundStep


class Relation:
    gathered: int | None = None
    """The column by which its next rows had best be `Groups`, if by any."""
    key: frozenset[int] = frozenset()
    """Columns in which no two rows agree, if any are known."""
    origins: Mapping[int, Sequence[tuple[Relation, int]]] = {}
    """For a column that only holds values of other relations: their columns, which have no origins."""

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
        fresh = list(filterfalse(self._added.__contains__, rows))
        self._added.update(fresh)
        return self.extend(fresh)

    def column(self, number: int) -> Iterable[Any]:
        return chain.from_iterable(cells_in(batch, number) for batch in self.batches)

    def non_null_in(self, column: int) -> list[Any]:
        cells = self.column(column)
        return [cell for cell in cells if cell is not None] if NoneType in self.types_in(column) else [*cells]

    def is_unique(self, *columns: int) -> bool:
        """True only if no two rows agree in all of these."""
        if self.key and self.key.issubset(columns):
            return True
        if any(map(self._counts_up_in, columns)):
            return True
        return len(set(map(hash, zip(*map(self.column, columns), strict=True)))) == len(self)

    def rises_in(self, column: int) -> bool:
        """Whether it holds places, each after that of the row before."""
        if self._counts_up_in(column):
            return True
        return self.types_in(column) <= {int} and all(starmap(lt, pairwise(self.column(column))))

    def _counts_up_in(self, column: int) -> bool:
        """As the places in the records of data files do, which takes no look at each row."""
        runs: list[Any] = [values_in(batch, column) for batch in self.batches]
        return all(type(run) is range for run in runs) and all(a[-1] < b[0] for a, b in pairwise(runs))

    def whole(self) -> Relation:
        """Once it is complete: the same rows in the form that is quickest to read."""
        return self

    def origins_of(self, column: int) -> Sequence[tuple[Relation, int]]:
        """The `origins` of a column that is copied from this one."""
        return self.origins.get(column) or [(self, column)]

    def types_in(self, column: int) -> set[type]:
        inherited = set[type]().union(*(other.types_in(own) for other, own in self.origins.get(column, ())))
        if inherited in ({str}, {Number}, {int}) and self:
            return inherited
        seen, types = self._types.get(column, (0, set()))
        types = types.union(*(types_of(values_in(batch, column)) for batch in self.batches[seen:]))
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


class DeferredRelation(Relation):
    """Complete, but worked out only if it is read. `needs` are the relations that its `rows` read."""

    def __init__(self, rows: Callable[[], Batch], needs: Iterable[Relation] = (), size: int | None = None):
        self._rows = rows
        self._needs = [each for each in needs if isinstance(each, DeferredRelation)]
        self._known_size = size

    @cached_property
    def batches(self) -> list[Batch]:  # type: ignore[override]
        # What it needs is worked out first, by a loop, since a chain of results can be of any length.
        path = [self]
        while path[-1] is not self or self._waits_for():
            if needed := path[-1]._waits_for():
                path.append(needed[0])
            else:
                _ = path.pop().batches
        return [self._rows()]

    def _waits_for(self) -> list[DeferredRelation]:
        return [each for each in self._needs if not each.is_worked_out]

    @property
    def is_worked_out(self) -> bool:
        return "batches" in vars(self)

    def __len__(self) -> int:
        return len(self.batches[0]) if self._known_size is None else self._known_size


class RankedRelation(DeferredRelation):
    """A recursion's `members` in order, each with its rank. `ranked` does the same for only some of them.

    The rank follows the columns of the `key`.
    """

    def __init__(
        self, rows: Callable[[], Batch], members: Relation, ranked: Callable[[Batch], Batch]
    ) -> None:
        super().__init__(rows, size=len(members))
        self.members = members
        self.ranked = ranked

    def rises_in(self, column: int) -> bool:
        return column == len(self.key) or super().rises_in(column)

    def types_in(self, column: int) -> set[type]:
        return {int} if column == len(self.key) else self.members.types_in(column)


Relations: TypeAlias = Mapping[str, Relation]


def with_relation(relations: Relations, predicate: str, relation: Relation) -> Relations:
    return ChainMap({predicate: relation}, relations)  # type: ignore[arg-type]


class Engine(Protocol):
    """Evaluates clauses over stored relations. Rounds, fetching and regrouping are the driver's."""

    def derive(self, step: RoundStep, deltas: Mapping[str, Batch], is_first: bool, facts_left: int) -> Batch:
        """The distinct rows of a step's clauses that use at least one row of a delta.

        `deltas` has every relation that grows in this stratum. A clause that uses none is evaluated in the
        first round only. May raise `TooManyFacts` past `facts_left` rows.
        """

    def end_stratum(self) -> None:
        """Lets go of what served only the steps so far."""
