"""`rows-dropped`: a few cards lack a field that the rule requires, and so are not in the answer."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence

from htmlql.driver.doubts.survey import Survey, quoted
from htmlql.driver.run import Run, complaint_about
from htmlql.facts.diagnostics import Code, Diagnostic
from htmlql.translator import syntax
from htmlql.translator.syntax import Group, Locator, Node, names_in, text_constant, walk
from htmlql.translator.unparse import unparse

MATCHES_FOR_EACH = 3
"""With fewer matches than this for each record that lacks it, a field is a filter, such as a badge."""


def dropped_cards(run: Run, match_counts: Mapping[Survey, int]) -> Iterator[Diagnostic]:
    """Finds the pattern for each warning of `incomplete_cards`, which has only the two selectors."""
    for survey, matches in match_counts.items():
        rules = [each.rule for each in match_counts if each.rule.name == survey.rule.name]
        for card, inner in _cards_in(survey.rule):
            for field in required_fields(survey, inner):
                if not _selector(field) or any(_does_without(rule, card, field) for rule in rules):
                    continue
                key = Code.ROWS_DROPPED, _selector(field), card
                pages = [(each, own) for each, own in run.pages.warnings.items() if each[:3] == key]
                count = sum(each.occurrences * len(addresses) for each, addresses in pages)
                if 0 < count * MATCHES_FOR_EACH <= matches:
                    addresses = [address for _, own in pages for address in own]
                    yield left_out(count, f"of {quoted(card)}", {field: _selector(field)}, addresses)


def left_out(count: int, records: str, fields: Mapping[Node, str], addresses: Sequence[str]) -> Diagnostic:
    """`fields` has the patterns that found nothing, each with its label or selector."""
    were = "was left out, since it has" if count == 1 else "were left out, since they have"
    message = f"{count:,} {records} {were} no {' or '.join(map(quoted, fields.values()))}"
    hint = f"{quoted(', '.join('?' + unparse(field) for field in fields))} keeps such a record, with null"
    doubt = next(iter(fields)).span.diagnostic(
        Code.ROWS_DROPPED, complaint_about(message, sorted(addresses)), hint
    )
    return doubt._replace(occurrences=count)


def required_fields(survey: Survey, record: Group) -> list[Node]:
    """The members that the head shows, if the rule means to take every such record."""
    tests = [
        each
        for each in survey.rule.conditions
        if not isinstance(each, syntax.OnPage) and each not in survey.bindings.assignments
    ]
    if not names_in(record).isdisjoint(survey.found_in(tests)) or any(map(_is_a_filter, walk(record))):
        return []
    shown = set(survey.found_in([survey.rule.head]))
    return [field for field in record.members if names_in(field) & shown]


def _is_a_filter(node: Node) -> bool:
    """As in `css(".stock") => /In stock/`, `css(".new") => $` and `not css(".sold")`."""
    if isinstance(node, Group):
        return not all(map(names_in, node.members))
    return isinstance(node, syntax.Not) or (isinstance(node, syntax.Regex) and not node.groups)


def _cards_in(rule: syntax.Rule) -> Iterator[tuple[str, Group]]:
    for node in walk(rule):
        if isinstance(node, Locator) and _selector(node) and isinstance(node.inner, Group):
            yield _selector(node), node.inner


def _does_without(rule: syntax.Rule, card: str, field: Node) -> bool:
    """Whether this rule takes the same cards without the field, as one for prices in a sale would."""
    return any(
        selector == card and _selector(field) not in map(_selector, inner.members)
        for selector, inner in _cards_in(rule)
    )


def _selector(node: Node) -> str:
    return (isinstance(node, Locator) and node.kind == "css" and text_constant(node.arguments[0])) or ""
