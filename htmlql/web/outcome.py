"""What asking for one address gives."""

from __future__ import annotations

from collections.abc import Mapping
from enum import StrEnum
from typing import TYPE_CHECKING, Literal, TypeAlias

from htmlql.facts.reading.document import Loadable
from htmlql.facts.tuples import NamedTuple

if TYPE_CHECKING:
    from http.cookiejar import Cookie

Fate: TypeAlias = Literal["local", "fetched", "cached", "skipped", "failed"]

MAX_REDIRECTS = 20
REDIRECTS = frozenset({301, 302, 303, 307, 308})


class Cause(StrEnum):
    """Why an address gave no page. Code decides by this; the value is how the message begins."""

    NOT_FOUND = "not found"
    NO_STRUCTURE = "not readable as a page"
    DENIED = "denied"
    OUT_OF_SCOPE = "out of scope"
    PRIVATE = "private"
    ROBOTS = "barred by robots.txt"
    NOT_ARCHIVED = "not archived"
    REDIRECTED = "redirected"
    TOO_LARGE = "too large"
    ERROR = ""
    """Any other failure. Its detail is the whole message."""


class Reason(NamedTuple):
    cause: Cause = Cause.ERROR
    detail: str = ""

    def __str__(self) -> str:
        return ": ".join(filter(None, self))


class Reply(NamedTuple):
    address: str
    content: Loadable | None
    """None if the page cannot be read, which the summary has already counted."""
    size: int = 0
    """In bytes, for planning work."""
    remote: bool = False
    """Whether it came from the network, now or by way of an archive."""


class Outcome(NamedTuple):
    fate: Fate
    status: int | None = None
    reason: Reason = Reason()
    content: Loadable | None = None
    size: int = 0
    location: str | None = None
    """Where a redirect leads."""
    cookies: tuple[Cookie, ...] | None = None
    """Those that a redirect set. None unless the page that it leads to may depend on it."""
    headers: Mapping[str, str] = {}
    """Only of a reply to a script."""
    landed: str | None = None
    """Where the redirects that were followed ended."""
    next_page: str | None = None
    """What its `Link` header names as next."""


def skipped(cause: Cause, detail: str = "", status: int | None = None) -> Outcome:
    return Outcome("skipped", status, Reason(cause, detail))


def failed(message: str, status: int | None = None) -> Outcome:
    return Outcome("failed", status, Reason(Cause.ERROR, message))


ENDLESS_REDIRECTS = failed("its redirects never end")


def is_transient(status: int) -> bool:
    """Whether the server said "not now", which tells nothing about the page."""
    return status >= 500 or status in (408, 429)


def unsuccessful(status: int) -> Outcome:
    """A 404 or 410 skips the page. Any other status fails it, since a 403 may hide anything."""
    if status in (404, 410):
        return skipped(Cause.NOT_FOUND, f"HTTP {status}", status)
    from http.client import responses

    return failed(f"HTTP {status} {responses.get(status, '')}".strip(), status)


def too_large(max_bytes: int) -> Reason:
    return Reason(Cause.TOO_LARGE, f"over {max_bytes:,} bytes; raise --max-bytes")
