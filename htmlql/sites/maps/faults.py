"""What a run must say when a site does not behave as its map says. The plan's own rules find the pages."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from htmlql.driver.run import Run, complaint_about
from htmlql.facts.model.objects import Attributed, members, text_of
from htmlql.web.outcome import NO_STRUCTURE, NOT_FOUND
from htmlql.web.scope import DENIED


class Fault(NamedTuple):
    message: str
    leaves_incomplete: bool


class Misfit(NamedTuple):
    """Each member of `result` is a page with this fault."""

    result: str
    fault: Fault

    def found(self, run: Run) -> Iterator[tuple[Fault, str]]:
        return ((self.fault, text_of(page)) for page in members(run.value(self.result)))


class Visited(NamedTuple):
    """A column of pages that the plan reads. To other rules, a skipped page is just no page."""

    result: str
    column: str
    subject: str
    empty: str | int | None
    must_exist: bool

    def found(self, run: Run) -> Iterator[tuple[Fault, str]]:
        skips = run.summary.skips
        for row in members(run.value(self.result)) if skips else ():
            for field in members(row):
                if isinstance(field, Attributed) and field.attribute == self.column:
                    page = run.evaluation.calls.page_of(field.value) or ""
                    if page in skips and (fault := self._fault(skips[page])):
                        yield fault, page

    def _fault(self, reason: str) -> Fault | None:
        is_absent = reason.startswith(NOT_FOUND)
        if reason == DENIED or (is_absent and isinstance(self.empty, int)):
            return None
        is_certain = self.empty is not None if is_absent else not reason.startswith(NO_STRUCTURE)
        return Fault(f"{self.subject} was skipped ({reason})", is_certain or self.must_exist)


def faults_of(checks: Iterable[Misfit | Visited], run: Run) -> list[Fault]:
    pages: dict[Fault, set[str]] = {}
    for check in checks:
        for fault, page in check.found(run):
            pages.setdefault(fault, set()).add(page)
    return [
        fault._replace(message=complaint_about(fault.message, sorted(own))) for fault, own in pages.items()
    ]
