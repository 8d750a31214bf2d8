"""The flat rows through which later rules read a recursion with a head such as `{$A => {$B}}`."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from itertools import chain, repeat
from operator import itemgetter
from typing import Any

from htmlql.driver.unordered import unnested_predicate
from htmlql.engines.batches import Zipped, distinct_in
from htmlql.engines.relations import DeferredRelation, Relation
from htmlql.facts.model.equality import key_of
from htmlql.facts.model.objects import Number, Object, members
from htmlql.facts.regrouping.templates import Nesting
from htmlql.translator.datalog import ResultPlan


def unnested_views(
    plan: ResultPlan, growing: Relation, value: Callable[[], Object]
) -> Iterator[tuple[str, Relation]]:
    """The `value` is built only if a rule needs the order, or grouping changes the rows that were derived."""
    nesting = plan.nesting
    assert nesting
    ranked = DeferredRelation(lambda: _unnested(members(value()), nesting))
    ranked.key = frozenset(range(nesting.width))
    rows = growing.whole()
    if _survive_grouping(rows, nesting):
        ranked.origins = {column: rows.origins_of(column) for column in range(nesting.width)}
    else:
        rows = DeferredRelation(lambda: [row[: nesting.width] for row in ranked], [ranked])
    yield unnested_predicate(plan), rows
    if "unnested_in_order" in plan.views:
        yield plan.views["unnested_in_order"], ranked


def _survive_grouping(rows: Relation, nesting: Nesting) -> bool:
    """A set drops a null and merges lists of one name. As attributes, `7` and `"7"` become one."""
    if not all(rows.types_in(column) <= {str, Number} for column in range(nesting.width)):
        return False
    if nesting.outer.kind == "record" or rows.types_in(0) == {str}:
        return True
    keys = set().union(*(distinct_in(batch, 0) for batch in rows.batches))
    return len(set(map(key_of, keys))) == len(keys)


def _unnested(groups: Iterable[Object], nesting: Nesting) -> Zipped:
    """A row for each member of each set. It ends in the rank of the set, and then that of the row."""
    outer = list(map(nesting.outer.split, groups))
    sets = list(map(itemgetter(nesting.column), outer))

    def for_each_member(cells: Iterable[Any]) -> list[Any]:
        return list(chain.from_iterable(map(repeat, cells, map(len, sets))))

    inner = list(chain.from_iterable(sets))
    columns = [
        for_each_member(map(itemgetter(n), outer)) for n in range(nesting.outer.width) if n != nesting.column
    ]
    if nesting.inner.kind == "value":
        columns.insert(nesting.column, inner)
    else:
        cells = list(map(nesting.inner.split, inner))
        columns[nesting.column : nesting.column] = [
            list(map(itemgetter(n), cells)) for n in range(nesting.inner.width)
        ]
    return Zipped([*columns, for_each_member(range(len(sets))), range(len(inner))])
