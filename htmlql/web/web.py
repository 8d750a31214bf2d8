"""What lasts for a whole session: connections, cookies, logins and the repository."""

from __future__ import annotations

import os
import sys
import threading
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

from htmlql.facts.errors import SourceError, UsageError
from htmlql.facts.reading.document import ReadSettings
from htmlql.web.dispatch import Dispatcher
from htmlql.web.repository.object_store import ObjectStore
from htmlql.web.scope import Scope
from htmlql.web.settings import WebSettings
from htmlql.web.sources.expand import Source, Sources
from htmlql.web.visit import Visit

if TYPE_CHECKING:
    import requests

    from htmlql.web.fetching.client import Client


class Web:
    """Usable from several threads. The network's modules are loaded only once a run needs them."""

    def __init__(
        self, settings: WebSettings, reading: ReadSettings, http: requests.Session | None = None
    ) -> None:
        settings.check()
        self._settings = settings
        self._reading = reading
        self._http = http
        self._lock = threading.Lock()
        self._process = os.getpid()
        self._client: Client | None = None
        self._stdin: bytes | None = None
        self._objects = None if settings.cache is False else ObjectStore(settings)

    def visit(
        self,
        sources: Sequence[Source],
        named: Sequence[str],
        folder: str | os.PathLike[str],
        *,
        copying: bool = False,
        lazily: bool = False,
        resumes: bool = True,
    ) -> Visit:
        """Start a run.

        `named` are the texts that the user wrote as parameters or constants: URLs and existing paths
        among them widen the scope. Relative ones join `folder`. With `copying`, bodies that have no
        structure are downloaded too. With `lazily`, archives are only listed in `Sources.unopened`.
        Without `resumes`, what an interrupted run stored is left to the run that goes on with it.
        """
        dispatcher = self._dispatcher(sources, copying=copying, lazily=lazily, resumes=resumes)
        return Visit(dispatcher, named, os.path.abspath(folder), self._reading)

    def submit(self, page: Source, fields: Mapping[str, object], button: str | None = None) -> str:
        """Sends the form on `page` that has these fields. The reply's address is a source in this session."""
        from htmlql.web.forms.submission import answers_from_python
        from htmlql.web.submitter import Submitter

        dispatcher = self._dispatcher([page], copying=False, lazily=False, resumes=False)
        with Visit(dispatcher, [], os.getcwd(), self._reading) as visit:
            if len(visit.sources) != 1:
                raise UsageError(f"a form is on one page, and this source has {len(visit.sources)}")
            submitter = Submitter(dispatcher, self._reading, by_hand=True)
            return submitter.for_user(visit.sources[0], answers_from_python(fields), button)

    def _dispatcher(
        self, sources: Sequence[Source], *, copying: bool, lazily: bool, resumes: bool
    ) -> Dispatcher:
        if self._process != os.getpid():
            self._after_fork()
        scope = Scope(self._settings)
        given = Sources(scope, self._reading, self._read_stdin, self._settings, lazily=lazily)
        for source in sources:
            given.add(source)
        if self._settings.record is not None and given.reads_archive(self._settings.record):
            raise UsageError("--record would replace an archive that is being read; choose another name")
        dispatcher = Dispatcher(
            given, scope, self._started_client, self._settings, copying=copying, resumes=resumes
        )
        if self._objects and (obstacle := self._objects.obstacle()):
            dispatcher.summary.warn_unstored(self._settings.cache_folder(), obstacle)
        return dispatcher

    def _after_fork(self) -> None:
        if self._settings.record is not None:
            raise UsageError("one process writes a recording, so give each its own session and file")
        self._process, self._lock = os.getpid(), threading.Lock()
        if self._http:
            self._http.close()  # Only this process's hold on the connections. It opens new ones.
        if self._client:
            self._client.after_fork()

    def object_store(self) -> ObjectStore | None:
        return self._objects

    def close(self) -> None:
        if self._process != os.getpid():
            return  # What is open belongs to the process that this one was forked from.
        with self._lock:
            client, self._client = self._client, None
        if client:
            client.close()
        if self._objects:
            self._objects.close()

    def _read_stdin(self) -> bytes:
        """Kept, since a session may run several queries on it."""
        with self._lock:
            if self._stdin is None:
                if sys.stdin is None:
                    raise SourceError("standard input is closed")
                self._stdin = sys.stdin.buffer.read(self._reading.limits.max_bytes + 1)
            return self._stdin

    def _started_client(self) -> Client:
        from htmlql.web.fetching.client import Client

        with self._lock:
            self._client = self._client or Client(self._settings, self._reading.limits, self._http)
            return self._client
