"""`rows-merged`: equal records, or equal members of one list on a page, became one member of a set."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from htmlql.driver.doubts.finding import Finding, distinct, first_page, grouped, page_of
from htmlql.driver.doubts.survey import HeadMember, Survey, own_member, quoted
from htmlql.facts.diagnostics import Code
from htmlql.facts.regrouping.templates import Row
from htmlql.translator import syntax
from htmlql.translator.passes.check_double_counting import is_scalar, split_member
from htmlql.translator.syntax import Group, Node
from htmlql.translator.unparse import unparse


class Merging:
    """One member of a set in the head that would lose a row of the page by merging."""

    def __init__(self, survey: Survey, member: HeadMember, names: list[str], holder: int | None) -> None:
        self.is_outermost = member.holder is survey.rule.head
        self.is_record = holder is None
        self._member = member
        self._keys = member.keys if holder is None else [*member.keys, holder]
        self._values = survey.columns_of(member.own)
        patterns: dict[Node, list[str]] = {}
        for name in names:
            patterns.setdefault(own_member(survey.paths[name]), []).append(name)
        self._places = survey.places_of(names)
        self._of_rows = [
            column for own in patterns.values() if len(own) > 1 for column in survey.places_of(own)
        ]

    def findings(self, rows: Sequence[Row]) -> Iterator[Finding]:
        if distinct(self._keys, rows) == len(rows):
            return
        merged = [
            alike
            for alike in grouped(self._keys, rows)
            if len(alike) > 1
            and distinct(self._places, alike) > 1
            and any(alike[0][column] is not None for column in self._values)
        ]
        if self.is_record and merged:
            lone = self._pages_with_one_record(rows)
            merged = [alike for alike in merged if not self._is_shown_twice(alike, lone)]
        if merged:
            count = sum(distinct(self._places, alike) - 1 for alike in merged)
            yield self.finding(count, first_page((row for alike in merged for row in alike), self._places))

    def finding(self, count: int, page: int = 0) -> Finding:
        holder = self._member.holder
        assert isinstance(holder, Group)
        listing = quoted(unparse(syntax.Listing(holder.span, holder.members)))
        what = "an equal record" if self.is_record else "an equal member of the same list"
        return Finding(
            Code.ROWS_MERGED, holder.span, f"merged into {what}", f"{listing} keeps each", count, page
        )

    def _pages_with_one_record(self, rows: Sequence[Row]) -> set[int]:
        pages: dict[int, list[Row]] = {}
        for row in rows:
            pages.setdefault(first_page([row], self._places), []).append(row)
        return {page for page, own in pages.items() if page and distinct(self._keys, own) == 1}

    def _is_shown_twice(self, alike: list[Row], lone: set[int]) -> bool:
        """The page is the record, and shows a field in two places, as shops do with a price."""
        pages = {tuple([page_of(row[column]) for column in self._places]) for row in alike}
        is_one_row = distinct(self._of_rows, alike) == 1
        return is_one_row and len(pages) == 1 and first_page(alike, self._places) in lone


def mergings(survey: Survey) -> Iterator[Merging]:
    for member in survey.members:
        attributes, tail = split_member(member.node)
        fields = tail.members if isinstance(tail, Group) else (tail,)
        if attributes or not isinstance(member.holder, Group):
            continue
        if not all(is_scalar(split_member(field)[1]) for field in fields):
            continue  # It groups, so merging is its purpose.
        names = [name for name in survey.found_in(member.own) if survey.places_of([name])]
        if len(names) == 1 and names[0] in survey.trace.holders:
            yield Merging(survey, member, names, survey.trace.holders[names[0]])
        elif isinstance(tail, Group) and len(names) > 1 and not _joins_results(survey, names):
            # A link that stands twice, as in a menu and a footer, is one thing mentioned twice.
            names = [name for name in names if not _is_of_a_link(survey.paths[name])]
            yield Merging(survey, member, names, None)


def _joins_results(survey: Survey, names: list[str]) -> bool:
    paths = [survey.paths[name] for name in names]
    return len({own_member(path) for path in paths if isinstance(path[0], syntax.Reads)}) > 1


def _is_of_a_link(path: tuple[Node, ...]) -> bool:
    return isinstance(path[-2], syntax.Anchored) and isinstance(path[-3], syntax.Anywhere | syntax.Follow)
