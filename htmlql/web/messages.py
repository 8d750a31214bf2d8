"""One HTTP request, and its reply or the lack of one."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from string import punctuation
from typing import NamedTuple, TypeAlias
from urllib.parse import quote

from htmlql.web.outcome import Outcome, failed

Wanted: TypeAlias = Callable[[str, str], bool]
"""Whether to download a body, given its content type and address."""


class Request(NamedTuple):
    url: str
    method: str = "GET"
    headers: Mapping[str, str] = {}
    body: bytes | None = None


class Response(NamedTuple):
    status: int
    headers: dict[str, str]
    """By lower-case name."""
    body: bytes | None
    """Decompressed. None if it was not wanted, or the status is not a success."""

    @property
    def content_type(self) -> str:
        return self.headers.get("content-type", "")

    @property
    def forbids_storing(self) -> bool:
        return "no-store" in self.headers.get("cache-control", "").lower()

    @property
    def location(self) -> str:
        """http.client reads headers as Latin-1, and servers write addresses in UTF-8."""
        return quote(
            self.headers.get("location", ""), safe=punctuation + " ", encoding="latin-1", errors="replace"
        )


class NoResponseError(Exception):
    """A request that was not made, or that brought no usable reply."""

    def __init__(self, outcome: Outcome, *, transient: bool = False) -> None:
        super().__init__(str(outcome.reason))
        self.outcome = outcome
        self.transient = transient


def failure(reason: str, *, transient: bool = False) -> NoResponseError:
    return NoResponseError(failed(reason), transient=transient)


def any_body(content_type: str, url: str) -> bool:
    return True
