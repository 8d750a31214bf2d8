"""`rows-multiplied`: a test on one field let every row through, since it was not tied to the row.

In `{*Name => $N, *Price => $P}, $P > 9` one price above 9 lets all the names through. The matches cannot show
that, since the other prices are not among them, so the page is looked at again.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import pairwise, permutations
from typing import TYPE_CHECKING

from htmlql.driver.doubts.finding import Finding, page_of
from htmlql.driver.doubts.multiplied import kept_together
from htmlql.driver.doubts.survey import Survey, quoted
from htmlql.facts.diagnostics import Code
from htmlql.facts.model.objects import Attributed, List, labels_of
from htmlql.facts.predicates.parts import objects_inside
from htmlql.facts.regrouping.templates import Row
from htmlql.translator import syntax
from htmlql.translator.syntax import Node, names_in
from htmlql.translator.unparse import unparse

if TYPE_CHECKING:
    from htmlql.driver.doubts.labels import Sample
    from htmlql.facts.reading.html.markup import Markup


class LooseTest:
    """Two members of a page's set: one gives the head its values, and the other only has to match."""

    def __init__(self, taken: Node, tested: Node, place: int) -> None:
        self._taken, self._tested, self._place = taken, tested, place

    def has_several_on_a_page(self, rows: Sequence[Row]) -> bool:
        places = {row[self._place] for row in rows}
        return len(set(map(page_of, places))) < len(places)

    def findings(self, matches: int, sample: Sample) -> Iterator[Finding]:
        if any(self._are_fields_of_rows(sample.only({address})) for address in sample.addresses):
            message = (
                f"passed if {quoted(unparse(self._tested))} held in any row of the page, not just their own"
            )
            hint = kept_together(self._taken, self._tested)
            yield Finding(Code.ROWS_MULTIPLIED, self._tested.span, message, hint, matches)

    def _are_fields_of_rows(self, page: Sample) -> bool:
        names = [_name_of(self._taken), _name_of(self._tested)]
        if isinstance(self._taken, syntax.Locator):
            return any(_take_turns(markup, *map(str, names)) for markup in page.markups)
        lists = (part for value in page.values for part in objects_inside(value) if isinstance(part, List))
        fields = (
            {n for each in row if isinstance(each, Attributed) for n in labels_of(each)} for row in lists
        )
        return sum(labels.issuperset(names) for labels in fields) > 1


def _take_turns(markup: Markup, taken: str, tested: str) -> bool:
    """Whether the tested elements stand among the taken ones, at most one to each, as fields of cards do."""
    found = ((each, css == tested) for css in (taken, tested) for each in markup.select(None, css))
    in_order = [is_tested for _, is_tested in sorted(found, key=lambda each: markup.rank(each[0]))]
    return sum(in_order) > 1 and not any(map(all, pairwise(in_order)))


def loose_tests(survey: Survey) -> Iterator[LooseTest]:
    shown = set(survey.found_in([survey.rule.head]))
    tests = [each for each in survey.rule.conditions if not isinstance(each, syntax.OnPage | syntax.Reads)]
    for condition in survey.rule.conditions:
        if not (isinstance(condition, syntax.OnPage) and isinstance(condition.pattern, syntax.Group)):
            continue
        for taken, tested in permutations(filter(_name_of, condition.pattern.members), 2):
            places = survey.places_of(names_in(taken) & shown)
            if not places or names_in(tested) & shown or type(taken) is not type(tested):
                continue
            is_a_test = not names_in(tested).isdisjoint(survey.found_in(tests)) or _has_a_fixed_value(tested)
            if is_a_test and _name_of(taken) != _name_of(tested) and not survey.are_joined(taken, tested):
                yield LooseTest(taken, tested, places[-1])


def _name_of(member: Node) -> str | None:
    """The label of `*Label => …`, or the selector of `css("…") => …`."""
    if isinstance(member, syntax.Locator) and member.kind == "css":
        name = member.arguments[0]
    elif isinstance(member, syntax.Anywhere) and isinstance(member.inner, syntax.Pair):
        name = member.inner.attribute
    else:
        return None
    return name.value if isinstance(name, syntax.Constant) and isinstance(name.value, str) else None


def _has_a_fixed_value(member: Node) -> bool:
    """As in `*Stock => yes` and `css(".stock") => /In stock/`."""
    assert isinstance(member, syntax.Locator | syntax.Anywhere)
    value = member.inner.value if isinstance(member.inner, syntax.Pair) else member.inner
    return isinstance(value, syntax.Constant | syntax.Regex)
