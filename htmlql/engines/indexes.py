"""Hash indexes over stored relations, each brought up to date by the batches that it has not seen."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from itertools import repeat
from operator import itemgetter
from typing import Any

from htmlql.engines.batches import Batch, Zipped, selected, sets_in
from htmlql.engines.relations import Relation
from htmlql.facts.model.equality import join_keys
from htmlql.facts.model.objects import Object
from htmlql.facts.regrouping.templates import Row


class Index:
    def __init__(
        self,
        relation: Relation,
        key: Callable[[Row], Hashable],
        loose: Callable[[Row], Object] | None = None,
        columns: Sequence[int] | None = None,
    ) -> None:
        """With `loose`, a row stands under `(key, k)` for each of the `join_keys` of what that gives.

        `columns` are all that the key reads, if they are known.
        """
        self.table: defaultdict[Hashable, Any] = defaultdict(list)
        self._relation = relation
        self._key = key
        self._loose = loose
        self._columns = columns
        self._uncopied: list[Hashable] = []
        """The keys under which a whole batch stands, and not a list that rows can be added to."""
        self._seen = 0

    def refresh(self) -> None:
        table, key, loose = self.table, self._key, self._loose
        for batch in self._relation.batches[self._seen :]:
            # All the rows of a data file have its address, and so can stand under it as they are.
            is_uniform = self._columns and type(batch) is Zipped and batch.agrees_in(self._columns)
            if is_uniform and (shared := key(next(iter(batch)))) not in table:
                table[shared] = batch
                self._uncopied.append(shared)
                continue
            while self._uncopied:
                shared = self._uncopied.pop()
                table[shared] = list(table[shared])
            if loose is None:
                for row in batch:
                    table[key(row)].append(row)
                continue
            for row in batch:
                for loose_key in join_keys(loose(row)):
                    table[key(row), loose_key].append(row)
        self._seen = len(self._relation.batches)


class Keys:
    """An index without its rows, for a literal that only asks whether there is one."""

    def __init__(self, relation: Relation, key: Callable[[Row], Hashable]) -> None:
        self.table: set[Hashable] = set()
        self._relation = relation
        self._key = key
        self._seen = 0

    def refresh(self) -> None:
        for batch in self._relation.batches[self._seen :]:
            self.table.update(map(self._key, batch))
        self._seen = len(self._relation.batches)


class Selection:
    """The rows of a relation that have an atom's constants, so that no other row is indexed."""

    def __init__(self, relation: Relation, constants: Mapping[int, Any]) -> None:
        self.rows = Relation()
        self._relation = relation
        self._constants = constants
        self._seen = 0

    def refresh(self) -> None:
        for batch in self._relation.batches[self._seen :]:
            self.rows.extend(selected(batch, self._constants))
        self._seen = len(self._relation.batches)


class Grouping:
    """A relation with a set in one column: one row for each combination of the columns that are `kept`.

    The others hold None. The sets grow in place with the relation, so an `Index` of `grouped` stays true.
    """

    def __init__(self, relation: Relation, column: int, kept: Sequence[int], width: int) -> None:
        self.grouped = Relation()
        self._relation = relation
        self._column = column
        self._kept = kept
        self._width = width
        self._sets: dict[Row, set[Any]] = {}
        self._seen = 0

    def refresh(self) -> None:
        sets = self._sets
        for batch in self._relation.batches[self._seen :]:
            new = {}
            for key, values in sets_in(batch, self._column, self._kept).items():
                if key in sets:
                    sets[key] |= values
                else:
                    sets[key] = new[key] = values.copy()
            self.grouped.extend(self._rows(new))
        self._seen = len(self._relation.batches)

    def of(self, batch: Batch) -> Batch:
        """The same for one batch alone, such as a delta."""
        return self._rows(sets_in(batch, self._column, self._kept))

    def _rows(self, sets: Mapping[Row, set[Any]]) -> Batch:
        columns: list[Iterable[Any]] = [repeat(None)] * self._width
        for place, column in enumerate(self._kept):
            columns[column] = map(itemgetter(place), sets)
        columns[self._column] = sets.values()
        return list(zip(*columns, strict=False))
