"""A session's side of the network: its connections, its identity, and its retries."""

from __future__ import annotations

import threading
from itertools import chain, count
from typing import TYPE_CHECKING

from htmlql.facts.limits import Limits
from htmlql.web.addresses import origin_of
from htmlql.web.fetching.hosts import LOOPBACK_CONNECTIONS, Host, rest
from htmlql.web.identity import Identity
from htmlql.web.messages import NoResponseError, Request, Response, Wanted, cache_control
from htmlql.web.outcome import Outcome, failed, is_transient
from htmlql.web.settings import WebSettings
from htmlql.web.spool import Spool

if TYPE_CHECKING:
    import requests

    from htmlql.web.fetching.recording import Recorder
    from htmlql.web.fetching.transport import Transport
    from htmlql.web.repository.replies import Replies

LONGEST_WAIT = 120
"""Seconds. A server that asks for more has turned us away for this run."""


class Client:
    def __init__(self, settings: WebSettings, limits: Limits, http: requests.Session | None) -> None:
        self.settings = settings
        self.limits = limits
        self.identity = Identity(settings.headers or {})
        self.submitted: dict[str, Outcome] = {}
        """The replies to forms that may not be sent again, by the addresses that stand for them."""
        self.spool = Spool()
        self.replies: Replies | None = None
        self.recorder: Recorder | None = None
        self._http = http
        self._transport: Transport | None = None
        self._hosts: dict[str, Host] = {}
        self._lock = threading.Lock()
        if settings.cache is not False:
            from htmlql.web.repository.database import database_in
            from htmlql.web.repository.replies import Replies

            self.replies = Replies(database_in(settings.cache_folder(), settings.max_cache_bytes))
        if settings.record is not None:
            from htmlql.web.fetching.recording import Recorder

            self.recorder = Recorder(settings.record, self.identity)

    def close(self) -> None:
        for part in (self._transport, self.spool, self.replies and self.replies.database, self.recorder):
            if part:
                part.close()

    def after_fork(self) -> None:
        """The child keeps the cookies and logins. The old spool stays open for the replies that it holds."""
        self._lock = threading.Lock()
        self._hosts = {}
        self.spool = Spool()
        if self._transport:
            self._transport.after_fork()

    @property
    def transport(self) -> Transport:
        """Made late, so that a run from the repository alone does not wait for requests to load."""
        with self._lock:
            if self._transport is None:
                from htmlql.web.fetching.transport import Transport

                connections = self.settings.connections or LOOPBACK_CONNECTIONS
                self._transport = Transport(
                    self._http, self.settings.timeout, self.limits.max_bytes, connections
                )
            return self._transport

    def host(self, origin: str) -> Host:
        return self._hosts.get(origin) or self._hosts.setdefault(origin, Host(origin, self.settings))

    def reserve(self, address: str) -> str:
        """Claims this address for a form's reply, with `-2`, `-3`... added if the session has used it."""
        with self._lock:
            variants = chain([address], (f"{address}-{number}" for number in count(2)))
            free = next(variant for variant in variants if variant not in self.submitted)
            self.submitted[free] = failed("interrupted")
            return free

    def cookie_for(self, request: Request) -> str:
        return self.transport.cookie_for(request) if self._http or self._transport else ""

    def cache_rules(self) -> dict[str, str]:
        """What the user's own Cache-Control or Pragma header asks of a cache."""
        theirs = self._http.headers if self._http else {}
        given = (self.identity.given(name) or theirs.get(name) or "" for name in ("Cache-Control", "Pragma"))
        return cache_control(",".join(map(str, given)))

    def audience(self, url: str, cookie: str) -> str:
        return self.identity.audience(url, cookie, self.transport.callers_identity(url) if self._http else "")

    def send(self, request: Request, wanted: Wanted, stopped: threading.Event) -> tuple[Response, str]:
        """The last reply, and the cookies that were sent for it. Only a GET is ever sent again."""
        host = self.host(origin_of(request.url))
        retries = self.settings.retries if request.method == "GET" else 0
        attempt = 0
        while True:
            try:
                with host.turn(stopped):
                    response, cookie = self._send_once(request, wanted)
                if not is_transient(response.status):
                    return response, cookie
                asked = _retry_after(response)
                if attempt == retries or asked > LONGEST_WAIT or response.status == 501:
                    return response, cookie
                host.pause(asked or (_backoff(attempt) if response.status == 429 else 0))
            except NoResponseError as error:
                if attempt == retries or not error.transient:
                    raise
            rest(_backoff(attempt), stopped)
            attempt += 1

    def _send_once(self, request: Request, wanted: Wanted) -> tuple[Response, str]:
        from htmlql.web.fetching.cookies import merged

        transport, url = self.transport, request.url
        cookie = transport.cookie_for(request)
        trusted = self.identity.trusts(url)
        if self._http and trusted:
            headers = self.identity.headers_beside_session(url, str(self._http.headers.get("User-Agent", "")))
            given = headers.get("Cookie") or str(self._http.headers.get("Cookie", ""))
        else:
            headers = self.identity.headers_for(url)
            given = headers.get("Cookie", "")
        if cookie:
            headers["Cookie"] = merged(given, cookie)
        own = {name.title(): value for name, value in request.headers.items()}
        if "Accept" in own and not self.identity.given("Accept"):
            headers["Accept"] = own["Accept"]
        response = transport.send(request._replace(headers=own | headers), wanted, trusted=trusted)
        if response.status == 202 and request.method == "GET":
            # It comes from a site that is still working on the page, or from a check for robots.
            raise NoResponseError(failed("HTTP 202 Accepted, and not the page", 202), transient=True)
        return response._replace(had_cookies="Cookie" in headers), cookie


def _backoff(attempt: int) -> float:
    return min(0.25 * 2.0 ** min(attempt, 10), 30)


def _retry_after(response: Response) -> float:
    from urllib3 import Retry
    from urllib3.exceptions import InvalidHeader

    try:
        return Retry().parse_retry_after(response.headers.get("retry-after", "0"))
    except (InvalidHeader, ValueError, OverflowError):
        return 0
