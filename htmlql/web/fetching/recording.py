"""Writing what a session fetched as a WARC archive, without its secrets."""

from __future__ import annotations

import io
import json
import os
import re
import threading
from contextlib import suppress
from html import escape
from http.client import responses
from urllib.parse import quote, quote_plus, unquote

from warcio.statusandheaders import StatusAndHeaders
from warcio.warcwriter import BufferWARCWriter

from htmlql.facts.errors import SourceError
from htmlql.web.addresses import is_remote, origin_of, site_of
from htmlql.web.identity import Identity, is_secret_header
from htmlql.web.messages import Request, Response
from htmlql.web.sources.warc import BODY_LEFT_OUT, REACHED_VIA

# Only headers known to be harmless are kept. Bodies are stored decoded, so those of framing go too.
_KEPT = (
    "cache-control content-disposition content-language content-security-policy content-type date etag "
    "expires last-modified link location refresh retry-after server vary x-robots-tag"
)
_MASK = b"REDACTED"
_SHORTEST_IN_BODY = 8
"""Masking a shorter secret would spoil the ordinary words that contain it."""


class Recorder:
    """The archive takes its name when a run ends, and only ever holds whole records."""

    def __init__(self, path: str | os.PathLike[str], identity: Identity) -> None:
        self._path = os.path.abspath(path)
        self._draft: str | None = f"{self._path}.{os.getpid()}.part"
        self._identity = identity
        self._lock = threading.Lock()
        self._size = 0
        try:
            self._file = open(self._draft, "wb")  # noqa: SIM115
        except OSError as error:
            raise self._unwritable(error) from None
        writer = self._writer()
        about = {"software": identity.user_agent, "format": "WARC File Format 1.0"}
        writer.write_record(writer.create_warcinfo_record(os.path.basename(self._path), about))
        self._append(writer.get_contents())

    def write(self, request: Request, response: Response) -> None:
        """A request's own headers and body are left out: those are where credentials travel."""
        url = self._masked_url(request.url)
        body = self._masked(response.body or b"")
        kept = {name: response.headers[name] for name in _KEPT.split() if name in response.headers}
        # A script may need a count such as X-Total-Count, and a short number is no secret.
        kept |= {name: value for name, value in response.headers.items() if _is_count(name, value)}
        if "link" in kept:
            # The address of the next page repeats the key that this one was asked with.
            kept["link"] = re.sub("(?<=<)[^<>]*", lambda found: self._masked_url(found[0]), kept["link"])
        kept = {name: self._masked_text(value) for name, value in kept.items()}
        if response.status == 200 and response.location:
            kept["refresh"] = f"0; url={self._masked_url(response.location)}"
        elif "location" in kept:
            kept["location"] = self._masked_url(response.location or kept["location"])
        headers = [(name.title(), value) for name, value in kept.items()]
        status = f"{response.status} {responses.get(response.status, 'Unknown')}"
        marks = {BODY_LEFT_OUT: "yes"} if response.body is None else {}
        if request.via:
            marks[REACHED_VIA] = self._masked_url(request.via)
        writer = self._writer()
        reply = writer.create_warc_record(
            url,
            "response",
            io.BytesIO(body),
            len(body),
            warc_headers_dict=marks,
            http_headers=StatusAndHeaders(status, [*headers, ("Content-Length", str(len(body)))], "HTTP/1.1"),
        )
        first_line = f"{request.method} {url.removeprefix(origin_of(url))} HTTP/1.1"
        asked = StatusAndHeaders(first_line, [("Host", site_of(url))], is_http_request=True)
        writer.write_request_response_pair(
            writer.create_warc_record(url, "request", http_headers=asked), reply
        )
        self._append(writer.get_contents())

    def publish(self) -> None:
        """Puts the archive under its name. Later runs of the session go on adding to it."""
        with self._lock:
            try:
                if not self._file.closed:
                    os.fsync(self._file.fileno())
                    if self._draft:
                        self._file.close()  # Windows cannot rename or remove an open file.
                        os.replace(self._draft, self._path)
                        self._draft = None
                        self._file = open(self._path, "ab")  # noqa: SIM115
            except OSError as error:
                raise self._unwritable(error) from None

    def close(self) -> None:
        with self._lock, suppress(OSError):
            self._file.close()
            if self._draft:
                os.unlink(self._draft)
                self._draft = None

    def _writer(self) -> BufferWARCWriter:
        return BufferWARCWriter(gzip=self._path.lower().endswith(".gz"))

    def _append(self, records: bytes) -> None:
        with self._lock:
            if self._file.closed:
                raise SourceError(f"cannot write {self._path}: an earlier write failed")
            try:
                self._file.write(records)
                self._file.flush()
                self._size += len(records)
            except OSError as error:
                with suppress(OSError):
                    self._file.close()
                with suppress(OSError):
                    if self._draft:
                        os.unlink(self._draft)
                    else:
                        os.truncate(self._path, self._size)
                raise self._unwritable(error) from None

    def _masked_url(self, url: str) -> str:
        origin, *rest = re.split(r"(?<![/:])(?=[/?])", url, maxsplit=1) if is_remote(url) else ("", url)
        path, mark, query = "".join(rest).partition("?")
        secrets = self._spellings()
        pairs = (pair.partition("=") for pair in query.split("&"))
        query = "&".join(
            name + sign + (_MASK.decode() if value.encode() in secrets else value)
            for name, sign, value in pairs
        )
        return origin + self._masked_text(path + mark + query)

    def _masked_text(self, text: str) -> str:
        return self._masked(text.encode()).decode()

    def _masked(self, data: bytes) -> bytes:
        for secret in sorted(self._spellings(), key=len, reverse=True):
            if len(secret) >= _SHORTEST_IN_BODY:
                data = data.replace(secret, _MASK)
        return data

    def _spellings(self) -> set[bytes]:
        return set().union(*map(_spellings_of, self._identity.secrets.copy()))

    def _unwritable(self, error: OSError) -> SourceError:
        return SourceError(f"cannot write {self._path}: {error.strerror}")


def _is_count(name: str, value: str) -> bool:
    return name != "content-length" and not is_secret_header(name) and bool(re.fullmatch("[0-9]{1,9}", value))


def _spellings_of(secret: str) -> set[bytes]:
    """The ways a secret may be escaped in a URL, in HTML or in JSON."""
    spellings = set()
    for text in (secret, unquote(secret)):
        raw, in_json = text.encode(errors="replace"), json.dumps(text)[1:-1]
        spellings |= {text, quote(raw), quote_plus(raw), escape(text), in_json, in_json.replace("/", "\\/")}
    return {spelling.encode(errors="replace") for spelling in spellings}
