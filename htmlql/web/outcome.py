"""What asking for one address gives."""

from __future__ import annotations

from typing import NamedTuple

from htmlql.facts.reading.document import Loadable
from htmlql.web.summary import Fate

NOT_FOUND = "not found"
NO_STRUCTURE = "not readable as a page"
MAX_REDIRECTS = 20
REDIRECTS = frozenset({301, 302, 303, 307, 308})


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
    reason: str = ""
    content: Loadable | None = None
    size: int = 0
    location: str | None = None
    """Where a redirect leads."""


def is_transient(status: int) -> bool:
    """Whether the server said "not now", which tells nothing about the page."""
    return status >= 500 or status in (408, 429)


def unsuccessful(status: int) -> Outcome:
    """Only "there is no such page" is an answer. A 403 may hide anything."""
    if status in (404, 410):
        return Outcome("skipped", status, f"{NOT_FOUND}: HTTP {status}")
    from http.client import responses

    return Outcome("failed", status, f"HTTP {status} {responses.get(status, '')}".strip())


def too_large(max_bytes: int) -> str:
    return f"too large: over {max_bytes:,} bytes; raise --max-bytes"
