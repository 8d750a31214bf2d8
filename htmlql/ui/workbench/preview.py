"""An inert copy of a page, as a list of nodes from which the browser builds it without parsing any markup.

Only known tags and attributes are copied, and none holds an address. The page's own style sheets and local
pictures travel inside the copy.
"""

from __future__ import annotations

import mimetypes
import re
from base64 import b64encode
from typing import Any

from htmlql.facts.errors import HtmlqlError
from htmlql.facts.model.urls import resolve
from htmlql.facts.reading.document import Document
from htmlql.facts.reading.html.element import TEXT, Element
from htmlql.facts.reading.html.markup import Markup
from htmlql.facts.reading.html.tags import descendants
from htmlql.sites.patterns.selectors import data_names
from htmlql.web.addresses import is_remote, origin_of
from htmlql.web.visit import Visit

_WORDS = {
    "tags": "a abbr address article aside b bdi bdo big blockquote body br button caption center cite code "
    "col colgroup dd del details dfn dir div dl dt em fieldset figcaption figure font footer form h1 h2 h3 "
    "h4 h5 h6 head header hgroup hr html i img input ins kbd label legend li main mark menu nav nobr ol "
    "optgroup option p pre q rp rt ruby s samp section select small span strike strong style sub summary "
    "sup table tbody td textarea tfoot th thead time tr tt u ul var wbr",
    "attributes": "align alt bgcolor border cellpadding cellspacing checked class clear color cols colspan "
    "dir face height hidden id itemprop lang media multiple nowrap open placeholder role rows rowspan "
    "selected size span start style text title type valign value width",
    "left out": "-comment base datalist meta noembed noframes noscript param script source svg template "
    "title track",
}
_TAGS, _ATTRIBUTES, _LEFT_OUT = (frozenset(words.split()) for words in _WORDS.values())
_PICTURE_BYTES = 8_000_000
_MOST_STYLE_SHEETS = 12
_IMPORT = re.compile(r"""@import\s+(?:url\()?["']?([^"'();\s]+)["']?\)?(?:\s+(?:all|screen))?\s*;""")


class Preview:
    def __init__(self, markup: Markup, visit: Visit) -> None:
        self.nodes: list[tuple[Any, ...]] = []
        """Each has its parent's number, and then its text, or its tag and attributes."""
        self.links: dict[int, str] = {}
        self.ranked: dict[int, int] = {}
        """The elements' numbers, by their ranks in the markup."""
        self.elements: dict[int, Element] = {}
        """By their numbers."""
        self._markup = markup
        self._visit = visit
        self._numbers: dict[int, int] = {}
        self._room = _PICTURE_BYTES
        sheets = markup.select(None, 'link[rel~="stylesheet" i]:not([rel~="alternate" i])')
        self._sheets = {sheet.mem_id for sheet in sheets}
        self._sheets_left = _MOST_STYLE_SHEETS
        self._copy(markup.root, -1)
        for node in descendants(markup.root, seen_only=False):
            if node.parent is not None and (parent := self._numbers.get(node.parent.mem_id)) is not None:
                self._copy(node, parent)

    def number_of(self, element: Element | None) -> int:
        """The element's number in the preview, or that of its nearest ancestor there."""
        while element is not None and element.mem_id not in self._numbers:
            element = element.parent
        return 0 if element is None else self._numbers[element.mem_id]

    def _copy(self, node: Element, parent: int) -> None:
        tag, number = node.tag, len(self.nodes)
        if tag in _LEFT_OUT or (tag == "link" and node.mem_id not in self._sheets):
            return
        self._numbers[node.mem_id] = number
        if tag == TEXT:
            self.nodes.append((parent, node.text_content or ""))
            return
        self.ranked[self._markup.rank(node)] = number
        self.elements[number] = node
        attributes = {name: value or "" for name, value in node.attributes.items() if name in _ATTRIBUTES}
        if name := node.attributes.get("name"):
            attributes["data-name"] = name
        if any(data_names(node)):
            attributes["data-part"] = "named"
        if tag == "link":
            sheet = self._style_sheet(self._markup.attribute(node, "href") or "")
            self.nodes += [(parent, "style", attributes), (number, sheet)]
            return
        if tag == "img" and (picture := self._picture(self._markup.attribute(node, "src"))):
            attributes["src"] = picture
        if tag in ("a", "area") and (target := self._markup.attribute(node, "href")) is not None:
            self.links[number] = target
        self.nodes.append((parent, tag if tag in _TAGS else "span", attributes))

    def _style_sheet(self, address: str) -> str:
        """A style sheet, with those that it imports."""
        self._sheets_left -= 1
        body = self._own_file(address, may_fetch=True) if self._sheets_left >= 0 else None
        text = (body or b"").decode("utf-8-sig", "replace")
        return _IMPORT.sub(lambda found: self._style_sheet(resolve(address, found[1])), text)

    def _picture(self, reference: str | None) -> str | None:
        if not reference or reference.startswith("data:image/"):
            return reference
        kind = mimetypes.guess_type(reference.partition("?")[0])[0] or ""
        # Fetching a site's pictures at a polite pace would keep the page waiting.
        picture = self._own_file(reference, may_fetch=False) if kind.startswith("image/") else None
        if not picture or len(picture) > self._room:
            return None
        self._room -= len(picture)
        return f"data:{kind};base64,{b64encode(picture).decode()}"

    def _own_file(self, reference: str | None, *, may_fetch: bool) -> bytes | None:
        """What is in scope and on the page's own site, or a file beside a file."""
        address, page = reference and self._visit.address(reference), self._markup.url or ""
        if not address or not page:
            return None
        if is_remote(address):
            if not (may_fetch and is_remote(page) and origin_of(address) == origin_of(page)):
                return None
        elif not page.startswith("file:"):
            return None
        try:
            (reply,) = self._visit.fetch([address])
            document = reply.content.load(self._markup.limits) if reply.content else Document(b"")
        except HtmlqlError:
            return None
        return document.body if isinstance(document.body, bytes) else None
