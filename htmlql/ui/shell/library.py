"""The sources that were loaded, and the page that is being looked at."""

from __future__ import annotations

import os
from collections.abc import Generator
from contextlib import closing
from functools import cached_property
from itertools import islice
from typing import cast

import htmlql
from htmlql import IncompleteError, Session, UsageError
from htmlql.facts.model.objects import Attributed, Link, Object, labels_of
from htmlql.facts.predicates.parts import objects_inside
from htmlql.web.addresses import is_remote, shown, site_of

PAGES_OPENED = 30
"""How many pages of a source are opened for browsing and completion. Queries read them all."""
_LONGEST_LABEL = 60


class LoadedPage:
    def __init__(self, address: str, value: Object, source: str | htmlql.Page) -> None:
        self.address = address
        self.value = value
        self.source = source
        """What to give the API for this page alone."""
        self.name = shown(address)

    @cached_property
    def labels(self) -> list[str]:
        """Attributes in reading order, then the texts of links."""
        parts = sorted(objects_inside(self.value), key=lambda part: isinstance(part, Link))
        named = (part for part in parts if isinstance(part, Attributed | Link))
        return [label for part in named for label in labels_of(part) if 0 < len(label) <= _LONGEST_LABEL]


class Library:
    def __init__(self) -> None:
        self.sources: dict[str, list[LoadedPage]] = {}
        self._trail: list[LoadedPage] = []

    @property
    def pages(self) -> list[LoadedPage]:
        return list({page.address: page for pages in self.sources.values() for page in pages}.values())

    @property
    def current(self) -> LoadedPage:
        if not self._trail:
            raise UsageError("no page is loaded; name a file, a folder or a URL after .load")
        return self._trail[-1]

    def load(self, session: Session, source: str) -> list[str]:
        """Makes the source's first page the current one. Returns the problems with its other pages."""
        if source == "-":
            raise UsageError("standard input holds the shell's commands, so it cannot be a source")
        found: list[tuple[str, Object]] = []
        problems = []
        try:
            with closing(cast("Generator[tuple[str, Object], None, None]", session.read(source))) as reading:
                found += islice(reading, PAGES_OPENED)
        except IncompleteError as incomplete:
            problems = incomplete.reasons
        if not found:
            raise htmlql.SourceError(f"{shown(source)} has no page that can be read")
        # The addresses in an archive must not send a request.
        is_archive = len(found) > 1 and os.path.isfile(source)
        self.sources[source] = [
            LoadedPage(
                address,
                value,
                htmlql.Page(value, address) if is_archive else address if len(found) > 1 else source,
            )
            for address, value in found
        ]
        self._trail.append(self.sources[source][0])
        return problems

    def reload(self, session: Session) -> None:
        trail = [page.address for page in self._trail]
        for source in list(self.sources):
            self.load(session, source)
        self._retrace(trail)

    def unload(self, sources: list[str]) -> None:
        for source in sources:
            if source not in self.sources:
                raise UsageError(f"{source} is not a loaded source; .pages lists them")
        self.sources = {source: pages for source, pages in self.sources.items() if source not in sources}
        self._retrace([page.address for page in self._trail])

    def _retrace(self, addresses: list[str]) -> None:
        pages = {page.address: page for page in self.pages}
        self._trail = [pages[address] for address in addresses if address in pages] or self.pages[:1]

    def visit(self, session: Session, wanted: str) -> None:
        """A page by its number, its address or the end of that. Any other is loaded."""
        pages = self.pages
        if wanted.isdecimal() and not os.path.exists(wanted):
            if not 0 < int(wanted) <= len(pages):
                raise UsageError(f"there is no page {wanted}; .pages lists them")
            self._trail.append(pages[int(wanted) - 1])
            return
        named = [page for page in pages if wanted in (page.name, page.address)]
        if not named and not os.path.exists(wanted):
            named = [page for page in pages if page.name.endswith(f"/{wanted}")]
        if len(named) > 1:
            raise UsageError(f"{wanted} could be {named[0].name} or {named[1].name}")
        if named:
            self._trail.append(named[0])
        else:
            self.load(session, wanted)

    def follow(self, session: Session, link: Link) -> None:
        """Follows a link only within the site, since the user's headers go to whatever is loaded."""
        here, there = self.current.address, link.url.partition("#")[0]
        if not any(page.address == there for page in self.pages):
            is_local = here.startswith("file:") and there.startswith("file:")
            if not is_local and not (
                is_remote(here) and is_remote(there) and site_of(here) == site_of(there)
            ):
                advice = "; to go there, .load it" if is_remote(there) else ""
                raise UsageError(f"this link leaves the site, for {shown(link.url)}{advice}")
        self.visit(session, shown(there) if there.startswith("file:") else there)

    def back(self) -> None:
        if len(self._trail) < 2:
            raise UsageError("there is no page to go back to")
        self._trail.pop()
