"""A streamed run from end to end: the settled results, the flow of rows, and then the checks."""

from __future__ import annotations

from collections.abc import Generator, Iterable, Iterator
from contextlib import closing
from typing import TYPE_CHECKING

from htmlql.driver.doubts import Doubts
from htmlql.driver.evaluation import Evaluation
from htmlql.driver.run import Request, Run, RunSettings
from htmlql.driver.streaming.flow import Flow
from htmlql.driver.streaming.increments import Increments
from htmlql.driver.streaming.members import is_named_list
from htmlql.driver.streaming.parts import Part
from htmlql.driver.streaming.scratch import DiskDict, Scratch
from htmlql.driver.streaming.shelf import Shelf
from htmlql.driver.streaming.sources import FEW, piece_slices, source_slices
from htmlql.driver.streaming.stage import MOST_ROWS
from htmlql.facts.diagnostics import Code, Diagnostic
from htmlql.facts.model.objects import List, Object
from htmlql.output.tables import row_objects
from htmlql.translator.datalog import Stratum
from htmlql.translator.streaming.division import reads_row_by_row
from htmlql.translator.streaming.plan import StagePlan, StreamPlan, demands_of, is_of_a_text, reads_sources
from htmlql.web.addresses import is_url
from htmlql.web.sources.pieces import Piece, as_one_piece

if TYPE_CHECKING:
    from htmlql.web.visit import Visit
    from htmlql.web.web import Web


class StreamedRun(Run):
    """`batches` gives the rows. `diagnostics` is filled once that has ended or was closed."""

    def __init__(
        self, request: Request, web: Web, settings: RunSettings, plan: StreamPlan, part: Part | None = None
    ) -> None:
        super().__init__(request, web, settings)
        self.plan = plan
        self._part = part
        self._doubts = Doubts(self, plan.shown)
        self.rows = 0
        self.is_finished = False
        """False if it was left early or cut short. Then its checks have not run."""
        self.diagnostics = []

    def batches(self) -> Generator[list[Object], None, None]:
        plan = self.plan
        # A page that is asked for by its URL may be in any archive. Only without such pages can the
        # archives be read as they come, instead of being indexed first.
        has_urls = any(isinstance(source, str) and is_url(source) for source in self._request.sources)
        links = not all(
            map(is_of_a_text, demands_of([*(each.stratum for each in plan.stages), *plan.closing]))
        )
        lazily = not (links or has_urls or plan.counts_places or any(map(is_url, self._quoted_pages())))
        with closing(Scratch()) as scratch, self._visiting(streaming=True, lazily=lazily) as visit:
            self._shelf = Shelf(self.program, self.pages, DiskDict(scratch) if links or plan.closing else {})
            self.evaluation = self._settled = self._new(Evaluation, self._shelf)
            limits = self.settings.reading.limits
            self._flow = Flow(
                self.program,
                plan,
                self._new_increments,
                self._shelf,
                self.calls,
                scratch,
                limits,
                self._doubts,
            )
            try:
                found = self._members(visit, scratch)
                for batch in found if plan.has_heading or self._part else _as_rows(found):
                    self.rows += len(batch)
                    yield batch
            finally:
                self.diagnostics = self._conclusion()

    def _conclusion(self) -> list[Diagnostic]:
        problems = dict.fromkeys([*self._settled.problems, *self._flow.problems, *self.evaluation.problems])
        noticed = self._doubts.added_to(self._noticed(problems), self._shelf.first_numbers)
        # A field may be on the pages that a stream which was left early never read.
        return [each for each in noticed if self.is_finished or each.code is not Code.FIELD_NEVER_FOUND]

    def _members(self, visit: Visit, scratch: Scratch) -> Generator[list[Object], None, None]:
        plan, flow, shelf = self.plan, self._flow, self._shelf
        if self._settled.run(plan.settled).problems:
            return
        self._note_doubts(plan.settled)
        sources: list[str] = []
        keeps_sources = reads_sources(self.program, plan.closing)
        first_size = FEW if any(stage.fetches for stage in plan.stages) else MOST_ROWS
        piece = self._part and self._part.piece
        found = (
            piece_slices(visit, piece) if piece else source_slices(visit, scratch, first_size, self._as_piece)
        )
        for addresses in found if self.program.source_variable else ():
            yield from flow.take_sources(addresses)
            if flow.is_cut_short:
                return
            sources += addresses if keeps_sources else ()
            if isinstance(shelf.kept, dict):
                shelf.kept.clear()
        yield from flow.finish()
        if not flow.is_cut_short:
            shelf.sources = sources
            # The closing evaluation numbers its pages from 1 again.
            del self.calls.places_before[2:]
            self.evaluation = self._new(Evaluation, shelf).run(plan.closing)
            streamed = [*plan.settled, *(stage.stratum for stage in plan.stages)]
            self._note_doubts([stratum for stratum in plan.closing if stratum not in streamed])
            self._collect_files(visit)
            self.is_finished = True

    def _note_doubts(self, strata: Iterable[Stratum]) -> None:
        """For strata that were evaluated in one go. The flow notes the doubts of the streamed ones."""
        relations = self.evaluation.relations
        for stratum in () if self.evaluation.problems else strata:
            plan = self.program.results[stratum.results[0]]
            if stratum.is_recursive:
                self._doubts.note_recursion(stratum, relations, is_whole=True)
            for head in () if stratum.is_recursive else plan.heads:
                self._doubts.note_matches(plan, head, list(relations[head.predicate]))

    def _quoted_pages(self) -> list[str]:
        return sorted({text for page in self.program.page_clauses for text in page.origins.named})

    def _as_piece(self, address: str) -> Piece | None:
        """The whole of a data file, if the query gives the same rows when that is cut into pieces."""
        piece = as_one_piece(address, self.settings.reading)
        return (
            piece
            if piece and not self.settings.wrappers and reads_row_by_row(self.program, self.plan)
            else None
        )

    def _new_increments(self, stage: StagePlan) -> Increments:
        increments = self._new(Increments, self._shelf)
        for name in (name for stratum in self.plan.settled for name in stratum.results):
            for view in self.program.results[name].views.values():
                increments.relations[view] = self._settled.relations[view]
        return increments

    def _holds_both(self, name: str, text: str, address: str) -> bool:
        members = self._flow.members.get(name)
        return bool(
            members and address in self._shelf.kept and text in members.seen and address in members.seen
        )


def _as_rows(batches: Iterable[list[Object]]) -> Iterator[list[Object]]:
    """A named list that is a result's only member is the heading of its rows, so it waits for a second."""
    first: list[Object] = []
    remaining = iter(batches)
    for batch in remaining:
        first += batch
        if len(first) > 1 or not is_named_list(first[0]):
            yield first
            yield from remaining
            return
    yield from filter(None, [list(row_objects(List(first)))])
