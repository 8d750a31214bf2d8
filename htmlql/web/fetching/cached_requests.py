"""One run's single requests: answered from the repository when that is right, else by the server."""

from __future__ import annotations

import threading
from collections import Counter
from collections.abc import Callable
from typing import TYPE_CHECKING, Literal, TypeAlias

from htmlql.web.addresses import origin_of, secrets_in
from htmlql.web.fetching.client import Client
from htmlql.web.identity import digest
from htmlql.web.messages import NoResponseError, Request, Response, Wanted, failure
from htmlql.web.outcome import Outcome, too_large
from htmlql.web.scope import Scope

if TYPE_CHECKING:
    from htmlql.web.repository.replies import StoredReply

Use: TypeAlias = Literal["reuse", "renew", "bypass"]
"""How a request uses the repository. `renew` always asks the server, and stores the reply."""

_FAILURES_IN_A_ROW = 20
_ROBOTS_SECONDS = 24 * 3600


class Downloader:
    def __init__(self, client: Client, scope: Scope) -> None:
        self.stopped = threading.Event()
        self._client = client
        self._scope = scope
        self._max_age = client.settings.max_age_seconds()
        self._unanswered: Counter[str] = Counter()
        client.identity.trust(scope.urls)
        self._run = digest(*sorted(scope.urls))
        self._marks = None if client.settings.offline else client.replies
        self._resumed = self._marks.begin_run(self._run) if self._marks else None

    def close(self, *, finished: bool) -> None:
        self.stopped.set()
        if finished and self._marks:
            self._marks.end_run(self._run)

    def get(
        self, request: Request, wanted: Wanted, permit: Callable[[str], None], use: Use = "reuse"
    ) -> tuple[Response, bool]:
        """The reply, and whether it came from the repository.

        `permit` raises if the server may not be asked. Raises `NoResponseError`.
        """
        url, client = request.url, self._client
        offline = client.settings.offline
        if not offline and not self._scope.names_host(url):
            client.transport.require_public(url)
        is_get = request.method == "GET"
        stored = self._stored(url, wanted) if is_get and (offline or use == "reuse") else None
        if stored and (offline or self._is_usable(stored, url)):
            response, cached = stored.response, True
        else:
            permit(url)
            if offline:
                raise failure("it is not in the repository, and the run is --offline")
            response, cached = self._download(request, wanted, stored, keep=is_get and use != "bypass")
        if len(response.body or b"") > client.limits.max_bytes:
            raise NoResponseError(Outcome("failed", response.status, too_large(client.limits.max_bytes)))
        return response, cached

    def _stored(self, url: str, wanted: Wanted) -> StoredReply | None:
        client = self._client
        if client.replies is None:
            return None
        cookie = client.cookie_for(url)
        stored = client.replies.get(url, client.audience(url, cookie))
        if not stored and not cookie:
            # An earlier run from the same start may have picked up cookies by now.
            stored = client.replies.get(url, client.audience(url, "any"))
        if stored and stored.response.body is None and stored.response.status < 300:
            return None if wanted(stored.response.content_type, url) else stored
        return stored

    def _is_usable(self, stored: StoredReply, url: str) -> bool:
        if url.endswith("/robots.txt") and stored.age > _ROBOTS_SECONDS:
            return False
        if self._max_age is not None:
            return 0 <= stored.age < self._max_age
        if "set-cookie" in stored.response.headers and not self._client.cookie_for(url):
            return False  # Later pages may need the cookie, which only the server can give.
        return stored.is_fresh() or (self._resumed is not None and stored.stored >= self._resumed)

    def _download(
        self, request: Request, wanted: Wanted, stored: StoredReply | None, keep: bool
    ) -> tuple[Response, bool]:
        client, origin = self._client, origin_of(request.url)
        if self._unanswered[origin] >= _FAILURES_IN_A_ROW:
            raise failure(f"not tried, after {_FAILURES_IN_A_ROW} pages in a row from this host had failed")
        conditions = stored.conditions() if stored else {}
        try:
            asked = request._replace(headers={**request.headers, **conditions})
            response, cookie = client.send(asked, wanted, self.stopped)
        except NoResponseError as error:
            self._unanswered[origin] += error.transient
            raise
        self._unanswered[origin] = self._unanswered[origin] + 1 if response.status in (429, 503) else 0
        confirmed = stored if conditions and response.status == 304 else None
        if confirmed:
            response = confirmed.confirmed_by(response)
        if client.replies and keep:
            audience = confirmed.audience if confirmed else client.audience(request.url, cookie)
            client.replies.put(request.url, audience, response)
        if "set-cookie" in response.headers and self._may_log_in(request.url):
            client.identity.logins += 1
        return response, confirmed is not None

    def _may_log_in(self, url: str) -> bool:
        """Whether a cookie from here may be a login. `Identity.audience` covers URLs that the user named."""
        return url in self._scope.replies_to_forms or (bool(secrets_in(url)) and url not in self._scope.named)
