"""`pages-redirected`: the site sent the run somewhere else, to sign in or to one page for all."""

from __future__ import annotations

import re
import zlib
from collections import Counter
from collections.abc import Collection, Iterator
from urllib.parse import unquote, urlsplit

from htmlql.facts.diagnostics import Code, Diagnostic
from htmlql.facts.tuples import NamedTuple
from htmlql.web.addresses import shown

_names_signing_in = re.compile(
    r"(?i)(?:log|sign)[-_]?(?:in|on|out|off)(?![a-z])|(?<![a-z])(?:sso|o?auth|authori[sz]e|sessions?/new)(?![a-z])"
    r"|anmeld|connexion|inloggen|iniciar-sesion"
).search
_asks_for_password = re.compile(rb"""(?i)type\s*=\s*["']?password""").search
_SEVERAL = 3
_SIGN_IN = "log in first with submit(…), or send your browser's cookie with --header"


class _Landing(NamedTuple):
    """Where the redirects from an address ended."""

    url: str
    is_sign_in: bool
    checksum: int | None
    """Of the body, if it was read."""


def is_sign_in(asked: str, landed: str, body: bytes | None) -> bool:
    """Many pages have a box to sign in, and many addresses the word, so it takes two signs.

    There is no `body` where the redirect leaves the scope, as for signing in at another host.
    """
    source, target = urlsplit(asked), urlsplit(landed)
    if _names_signing_in(f"{source.path}?{source.query}"):
        return False
    is_named = bool(_names_signing_in(f"{target.hostname}{target.path}"))
    leads_back = len(source.path) > 1 and source.path != target.path and source.path in unquote(target.query)
    if body is None:
        return is_named
    return is_named + leads_back + bool(_asks_for_password(body)) > 1


class Landings:
    """Where a run's redirects ended. One link to a login, such as "My account", is not yet a doubt."""

    def __init__(self) -> None:
        self._landings: dict[str, _Landing] = {}
        self._kinds_read: Counter[str] = Counter()
        self._pages = 0

    def note(self, address: str, landed: str | None, body: bytes | str | None) -> None:
        body = body.encode(errors="replace") if isinstance(body, str) else body
        self._pages += address not in self._landings
        if landed:
            checksum = None if body is None else zlib.crc32(body)
            self._landings[address] = _Landing(landed, is_sign_in(address, landed, body), checksum)
        elif body and not _names_signing_in(address) and (kind := _kind(address)):
            self._kinds_read[kind] += 1

    def detour(self, address: str, named: Collection[str]) -> str | None:
        """Why this link's redirect cannot have led to the next page of a series, if it cannot."""
        landing = self._landings.get(address)
        if landing and landing.is_sign_in:
            return "it redirects to a page for signing in"
        return "it redirects back to the start" if landing and landing.url in named else None

    def doubts(self, named: Collection[str], excused: Collection[str]) -> Iterator[Diagnostic]:
        """`excused` are the pages that the run read for their forms, where a login page is expected."""
        landings = {key: self._landings[key] for key in sorted(self._landings.keys() - excused)}
        barred = [address for address, landing in landings.items() if landing.is_sign_in]
        are_many = len(barred) > 1 and 3 * len(barred) > self._pages
        # A page was sought if the user named it, or if the run read others of its kind.
        is_sought = any(address in named or self._kinds_read[_kind(address)] > 1 for address in barred)
        if are_many or is_sought:
            yield _doubt(barred, f"a page for signing in, {shown(landings[barred[0]].url)}", _SIGN_IN)
            return
        alike: dict[_Landing, list[str]] = {}
        for address, landing in landings.items():
            if landing.checksum is not None:
                alike.setdefault(landing, []).append(address)
        for landing, addresses in alike.items():
            if len(addresses) >= _SEVERAL and 2 * len(addresses) > self._pages:
                hint = "see with `htmlql show` whether it wants consent or a cookie"
                yield _doubt(addresses, f"one and the same page, {shown(landing.url)}", hint)


def _kind(address: str) -> str:
    """What pages of one template share: a folder, or a name but for its digits. Else it is empty."""
    parts = urlsplit(address)
    name = re.sub(r"\d+", "0", parts.path)
    folder = name.rstrip("/").rpartition("/")[0]
    return parts.netloc + (folder or name) if folder or "0" in name or parts.query else ""


def _doubt(addresses: list[str], target: str, hint: str) -> Diagnostic:
    count, first = len(addresses), shown(addresses[0])
    pages = f"{first} redirects" if count == 1 else f"{count:,} pages, first {first}, redirect"
    return Diagnostic(Code.PAGES_REDIRECTED, f"{pages} to {target}", hint=hint, occurrences=count)
