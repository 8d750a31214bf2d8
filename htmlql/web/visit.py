"""One run's view of the web."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property, lru_cache, partial
from typing import TYPE_CHECKING

from htmlql.facts.errors import PageError
from htmlql.facts.model.objects import Object
from htmlql.facts.reading.document import Loadable, ReadSettings
from htmlql.web.addresses import canonical, file_address, is_remote, is_url, path_of, route_in
from htmlql.web.dispatch import Dispatcher
from htmlql.web.outcome import Cause, Reason, Reply, is_transient, skipped
from htmlql.web.spool import Spooled

if TYPE_CHECKING:
    from htmlql.web.landings import Landings
    from htmlql.web.submitter import Submitter
    from htmlql.web.withheld import Withheld

_LONGEST_PATH = 4096
_LONGEST_BLANK = 256
_NEVER_IN_A_PATH = "[\0\ud800-\udc7f\udd00-\udfff]"


class Visit:
    """A context manager, for one thread at a time."""

    def __init__(
        self, dispatcher: Dispatcher, named: Sequence[str], folder: str, reading: ReadSettings
    ) -> None:
        self.sources = list(dispatcher.given.addresses)
        self.given = dispatcher.given
        self.summary = dispatcher.summary
        self._dispatcher = dispatcher
        self._reading = reading
        self._folder = folder
        self._paths: dict[str, str] = {}
        self._submitter: Submitter | None = None
        self._empty: set[str] = set()
        self._has_met_network = False
        for text in named:
            self._name(text, folder)

    @cached_property
    def _canonical(self) -> Callable[[str], str | None]:
        base = file_address(os.path.join(self._folder, ""))
        return lru_cache(maxsize=65536)(partial(canonical, base=base))

    @cached_property
    def _landings(self) -> Landings:
        from htmlql.web.landings import Landings

        return Landings()

    @cached_property
    def _withheld(self) -> Withheld:
        from htmlql.web.withheld import Withheld

        return Withheld()

    def _name(self, text: str, folder: str) -> None:
        """Widens the scope if this constant or parameter of the query is a URL or an existing path."""
        scope = self._dispatcher.scope
        if is_url(text):
            address = canonical(text)
            if address is None:
                return
            if is_remote(address):
                scope.name_url(text, address)
                scope.named.add(address + route_in(text))
                return
            path = path_of(address)
        elif text.strip("./\\ ") and len(text) < _LONGEST_PATH and not re.search(_NEVER_IN_A_PATH, text):
            # Not "/" or "..": those are something to split a text by, and must not open the whole disk.
            path = os.path.normpath(os.path.join(folder, text))
        else:
            return
        address = file_address(path)
        scope.named.add(address)
        if os.path.exists(path):
            self._paths[text] = address
            scope.add_folder(path if os.path.isdir(path) else os.path.dirname(path))

    def __enter__(self) -> Visit:
        return self

    def __exit__(self, kind: type[BaseException] | None, *details: object) -> None:
        dispatcher = self._dispatcher
        dispatcher.close(kind)
        if self._has_met_network:
            self.summary.add(self._landings.doubts(dispatcher.scope.named, dispatcher.pages_of_forms))
            self.summary.add(self._withheld.doubts())
        if kind is None and self._submitter:
            self._submitter.require_some_use()

    def address(self, reference: str) -> str | None:
        """The one spelling of the page that a link or a text refers to, or None if it cannot be a page."""
        given = self.given
        if reference in given.addresses:
            return reference
        if reference in self._paths:
            return self._paths[reference]
        route = route_in(reference) if given.keeps_routes else ""
        reference = reference.partition("#")[0]
        if reference in given.addresses:
            return reference + route if is_url(reference) else reference
        address = self._canonical(reference) if reference.strip() else None
        return address and given.aliases.get(address, address) + route

    def fetch(self, addresses: Sequence[str]) -> Iterator[Reply]:
        """One reply for each address, in any order. Asking again makes no second request."""
        for address, found in self._dispatcher.outcomes(addresses):
            outcome = self._dispatcher.as_seen(address, found)
            self._dispatcher.count(address, outcome)
            content = outcome.content
            self._has_met_network |= isinstance(content, Spooled) or bool(outcome.landed)
            if isinstance(content, Spooled):
                content = content.load(self._reading.limits)
                self._landings.note(address, outcome.landed, content.body)
                self._withheld.note(address, content, outcome.next_page)
            elif outcome.landed and outcome.reason.cause is Cause.OUT_OF_SCOPE:
                self._landings.note(address, outcome.landed, None)
            if content and outcome.size <= _LONGEST_BLANK and self._is_blank(content):
                self._empty.add(address)
            yield Reply(address, content, outcome.size, is_remote(address))
        self._dispatcher.require_something()

    def _is_blank(self, content: Loadable) -> bool:
        try:
            document = content.load(self._reading.limits)
        except PageError:
            return False  # Whoever reads the page reports this.
        return document.converted is None and not document.body.strip()

    def status(self, addresses: Sequence[str]) -> dict[str, int | None]:
        """The HTTP status after redirects, or None where the run may not ask or got no reply."""
        found = {}
        for address, outcome in self._dispatcher.outcomes(addresses):
            found[address] = outcome.status
            if outcome.status is None or is_transient(outcome.status) or outcome.content:
                self._dispatcher.count(address, outcome)
            else:
                # Even a 403, or a named page's 404, answers this question.
                self.summary.count(address, "skipped", outcome.reason)
        return found

    def submit(self, requests: Sequence[tuple[str, Object, str | None]]) -> list[str | None]:
        """For each page, fields and button, the address of the reply; None if the form cannot be sent."""
        return self._started_submitter().for_rules(requests)

    def post(self, requests: Sequence[tuple[str, Object, str | None]]) -> list[str | None]:
        """For each address, data and encoding, the address of the reply; None if it cannot be sent."""
        return list(map(self._started_submitter().post, requests))

    def _started_submitter(self) -> Submitter:
        from htmlql.web.submitter import Submitter

        self._submitter = self._submitter or Submitter(self._dispatcher, self._reading)
        return self._submitter

    def dead_end(self, reference: str) -> str | None:
        """Why this link gave no page. None also if --deny barred it, or its failure is reported already."""
        address = self.address(reference)
        if address is None:
            scheme = re.match(r"\s*([a-zA-Z][a-zA-Z\d+.-]*:)", reference)
            if scheme and not is_url(reference):
                return f"it is a `{scheme[1].lower()}` link"
            return "it is not a valid URL" if reference.partition("#")[0].strip() else None
        if self.summary.skip_cause(address) not in (None, Cause.DENIED):
            return self.summary.skips[address]
        if address in self._empty:
            return "the reply is empty"
        return self._landings.detour(address, self._dispatcher.scope.named)

    def fail(self, address: str, reason: str) -> None:
        """The page could not be read or converted."""
        self.summary.count(address, "failed", Reason(Cause.ERROR, reason))

    def skip(self, address: str, cause: Cause, detail: str = "") -> None:
        """The page was refused, which is a definite answer unless the user named it."""
        self._dispatcher.count(address, skipped(cause, detail))
