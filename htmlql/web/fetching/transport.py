"""One exchange with a server, through requests, within a deadline and a size limit."""

from __future__ import annotations

import socket
import ssl
import threading
from collections.abc import Iterator, Mapping
from contextlib import suppress
from http.client import HTTPException, IncompleteRead
from queue import Empty, SimpleQueue
from typing import Any

import requests
import urllib3
from requests.adapters import HTTPAdapter
from requests.cookies import extract_cookies_to_jar, get_cookie_header
from requests.structures import CaseInsensitiveDict
from requests.utils import select_proxy

from htmlql.web.addresses import host_and_port, origin_of, site_of
from htmlql.web.fetching.adapter import pinned_adapter
from htmlql.web.fetching.resolver import Resolver, is_public
from htmlql.web.messages import NoResponseError, Request, Response, Wanted, failure
from htmlql.web.outcome import Cause, Outcome, skipped, too_large

_CHUNK = 256 * 1024
_WORTH_DRAINING = 16 * 1024
_COMPRESSIONS = {"br", "zstd", "compress", "x-compress", "dcb", "dcz"}
_ERRORS = (OSError, HTTPException, ValueError, urllib3.exceptions.HTTPError)


class Transport:
    """Cookies are kept in the caller's session if there is one, so that logins pass both ways."""

    def __init__(
        self, http: requests.Session | None, timeout: float, max_bytes: int, connections: int
    ) -> None:
        self._session = http or requests.Session()
        self._timeout = timeout
        self._max_bytes = max_bytes
        self._resolver = Resolver()
        self._adapter = pinned_adapter(self._resolver, connections)
        self._environments: dict[str, Mapping[str, Any]] = {}
        self._callers = http

    def close(self) -> None:
        self._adapter.close()

    def cookie_for(self, url: str) -> str:
        jar = self._session.cookies
        # Other threads add to the jar while this one looks through it.
        with jar._cookies_lock:  # type: ignore[attr-defined]
            return (get_cookie_header(jar, _prepared(Request(url))) or "") if len(jar) else ""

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
            raise self._explained(error) from None
        if not all(map(is_public, addresses)):
            raise NoResponseError(skipped(Cause.PRIVATE, f"name the host with --allow {site_of(url)}"))

    def send(self, request: Request, wanted: Wanted, *, trusted: bool) -> Response:
        """The caller's own session, with its credentials, serves only `trusted` requests."""
        is_ours = not (self._callers and trusted) and not self._is_proxied(request.url)
        try:
            if not is_ours:
                return self._watched(request, wanted, trusted)
            with self._open(request, trusted) as response:
                return self._read(request.url, response, wanted)
        except _ERRORS as error:
            raise self._explained(error) from None

    def _watched(self, request: Request, wanted: Wanted, trusted: bool) -> Response:
        """On a connection that is not ours, only a second thread can hold the exchange to its deadline."""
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
        if self._callers and trusted:
            return self._callers.request(
                request.method,
                request.url,
                headers=request.headers,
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
            extract_cookies_to_jar(self._session.cookies, prepared, response.raw)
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
        status = response.status_code
        declared = getattr(response.raw, "length_remaining", None)
        if not (200 <= status < 300 and wanted(headers.get("content-type", ""), url)):
            # Reading a short error page to its end keeps the connection alive.
            if status >= 300 and declared is not None and declared <= _WORTH_DRAINING:
                with suppress(*_ERRORS):
                    response.raw.read(decode_content=False)
            return Response(status, headers, None)
        if status == 206:
            raise failure("the server sent only a part of it (HTTP 206)")
        # urllib3 passes on what it cannot unpack, and that would be read as a page with nothing on it.
        codings = {coding.strip() for coding in headers.get("content-encoding", "").lower().split(",")}
        if unknown := (codings & _COMPRESSIONS).difference(urllib3.BaseHTTPResponse.CONTENT_DECODERS):
            raise failure(f"cannot unpack its {min(unknown)} compression; leave that out of Accept-Encoding")
        oversize = NoResponseError(Outcome("failed", status, too_large(self._max_bytes)))
        if (declared or 0) > self._max_bytes:
            raise oversize
        chunks, size = [], 0
        for chunk in response.iter_content(_CHUNK):
            size += len(chunk)
            if size > self._max_bytes:
                raise oversize
            chunks.append(chunk)
        return Response(status, headers, b"".join(chunks))

    def _explained(self, error: BaseException) -> NoResponseError:
        """The failure in our own words, since the libraries' messages quote the URL with its secrets."""
        causes = list(_causes(error))
        for cause in causes:
            if isinstance(cause, ssl.SSLCertVerificationError):
                return failure(f"the certificate is not trusted: {cause.verify_message}")
            if isinstance(cause, socket.gaierror):
                return failure("the host's name was not found", transient=cause.errno == socket.EAI_AGAIN)
            if isinstance(cause, TimeoutError | urllib3.exceptions.ReadTimeoutError):
                return failure(f"timed out after {self._timeout:g} s; see --timeout", transient=True)
            if isinstance(cause, IncompleteRead | urllib3.exceptions.InvalidChunkLength):
                return failure("the reply was cut off", transient=True)
            if isinstance(cause, urllib3.exceptions.DecodeError):
                return failure("the reply's compression is damaged", transient=True)
        through = " to the proxy" if isinstance(error, requests.exceptions.ProxyError) else ""
        detail = getattr(causes[-1], "strerror", None) or type(causes[-1]).__name__
        return failure(
            f"the connection{through} failed: {detail}", transient=not isinstance(error, ValueError)
        )


def _prepared(request: Request) -> requests.PreparedRequest:
    prepared = requests.PreparedRequest()
    prepared.method, prepared.url, prepared.body = request.method, request.url, request.body
    prepared.headers = CaseInsensitiveDict({"Accept-Encoding": requests.utils.DEFAULT_ACCEPT_ENCODING})
    prepared.headers.update(request.headers)
    if request.body is not None:
        prepared.headers["Content-Length"] = str(len(request.body))
    return prepared


def _causes(error: BaseException | None) -> Iterator[BaseException]:
    while error is not None:
        yield error
        error = error.__cause__ or error.__context__
