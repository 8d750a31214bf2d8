"""A document's bytes to text, and its text to markup or an object."""

from __future__ import annotations

from contextlib import suppress
from typing import TYPE_CHECKING
from unicodedata import normalize

from htmlql.facts.diagnostics import Code, Diagnostic
from htmlql.facts.errors import PageError, QueryError
from htmlql.facts.limits import Limits
from htmlql.facts.model.objects import Attributed, List, Object
from htmlql.facts.reading.document import Document, ReadSettings
from htmlql.facts.reading.formats.decoding import Decoded, decoded, has_lost_letters, is_guessed_data
from htmlql.facts.reading.formats.decoding import check_encoding as check_encoding
from htmlql.facts.reading.formats.endings import stops_short
from htmlql.facts.reading.formats.kinds import Kind, declared_kind, is_script, is_xhtml, likely_kinds
from htmlql.facts.reading.formats.plain_text import from_lines, unfenced, unix_lines
from htmlql.facts.reading.html.utf8_pages import sound_utf8_page

if TYPE_CHECKING:
    from htmlql.facts.reading.html.markup import Markup

_GZIP = b"\x1f\x8b"
_OLD_OFFICE = b"\xd0\xcf\x11\xe0"
_PICTURES = (b"\x89PNG", b"GIF87a", b"GIF89a", b"\xff\xd8\xff")
_BINARY_SIGNATURES = (b"%PDF-", b"PK\x03\x04", _GZIP, _OLD_OFFICE, *_PICTURES)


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
    if source := sound_utf8_page(document, kind, settings):
        from htmlql.facts.reading.html.markup import Markup

        return Markup(source, document.url, settings)
    content = decoded(document, kind, settings.encoding)
    _refuse_binary(content.text[:1024], kind)
    *guesses, last = likely_kinds(content.text, kind, document.url)

    def read_as(guess: Kind) -> Markup | Object:
        noticed: list[Diagnostic] = []
        page = _read_as(guess, content, document, settings, noticed)
        if has_lost_letters(document.body, content.text, guess):
            message = f"bytes that are not {content.encoding} were read as \ufffd (--encoding names another)"
            noticed.append(Diagnostic(Code.DATA_BROKEN, message))
        elif not settings.encoding and is_guessed_data(content, document, guess):
            message = f"it is not UTF-8, and was guessed to be {content.encoding} (--encoding names it)"
            noticed.append(Diagnostic(Code.DATA_BROKEN, message))
        if guess == "html" and isinstance(document.body, bytes) and stops_short(content.text):
            message = "the page stops in the middle, as a download that broke off does"
            noticed.append(Diagnostic(Code.PAGE_CUT, message, hint="whatever followed is missing"))
        if warnings is not None:
            warnings.extend(noticed)
        return page

    for guess in guesses:
        with suppress(PageError):
            return read_as(guess)
    try:
        return read_as(last)
    except PageError:
        if is_script(document.content_type) and not content.text.lstrip().startswith(('{"', "[{")):
            raise NoStructure from None
        raise


def decode(document: Document, settings: ReadSettings) -> tuple[str, str]:
    """The text, and the encoding that it was read in. Raises `PageError`."""
    kind = declared_kind(document.content_type, document.url)
    return decoded(_unpacked(document, settings.limits), kind, settings.encoding)


def decode_text(body: bytes) -> str:
    """A file that a person wrote, such as a query, in whatever way their editor saved it."""
    return unfenced(unix_lines(decoded(Document(body), "text").text))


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


def _refuse_binary(start: str, kind: Kind | None) -> None:
    zeros = start.count("\0")
    if zeros > 2 and kind is None and not start.lstrip("\0 \r\n").startswith("<"):
        raise NoStructure
    if zeros > 2 and zeros * 4 > len(start):
        raise PageError("it is full of zero bytes: if it is text, name its encoding, as in --encoding utf-16")


def _read_as(
    kind: Kind, content: Decoded, document: Document, settings: ReadSettings, warnings: list[Diagnostic]
) -> Markup | Object:
    text = content.text
    # Each format is imported when it is met, which keeps the start of a run short.
    if kind == "html":
        from htmlql.facts.reading.html.markup import Markup

        if is_xhtml(text, document.content_type, document.url):
            from htmlql.facts.reading.html.xhtml import with_tags_closed

            return Markup(with_tags_closed(text), document.url, settings, content.encoding)
        return Markup(text, document.url, settings, content.encoding)
    if kind in ("json", "jsonl"):
        from htmlql.facts.reading.formats.json_data import from_json, from_json_lines

        return (from_json if kind == "json" else from_json_lines)(text, settings.limits)
    if kind in ("csv", "tsv"):
        from htmlql.facts.reading.formats.csv_data import from_csv

        return from_csv(text, "," if kind == "csv" else "\t", settings.limits, warnings)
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
