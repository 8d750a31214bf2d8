"""Stored HTTP replies, and when they may stand in for the server's (RFC 9111)."""

from __future__ import annotations

import json
import time
import zlib
from email.utils import mktime_tz, parsedate_tz
from typing import TYPE_CHECKING

from htmlql.facts.tuples import NamedTuple
from htmlql.web.addresses import shown
from htmlql.web.identity import digest, is_secret_header
from htmlql.web.messages import Request, Response, cache_control
from htmlql.web.outcome import REDIRECTS

if TYPE_CHECKING:
    from htmlql.web.repository.database import Database

_STORABLE = REDIRECTS | {200, 203, 204, 404, 410}
_LEFT_OUT = {"connection", "content-encoding", "content-length", "keep-alive", "transfer-encoding"}
# Notes of our own, kept among the headers under names that no header can have.
_HAD_COOKIES = ":had-cookies"
_VARIED = ":varied"


class StoredReply(NamedTuple):
    key: str
    stored: float
    response: Response

    @property
    def age(self) -> float:
        return time.time() - self.stored

    def is_fresh(self) -> bool:
        """Only by the lifetime that the server gave: a guessed one would hide a page's changes."""
        headers = self.response.headers
        rules = cache_control(headers.get("cache-control", ""))
        sent = _moment(headers.get("date", "")) or self.stored
        if "no-cache" in rules:
            return False
        if "max-age" in rules:
            lifetime = _seconds(rules["max-age"])
        else:
            lifetime = _moment(headers.get("expires", "")) - sent
        return 0 <= self.age < lifetime - max(self.stored - sent, _seconds(headers.get("age", "")), 0)

    def suits(self, request: Request, cookie: str) -> bool:
        """Whether the request agrees with this reply's own in the headers that its `Vary` names."""
        headers = self.response.headers
        return _VARIED not in headers or headers[_VARIED] == _varied(headers, request, cookie)

    def conditions(self) -> dict[str, str]:
        """The headers that ask the server whether this is still right."""
        headers = self.response.headers if self.response.status == 200 else {}
        modified = headers.get("last-modified", "")
        if _moment(modified) >= (_moment(headers.get("date", "")) or int(self.stored)):
            modified = ""  # It may have changed again within that second, and the date would not show it.
        asked = {"If-None-Match": headers.get("etag"), "If-Modified-Since": modified}
        return {name: value for name, value in asked.items() if value}

    def confirmed_by(self, reply: Response) -> Response:
        kept = {name: value for name, value in self.response.headers.items() if name not in ("age", "date")}
        news = {name: value for name, value in reply.headers.items() if name != "content-type"}
        return self.response._replace(headers=kept | news, had_cookies=reply.had_cookies)


class Replies:
    def __init__(self, database: Database) -> None:
        self.database = database

    def get(self, key: str) -> StoredReply | None:
        row = self.database.get("replies", key)
        if row is None:
            return None
        _, stored, status, _, written, body = row
        headers = json.loads(written)
        response = Response(
            status, headers, body and zlib.decompress(body), had_cookies=_HAD_COOKIES in headers
        )
        return StoredReply(key, stored, response)

    def put(self, key: str, request: Request, cookie: str, response: Response) -> None:
        status, headers, body = response.status, response.headers, response.body
        if not is_storable(response):
            if status in _STORABLE:  # An error leaves the last good reply for --offline.
                self.database.delete("replies", key)
            return
        # A secret's value is left out. That a cookie was set still matters.
        kept = {
            name: "" if is_secret_header(name) else value
            for name, value in headers.items()
            if name not in _LEFT_OUT and not name.startswith(":")
        }
        if response.had_cookies:
            kept[_HAD_COOKIES] = ""
        if "vary" in headers:
            kept[_VARIED] = _varied(headers, request, cookie)
        packed = body and zlib.compress(body, 1)
        row = shown(request.url), time.time(), status, len(body or b""), json.dumps(kept), packed
        self.database.put("replies", key, *row)


def is_storable(response: Response) -> bool:
    varies_freely = "*" in response.headers.get("vary", "")
    return response.status in _STORABLE and not response.forbids_storing and not varies_freely


def key_of(request: Request, audience: str) -> str:
    return (
        digest(request.url, audience, request.variant) if request.variant else digest(request.url, audience)
    )


def _varied(headers: dict[str, str], request: Request, cookie: str) -> str:
    """The session's own headers are part of the key already."""
    sent = {name.lower(): value for name, value in request.headers.items()} | {"cookie": cookie}
    return digest(*(sent.get(name.strip(), "") for name in headers.get("vary", "").lower().split(",")))


def _seconds(text: str) -> float:
    return float(text) if text.isascii() and text.isdigit() else 0


def _moment(text: str) -> float:
    """An HTTP date as a time. An invalid one counts as long past."""
    try:
        parsed = parsedate_tz(text)
        return mktime_tz(parsed) if parsed else 0
    except (ValueError, OverflowError):
        return 0
