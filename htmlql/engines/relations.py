"""Stored relations. They only grow, in batches, so that an engine can catch up from where it last looked."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator, Mapping
from itertools import chain, repeat
from typing import Any, Protocol, TypeAlias

from htmlql.facts.regrouping.templates import Row
from htmlql.translator.datalog import RoundStep

Batch: TypeAlias = Collection[Row]


class Pairs:
    """A batch of two columns, as a set for each key. Recursion then unites whole sets instead of tuples."""

    def __init__(self, groups: Mapping[Any, set[Any]]) -> None:
        self.groups = groups
        self._size = sum(map(len, groups.values()))

    def __iter__(self) -> Iterator[Row]:
        return chain.from_iterable(zip(repeat(key), values) for key, values in self.groups.items())

    def __len__(self) -> int:
        return self._size

    def __contains__(self, row: Any) -> bool:
        return row[1] in self.groups.get(row[0], ())


class Relation:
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
        """Returns those that were new. A relation takes all of its rows this way, or none."""
        fresh = [row for row in rows if row not in self._added]
        self._added.update(fresh)
        return self.extend(fresh)

    def __iter__(self) -> Iterator[Row]:
        return chain.from_iterable(self.batches)

    def __len__(self) -> int:
        return self._size


class PairRelation(Relation):
    def __init__(self) -> None:
        super().__init__()
        self._known: dict[Any, set[Any]] = {}

    def add(self, rows: Iterable[Row]) -> Batch:
        if not isinstance(rows, Pairs):
            groups: dict[Any, set[Any]] = {}
            for key, value in rows:
                groups.setdefault(key, set()).add(value)
            rows = Pairs(groups)
        fresh = {}
        for key, values in rows.groups.items():
            known = self._known.setdefault(key, set())
            if new := values - known:
                known |= new
                fresh[key] = new
        return self.extend(Pairs(fresh))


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
