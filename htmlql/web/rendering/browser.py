"""Pages after their scripts have run, in Chromium through Playwright.

The browser has no network of its own. Each request of a page comes back to the run's own fetching,
so scope, robots.txt, the repository and the archive all hold for it.
"""

from __future__ import annotations

import os
import shutil
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from mimetypes import guess_type
from queue import SimpleQueue
from typing import Any

from htmlql.facts.diagnostics import Code
from htmlql.facts.errors import PageError, SourceError
from htmlql.facts.limits import Limits
from htmlql.facts.reading.document import ReadSettings
from htmlql.facts.reading.html.markup import Markup
from htmlql.facts.reading.read import has_structure, read
from htmlql.web.addresses import canonical, is_remote, shown
from htmlql.web.fetching.crawler import Crawler
from htmlql.web.messages import Request
from htmlql.web.outcome import Outcome, failed
from htmlql.web.spool import Unstorable
from htmlql.web.summary import Summary

try:
    from playwright.sync_api import Browser, Error, Page, Playwright, Route, sync_playwright
    from playwright.sync_api import TimeoutError as BrowserTimeout
except ImportError:
    raise SourceError("--render needs Playwright: pip install 'htmlql[render]'") from None

_Fetch = Callable[[Request], Outcome]

_NO_NETWORK = [
    "--host-resolver-rules=MAP * ~NOTFOUND",
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
]
_NEEDED = ("script", "xhr", "fetch", "stylesheet")
_BROWSERS = ("chromium", "chromium-browser", "google-chrome")
_HASTY_SECONDS = 2
_QUIET_SECONDS = 0.5
_RESTLESS_SECONDS = 5
_MOST_WAITING = 4
"""How many time-outs a page may spend in all on our own polite fetching."""
_NOWHERE = "http://page.invalid/"
_WATCH = """{
    const watch = window.htmlqlWatch = {changes: 0, timers: new Set()};
    const set = setTimeout, clear = clearTimeout;
    new MutationObserver(() => watch.changes++)
        .observe(document, {subtree: true, childList: true, characterData: true});
    window.setTimeout = (action, delay, ...rest) => {
        const timer = set(action, delay, ...rest);
        if (!(delay > 3000)) { watch.timers.add(timer); set(() => watch.timers.delete(timer), delay); }
        return timer;
    };
    window.clearTimeout = timer => { watch.timers.delete(timer); clear(timer); };
}"""
_ACTIVITY = "document.readyState == 'complete' && [htmlqlWatch.changes, htmlqlWatch.timers.size]"
_HTML = "text/html; charset=utf-8"
_OURS_TO_SET = ("cookie", "host", "content-length", "accept-encoding", "user-agent", "connection")


class Renderer:
    def __init__(self, fetch: _Fetch, crawler: Crawler, summary: Summary, reading: ReadSettings) -> None:
        self._fetch = fetch
        self._summary = summary
        self._crawler = crawler
        self._reading = reading
        self._timeout = crawler.client.settings.timeout
        self._rendered: dict[str, Outcome] = {}
        self._jobs: SimpleQueue[tuple[Outcome, Future[Outcome]] | None] = SimpleQueue()
        self._playwright: Playwright | None = None
        self._browser: Browser | None = None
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
            self._jobs.put((outcome, result))
            try:
                self._rendered[address] = result.result()
            except PageError as error:
                self._rendered[address] = failed(str(error), outcome.status)
        return self._rendered[address]

    def _serve(self) -> None:
        for outcome, result in iter(self._jobs.get, None):
            try:
                result.set_result(self._render(outcome))
            except BaseException as error:
                result.set_exception(error)
        if self._playwright:
            with suppress(Exception):  # Ctrl-C at a terminal has already ended the browser.
                self._playwright.stop()

    def _render(self, outcome: Outcome) -> Outcome:
        document = outcome.content.load(self._reading.limits) if outcome.content else None
        if document is None or document.converted or not has_structure(document.content_type, document.url):
            return outcome
        markup = read(document, self._reading)
        if not isinstance(markup, Markup):
            return outcome
        url = canonical(document.url or "") or _NOWHERE
        context = self._started().new_context(service_workers="block", accept_downloads=False)
        try:
            loading = _Loading(url, markup.text, self._fetch, self._summary, self._crawler.client.limits)
            context.route("**/*", loading.answer)
            context.add_init_script(_WATCH)
            page = context.new_page()
            text = self._settled(page, url, loading)
            reached = canonical(page.url) or url
        except BrowserTimeout:
            raise self._too_slow() from None
        except Error as error:
            raise PageError(f"the browser failed: {error.message.splitlines()[0].split(' at ')[0]}") from None
        finally:
            with suppress(Error):
                context.close()
        if loading.failure:
            raise loading.failure
        body = text.encode(self._reading.encoding or "utf-8", "xmlcharrefreplace")
        address = document.url if reached == url else reached
        kept = self._crawler.spool.keep(body, address, _HTML, storable=not isinstance(document, Unstorable))
        return outcome._replace(content=kept, size=kept.size)

    def _settled(self, page: Page, url: str, loading: _Loading) -> str:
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
        return self._browser


def _evaluated(page: Page, expression: str) -> Any:
    """Unlike `evaluate`, this has a time limit, which a script that never ends needs."""
    while True:
        try:
            return page.wait_for_function(expression, polling=50).json_value()
        except Error as error:
            if "context was destroyed" not in error.message:  # The page has just moved on.
                raise


class _Loading:
    """Answers the requests of one page."""

    def __init__(self, url: str, text: str, fetch: _Fetch, summary: Summary, limits: Limits) -> None:
        self.last_request = time.monotonic()
        self.waited = 0.0
        """Seconds spent on our own fetching, which has its own time limit."""
        self.failure: Exception | None = None
        self._url = url
        self._text: str | None = text
        self._fetch = fetch
        self._summary = summary
        self._limits = limits

    def answer(self, route: Route) -> None:
        started = time.monotonic()
        with suppress(Error):  # The page may have gone.
            try:
                self._answer(route)
            except (PageError, SourceError) as error:
                self.failure = error
                route.abort()
        self.last_request = time.monotonic()
        self.waited += self.last_request - started

    def _answer(self, route: Route) -> None:
        asked = route.request
        if self._text is not None:
            text, self._text = self._text, None
            return route.fulfill(body=text.encode(errors="replace"), content_type=_HTML)
        url = canonical(asked.url)
        moves = asked.is_navigation_request() and asked.frame.parent_frame is None
        if (
            not url
            or not (moves or asked.resource_type in _NEEDED)
            or (is_remote(self._url) and not is_remote(url))
        ):
            return route.abort("aborted")
        headers = {name: value for name, value in asked.headers.items() if name not in _OURS_TO_SET}
        outcome = self._fetch(Request(url, asked.method, headers, asked.post_data_buffer))
        if outcome.content:
            found = outcome.content.load(self._limits)
            content_type = found.content_type or guess_type(url)[0]
            return route.fulfill(status=outcome.status, body=found.body, content_type=content_type)
        if outcome.fate == "failed" and outcome.status not in (401, 403):
            raise PageError(f"it needs {shown(url)}: {outcome.reason}")
        if outcome.status is None:
            self._summary.warn(
                Code.SCRIPT_NOT_LOADED, f"a script or its data was not loaded: {outcome.reason}"
            )
            return route.abort("aborted")
        return route.fulfill(status=outcome.status if outcome.status >= 400 else 404)
