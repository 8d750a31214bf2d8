"""Obeying robots.txt (RFC 9309)."""

from __future__ import annotations

import re
import threading
from typing import TYPE_CHECKING

from htmlql.web.addresses import canonical, is_remote, origin_of, shown
from htmlql.web.fetching.cached_requests import Downloader
from htmlql.web.fetching.client import LONGEST_WAIT, Client
from htmlql.web.identity import PRODUCT
from htmlql.web.messages import NoResponseError, Request, Response, any_body, failure
from htmlql.web.outcome import REDIRECTS, Cause, Outcome, Reason, is_transient, skipped, unsuccessful

if TYPE_CHECKING:
    from protego import Protego

_REDIRECTS_FOLLOWED = 5
_BYTES_PARSED = 512 * 1024
_AGENT_LINE = r"(?i)(?<![^\r\n])[ \t]*user[- ]?agent[ \t]*:?[ \t]*(\*(?![^\s#])|[a-z_-]*)[^\r\n]*"


class Robots:
    """Each host's file is asked for once in a run."""

    def __init__(self, client: Client, downloader: Downloader) -> None:
        self._client = client
        self._downloader = downloader
        self._rules: dict[str, Protego | Outcome | None] = {}
        self._locks: dict[str, threading.Lock] = {}

    def check(self, url: str) -> None:
        """Raises `NoResponseError` if the page is barred, or if nobody can tell whether it is."""
        if not self._client.settings.robots:
            return
        origin = origin_of(url)
        with self._locks.setdefault(origin, threading.Lock()):
            if origin not in self._rules:
                try:
                    self._rules[origin] = self._load(origin)
                except NoResponseError as error:
                    self._rules[origin] = None if self._client.settings.offline else error.outcome
        rules = self._rules[origin]
        if isinstance(rules, Outcome):
            raise NoResponseError(rules._replace(status=None))
        if rules is not None and not rules.can_fetch(url, PRODUCT):
            raise NoResponseError(skipped(Cause.ROBOTS))

    def _load(self, origin: str) -> Protego | None:
        url = f"{origin}/robots.txt"
        for _ in range(_REDIRECTS_FOLLOWED + 1):
            response = self._get(url, origin)
            if is_transient(response.status):
                raise failure(f"the site's robots.txt gives {unsuccessful(response.status).reason}")
            if response.body:
                return self._parse(origin, response.body)
            target = canonical(response.location, url) if response.status in REDIRECTS else None
            if not target or not is_remote(target):
                break
            url = target
        return None

    def _get(self, url: str, origin: str) -> Response:
        try:
            return self._downloader.get(Request(url), any_body, lambda url: None, rules_of=f"{origin}/")[0]
        except NoResponseError as error:
            if origin_of(url) == origin:
                raise
            cause, detail = error.outcome.reason
            reason = Reason(cause, f"{detail} (the site's robots.txt redirects to {shown(url)})")
            raise NoResponseError(error.outcome._replace(reason=reason)) from None

    def _parse(self, origin: str, body: bytes) -> Protego:
        from protego import Protego

        if len(body) > _BYTES_PARSED:
            # The last line is dropped: cut short, `Disallow: /admin` would become `Disallow: /a`.
            body = b"\n".join(body[:_BYTES_PARSED].splitlines()[:-1])
        rules = Protego.parse(re.sub(_AGENT_LINE, _by_product_token, body.decode("utf-8-sig", "replace")))
        delay = rules.crawl_delay(PRODUCT) or 0
        if delay > LONGEST_WAIT:
            raise failure(f"the site's robots.txt asks for {delay:g} s between pages")
        self._client.host(origin).slow_to(delay)
        return rules


def _by_product_token(line: re.Match[str]) -> str:
    """Protego would apply `User-agent: html` to htmlql, and would not apply `User-agent: htmlql/1.0`."""
    token = line[1].lower()
    return f"User-agent: {token if token in ('*', PRODUCT) else 'another'}"
