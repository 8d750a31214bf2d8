"""Answers each address of a run from memory, an archive, a file or the network, and counts the outcome."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from typing import TYPE_CHECKING

from htmlql.facts.diagnostics import Code
from htmlql.facts.errors import SourceError
from htmlql.facts.reading.read import has_structure
from htmlql.web.addresses import is_remote, shown, split_route
from htmlql.web.outcome import Cause, Outcome, Reason, skipped
from htmlql.web.scope import MATCHES_DENY, Scope
from htmlql.web.settings import WebSettings
from htmlql.web.sources.expand import Sources
from htmlql.web.sources.files import file_outcome
from htmlql.web.summary import Summary

if TYPE_CHECKING:
    from htmlql.web.fetching.client import Client
    from htmlql.web.fetching.crawler import Crawler
    from htmlql.web.messages import Request
    from htmlql.web.rendering.browser import Renderer


class Dispatcher:
    def __init__(
        self,
        given: Sources,
        scope: Scope,
        client: Callable[[], Client],
        settings: WebSettings,
        *,
        copying: bool,
        resumes: bool,
    ) -> None:
        self.given = given
        self.scope = scope
        self.summary = Summary()
        self.pages_of_forms: set[str] = set()
        self._client = client
        self._copying = copying
        self._resumes = resumes
        self._settings = settings
        self._crawler: Crawler | None = None
        self._renderer: Renderer | None = None
        self._read_any = False
        self._missing: str | None = None

    def close(self, ended_by: type[BaseException] | None) -> None:
        if self.given.archives:
            self.summary.warn_unarchived(self.given.archives.turned_away)
        try:
            if self._crawler:
                self._crawler.close(ended_by)
            elif self._settings.record is not None:
                self.summary.warn(
                    Code.NOTHING_RECORDED,
                    "--record has nothing to write, since no page came from the network",
                )
        finally:
            if self._renderer:
                self._renderer.close(wait=ended_by is not KeyboardInterrupt)

    @property
    def crawler(self) -> Crawler:
        if self._crawler is None:
            from htmlql.web.fetching.crawler import Crawler

            self._crawler = Crawler(
                self._client(), self.scope, self.summary, copying=self._copying, resumes=self._resumes
            )
        return self._crawler

    def outcomes(self, addresses: Iterable[str]) -> Iterator[tuple[str, Outcome]]:
        remote: dict[str, list[str]] = {}
        for address in addresses:
            url = self._without_route(address)
            outcome = self.at_hand(url)
            if outcome is None:
                remote.setdefault(url, []).append(address)
            else:
                yield address, outcome
        if remote:
            for url, outcome in self.crawler.fetch(list(remote)):
                yield from ((address, outcome) for address in remote[url])

    def form_page(self, address: str, *, by_hand: bool) -> Outcome:
        """A page whose form is to be sent. It never comes from the repository, unless the run is offline."""
        url = self._without_route(address)
        self.pages_of_forms.add(address)
        return self.as_seen(address, self.at_hand(url) or self.crawler.live_page(url, by_hand=by_hand))

    def _without_route(self, address: str) -> str:
        has_route = self._settings.render and address not in self.given.documents
        return split_route(address)[0] if has_route else address

    def as_seen(self, address: str, outcome: Outcome) -> Outcome:
        """With `--render`, the page after its scripts have run."""
        if not self._settings.render or outcome.content is None:
            return outcome
        if self._renderer is None:
            from htmlql.web.rendering.browser import Renderer

            self._renderer = Renderer(self._resource, self.crawler, self.summary, self.given.reading)
        return self._renderer.render(address, outcome)

    def _resource(self, request: Request) -> Outcome:
        return self.at_hand(request.url, any_kind=True) or self.crawler.resource(request)

    def is_archived(self, address: str) -> bool:
        return bool(self.given.archives and self.given.archives.outcome(address))

    def at_hand(self, address: str, *, any_kind: bool = False) -> Outcome | None:
        """The outcome, if it is known without the network. A page's scripts need files of `any_kind`."""
        if document := self.given.documents.get(address):
            return Outcome("local", 200, content=document, size=len(document.body))
        if self.scope.denies(address):
            return MATCHES_DENY
        archives = self.given.archives
        if archives and (archived := archives.outcome(address, with_headers=any_kind)):
            return archived
        listed = address in self.given.addresses
        if not listed and (refusal := self.scope.refusal(address)):
            return refusal
        if is_remote(address):
            return None
        outcome = file_outcome(address, self.given.saved_from.get(address))
        if listed and outcome.fate == "skipped":
            return outcome._replace(fate="failed")
        if outcome.content and not (listed or any_kind or self._copying or has_structure("", address)):
            return skipped(Cause.NO_STRUCTURE, status=200)
        return outcome

    def count(self, address: str, outcome: Outcome) -> None:
        """Enters the outcome in the summary. Skipping a page that the user named counts as a failure."""
        fate, reason = outcome.fate, outcome.reason
        if fate == "skipped":
            absent = reason.cause is Cause.NOT_FOUND
            named = address in self.scope.named
            # Many sites answer a search that finds nothing with a 404.
            if named or (address in self.scope.replies_to_forms and not absent):
                fate = "failed"
                if reason.cause is Cause.ROBOTS:
                    reason = Reason(Cause.ERROR, f"{reason}; see --ignore-robots")
            if named and absent:
                self._missing = f"{shown(address)}: {reason}"
        self._read_any |= outcome.content is not None
        self.summary.count(address, fate, reason)

    def require_something(self) -> None:
        """Raises if a named page is missing and no other was read, since there is then no partial answer."""
        if self._missing and not self._read_any:
            raise SourceError(self._missing)
