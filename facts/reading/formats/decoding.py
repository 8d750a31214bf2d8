"""A document's bytes to text."""

from __future__ import annotations

import codecs
import re

from frostwork.encoding import autodetect_encoding, bom_encoding, codec_name, declared_encoding, decode

from htmlql.facts.errors import UsageError
from htmlql.facts.reading.document import Document
from htmlql.facts.reading.formats.kinds import Kind
from htmlql.facts.tuples import NamedTuple

_CHARSET = re.compile(r"""(?i);\s*charset\s*=\s*["']?([\w:.-]+)""")
_XML_DECLARATION = re.compile(rb"\s*(<\?xml\s[^>]*>)")
# In windows-1252, anything but € £ ¥ ° ½ and their like, standing alone or by a figure.
_NOT_A_WESTERN_SIGN = (
    rb"[\x80-\xff](?:(?<![\x80\xa0\xa3\xa5\xa9\xae\xb0\xb1\xbc-\xbe\x96\x97])"
    rb"|(?<=[A-Za-z\x80-\xff].)|(?<!\xb0)(?=[A-Za-z])|(?=[\x80-\xff]))"
)
# What the accented letters of Mac Roman and of DOS become in windows-1252.
_MISREAD_LETTER = "[\x81\x8d\x8f\x90\x9d]|[a-z][ŽŸŠ‚ƒˆ](?:[a-z,;]|$)|[A-Za-z][‡„][a-z]"
_PIECE = 4096
_UNSEEN_MARKUP = r"(?is)<(script|style)\b.*?(?:</\1|\Z)|<!--.*?(?:-->|\Z)|<[^<>]*>"


class Decoded(NamedTuple):
    text: str
    encoding: str


def decoded(document: Document, kind: Kind | None, chosen: str | None = None) -> Decoded:
    """In the `chosen` encoding, else as a browser would if it may be HTML, else as data."""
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


def is_utf8(body: bytes) -> bool:
    """In pieces, since most are ASCII, which decodes many times faster than a text with one wider letter."""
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
    except (LookupError, ValueError):
        raise UsageError(f"unknown encoding {name!r}: use a name such as utf-8 or windows-1252") from None


def has_lost_letters(body: bytes | str, text: str, kind: Kind) -> bool:
    """Whether bytes did not fit the encoding. A page may have a few strays, or some that nobody sees."""
    if "\ufffd" not in text or isinstance(body, str) or "\ufffd".encode() in body:
        return False
    if kind != "html":
        return True
    seen = re.sub(_UNSEEN_MARKUP, "", text)
    return 2 * seen.count("\ufffd") > len(seen) - len(seen.encode("ascii", "ignore"))


def has_odd_letters(content: Decoded) -> bool:
    """Whether data seems to be in one of the older encodings that are never guessed."""
    return content.encoding == "cp1252" and bool(re.search(_MISREAD_LETTER, content.text, re.MULTILINE))


def _to_text(body: bytes, encoding: str) -> str:
    return decode(body, encoding) if codec_name(encoding) else body.decode(encoding, "replace")


def _guessed(body: bytes, url: str | None) -> str:
    """A browser's guess goes by letters, so it is misled where there are none, or a few stray bytes."""
    guess: str = autodetect_encoding(body, url=url)
    if guess == "UTF-8" or body.isascii():
        return guess
    if not re.search(_NOT_A_WESTERN_SIGN, body):
        return "windows-1252"
    text = body.decode("utf-8", "replace")
    lost = text.count("\ufffd")
    return "UTF-8" if len(text) - len(text.encode("ascii", "ignore")) >= 2 * lost else guess


def encoding_of(body: bytes, document: Document, kind: Kind | None) -> str:
    if body.startswith((codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE)):
        return "utf-32"
    if mark := bom_encoding(body):
        return codec_name(mark[0]) or "utf-8"
    in_header = _CHARSET.search(document.content_type)
    stated = in_header and codec_name(in_header[1])
    if kind in (None, "html"):
        # frostwork reads past the end of a page that stops inside a tag.
        name = stated or declared_encoding(body if body.endswith(b">") else body + b" >")
        encoding = codec_name(name or _guessed(body, document.url)) or "utf-8"
        # A script that saves a page in UTF-8 leaves its `meta` tag as it was.
        is_stale = encoding != "utf-8" and not stated and not body.isascii() and is_utf8(body)
        return "utf-8" if is_stale else encoding
    # A `meta` tag that data merely quotes says nothing of the data's encoding.
    if not stated and (declaration := _XML_DECLARATION.match(body)):
        stated = declared_encoding(declaration[1])
    guessed = _guessed(body, document.url)
    # Servers and templates say Latin-1 by default, but no other text is valid UTF-8 by chance.
    is_mislabelled = guessed == "UTF-8" and codec_name(stated or "") == "cp1252" and not body.isascii()
    return codec_name(stated if stated and not is_mislabelled else guessed) or "utf-8"
