"""Which format a document has: by its media type, else its extension, else its first characters."""

from __future__ import annotations

import re
from functools import lru_cache
from typing import Literal, TypeAlias

from htmlql.facts.errors import PageError
from htmlql.facts.regexes import LazyRegex

Kind: TypeAlias = Literal["html", "json", "jsonl", "csv", "tsv", "xml", "text", "cm", "opaque"]


def _table(names: dict[Kind, str]) -> dict[str, Kind]:
    return {name: kind for kind, listed in names.items() for name in listed.split()}


_EXTENSIONS = _table(
    {
        "html": "html htm xhtml shtml",
        "json": "json jsonld geojson",
        "jsonl": "jsonl ndjson jl",
        "csv": "csv",
        "tsv": "tsv tab",
        "xml": "xml rss atom",
        "text": "txt text md rst log",
        "cm": "cm",
        "opaque": """7z avi avif bin bmp bz2 css deb dmg doc docx eot epub exe gif ico iso jar jpeg jpg js
            mov mp3 mp4 ods odt ogg otf pdf png ppt pptx ps rar rpm svg tar tgz tif tiff ttf wasm wav webm
            wacz warc webp whl woff woff2 xls xlsx xz zip zst""",
    }
)


def extensions(*kinds: Kind) -> tuple[str, ...]:
    """The file extensions of these formats, with their dots."""
    return tuple(f".{name}" for name, kind in _EXTENSIONS.items() if kind in kinds)


MARKUP_EXTENSIONS = extensions("html", "xml")
DATA_EXTENSIONS = (*extensions("json", "jsonl", "csv", "tsv", "cm"), ".txt")
"""The extensions of the formats that htmlql writes as well as reads."""

_SUBTYPES = _table(
    {
        "html": "html xhtml+xml",
        "json": "json x-json",
        "jsonl": "jsonl jsonlines x-jsonlines ndjson x-ndjson",
        "csv": "csv x-csv comma-separated-values",
        "tsv": "tab-separated-values",
        "xml": "xml",
        "opaque": "css pdf",
    }
)
# Servers send these when they do not know either.
_VAGUE_SUBTYPES = {
    "",
    "octet-stream",
    "gzip",
    "x-gzip",
    "download",
    "force-download",
    "x-download",
    "unknown",
}
# And these for whatever a spreadsheet can open: CSV and HTML as often as a workbook.
_VAGUE_SUBTYPES |= {"vnd.ms-excel", "excel", "msexcel", "x-excel", "x-msexcel"}

_PROLOG = r"(?is)(?:\s|<\?[^>]*>|<!--.*?-->)*+"
_HTML_PAGE = rf"{_PROLOG}<(?:!doctype\s+html|html)[\s>]"
_HTML_PAGE_OR_PART = rf"{_PROLOG}<(?:!doctype\s+html|html|head|meta|style|body|table)[\s>]"
_FEED = rf"{_PROLOG}<(?:urlset|sitemapindex|rss|feed|rdf:RDF)[\s>]"
_XML_DECLARATION = r"\s*<\?xml\s"
_is_html_tag = LazyRegex(
    r"(?i)a|abbr|article|aside|b|base|big|blockquote|body|[bh]r|button|caption|center|code|col|colgroup|d[dlt]"
    r"|del|div|em|figcaption|figure|font|footer|form|h[1-6]|head|header|i|iframe|img|input|ins|label|li|link"
    r"|main|meta|nav|[ou]l|option|p|pre|s|script|section|select|small|span|strong|style|su[bp]|table|tbody"
    r"|t[dhr]|tfoot|thead|time|title|u"
).fullmatch
# Prose has angle brackets too, around e-mail addresses and placeholders.
_TAG = (
    r"(?i)</\w+>|<!(?:--|doctype)|<\w++\s++[\w-]++="
    r"|<(?:[abip]|[bh]r|d[dlt]|h\d|[ou]l|li|t[dhr]|div|table|html|body) ?/?>"
)
_JSON_START = r'[\s\[]*\{\s*"(?:[^"\\]|\\.)*"\s*:'
_CM_START = r'\s*(?:#\s*htmlql objects|"[^"\n]*"\s*:\s*\{)'


def declared_kind(content_type: str, url: str | None) -> Kind | None:
    """`None` where only the body can tell."""
    if not content_type:
        return _EXTENSIONS.get(_extension(url))
    family, _, subtype = content_type.partition(";")[0].partition(",")[0].strip().lower().partition("/")
    if family in ("image", "audio", "video", "font"):
        return "opaque"
    if kind := _SUBTYPES.get(subtype) or _SUBTYPES.get(subtype.rpartition("+")[2]):
        return kind
    by_name = _EXTENSIONS.get(_extension(url))
    if is_script(content_type):
        return "json" if by_name in (None, "json") and _extension(url) != "mjs" else "opaque"
    if by_name or subtype in _VAGUE_SUBTYPES:
        return by_name
    return "text" if family == "text" else "opaque"


def is_script(content_type: str) -> bool:
    """Whether the type is JavaScript, under which older APIs send JSON."""
    return content_type.partition(";")[0].strip().lower().endswith("javascript")


@lru_cache(maxsize=16)
def _extension(url: str | None) -> str:
    name = (url or "").partition("#")[0].partition("?")[0].rpartition("/")[2].lower().removesuffix(".gz")
    return name.rpartition(".")[2] if "." in name else ""


def is_xhtml(text: str, content_type: str, url: str | None) -> bool:
    """Whether a page was written as XML, so that `<script/>` is closed."""
    is_named = "xml" in content_type.lower() or _extension(url) in ("xhtml", "xml")
    is_declared = "<?xml" in text[:256] and re.match(_XML_DECLARATION, text[:256]) is not None
    return is_named or is_declared or _ends_in_a_script(text)


def _ends_in_a_script(text: str) -> bool:
    """XHTML that was saved as `.html` says what it is only by a `<script/>` that nothing closes."""
    head = text[:4096]
    empty = "www.w3.org/1999/xhtml" in head and re.search(r"<script\b[^<>]*/>", head)
    return bool(empty) and text.count("<script") > text.count("</script")


def likely_kinds(text: str, declared: Kind | None, url: str | None) -> list[Kind]:
    """The formats to try on a text. The last one is final. Raises `PageError`."""
    start = text[:4096].lstrip()
    if declared is None:
        return _undeclared_kinds(text, start)
    if declared in ("html", "xml") and start.startswith("<"):
        return _markup_kinds(start, declared)
    if declared in ("csv", "tsv", "json", "jsonl") and re.match(_HTML_PAGE_OR_PART, start):
        raise PageError(f"it is a web page, not {declared.upper()}: perhaps an error page, or one to log in")
    # These two are servers' defaults, so JSON, CSV and XML often come under them.
    if declared in ("html", "text") and _EXTENSIONS.get(_extension(url)) != declared:
        if re.match(_JSON_START, start) or (declared == "html" and re.match(r'\[[\s\[]*["\d]', start)):
            return ["json", declared]
        if declared == "html" and "<" not in text and _undeclared_kinds(text, start) == ["csv"]:
            return ["csv", declared]
        if start.startswith("<") and _markup_kinds(start, "html")[0] == "xml":
            return ["xml", declared]
    return [declared]


def _markup_kinds(start: str, declared: Kind | None) -> list[Kind]:
    if declared != "xml" and start[:5].lower() in ("<!doc", "<html", "<head", "<meta", "<body", "<div>"):
        return ["html"]  # Most pages, without compiling a regular expression.
    if re.match(_FEED, start):
        return ["xml"]
    if re.match(_HTML_PAGE, start) or not (declared == "xml" or re.match(_XML_DECLARATION, start)):
        return ["html"]
    tags = re.findall(r"<([\w:.-]+)[\s/>]", start)
    may_be_html = declared == "html" or (tags and re.fullmatch("(?i)head|body|div|p|table", tags[0]))
    if not may_be_html:
        return ["xml"]
    return ["html"] if all(map(_is_html_tag, tags)) else ["xml", "html"]


def _undeclared_kinds(text: str, start: str) -> list[Kind]:
    if start.startswith("<"):
        return _markup_kinds(start, None)
    if re.match(_JSON_START, start):
        return ["json"]
    if re.match(_CM_START, start):
        return ["cm"]
    if start.startswith(("{", "[")):
        return ["json", "cm", "html"]
    if "\n" in start.rstrip() and not re.search(_TAG, start):
        from htmlql.facts.reading.formats.csv_data import is_table

        if not re.search(_TAG, text) and is_table(text):
            return ["csv"]
        if not re.search(r"&#?\w+;", start):
            return ["text"]
    return ["html"]
