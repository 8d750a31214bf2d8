"""Doubts about replies that succeed and yet keep something back: a robot check, an error, further pages."""

from __future__ import annotations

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
    rb"|(?:\d{3} )?(?:too many requests|rate limit exceeded|service (?:temporarily )?unavailable)"
    rb"|request rejected|access (?:denied|to this page has been denied))[^a-z<]{0,9}</title>"
).search
_LARGEST_CHECK = 50_000
# Not `not found` or `out of range`, which are an API's ways to say that there is no more.
_is_a_refusal = re.compile(
    rb'(?i)\s*\{(?:[^\[]*?,)?\s*"(?:errors?|error_?m\w+|detail)"\s*:\s*(?:[\[{][^}]*?:\s*|\[\s*)?"[^"]*?'
    rb"(?:rate.?limit|too many requests|quota|throttl|unauthori[sz]ed|invalid.(?:api.?key|token|auth)"
    rb"|token.{1,5}expired|internal.(?:server.)?error)"
).match
_LARGEST_REFUSAL = 600
_names_next_page = re.compile(
    rb'(?i)"(?:next(?:_?page)?(?:_?url|_?link)?|@odata\.nextLink)"\s*:\s*'
    rb'"(https?:[^"?]{1,500}\?[^"]{1,2000})"'
).search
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
            if not next_page and (named := _names_next_page(body[:_ENVELOPE] + body[-_ENVELOPE:])):
                next_page = named[1].decode(errors="replace").replace("\\/", "/").replace("\\u0026", "&")
            if next_page and (target := canonical(next_page, address)):
                self._next_pages[address] = target
        elif len(body) <= _LARGEST_CHECK and _is_titled_as_a_check(body):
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


def _path(address: str) -> str:
    return address.partition("#")[0].partition("?")[0]
