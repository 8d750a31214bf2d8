"""Answering a page's requests from the run's own fetching.

This speaks Chromium's Fetch protocol, since Playwright's routes are not asked again after a redirect,
and a module's imports depend on the address that it was redirected to.
"""

from __future__ import annotations

import time
from base64 import b64decode, b64encode
from collections.abc import Callable, Mapping
from http.client import responses
from mimetypes import guess_type
from typing import Any, TypeAlias

from htmlql.facts.diagnostics import Code
from htmlql.facts.errors import PageError, SourceError
from htmlql.facts.limits import Limits
from htmlql.facts.reading.document import Document
from htmlql.web.addresses import canonical, is_remote, shown
from htmlql.web.messages import Request
from htmlql.web.outcome import Outcome, is_transient
from htmlql.web.summary import Summary

Fetch: TypeAlias = Callable[[Request], Outcome]
_Command: TypeAlias = tuple[str, dict[str, Any]]

_NEEDED = ("Script", "XHR", "Fetch", "Stylesheet")
_DROPPED_FROM_REQUESTS = ("cookie", "host", "content-length", "accept-encoding", "user-agent", "connection")
_DROPPED_FROM_REPLIES = (
    "access-control-",
    "content-encoding",
    "content-length",
    "content-type",
    "set-cookie",
    "transfer-encoding",
    ":",
)
ABORT: _Command = "Fetch.failRequest", {"errorReason": "Aborted"}


class Loading:
    """Answers the requests of one page while the browser renders it."""

    def __init__(self, url: str, page: Document, fetch: Fetch, summary: Summary, limits: Limits) -> None:
        self.last_request = time.monotonic()
        self.waited = 0.0
        """Seconds spent on our own fetching, which has its own time limit."""
        self.failure: Exception | None = None
        self._url = url
        self._page = page
        self._top_frame: str | None = None
        self._redirected: dict[str, Outcome] = {}
        self._fetch = fetch
        self._summary = summary
        self._limits = limits

    def answer(self, paused: Mapping[str, Any]) -> _Command:
        """The command that goes on with a paused request."""
        started = time.monotonic()
        try:
            return self._answer(paused)
        except (PageError, SourceError) as error:
            self.failure = error
            return ABORT
        finally:
            self.last_request = time.monotonic()
            self.waited += self.last_request - started

    def _answer(self, paused: Mapping[str, Any]) -> _Command:
        asked, kind = paused["request"], paused["resourceType"]
        if self._top_frame is None:
            if kind != "Document":
                return ABORT  # It is left over from the page before.
            self._top_frame = paused["frameId"]
            return _reply(200, {"content-type": self._page.content_type}, self._page.body)
        url = canonical(asked["url"])
        headers = {name.lower(): value for name, value in asked["headers"].items()}
        moves = kind == "Document" and paused["frameId"] == self._top_frame
        if (
            not url
            or not (moves or _is_needed(kind, headers))
            or (is_remote(self._url) and not is_remote(url))
        ):
            return ABORT
        if asked["method"] == "OPTIONS" and "access-control-request-method" in headers:
            return _reply(204, _cors_headers(headers, {}))
        body = b"".join(b64decode(part.get("bytes", "")) for part in asked.get("postDataEntries", ()))
        sent = {name: value for name, value in headers.items() if name not in _DROPPED_FROM_REQUESTS}
        request = Request(url, asked["method"], sent, body if body or asked["method"] == "POST" else None)
        outcome = self._redirected.pop(url, None) or self._fetch(request)
        if outcome.content is None:
            self._note_lack(request, outcome, is_style=kind == "Stylesheet")
            if outcome.status is None:
                return ABORT
            return _reply(outcome.status if outcome.status >= 400 else 404, _cors_headers(headers, {}))
        found = outcome.content.load(self._limits)
        if found.url and is_remote(url) and (reached := canonical(found.url)) not in (None, url):
            self._redirected[reached or ""] = outcome
            return _reply(303, {"location": found.url} | _cors_headers(headers, {}))
        kept = {
            name: value
            for name, value in outcome.headers.items()
            if not name.startswith(_DROPPED_FROM_REPLIES)
        }
        if content_type := found.content_type or guess_type(url)[0]:
            kept["content-type"] = content_type
        return _reply(outcome.status or 200, kept | _cors_headers(headers, kept), found.body)

    def _note_lack(self, request: Request, outcome: Outcome, *, is_style: bool) -> None:
        """A 4xx is left to the script, as in a browser. Any other failure fails the whole page."""
        status = outcome.status
        if outcome.fate == "failed" and not (status and 400 <= status < 500 and not is_transient(status)):
            raise PageError(f"it needs {shown(request.url)}: {outcome.reason}; if it does not, --deny that")
        if status is None or not is_style:
            # Without the query, which a tracker changes on each page.
            where = f"{shown(request.url.partition('?')[0])}: " if status else ""
            self._summary.warn(
                Code.SCRIPT_NOT_LOADED, f"a script or its data was not loaded: {where}{outcome.reason}"
            )


def _is_needed(kind: str, headers: Mapping[str, str]) -> bool:
    is_worker = kind == "Other" and headers.get("accept") == "*/*"
    is_prefetch = bool(headers.keys() & {"purpose", "sec-purpose"})
    return is_worker or (kind in _NEEDED and not is_prefetch)


def _cors_headers(asked: Mapping[str, str], answered: Mapping[str, str]) -> dict[str, str]:
    """The scope decides what a page may read, and not CORS: no server knows a saved page's origin."""
    if "origin" not in asked:
        return {}
    return {
        "access-control-allow-origin": asked["origin"],
        "access-control-allow-credentials": "true",
        "access-control-allow-methods": asked.get("access-control-request-method", "GET"),
        "access-control-allow-headers": asked.get("access-control-request-headers", ""),
        "access-control-expose-headers": ", ".join(answered),
    }


def _reply(status: int, headers: Mapping[str, str], body: bytes | str = b"") -> _Command:
    lines = (f"{name}: {' '.join(value.split())}".replace("\0", "") for name, value in headers.items())
    return "Fetch.fulfillRequest", {
        "responseCode": status,
        "responsePhrase": responses.get(status, "Unknown"),
        "binaryResponseHeaders": b64encode("\0".join(lines).encode("latin-1", "replace")).decode(),
        "body": b64encode(body.encode() if isinstance(body, str) else body).decode(),
    }
