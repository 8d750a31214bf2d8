"""`field-never-found` for a `not`: with a misspelled or misplaced label, it excludes nothing."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from htmlql.driver.doubts.survey import quoted
from htmlql.facts.diagnostics import Code, Diagnostic
from htmlql.facts.errors import did_you_mean, nearest
from htmlql.facts.model.notation import show
from htmlql.facts.model.objects import labels_of, members
from htmlql.translator import syntax
from htmlql.translator.passes.pattern_shapes import label_of
from htmlql.translator.syntax import Anchored, Group, Node, Not, OnPage, Pair, Rule
from htmlql.translator.unparse import unparse

if TYPE_CHECKING:
    from htmlql.driver.doubts.labels import Sample

# Stricter than the hint for an empty answer, since a label under `not` may rightly be on no page.
_LIKENESS = 0.82


def idle_negations(rule: Rule, sample: Sample) -> Iterator[Diagnostic]:
    for condition in rule.conditions:
        is_negated = isinstance(condition, Not)
        on_page = condition.inner if isinstance(condition, Not) else condition
        if not isinstance(on_page, OnPage):
            continue
        negated = [on_page] if is_negated else [n for n in syntax.walk(on_page) if isinstance(n, Not)]
        outermost = on_page.pattern.members if is_negated and isinstance(on_page.pattern, Group) else ()
        for field in (node for each in negated for node in syntax.walk(each)):
            if isinstance(field, Pair | Anchored) and (label := label_of(field)):
                advice = _respelled(field, label, sample)
                if advice := advice or (_starred(field, label, sample) if field in outermost else ""):
                    message = f"the `not` excludes nothing where {quoted(unparse(field))} is not found"
                    yield field.span.diagnostic(Code.FIELD_NEVER_FOUND, message, advice)


def _labels_like(field: Node, sample: Sample) -> set[str]:
    return sample.fields if isinstance(field, Pair) else sample.links


def _respelled(field: Node, label: str, sample: Sample) -> str:
    """A hint, if the pages lack the label and have one that is nearly it."""
    # Looking in the markup first spares most runs the conversion of the sample.
    if sample.has_in_markup(label) or label in (known := _labels_like(field, sample)):
        return ""
    near = nearest(label, known, cutoff=_LIKENESS)
    # "Unavailable" is no slip for "Available", nor "Room 2" for "Room 1".
    slips = [each for each in near if abs(len(each) - len(label)) < 2 and _digits(each) == _digits(label)]
    return did_you_mean(slips, show)


def _digits(label: str) -> list[str]:
    return list(filter(str.isdigit, label))


def _starred(field: Node, label: str, sample: Sample) -> str:
    """A hint, if the pages have the label only deeper than a pattern without `*` looks."""
    outermost = {each for page in sample.values for member in members(page) for each in labels_of(member)}
    if label in outermost or label not in _labels_like(field, sample):
        return ""
    return f"{show(label)} is deeper in the page: did you mean {quoted('*' + unparse(field))}?"
