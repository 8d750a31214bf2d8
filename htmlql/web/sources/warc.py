"""WARC archives as sources. A link leads to another record."""

from __future__ import annotations

from collections.abc import Callable, Iterator, MutableMapping
from contextlib import contextmanager
from typing import Any, NamedTuple

from warcio.archiveiterator import WARCIterator
from warcio.bufferedreaders import BufferedReader

from htmlql.facts.errors import HtmlqlError, PageError, SourceError
from htmlql.facts.limits import Limits
from htmlql.facts.reading.document import Document
from htmlql.facts.reading.formats.kinds import declared_kind
from htmlql.web.addresses import canonical, is_remote, origin_of, shown
from htmlql.web.outcome import (
    ENDLESS_REDIRECTS,
    MAX_REDIRECTS,
    REDIRECTS,
    Cause,
    Outcome,
    failed,
    skipped,
    too_large,
    unsuccessful,
)

BODY_LEFT_OUT = "Htmlql-Body-Left-Out"
"""Marks our own record of a reply whose body was not downloaded."""


class Record(NamedTuple):
    path: str
    offset: int
    url: str

    def load(self, limits: Limits) -> Document:
        with _records(self.path, self.offset, PageError) as records:
            record = next(records)
            if reason := record.rec_headers.get_header("WARC-Truncated"):
                raise PageError(f"the archive holds only its start (WARC-Truncated: {reason})")
            headers = record.http_headers or record.rec_headers
            coding = headers.get_header("Content-Encoding", "").lower()
            if coding in ("br", "zstd") and coding not in BufferedReader.get_supported_decompressors():
                raise PageError(f"its body is compressed with {coding}, which warcio cannot unpack here")
            body = record.content_stream().read(limits.max_bytes + 1)
        if len(body) > limits.max_bytes:
            raise PageError(str(too_large(limits.max_bytes)))
        return Document(body, self.url, headers.get_header("Content-Type", ""))


class _Capture(NamedTuple):
    number: int
    status: int
    record: Record | None = None
    size: int = 0
    location: str | None = None
    digest: str | None = None
    is_elsewhere: bool = False
    """A revisit of a body that only an archive that we were not given holds."""


class Archives:
    def __init__(self, mapping: Callable[[], MutableMapping[str, Any]] = dict) -> None:
        """`mapping` makes the indexes, which may live on disk: a value that changes is stored again."""
        self._captures: MutableMapping[str, list[_Capture]] = mapping()
        self._count = 0
        self._bodies: MutableMapping[str, _Capture] = mapping()
        self.listed: dict[str, list[str]] = {}

    def add(self, path: str) -> list[str]:
        if path not in self.listed:
            self.listed[path] = list(self.pages(path))
        return self.listed[path]

    def pages(self, path: str) -> Iterator[str]:
        """Indexes an archive. Yields its HTML pages, or if it has none, its other readable records."""
        has_html, others = False, []
        for address, kind in self._index(path):
            if kind == "html":
                has_html, others = True, []
                yield address
            elif not has_html and kind != "opaque" and address != f"{origin_of(address)}/robots.txt":
                others.append(address)
        if not has_html and not others:
            raise SourceError(f"{path} holds no pages")
        yield from others

    def outcome(self, address: str) -> Outcome | None:
        """None if no archive has the address."""
        url, _, number = address.partition("#")
        if url not in self._captures:
            return None
        capture = self._captures[url][int(number or 1) - 1]
        for _ in range(MAX_REDIRECTS):
            if capture.location is None:
                break
            targets = self._captures.get(capture.location)
            if not targets:
                return skipped(
                    Cause.NOT_ARCHIVED, f"it redirects to {shown(capture.location)}", capture.status
                )
            # Where many forms lead to one address, each one's reply is the capture that follows it.
            capture = next((later for later in targets if later.number > capture.number), targets[0])
        else:
            return ENDLESS_REDIRECTS
        if not 200 <= capture.status < 300:
            return unsuccessful(capture.status)
        if capture.is_elsewhere:
            return failed("its body is in an earlier archive; give that one first", capture.status)
        if capture.record is None:
            return skipped(Cause.NO_STRUCTURE, status=capture.status)
        return Outcome("local", capture.status, content=capture.record, size=capture.size)

    def _index(self, path: str) -> Iterator[tuple[str, str | None]]:
        end = 0
        with _records(path, 0, SourceError) as records:
            for record in records:
                offset = records.get_record_offset()
                declared = record.rec_headers.get_header("Content-Length")
                if not declared or getattr(record.raw_stream, "limit", True) or records.err_count:
                    break
                end = offset + records.get_record_length()
                url = canonical(record.rec_headers.get_header("WARC-Target-URI") or "")
                if url and is_remote(url) and record.rec_type in ("response", "resource", "revisit"):
                    yield from self._note(record, Record(path, offset, url))
            # warcio takes a record that breaks off for the end of the archive.
            records.fh.seek(end)
            if records.fh.read(1024).strip():
                raise SourceError(f"{path} is cut off or damaged after byte {end:,}")

    def _note(self, record: Any, place: Record) -> Iterator[tuple[str, str | None]]:
        headers = record.http_headers or record.rec_headers
        code = record.http_headers.get_statuscode() if record.http_headers else "200"
        if not code.isdecimal() or code == "304":
            return
        status = int(code)
        location = headers.get_header("Location") if status in REDIRECTS else None
        has_body = 200 <= status < 300 and not record.rec_headers.get_header(BODY_LEFT_OUT)
        self._count += 1
        capture = _Capture(
            self._count,
            status,
            place if has_body else None,
            record.length,
            location and canonical(location, place.url),
            record.rec_headers.get_header("WARC-Payload-Digest"),
        )
        if has_body and record.rec_type == "revisit":
            original = self._bodies.get(capture.digest or "")
            if original and original.record:
                capture = capture._replace(record=original.record._replace(url=place.url), size=original.size)
            elif place.url in self._captures:
                return
            else:
                capture = capture._replace(is_elsewhere=True)
        elif has_body and capture.digest:
            self._bodies[capture.digest] = capture
        captures = self._captures.get(place.url) or []
        # A later success puts right an earlier failure, such as a 503 or a redirect to the login page.
        bodies = [earlier for earlier in captures if earlier.record]
        captures.insert(0 if has_body and not bodies else len(captures), capture)
        self._captures[place.url] = captures
        if has_body and not any(capture.digest and earlier.digest == capture.digest for earlier in bodies):
            address = f"{place.url}#{len(captures)}" if bodies else place.url
            yield address, declared_kind(headers.get_header("Content-Type", ""), place.url)


@contextmanager
def _records(path: str, offset: int, error_class: type[HtmlqlError]) -> Iterator[Any]:
    try:
        with open(path, "rb") as file:
            file.seek(offset)
            yield WARCIterator(file)
    except HtmlqlError:
        raise
    except OSError as error:
        raise error_class(f"cannot read {path}: {error.strerror or error}") from None
    except Exception as error:
        # warcio has no one class for what a damaged file raises.
        detail = "it is not a WARC file, or it is damaged"
        if "non-chunked" in str(error):
            detail = "it is compressed as a whole; unpack it, or run `warcio recompress`"
        raise error_class(f"cannot read {path}: {detail}") from None
