"""The watches on one rule: for each kind of doubt, what to look for in the rule's matches.

Each kind's module is imported when it is first needed, to keep a small run's start short.
"""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Protocol, TypeAlias

from htmlql.driver.doubts.survey import Survey
from htmlql.translator import syntax

if TYPE_CHECKING:
    from htmlql.driver.doubts.extremes import Extreme
    from htmlql.driver.doubts.finding import Finding
    from htmlql.driver.doubts.loose_tests import LooseTest
    from htmlql.driver.doubts.merged import Merging
    from htmlql.engines.relations import Relations
    from htmlql.facts.regrouping.templates import Row
    from htmlql.translator.datalog import Head, ResultPlan, Stratum, Term, Trace

PageRead: TypeAlias = "tuple[Head, Term, dict[str, set[str]]]"
"""A rule, one of its page variables, and the pages on which each page clause for that variable matched."""


class Watch(Protocol):
    def findings(self, rows: Sequence[Row]) -> Iterator[Finding]: ...


class RuleWatches:
    """Each kind is set up only when the rule has matches that could raise it."""

    def __init__(self, trace: Trace) -> None:
        self._trace = trace

    @cached_property
    def survey(self) -> Survey:
        return Survey(self._trace)

    @cached_property
    def optional(self) -> list[tuple[syntax.Maybe, int]]:
        if not any(isinstance(node, syntax.Maybe) for node in syntax.walk(self._trace.rule)):
            return []
        from htmlql.driver.doubts.never_found import optional_fields

        return list(optional_fields(self.survey))

    @cached_property
    def has_negation(self) -> bool:
        """Whether the rule has a `not`, and reads a page."""
        return {syntax.Not, syntax.OnPage} <= set(map(type, syntax.walk(self._trace.rule)))

    @cached_property
    def mergings(self) -> list[Merging]:
        from htmlql.driver.doubts.merged import mergings

        return list(mergings(self.survey))

    @cached_property
    def record_shapes(self) -> list[Watch]:
        from htmlql.driver.doubts.record_shapes import misshapen_records

        return list(misshapen_records(self.survey))

    @cached_property
    def loose_tests(self) -> list[LooseTest]:
        from htmlql.driver.doubts.loose_tests import loose_tests

        return list(loose_tests(self.survey))

    @cached_property
    def multiplications(self) -> list[Watch]:
        """Unlike `mergings`, these and `extremes` apply also to a result that is not output."""
        from htmlql.driver.doubts.multiplied import multiplications

        return list(multiplications(self.survey))

    @cached_property
    def extremes(self) -> list[Extreme]:
        from htmlql.driver.doubts.extremes import extremes

        return list(extremes(self.survey))


def watches_of(head: Head) -> RuleWatches:
    """They are cached in the program, since a compiled query may be run on many pages, one by one."""
    assert head.trace
    if RuleWatches not in head.trace.analyses:
        head.trace.analyses[RuleWatches] = RuleWatches(head.trace)
    found: RuleWatches = head.trace.analyses[RuleWatches]
    return found


def page_reads(
    plan: ResultPlan, stratum: Stratum, page_clauses: Collection[str], relations: Relations
) -> Iterator[PageRead]:
    bodies = {step.predicate: step.clauses[0].body for step in stratum.steps if len(step.clauses) == 1}
    for head in plan.heads:
        by_page: dict[Term, list[str]] = {}
        for atom in bodies.get(head.predicate, ()):
            if atom.predicate in page_clauses and not atom.negated:
                by_page.setdefault(atom.arguments[0], []).append(atom.predicate)
        for page, names in by_page.items():
            if len(names) > 1 or len(plan.heads) > 1:
                yield head, page, {name: set(relations[name].column(0)) for name in names}
