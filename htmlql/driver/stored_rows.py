"""A page's answer as the repository keeps it, so that a second run reads only the pages that changed."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping
from functools import cache
from itertools import chain
from typing import Any

from htmlql.driver.page_work import OpenPage, PageAnswer, PageJob, PageTask, PageWorker
from htmlql.engines.forks import use_of_page_clause
from htmlql.facts.diagnostics import Code, Diagnostic
from htmlql.facts.predicates.calls import PLACE_BITS
from htmlql.translator.datalog import reachable_atoms
from htmlql.web.repository.object_store import object_key

_MAKERS = ("facts", "engines", "driver", "sites/wrappers", "web/repository")
"""The packages that take a page to its rows. Any change in them makes the stored rows stale."""
_STORED_TOGETHER = 32
"""Packing many answers in a row is quicker than packing each between two pages."""


class StoringWorker(PageWorker):
    """Looks for a page's answer in the repository first, and leaves it there."""

    def __init__(self, job: PageJob) -> None:
        super().__init__(job)
        self._questions: dict[tuple[int, ...], str] = {}
        self._unstored: list[tuple[str, PageAnswer, int]] = []

    def _answer(self, task: PageTask, page: OpenPage) -> PageAnswer:
        if not (page.store and task.clauses):
            return super()._answer(task, page)
        asked = f"{self._question(task.clauses)} {task.may_redirect} {task.address}"
        key = "rows:" + object_key(page.document, self.job.settings, asked)
        if entry := page.store.get(key):
            return _from_entry(entry[0], task, self._node_columns)
        answer = super()._answer(task, page)
        self._unstored.append((key, answer, task.number))
        if len(self._unstored) >= _STORED_TOGETHER:
            self._store()
        return answer

    def flush(self) -> None:
        self._store()
        super().flush()

    def _store(self) -> None:
        unstored, self._unstored = self._unstored, []
        for key, answer, number in unstored:
            assert self.job.store
            self.job.store.put(key, _to_entry(answer, number, self._node_columns))

    def _question(self, indexes: tuple[int, ...]) -> str:
        """A digest of all that these clauses' rows depend on, but for the page. Other rules may change."""
        if indexes not in self._questions:
            job, program = self.job, self.job.program
            chosen = [program.page_clauses[index] for index in indexes]
            atoms = reachable_atoms([page.clause for page in chosen], program.helpers)
            helpers = [program.helpers[atom.predicate] for atom in atoms if atom.kind == "helper"]
            clauses = [*(page.clause for page in chosen), *(each for own in helpers for each in own.clauses)]
            self._questions[indexes] = _digest(
                [(clause.head, clause.body) for clause in clauses],
                sorted(self._selection(indexes).headings),
                [use_of_page_clause(page.clause, program) for page in chosen],
                self._compares_places,
                job.settings.limits.max_facts,
                job.clauses_text is None,
                job.adjusters,
                _code_digest(),
            )
        return self._questions[indexes]


def _digest(*parts: object) -> str:
    from hashlib import sha256

    return sha256(ascii(parts).encode()).hexdigest()[:32]


@cache
def _code_digest() -> str:
    """A digest of the source files. A version number would have to be raised by hand at every change."""
    from zlib import crc32

    package, sums = os.path.dirname(os.path.dirname(__file__)), []
    for folder, _, names in (found for maker in _MAKERS for found in os.walk(os.path.join(package, maker))):
        for name in (name for name in names if not name.endswith(".pyc")):
            with open(os.path.join(folder, name), "rb") as file:
                sums.append(crc32(file.read()))
    return _digest(sorted(sums))


def _to_entry(answer: PageAnswer, number: int, columns: Mapping[str, list[int]]) -> list[Any]:
    """`[places, messages or None, predicate, width, cells, predicate, width, cells, …]`.

    A clause's rows are one flat list of cells, which packs quickly. Places are relative to the page.
    """
    entry: list[Any] = [answer.places, None]
    if answer.redirect or answer.complaints or answer.warnings:
        complaints = [(index, _plain(own)) for index, own in answer.complaints]
        entry[1] = answer.redirect, complaints, _plain(answer.warnings)
    for predicate, rows in answer.rows:
        cells, width = list(chain.from_iterable(rows)), len(rows[0])
        _move_places(cells, width, columns[predicate], -number)
        cells[::width] = [0] * len(rows)  # The page's address, which the key has.
        entry += predicate, width, cells
    return entry


def _from_entry(entry: list[Any], task: PageTask, columns: Mapping[str, list[int]]) -> PageAnswer:
    places, messages, *clauses = entry
    rows = []
    for predicate, width, cells in zip(*[iter(clauses)] * 3, strict=True):
        _move_places(cells, width, columns[predicate], task.number)
        cells[::width] = [task.address] * (len(cells) // width)
        rows.append((predicate, list(zip(*[iter(cells)] * width, strict=True))))
    if not messages:
        return PageAnswer(task.address, rows, places)
    redirect, plain, warnings = messages
    complaints = [(index, _diagnostics(own)) for index, own in plain]
    return PageAnswer(
        task.address, rows, places, redirect=redirect, complaints=complaints, warnings=_diagnostics(warnings)
    )


def _move_places(cells: list[Any], width: int, columns: list[int], pages: int) -> None:
    shift = pages << PLACE_BITS
    for column in columns:
        for index in range(column, len(cells), width):
            if cells[index] is not None:
                cells[index] += shift


def _plain(diagnostics: Iterable[Diagnostic]) -> list[Any]:
    return [(each.code.name, each.message, each.place, each.hint, each.occurrences) for each in diagnostics]


def _diagnostics(plain: Iterable[Any]) -> list[Diagnostic]:
    return [Diagnostic(Code[code], *rest) for code, *rest in plain]
