"""`htmlql.tables`: every data table of some pages, with no query."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any

from htmlql.api.page import Source, documents_of
from htmlql.api.result import IncompleteError, Result, of_values
from htmlql.api.session import Session
from htmlql.driver.page_work import OpenPage, PageJob, as_markup
from htmlql.driver.run import open_pages
from htmlql.facts.diagnostics import Diagnostic, Severity, texts
from htmlql.facts.errors import PageError, UsageError
from htmlql.facts.model.objects import Attributed, List, Object, text_of
from htmlql.facts.model.plain_data import fields_of
from htmlql.facts.reading.html.data_tables import DataTable, data_tables
from htmlql.facts.tuples import NamedTuple
from htmlql.translator.datalog import NO_PROGRAM
from htmlql.web.addresses import shown

_PAGE_OF_ROWS = 10
"""A shorter table, such as a blog's calendar, is not what a pager turns."""


class FoundTables(NamedTuple):
    results: list[Result]
    diagnostics: list[Diagnostic]


def tables(
    *sources: Source,
    match: str | None = None,
    partial: bool = False,
    session: Session | None = None,
    **options: Any,
) -> list[Result]:
    """Each data table as a result, named by its caption. `match` keeps those that hold this text.

    Raises `IncompleteError` if a page cannot be read, unless `partial`. `options` are those of `Session`.
    """
    if session:
        found = find_tables(session, sources, match, options)
    else:
        with Session(**options) as own:
            found = find_tables(own, sources, match, {})
    if not partial and (problems := texts(found.diagnostics, Severity.INCOMPLETE)):
        raise IncompleteError(problems)
    return found.results


def find_tables(
    session: Session, sources: Sequence[Source], match: str | None, options: dict[str, Any]
) -> FoundTables:
    if match is not None and not isinstance(match, str):
        raise UsageError(f"match is a text to look for, not {type(match).__name__}")
    if not sources:
        raise UsageError("name a page: a path, a URL or an htmlql.Page")
    found: list[DataTable] = []
    with session._for_a_run(options) as environment:
        settings = environment._settings
        with environment._web.visit(documents_of(sources), (), ".", resumes=False) as visit:
            for page in open_pages(visit, PageJob(NO_PROGRAM, settings.reading)):
                try:
                    found += list(_tables_of(page, match, is_alone=len(visit.sources) == 1))
                except PageError as fault:
                    visit.fail(page.address, str(fault))
    summary, judged = visit.summary, settings.doubts.judged
    about_pages = summary.diagnostics
    results = []
    for number, table in enumerate(found, 1):
        name = table.name or f"Table {number}"
        said = judged([*table.doubts, *about_pages])
        results.append(of_values(name, {name: _records(table)}, {}, summary, said))
    doubts = (doubt for table in found for doubt in table.doubts)
    return FoundTables(results, judged([*doubts, *about_pages]))


def _tables_of(page: OpenPage, match: str | None, *, is_alone: bool) -> Iterator[DataTable]:
    markup = as_markup(page.parsed)
    if markup is None:
        raise PageError("it is not HTML, so it has no tables; `htmlql show` reads it")
    found = data_tables(markup, match)
    longest = max(found, key=lambda table: len(table.rows), default=None)
    if is_alone and longest and len(longest.rows) >= _PAGE_OF_ROWS:
        from htmlql.driver.doubts.pagers import table_goes_on

        longest.doubts.extend(table_goes_on(markup))
    for table in found:
        yield table._replace(doubts=[doubt._replace(place=shown(page.address)) for doubt in table.doubts])


def _records(table: DataTable) -> Object:
    """A cell with fields of its own, such as `Club => Diss`, becomes its text, to stay one column."""
    return List(
        List(
            Attributed(cell.attribute, text_of(cell.value), None) if fields_of(cell.value) else cell
            for cell in fields_of(row)
        )
        for row in table.rows
    )
