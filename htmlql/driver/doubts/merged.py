"""`rows-merged`: equal records, or equal members of one list on a page, became one member of a set."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from functools import cache
from math import prod
from operator import itemgetter

from htmlql.driver.doubts.finding import Finding, cells, distinct, first_page, grouped, page_of
from htmlql.driver.doubts.survey import HeadMember, Survey, own_member, quoted
from htmlql.engines.plans import is_scan
from htmlql.engines.relations import Relations
from htmlql.facts.diagnostics import Code
from htmlql.facts.model.objects import List
from htmlql.facts.regrouping.templates import Row
from htmlql.translator import syntax
from htmlql.translator.datalog import Clause
from htmlql.translator.syntax import Group, Node, is_scalar, split_member
from htmlql.translator.unparse import unparse


class Merging:
    """One member of a set in the head that would lose a row of the page by merging."""

    def __init__(self, survey: Survey, member: HeadMember, names: list[str], holder: int | None) -> None:
        """`holder` is the column with the place of the page's list, or None if the member is a record."""
        self.is_outermost = member.holder is survey.rule.head
        self.is_record = holder is None
        self._member = member
        self._keys = member.keys if holder is None else [*member.keys, holder]
        self._values = survey.columns_of(member.own)
        self._places = survey.places_of(names)
        self._all_places = survey.places_of(survey.found_in(member.own))
        self._has_fields = holder is None and len(self._all_places) > 1

    def findings(self, rows: Sequence[Row]) -> Iterator[Finding]:
        sharing = cache(lambda columns: Counter(map(self._at(columns), rows)))
        merged: list[Row] = []
        count = 0
        for alike in grouped(self._keys, _perhaps_equal(self._keys, rows)):
            if len(alike) < 2 or not self._has_a_value(alike[0]):
                continue
            # Equal matches from the same places are one row of the page, reached twice.
            lost = distinct(self._places, alike) - 1
            if lost and not (self._has_fields and self._is_shown_twice(alike, sharing)):
                merged += alike
                count += lost
        if count:
            yield self.finding(count, first_page(merged, self._places))

    def is_ruled_out(self, clauses: Sequence[Clause], relations: Relations) -> bool:
        """Whether the places are all of one relation, in which no two rows have the same of these values."""
        cells = clauses[0].head.arguments
        places, keys = ({cells[column] for column in columns} for columns in (self._places, self._keys))
        return len(clauses) == 1 and any(
            relations[atom.predicate].is_unique(*(n for n, term in enumerate(atom.arguments) if term in keys))
            for atom in clauses[0].body
            if is_scan(atom) and places.issubset(atom.arguments)
        )

    def _has_a_value(self, row: Row) -> bool:
        return any(row[column] is not None for column in self._values)

    def across_batches(self, rows: Sequence[Row], is_new: Callable[[object], bool]) -> int:
        """How many records equal one of an earlier batch, and yet come from other cells."""
        count = 0
        for alike in grouped(self._keys, rows):
            if self._has_a_value(alike[0]):
                record = cells(self._keys)(alike[0])
                are_new = [is_new((record, places)) for places in set(map(cells(self._places), alike))]
                count += not is_new((record,)) and all(are_new)
        return count

    def _at(self, columns: tuple[int, ...]) -> Callable[[Row], Hashable]:
        """A row's places in these columns. With none, its page."""
        return itemgetter(*columns) if columns else lambda row: page_of(row[self._all_places[0]])

    def _is_shown_twice(
        self, alike: list[Row], sharing: Callable[[tuple[int, ...]], Counter[Hashable]]
    ) -> bool:
        """Whether these matches are one record that repeats a field, as a shop's card repeats its price.

        `sharing` counts all the matches by their places in the given columns.
        """
        sizes = {column: distinct([column], alike) for column in self._all_places}
        if prod(sizes.values()) > distinct(self._all_places, alike):
            return False  # Several fields move together, as those of a row do.
        if not all(page_of(alike[0][column]) for column, size in sizes.items() if size > 1):
            return False
        fixed = tuple([column for column, size in sizes.items() if size == 1])
        return sharing(fixed)[self._at(fixed)(alike[0])] == len(alike)

    def finding(self, count: int, page: int = 0) -> Finding:
        holder = self._member.holder
        assert isinstance(holder, Group)
        listing = quoted(unparse(syntax.Listing(holder.span, holder.members)))
        what = "an equal record" if self.is_record else "an equal member of the same list"
        return Finding(
            Code.ROWS_MERGED, holder.span, f"merged into {what}", f"{listing} keeps each", count, page
        )


def _perhaps_equal(columns: list[int], rows: Sequence[Row]) -> Sequence[Row]:
    """A quick filter for rows that may equal another. Of a list, only the last member is hashed."""
    marks: list[Iterable[object]] = []
    for column in columns:
        values = map(itemgetter(column), rows)
        is_list = isinstance(rows[0][column], List)
        marks.append(
            (each[-1:] if isinstance(each, List) else each for each in values) if is_list else values
        )
    hashes = list(map(hash, zip(*marks, strict=True)))
    sizes = Counter(hashes)
    return (
        []
        if len(sizes) == len(rows)
        else [row for row, key in zip(rows, hashes, strict=True) if sizes[key] > 1]
    )


def mergings(survey: Survey) -> Iterator[Merging]:
    """Watches for each member of a list on a page, each record taken whole, and each built from fields."""
    for member in survey.members:
        attributes, tail = split_member(member.node)
        fields = tail.members if isinstance(tail, Group) else (tail,)
        if attributes or not isinstance(member.holder, Group):
            continue
        if not all(is_scalar(split_member(field)[1]) for field in fields):
            continue  # It has an inner set or an aggregate, so its matches are meant to merge.
        names = [name for name in survey.found_in(member.own) if survey.places_of([name])]
        if len(names) == 1 and names[0] in survey.trace.holders:
            yield Merging(survey, member, names, survey.trace.holders[names[0]])
        elif (
            len(names) == 1 and isinstance(tail, syntax.Variable) and _takes_a_record(survey.paths[names[0]])
        ):
            yield Merging(survey, member, names, None)
        elif isinstance(tail, Group) and len(names) > 1 and not _joins_results(survey, names):
            # A link that stands twice, as in a menu and a footer, is one thing mentioned twice.
            names = [name for name in names if not _is_of_a_link(survey.paths[name])]
            yield Merging(survey, member, names, None)


def _joins_results(survey: Survey, names: list[str]) -> bool:
    paths = [survey.paths[name] for name in names]
    return len({own_member(path) for path in paths if isinstance(path[0], syntax.Reads)}) > 1


def _takes_a_record(path: tuple[Node, ...]) -> bool:
    """As in `($Row ~ {Name => $})`."""
    return isinstance(path[-2], syntax.Binding) and isinstance(path[-2].inner, Group)


def _is_of_a_link(path: tuple[Node, ...]) -> bool:
    return isinstance(path[-2], syntax.Anchored) and isinstance(path[-3], syntax.Anywhere | syntax.Follow)
