"""Where a run may go: the hosts and folders that the user named, and what `--allow` adds."""

from __future__ import annotations

import os
import re
from collections.abc import Sequence
from typing import TypeVar, cast

from htmlql.facts.errors import UsageError
from htmlql.web.addresses import canonical, host_and_port, is_remote, is_url, origin_of, path_of, site_of
from htmlql.web.outcome import Cause, Outcome, skipped
from htmlql.web.settings import WebSettings

T = TypeVar("T")

MATCHES_DENY = skipped(Cause.DENIED, "it matches --deny")
_HOST = r"(?P<wild>\*\.)?(?P<host>\[[0-9a-fA-F:.]+\]|\w[\w.-]*)(?::(?P<port>\d+))?(?P<path>/.*)?"


class Scope:
    def __init__(self, settings: WebSettings) -> None:
        self.named: set[str] = set()
        """The addresses that the user wrote out. Skipping one of these leaves the run incomplete."""
        self.urls: dict[str, str] = {}
        """The named URLs as written, passwords included, each with its address."""
        self.replies_to_forms: set[str] = set()
        """These were asked for too, but a page chose where they are, so they do not widen the scope."""
        self._sites: set[str] = set()
        self._hosts: set[tuple[str, int | None]] = set()
        self._domains: set[tuple[str, int | None]] = set()
        self._prefixes: list[str] = []
        self._everywhere = False
        self._folders: dict[str, str] = {}
        self._denied = [_compiled(pattern) for pattern in _several(settings.deny)]
        for entry in _several(settings.allow):
            self._allow(os.fspath(entry))

    def name_url(self, written: str, address: str) -> None:
        self.named.add(address)
        self.trust_site(written, address)

    def trust_site(self, written: str, address: str) -> None:
        """The user named this URL's site, though not as a page to be read."""
        self.urls[written] = address
        self._sites.add(site_of(address))

    def add_folder(self, folder: str) -> None:
        if folder not in self._folders:
            self._folders[folder] = os.path.join(os.path.realpath(folder), "")

    def _allow(self, entry: str) -> None:
        if entry == "*":
            self._everywhere = True
            return
        address = canonical(entry) if is_url(entry) else None
        if address and is_remote(address):
            self._prefixes.append(address)
            return
        path = path_of(address) if address else os.path.expanduser(entry)
        if is_folder := os.path.isdir(path):
            self.add_folder(os.path.abspath(path))
        # The folder that mirrors a site often has the site's name, so an entry may be both.
        if not self._allow_host(entry) and not is_folder:
            raise UsageError(f"--allow {entry}: this is not a host, a URL prefix or a folder that exists")

    def _allow_host(self, entry: str) -> bool:
        parts = re.fullmatch(_HOST, entry)
        address = parts and canonical("http://" + entry.removeprefix("*."))
        if not parts or not address or (parts["wild"] and parts["path"]):
            return False
        host = host_and_port(origin_of(address))[0]
        port = int(parts["port"]) if parts["port"] else None
        if parts["path"]:
            self._prefixes += [address, "https" + address.removeprefix("http")]
        else:
            (self._domains if parts["wild"] else self._hosts).add((host, port))
        return True

    def denies(self, address: str) -> bool:
        if not self._denied or address in self.named:
            return False
        return any(pattern.search(address) for pattern in self._denied)

    def refusal(self, address: str) -> Outcome | None:
        """None if the run may go to this address."""
        if address in self.named:
            return None
        if self.denies(address):
            return MATCHES_DENY
        if is_remote(address):
            by_wildcard = self._everywhere or self._in_domains(address)
            if by_wildcard or self._has_whole_host(address) or address.startswith(tuple(self._prefixes)):
                return None
            return skipped(Cause.OUT_OF_SCOPE, f"add --allow {site_of(address)}")
        # By the real path, so that a symbolic link in a downloaded site does not lead out of it.
        path = os.path.join(os.path.realpath(path_of(address)), "")
        if path.startswith(tuple(self._folders.values())):
            return None
        return skipped(Cause.OUT_OF_SCOPE, f"add --allow {os.path.dirname(path[:-1])}")

    def names_host(self, address: str) -> bool:
        """Whether the user spelled this host out, rather than letting it in by a wildcard."""
        return self._has_whole_host(address) or site_of(address) in map(site_of, self._prefixes)

    def _has_whole_host(self, address: str) -> bool:
        if site_of(address) in self._sites:
            return True
        host, port = host_and_port(origin_of(address))
        return (host, None) in self._hosts or (host, port) in self._hosts

    def _in_domains(self, address: str) -> bool:
        host, port = host_and_port(origin_of(address))
        return any(
            f".{host}".endswith(f".{domain}") and only in (None, port) for domain, only in self._domains
        )


def _several(given: Sequence[T]) -> Sequence[T]:
    """Wraps a single text or path in a list."""
    return [cast(T, given)] if isinstance(given, str | os.PathLike) else given


def _compiled(pattern: str) -> re.Pattern[str]:
    try:
        return re.compile(pattern)
    except re.error as error:
        raise UsageError(f"--deny {pattern}: this is not a regular expression: {error}") from None
