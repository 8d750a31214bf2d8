"""One record of a WARC archive: where it is, and its body as the server meant it."""

from __future__ import annotations

import io
import re
from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import Any

from warcio.archiveiterator import WARCIterator
from warcio.statusandheaders import StatusAndHeadersParser

from htmlql.facts.errors import HtmlqlError, PageError
from htmlql.facts.limits import Limits
from htmlql.facts.reading.document import Document
from htmlql.facts.tuples import NamedTuple
from htmlql.web.compression import CUT_OFF, compressions_in, decompressed
from htmlql.web.messages import Response
from htmlql.web.outcome import too_large

_CHUNK_HEAD = re.compile(rb"([0-9a-fA-F]{1,15})[ \t]*(?:;[^\r\n]*)?\r?\n").match
_CONTROL = re.compile(rb"[\0-\x08\x0e-\x1a]").search
_CHUNK_END = re.compile(rb"\r?\n").match


class Record(NamedTuple):
    path: str
    offset: int
    url: str
    held: bytes | None = None
    """The record itself, if its archive is a stream and not a file."""

    def load(self, limits: Limits) -> Document:
        with records_in(self.path, self.held, self.offset, PageError) as records:
            record = next(records)
            head = head_of(record)
            size = body_size(record)
            if problem := missing_part(record, head, size):
                raise PageError(problem)
            body = record.raw_stream.read(limits.max_bytes + 1)
        if len(body) <= limits.max_bytes:
            body = _decoded(body, head.headers, limits.max_bytes)
        if len(body) > limits.max_bytes:
            raise PageError(str(too_large(limits.max_bytes)))
        return Document(body, self.url, head.content_type)

    def headers(self) -> dict[str, str]:
        with records_in(self.path, self.held, self.offset, PageError) as records:
            return head_of(next(records)).headers


@contextmanager
def records_in(path: str, held: bytes | None, offset: int, error_class: type[HtmlqlError]) -> Iterator[Any]:
    try:
        with open(path, "rb") if held is None else io.BytesIO(held) as file:
            file.seek(offset)
            records = WARCIterator(file)
            # It and its generator refer to each other, which would keep 30 kB of zlib's for each record read.
            with closing(records.the_iter):
                yield records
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


def head_of(record: Any) -> Response:
    """Reads up to the body, past any `100 Continue`. The status is 0 if the record has no valid one."""
    http = record.http_headers
    if not http:
        return Response(200, {"content-type": record.rec_headers.get_header("Content-Type", "")}, None)
    while re.fullmatch(r"1\d\d", http.get_statuscode()) and body_size(record):
        http = StatusAndHeadersParser([], verify=False).parse(record.raw_stream)
    code = http.get_statuscode()
    # The first of a repeated header counts. `Response` holds values as http.client reads them, in Latin-1.
    headers = {name.lower(): value.encode().decode("latin-1") for name, value in reversed(http.headers)}
    return Response(int(code) if code.isdecimal() else 0, headers, None)


def body_size(record: Any) -> int:
    return int(getattr(record.raw_stream, "limit", 0))


def missing_part(record: Any, head: Response, size: int) -> str | None:
    """Why a body of this size is not the whole page, as far as the headers tell."""
    if reason := record.rec_headers.get_header("WARC-Truncated"):
        return f"the archive holds only its start (WARC-Truncated: {reason})"
    if record.rec_headers.get_header("WARC-Segment-Number"):
        return "the archive holds it in segments, which cannot be read"
    if head.status == 206:
        whole = re.fullmatch(r"bytes 0-(\d{1,15})/(\d{1,15})", head.headers.get("content-range", ""))
        if not whole or int(whole[1]) + 1 != int(whole[2]):
            return "the archive holds only a part of it (HTTP 206)"
    declared = head.headers.get("content-length", "")
    # Chunks and compression mark their own ends, and a crawler may have undone them but kept this header.
    is_plain = not _is_chunked(head.headers) and not compressions_in(head.headers.get("content-encoding", ""))
    if is_plain and re.fullmatch("[0-9]{1,15}", declared) and size < int(declared):
        return f"the archive holds only {size:,} of its {int(declared):,} bytes"
    return None


def _is_chunked(headers: dict[str, str]) -> bool:
    return "chunked" in headers.get("transfer-encoding", "").lower()


def _decoded(body: bytes, headers: dict[str, str], most: int) -> bytes:
    """Some crawlers store a body decoded, under the headers that say that it is not."""
    if _is_chunked(headers) and _CHUNK_HEAD(body):
        body = _without_chunks(body)
    codings = f"{headers.get('content-encoding', '')},{headers.get('transfer-encoding', '')}"
    try:
        return decompressed(body, codings, most)
    except PageError:
        if _looks_like_text(body) or (not body and headers.get("content-length") == "0"):
            return body
        raise


def _looks_like_text(body: bytes) -> bool:
    """Compressed bytes soon have a control character, or in a short body, one that is no UTF-8."""
    start = body[:1024]
    if len(start) < 256:
        return len(start) > 8 and "\ufffd" not in start.decode(errors="replace") and not _CONTROL(start)
    return not _CONTROL(start)


def _without_chunks(body: bytes) -> bytes:
    parts: list[bytes] = []
    place = 0
    while head := _CHUNK_HEAD(body, place):
        size = int(head[1], 16)
        if not size:
            return b"".join(parts)
        parts.append(body[head.end() : head.end() + size])
        if not (end := _CHUNK_END(body, head.end() + size)):
            break
        place = end.end()
    raise PageError(CUT_OFF)
