"""Hash indexes over stored relations, each brought up to date by the batches that it has not seen."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from typing import Any

from htmlql.engines.relations import Batch, Pairs, Relation
from htmlql.facts.model.equality import join_keys
from htmlql.facts.model.objects import Number, Object
from htmlql.facts.regrouping.templates import Row


class Index:
    def __init__(
        self, relation: Relation, key: Callable[[Row], Hashable], loose: Callable[[Row], Object] | None
    ) -> None:
        """With `loose`, a row stands under `(key, k)` for each of the `join_keys` of what that gives."""
        self.table: dict[Hashable, list[Row]] = {}
        self._relation = relation
        self._key = key
        self._loose = loose
        self._seen = 0

    def refresh(self) -> None:
        table, key, loose = self.table, self._key, self._loose
        for batch in self._relation.batches[self._seen :]:
            for row in batch:
                if loose is None:
                    table.setdefault(key(row), []).append(row)
                else:
                    for loose_key in join_keys(loose(row)):
                        table.setdefault((key(row), loose_key), []).append(row)
        self._seen = len(self._relation.batches)


class Grouping:
    """A relation with one column gathered into a set, for each combination of the others."""

    def __init__(self, relation: Relation, column: int, interned: dict[Any, Any]) -> None:
        self.grouped = Relation()
        self._relation = relation
        self._column = column
        self._interned = interned
        self._seen = 0

    def refresh(self) -> None:
        for batch in self._relation.batches[self._seen :]:
            self.grouped.extend(self.of(batch))
        self._seen = len(self._relation.batches)

    def of(self, batch: Batch) -> Batch:
        column = self._column
        if isinstance(batch, Pairs) and column == 1:
            return batch.groups.items()
        groups: dict[Row, set[Any]] = {}
        for row in batch:
            # Sets compare one object with itself without calling Python, so equal numbers become one object.
            row = tuple(
                [self._interned.setdefault(cell, cell) if type(cell) is Number else cell for cell in row]
            )
            groups.setdefault(row[:column] + row[column + 1 :], set()).add(row[column])
        return [(*rest[:column], values, *rest[column:]) for rest, values in groups.items()]
