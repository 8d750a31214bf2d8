"""Pages that the caller already has."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterable
from typing import Any, TypeAlias, cast

from htmlql.facts.diagnostics import Code, Diagnostic
from htmlql.facts.errors import UsageError
from htmlql.facts.model.objects import Attributed, Link, List
from htmlql.facts.reading.document import Document
from htmlql.web.addresses import is_url


class Page:
    """A source made of text, bytes, a BeautifulSoup, a response (of requests, httpx or Scrapy) or data."""

    def __init__(self, html: Any, url: str | None = None) -> None:
        if isinstance(html, str) and _is_an_address(html):
            raise UsageError(f"{html} is an address, not markup: give it as a source, or to Session.read")
        if isinstance(html, str | bytes | bytearray):
            document = Document(html if isinstance(html, str) else bytes(html), url)
        elif _is_a(html, "bs4", "Tag"):
            document = Document(str(html), url, "text/html")
        elif _is_a(html, "requests", "Response") or _is_a(html, "httpx", "Response"):
            document = Document(html.content, url or _url_of(html), html.headers.get("Content-Type", ""))
            document = _with_status(document, html.status_code)
        elif _is_a(html, "scrapy.http", "Response"):
            document = _with_status(_from_scrapy(html, url or html.url), html.status)
        elif isinstance(html, List | Attributed | Link | dict | list | tuple):
            from htmlql.facts.reading.formats.json_data import from_python

            document = Document(b"", url, converted=(from_python(html),))
        else:
            raise UsageError(
                f"a page is text, bytes, a BeautifulSoup, a response or data, not {type(html).__name__}"
            )
        self.url = document.url
        self._document = document

    def __repr__(self) -> str:
        return f"<Page {self.url or 'with no address'}>"


Source: TypeAlias = "str | os.PathLike[str] | Page | Any"
"""A path, glob, URL or `Page`; a BeautifulSoup or a response; or a list of these."""


def _is_an_address(text: str) -> bool:
    is_one_word = len(text) < 2000 and "<" not in text and len(text.split()) == 1
    return is_one_word and (is_url(text) or (text.endswith((".html", ".htm")) and os.path.isfile(text)))


def _url_of(response: Any) -> str | None:
    try:
        return str(response.url) if response.url else None
    except RuntimeError:
        return None  # An httpx response that was made by hand has no request.


def _with_status(document: Document, status: int | None) -> Document:
    if not status or status < 400:
        return document
    warning = Diagnostic(Code.DATA_BROKEN, f"the response is a server's error page (HTTP {status})")
    return document._replace(warnings=(warning,))


def _from_scrapy(response: Any, url: str) -> Document:
    """Takes the text as Scrapy decoded it, since a middleware may set an encoding that no header names."""
    content_type = (response.headers.get("Content-Type") or b"").decode("latin-1")
    if not content_type and _is_a(response, "scrapy.http", "HtmlResponse"):
        content_type = "text/html"
    is_text = _is_a(response, "scrapy.http", "TextResponse")
    return Document(response.text if is_text else response.body, url, content_type)


def _is_a(value: object, module: str, name: str) -> bool:
    """`isinstance` without importing the module, which any caller with such a value has imported."""
    return module in sys.modules and isinstance(value, getattr(sys.modules[module], name))


def held_document(source: Source) -> Document | None:
    """None for a path, a URL or several sources."""
    if isinstance(source, Page):
        return source._document
    # By exact type, since a `List` is a tuple too, but one page. An open file is an iterator, but no list.
    are_several = type(source) in (list, tuple) or (
        hasattr(source, "__next__") and not hasattr(source, "read")
    )
    return None if are_several or isinstance(source, str | os.PathLike) else Page(source)._document


def documents_of(sources: Iterable[Source]) -> list[str | os.PathLike[str] | Document]:
    found: list[str | os.PathLike[str] | Document] = []
    for source in sources:
        if isinstance(source, str) and source.lstrip().startswith("<") and not os.path.exists(source):
            raise UsageError("a text source is a path or a URL; for markup, pass htmlql.Page(text)")
        if isinstance(source, str | os.PathLike):
            found.append(source)
        elif document := held_document(source):
            found.append(document)
        else:
            found += documents_of(cast("Iterable[Source]", source))
    return found
