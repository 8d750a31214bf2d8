"""What the worker's actions share: one session, with its logins, and what the browser refers to."""

from __future__ import annotations

import os
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from htmlql import Page, Query, Session
from htmlql.api.page import documents_of
from htmlql.facts.errors import SourceError, UsageError
from htmlql.ui.workbench.held import Answers, Recent, Shown
from htmlql.ui.workbench.launch import EXAMPLES, Launch
from htmlql.ui.workbench.passwords import names_a_password
from htmlql.ui.workbench.reach import Reach, local_path, paths_among
from htmlql.web.addresses import file_address, is_remote, shown
from htmlql.web.visit import Visit

EXAMPLES_ADDRESS = file_address(os.path.join(EXAMPLES, ""))
_PIPED = "-"


class Desk:
    def __init__(self, launch: Launch, progress: Callable[[int, int], None]) -> None:
        self.launch = launch
        self.pages: Recent[Shown] = Recent(16, "this page is no longer held: open it again")
        self.runs: Recent[Answers] = Recent(3, "this answer is no longer held: run the query again")
        self._progress = progress
        self._options = {**launch.options, "wrappers": (), "sites": ()}
        self._session = Session(**self._options)
        self.run_settings = self._session._settings
        self.clicks = 0
        """The number of clicks so far, so that work for an earlier one can stop."""
        self._pointing = threading.Lock()
        self._logging_in: Session | None = None
        self._named_urls: set[str] = set()
        self._given_files = [*launch.options.get("wrappers", ()), *launch.options.get("sites", ())]
        self._reach = Reach([*self._first_sources(), *launch.options.get("allow", ()), *self._first_names()])

    def _first_sources(self) -> list[str]:
        """Folders and archives as they were written, and what globs expand to."""
        with self._session._web.visit(documents_of(self._as_sources(self.launch.sources)), (), ".") as visit:
            return [*self.launch.sources, *filter(_is_file, visit.sources)]

    def _first_names(self) -> list[str]:
        """The files that the first query and its parameters name, which `htmlql run` would read too."""
        launch = self.launch
        session = self.session(launch.options.get("wrappers", ()), launch.options.get("sites", ()))
        try:
            query = session.compile(launch.query or "", params=launch.params, file=launch.file)
            named = paths_among(_named(query), query._folder)
        except UsageError:
            named = []
        return [*named, *paths_among(launch.params.values()), *filter(None, [launch.file])]

    def session(self, wrappers: Sequence[str] = (), sites: Sequence[str] = (), **options: Any) -> Session:
        """A session with these options that shares the first one's connections and logins."""
        for file in (*wrappers, *sites):
            self.check_option_file(file)
        options |= {"wrappers": wrappers, "sites": sites}
        varied = Session(**self._options | options)
        varied._web = self._session._web
        return varied

    def check_option_file(self, file: str) -> None:
        """A wrapper or a site map may also be in the working folder, where the workbench saves them."""
        was_saved_here = file == os.path.basename(file) and not os.path.islink(file)
        if file not in self._given_files and not (was_saved_here and file.endswith((".hql", ".toml"))):
            self._reach.check_source(file)

    def running_session(self, wrappers: Sequence[str] = (), sites: Sequence[str] = ()) -> Session:
        return self.session(wrappers, sites, progress=self._progress)

    def start_logged_out(self, session: Session) -> None:
        """Gives a map that logs in a new session, without the cookies that recording it left behind."""
        forms = [edge.form for site in session._sites for edge in site.edges if edge.form]
        if any(names_a_password(f"{name} {value}") for form in forms for name, value in form.items()):
            if self._logging_in:
                self._logging_in.close()
            self._logging_in = Session(**self._options)
            session._web = self._logging_in._web

    @contextmanager
    def pointing(self) -> Iterator[None]:
        """Trying patterns adds to the held pages, so one click is answered at a time."""
        self.clicks += 1
        with self._pointing:
            yield

    def sources(self, written: Sequence[str]) -> list[Any]:
        """The sources as the API takes them. Raises if the workbench may not read one (see `Reach`)."""
        added = [source for source in written if source not in self.launch.sources]
        if _PIPED in added:
            raise UsageError("standard input is a source only if the workbench was started with -")
        for source in added:
            self._reach.check_source(source)
        # A folder or a glob may hold symbolic links.
        if expanding := [source for source in added if not os.path.isfile(source) and local_path(source)]:
            with self._session._web.visit(expanding, (), ".") as visit:
                self._reach.check_named(filter(_is_file, visit.sources))
        return self._as_sources(written)

    def _as_sources(self, written: Sequence[str]) -> list[Any]:
        return [Page(self.launch.piped or b"") if source == _PIPED else source for source in written]

    def admit(self, query: Query, parameters: Sequence[str] = ()) -> None:
        """A query may not name a file that is out of reach. The sites that it names can be looked at."""
        self._reach.check_named(_named(query), query._folder)
        self._reach.check_named(parameters)
        self._named_urls |= {text for text in (*_named(query), *parameters) if is_remote(text)}

    def visit(self, sources: Sequence[str], session: Session | None = None) -> Visit:
        named = [*self._reach.folders, *self._named_urls]
        return (session or self._session)._web.visit(
            documents_of(self.sources(sources)), named, ".", resumes=False, copying=True
        )

    def address_in_scope(self, visit: Visit, reference: str) -> str:
        address = visit.address(reference)
        if address is None:
            raise SourceError(f"{shown(reference)} is not a page")
        if _is_file(address) and address not in visit.sources:
            self._reach.check_source(address)
        return address

    def close(self) -> None:
        for session in filter(None, (self._session, self._logging_in)):
            session.close()


def label(address: str) -> str:
    """An address as the workbench shows it: short, and without secrets."""
    is_example = address.startswith(EXAMPLES_ADDRESS)
    return address.replace(EXAMPLES_ADDRESS, "examples/") if is_example else shown(address)


def _named(query: Query) -> Sequence[str]:
    return query._translation.program.named


def _is_file(address: str) -> bool:
    return address.startswith("file:")
