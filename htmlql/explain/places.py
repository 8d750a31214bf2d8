"""Pages kept in memory after a run, and the element and source line behind each of their nodes."""

from __future__ import annotations

import re
from collections.abc import Callable
from functools import cached_property
from itertools import islice
from typing import TYPE_CHECKING

from htmlql.driver.page_work import OpenPage, as_markup
from htmlql.facts.model.objects import Attributed, Link, Number, Object, text_of
from htmlql.facts.predicates.page_view import PageView
from htmlql.facts.predicates.text_pages import TextPage, is_text_page
from htmlql.facts.predicates.tree import NO_PARENT
from htmlql.facts.reading.read import decode
from htmlql.web.addresses import shown

if TYPE_CHECKING:
    from htmlql.facts.reading.document import ReadSettings
    from htmlql.facts.reading.html.element import Element
    from htmlql.facts.reading.html.markup import Markup

_WORDS_SOUGHT = 8


class KeptPage:
    def __init__(
        self, address: str, reopen: Callable[[], OpenPage], settings: ReadSettings, locates: bool = True
    ) -> None:
        """Unless patterns will locate elements, the markup, which is large, is not held."""
        self.address = address
        self._reopen = reopen
        self._settings = settings
        self._locates = locates
        self._origins: dict[int, list[Element]] = {}

    @classmethod
    def holding(cls, page: OpenPage, value: Object, settings: ReadSettings) -> KeptPage:
        """For a page that is already converted."""
        kept = cls(page.address, lambda: page, settings)
        kept.view = PageView(page.address, kept.markup, lambda: value)
        return kept

    @cached_property
    def _opened(self) -> OpenPage:
        return self._reopen()

    @property
    def markup(self) -> Markup | None:
        return as_markup(self._opened.parsed)

    @cached_property
    def view(self) -> PageView:
        def whole() -> Object:
            page = self._opened if self._locates else self._reopen()
            return page.whole(None, page.stored(None))

        return PageView(self.address, self.markup if self._locates else None, whole)

    @property
    def root(self) -> int:
        return self.view.page()[0][1]

    @cached_property
    def source_lines(self) -> list[str]:
        document = self._opened.document
        if document.converted:
            return []
        return re.split(r"\r\n?|\n", self.markup.text if self.markup else decode(document, self._settings)[0])

    def origins(self, root: int) -> list[Element]:
        """The element that holds each node of the page's object, or of a located element's."""
        from htmlql.facts.reading.html.origins import origins

        if root not in self._origins and (markup := self.markup):
            self._origins[root] = origins(markup, self.view.objects[root], self.view.element_of(root))
        return self._origins.get(root, [])


class Place:
    """An object on a page, or with no node, the page itself."""

    def __init__(self, page: KeptPage, node: int | None = None) -> None:
        self.url = str(TextPage(page.address)) if is_text_page(page.address) else page.address
        self.value = None if node is None else page.view.objects[node]
        self.is_whole_page = node is None
        self._page = page
        self._node = node

    @cached_property
    def _root(self) -> int:
        assert self._node is not None
        node, parents = self._node, self._page.view.parents
        while parents[node] != NO_PARENT:
            node = parents[node]
        return node

    @cached_property
    def element(self) -> Element | None:
        """The smallest element that holds it."""
        if self._node is None:
            return None
        origins = self._page.origins(self._root)
        return origins[self._node - self._root] if origins else None

    @cached_property
    def node(self) -> int | None:
        """Its index in the page's object, in preorder. None for what a reader does not see."""
        if self._node is None:
            return None
        if self._page.view.element_of(self._node) is None:
            return self._node - self._root
        assert self.element
        held_by = [element.mem_id for element in self._page.origins(self._page.root)]
        return held_by.index(self.element.mem_id) if self.element.mem_id in held_by else None

    @cached_property
    def labelled(self) -> Object:
        """The value under its label, if it stands right after one."""
        if self._node is None:
            return None
        view = self._page.view
        parent = view.parents[self._node]
        is_value = parent != NO_PARENT and view.value(parent) == self._node
        return view.objects[parent] if is_value else self.value

    @cached_property
    def line(self) -> int | None:
        """In the page's source, from 1. None where that cannot be told."""
        if self._node is None:
            return None
        if self.element is None:
            return self._line_of_text(1, None)
        first, last = _line_range(self._page, self.element)
        return first and (self._line_of_text(first, last) or first)

    def _line_of_text(self, first: int, last: int | None) -> int | None:
        """An element may span many lines. The text settles which, if it is written there just once."""
        assert self._node is not None
        view = self._page.view
        parts = (view.objects[node] for node in view.inside(self._node))
        leaf = next((part for part in parts if isinstance(part, str | Number)), "")
        if isinstance(self.value, Link | Attributed) or not (words := text_of(leaf).split()):
            return None
        source = "\n".join(self._page.source_lines[first - 1 : last])
        sought = r"\s+".join(map(re.escape, words[:_WORDS_SOUGHT]))
        starts = [found.start() for found in islice(re.finditer(rf"(?<!\w){sought}(?!\w)", source), 2)]
        return first + source.count("\n", 0, starts[0]) if len(starts) == 1 else None

    def __str__(self) -> str:
        return shown(self.url) + (f":{self.line}" if self.line else "")

    def __repr__(self) -> str:
        return f"<Place {self}>"


def _line_range(page: KeptPage, element: Element) -> tuple[int | None, int | None]:
    """From the element's start tag to that of the next element outside it."""
    from htmlql.facts.reading.html.origins import source_line
    from htmlql.facts.reading.html.tags import ancestors

    markup = page.markup
    assert markup
    first = source_line(markup, element) or (1 if element.tag in ("html", "body") else None)
    for holder in (element, *ancestors(element)):
        following = holder.next
        while following is not None and (following.tag or "-").startswith("-"):
            following = following.next
        if following is not None:
            return first, source_line(markup, following)
    return first, None
