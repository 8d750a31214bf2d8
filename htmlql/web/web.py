"""What lasts for a whole session: connections, cookies, logins and the repository."""

from __future__ import annotations

import os
import sys
import threading
from collections.abc import Sequence
from typing import TYPE_CHECKING

from htmlql.facts.document import ReadSettings
from htmlql.facts.errors import SourceError
from htmlql.web.object_store import ObjectStore
from htmlql.web.scope import Scope
from htmlql.web.settings import WebSettings
from htmlql.web.sources import Source, Sources
from htmlql.web.summary import Summary
from htmlql.web.visit import Visit

if TYPE_CHECKING:
    import requests

    from htmlql.web.client import Client
    from htmlql.web.crawler import Crawler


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
    ) -> Visit:
        """Start a run.

        `named` are the texts that the user wrote as parameters or constants: URLs and existing paths
        among them widen the scope. Relative ones join `folder`. With `copying`, bodies that have no
        structure are downloaded too.
        """
        scope = Scope(self._settings)
        given = Sources(scope, self._reading, self._read_stdin)
        for source in sources:
            given.add(source)
        return Visit(given, scope, named, os.path.abspath(folder), copying, self._new_crawler)

    def object_store(self) -> ObjectStore | None:
        return self._objects

    def close(self) -> None:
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

    def _new_crawler(self, scope: Scope, summary: Summary, copying: bool) -> Crawler:
        from htmlql.web.client import Client
        from htmlql.web.crawler import Crawler

        with self._lock:
            self._client = client = self._client or Client(self._settings, self._reading.limits, self._http)
        return Crawler(client, scope, summary, copying)
