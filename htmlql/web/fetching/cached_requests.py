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
from htmlql.web.outcome import Outcome, is_transient, too_large
from htmlql.web.repository.replies import StoredReply, is_storable, key_of
from htmlql.web.scope import Scope

if TYPE_CHECKING:
    from htmlql.web.repository.journal import Journal

Use: TypeAlias = Literal["reuse", "renew", "bypass"]
"""How a request uses the repository. `renew` always asks the server, and stores the reply."""

_FAILURES_IN_A_ROW = 20
_ROBOTS_SECONDS = 24 * 3600


class Downloader:
    def __init__(self, client: Client, scope: Scope, *, resumes: bool) -> None:
        self.stopped = threading.Event()
        self.resumed: dict[str, float] = {}
        """The URLs answered only because an interrupted run had stored them, each with its age."""
        self._client = client
        self._scope = scope
        self._max_age = client.settings.max_age_seconds()
        self._rules = client.cache_rules()
        self._unanswered: Counter[str] = Counter()
        client.identity.trust(scope.urls)
        self._journal: Journal | None = None
        if resumes and client.replies and not client.settings.offline:
            from htmlql.web.repository.journal import Journal

            self._journal = Journal(client.settings.cache_folder(), digest(*sorted(scope.urls)))

    def close(self, *, finished: bool) -> None:
        self.stopped.set()
        if self._journal:
            self._journal.close(finished=finished)

    def get(
        self,
        request: Request,
        wanted: Wanted,
        permit: Callable[[str], None],
        use: Use = "reuse",
        *,
        rules_of: str | None = None,
    ) -> tuple[Response, bool]:
        """The reply, and whether it came from the repository.

        `permit` raises if the server may not be asked. `rules_of` is the site whose robots.txt this is.
        Raises `NoResponseError`.
        """
        url, client = request.url, self._client
        offline = client.settings.offline
        if not (offline or self._scope.names_host(url) or self._is_local_robots_redirect(url, rules_of)):
            client.transport.require_public(url)
        is_get = request.method == "GET"
        may_reuse = offline or (use == "reuse" and not self._rules.keys() & {"no-cache", "no-store"})
        cookie = client.cookie_for(request) if client.replies else ""
        stored = self._stored(request, cookie, wanted) if is_get and may_reuse else None
        if stored and (offline or self._is_usable(stored, request, cookie)):
            response, cached = stored.response, True
        else:
            permit(url)
            if offline:
                raise failure("it is not in the repository, and the run is --offline")
            keep = is_get and use != "bypass" and "no-store" not in self._rules
            # A date cannot tell one variant from another, so only a reply to the same request is confirmed.
            stored = stored if stored and stored.suits(request, cookie) else None
            response, cached = self._download(request, wanted, stored, keep)
        if len(response.body or b"") > client.limits.max_bytes:
            raise NoResponseError(Outcome("failed", response.status, too_large(client.limits.max_bytes)))
        return response, cached

    def _is_local_robots_redirect(self, url: str, site: str | None) -> bool:
        """A private site's robots.txt may move within its machine. What a wildcard lets in must be public."""
        return bool(site and self._scope.refusal(url) and self._client.transport.is_same_machine(site, url))

    def _stored(self, request: Request, cookie: str, wanted: Wanted) -> StoredReply | None:
        client = self._client
        if client.replies is None:
            return None
        # Older releases stored no variants. Offline, their reply to the plain URL is better than none.
        requests = (
            [request, Request(request.url)] if request.variant and client.settings.offline else [request]
        )
        # An earlier run from the same start may have had cookies here. Their values are not in the key.
        cookies = [cookie] if cookie else ["", "any"]
        keys = (key_of(each, client.audience(each.url, sent)) for each in requests for sent in cookies)
        stored = next(filter(None, map(client.replies.get, keys)), None)
        if stored and stored.response.body is None and stored.response.status < 300:
            return None if wanted(stored.response.content_type, request.url) else stored
        return stored

    def _is_usable(self, stored: StoredReply, request: Request, cookie: str) -> bool:
        is_resumable = self._journal is not None and self._journal.resumes(stored.key)
        is_robots = request.url.endswith("/robots.txt")
        sets_cookie = "set-cookie" in stored.response.headers
        if is_robots and stored.age > _ROBOTS_SECONDS:
            return False
        if (oldest := self._rules.get("max-age", "")).isdecimal() and stored.age >= float(oldest):
            return False
        # Only the server can give a cookie. Later pages may need it, and a redirect's target surely does.
        if sets_cookie and stored.response.location:
            return False
        if self._max_age is not None:
            return 0 <= stored.age < self._max_age
        if sets_cookie and not cookie:
            return False
        if stored.is_fresh() and stored.suits(request, cookie):
            return True
        if is_resumable and not is_robots:
            self.resumed[request.url] = stored.age
        return is_resumable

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
        self._unanswered[origin] = self._unanswered[origin] + 1 if is_transient(response.status) else 0
        confirmed = stored if conditions and response.status == 304 else None
        if confirmed:
            response = confirmed.confirmed_by(response)
        if client.replies and keep:
            key = confirmed.key if confirmed else key_of(request, client.audience(request.url, cookie))
            # Noted first, so that neither a kill nor Ctrl-C leaves a stored reply out of the journal.
            if self._journal and is_storable(response):
                self._journal.note(key)
            if not self.stopped.is_set():
                client.replies.put(key, request, cookie, response)
        if "set-cookie" in response.headers and self._may_log_in(request.url):
            client.identity.logins += 1
        return response, confirmed is not None

    def _may_log_in(self, url: str) -> bool:
        """Whether a cookie from here may be a login. `Identity.audience` covers URLs that the user named."""
        return url in self._scope.replies_to_forms or (bool(secrets_in(url)) and url not in self._scope.named)
