"""After a run, reports the pages that were skipped or did not fit the map."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from htmlql.driver.doubts.labels import Sample
from htmlql.driver.doubts.pagers import table_goes_on
from htmlql.driver.run import Run, complaint_about
from htmlql.facts.diagnostics import Code, Diagnostic
from htmlql.facts.model.objects import Attributed, members, text_of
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


class Visited(NamedTuple):
    """A column of pages that the plan reads. Rules cannot see a skipped page, so this looks for them."""

    result: str
    column: str
    subject: str
    empty: str | int | None
    must_exist: bool
    """True for an entry URL that no input fills in: a 404 there cannot mean that a search found nothing."""
    lacks_paging: bool = False
    """Whether a pager on such a page would be news to the map's author, who saw only some of them."""

    def found(self, run: Run) -> Iterator[tuple[Diagnostic, str]]:
        skips = run.summary.skips
        pages = set(self._pages(run)) if skips or self.lacks_paging else set()
        for page in pages.intersection(skips):
            if diagnostic := self._fault(run.summary.skip_cause(page), skips[page]):
                yield diagnostic, page
        if self.lacks_paging:
            yield from self._with_pagers(Sample(run.pages.sample, run.job).only(pages).first(_PAGES_SEARCHED))

    def _pages(self, run: Run) -> Iterator[str]:
        for row in members(run.value(self.result)):
            for field in members(row):
                if isinstance(field, Attributed) and field.attribute == self.column:
                    yield run.evaluation.calls.page_of(field.value) or ""

    def _with_pagers(self, sample: Sample) -> Iterator[tuple[Diagnostic, str]]:
        message = f"{self.subject} goes on, but the map has no edge that turns its pages"
        for address in sample.addresses:
            if any(doubt for markup in sample.only({address}).markups for doubt in table_goes_on(markup)):
                yield fault(message, False), address

    def _fault(self, cause: Cause | None, reason: str) -> Diagnostic | None:
        is_absent = cause is Cause.NOT_FOUND
        if cause is Cause.DENIED or (is_absent and isinstance(self.empty, int)):
            return None
        is_certain = self.empty is not None if is_absent else cause is not Cause.NO_STRUCTURE
        return fault(f"{self.subject} was skipped ({reason})", is_certain or self.must_exist)


def faults_of(checks: Iterable[Misfit | Visited], run: Run) -> list[Diagnostic]:
    pages: dict[Diagnostic, set[str]] = {}
    for check in checks:
        for diagnostic, page in check.found(run):
            pages.setdefault(diagnostic, set()).add(page)
    return [each._replace(message=complaint_about(each.message, sorted(own))) for each, own in pages.items()]
