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
    # Letters that are valid UTF-8 outweigh a `meta` tag, so only a header could name another encoding.
    is_settled = not document.content_type and not body.isascii()
    return body if is_settled or encoding_of(body, document, kind) == "utf-8" else None


def _may_be_xhtml(body: bytes, document: Document) -> bool:
    end = _START if body[:_START].isascii() else 4 * _START
    # A search skips fastest when its last letter is rare.
    has_empty_script = body.find(b"org/1999/x", 0, end) >= 0 and re.search(rb"<script\b[^<>]*/>", body[:end])
    return bool(has_empty_script) or is_xhtml("", document.content_type, document.url)
