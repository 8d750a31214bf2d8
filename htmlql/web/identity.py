"""The headers and credentials that requests carry, and which requests may share a stored reply."""

from __future__ import annotations

import os
import re
import threading
from base64 import b64encode
from collections.abc import Mapping
from hashlib import sha256
from importlib import metadata

from htmlql.web.addresses import login_in, origin_of, secrets_in

PRODUCT = "htmlql"
_HARMLESS = frozenset({"User-Agent", "Accept", "Accept-Language", "Accept-Encoding", "Cache-Control"})
_SECRET_HEADER = r"(?i)auth|cookie|key|pass|secret|session|token"
_ACCEPT = "text/html,application/xhtml+xml,*/*;q=0.8"


class Identity:
    def __init__(self, headers: Mapping[str, str]) -> None:
        # http.client writes headers as Latin-1, so this sends other letters as UTF-8.
        given = {name.title(): value.strip().encode().decode("latin-1") for name, value in headers.items()}
        self.user_agent = given.get("User-Agent") or f"{PRODUCT}/{metadata.version(PRODUCT)}"
        self.secrets: set[str] = set()
        """The user's passwords, keys and cookies, which are kept out of archives."""
        self.logins = 0
        """How many requests so far may have logged us in."""
        self._public = {"Accept": _ACCEPT, "User-Agent": self.user_agent}
        self._public |= {name: value for name, value in given.items() if name in _HARMLESS}
        self._private = {name: value for name, value in given.items() if name not in _HARMLESS}
        self._given = given
        self._trusted: dict[str, dict[str, str]] = {}
        self._start_digest = ""
        self._start_urls: set[str] = set()
        self._unique_token = os.urandom(16).hex()
        self._lock = threading.Lock()
        for name, value in self._private.items():
            if name == "Cookie":
                self.secrets |= {pair.partition("=")[2] for pair in value.split(";")} - {""}
            elif is_secret_header(name):
                self.secrets |= set(value.split()[-1:])

    def trust(self, urls: Mapping[str, str]) -> None:
        """Lets these URLs' sites have the user's credentials. Each is as written, with its address."""
        with self._lock:
            for written, address in urls.items():
                self.secrets |= set(secrets_in(address))
                origin = origin_of(address)
                headers = self._trusted.get(origin) or self._public | self._private
                if "@" in written and (login := login_in(written)):
                    basic = b64encode(":".join(login).encode()).decode()
                    headers = headers | {"Authorization": f"Basic {basic}"}
                    self.secrets |= {basic, login[1] or login[0]}
                # A site may move us up to https with our credentials, but never down from it.
                self._trusted[origin] = self._trusted[origin.replace("http:", "https:", 1)] = headers
            self._start_urls.update(urls)
            self._start_digest = digest(*sorted(self._start_urls))

    def given(self, header: str) -> str:
        """What the user set this header to, if anything."""
        return self._given.get(header, "")

    def trusts(self, url: str) -> bool:
        return origin_of(url) in self._trusted

    def headers_for(self, url: str) -> dict[str, str]:
        return dict(self._trusted.get(origin_of(url), self._public))

    def headers_beside_session(self, url: str, session_agent: str) -> dict[str, str]:
        """What to add to the caller's own session, whose choices otherwise stand."""
        headers = self.headers_for(url)
        if "Accept" not in self._given:
            del headers["Accept"]
        if "User-Agent" not in self._given and not session_agent.startswith("python-requests"):
            del headers["User-Agent"]
        return headers

    def audience(self, url: str, cookie: str, session: str | None = "") -> str:
        """Equal for two requests only if either may be served the other's reply.

        After a possible login, or in the caller's `session`, cookies count by their values.
        Cookies picked up by merely following links differ on every run, so they count by the addresses
        that the user started from: a secret link that logs one in is among those.
        """
        headers = self.headers_for(url)
        if "User-Agent" not in self._given:
            del headers["User-Agent"]
        if cookie and (self.logins or session != ""):
            cookie = f"{self.logins} {cookie}"
        elif cookie:
            cookie = self._start_digest
        return digest(
            repr(sorted(headers.items())), cookie, self._unique_token if session is None else session
        )


def is_secret_header(name: str) -> bool:
    return bool(re.search(_SECRET_HEADER, name))


def digest(*texts: str) -> str:
    return sha256("\0".join(texts).encode(errors="surrogatepass")).hexdigest()[:32]
