"""One run's view of the web: its sources, its scope, and what became of each page."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import lru_cache
from typing import TYPE_CHECKING

from htmlql.facts.errors import SourceError
from htmlql.facts.objects import Object
from htmlql.facts.reading import has_structure
from htmlql.web.addresses import canonical, file_address, is_remote, is_url, path_of, shown
from htmlql.web.files import file_outcome
from htmlql.web.outcome import NO_STRUCTURE, NOT_FOUND, Outcome, Reply, is_transient
from htmlql.web.scope import DENIED, Scope
from htmlql.web.sources import Sources
from htmlql.web.summary import Summary

if TYPE_CHECKING:
    from htmlql.web.crawler import Crawler

_LONGEST_PATH = 4096


class Visit:
    """A context manager, for one thread at a time."""

    def __init__(
        self,
        given: Sources,
        scope: Scope,
        named: Sequence[str],
        folder: str,
        copying: bool,
        new_crawler: Callable[[Scope, Summary, bool], Crawler],
    ) -> None:
        self.sources = list(given.addresses)
        self.summary = Summary()
        self._given = given
        self._scope = scope
        self._folder = folder
        self._copying = copying
        self._new_crawler = new_crawler
        self._started: Crawler | None = None
        self._read_any = False
        self._canonical = lru_cache(maxsize=65536)(canonical)
        self._base = file_address(os.path.join(folder, ""))
        self._paths: dict[str, str] = {}
        for text in named:
            self._name(text)

    def _name(self, text: str) -> None:
        if is_url(text):
            address = canonical(text)
            if address is None:
                return
            if is_remote(address):
                self._scope.name_url(text, address)
                return
            path = path_of(address)
        elif text.strip("./\\ ") and len(text) < _LONGEST_PATH and "\0" not in text:
            # Not "/" or "..": those are something to split a text by, and must not open the whole disk.
            path = os.path.normpath(os.path.join(self._folder, text))
        else:
            return
        address = file_address(path)
        self._scope.named.add(address)
        if os.path.exists(path):
            self._paths[text] = address
            self._scope.add_folder(path if os.path.isdir(path) else os.path.dirname(path))

    def __enter__(self) -> Visit:
        return self

    def __exit__(self, kind: type[BaseException] | None, *details: object) -> None:
        if self._started:
            self._started.close(interrupted=kind is KeyboardInterrupt)

    @property
    def _crawler(self) -> Crawler:
        self._started = self._started or self._new_crawler(self._scope, self.summary, self._copying)
        return self._started

    def address(self, reference: str) -> str | None:
        """The one spelling of the page that a link or a text refers to, or None if it cannot be a page."""
        if reference in self._given.addresses:
            return reference
        if reference in self._paths:
            return self._paths[reference]
        reference = reference.partition("#")[0]
        if reference in self._given.addresses:
            return reference
        address = self._canonical(reference, self._base) if reference.strip() else None
        return address and self._given.aliases.get(address, address)

    def fetch(self, addresses: Sequence[str]) -> Iterator[Reply]:
        """One reply for each address, in any order."""
        missing = None
        for address, outcome in self._outcomes(addresses):
            if outcome.fate == "skipped":
                self.skip(address, outcome.reason)
                if address in self._scope.named and outcome.reason.startswith(NOT_FOUND):
                    missing = f"{shown(address)}: {outcome.reason}"
            else:
                self.summary.count(address, outcome.fate, outcome.reason)
            self._read_any |= outcome.content is not None
            yield Reply(address, outcome.content, outcome.size, is_remote(address))
        if missing and not self._read_any:
            raise SourceError(missing)

    def status(self, addresses: Sequence[str]) -> dict[str, int | None]:
        """The HTTP status after redirects, or None where the run may not ask or got no reply."""
        found = {}
        for address, outcome in self._outcomes(addresses):
            found[address] = outcome.status
            if outcome.status is None and outcome.fate == "skipped":
                self.skip(address, outcome.reason)
            elif outcome.status is None or is_transient(outcome.status):
                self.summary.count(address, outcome.fate, outcome.reason)
            elif outcome.fate in ("local", "cached") or not is_remote(address):
                self.summary.count(address, "cached" if outcome.fate == "cached" else "local")
            else:
                self.summary.count(address, "fetched")
        return found

    def submit(self, requests: Sequence[tuple[str, Object, str | None]]) -> list[str | None]:
        """For each page, fields and button, the address of the reply; None if the page cannot be read."""
        raise NotImplementedError

    def fail(self, address: str, reason: str) -> None:
        self.summary.count(address, "failed", reason)

    def skip(self, address: str, reason: str) -> None:
        """A definite answer, unless the user asked for this very page."""
        self.summary.count(address, "failed" if address in self._scope.named else "skipped", reason)

    def _outcomes(self, addresses: Iterable[str]) -> Iterator[tuple[str, Outcome]]:
        remote = []
        for address in addresses:
            outcome = self._at_hand(address)
            if outcome is None:
                remote.append(address)
            else:
                yield address, outcome
        if remote:
            yield from self._crawler.fetch(remote)

    def _at_hand(self, address: str) -> Outcome | None:
        """None if it takes the network."""
        if document := self._given.documents.get(address):
            return Outcome("local", 200, content=document, size=len(document.body))
        if self._scope.denies(address):
            return Outcome("skipped", None, DENIED)
        archives = self._given.archives
        if archives and (archived := archives.outcome(address)):
            return archived
        listed = address in self._given.addresses
        if not listed and (refusal := self._scope.refusal(address)):
            return Outcome("skipped", None, refusal)
        if is_remote(address):
            return None
        outcome = file_outcome(address)
        if listed and outcome.fate == "skipped":
            return outcome._replace(fate="failed")
        if outcome.content and not (listed or self._copying or has_structure("", address)):
            return Outcome("skipped", 200, NO_STRUCTURE)
        return outcome
