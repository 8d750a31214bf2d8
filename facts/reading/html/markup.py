"""A parsed page, and the ways to read it."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cached_property
from itertools import chain, count, islice
from operator import attrgetter
from typing import Any, cast

from htmlql.facts.errors import PageError, UsageError
from htmlql.facts.model.objects import List, Object
from htmlql.facts.model.urls import resolve
from htmlql.facts.reading.document import Focus, PartialTable, ReadSettings
from htmlql.facts.reading.html.controls import Controls
from htmlql.facts.reading.html.convert import element_object, only_text, page_object
from htmlql.facts.reading.html.element import TEXT, Element
from htmlql.facts.reading.html.focus import focused_object
from htmlql.facts.reading.html.lexbor import lexbor_tree
from htmlql.facts.reading.html.nesting import check_depth, check_nesting, may_stall_lexbor
from htmlql.facts.reading.html.noscript import with_body_opened
from htmlql.facts.reading.html.reader import Reader
from htmlql.facts.reading.html.selectors import matches
from htmlql.facts.reading.html.tags import descendants

TOO_RECURSIVE = "tables, links or definitions are nested too deeply to be read"
_REFRESH = r"""(?is)\s*(?:0+|0*\.[\d.]*)\s*[;,\s]\s*(?:url\s*=\s*)?(?:"([^"]*)|'([^']*)|(.*))"""
_SPREADSHEET_SIGNS = ("office:excel", "Excel.Sheet", 'sdval="', "ritz grid-container", ".ritz .waffle")
_SPREADSHEET_SIGN_WITHIN = 3000
_RANKED_AT_ONCE = 128


class Markup:
    def __init__(
        self, text: str | bytes, url: str | None, settings: ReadSettings, encoding: str = "utf-8"
    ) -> None:
        """Bytes must be valid UTF-8. `encoding` is the one that the page came in."""
        self._source = with_body_opened(text.encode("utf-8", "ignore") if isinstance(text, str) else text)
        self.url = url
        self.encoding = encoding
        self.settings = settings
        self.limits = settings.limits
        self.partial_tables: list[PartialTable] = []
        self._controls: dict[int | None, Controls] = {}
        self._ranks: dict[int, int] = {}
        if settings.parser == "lexbor":
            if may_stall_lexbor(self._source):
                check_nesting(self.text, self.limits)
            self._tree = lexbor_tree(self._source)
            self.root = cast(Element, self._tree.root)
        elif settings.parser == "html5lib":
            from htmlql.facts.reading.html import soup

            check_nesting(self.text, self.limits)
            self.root = soup.parse(self.text)
        else:
            raise UsageError(f"unknown parser {settings.parser!r}: use lexbor or html5lib")

    @cached_property
    def text(self) -> str:
        """What was parsed. Its lines have the numbers of the page's own."""
        return self._source.decode()

    @property
    def body(self) -> Element | None:
        if self.settings.parser == "lexbor":
            return cast("Element | None", self._tree.body)
        node = self.root.first_child
        while node is not None and node.tag != "body":
            node = node.next
        return node

    @cached_property
    def base(self) -> str | None:
        """The address that anchors are resolved against."""
        for element in self.tagged("base"):
            if (href := element.attributes.get("href")) is not None:
                address = resolve(self.url, href, self.encoding)
                if re.match(r"(?i)(?:https?|file|ftp):", address):
                    return address
                break
        return self.url

    @cached_property
    def is_spreadsheet(self) -> bool:
        """Whether Excel, LibreOffice Calc or Google Sheets saved the page."""
        start = self._source[: 4 * _SPREADSHEET_SIGN_WITHIN].decode("utf-8", "ignore")
        return any(map(start[:_SPREADSHEET_SIGN_WITHIN].__contains__, _SPREADSHEET_SIGNS))

    def address(self, reference: str) -> str:
        return resolve(self.base, reference, self.encoding)

    def convert(self, focus: Focus | None = None) -> List:
        """The page's object."""
        try:
            # The shortcut leans on lexbor's searches, and beside html5lib's parse it would save nothing.
            page = focused_object(self, focus) if focus and self.settings.parser == "lexbor" else None
            if page is None:
                page = page_object(Reader(self))
        except RecursionError:
            raise PageError(TOO_RECURSIVE) from None
        check_depth(page, self.limits)
        return page

    def content(self, element: Element) -> Object:
        """One element or text node, converted alone."""
        if (text := only_text(element)) is not None:
            return text
        try:
            value = element_object(Reader(self), element)
        except RecursionError:
            raise PageError(TOO_RECURSIVE) from None
        check_depth(value, self.limits)
        return value

    def select(self, element: Element | None, css: str) -> list[Element]:
        """The matches strictly inside `element`, or in the whole page, in document order."""
        if element is not None and element.tag == TEXT:
            return []
        found = matches(element or self.root, css)
        if element is not None and found and found[0].mem_id == element.mem_id:
            del found[0]
        return found

    def tagged(self, tag: str) -> list[Element]:
        if self.settings.parser == "lexbor":
            return cast("list[Element]", self._tree.tags(tag))  # In a third of a selector's time.
        return self.select(None, tag)

    def attribute(self, element: Element, name: str) -> str | None:
        attributes = {} if element.tag == TEXT else element.attributes
        if name not in attributes and (name := name.lower()) not in attributes:
            return None
        value = attributes[name] or ""
        return self.address(value) if name in ("href", "src") else value

    def jsonld(self, element: Element | None) -> list[Element]:
        return self.select(element, 'script[type*="application/ld+json" i]')

    def rank(self, element: Element) -> int:
        """A number that grows in document order."""
        key, ranks = element.mem_id, self._ranks
        # Most pages are numbered only as far as the last element that is asked for.
        while key not in ranks and (nodes := list(islice(self._unranked, _RANKED_AT_ONCE))):
            ranks.update(zip(map(attrgetter("mem_id"), nodes), count(len(ranks))))
        return ranks.get(key, 0)

    @cached_property
    def _unranked(self) -> Iterator[Element]:
        if self.settings.parser == "lexbor":
            return cast("Iterator[Element]", cast(Any, self.root).traverse(include_text=True))
        return chain([self.root], descendants(self.root, seen_only=False))

    def refresh(self) -> str | None:
        """Where an immediate `meta` refresh leads."""
        for meta in self.tagged("meta"):
            if (meta.attributes.get("http-equiv") or "").lower() != "refresh":
                continue
            # A browser that runs scripts never sees a refresh inside `noscript`.
            if meta.parent is not None and meta.parent.tag == "noscript":
                continue
            match = re.match(_REFRESH, meta.attributes.get("content") or "")
            target = match and (match[1] or match[2] or match[3] or "").strip()
            return self.address(target) if target else None
        return None

    def controls(self, form: Element | None) -> Controls:
        key = None if form is None else form.mem_id
        if key not in self._controls:
            self._controls[key] = Controls(self, form)
        return self._controls[key]

    def by_id(self, name: str) -> Element | None:
        return self._ids.get(name)

    @cached_property
    def _ids(self) -> dict[str | None, Element]:
        return {element.attributes["id"]: element for element in reversed(self.select(None, "[id]"))}
