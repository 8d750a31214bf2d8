"""The forms that a batch of rows can take, beside any plain collection of tuples."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from itertools import chain, compress, islice, repeat
from operator import itemgetter
from typing import Any, TypeAlias

from htmlql.facts.regrouping.templates import Row

Batch: TypeAlias = Collection[Row]


class Groups:
    """A batch with one column gathered into a set for each combination of the others.

    With `column` 1, `{("a",): {1, 2}}` holds the rows `("a", 1)` and `("a", 2)`.
    Joins and recursion then unite, intersect and subtract whole sets instead of making a tuple for each row.
    """

    def __init__(self, sets: Mapping[Row, set[Any]], column: int) -> None:
        self.sets = sets
        self.column = column
        self._size = sum(map(len, sets.values()))

    def place_in_key(self, column: int) -> int:
        """A key of `sets` is a row without the gathered column."""
        return column - (column > self.column)

    def __iter__(self) -> Iterator[Row]:
        width = len(next(iter(self.sets), ())) + 1
        return zip(*[cells_in(self, column) for column in range(width)], strict=True)

    def __len__(self) -> int:
        return self._size

    def __contains__(self, row: Any) -> bool:
        return row[self.column] in self.sets.get(row[: self.column] + row[self.column + 1 :], ())


class Rearranged:
    """The rows of some batches with their columns in another order, without a copy."""

    def __init__(self, batches: Iterable[Batch], columns: Sequence[int]) -> None:
        self.batches = list(batches)
        self.columns = columns

    def __iter__(self) -> Iterator[Row]:
        rows = chain.from_iterable(self.batches)
        return rows if self.columns == sorted(self.columns) else map(itemgetter(*self.columns), rows)

    def __len__(self) -> int:
        return sum(map(len, self.batches))

    def __contains__(self, row: Any) -> bool:
        return row in iter(self)


class Zipped(Sequence[Row]):
    """Rows that stay in their columns, so that a loop which unpacks them makes no tuple for each."""

    def __init__(self, columns: Sequence[Sequence[Any]]) -> None:
        self.columns = columns

    def agrees_in(self, columns: Iterable[int]) -> bool:
        """Whether each of these columns has one value in all rows."""
        cells = map(self.columns.__getitem__, columns)
        return all(each and each[0] is each[-1] and each.count(each[0]) == len(each) for each in cells)

    def __iter__(self) -> Iterator[Row]:
        return zip(*self.columns, strict=True)

    def __len__(self) -> int:
        return len(self.columns[0])

    def __getitem__(self, index: Any) -> Any:
        cells = [column[index] for column in self.columns]
        return Zipped(cells) if isinstance(index, slice) else tuple(cells)


def values_in(batch: Batch, column: int) -> Iterable[Any]:
    """Each value of a column, at least once."""
    if isinstance(batch, Rearranged):
        parts = [values_in(each, batch.columns[column]) for each in batch.batches]
        return parts[0] if len(parts) == 1 else chain.from_iterable(parts)
    if not isinstance(batch, Groups):
        return batch.columns[column] if type(batch) is Zipped else map(itemgetter(column), batch)
    if column == batch.column:
        return chain.from_iterable(batch.sets.values())
    return map(itemgetter(batch.place_in_key(column)), batch.sets)


def distinct_in(batch: Batch, column: int) -> set[Any]:
    if isinstance(batch, Groups) and column == batch.column:
        return set().union(*batch.sets.values())
    return set(values_in(batch, column))


def cells_in(batch: Batch, column: int) -> Iterable[Any]:
    """A column's value in each row."""
    if isinstance(batch, Rearranged):
        return chain.from_iterable(cells_in(each, batch.columns[column]) for each in batch.batches)
    if isinstance(batch, Groups) and column != batch.column:
        return chain.from_iterable(map(repeat, values_in(batch, column), map(len, batch.sets.values())))
    return values_in(batch, column)


def selected(batch: Batch, constants: Mapping[int, Any]) -> Batch:
    """The rows with these values in these columns, found without a loop in Python. Sets stay whole."""
    for column, value in constants.items():
        passes = map({value}.__contains__, values_in(batch, column))
        if not isinstance(batch, Groups):
            batch = list(compress(batch, passes))
        elif column != batch.column:
            batch = Groups(dict(compress(batch.sets.items(), passes)), batch.column)
        else:
            batch = Groups({key: {value} for key, own in batch.sets.items() if value in own}, column)
    return batch


def sets_in(rows: Iterable[Row], column: int, kept: Sequence[int]) -> Mapping[Row, set[Any]]:
    """The values of one column, for each combination of those that are `kept`."""
    if isinstance(rows, Groups) and rows.column in kept:
        return _regathered(rows, column, kept)
    sets: defaultdict[Row, set[Any]] = defaultdict(set)
    if isinstance(rows, Groups) and rows.column == column:
        if all(len(key) == len(kept) for key in islice(rows.sets, 1)):
            return rows.sets
        key_of = cells_at([rows.place_in_key(each) for each in kept])
        for key, values in rows.sets.items():
            sets[key_of(key)] |= values
    elif len(kept) == 1:
        (other,) = kept
        for row in rows:
            sets[row[other]].add(row[column])
        return dict(zip(zip(sets), sets.values(), strict=True))
    else:
        key_of = cells_at(kept)
        for row in rows:
            sets[key_of(row)].add(row[column])
    return sets


def _regathered(groups: Groups, column: int, kept: Sequence[int]) -> dict[Row, set[Any]]:
    """Gathers by another column, without making a tuple for each row."""
    rest_of = cells_at([groups.place_in_key(each) for each in kept if each != groups.column])
    found: defaultdict[Row, defaultdict[Any, set[Any]]] = defaultdict(lambda: defaultdict(set))
    for key, values in groups.sets.items():
        sets, member = found[rest_of(key)], key[groups.place_in_key(column)]
        for value in values:
            sets[value].add(member)
    place = kept.index(groups.column)
    return {
        (*rest[:place], value, *rest[place:]): members
        for rest, sets in found.items()
        for value, members in sets.items()
    }


def cells_at(columns: Sequence[int]) -> Callable[[Row], Row]:
    """Like `itemgetter`, but it gives a tuple for one column or none too."""
    if len(columns) > 1:
        return itemgetter(*columns)
    return itemgetter(slice(columns[0], columns[0] + 1) if columns else slice(0))
