"""A run on one page that the caller holds, as a spider makes for each response.

Such a run needs no web, scope or workers, and setting those up takes longer than reading a small page.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence

from htmlql.driver.evaluation import Evaluation
from htmlql.driver.garbage_collection import patient_collector
from htmlql.driver.lone_match import LoneMatch, is_one_plain_rule
from htmlql.driver.page_loader import ClauseChooser, PagesRead
from htmlql.driver.page_work import PageAnswer, PageTask, PageWorker
from htmlql.driver.prepared import Prepared
from htmlql.driver.run import Request, Run, RunSettings
from htmlql.facts.model.objects import Object
from htmlql.facts.predicates.calls import Calls
from htmlql.facts.reading.document import Document
from htmlql.translator.datalog import Program
from htmlql.web.outcome import Reason
from htmlql.web.sources.expand import address_of
from htmlql.web.summary import Summary

_NO_REASON = Reason()


def reads_only_its_sources(program: Program) -> bool:
    """Whether it has sources, and neither fetches, resolves an address nor writes a file."""
    return bool(
        program.source_variable
        and all(step.kind in ("read", "match") for stratum in program.strata for step in stratum.steps)
        and not any(stratum.is_recursive for stratum in program.strata)
        and not any(plan.kind in ("file", "copy") for plan in program.results.values())
        and not any(page.origins.named or page.origins.texts for page in program.page_clauses)
        and not any(atom.predicate == "address" for clause in program.clauses() for atom in clause.body)
        and "page" not in program.functions.values()
    )


class AtHand:
    """Makes the runs of a program that `reads_only_its_sources`."""

    def __init__(self, prepared: Prepared, settings: RunSettings) -> None:
        self.request = Request(prepared, ())
        self.settings = settings
        self.job = settings.job_for(prepared)
        # Every source gets the same clauses, so any address will do.
        self._clauses = ClauseChooser(prepared.program, ["source"], str)("source")
        self._idle: list[PageWorker] = []
        is_plain = settings.engine != "pydatalog" and is_one_plain_rule(prepared.program)
        self.lone_match = LoneMatch(prepared.program, settings.reading.limits.max_facts) if is_plain else None

    def __reduce__(self) -> tuple[type[AtHand], tuple[Prepared, RunSettings]]:
        return AtHand, (self.request.prepared, self.settings)

    def run(self, document: Document) -> Run | None:
        """None for a page that cannot be read or that redirects, which a whole `Run` must deal with."""
        task = PageTask(address_of(document), document, 1, self._clauses)
        try:
            worker = self._idle.pop()
        except IndexError:
            worker = PageWorker(self.job)
        with patient_collector():
            answer = worker.answer(task)
            self._idle.append(worker)
            if answer.failure is not None or answer.redirect is not None:
                return None
            return _RunAtHand(self, _OnePage(answer, task))


class _RunAtHand(Run):
    """A finished run. It skips `Run.__init__`, which needs a web."""

    def __init__(self, maker: AtHand, page: _OnePage) -> None:
        self.program = maker.job.program
        self.settings = settings = maker.settings
        self.job = maker.job
        self.pages = page
        self._request = maker.request
        self.summary = Summary()
        self.summary.count(page.sources[0], "local", _NO_REASON)
        reading = settings.reading
        self.calls = Calls(page.address, settings.functions, reading.limits.max_facts, reading)
        self.evaluation = self._new(Evaluation, page)
        if not (maker.lone_match and maker.lone_match.finishes(self.evaluation, page.answer)):
            self.evaluation.run()
        self.diagnostics = self._noticed(self.evaluation.problems)


class _OnePage(PagesRead):
    """A `World` of the held page alone: no link leads anywhere, and no form can be sent."""

    def __init__(self, answer: PageAnswer, task: PageTask) -> None:
        super().__init__([task.address])
        self._note(answer, task)
        self.answer = answer

    def load(self, numbers: Mapping[str, int]) -> Iterator[PageAnswer]:
        yield self.answer

    def address(self, reference: str) -> None:
        return None

    def dead_end(self, reference: str) -> None:
        return None

    def status(self, addresses: Sequence[str]) -> Mapping[str, int | None]:
        return {}

    def submit(self, requests: Sequence[tuple[str, Object, str | None]]) -> Sequence[None]:
        return [None] * len(requests)

    post = submit
