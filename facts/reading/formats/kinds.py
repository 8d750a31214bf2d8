"""Which format a document has: by its media type, else its extension, else its first characters."""

from __future__ import annotations

import re
from typing import Literal, TypeAlias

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
            webp whl woff woff2 xls xlsx xz zip zst""",
    }
)


def extensions(*kinds: Kind) -> tuple[str, ...]:
    """With their dots."""
    return tuple(f".{name}" for name, kind in _EXTENSIONS.items() if kind in kinds)


MARKUP_EXTENSIONS = extensions("html", "xml")
DATA_EXTENSIONS = (*extensions("json", "jsonl", "csv", "tsv", "cm"), ".txt")
"""Of the formats that htmlql writes as well as reads."""

_SUBTYPES = _table(
    {
        "html": "html xhtml+xml",
        "json": "json x-json",
        "jsonl": "jsonl jsonlines x-jsonlines ndjson x-ndjson",
        "csv": "csv x-csv comma-separated-values",
        "tsv": "tab-separated-values",
        "xml": "xml",
        "opaque": "css javascript x-javascript pdf",
    }
)
# Servers send these when they do not know either.
_VAGUE_SUBTYPES = {"", "octet-stream", "gzip", "x-gzip", "download", "force-download", "unknown"}

_XML_START = r"\s*(?:<\?xml\s|<(?:urlset|sitemapindex|rss|feed)[\s>])"
_HTML_ROOT = r"(?is)(?:\s|<\?[^>]*>|<!--.*?-->)*+<(?:!doctype\s+html|html|head|body|div|p|table)[\s>]"
# Prose has angle brackets too, around e-mail addresses and placeholders.
_TAG = (
    r"(?i)</\w+>|<!(?:--|doctype)|<\w++\s++[\w-]++="
    r"|<(?:[abip]|[bh]r|d[dlt]|h\d|[ou]l|li|t[dhr]|div|table|html|body) ?/?>"
)
_JSON_START = r'[\s\[]*\{\s*"(?:[^"\\]|\\.)*"\s*:'
_CM_START = r'\s*(?:#\s*htmlql objects|"[^"\n]*"\s*:\s*\{)'


def declared_kind(content_type: str, url: str | None) -> Kind | None:
    """`None` where only the body can tell."""
    family, _, subtype = content_type.partition(";")[0].partition(",")[0].strip().lower().partition("/")
    if family in ("image", "audio", "video", "font"):
        return "opaque"
    if kind := _SUBTYPES.get(subtype) or _SUBTYPES.get(subtype.rpartition("+")[2]):
        return kind
    name = (url or "").partition("#")[0].partition("?")[0].rpartition("/")[2].lower().removesuffix(".gz")
    by_name = _EXTENSIONS.get(name.rpartition(".")[2]) if "." in name else None
    if by_name or subtype in _VAGUE_SUBTYPES:
        return by_name
    return "text" if family == "text" else "opaque"


def is_html_root(text: str) -> bool:
    return bool(re.match(_HTML_ROOT, text[:4096]))


def likely_kinds(text: str) -> list[Kind]:
    """The formats to try on a text that declares none. The last one is final."""
    start = text[:4096].lstrip()
    if start.startswith("<"):
        return ["xml"] if re.match(_XML_START, start) and not is_html_root(start) else ["html"]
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
