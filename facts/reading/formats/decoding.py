"""A document's bytes to text. frostwork finds the encoding, as a browser would."""

from __future__ import annotations

import codecs
import re

from frostwork.encoding import codec_name, declared_encoding, decode, detect_encoding

from htmlql.facts.errors import UsageError
from htmlql.facts.reading.document import Document
from htmlql.facts.reading.formats.kinds import Kind
from htmlql.facts.tuples import NamedTuple

_CHARSET = re.compile(r"""(?i);\s*charset\s*=\s*["']?([\w:.-]+)""")
_MARKUP = (None, "html", "xml")
"""The kinds of document that may declare their own encoding. Other data can only quote a `meta` tag."""
_PIECE = 4096
# In windows-1252, anything but € £ ¥ ° ½ and their like, standing alone or by a figure.
_NOT_A_WESTERN_SIGN = (
    rb"[\x80-\xff](?:(?<![\x80\xa0\xa3\xa5\xa9\xae\xb0\xb1\xbc-\xbe\x96\x97])"
    rb"|(?<=[A-Za-z\x80-\xff].)|(?<!\xb0)(?=[A-Za-z])|(?=[\x80-\xff]))"
)
_UNSEEN_MARKUP = r"(?is)<(script|style)\b.*?(?:</\1|\Z)|<!--.*?(?:-->|\Z)|<[^<>]*>"


class Decoded(NamedTuple):
    text: str
    encoding: str


def decoded(document: Document, kind: Kind | None, chosen: str | None = None) -> Decoded:
    """The text, in the user's `chosen` encoding if there is one."""
    body = document.body
    if isinstance(body, str):
        return Decoded(body.removeprefix("\ufeff"), "utf-8")
    if chosen:
        check_encoding(chosen)
        # To a browser, plain UTF-16 is little-endian whatever its byte order mark says.
        is_big_endian = chosen.lower() in ("utf-16", "utf16") and body.startswith(codecs.BOM_UTF16_BE)
        encoding = "utf-16-be" if is_big_endian else chosen
    else:
        encoding = encoding_of(body, document, kind)
    return Decoded(_to_text(body, encoding).removeprefix("\ufeff"), encoding)


def encoding_of(body: bytes, document: Document, kind: Kind | None) -> str:
    stated = _header_encoding(document)
    # frostwork 0.2.2 panics on a page that stops right after `<meta`.
    closed = body + b">" if body[-5:].lower() == b"<meta" else body
    encoding = codec_name(detect_encoding(closed, stated, url=document.url)) or "utf-8"
    if encoding == "utf-8" or stated or (kind in _MARKUP and body.isascii()):
        return encoding
    # A script that saves a page in UTF-8 leaves its `meta` tag as it was.
    if is_utf8(body):
        return "utf-8"
    # A guess goes by letters. With none to go by, it turns `£5` into `Ł5`.
    has_only_signs = not (
        body.isascii() or encoding.startswith("utf") or re.search(_NOT_A_WESTERN_SIGN, body)
    )
    return "cp1252" if has_only_signs and not declared_encoding(closed + b" >") else encoding


def is_utf8(body: bytes) -> bool:
    """Checks in pieces, since most pieces are ASCII, which decodes many times faster than other text."""
    at, view = 0, memoryview(body)
    try:
        while at < len(body):
            at += codecs.utf_8_decode(view[at : at + _PIECE], "strict", at + _PIECE >= len(body))[1]
    except UnicodeDecodeError:
        return False
    return True


def check_encoding(name: str) -> None:
    """Raises `UsageError` unless documents can be read in this encoding."""
    try:
        _to_text(b"a", name)
    except (LookupError, ValueError, TypeError):
        raise UsageError(f"unknown encoding {name!r}: use a name such as utf-8 or windows-1252") from None


def has_lost_letters(body: bytes | str, text: str, kind: Kind) -> bool:
    """Whether bytes did not fit the encoding. A page may have a few strays, or some that nobody sees."""
    if "\ufffd" not in text or isinstance(body, str) or "\ufffd".encode() in body:
        return False
    if kind != "html":
        return True
    seen = re.sub(_UNSEEN_MARKUP, "", text)
    return 2 * seen.count("\ufffd") > len(seen) - len(seen.encode("ascii", "ignore"))


def is_guessed_data(content: Decoded, document: Document, kind: Kind) -> bool:
    """Whether a data file's letters rest on a guess."""
    is_certain = content.encoding.startswith("utf") or content.text.isascii() or _header_encoding(document)
    return kind not in _MARKUP and not is_certain


def _header_encoding(document: Document) -> str | None:
    found = _CHARSET.search(document.content_type)
    return codec_name(found[1]) if found else None


def _to_text(body: bytes, encoding: str) -> str:
    """`--encoding` may also name a codec that only Python has, such as cp850."""
    return decode(body, encoding) if codec_name(encoding) else body.decode(encoding, "replace")
