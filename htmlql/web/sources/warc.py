"""WARC archives as sources. A link leads to another record."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, MutableMapping
from typing import Any

from htmlql.facts.errors import SourceError
from htmlql.facts.reading.formats.kinds import declared_kind
from htmlql.facts.tuples import NamedTuple
from htmlql.web.addresses import canonical, is_remote, origin_of, shown
from htmlql.web.messages import Response
from htmlql.web.outcome import (
    ENDLESS_REDIRECTS,
    MAX_REDIRECTS,
    Cause,
    Outcome,
    failed,
    is_transient,
    skipped,
    unsuccessful,
)
from htmlql.web.sources.warc_records import Record, body_size, head_of, missing_part, records_in

BODY_LEFT_OUT = "Htmlql-Body-Left-Out"
"""Marks our own record of a reply whose body was not downloaded."""
REACHED_VIA = "Htmlql-Reached-Via"
"""On our own record of a reply that may depend on a redirect before it: that redirect's URL."""


class _Capture(NamedTuple):
    number: int
    status: int
    record: Record | None = None
    size: int = 0
    location: str | None = None
    digest: str | None = None
    via: str | None = None
    is_whole: bool = True
    is_elsewhere: bool = False
    """A revisit of a body that only an archive that we were not given holds."""


class Archives:
    def __init__(self, mapping: Callable[[], MutableMapping[str, Any]] = dict) -> None:
        """`mapping` makes the indexes, which may live on disk: a value that changes is stored again."""
        self._captures: MutableMapping[str, list[_Capture]] = mapping()
        self._count = 0
        self._bodies: MutableMapping[str, _Capture] = mapping()
        self.listed: dict[str, list[str]] = {}
        self.turned_away: dict[str, int] = {}
        """The URLs whose only records are passing errors, such as 503 or 429, each with its status."""

    def add(self, path: str, held: bytes | None = None) -> list[str]:
        """`held` is the archive itself, if it came as a stream. Then `path` only names it."""
        if path not in self.listed:
            self.listed[path] = list(self.pages(path, held))
        return self.listed[path]

    def as_they_come(self, paths: Iterable[str]) -> Iterator[str]:
        """Each page as soon as it is indexed. Those cut off come last, as a later record may be whole."""
        cut_off = []
        for address in (address for path in paths for address in self.pages(path)):
            if self._captures[address.partition("#")[0]][0].is_whole:
                yield address
            else:
                cut_off.append(address)
        yield from cut_off

    def pages(self, path: str, held: bytes | None = None) -> Iterator[str]:
        """Indexes an archive. Yields its HTML pages, or if it has none, its other readable records."""
        has_html = False
        others: list[str | None] = []
        for url, address, kind in self._index(path, held):
            if kind == "html":
                has_html, others = True, []
                yield from filter(None, [address])
            elif not has_html and kind != "opaque" and url != f"{origin_of(url)}/robots.txt":
                others.append(address)
        if not has_html and not others:
            raise SourceError(f"{path} holds no pages")
        yield from filter(None, others)

    def outcome(self, address: str, *, with_headers: bool = False) -> Outcome | None:
        """None if no archive has the address."""
        url, _, number = address.partition("#")
        if url not in self._captures:
            return None
        capture = self._captures[url][int(number or 1) - 1]
        passed = {url}
        for _ in range(MAX_REDIRECTS):
            if capture.location is None:
                break
            targets = self._captures.get(capture.location)
            if not targets:
                return skipped(
                    Cause.NOT_ARCHIVED, f"it redirects to {shown(capture.location)}", capture.status
                )
            # Where many forms lead to one address, each one's reply is the capture that follows it.
            later = [target for target in targets if target.number > capture.number]
            own = [target for target in later if target.via in passed]
            passed.add(capture.location)
            capture = (own or later or targets)[0]
        else:
            return ENDLESS_REDIRECTS
        if not 200 <= capture.status < 300:
            return unsuccessful(capture.status)
        if capture.is_elsewhere:
            return failed("its body is in an earlier archive; give that one first", capture.status)
        if capture.record is None:
            return skipped(Cause.NO_STRUCTURE, status=capture.status)
        headers = capture.record.headers() if with_headers else {}
        return Outcome("local", capture.status, content=capture.record, size=capture.size, headers=headers)

    def _index(self, path: str, held: bytes | None) -> Iterator[tuple[str, str | None, str | None]]:
        """Each body's URL, address and kind. One that repeats or mends an earlier body has no address."""
        end = 0
        with records_in(path, held, 0, SourceError) as records:
            for record in records:
                url = canonical(record.rec_headers.get_header("WARC-Target-URI") or "")
                is_reply = url and is_remote(url) and record.rec_type in ("response", "resource", "revisit")
                head = head_of(record) if is_reply else None
                size = body_size(record)
                offset = records.get_record_offset()  # This reads to the record's end.
                declared = record.rec_headers.get_header("Content-Length")
                if not declared or getattr(record.raw_stream, "limit", True) or records.err_count:
                    break
                end = offset + records.get_record_length()
                if url and head and head.status not in (0, 304):
                    place = (
                        Record(path, offset, url) if held is None else Record(path, 0, url, held[offset:end])
                    )
                    capture = self._capture(record, head, place, size)
                    if not is_transient(head.status):
                        self.turned_away.pop(url, None)
                    elif url not in self._captures:
                        self.turned_away[url] = head.status
                    address = self._note(url, capture) if capture else None
                    if not capture or capture.record:
                        yield url, address, declared_kind(head.content_type, url)
            # warcio stops without an error at a record that breaks off.
            records.fh.seek(end)
            if records.fh.read(1024).strip():
                raise SourceError(f"{path} is cut off or damaged after byte {end:,}")

    def _capture(self, record: Any, head: Response, place: Record, size: int) -> _Capture | None:
        """None for a revisit that adds nothing."""
        self._count += 1
        mark = record.rec_headers.get_header
        capture = _Capture(self._count, head.status, via=mark(REACHED_VIA))
        if head.redirects_from(place.url):
            return capture._replace(location=canonical(head.location, place.url))
        if not 200 <= head.status < 300 or mark(BODY_LEFT_OUT):
            return capture
        digest = mark("WARC-Payload-Digest")
        capture = capture._replace(record=place, size=size, digest=digest)
        if record.rec_type != "revisit":
            capture = capture._replace(is_whole=not missing_part(record, head, size))
            if digest:
                self._bodies[digest] = capture
            return capture
        original = self._bodies.get(digest or "")
        if original and original.record:
            return original._replace(number=self._count, record=original.record._replace(url=place.url))
        return None if place.url in self._captures else capture._replace(is_elsewhere=True)

    def _note(self, url: str, capture: _Capture) -> str | None:
        """Files the capture under its URL. Returns its address, if it is a page of its own."""
        captures = self._captures.get(url) or []
        bodies = [earlier for earlier in captures if earlier.record]
        # A later success puts right an earlier failure: a 503, a redirect to the login page, or half a body.
        mends = capture.is_whole and not any(earlier.is_whole for earlier in bodies)
        captures.insert(0 if capture.record and (mends or not bodies) else len(captures), capture)
        self._captures[url] = captures
        if not capture.record or not bodies:
            return url if capture.record else None
        is_known = capture.digest and any(earlier.digest == capture.digest for earlier in bodies)
        return None if mends or is_known or capture.status == 206 else f"{url}#{len(captures)}"
