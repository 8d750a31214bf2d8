"""Stored HTTP replies, and when they may stand in for the server's (RFC 9111)."""

from __future__ import annotations

import json
import time
import zlib
from email.utils import mktime_tz, parsedate_tz
from typing import NamedTuple

from htmlql.web.addresses import shown
from htmlql.web.identity import digest
from htmlql.web.messages import Response
from htmlql.web.outcome import REDIRECTS
from htmlql.web.repository.database import Database

_STORABLE = REDIRECTS | {200, 203, 204, 404, 410}
_KEPT = ("age", "cache-control", "content-type", "date", "etag", "expires", "last-modified", "location")
_RESUMABLE_SECONDS = 24 * 3600


class StoredReply(NamedTuple):
    audience: str
    stored: float
    response: Response

    @property
    def age(self) -> float:
        return time.time() - self.stored

    def is_fresh(self) -> bool:
        """Only the server's own word counts: a guessed lifetime would hide a page's changes."""
        headers = self.response.headers
        rules = _cache_control(headers)
        sent = _moment(headers.get("date", "")) or self.stored
        if "no-cache" in rules:
            return False
        if "max-age" in rules:
            lifetime = _seconds(rules["max-age"])
        else:
            lifetime = _moment(headers.get("expires", "")) - sent
        return 0 <= self.age < lifetime - max(self.stored - sent, _seconds(headers.get("age", "")), 0)

    def conditions(self) -> dict[str, str]:
        """The headers that ask the server whether this is still right."""
        headers = self.response.headers if self.response.status == 200 else {}
        asked = {"If-None-Match": headers.get("etag"), "If-Modified-Since": headers.get("last-modified")}
        return {name: value for name, value in asked.items() if value}

    def confirmed_by(self, reply: Response) -> Response:
        kept = {name: value for name, value in self.response.headers.items() if name not in ("age", "date")}
        news = {name: value for name, value in reply.headers.items() if name != "content-type"}
        return self.response._replace(headers=kept | news)


class Replies:
    def __init__(self, database: Database) -> None:
        self.database = database

    def get(self, url: str, audience: str) -> StoredReply | None:
        row = self.database.get("replies", digest(url, audience))
        if row is None:
            return None
        _, stored, status, _, headers, body = row
        return StoredReply(
            audience, stored, Response(status, json.loads(headers), body and zlib.decompress(body))
        )

    def put(self, url: str, audience: str, response: Response) -> None:
        status, headers, body = response
        key = digest(url, audience)
        if status not in _STORABLE:
            return
        if response.forbids_storing or "*" in headers.get("vary", ""):
            self.database.delete("replies", key)
            return
        kept = {name: headers[name] for name in _KEPT if name in headers}
        if "set-cookie" in headers:
            kept["set-cookie"] = ""  # That there was one matters. Its value is a secret.
        packed = body and zlib.compress(body, 1)
        self.database.put(
            "replies", key, shown(url), time.time(), status, len(body or b""), json.dumps(kept), packed
        )

    def begin_run(self, key: str) -> float | None:
        """Marks a run as under way. If the same run was killed earlier, returns when that one started."""
        row = self.database.get("runs", key)
        if row and 0 <= time.time() - row[0] < _RESUMABLE_SECONDS:
            return float(row[0])
        self.database.put("runs", key, time.time())
        return None

    def end_run(self, key: str) -> None:
        self.database.delete("runs", key)


def _cache_control(headers: dict[str, str]) -> dict[str, str]:
    rules = (rule.partition("=") for rule in headers.get("cache-control", "").lower().split(","))
    return {name.strip(): value.strip(' "') for name, _, value in rules}


def _seconds(text: str) -> float:
    return float(text) if text.isascii() and text.isdigit() else 0


def _moment(text: str) -> float:
    """An HTTP date as a time. An invalid one counts as long past."""
    try:
        parsed = parsedate_tz(text)
        return mktime_tz(parsed) if parsed else 0
    except (ValueError, OverflowError):
        return 0
