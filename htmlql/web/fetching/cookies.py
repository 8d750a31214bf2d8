"""Cookies, found by host and path so that a request costs the same however many a crawl has gathered."""

from __future__ import annotations

import time
from collections.abc import Iterable, Iterator
from http.cookiejar import Cookie, CookieJar, DefaultCookiePolicy
from typing import Any
from urllib.parse import unquote, urlsplit

_MOST_FOR_A_PATH = 180
"""Chromium keeps as many for a whole domain."""


class _Policy(DefaultCookiePolicy):
    def set_ok_domain(self, cookie: Cookie, request: Any) -> bool:
        """Python refuses a `Domain` without a dot, even from that very host."""
        is_own = cookie.domain.removeprefix(".") == urlsplit(request.get_full_url()).hostname
        return is_own or super().set_ok_domain(cookie, request)


class Jar(CookieJar):
    """Python's own jar reads Set-Cookie. To find a request's cookies, it would look through them all."""

    def __init__(self, cookies: Iterable[Cookie] = ()) -> None:
        super().__init__(_Policy())
        self._by_place: dict[tuple[str, str], dict[str, Cookie]] = {}
        """For each domain and path, the cookies by name."""
        for cookie in cookies:
            self.set_cookie(cookie)

    def set_cookie(self, cookie: Cookie) -> None:
        named = self._by_place.setdefault((cookie.domain, unquote(cookie.path)), {})
        named[cookie.name] = cookie
        if len(named) > _MOST_FOR_A_PATH:
            # One from the middle goes: the oldest hold the login, and the newest are about to be needed.
            del named[list(named)[_MOST_FOR_A_PATH // 2]]

    def clear(self, domain: str | None = None, path: str | None = None, name: str | None = None) -> None:
        """Called for a cookie that the server has expired."""
        self._by_place.get((domain or "", unquote(path or "")), {}).pop(name or "", None)

    def __iter__(self) -> Iterator[Cookie]:
        return (each for named in list(self._by_place.values()) for each in list(named.values()))

    def header_for(self, url: str) -> str:
        if not self._by_place:
            return ""
        parts, now = urlsplit(url), time.time()
        domains, is_secure = _domains(parts.hostname or ""), parts.scheme == "https"
        return "; ".join(
            [
                cookie.name if cookie.value is None else f"{cookie.name}={cookie.value}"
                for path in _paths(unquote(parts.path))
                for domain in domains
                for cookie in list(self._by_place.get((domain, path), {}).values())
                if (is_secure or not cookie.secure) and (cookie.expires is None or cookie.expires > now)
            ]
        )


def _domains(host: str) -> list[str]:
    """As Python's jar spells them: with `.local` after a name that has no dot, and IPv6 in brackets."""
    host = f"[{host}]" if ":" in host else host
    labels = host.split(".")
    names = [".".join(labels[start:]) for start in range(len(labels))]
    names += [f"{host}.local"] if len(labels) == 1 else []
    return [dot + name for name in names for dot in ("", ".")]


def _paths(path: str) -> list[str]:
    """Those whose cookies a request for `path` gets, the longest first."""
    slashes = [place for place, letter in enumerate(path) if letter == "/"]
    ends = sorted({len(path), *slashes, *(place + 1 for place in slashes)} - {0}, reverse=True)
    return [path[:end] for end in ends]


def merged(older: str, newer: str) -> str:
    """One Cookie header from two. Where both have a name, the newer value stands."""
    if not (older and newer):
        return older or newer
    renewed = {_name(pair) for pair in newer.split(";")}
    kept = [pair.strip() for pair in older.split(";") if pair.strip() and _name(pair) not in renewed]
    return "; ".join([*kept, newer])


def _name(pair: str) -> str:
    return pair.partition("=")[0].strip()
