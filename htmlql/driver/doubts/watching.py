"""Gathers a run's doubts as its matches come. It keeps only counts and first places, so streams stay small.

The module for each kind of doubt is imported when it is first needed, to keep a small run's start short.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cached_property
from itertools import pairwise
from operator import itemgetter
from typing import TYPE_CHECKING

from htmlql.driver.doubts.finding import Finding, one_for_each_code
from htmlql.driver.doubts.rule_watches import RuleWatches, page_reads, watches_of
from htmlql.driver.doubts.survey import Survey, listed_results, summed_results
from htmlql.driver.run import Run
from htmlql.engines.batches import Batch
from htmlql.engines.relations import DeferredRelation, Relation, Relations
from htmlql.facts.diagnostics import Code, Diagnostic
from htmlql.facts.model.objects import PLAIN_LISTS, Total
from htmlql.facts.reading.totals_taken import totals_taken
from htmlql.translator import syntax
from htmlql.translator.datalog import Head, ResultPlan, Stratum
from htmlql.translator.translate import CHECKS

if TYPE_CHECKING:
    from htmlql.driver.doubts.chains import Chains
    from htmlql.driver.doubts.labels import Sample
    from htmlql.driver.doubts.loose_tests import LooseTest

_PAGES_SAMPLED = 3
_FEW_PAGES = 4
"""Among fewer, no page is an exception."""
_WORDED_HERE = (Code.COLUMN_REPEATED, Code.ROWS_DROPPED)
"""A page's own warnings of these kinds are replaced by doubts that point into the query."""


class Doubts:
    """A finished run calls `note_finished_run`, and a stream the other `note_` methods as it goes."""

    def __init__(self, run: Run, shown: str) -> None:
        self._run = run
        self._shown = shown
        self._findings: dict[tuple[Code, syntax.Span], Finding] = {}
        self._missing: dict[syntax.Maybe, int | None] = {}
        """For each `?`, the matches so far in which it was null. None once it has been found."""
        self._match_counts: dict[RuleWatches, int] = {}
        """For the rules that had matches. 0 if no doubt needed to have them listed."""
        self._loose_tests: dict[LooseTest, int] = {}
        """Those that passed several values of one page, with their matches. A sample must confirm them."""
        self._chains: dict[tuple[str, ...], Chains] = {}
        self._worded: list[Diagnostic] = []
        """The doubts that need no more counting."""

    def note_finished_run(self) -> None:
        evaluation = self._run.evaluation
        has_dropped_cards = Code.ROWS_DROPPED in self._noticed_on_pages()
        for stratum in evaluation.program.strata:
            if stratum.is_recursive:
                self.note_recursion(stratum, evaluation.relations, is_whole=True)
                continue
            plan = evaluation.program.results[stratum.results[0]]
            self._note_pages(stratum, evaluation.relations)
            if evaluation.answers[plan.name].is_summed_up:
                continue
            # Asking for a result's size builds it. For one that is only summed, that is worth the cost only
            # if its records could merge.
            is_output = self._is_output(plan) and (
                plan.name == self._shown
                or plan.kind == "file"
                or any(watches_of(h).mergings for h in plan.heads)
            )
            if self._is_the_users(plan) and (
                has_dropped_cards or self._may_be_doubted(plan, stratum, evaluation.relations, is_output)
            ):
                matches = [evaluation.relations[head.predicate] for head in plan.heads]
                count = sum(map(len, matches))
                is_distinct = is_output and count > 1 and count == evaluation.answers[plan.name].size
                for number, head in enumerate(plan.heads):
                    self.note_matches(plan, head, matches[number], is_distinct)
            elif self._is_the_users(plan) and not evaluation.answers[plan.name].is_empty:
                self._match_counts |= dict.fromkeys(map(watches_of, plan.heads), 0)

    def _may_be_doubted(
        self, plan: ResultPlan, stratum: Stratum, relations: Relations, is_output: bool
    ) -> bool:
        """False if the engine has not had to list the matches, and no doubt needs to look at them."""
        clauses = {step.predicate: step.clauses for step in stratum.steps}
        return any(
            not isinstance(relations[head.predicate], DeferredRelation)
            or watches_of(head).optional
            or (watches_of(head).has_negation and len(plan.heads) > 1)
            or watches_of(head).extremes
            or watches_of(head).loose_tests
            or (plan.name == self._shown and watches_of(head).record_shapes)
            or not all(
                hasattr(watch, "is_ruled_out") and watch.is_ruled_out(clauses[head.predicate], relations)
                for watch in (
                    *watches_of(head).multiplications,
                    *(watches_of(head).mergings if is_output else ()),
                )
            )
            for head in plan.heads
        )

    def note_matches(self, plan: ResultPlan, head: Head, rows: Batch, is_distinct: bool = False) -> None:
        """Takes in new matches of a rule that is not recursive. All those of one page must come together.

        `is_distinct` says that the result has as many members as matches, so none of the outermost merged.
        """
        if not (count := len(rows)) or not self._is_the_users(plan):
            return
        watches, first = watches_of(head), next(iter(rows))
        self._match_counts[watches] = self._match_counts.get(watches, 0) + count
        for maybe, column in watches.optional:
            if (before := self._missing.get(maybe, 0)) is not None:
                is_found = first[column] is not None or (count > 1 and _has_place(rows, column))
                self._missing[maybe] = None if is_found else before + count
        if count > 1:
            self._compare_matches(plan, head, rows, is_distinct)

    def _compare_matches(self, plan: ResultPlan, head: Head, rows: Batch, is_distinct: bool) -> None:
        watches = watches_of(head)
        active = [*watches.multiplications, *(each for each in watches.extremes if each.sees_texts(rows))]
        if self._is_output(plan):
            is_exact = is_distinct and len(list(syntax.children(watches.survey.rule.head))) == 1
            active = [*active, *(each for each in watches.mergings if not (is_exact and each.is_outermost))]
        if plan.name == self._shown:
            active = [*active, *watches.record_shapes]
        listed = list(rows) if active or watches.loose_tests else []
        for test in watches.loose_tests:
            if test in self._loose_tests or test.has_several_on_a_page(listed):
                self._loose_tests[test] = self._loose_tests.get(test, 0) + len(listed)
        self._add(finding for watch in active for finding in watch.findings(listed))
        if not plan.views and (columns := _columns_with_totals(rows, watches.survey)):
            found = totals_taken(
                list(zip(*(map(itemgetter(column), rows) for column in columns), strict=True))
            )
            self._worded += [each._replace(place=_place(head.rule)) for each in found]

    def _note_pages(self, stratum: Stratum, relations: Relations) -> None:
        """Looks for pages on which only some of a rule's page clauses matched."""
        program = self._run.program
        plan = program.results[stratum.results[0]]
        if self._run.pages.read < _FEW_PAGES or len(program.page_clauses) < 2 or not self._is_the_users(plan):
            return
        clauses = {page.clause.head.predicate: page.clause for page in program.page_clauses}
        reads = list(page_reads(plan, stratum, clauses, relations))
        if any(each != other for _, _, pages in reads for each, other in pairwise(pages.values())):
            from htmlql.driver.doubts.dropped_pages import dropped_pages

            self._worded += dropped_pages(stratum, reads, clauses, relations)

    def note_merged(self, plan: ResultPlan, head: Head, count: int) -> None:
        """In a stream, `count` members were dropped because they equal those of an earlier batch."""
        if count and head.trace and self._is_the_users(plan) and self._is_output(plan):
            watches = watches_of(head)
            # In any other rule the same cells may have come again, by another link: see `note_crawled`.
            if watches.survey.reads_only_sources:
                self._add(
                    each.finding(count) for each in watches.mergings if each.is_outermost and each.is_record
                )

    def note_crawled(
        self, plan: ResultPlan, head: Head, rows: Batch, is_new: Callable[[object], bool]
    ) -> None:
        """Finds records that merge across a stream's batches, in a rule that may reach one cell twice.

        `is_new` remembers what it is given, and says whether this is the first time.
        """
        if rows and head.trace and self._is_the_users(plan) and self._is_output(plan):
            watches = watches_of(head)
            for each in () if watches.survey.reads_only_sources else watches.mergings:
                if (
                    each.is_outermost
                    and each.is_record
                    and (count := each.across_batches(list(rows), is_new))
                ):
                    self._add([each.finding(count)])

    def note_recursion(self, stratum: Stratum, relations: Relations, is_whole: bool = False) -> None:
        """A stream calls it for each part of the recursion, before it forgets that part's relations."""
        if not any(step.kind == "page" for step in stratum.steps):
            return
        from htmlql.driver.doubts.chains import Chains

        run = self._run
        if stratum.results not in self._chains:
            self._chains[stratum.results] = Chains(
                run.program, stratum, run.calls, run.settings.reading.limits
            )
        self._chains[stratum.results].note(relations, run.pages.dead_end, is_whole)

    def _noticed_on_pages(self) -> set[Code]:
        return {warning.code for warning in self._run.pages.warnings}

    def _is_the_users(self, plan: ResultPlan) -> bool:
        """False for a result that the translator or a site map made, and for checks such as `warning`."""
        return plan.kind != "hidden" and plan.name not in CHECKS

    def _users_rules(self) -> list[syntax.Rule]:
        """Those that are not recursive."""
        plans = filter(self._is_the_users, self._run.program.results.values())
        return [head.trace.rule for plan in plans for head in plan.heads if head.trace]

    def _is_output(self, plan: ResultPlan) -> bool:
        """Whether a lost row would show: the result is printed, written to a file, added up or listed."""
        return (
            plan.name == self._shown
            or plan.kind == "file"
            or (bool(plan.views) and plan.name in self._summed_or_listed)
        )

    @cached_property
    def _summed_or_listed(self) -> set[str]:
        return summed_results(self._users_rules()) | listed_results(self._shown_rules)

    @property
    def _shown_rules(self) -> list[syntax.Rule]:
        return [head.trace.rule for head in self._run.program.results[self._shown].heads if head.trace]

    def _add(self, findings: Iterable[Finding]) -> None:
        for found in findings:
            if earlier := self._findings.get((found.code, found.span)):
                found = earlier._replace(matches=earlier.matches + found.matches)
            self._findings[found.code, found.span] = found

    def added_to(
        self, diagnostics: Sequence[Diagnostic], page_numbers: Mapping[str, int]
    ) -> list[Diagnostic]:
        """The run's diagnostics with one for each kind of doubt. `page_numbers` names first pages."""
        findings = list(self._findings.values())
        for test, matches in self._loose_tests.items():
            findings += test.findings(matches, self._sample)
        found = [each.diagnostic(page_numbers) for each in findings]
        noticed = self._noticed_on_pages()
        if Code.COLUMN_REPEATED in noticed:
            from htmlql.driver.doubts.repeated_columns import repeated_columns

            found += repeated_columns(self._run, self._users_rules())
        if Code.ROWS_DROPPED in noticed:
            from htmlql.driver.doubts.dropped_cards import dropped_cards

            found += dropped_cards(self._run, {each.survey: n for each, n in self._match_counts.items()})
        found += self._worded
        missing = [(maybe, matches) for maybe, matches in self._missing.items() if matches]
        # A locator gets no advice, and without advice one match is no reason for doubt.
        if any(matches > 1 or not isinstance(maybe.inner, syntax.Locator) for maybe, matches in missing):
            from htmlql.driver.doubts.never_found import never_found

            found += never_found(missing, {label for label, _ in self._run.program.labels}, self._sample)
        for rule in dict.fromkeys(each.survey.rule for each in self._match_counts if each.has_negation):
            from htmlql.driver.doubts.idle_negations import idle_negations

            found += idle_negations(rule, self._sample)
        for chains in self._chains.values():
            from htmlql.driver.doubts.labels import Sample

            sample = Sample(self._run.pages.sample, self._run.job)
            found += chains.diagnostics(sample)
            if any(isinstance(rule.head, syntax.Listing) for rule in self._shown_rules):
                found += chains.repeats(sample)
        return [*(each for each in diagnostics if each.code not in _WORDED_HERE), *one_for_each_code(found)]

    @cached_property
    def _sample(self) -> Sample:
        from htmlql.driver.doubts.labels import Sample

        tasks = sorted(self._run.pages.sample, key=lambda task: task.number)
        return Sample(tasks[:_PAGES_SAMPLED] + tasks[_PAGES_SAMPLED:][-1:], self._run.job)


def _has_place(rows: Batch, column: int) -> bool:
    return any(place is not None for place in map(itemgetter(column), rows))


def _columns_with_totals(rows: Batch, survey: Survey) -> list[int]:
    """The columns with a value that comes from a table's totals row, or a list that could hold one."""
    first, relation = next(iter(rows)), rows if isinstance(rows, Relation) else Relation(rows)
    places = {column for column, _ in survey.trace.places if type(first[column]) is int}
    return [
        column
        for column in range(len(first))
        if column not in places and not {Total, *PLAIN_LISTS}.isdisjoint(relation.types_in(column))
    ]


def _place(span: syntax.Span) -> str:
    return f"{span.source.file}:{span.place}"
