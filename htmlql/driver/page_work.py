"""What a worker does: takes a page from its bytes to the few rows of its page clauses."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import cached_property, reduce
from itertools import count
from operator import itemgetter
from typing import TYPE_CHECKING, Any, Protocol, TypeAlias

from htmlql.driver.places import node_columns
from htmlql.driver.record_clauses import RecordClause, places_in, record_clauses
from htmlql.engines.seminaive import SeminaivePages
from htmlql.facts.diagnostics import Code, Diagnostic
from htmlql.facts.errors import PageError
from htmlql.facts.limits import TooManyFacts
from htmlql.facts.model.objects import Attributed, Link, List, Number, Object
from htmlql.facts.predicates.calls import PLACE_BITS
from htmlql.facts.predicates.page_view import PageView
from htmlql.facts.predicates.repeated_columns import repeated_columns
from htmlql.facts.predicates.text_pages import TextPage
from htmlql.facts.reading.columns import columns_in_file, columns_of
from htmlql.facts.reading.document import Document, Focus, Loadable, ReadSettings
from htmlql.facts.reading.formats.kinds import declared_kind
from htmlql.facts.reading.read import NoStructure, read
from htmlql.facts.regrouping.templates import Row
from htmlql.facts.tuples import NamedTuple
from htmlql.translator.datalog import Clause, Program, reachable_atoms
from htmlql.web.repository.object_store import ObjectStore, object_key
from htmlql.web.spool import Unstorable

if TYPE_CHECKING:
    from htmlql.facts.reading.html.markup import Markup

Adjuster: TypeAlias = Callable[[str, "Markup | Object", Object], tuple[Object, Sequence[str | Diagnostic]]]
"""From a page's address, markup and object, to its object (the same if it is unknown) and complaints."""


class PageJob(NamedTuple):
    """All that a worker needs besides the pages."""

    program: Program
    settings: ReadSettings = ReadSettings()
    clauses_text: str | None = None
    """With this, pages are matched by pyDatalog."""
    adjusters: Sequence[Adjuster] = ()
    store: ObjectStore | None = None


class PageTask(NamedTuple):
    address: str
    content: Loadable
    number: int
    clauses: tuple[int, ...]
    is_remote: bool = False
    may_redirect: bool = True


def text_task(address: str, number: int, clauses: tuple[int, ...]) -> PageTask:
    return PageTask(address, TextPage(address), number, clauses, may_redirect=False)


class PageAnswer(NamedTuple):
    address: str
    rows: Sequence[tuple[str, Sequence[Row]]] = ()
    places: int = 0
    failure: str | None = None
    has_structure: bool = True
    redirect: str | None = None
    complaints: Sequence[tuple[int, list[Diagnostic]]] = ()
    """For each adjuster that knew the page: its index, and what did not fit."""
    warnings: Sequence[Diagnostic] = ()


class _PageEngine(Protocol):
    def evaluate(self, clauses: Sequence[Clause], view: PageView) -> None: ...


def as_markup(page: Markup | Object) -> Markup | None:
    return None if page is None or isinstance(page, (str, Number, Link, Attributed, List)) else page


class OpenPage:
    """A document, parsed and converted no sooner and no further than it is needed."""

    def __init__(self, address: str, document: Document, job: PageJob, is_remote: bool) -> None:
        self.address = address
        self.document = document
        self.complaints: list[tuple[int, list[Diagnostic]]] = []
        self.warnings = list(document.warnings)
        self._job = job
        self._parsed: tuple[Markup | Object] | None = None
        may_be_stored = document.converted is None and not isinstance(document, Unstorable)
        self.store = (
            job.store if job.store and may_be_stored and (is_remote or job.store.keeps_files) else None
        )

    @classmethod
    def of(cls, task: PageTask, job: PageJob) -> OpenPage:
        """Raises `PageError`."""
        if isinstance(task.content, TextPage):
            job = job._replace(adjusters=(), store=None)
        return cls(task.address, task.content.load(job.settings.limits), job, task.is_remote)

    @property
    def parsed(self) -> Markup | Object:
        # Not a `cached_property`, whose one lock would let only one thread parse at a time.
        self._parsed = self._parsed or (read(self.document, self._job.settings, self.warnings),)
        return self._parsed[0]

    @property
    def is_declared_html(self) -> bool:
        return declared_kind(self.document.content_type, self.document.url) == "html"

    @cached_property
    def key(self) -> str:
        """Stands for the bytes, and for all else that reading them depends on."""
        return object_key(self.document, self._job.settings)

    def stored(self, focus: Focus | None) -> tuple[Object] | None:
        """The repository's object, in a tuple since it may be null. With a focus, converting is quicker."""
        return self.store.get(self.key) if self.store and (self._job.adjusters or not focus) else None

    def whole(self, focus: Focus | None = None, stored: tuple[Object] | None = None) -> Object:
        focus = None if self._job.adjusters else focus
        if stored:
            value = stored[0]
        elif markup := as_markup(self.parsed):
            value = markup.convert(focus)
            if self.store and not (focus or self.warnings or markup.partial_tables or markup.refresh()):
                self.store.put(self.key, value)
        else:
            value = self.parsed  # type: ignore[assignment]
        for index, adjust in enumerate(self._job.adjusters):
            adjusted, complaints = adjust(self.address, self.parsed, value)
            if adjusted is not value or complaints:
                self.complaints.append((index, list(map(_as_diagnostic, complaints))))
            value = adjusted
        return value


def _as_diagnostic(complaint: str | Diagnostic) -> Diagnostic:
    return Diagnostic(Code.WRAPPER_MISFIT, complaint) if isinstance(complaint, str) else complaint


class _Selection(NamedTuple):
    """Some page clauses, and what they need of a page."""

    clauses: list[Clause]
    node_columns: list[tuple[str, list[int]]]
    reads_object: bool
    reads_markup: bool
    focus: Focus | None
    headings: frozenset[str]
    records: list[RecordClause]


def compares_places(program: Program) -> bool:
    """Whether places from different page clauses meet: as positions, or as alternatives of one variable."""

    def is_alternative(clause: Clause) -> bool:
        # The null of a `?` has no place.
        return not all(atom.negated for atom in clause.body)

    clauses = [clause for stratum in program.strata for step in stratum.steps for clause in step.clauses]
    return any(
        atom.predicate == "position"
        or (atom.kind == "helper" and sum(map(is_alternative, program.helpers[atom.predicate].clauses)) > 1)
        for atom in reachable_atoms(clauses, program.helpers)
    )


class PageWorker:
    def __init__(self, job: PageJob) -> None:
        self.job = job
        self._selections: dict[tuple[int, ...], _Selection] = {}
        self._compares_places = compares_places(job.program)
        self._node_columns = node_columns(job.program)

    @cached_property
    def _engine(self) -> _PageEngine:
        if self.job.clauses_text is None:
            return SeminaivePages(self.job.program, self.job.settings.limits.max_facts)
        from htmlql.engines.pydatalog import PyDatalogPages

        return PyDatalogPages(self.job.clauses_text, self.job.program)

    def answer(self, task: PageTask) -> PageAnswer:
        try:
            return self._answer(task, OpenPage.of(task, self.job))
        except NoStructure as fault:
            return PageAnswer(task.address, failure=str(fault), has_structure=False)
        except PageError as fault:
            return PageAnswer(task.address, failure=str(fault))
        except TooManyFacts:
            most = self.job.settings.limits.max_facts
            return PageAnswer(task.address, failure=f"it has more than {most:,} matches (--max-facts)")
        except MemoryError:
            return PageAnswer(task.address, failure="there is not enough memory to read it")

    def take_on(self, job: PageJob) -> bool:
        """Whether its compiled clauses serve another run of its program. If so, it now works for that run."""
        own = self.job
        if (own.settings, own.clauses_text, own.adjusters) != (job.settings, job.clauses_text, job.adjusters):
            return False
        self.job = job
        return True

    def flush(self) -> None:
        if self.job.store:
            self.job.store.flush()

    def _answer(self, task: PageTask, page: OpenPage) -> PageAnswer:
        selection = self._selection(task.clauses)
        stored = page.stored(selection.focus) if selection.reads_object else None
        if (
            selection.records
            and not stored
            and not page.is_declared_html
            and (answer := self._from_columns(page, task.number, selection.records))
        ):
            return answer
        markup = as_markup(page.parsed) if selection.reads_markup or not stored else None
        if markup and task.may_redirect and (target := markup.refresh()):
            return PageAnswer(task.address, redirect=target)
        view = PageView(task.address, markup, lambda: page.whole(selection.focus, stored))
        answer = self.answer_with_nodes(view, task.number, task.clauses)[0]
        if view.fruitless and markup:
            from htmlql.driver.incomplete_cards import incomplete_cards

            page.warnings += incomplete_cards(selection.clauses, markup, view.fruitless)
        if page.complaints or page.warnings:
            return answer._replace(complaints=page.complaints, warnings=[*page.warnings, *answer.warnings])
        return answer

    def _from_columns(self, page: OpenPage, number: int, clauses: list[RecordClause]) -> PageAnswer | None:
        if self.job.adjusters or self.job.clauses_text or self._compares_places:
            return None
        names = {name for clause in clauses for name in clause.fields}
        only_flat = any(clause.is_starred for clause in clauses)
        columns = columns_in_file(page.document, self.job.settings, names, only_flat)
        if not (columns := columns or columns_of(page.parsed, names, only_flat)):
            return None
        found = []
        for clause in clauses:
            if (rows := clause.rows(columns, page.address, number << PLACE_BITS)) is None:
                return None
            if len(rows) > self.job.settings.limits.max_facts:
                raise TooManyFacts
            found += [(clause.predicate, rows)] if rows else []
        return PageAnswer(page.address, found, places_in(columns), warnings=page.warnings)

    def answer_with_nodes(
        self, view: PageView, number: int, clauses: tuple[int, ...]
    ) -> tuple[PageAnswer, list[int]]:
        """Node numbers leave the page as places: the page's number, and their rank in the list returned."""
        selection = self._selection(clauses)
        self._engine.evaluate(selection.clauses, view)
        nodes: set[Any] = set()
        found = []
        # Ranking elements walks the whole markup, for nothing if no clause has two rows to put in order.
        is_order_seen = self._compares_places
        for predicate, columns in selection.node_columns:
            if rows := view.stored[predicate]:
                found.append((predicate, rows, columns))
                is_order_seen |= len(rows) > 1
                for column in columns:
                    nodes.update(map(itemgetter(column), rows))
        nodes.discard(None)
        if selection.headings:
            view.warnings += repeated_columns(view, nodes, selection.headings)
        if view.partial_tables:
            from htmlql.facts.predicates.partial_tables import doubts_of_tables_read

            view.warnings += doubts_of_tables_read(view, nodes, view.partial_tables)
        ordered = view.in_reading_order(nodes, self._compares_places) if is_order_seen else sorted(nodes)
        places: dict[int | None, int | None] = dict(zip(ordered, count(number << PLACE_BITS)))
        places[None] = None
        answer = [(predicate, _with_places(rows, columns, places)) for predicate, rows, columns in found]
        return PageAnswer(view.url, answer, len(ordered), warnings=view.warnings), ordered

    def _selection(self, indexes: tuple[int, ...]) -> _Selection:
        if indexes not in self._selections:
            chosen = [self.job.program.page_clauses[index] for index in indexes]
            focuses = [page.focus for page in chosen if page.reads_object]
            known = [focus for focus in focuses if focus]
            reads_markup = any(atom.predicate == "document" for page in chosen for atom in page.clause.body)
            # Tracing objects to their elements takes the whole page.
            is_focused = len(known) == len(focuses) and not (reads_markup and self._compares_places)
            self._selections[indexes] = _Selection(
                [page.clause for page in chosen],
                [
                    (page.clause.head.predicate, self._node_columns[page.clause.head.predicate])
                    for page in chosen
                ],
                bool(focuses),
                reads_markup,
                reduce(Focus.union, known, Focus(frozenset())) if is_focused else None,
                frozenset[str]().union(*(page.headings for page in chosen)),
                record_clauses([page.clause for page in chosen], self.job.program.helpers),
            )
        return self._selections[indexes]


def _with_places(rows: set[Row], columns: list[int], places: dict[int | None, int | None]) -> list[Row]:
    placed = []
    for row in rows:
        cells = list(row)
        for column in columns:
            cells[column] = places[cells[column]]
        placed.append(tuple(cells))
    return placed
