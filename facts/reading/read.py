"""A document's bytes to text, and its text to markup or an object."""

from __future__ import annotations

from contextlib import suppress
from typing import TYPE_CHECKING
from unicodedata import normalize

from w3lib.encoding import html_to_unicode, http_content_type_encoding, to_unicode

from htmlql.facts.diagnostics import Diagnostic
from htmlql.facts.errors import PageError, QueryError, UsageError
from htmlql.facts.limits import Limits
from htmlql.facts.model.objects import Attributed, List, Object
from htmlql.facts.reading.document import Document, ReadSettings
from htmlql.facts.reading.formats.kinds import Kind, declared_kind, is_html_root, likely_kinds
from htmlql.facts.reading.formats.plain_text import from_lines, unfenced, unix_lines

if TYPE_CHECKING:
    from htmlql.facts.reading.html.markup import Markup

_GZIP = b"\x1f\x8b"
_BINARY_SIGNATURES = (b"%PDF-", b"\x89PNG", b"GIF87a", b"GIF89a", b"\xff\xd8\xff", b"PK\x03\x04", _GZIP)


class NoStructure(PageError):  # noqa: N818
    """A document that is sound, but can only be copied."""

    def __init__(
        self, reason: str = "it is not HTML, JSON, CSV, XML or text, so it can only be copied"
    ) -> None:
        super().__init__(reason)


def has_structure(content_type: str, url: str | None) -> bool:
    """Whether the body could be read, as far as one can tell without it."""
    return declared_kind(content_type, url) != "opaque"


def read(
    document: Document, settings: ReadSettings, warnings: list[Diagnostic] | None = None
) -> Markup | Object:
    """Markup for HTML, and the object for any other format. Adds to `warnings`, and raises `PageError`."""
    if document.converted is not None:
        return document.converted[0]
    kind = declared_kind(document.content_type, document.url)
    if kind == "opaque":
        raise NoStructure
    document = _unpacked(document, settings.limits)
    if isinstance(document.body, bytes) and document.body.startswith(_BINARY_SIGNATURES):
        raise NoStructure if kind in (None, "html") else PageError(f"it is a binary file, not {kind}")
    text = _decoded(document, settings, kind)[0]
    _refuse_binary(text[:1024], kind)
    if kind is not None:
        return _read_as("html" if kind == "xml" and is_html_root(text) else kind, text, document, settings)
    *guesses, kind = likely_kinds(text)
    for guess in guesses:
        with suppress(PageError):
            return _read_as(guess, text, document, settings)
    if kind not in ("html", "xml"):
        text = _decoded(document, settings, kind)[0]
    return _read_as(kind, text, document, settings)


def decode(document: Document, settings: ReadSettings) -> tuple[str, str]:
    """The text, and the encoding that it was read in. Raises `PageError`."""
    kind = declared_kind(document.content_type, document.url)
    return _decoded(_unpacked(document, settings.limits), settings, kind)


def decode_text(body: bytes) -> str:
    """A file that a person wrote, such as a query, in whatever way their editor saved it."""
    return unfenced(unix_lines(_decoded(Document(body), ReadSettings(), "text")[0]))


def check_encoding(name: str) -> None:
    """Raises `UsageError` unless documents can be read in this encoding."""
    try:
        to_unicode(b"a", name)
    except (LookupError, ValueError):
        raise UsageError(f"unknown encoding {name!r}: use a name such as utf-8 or windows-1252") from None


def _unpacked(document: Document, limits: Limits) -> Document:
    if isinstance(document.body, bytes) and document.body.startswith(_GZIP):
        document = document._replace(body=_gunzip(document.body, limits.max_bytes))
    if len(document.body) > limits.max_bytes:
        raise PageError(f"it is larger than {limits.max_bytes} bytes (--max-bytes)")
    return document


def _gunzip(body: bytes, most: int) -> bytes:
    """Stops soon after `most` bytes."""
    import gzip
    import io
    import zlib

    unpacked = io.BytesIO()
    try:
        with gzip.GzipFile(fileobj=io.BytesIO(body)) as packed:
            while unpacked.tell() <= most and (chunk := packed.read(1 << 20)):
                unpacked.write(chunk)
    except (OSError, EOFError, zlib.error) as error:
        raise PageError(f"its gzip compression is damaged: {error}") from None
    return unpacked.getvalue()


def _decoded(document: Document, settings: ReadSettings, kind: Kind | None) -> tuple[str, str]:
    body = document.body
    if isinstance(body, str):
        return body.removeprefix("\ufeff"), "utf-8"
    if settings.encoding:
        check_encoding(settings.encoding)
        # To a browser, plain UTF-16 is little-endian whatever its byte order mark says.
        big_endian = settings.encoding.lower() in ("utf-16", "utf16") and body.startswith(b"\xfe\xff")
        encoding = "utf-16-be" if big_endian else settings.encoding
        return to_unicode(body, encoding).removeprefix("\ufeff"), encoding
    if kind not in (None, "html", "xml") and not http_content_type_encoding(document.content_type):
        # A `meta` tag that data merely quotes says nothing of the data's encoding.
        with suppress(UnicodeDecodeError):
            return body.decode("utf-8-sig"), "utf-8"
    encoding, text = html_to_unicode(document.content_type, body, url=document.url)
    return text, encoding


def _refuse_binary(start: str, kind: Kind | None) -> None:
    zeros = start.count("\0")
    if zeros > 2 and kind is None and not start.lstrip("\0 \r\n").startswith("<"):
        raise NoStructure
    if zeros > 2 and zeros * 4 > len(start):
        raise PageError("it is full of zero bytes: if it is text, name its encoding, as in --encoding utf-16")


def _read_as(kind: Kind, text: str, document: Document, settings: ReadSettings) -> Markup | Object:
    # Each format is imported when it is met, which keeps the start of a run short.
    if kind == "html":
        from htmlql.facts.reading.html.markup import Markup

        return Markup(text, document.url, settings)
    if kind in ("json", "jsonl"):
        from htmlql.facts.reading.formats.json_data import from_json, from_json_lines

        return (from_json if kind == "json" else from_json_lines)(text, settings.limits)
    if kind in ("csv", "tsv"):
        from htmlql.facts.reading.formats.csv_data import from_csv

        return from_csv(text, "," if kind == "csv" else "\t", settings.limits)
    if kind == "xml":
        from htmlql.facts.reading.formats.xml_data import from_xml

        return from_xml(text, settings.limits)
    return _from_cm(text, settings.limits) if kind == "cm" else from_lines(text)


def _from_cm(text: str, limits: Limits) -> Object:
    """Read as one page, a file of several Web objects is `{address => page, ...}`."""
    from htmlql.facts.model.notation import parse_cm

    try:
        pages = parse_cm(normalize("NFC", text), limits=limits)
    except QueryError as error:
        hint = f" ({error.hint})" if error.hint else ""
        raise PageError(f"line {error.line}, column {error.column}: {error.message}{hint}") from None
    return pages[0][1] if len(pages) == 1 else List(Attributed(url, value) for url, value in pages)
