"""CSS selectors, with the same meaning on both parsers."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import islice
from typing import Any

from selectolax.lexbor import LexborHTMLParser, LexborNode, SelectolaxError

from htmlql.facts.reading.html.element import Element

_SCOPE_MARK = "data-htmlql-scope"
_STRING = r"""(?:"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*')"""


def matches(element: Element, css: str) -> list[Element]:
    """The element and those inside it that match, in document order. After `+`, its siblings too."""
    marked = _with_scope_marked(css)
    node: Any = element
    found: list[Element]
    if marked == css:
        found = node.css(css)
    else:
        # lexbor has no `:scope`, so the element wears an attribute for a moment.
        attributes: Any = element.attrs if isinstance(element, LexborNode) else element.attributes
        attributes[_SCOPE_MARK] = ""
        try:
            reach = marked.count("+") if re.search(rf"{_SCOPE_MARK}]\s*\+", marked) else 0
            searched: list[Any] = [node, *islice(later_siblings(element), reach)]
            found = [match for each in searched for match in each.css(marked)]
        finally:
            del attributes[_SCOPE_MARK]
    return list({match.mem_id: match for match in found}.values()) if "," in css else found


def later_siblings(element: Element) -> Iterator[Element]:
    """Those that `+` counts: elements, hidden or not."""
    node = element.next
    while node is not None:
        if not (node.tag or "-").startswith("-"):
            yield node
        node = node.next


@lru_cache(maxsize=256)
def _with_scope_marked(css: str) -> str:
    """A leading `>` or `+` is short for `:scope >` or `:scope +`."""
    if ":scope" not in css and not css.lstrip().startswith((">", "+")):
        return css
    return re.sub(rf"({_STRING})|:scope\b|^\s*(?=[>+])", lambda match: match[1] or f"[{_SCOPE_MARK}]", css)


def check_selector(css: str) -> str | None:
    """What is wrong with a CSS selector, if anything."""
    bare = re.sub(_STRING, "", css)
    if not css.strip():
        return "the selector is empty"
    if "::" in bare:
        return "a selector picks elements, so it cannot have `::`; for an attribute write `=> {@href => $X}`"
    if ":contains(" in bare:
        return "CSS has no `:contains`; match the text with a pattern, as in `=> /word/`"
    try:
        LexborHTMLParser("").css(_with_scope_marked(css))
    except SelectolaxError:
        return "this is not a CSS selector" + (" (XPath is not supported)" if css.startswith("/") else "")
    return None
