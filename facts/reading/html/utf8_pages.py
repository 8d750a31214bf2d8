"""Recognising a sound HTML page in UTF-8, as most are, without the cost of decoding it."""

from __future__ import annotations

import re

from htmlql.facts.reading.document import Document, ReadSettings
from htmlql.facts.reading.formats.decoding import encoding_of, is_utf8
from htmlql.facts.reading.formats.kinds import Kind, is_xhtml

_starts_as_html = re.compile(
    rb"(?i)(?:\s++|<!--(?:[^-]++|-(?!->))*+-->)*+<(?:!doctype\s+html|html)[\s>]"
).match
_START = 4096
"""A format is told by this many characters, of up to four bytes each."""


def sound_utf8_page(document: Document, kind: Kind | None, settings: ReadSettings) -> bytes | None:
    """The body, if decoding it would show HTML that needs no mending and no warning."""
    body = document.body
    if isinstance(body, str) or kind not in (None, "html") or settings.encoding:
        return None
    if not _starts_as_html(body, 0, _START) or body.find(0, 0, _START) >= 0 or body.rfind(b"</html>") < 0:
        return None
    if _may_be_xhtml(body, document) or not is_utf8(body):
        return None
    return body if encoding_of(body, document, kind) == "utf-8" else None


def _may_be_xhtml(body: bytes, document: Document) -> bool:
    start = first if (first := body[:_START]).isascii() else body[: 4 * _START]
    has_empty_script = b"www.w3.org/1999/xhtml" in start and re.search(rb"<script\b[^<>]*/>", start)
    return bool(has_empty_script) or is_xhtml("", document.content_type, document.url)
