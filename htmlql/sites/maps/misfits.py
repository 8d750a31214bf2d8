"""After a run, reports the pages that were skipped or did not fit the map."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from typing import NamedTuple

from htmlql.driver.doubts.pagers import table_goes_on
from htmlql.driver.page_work import OpenPage
from htmlql.driver.run import Run, complaint_about
from htmlql.explain.places import KeptPage
from htmlql.facts.diagnostics import Code, Diagnostic
from htmlql.facts.errors import PageError
from htmlql.facts.model.objects import Attributed, members, text_of
from htmlql.sites.maps.fragments import Fragment
from htmlql.translator.unparse import unparse
from htmlql.web.outcome import Cause

_PAGES_SEARCHED = 10


def fault(message: str, leaves_incomplete: bool) -> Diagnostic:
    return Diagnostic(Code.MAP_BROKEN if leaves_incomplete else Code.MAP_MISFIT, message)


class Misfit(NamedTuple):
    """Each member of `result` is a page with this fault."""

    result: str
    diagnostic: Diagnostic

    def found(self, run: Run) -> Iterator[tuple[Diagnostic, str]]:
        return ((self.diagnostic, text_of(page)) for page in members(run.value(self.result)))


def _pages_in(run: Run, result: str, column: str) -> Iterator[str]:
    for row in members(run.value(result)):
        for field in members(row):
            if isinstance(field, Attributed) and field.attribute == column:
                yield run.evaluation.calls.page_of(field.value) or ""


class Unpaged(NamedTuple):
    """`result` has, in its `column`, pages that `patterns` read, and that no edge of the map turns."""

    result: str
    column: str
    subject: str
    patterns: Sequence[Fragment]

    def found(self, run: Run) -> Iterator[tuple[Diagnostic, str]]:
        message = f"{self.subject} goes on, but the map has no edge that turns its pages"
        pages = set(_pages_in(run, self.result, self.column))
        for task in [task for task in run.pages.sample if task.address in pages][:_PAGES_SEARCHED]:
            page = KeptPage(task.address, partial(OpenPage.of, task, run.job), run.settings.reading)
            with suppress(PageError):
                if page.markup and any(table_goes_on(page.markup)) and self._has_rows(run, page):
                    yield fault(message, False), task.address

    def _has_rows(self, run: Run, page: KeptPage) -> bool:
        """On a page about one thing, a pager turns something else, such as its comments."""
        from htmlql.sites.patterns.sample import matches_on  # Slow to import, and seldom needed.

        found = (matches_on(page, unparse(each.node), each.fields, run.settings) for each in self.patterns)
        return any(matches[1:] for matches in found)


class Visited(NamedTuple):
    """A column of pages that the plan reads. Rules cannot see a skipped page, so this looks for them."""

    result: str
    column: str
    subject: str
    empty: str | int | None
    must_exist: bool
    """True for an entry URL that no input fills in: a 404 there cannot mean that a search found nothing."""

    def found(self, run: Run) -> Iterator[tuple[Diagnostic, str]]:
        skips = run.summary.skips
        for page in _pages_in(run, self.result, self.column) if skips else ():
            if page in skips and (diagnostic := self._fault(run.summary.skip_cause(page), skips[page])):
                yield diagnostic, page

    def _fault(self, cause: Cause | None, reason: str) -> Diagnostic | None:
        is_absent = cause is Cause.NOT_FOUND
        if cause is Cause.DENIED or (is_absent and isinstance(self.empty, int)):
            return None
        is_certain = self.empty is not None if is_absent else cause is not Cause.NO_STRUCTURE
        return fault(f"{self.subject} was skipped ({reason})", is_certain or self.must_exist)


Check = Misfit | Unpaged | Visited


def faults_of(checks: Iterable[Check], run: Run) -> list[Diagnostic]:
    pages: dict[Diagnostic, set[str]] = {}
    for check in checks:
        for diagnostic, page in check.found(run):
            pages.setdefault(diagnostic, set()).add(page)
    return [each._replace(message=complaint_about(each.message, sorted(own))) for each, own in pages.items()]
