"""Recognising a sound HTML page in UTF-8, as most are, without the cost of decoding it."""

from __future__ import annotations

import re
from codecs import utf_8_decode

from htmlql.facts.reading.document import Document, ReadSettings
from htmlql.facts.reading.formats.decoding import encoding_of
from htmlql.facts.reading.formats.kinds import Kind, is_xhtml, likely_kinds

_START = 4096
"""A format is told by this many characters."""
_CHUNK = 4096


def sound_utf8_page(document: Document, kind: Kind | None, settings: ReadSettings) -> bytes | None:
    """The body, if decoding it would show HTML that needs no mending and no warning."""
    body = document.body
    if isinstance(body, str) or kind not in (None, "html") or settings.encoding:
        return None
    first = body[:_START]
    start = (first if first.isascii() else body[: 4 * _START]).decode("utf-8", "ignore")[:_START]
    if not start.lstrip().startswith("<") or "\0" in start or body.rfind(b"</html>") < 0:
        return None
    if likely_kinds(start, kind, document.url) != ["html"] or _may_be_xhtml(start, document):
        return None
    return body if encoding_of(body, document, kind) == "utf-8" and _is_utf8(body) else None


def _may_be_xhtml(start: str, document: Document) -> bool:
    has_empty_script = "/xhtml" in start and re.search(r"<script\b[^<>]*/>", start)
    return bool(has_empty_script) or is_xhtml(start, document.content_type, document.url)


def _is_utf8(body: bytes) -> bool:
    """Most chunks are ASCII, which decodes many times faster than a text with one wider character."""
    at, view = 0, memoryview(body)
    try:
        while at < len(body):
            at += utf_8_decode(view[at : at + _CHUNK], "strict", at + _CHUNK >= len(body))[1]
    except UnicodeDecodeError:
        return False
    return True
