"""Options, connections and logins that last over several queries, and the calls that need none."""

from __future__ import annotations

import os
import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from typing import TYPE_CHECKING, Any

from htmlql.api.environment import Environment
from htmlql.api.page import Page, Source, documents_of
from htmlql.api.query import Query
from htmlql.api.result import IncompleteError, Result
from htmlql.driver.page_work import OpenPage, PageJob
from htmlql.driver.run import open_pages
from htmlql.facts.diagnostics import Code, Diagnostic, Severity, texts
from htmlql.facts.errors import PageError, SourceError, UsageError
from htmlql.facts.model.objects import Object
from htmlql.translator.datalog import NO_PROGRAM

if TYPE_CHECKING:
    import requests


_Path = str | os.PathLike[str]


class Session(Environment):
    """Each argument is the option of `htmlql run` with that name.

    `options` are those for fetching (`allow`, `deny`, `cache`, `offline`, `max_age`, `headers`, `delay`,
    `timeout`, `retries`, `connections`, `robots`, `render`, `record`) and the limits (`max_pages` and so on).
    `strict` makes a run with a doubt incomplete, unless its code is in `expect`.
    `progress` is called with the pages done and the pages known; it may raise to stop the run.
    """

    def __init__(
        self,
        *,
        engine: str = "auto",
        parser: str = "lexbor",
        encoding: str | None = None,
        jobs: int | None = None,
        scheduler: Any = None,
        functions: Mapping[str, Callable[..., Any]] | None = None,
        wrappers: Sequence[_Path] = (),
        sites: Sequence[_Path] = (),
        http: requests.Session | None = None,
        progress: Callable[[int, int], None] | None = None,
        **options: Any,
    ) -> None:
        named = {
            name: value for name, value in locals().items() if name not in ("self", "options", "__class__")
        }
        super().__init__(named | options)

    def compile(
        self, text: _Path, *, params: Mapping[str, object] | None = None, file: _Path | None = None
    ) -> Query:
        """`text` may be a `pathlib.Path`. `file` names it in errors, and anchors its relative paths."""
        return Query(text, self, params, file)

    def query(
        self,
        text: _Path,
        *sources: Source,
        params: Mapping[str, object] | None = None,
        result: str | None = None,
        partial: bool = False,
        file: _Path | None = None,
        **options: Any,
    ) -> Result:
        with self._for_a_run(options) as environment:
            return Query(text, environment, params, file).run(*sources, result=result, partial=partial)

    def read(self, *sources: Source) -> Iterator[tuple[str, Object]]:
        """Each page's address and object. At the end it raises `IncompleteError` if some could not be read.

        A doubtful page, such as one that is cut off, brings a Python warning.
        """
        for page, value in self._open(sources):
            yield page.address, value

    def submit(self, page: Source, fields: Mapping[str, object], button: str | None = None) -> str:
        """Sends the form that has these fields. Returns the reply's address, which is a source."""
        if not (pages := documents_of([page])):
            raise UsageError("name the page that has the form")
        return self._web.submit(pages[0], fields, button)

    def close(self) -> None:
        self._web.close()

    def __enter__(self) -> Session:
        return self

    def __exit__(self, *details: object) -> None:
        self.close()

    def _pass_on(self, diagnostics: Iterable[Diagnostic]) -> None:
        """For the calls that give no result to hold them.

        Failures are raised instead. These calls ask for certain pages, so an unread next page is no doubt.
        """
        self._say(each for each in diagnostics if each.code not in (Code.PAGE_FAILED, Code.CHAIN_BROKEN))

    def _say(self, diagnostics: Iterable[Diagnostic]) -> None:
        for text in texts(diagnostics, Severity.DOUBT, Severity.WARNING):
            warnings.warn(text, stacklevel=4)

    def _open(self, sources: Sequence[Source]) -> Iterator[tuple[OpenPage, Object]]:
        job = PageJob(NO_PROGRAM, self._settings.reading, adjusters=self._settings.adjusters)
        has_read = False
        with self._web.visit(documents_of(sources), (), ".", resumes=False) as visit:
            for page in open_pages(visit, job):
                try:
                    value = page.whole()
                except PageError as fault:
                    visit.fail(page.address, str(fault))
                else:
                    has_read = True
                    yield page, value
        self._pass_on(visit.summary.diagnostics)
        if problems := visit.summary.problems:
            raise IncompleteError(problems) if has_read else SourceError("; ".join(problems))


def given_or_new(session: Session | None) -> AbstractContextManager[Session]:
    """The caller's session, which stays open, or else a new one, which is closed after the block."""
    return nullcontext(session) if session else Session()


def compile(
    text: _Path, *, params: Mapping[str, object] | None = None, file: _Path | None = None, **options: Any
) -> Query:
    """Parses a query once. `options` are those of `Session`; each run gets connections of its own."""
    session = Session(**options)
    session._isolates_runs = True
    return session.compile(text, params=params, file=file)


def query(
    text: _Path,
    *sources: Source,
    params: Mapping[str, object] | None = None,
    result: str | None = None,
    partial: bool = False,
    file: _Path | None = None,
    **options: Any,
) -> Result:
    """Answers a query. A source is a path, a glob, a URL or a `Page`; `options` are those of `Session`."""
    with Session(**options) as session:
        return session.query(text, *sources, params=params, result=result, partial=partial, file=file)


def convert(html: Any, url: str | None = None, **options: Any) -> Object:
    """The object of whatever a `Page` can be made of."""
    session = Session(**options)
    settings = session._settings
    job = PageJob(NO_PROGRAM, settings.reading, adjusters=settings.adjusters)
    page = html if isinstance(html, Page) else Page(html, url)
    opened = OpenPage(page.url or "<page>", page._document, job, is_remote=False)
    value = opened.whole()
    session._pass_on(opened.warnings)
    return value


def load_facts(*sources: Source, **options: Any) -> None:
    """Puts pages into this thread's pyDatalog program, as `page`, `node`, `edge`, `label` and `anchor`."""
    from htmlql.api.own_logic import load_pages

    with Session(**options) as session:
        load_pages(list(session.read(*sources)))
