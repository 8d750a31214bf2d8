"""One HTTP request, and its reply or the lack of one."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping
from string import punctuation
from typing import TYPE_CHECKING, TypeAlias
from urllib.parse import quote

from htmlql.facts.tuples import NamedTuple
from htmlql.web.addresses import canonical
from htmlql.web.outcome import REDIRECTS, Outcome, failed

if TYPE_CHECKING:
    from http.cookiejar import Cookie

_IMMEDIATE_REFRESH = r"""(?i)\s*+0++(?:\.\d*+)?\s*+[;,]\s*+(?:url\s*+=\s*+)?+["']?+(.+?)["']?"""

Wanted: TypeAlias = Callable[[str, str], bool]
"""Whether to download a body, given its content type and address."""


class Request(NamedTuple):
    url: str
    method: str = "GET"
    headers: Mapping[str, str] = {}
    body: bytes | None = None
    cookies: tuple[Cookie, ...] = ()
    """Set by the redirects that led here. They override the jar, which other threads may have changed."""
    variant: str = ""
    """Keeps the reply apart from other replies for the same URL, in a run and in the repository."""
    via: str = ""
    """The URL of the first redirect on the way here that `leads_somewhere_personal`."""


class Response(NamedTuple):
    status: int
    headers: dict[str, str]
    """By lower-case name."""
    body: bytes | None
    """Decompressed. None if it was not wanted, or the status is not a success."""
    cookies: tuple[Cookie, ...] = ()
    """Those that it sets, if it is a redirect."""
    had_cookies: bool = False
    """Whether its request had any."""

    @property
    def content_type(self) -> str:
        return self.headers.get("content-type", "")

    @property
    def forbids_storing(self) -> bool:
        return "no-store" in self.headers.get("cache-control", "").lower()

    @property
    def location(self) -> str:
        """Where it redirects to, as written: by its status, or by a `Refresh` header with no delay."""
        written = self.headers.get("location", "") if self.status in REDIRECTS else ""
        if self.status == 200 and (
            refresh := re.fullmatch(_IMMEDIATE_REFRESH, self.headers.get("refresh", "").rstrip())
        ):
            written = refresh[1]
        # http.client reads headers as Latin-1, and servers write addresses in UTF-8.
        return quote(written, safe=punctuation + " ", encoding="latin-1", errors="replace")

    @property
    def next_page(self) -> str | None:
        if "next" not in self.headers.get("link", "").lower():
            return None
        from requests.utils import parse_header_links

        links = parse_header_links(self.headers["link"])
        return next((link["url"] for link in links if "next" in link.get("rel", "").lower().split()), None)

    def redirects_from(self, url: str) -> bool:
        """A page that refreshes itself is still that page."""
        return bool(self.location) and (self.status in REDIRECTS or canonical(self.location, url) != url)

    @property
    def leads_somewhere_personal(self) -> bool:
        """Whether a redirect may have told the site what to show next, by a cookie or in its session."""
        return "set-cookie" in self.headers or (self.had_cookies and self.status not in (301, 308))


class NoResponseError(Exception):
    """A request that was not made, or that brought no usable reply."""

    def __init__(self, outcome: Outcome, *, transient: bool = False) -> None:
        super().__init__(str(outcome.reason))
        self.outcome = outcome
        self.transient = transient


def cache_control(header: str) -> dict[str, str]:
    rules = (rule.partition("=") for rule in header.lower().split(","))
    return {name.strip(): value.strip(' "') for name, _, value in rules}


def failure(reason: str, *, transient: bool = False) -> NoResponseError:
    return NoResponseError(failed(reason), transient=transient)


def any_body(content_type: str, url: str) -> bool:
    return True
