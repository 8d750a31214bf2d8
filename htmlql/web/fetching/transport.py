"""One exchange with a server, through requests, within a deadline and a size limit."""

from __future__ import annotations

import socket
import threading
from collections.abc import Mapping
from contextlib import suppress
from http.client import HTTPException
from queue import Empty, SimpleQueue
from typing import Any

import requests
import urllib3
from requests.adapters import HTTPAdapter
from requests.cookies import extract_cookies_to_jar, get_cookie_header
from requests.structures import CaseInsensitiveDict
from requests.utils import select_proxy

from htmlql.facts.errors import PageError
from htmlql.web.addresses import host_and_port, origin_of, site_of
from htmlql.web.compression import (
    UnknownCompressionError,
    accept_encoding,
    compressions_in,
    decompressed,
)
from htmlql.web.fetching.adapter import pinned_adapter
from htmlql.web.fetching.cookies import Jar, merged
from htmlql.web.fetching.failures import explained, unusable_authorities
from htmlql.web.fetching.resolver import Resolver, is_loopback, is_public
from htmlql.web.messages import NoResponseError, Request, Response, Wanted, failure
from htmlql.web.outcome import Cause, Outcome, skipped, too_large

_CHUNK = 256 * 1024
_WORTH_DRAINING = 16 * 1024
_ERRORS = (OSError, HTTPException, ValueError, urllib3.exceptions.HTTPError)


class Transport:
    """Cookies are kept in the caller's session if there is one, so that logins pass both ways."""

    def __init__(
        self, http: requests.Session | None, timeout: float, max_bytes: int, connections: int
    ) -> None:
        self._session = http or requests.Session()
        self._timeout = timeout
        self._max_bytes = max_bytes
        self._connections = connections
        self._resolver = Resolver()
        self._adapter = pinned_adapter(self._resolver, connections)
        self._environments: dict[str, Mapping[str, Any]] = {}
        self._callers_session = http
        self._jar = Jar()

    def close(self) -> None:
        self._adapter.close()

    def after_fork(self) -> None:
        """Two processes on one connection would read each other's replies."""
        self._resolver = Resolver()
        self._adapter = pinned_adapter(self._resolver, self._connections)
        self._jar = Jar(self._jar)

    def cookie_for(self, request: Request) -> str:
        if self._callers_session is None:
            header = self._jar.header_for(request.url)
        else:
            jar = self._callers_session.cookies
            # Other threads add to the jar while this one looks through it.
            with jar._cookies_lock:  # type: ignore[attr-defined]
                header = get_cookie_header(jar, _prepared(Request(request.url))) or ""
        return merged(header, Jar(request.cookies).header_for(request.url)) if request.cookies else header

    def callers_identity(self, url: str) -> str | None:
        """All that the caller's session adds to a request, or None if it may add something unseen."""
        session = self._session
        plain = type(session) is requests.Session and type(session.get_adapter(url)) is HTTPAdapter
        if not plain or session.cert or not (session.auth is None or isinstance(session.auth, tuple)):
            return None
        with session.cookies._cookies_lock:  # type: ignore[attr-defined]
            prepared = session.prepare_request(requests.Request("GET", url))
        return repr((prepared.url, sorted(prepared.headers.lower_items())))

    def require_public(self, url: str) -> None:
        try:
            addresses = self._resolver.addresses(host_and_port(origin_of(url))[0])
        except socket.gaierror as error:
            if self._is_proxied(url):
                return  # Behind a proxy, outside names often resolve only there.
            raise explained(error, self._timeout) from None
        if not all(map(is_public, addresses)):
            raise NoResponseError(skipped(Cause.PRIVATE, f"name the host with --allow {site_of(url)}"))

    def is_same_machine(self, *urls: str) -> bool:
        try:
            first, second = (set(self._resolver.addresses(host_and_port(origin_of(url))[0])) for url in urls)
        except socket.gaierror:
            return False
        return second <= first or all(map(is_loopback, first | second))

    def send(self, request: Request, wanted: Wanted, *, trusted: bool) -> Response:
        """The caller's own session, with its credentials, serves only `trusted` requests."""
        lacks_deadline = (self._callers_session and trusted) or self._is_proxied(request.url)
        try:
            if lacks_deadline:
                return self._watched(request, wanted, trusted)
            with self._open(request, trusted) as response:
                return self._read(request.url, response, wanted)
        except _ERRORS as error:
            bundle = request.url.startswith("https:") and self._environment(origin_of(request.url))["verify"]
            raise unusable_authorities(bundle) or explained(error, self._timeout) from None

    def _watched(self, request: Request, wanted: Wanted, trusted: bool) -> Response:
        """A proxy or the caller's session bypasses our adapter's deadline, so a second thread keeps it."""
        done: SimpleQueue[Response | BaseException] = SimpleQueue()
        opened: list[requests.Response] = []
        late = threading.Event()

        def exchange() -> None:
            try:
                with self._open(request, trusted) as response:
                    opened.append(response)
                    if not late.is_set():
                        done.put(self._read(request.url, response, wanted))
            except BaseException as error:
                done.put(error)

        threading.Thread(target=exchange, daemon=True).start()
        try:
            result = done.get(timeout=self._timeout)
        except Empty:
            result = TimeoutError()
            late.set()
            for response in opened:
                with suppress(AttributeError, ValueError, RuntimeError, OSError):
                    response.raw.shutdown()
        if isinstance(result, BaseException):
            raise result
        return result

    def _is_proxied(self, url: str) -> bool:
        proxies = self._environment(origin_of(url))["proxies"]
        return bool(proxies and select_proxy(url, proxies))

    def _open(self, request: Request, trusted: bool) -> requests.Response:
        if self._callers_session and trusted:
            is_default = (
                self._callers_session.headers.get("Accept-Encoding") == requests.utils.DEFAULT_ACCEPT_ENCODING
            )
            ours = {"Accept-Encoding": accept_encoding()} if is_default else {}
            return self._callers_session.request(
                request.method,
                request.url,
                headers={**ours, **request.headers},
                data=request.body,
                stream=True,
                allow_redirects=False,
                timeout=self._timeout,
            )
        # Session.request would search the environment and .netrc each time, which doubles a request's cost.
        prepared = _prepared(request)
        environment = self._environment(origin_of(request.url))
        timeout: Any = urllib3.Timeout(total=self._timeout)
        response = self._adapter.send(
            prepared, True, timeout, environment["verify"], proxies=environment["proxies"]
        )
        if "set-cookie" in response.headers:
            extract_cookies_to_jar(
                self._callers_session.cookies if self._callers_session else self._jar, prepared, response.raw
            )
        return response

    def _environment(self, origin: str) -> Mapping[str, Any]:
        """Proxies and certificate authorities."""
        if origin not in self._environments:
            self._environments[origin] = self._session.merge_environment_settings(
                origin, {}, True, None, None
            )
        return self._environments[origin]

    def _read(self, url: str, response: requests.Response, wanted: Wanted) -> Response:
        headers = dict(response.headers.lower_items())
        head = Response(response.status_code, headers, None)
        if head.location:
            head = _as_redirect(head, response)
        declared = getattr(response.raw, "length_remaining", None)
        if not (200 <= head.status < 300 and wanted(head.content_type, url)):
            # Reading a short error page to its end keeps the connection alive.
            if head.status >= 300 and declared is not None and declared <= _WORTH_DRAINING:
                with suppress(*_ERRORS):
                    response.raw.read(decode_content=False)
            return head
        if head.status == 206:
            raise failure("the server sent only a part of it (HTTP 206)")
        body = b"" if (declared or 0) > self._max_bytes else self._body(response)
        if max(declared or 0, len(body)) > self._max_bytes:
            raise NoResponseError(Outcome("failed", head.status, too_large(self._max_bytes)))
        return head._replace(body=body)

    def _body(self, response: requests.Response) -> bytes:
        """Stops soon after the size limit."""
        raw, coding = response.raw, response.headers.get("content-encoding", "")
        # The hooks or adapters of the caller's session may have read and unpacked it already.
        is_untouched = type(raw) is urllib3.HTTPResponse and not raw.tell() and not raw.closed
        is_packed = is_untouched and raw.length_remaining != 0 and bool(compressions_in(coding))
        chunks, size = [], 0
        for chunk in raw.stream(_CHUNK, decode_content=False) if is_packed else response.iter_content(_CHUNK):
            chunks.append(chunk)
            if (size := size + len(chunk)) > self._max_bytes:
                break
        body = b"".join(chunks)
        try:
            is_empty = not body and getattr(raw, "chunked", False)
            return decompressed(body, coding, self._max_bytes) if is_packed and not is_empty else body
        except UnknownCompressionError as error:
            raise failure(f"{error}; leave that out of Accept-Encoding") from None
        except PageError as error:
            raise failure(str(error), transient=True) from None


def _prepared(request: Request) -> requests.PreparedRequest:
    prepared = requests.PreparedRequest()
    prepared.method, prepared.url, prepared.body = request.method, request.url, request.body
    prepared.headers = CaseInsensitiveDict({"Accept-Encoding": accept_encoding()})
    prepared.headers.update(request.headers)
    if request.body is not None:
        prepared.headers["Content-Length"] = str(len(request.body))
    return prepared


def _as_redirect(head: Response, response: requests.Response) -> Response:
    jar = Jar()
    extract_cookies_to_jar(jar, response.request, response.raw)
    # A header that is sent twice arrives as one, joined by a comma.
    first, *others = head.headers.get("location", "").split(", ")
    headers = head.headers | {"location": first} if set(others) == {first} else head.headers
    return head._replace(headers=headers, cookies=tuple(jar))
