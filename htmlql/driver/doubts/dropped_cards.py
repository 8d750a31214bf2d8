"""`rows-dropped`: a few cards lack a field that the rule requires, and so are not in the answer."""

from __future__ import annotations

from collections.abc import Iterator, Mapping

from htmlql.driver.doubts.survey import Survey, quoted
from htmlql.driver.run import Run, complaint_about
from htmlql.facts.diagnostics import Code, Diagnostic
from htmlql.translator import syntax
from htmlql.translator.syntax import Group, Locator, Node, names_in, text_constant, walk
from htmlql.translator.unparse import unparse

_MATCHES_FOR_EACH = 3
"""With fewer matches than this for each card that lacks it, a field is a filter, such as a badge."""


def dropped_cards(run: Run, match_counts: Mapping[Survey, int]) -> Iterator[Diagnostic]:
    """Finds the pattern for each warning of `incomplete_cards`, which has only the two selectors."""
    for survey, matches in match_counts.items():
        for card, field in _required_fields(survey):
            key = Code.ROWS_DROPPED, _selector(field), _selector(card)
            pages = [(each, own) for each, own in run.pages.warnings.items() if each[:3] == key]
            count = sum(each.occurrences * len(addresses) for each, addresses in pages)
            if 0 < count * _MATCHES_FOR_EACH <= matches:
                were = "was left out, since it has" if count == 1 else "were left out, since they have"
                message = f"{count:,} of {quoted(_selector(card))} {were} no {quoted(_selector(field))}"
                message = complaint_about(message, sorted(address for _, own in pages for address in own))
                hint = f"{quoted('?' + unparse(field))} keeps such a record, with null"
                yield field.span.diagnostic(Code.ROWS_DROPPED, message, hint)._replace(occurrences=count)


def _required_fields(survey: Survey) -> Iterator[tuple[Locator, Locator]]:
    """Each card with each of its fields that the head shows, if the rule means to take every card."""
    rule = survey.rule
    tests = [
        each
        for each in rule.conditions
        if not isinstance(each, syntax.OnPage) and each not in survey.bindings.assignments
    ]
    shown, tested = set(survey.found_in([rule.head])), survey.found_in(tests)
    for card in walk(rule):
        if not (isinstance(card, Locator) and _selector(card) and isinstance(card.inner, Group)):
            continue
        if names_in(card).isdisjoint(tested) and not any(map(_is_a_filter, walk(card.inner))):
            for field in card.inner.members:
                if isinstance(field, Locator) and _selector(field) and names_in(field) & shown:
                    yield card, field


def _is_a_filter(node: Node) -> bool:
    """As in `css(".stock") => /In stock/`, `css(".new") => $` and `not css(".sold")`."""
    if isinstance(node, Group):
        return not all(map(names_in, node.members))
    return isinstance(node, syntax.Not | syntax.Regex)


def _selector(locator: Locator) -> str:
    return (locator.kind == "css" and text_constant(locator.arguments[0])) or ""
