"""A result with a head such as `{$A => {$B}}`, kept as a flat row for each inner member.

Other rules join with those rows, so its objects are built only if something takes them whole.
"""

from __future__ import annotations

from collections import defaultdict, deque
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import accumulate, chain, count, repeat
from typing import Any

from htmlql.driver.garbage_collection import patient_collector
from htmlql.driver.results import Answer
from htmlql.driver.unordered import unnested_predicate
from htmlql.engines.batches import Zipped, distinct_in
from htmlql.engines.relations import DeferredRelation, Relation
from htmlql.facts.model.equality import key_of
from htmlql.facts.model.objects import Number, Object, members
from htmlql.facts.regrouping.regroup import regroup
from htmlql.facts.regrouping.templates import Member, Nesting, Row


class NestedAnswer(Answer):
    @property
    def _nesting(self) -> Nesting:
        assert self.plan.nesting
        return self.plan.nesting

    @cached_property
    def _derived(self) -> Relation:
        """The distinct rows, in the order in which the rules found them."""
        if not self.plan.heads:
            return self._by_round()
        return self._distinct_rows() if self.found_in_order is None else self.found_in_order

    @cached_property
    def value(self) -> Object:
        with patient_collector():
            return regroup([(Member((), self._nesting.template()), self._derived)], self._calls)

    @cached_property
    def _rows(self) -> Relation:
        return Relation(list(zip(members(self.value))))

    def finish(self, unordered: Relation | None = None) -> Iterator[tuple[str, Relation]]:
        plan, width, self._unordered = self.plan, self._nesting.width, unordered
        yield from self._views(None)
        ranked = DeferredRelation(self._ranked, self._needs())
        ranked.key = frozenset(range(width))
        rows = unordered if plan.heads else self._relations[plan.views["growing"]].whole()
        if rows is not None and _survive_grouping(rows, self._nesting):
            ranked.origins = {column: rows.origins_of(column) for column in range(width)}
        else:
            rows = DeferredRelation(lambda: Zipped([list(ranked.column(n)) for n in range(width)]), [ranked])
        yield unnested_predicate(plan), rows
        if "unnested_in_order" in plan.views:
            yield plan.views["unnested_in_order"], ranked

    def _ranked(self) -> Zipped:
        if _survive_grouping(self._derived, self._nesting):
            return by_group(self._derived, self._nesting)
        return by_group(unnested(members(self.value), self._nesting), self._nesting)


def _survive_grouping(rows: Relation, nesting: Nesting) -> bool:
    """A set drops a null and merges lists of one name. As attributes, `7` and `"7"` become one."""
    if not all(rows.types_in(column) <= {str, Number} for column in range(nesting.width)):
        return False
    attributes = nesting.key_columns if nesting.outer.kind == "pair" else []
    return all(rows.types_in(column) == {str} or _stay_apart(rows, column) for column in attributes)


def _stay_apart(rows: Relation, column: int) -> bool:
    keys = set().union(*(distinct_in(batch, column) for batch in rows.batches))
    return len(set(map(key_of, keys))) == len(keys)


def unnested(groups: Iterable[Object], nesting: Nesting) -> Relation:
    """A row for each inner member of these finished members."""
    rows: list[Row] = []
    for cells in map(nesting.outer.split, groups):
        before, (inner, *after) = cells[: nesting.column], cells[nesting.column :]
        rows += [(*before, *nesting.inner.split(member), *after) for member in inner]
    return Relation(rows)


def by_group(rows: Relation, nesting: Nesting, first_rank: int = 0) -> Zipped:
    """The rows with those of each set together. Each ends in the rank of its set's first row, and its own."""
    columns = [list(rows.column(column)) for column in range(nesting.width)]
    keys: list[Any] = [columns[column] for column in nesting.key_columns] or [[None] * len(rows)]
    groups: defaultdict[Any, list[int]] = defaultdict(list)
    lists = map(groups.__getitem__, keys[0] if len(keys) == 1 else zip(*keys, strict=True))
    deque(map(list.append, lists, count()), maxlen=0)
    order, sizes = list(chain.from_iterable(groups.values())), list(map(len, groups.values()))
    starts = chain.from_iterable(map(repeat, accumulate(sizes, initial=first_rank), sizes))
    columns = [list(map(column.__getitem__, order)) for column in columns]
    return Zipped([*columns, list(starts), range(first_rank, first_rank + len(order))])
