"""A page's answer as the repository keeps it, so that a second run reads only the pages that changed."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping
from functools import cache
from typing import Any

from htmlql.driver.page_work import OpenPage, PageAnswer, PageJob, PageTask, PageWorker
from htmlql.driver.places import renumbered
from htmlql.facts.diagnostics import Code, Diagnostic
from htmlql.translator.datalog import reachable_atoms

_MAKERS = ("facts", "engines", "driver", "sites/wrappers", "web/repository")
"""The code that takes a page to its rows. Rows that other code made are made again."""


class StoringWorker(PageWorker):
    """Looks for a page's answer in the repository first, and leaves it there."""

    def __init__(self, job: PageJob) -> None:
        super().__init__(job)
        self._questions: dict[tuple[int, ...], str] = {}

    def _answer(self, task: PageTask, page: OpenPage) -> PageAnswer:
        if not (page.store and task.clauses):
            return super()._answer(task, page)
        key = "rows:" + _digest(page.key, task.address, task.may_redirect, self._question(task.clauses))
        if entry := page.store.get(key):
            return _from_entry(entry[0], task, self._node_columns)
        answer = super()._answer(task, page)
        page.store.put(key, _to_entry(answer, task, self._node_columns))
        return answer

    def _question(self, indexes: tuple[int, ...]) -> str:
        """Stands for all but the page that its answer depends on. The rest of the query may change."""
        if indexes not in self._questions:
            job, program = self.job, self.job.program
            chosen = [program.page_clauses[index] for index in indexes]
            atoms = reachable_atoms([page.clause for page in chosen], program.helpers)
            helpers = [program.helpers[atom.predicate] for atom in atoms if atom.kind == "helper"]
            clauses = [*(page.clause for page in chosen), *(each for own in helpers for each in own.clauses)]
            self._questions[indexes] = _digest(
                [(clause.head, clause.body) for clause in clauses],
                sorted(self._selection(indexes).headings),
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
    """Not a version number, which whoever changes a reader or a locator would have to remember to raise."""
    from zlib import crc32

    package, sums = os.path.dirname(os.path.dirname(__file__)), []
    for folder, _, names in (found for maker in _MAKERS for found in os.walk(os.path.join(package, maker))):
        for name in (name for name in names if not name.endswith(".pyc")):
            with open(os.path.join(folder, name), "rb") as file:
                sums.append(crc32(file.read()))
    return _digest(sorted(sums))


def _to_entry(answer: PageAnswer, task: PageTask, columns: Mapping[str, list[int]]) -> Any:
    """Places are made relative to the page. Its address, the first cell of each row, is left out."""
    relative = renumbered(answer.rows, columns, -task.number)
    rows = [(predicate, [row[1:] for row in own]) for predicate, own in relative]
    complaints = [(index, _plain(own)) for index, own in answer.complaints]
    return rows, answer.places, answer.redirect, complaints, _plain(answer.warnings)


def _from_entry(entry: Any, task: PageTask, columns: Mapping[str, list[int]]) -> PageAnswer:
    rows, places, redirect, complaints, warnings = entry
    relative = [(predicate, [(task.address, *row) for row in own]) for predicate, own in rows]
    return PageAnswer(
        task.address,
        renumbered(relative, columns, task.number),
        places,
        redirect=redirect,
        complaints=[(index, _diagnostics(own)) for index, own in complaints],
        warnings=_diagnostics(warnings),
    )


def _plain(diagnostics: Iterable[Diagnostic]) -> list[Any]:
    return [(each.code.name, each.message, each.place, each.hint, each.occurrences) for each in diagnostics]


def _diagnostics(plain: Iterable[Any]) -> list[Diagnostic]:
    return [Diagnostic(Code[code], *rest) for code, *rest in plain]
