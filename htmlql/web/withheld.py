"""Doubts about replies that succeed and yet keep something back: a robot check, an error, further pages."""

from __future__ import annotations

import json
import re
from collections import Counter
from collections.abc import Iterator

from htmlql.facts.diagnostics import Code, Diagnostic
from htmlql.facts.reading.document import Document
from htmlql.web.addresses import canonical, shown

# The whole title must match, or an article about these checks would be taken for one.
_is_titled_as_a_check = re.compile(
    rb"(?i)<title[^<>]{0,200}>\s*(?:just a moment|one moment,? please|attention required! \| cloudflare"
    rb"|pardon our interruption|(?:ro)?bot (?:check|verification)|(?:human|security) verification"
    rb"|(?:\w{1,20} - )?are you (?:a )?(?:robot|human)|robot or human|making sure you.{1,6}re not a bot"
    rb"|(?:\w{1,20} )?captcha page|client challenge|ddos-guard|checking your browser[^<]{0,80}"
    rb"|request rejected|access (?:denied|to this page has been denied))[^a-z<]{0,9}</title>"
).search
_LARGEST_CHECK = 50_000
_is_titled_as_an_error = re.compile(
    rb"(?i)<title[^<>]{0,200}>\s*(?:\d{3} )?(?:too many requests|rate limit exceeded"
    rb"|service (?:temporarily )?unavailable)[^a-z<]{0,9}</title>"
).search
_LARGEST_ERROR = 5000
"""A longer page with such a title is an article about the error."""
# Not `not found` or `out of range`, which are an API's ways to say that there is no more.
_says_refused = re.compile(
    r"(?i)rate.?limit|too many requests|quota(?!t)|throttl|unauthori[sz]ed|invalid.(?:api.?key|token|auth)"
    r"|token.{1,5}expired|internal.(?:server.)?error"
).search
_is_for_errors = re.compile(r"(?i)errors?|error_?m\w+|detail|message").fullmatch
_LARGEST_REFUSAL = 600
_next_pages_in = re.compile(
    rb'(?i)"(?:next(?:_?page)?(?:_?url|_?link)?|@odata\.nextLink)"\s*:\s*(?:\{\s*"href"\s*:\s*)?'
    rb'("[^"?]{0,500}\?[^"]{1,2000}")'
).findall
_has_rows = re.compile(rb"\[\s*[^\s\]]").search
_ENVELOPE = 2000
"""An API says where the next page is before or after its rows, within so many bytes of either end."""


class Withheld:
    def __init__(self) -> None:
        self._checks: set[str] = set()
        self._data_paths: Counter[str] = Counter()
        self._next_pages: dict[str, str] = {}

    def note(self, address: str, reply: Document, next_page: str | None) -> None:
        body = reply.body.encode(errors="replace") if isinstance(reply.body, str) else reply.body
        if "html" not in reply.content_type:
            self._data_paths[_path(address)] += 1
            if len(body) <= _LARGEST_REFUSAL and _is_a_refusal(body):
                self._checks.add(address)
            if target := canonical(next_page, address) if next_page else _next_page_in(body, address):
                self._next_pages[address] = target
        elif (len(body) <= _LARGEST_CHECK and _is_titled_as_a_check(body)) or (
            len(body) <= _LARGEST_ERROR and _is_titled_as_an_error(body)
        ):
            self._checks.add(address)

    def doubts(self) -> Iterator[Diagnostic]:
        if count := len(self._checks):
            first = shown(min(self._checks))
            pages = f"{first} is" if count == 1 else f"{count:,} pages, first {first}, are"
            message = f"{pages} the site's check for robots or its refusal, not what was asked for"
            hint = "a longer --delay may help, or the site may offer an API"
            yield Diagnostic(Code.PAGE_BLOCKED, message, hint=hint, occurrences=count)
        if unpaged := sorted(filter(self._is_unpaged, self._next_pages.items())):
            address, next_page = map(shown, unpaged[0])
            others = f" (and so do {len(unpaged) - 1:,} more)" if len(unpaged) > 1 else ""
            message = f"{address} names a next page that was not read{others}, {next_page}"
            hint = "follow it in a rule, count through the pages, or give them as sources"
            yield Diagnostic(Code.CHAIN_BROKEN, message, hint=hint, occurrences=len(unpaged))

    def _is_unpaged(self, pages: tuple[str, str]) -> bool:
        """A rule may spell the next page's query unlike the server, so any other reply on its path counts."""
        return sum(self._data_paths[path] for path in set(map(_path, pages))) == 1


def _is_a_refusal(body: bytes) -> bool:
    """A reply that has rows or an `id` is data, even if it tells of an error. JSON-RPC gives all an `id`."""
    reply = _parsed(body)
    if not isinstance(reply, dict) or ("id" in reply and "jsonrpc" not in reply):
        return False
    errors = {name: value for name, value in reply.items() if _is_for_errors(name)}
    has_rows = any(isinstance(reply[name], list) and reply[name] for name in reply.keys() - errors)
    return not has_rows and _says_refused(str(errors)) is not None


def _next_page_in(body: bytes, address: str) -> str | None:
    """It has the reply's own path. Any other `next` is that of an inner list, or another record."""
    for quoted in _next_pages_in(body[:_ENVELOPE] + body[-_ENVELOPE:]):
        target = canonical(str(_parsed(quoted) or ""), address)
        if target and _path(target).rstrip("/") == _path(address).rstrip("/") and _has_rows(body):
            return target
    return None


def _parsed(text: bytes) -> object:
    try:
        return json.loads(text)
    except ValueError:
        return None


def _path(address: str) -> str:
    return address.partition("#")[0].partition("?")[0]
