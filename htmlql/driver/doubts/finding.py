"""A doubt about some matches, its wording, and helpers for comparing matches by their columns."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from operator import itemgetter

from htmlql.facts.diagnostics import Code, Diagnostic
from htmlql.facts.predicates.calls import PLACE_BITS
from htmlql.facts.predicates.text_pages import TextPage, is_text_page
from htmlql.facts.regrouping.templates import Row
from htmlql.facts.tuples import NamedTuple
from htmlql.translator.syntax import Span
from htmlql.web.addresses import shown


class Finding(NamedTuple):
    code: Code
    span: Span
    message: str
    """The words that follow the count, as in `3 matches` `merged into an equal record`."""
    hint: str
    matches: int
    page: int = 0
    """The number of the first page that it is about, if there is one."""

    def diagnostic(self, page_numbers: Mapping[str, int]) -> Diagnostic:
        count = f"{self.matches:,} match{'es' * (self.matches > 1)}"
        address = next((address for address, number in page_numbers.items() if number == self.page), "")
        page = str(TextPage(address)) if is_text_page(address) else shown(address)
        message = f"{count} {self.message}{page and ', first on '}{page}"
        return self.span.diagnostic(self.code, message, self.hint)._replace(occurrences=self.matches)


def one_for_each_code(doubts: Iterable[Diagnostic]) -> Iterator[Diagnostic]:
    """The first of each kind, which also names the places of the others."""
    by_code: dict[Code, list[Diagnostic]] = {}
    for doubt in doubts:
        by_code.setdefault(doubt.code, []).append(doubt)
    for first, *others in by_code.values():
        elsewhere = list(dict.fromkeys(each.place for each in others if each.place != first.place))
        message = f"{first.message} (also at {', '.join(elsewhere)})" if elsewhere else first.message
        yield first._replace(message=message, occurrences=sum(each.occurrences for each in (first, *others)))


def page_of(place: object) -> int:
    """0 for a place that is in no page, such as a member's rank in a result."""
    return place >> PLACE_BITS if type(place) is int else 0


def first_page(rows: Iterable[Row], places: Sequence[int]) -> int:
    """The lowest page number in the columns `places`, or 0."""
    rows = list(rows)
    found = (place for column in places for place in map(itemgetter(column), rows) if type(place) is int)
    return min((place for place in found if place >> PLACE_BITS), default=0) >> PLACE_BITS


def cells(columns: Sequence[int]) -> Callable[[Row], Hashable]:
    return itemgetter(*columns) if columns else lambda row: ()


def distinct(columns: Sequence[int], rows: Iterable[Row]) -> int:
    return len(set(map(cells(columns), rows)))


def grouped(columns: Sequence[int], rows: Sequence[Row]) -> Iterable[list[Row]]:
    groups: dict[Hashable, list[Row]] = {}
    for key, row in zip(map(cells(columns), rows), rows, strict=True):
        groups.setdefault(key, []).append(row)
    return groups.values()
