"""Pages after their scripts have run, in Chromium through Playwright.

The browser has no network of its own. Each request of a page comes back to the run's own fetching,
so scope, robots.txt, the repository and the archive all hold for it.
"""

from __future__ import annotations

import os
import shutil
import threading
import time
from concurrent.futures import Future
from contextlib import suppress
from functools import partial
from queue import SimpleQueue
from typing import Any

from htmlql.facts.errors import PageError, SourceError
from htmlql.facts.reading.document import Document, ReadSettings
from htmlql.facts.reading.html.markup import Markup
from htmlql.facts.reading.read import has_structure, read
from htmlql.web.addresses import canonical, split_route
from htmlql.web.charsets import charset_for
from htmlql.web.fetching.crawler import Crawler
from htmlql.web.outcome import Outcome, failed
from htmlql.web.rendering.loading import ABORT, Fetch, Loading
from htmlql.web.spool import Unstorable
from htmlql.web.summary import Summary

try:
    from playwright.sync_api import Browser, CDPSession, Error, Page, Playwright, sync_playwright
    from playwright.sync_api import TimeoutError as BrowserTimeout
except ImportError:
    raise SourceError("--render needs Playwright: pip install 'htmlql[render]'") from None

_NO_NETWORK = [
    "--host-resolver-rules=MAP * ~NOTFOUND",
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
]
_BROWSERS = ("chromium", "chromium-browser", "google-chrome")
_HASTY_SECONDS = 2
_QUIET_SECONDS = 0.5
_RESTLESS_SECONDS = 5
_MOST_WAITING = 4
"""How many time-outs a page may spend in all on our own polite fetching."""
_NOWHERE = "http://page.invalid/"
# Counts the page's changes and its pending short timers, by which `_settled` tells that it is done.
_WATCH = """{
    const watch = window.htmlqlWatch = {changes: 0, timers: new Set()};
    const set = setTimeout, repeat = setInterval, clear = clearTimeout;
    new MutationObserver(() => watch.changes++)
        .observe(document, {subtree: true, childList: true, characterData: true});
    window.setTimeout = (action, delay, ...rest) => {
        const timer = set(action, delay, ...rest);
        if (!(delay > 3000)) { watch.timers.add(timer); set(() => watch.timers.delete(timer), delay); }
        return timer;
    };
    window.setInterval = (action, delay, ...rest) => {
        const timer = repeat(action, delay, ...rest);
        if (!(delay > 3000)) watch.timers.add(timer);
        return timer;
    };
    window.clearTimeout = window.clearInterval = timer => { watch.timers.delete(timer); clear(timer); };
}"""
_ACTIVITY = "document.readyState == 'complete' && [htmlqlWatch.changes, htmlqlWatch.timers.size]"


class Renderer:
    def __init__(self, fetch: Fetch, crawler: Crawler, summary: Summary, reading: ReadSettings) -> None:
        self._fetch = fetch
        self._summary = summary
        self._crawler = crawler
        self._reading = reading
        self._timeout = crawler.client.settings.timeout
        self._rendered: dict[str, Outcome] = {}
        self._jobs: SimpleQueue[tuple[Outcome, str, Future[Outcome]] | None] = SimpleQueue()
        self._playwright: Playwright | None = None
        self._browser: Browser | None = None
        self._loading: Loading | None = None
        self._closing = False
        # Playwright keeps to the thread that started it, which must not be running an event loop.
        # As a daemon, it cannot delay the exit after Ctrl-C.
        self._thread = threading.Thread(target=self._serve, daemon=True)
        self._thread.start()

    def close(self, *, wait: bool) -> None:
        self._closing = True
        self._jobs.put(None)
        # Even in haste, give it a moment: Python can crash if it exits while Playwright is closing.
        self._thread.join(None if wait else _HASTY_SECONDS)

    def render(self, address: str, outcome: Outcome) -> Outcome:
        if address not in self._rendered:
            result: Future[Outcome] = Future()
            self._jobs.put((outcome, split_route(address)[1], result))
            try:
                self._rendered[address] = result.result()
            except PageError as error:
                self._rendered[address] = failed(str(error), outcome.status)
        return self._rendered[address]

    def _serve(self) -> None:
        for outcome, route, result in iter(self._jobs.get, None):
            try:
                result.set_result(self._render(outcome, route))
            except BaseException as error:
                result.set_exception(error)
        if self._playwright:
            with suppress(Exception):  # Ctrl-C at a terminal has already ended the browser.
                self._playwright.stop()

    def _render(self, outcome: Outcome, route: str) -> Outcome:
        document = outcome.content.load(self._reading.limits) if outcome.content else None
        if document is None or document.converted or not has_structure(document.content_type, document.url):
            return outcome
        markup = read(document, self._reading)
        if not isinstance(markup, Markup):
            return outcome
        url = canonical(document.url or "") or _NOWHERE
        # In its own encoding, which its scripts and style sheets inherit.
        charset, codec = charset_for(markup.encoding)
        served = Document(
            markup.text.encode(codec, "xmlcharrefreplace"), url, f"text/html; charset={charset}"
        )
        context = self._started().new_context(service_workers="block", accept_downloads=False)
        loading = Loading(url, served, self._fetch, self._summary, self._reading.limits)
        try:
            context.add_init_script(_WATCH)
            page = context.new_page()
            self._loading = loading
            text = self._settled(page, url + route, loading)
            reached = canonical(page.url) or url
        except BrowserTimeout:
            raise self._too_slow() from None
        except Error as error:
            raise PageError(f"the browser failed: {error.message.splitlines()[0].split(' at ')[0]}") from None
        finally:
            self._loading = None
            with suppress(Error):
                context.close()
        if loading.failure:
            raise loading.failure
        try:
            body = text.encode(self._reading.encoding or codec)  # The queries of its links depend on this.
        except UnicodeError:
            charset, body = "UTF-8", text.encode(self._reading.encoding or "utf-8", "xmlcharrefreplace")
        address = document.url if reached == url else reached
        storable = not isinstance(document, Unstorable)
        kept = self._crawler.spool.keep(body, address, f"text/html; charset={charset}", storable=storable)
        return outcome._replace(content=kept, size=kept.size)

    def _settled(self, page: Page, url: str, loading: Loading) -> str:
        """The markup once nothing has been asked for, or has changed, for a moment."""
        page.set_default_timeout(self._timeout * 1000)
        page.goto(url, wait_until="commit")
        changes = None
        started = changed = time.monotonic()
        while not self._closing and not loading.failure:
            now = time.monotonic()
            spent = now - started - min(loading.waited, _MOST_WAITING * self._timeout)
            if changes is not None and now - loading.last_request >= _QUIET_SECONDS:
                # A clock or a carousel never stops, and the page is there all the same.
                if now - changed >= _QUIET_SECONDS or spent > min(_RESTLESS_SECONDS, self._timeout):
                    break
            elif spent > self._timeout:
                raise self._too_slow()
            page.wait_for_timeout(100)
            latest, timers = _evaluated(page, _ACTIVITY)
            if timers or latest != changes:
                changed = time.monotonic()
            changes = latest
        return f"<!doctype html>{_evaluated(page, 'document.documentElement.outerHTML')}"

    def _too_slow(self) -> PageError:
        return PageError(f"its scripts were still busy after {self._timeout:g} s; see --timeout")

    def _started(self) -> Browser:
        if self._browser is None or not self._browser.is_connected():
            self._playwright = self._playwright or sync_playwright().start()
            chromium = self._playwright.chromium
            own = os.path.exists(chromium.executable_path)
            path = None if own else next(filter(None, map(shutil.which, _BROWSERS)), None)
            try:
                self._browser = chromium.launch(executable_path=path, args=_NO_NETWORK)
            except Error as error:
                raise SourceError(
                    f"--render cannot start Chromium ({error.message.splitlines()[0]}); "
                    "install it with `playwright install chromium`"
                ) from None
            protocol = self._browser.new_browser_cdp_session()
            protocol.on("Fetch.requestPaused", partial(self._answer, protocol))
            protocol.send("Fetch.enable")
        return self._browser

    def _answer(self, protocol: CDPSession, paused: dict[str, Any]) -> None:
        command, details = self._loading.answer(paused) if self._loading else ABORT
        with suppress(Error):  # The page may have gone.
            protocol.send(command, details | {"requestId": paused["requestId"]})


def _evaluated(page: Page, expression: str) -> Any:
    """Unlike `evaluate`, this has a time limit, which a script that never ends needs."""
    while True:
        try:
            return page.wait_for_function(expression, polling=50).json_value()
        except Error as error:
            if "context was destroyed" not in error.message:  # The page has just moved on.
                raise
