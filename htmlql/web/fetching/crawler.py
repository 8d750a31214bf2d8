"""One run's pages from the network: each fetched once, through its redirects, within the run's bounds."""

from __future__ import annotations

import threading
from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING

from htmlql.facts.reading.read import has_structure
from htmlql.web.addresses import REPLY_MARK, canonical, origin_of
from htmlql.web.fetching.cached_requests import Downloader, Use
from htmlql.web.fetching.client import Client
from htmlql.web.fetching.lanes import concurrently
from htmlql.web.fetching.redirects import follow, may_show_a_choice
from htmlql.web.fetching.robots import Robots
from htmlql.web.messages import NoResponseError, Request, Response, Wanted, any_body, failure
from htmlql.web.outcome import Cause, Outcome, failed, skipped, unsuccessful
from htmlql.web.scope import Scope
from htmlql.web.spool import Spool
from htmlql.web.summary import Summary

if TYPE_CHECKING:
    from htmlql.web.forms.submission import Submission


class _MayBeShared(Exception):  # noqa: N818
    """Stops a fetch before a redirect whose target other addresses may lead to as well. See `_together`."""

    def __init__(self, target: str) -> None:
        self.target = target


class Crawler:
    def __init__(
        self, client: Client, scope: Scope, summary: Summary, *, copying: bool, resumes: bool
    ) -> None:
        self.client = client
        self._scope = scope
        self._summary = summary
        self._wanted: Wanted = any_body if copying else has_structure
        self._downloader = Downloader(client, scope, resumes=resumes)
        self._robots = Robots(client, self._downloader)
        self.spool = Spool()
        self._pages: dict[str, Outcome] = {}
        self._hops: dict[tuple[str, str], Outcome] = {}
        self._resources: dict[tuple[str, str], Outcome] = {}
        self._in_flight: dict[tuple[str, str], threading.Lock] = {}
        self._charged: set[str] = set()
        self._abandoned = False

    def close(self, ended_by: type[BaseException] | None) -> None:
        # A run that stops early on purpose, as under --limit, counts as finished and is not resumed.
        is_cut_short = self._abandoned and ended_by not in (None, GeneratorExit, BrokenPipeError)
        try:
            self._downloader.close(
                finished=not is_cut_short and ended_by not in (KeyboardInterrupt, SystemExit)
            )
            if self._downloader.resumed:
                self._summary.doubt_resumed(dict(self._downloader.resumed))
        finally:
            self.spool.close()
            if self.client.recorder:
                self.client.recorder.publish()

    def fetch(self, addresses: Sequence[str]) -> Iterator[tuple[str, Outcome]]:
        for place, (address, outcome) in enumerate(self._outcomes(addresses), 1):
            self._abandoned = place < len(addresses)
            yield address, outcome
        self._abandoned = False
        if self.client.replies and (trouble := self.client.replies.database.trouble):
            self._summary.warn_unstored(self.client.settings.cache_folder(), trouble)

    def _outcomes(self, addresses: Sequence[str]) -> Iterator[tuple[str, Outcome]]:
        new = []
        for address in addresses:
            if known := self.client.submitted.get(address) or self._pages.get(address):
                yield address, known
            else:
                new.append(address)
        if self.client.settings.offline:
            # With nothing to wait for, threads would only slow each other down.
            yield from ((address, self._page(address)) for address in new)
            return
        start = 0
        while start < len(new):
            # No more at once than the limit has room for, so that no race decides which pages are left out.
            pages_left = self.client.limits.max_pages - len(self._charged)
            batch = new[start : start + pages_left] if pages_left > 0 else new[start:]
            start += len(batch)
            yield from self._together(batch)

    def _together(self, addresses: Sequence[str]) -> Iterator[tuple[str, Outcome]]:
        """Fetches several at once, except those whose redirects would get each other's pages.

        `/pick?id=1` and `/pick?id=2` may both note the id in the session and redirect to `/show`. So each
        address stops before such a redirect, and those with the same target start again, one at a time.
        """
        unshared: set[str] = set()

        def page_or_target(address: str) -> Outcome | str:
            try:
                return self._page(address, unshared if self._width(origin_of(address)) > 1 else None)
            except _MayBeShared as waiting:
                return waiting.target

        while len(addresses) > 1:
            targets: dict[str, list[str]] = {}
            for address, found in concurrently(page_or_target, addresses, self._width):
                if isinstance(found, str):
                    targets.setdefault(found, []).append(address)
                else:
                    yield address, found
            unshared.update(target for target, group in targets.items() if len(group) == 1)
            for group in targets.values():
                for address in sorted(group) if len(group) > 1 else ():
                    yield address, self._page(address, anew=True)
            addresses = [group[0] for group in targets.values() if len(group) == 1]
        yield from ((address, self._page(address)) for address in addresses)

    def _width(self, origin: str) -> int:
        return self.client.host(origin).connections

    def _page(self, address: str, unshared: set[str] | None = None, *, anew: bool = False) -> Outcome:
        permit = self._permit(address)

        def hop(request: Request) -> Outcome:
            if unshared is not None and request.url not in unshared and may_show_a_choice(address, request):
                raise _MayBeShared(request.url)
            return self._hop(request, permit, anew)

        if REPLY_MARK in address:
            outcome = failed("it stands for the reply to a form that another session sent")
        else:
            outcome = follow(self._scope, Request(address), hop)
        self._pages[address] = outcome
        return outcome

    def live_page(self, address: str, *, by_hand: bool) -> Outcome:
        """A page as the server gives it now, since a stored form has a stale token and no cookie."""
        known = self.client.submitted.get(address) or self._pages.get(address)
        if known is None or (known.fate == "cached" and not self.client.settings.offline):
            known = self._pages[address] = self._send(Request(address), address, self.spool, by_hand, "renew")
        return known

    def submit(self, submission: Submission, *, by_hand: bool) -> str:
        """Sends a form, and keeps its reply for the rest of the session under the address returned."""
        client, address = self.client, submission.address
        client.identity.secrets |= submission.secrets
        if not submission.is_plain_link:
            address = client.reserve(address)
        client.identity.logins += 1
        use: Use = "renew" if submission.is_plain_link else "bypass"
        client.submitted[address] = self._send(submission.request, address, client.spool, by_hand, use)
        return address

    def _send(self, request: Request, address: str, spool: Spool, by_hand: bool, use: Use) -> Outcome:
        """Not shared with other pages: where a form leads may depend on what was sent.

        What a user does `by_hand`, such as logging in, is not crawling, so robots.txt does not apply.
        """
        permit = (lambda url: None) if by_hand else self._permit(address)

        def hop(step: Request) -> Outcome:
            name = address if step is request else step.url
            return self._exchange(step, name, permit, spool, use, any_body)

        return follow(self._scope, request, hop)

    def resource(self, request: Request) -> Outcome:
        """A script or data that a page being rendered asks for."""
        # A header that the script chose may be a login of its own.
        personal = any(name == "authorization" or name.startswith("x-") for name in request.headers)
        accepted = request.headers.get("accept", "*/*")

        def hop(step: Request) -> Outcome:
            shared = step.method == "GET" and not personal
            if shared and (known := self._resources.get((step.url, step.variant))):
                return known
            use: Use = "reuse" if shared else "bypass"
            check = self._robots.check
            outcome = self._exchange(step, step.url, check, self.spool, use, any_body, for_script=True)
            if shared and outcome.content:
                self._resources[step.url, step.variant] = outcome
            return outcome

        # One address may give a page to a browser, and JSON to the page's script.
        return follow(self._scope, request._replace(variant="" if accepted == "*/*" else accepted), hop)

    def _permit(self, address: str) -> Callable[[str], None]:
        """The check before each request for this address: robots.txt, and --max-pages once."""

        def permit(url: str) -> None:
            self._robots.check(url)
            limit = self.client.limits.max_pages
            if address not in self._charged and not self.client.settings.offline:
                if len(self._charged) >= limit:
                    raise failure(f"not fetched, since the run has reached --max-pages {limit}")
                self._charged.add(address)

        return permit

    def _hop(self, request: Request, permit: Callable[[str], None], anew: bool) -> Outcome:
        """Once in a run, even if many addresses redirect to this one, unless a redirect is asked `anew`."""
        key = request.url, request.variant
        with self._in_flight.setdefault(key, threading.Lock()):
            known = self._hops.get(key)
            if known is None or (anew and known.cookies is not None):
                use: Use = "renew" if known else "reuse"
                self._hops[key] = self._exchange(request, request.url, permit, self.spool, use, self._wanted)
            return self._hops[key]

    def _exchange(
        self,
        request: Request,
        name: str,
        permit: Callable[[str], None],
        spool: Spool,
        use: Use,
        wanted: Wanted,
        *,
        for_script: bool = False,
    ) -> Outcome:
        try:
            response, cached = self._downloader.get(request, wanted, permit, use)
        except NoResponseError as error:
            return error.outcome
        if self.client.recorder:
            self.client.recorder.write(request._replace(url=name), response)
        outcome = _outcome(response, name, spool, storable=use == "reuse" and not response.forbids_storing)
        if for_script:
            outcome = outcome._replace(headers=response.headers)
        return outcome._replace(fate="cached") if cached and outcome.fate == "fetched" else outcome


def _outcome(response: Response, url: str, spool: Spool, *, storable: bool) -> Outcome:
    status, body = response.status, response.body
    if response.redirects_from(url):
        if target := canonical(response.location, url):
            cookies = response.cookies if response.leads_somewhere_personal else None
            return Outcome("fetched", status, location=target, cookies=cookies)
        return skipped(Cause.OUT_OF_SCOPE, "it redirects to something that is not a page", status)
    if not 200 <= status < 300:
        return unsuccessful(status)
    if body is None:
        return skipped(Cause.NO_STRUCTURE, status=status)
    content = spool.keep(body, url, response.content_type, storable=storable)
    return Outcome("fetched", status, content=content, size=len(body), next_page=response.next_page)
