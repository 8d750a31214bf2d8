"""`field-never-found`: a `?` pattern on a page was null in every match."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence
from typing import TYPE_CHECKING

from htmlql.driver.doubts.survey import Survey, quoted
from htmlql.facts.diagnostics import Code, Diagnostic
from htmlql.facts.errors import did_you_mean
from htmlql.facts.model.notation import quote, show
from htmlql.translator import syntax
from htmlql.translator.passes.check_safety import bound_by, never_null, rested_on
from htmlql.translator.passes.pattern_shapes import label_of
from htmlql.translator.syntax import Anywhere, Group, Maybe, Node
from htmlql.translator.unparse import unparse

if TYPE_CHECKING:
    from htmlql.driver.doubts.labels import Sample

_FIELDS_NAMED = 4


def optional_fields(survey: Survey) -> Iterator[tuple[Maybe, int]]:
    """Each `?` whose value the head shows, with the column of its place."""
    rule, bindings = survey.rule, survey.bindings
    wanted = rested_on(syntax.names_in(rule.head), rule, bindings) - never_null(rule)
    for node in syntax.walk(rule):
        # A rule that tests for null, or falls back on another field, expects the field to be missing.
        is_test = isinstance(node, syntax.Comparison) and node not in bindings.assignments
        if is_test or (syntax.builtin_called(node) == "coalesce" and len(syntax.names_in(node)) > 1):
            wanted -= syntax.names_in(node)
    patterns = [condition.pattern for condition in rule.conditions if isinstance(condition, syntax.OnPage)]
    for maybe in (node for pattern in patterns for node in syntax.walk(pattern) if isinstance(node, Maybe)):
        if places := survey.places_of(bound_by(maybe.inner, or_null=False) & wanted):
            yield maybe, places[0]


def never_found(
    missing: Sequence[tuple[Maybe, int]], used: Collection[str], sample: Sample
) -> Iterator[Diagnostic]:
    """`missing` has each field with its rule's number of matches. `used` are the query's own labels."""
    inner = {node for maybe, _ in missing for node in syntax.walk(maybe.inner)}
    advised = [
        (maybe, matches, _advice(maybe, used, sample)) for maybe, matches in missing if maybe not in inner
    ]
    # One page may well lack a field, so a single match is a doubt only if there is advice.
    doubted = [(maybe, matches, advice) for maybe, matches, advice in advised if matches > 1 or advice]
    if not doubted:
        return
    first, matches, _ = doubted[0]
    named = [quoted(unparse(maybe)) for maybe, _, _ in doubted[:_FIELDS_NAMED]]
    message = f"{named[0]} is null in {'the only match' if matches == 1 else f'all {matches:,} matches'}"
    if len(doubted) > len(named):
        named.append(f"{len(doubted) - len(named)} more")
    if others := named[1:]:
        message += f", and so {'is' if len(doubted) == 2 else 'are'} {', '.join(others)}"
    hint = " ".join(advice for _, _, advice in doubted[:_FIELDS_NAMED] if advice)
    hint = hint or "`htmlql find PAGE TEXT` writes the pattern for a value that you can see"
    yield first.span.diagnostic(Code.FIELD_NEVER_FOUND, message, hint)._replace(occurrences=matches)


def _advice(maybe: Maybe, used: Collection[str], sample: Sample) -> str:
    from htmlql.driver.doubts.labels import near_labels

    pattern = maybe.inner.inner if isinstance(maybe.inner, Anywhere) else maybe.inner
    for field in _labelled(pattern):
        label = label_of(field) or ""
        known = sample.fields if isinstance(field, syntax.Pair) else sample.links
        if label in known:
            if field is maybe.inner:
                return (
                    f"{show(label)} is elsewhere on the page: did you mean {quoted('?*' + unparse(field))}?"
                )
        elif near := near_labels(label, known.difference(used)):
            return did_you_mean(near, show, lead=f"for {show(label)}, ")
        elif field is pattern and isinstance(field, syntax.Pair) and sample.located("near", label):
            located = quoted(f"?near({quote(label)}) => {unparse(field.value)}")
            return f"{show(label)} is no label there, only a wording: did you mean {located}?"
    return ""


def _labelled(pattern: Node) -> Iterator[Node]:
    """The fields and links that it looks for by a label, outermost first."""
    if label_of(pattern) and isinstance(pattern, syntax.Pair | syntax.Anchored):
        yield pattern
    if isinstance(pattern, syntax.Pair | Group | Anywhere | syntax.Either | syntax.Binding):
        for child in syntax.children(pattern):
            yield from _labelled(child)
