"""Two heads that do not give one record for each row of a page, though they seem to."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from math import prod

from htmlql.driver.doubts.finding import Finding, distinct, first_page, grouped
from htmlql.driver.doubts.survey import HeadMember, Survey, quoted
from htmlql.facts.diagnostics import Code
from htmlql.facts.regrouping.templates import Row
from htmlql.translator import syntax
from htmlql.translator.syntax import Group, Listing, is_scalar
from htmlql.translator.unparse import unparse


class LooseFields:
    """`rows-merged`: `{Name => $N, Price => $P}` lacks a record's braces, so each field drops repeats."""

    def __init__(self, head: Group, columns: list[int]) -> None:
        self._head, self._columns = head, columns

    def findings(self, rows: Sequence[Row]) -> Iterator[Finding]:
        sizes = [size for column in self._columns if (size := distinct([column], rows)) > 1]
        records = distinct(self._columns, rows)
        # Where every combination occurs, the fields were never rows.
        if len(sizes) > 1 and min(sizes) < records < prod(sizes):
            message = "lost a value that another row has too, so the fields no longer line up"
            hint = f"{quoted(f'[{unparse(self._head)}]')} gives a record for each"
            yield Finding(Code.ROWS_MERGED, self._head.span, message, hint, records - min(sizes))


class Doubling:
    """`rows-multiplied`: a list gets each card's record twice, since a selector matches twice in it."""

    def __init__(self, survey: Survey, member: HeadMember, places: dict[str, int]) -> None:
        self._survey, self._places = survey, places
        self._values = survey.columns_of(member.own)

    def findings(self, rows: Sequence[Row]) -> Iterator[Finding]:
        places = list(self._places.values())
        for place in places:
            count = distinct([place], rows)
            if not 1 < count < len(rows) / 1.5 or distinct([place, *self._values], rows) > count:
                continue
            cards = [card for card in grouped([place], rows) if len(card) > 1]
            # Most cards must double. A few may truly have two equal values, as an order has two equal lines.
            if len(cards) > count / 2 and distinct(places, rows) == len(rows):
                name = next(name for name, other in self._places.items() if distinct([other], cards[0]) > 1)
                locator = _locators(self._survey, name)[-1]
                message = f"repeated a record, since {quoted(unparse(locator))} finds the same ${name} again"
                hint = f"narrow the selector to one element, or write `first(${name})`"
                page = first_page(rows, places)
                yield Finding(Code.ROWS_MULTIPLIED, locator.span, message, hint, len(rows) - count, page)
                return


def misshapen_records(survey: Survey) -> Iterator[LooseFields | Doubling]:
    head = survey.rule.head
    if isinstance(head, Group):
        values = [
            field.value
            for field in head.members
            if isinstance(field, syntax.Pair)
            and isinstance(field.attribute, syntax.Constant)
            and is_scalar(field.value)
        ]
        if len(columns := survey.columns_of(values)) > 1:
            yield LooseFields(head, columns)
    for member in survey.members:
        if isinstance(member.holder, Listing) and isinstance(member.node, Group):
            names = [name for name in survey.found_in(member.own) if _locators(survey, name)]
            places = {name: found[-1] for name in names if (found := survey.places_of([name]))}
            if len(set(places.values())) > 1 and any(len(_locators(survey, name)) > 1 for name in places):
                yield Doubling(survey, member, places)


def _locators(survey: Survey, name: str) -> list[syntax.Locator]:
    return [node for node in survey.paths[name] if isinstance(node, syntax.Locator) and node.kind == "css"]
