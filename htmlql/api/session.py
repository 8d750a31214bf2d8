"""Options, connections and logins that last over several queries, and the calls that need none."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

from htmlql.api.page import Page, Source, documents_of
from htmlql.api.query import Query
from htmlql.api.result import IncompleteError, Result
from htmlql.driver.evaluation import ENGINES
from htmlql.driver.page_work import OpenPage, PageJob
from htmlql.driver.run import RunSettings, open_pages
from htmlql.facts.errors import PageError, SourceError, UsageError, nearest
from htmlql.facts.limits import Limits
from htmlql.facts.model.objects import Object
from htmlql.facts.reading.document import ReadSettings
from htmlql.facts.reading.read import check_encoding
from htmlql.translator.datalog import NO_PROGRAM
from htmlql.translator.passes.check_rules import RUN_FUNCTIONS
from htmlql.translator.syntax import AGGREGATES
from htmlql.web.settings import WebSettings
from htmlql.web.web import Web

if TYPE_CHECKING:
    import requests

    from htmlql.sites.maps import SiteMap

_Path = str | os.PathLike[str]
_NOT_OF_THE_WEB = {"engine", "jobs", "scheduler", "functions", "wrappers", "sites", "progress"}
_PARSERS = ("lexbor", "html5lib")


class Session:
    """Each argument is the option of `htmlql run` with that name.

    `options` are those for fetching (`allow`, `deny`, `cache`, `offline`, `max_age`, `headers`, `delay`,
    `timeout`, `retries`, `connections`, `robots`, `render`, `record`) and the limits (`max_pages` and so on).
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
        self._options = {
            name: value for name, value in locals().items() if name not in ("self", "options")
        } | options
        _check(self._options)
        limits = Limits(**{name: options.pop(name) for name in Limits._fields if name in options})
        reading = ReadSettings(parser, encoding, limits)
        options |= {name: _several(options[name]) for name in ("allow", "deny") if name in options}
        if options.get("cache", True) is None:
            options["cache"] = False
        self._web = Web(WebSettings(**options), reading, http)
        self._sites = [_load_map(path, functions or {}) for path in _several(sites)]
        adjusters = [(os.fspath(path), _load_wrapper(path)) for path in _several(wrappers)]
        self._settings = RunSettings(engine, reading, jobs, scheduler, functions, adjusters, progress)
        self._is_lent = False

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
        with self._for_a_run(options) as session:
            return session.compile(text, params=params, file=file).run(
                *sources, result=result, partial=partial
            )

    def read(self, *sources: Source) -> Iterator[tuple[str, Object]]:
        """Each page's address and object. Raises `IncompleteError` at the end if some could not be read."""
        for page, value in self._open(sources):
            yield page.address, value

    def submit(self, page: Source, fields: Mapping[str, object], button: str | None = None) -> str:
        """Sends the form that has these fields. Returns the reply's address, which is a source."""
        return self._web.submit(documents_of([page])[0], fields, button)

    def close(self) -> None:
        self._web.close()

    def __enter__(self) -> Session:
        return self

    def __exit__(self, *details: object) -> None:
        self.close()

    def _open(self, sources: Sequence[Source]) -> Iterator[tuple[OpenPage, Object]]:
        job = PageJob(
            NO_PROGRAM, self._settings.reading, adjusters=[each for _, each in self._settings.wrappers]
        )
        has_read = False
        with self._web.visit(documents_of(sources), (), ".") as visit:
            for page in open_pages(visit, job):
                try:
                    value = page.whole()
                except PageError as fault:
                    visit.fail(page.address, str(fault))
                else:
                    has_read = True
                    yield page, value
        if problems := visit.summary.problems:
            raise IncompleteError(problems) if has_read else SourceError("; ".join(problems))

    @contextmanager
    def _for_a_run(self, options: Mapping[str, Any]) -> Iterator[Session]:
        """This session, or one with other options. Logins carry over unless fetching or reading changes."""
        if not options and not self._is_lent:
            yield self
            return
        varied = Session(**{**self._options, **options})
        if not self._is_lent and options.keys() <= _NOT_OF_THE_WEB:
            varied._web = self._web
            yield varied
        else:
            with varied:
                yield varied


def _several(value: Any) -> list[Any]:
    return [value] if isinstance(value, str | os.PathLike) else list(value or ())


def _load_wrapper(path: _Path) -> Any:
    from htmlql.sites.wrappers import load_wrapper

    return load_wrapper(path)


def _load_map(path: _Path, functions: Mapping[str, object]) -> SiteMap:
    from htmlql.sites.maps import load_map

    return load_map(path, functions)


def _check(options: Mapping[str, Any]) -> None:
    known = {*Session.__init__.__kwdefaults__, *WebSettings._fields, *Limits._fields}  # type: ignore[misc]
    for name in options.keys() - known:
        near = nearest(name, known)
        raise UsageError(f"there is no option {name}" + (f"; did you mean {near[0]}?" if near else ""))
    for name, choices in (("engine", ENGINES), ("parser", _PARSERS)):
        if options[name] not in choices:
            raise UsageError(f"{name} is one of {', '.join(choices)}, not {options[name]!r}")
    for name in ("jobs", *Limits._fields):
        value = options.get(name, 1)
        if not (isinstance(value, int) and value > 0) and (name, value) != ("jobs", None):
            raise UsageError(f"{name} must be a whole number above 0, not {value!r}")
    for name, function in (options["functions"] or {}).items():
        if name in (*AGGREGATES, *RUN_FUNCTIONS) or not str(name).isidentifier() or not callable(function):
            raise UsageError(
                f"{name!r} cannot be your function: it must be callable, with a free one-word name"
            )
    if options["encoding"]:
        check_encoding(options["encoding"])


def compile(
    text: _Path, *, params: Mapping[str, object] | None = None, file: _Path | None = None, **options: Any
) -> Query:
    """Parses a query once. `options` are those of `Session`; each run gets connections of its own."""
    session = Session(**options)
    session._is_lent = True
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
    settings = Session(**options)._settings
    job = PageJob(NO_PROGRAM, settings.reading, adjusters=[each for _, each in settings.wrappers])
    page = html if isinstance(html, Page) else Page(html, url)
    return OpenPage(page.url or "<page>", page._document, job, is_remote=False).whole()


def load_facts(*sources: Source, **options: Any) -> None:
    """Puts pages into this thread's pyDatalog program, as `page`, `node`, `edge`, `label` and `anchor`."""
    from htmlql.api.own_logic import load_pages

    with Session(**options) as session:
        load_pages(list(session.read(*sources)))
