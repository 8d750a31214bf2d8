"""html5lib's tree, through BeautifulSoup, with the interface of lexbor's."""

from __future__ import annotations

import warnings
from collections.abc import Mapping
from typing import cast

import soupsieve
from bs4 import BeautifulSoup
from bs4.element import NavigableString, PageElement, PreformattedString, Tag

from htmlql.facts.errors import UsageError
from htmlql.facts.reading.html.element import COMMENT, TEXT


class SoupNode:
    __slots__ = ("mem_id", "node", "tag")

    def __init__(self, node: PageElement) -> None:
        self.node = node
        self.mem_id = id(node)
        if isinstance(node, Tag):
            self.tag = node.name
        else:
            self.tag = COMMENT if isinstance(node, PreformattedString) else TEXT

    @property
    def attributes(self) -> Mapping[str, str | None]:
        return cast("dict[str, str]", self.node.attrs) if isinstance(self.node, Tag) else {}

    @property
    def parent(self) -> SoupNode | None:
        return _wrap(self.node.parent)

    @property
    def first_child(self) -> SoupNode | None:
        node = self.node
        return SoupNode(node.contents[0]) if isinstance(node, Tag) and node.contents else None

    @property
    def next(self) -> SoupNode | None:
        return _wrap(self.node.next_sibling)

    @property
    def prev(self) -> SoupNode | None:
        return _wrap(self.node.previous_sibling)

    @property
    def text_content(self) -> str | None:
        return str(self.node) if self.tag == TEXT else None

    @property
    def line(self) -> int | None:
        return self.node.sourceline if isinstance(self.node, Tag) else None

    def text(self) -> str:
        inside = self.node.descendants if isinstance(self.node, Tag) else [self.node]
        texts = (node for node in inside if isinstance(node, NavigableString))
        return "".join(text for text in texts if not isinstance(text, PreformattedString))

    def css(self, selector: str) -> list[SoupNode]:
        """Like lexbor's, it includes this element."""
        if not isinstance(self.node, Tag):
            return []
        try:
            compiled = soupsieve.compile(selector)
        except (soupsieve.SelectorSyntaxError, NotImplementedError):
            raise UsageError(f"the html5lib parser cannot use the selector {selector!r}") from None
        found = [self] if compiled.match(self.node) else []
        return found + [SoupNode(tag) for tag in compiled.select(self.node)]


def _wrap(node: PageElement | None) -> SoupNode | None:
    return None if node is None else SoupNode(node)


def parse(text: str) -> SoupNode:
    # lexbor drops lone surrogates too.
    text = text.encode("utf-8", "ignore").decode()
    with warnings.catch_warnings():
        # It warns of pages that look like a file name or like XML.
        warnings.simplefilter("ignore", UserWarning)
        soup = BeautifulSoup(text, "html5lib", multi_valued_attributes=None)
    root = next(child for child in soup.contents if isinstance(child, Tag))
    # A template's content is not part of the document, as lexbor and browsers know. Markup still shows it.
    for template in root.find_all("template"):
        vars(template)["template_content"] = [child.extract() for child in list(template.contents)]
    return SoupNode(root)
