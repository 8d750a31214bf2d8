"""The text nodes at which some labels may begin, found without running Python for the other nodes.

An attribute's text always begins where a text node or an `alt` begins. All of a page's texts are searched as
one string, with an edge character between them.
"""

from __future__ import annotations

import re
from functools import lru_cache
from itertools import islice
from operator import attrgetter
from typing import cast
from unicodedata import is_normalized

from selectolax.lexbor import LexborNode

from htmlql.facts.reading.html.controls import ReadablePage
from htmlql.facts.reading.html.element import Element
from htmlql.facts.reading.html.text import clean

_EDGE = "\x01"
_LETTERS_COMPARED = 24
_UNSEEN = "\xad\u200b\ufeff"
_BECOME_ASCII = "\u037e\u1fef\u212a"
"""The only characters that NFC turns into ASCII."""
_NAMED_BY = {"img": "alt", "area": "alt", "applet": "alt", "iframe": "name", "a": "aria-label"}


def label_sites(markup: ReadablePage, labels: frozenset[str]) -> list[Element] | None:
    """In document order, or `None` if a label may begin somewhere else."""
    pattern = _start_pattern(labels)
    body = cast("LexborNode | None", markup.body)
    if pattern is None or body is None:
        return None
    texts = _as_seen(body.text(separator=_EDGE, strip=True, skip_empty=True), labels)
    if texts is None or pattern.search(_attribute_texts(markup, labels)):
        return None
    nodes = filter(attrgetter("is_text_node"), body.traverse(include_text=True, skip_empty=True))
    sites = []
    passed = 0
    for match in pattern.finditer(texts):
        node = next(islice(nodes, texts.count(_EDGE, passed, match.start()), None), None)
        passed = match.start() + 1
        # The count is off if the page itself has the edge character.
        if node is None or not pattern.match(f"{_EDGE}{clean(node.text())}{_EDGE}"):
            return None
        sites.append(cast(Element, node))
    return sites


@lru_cache(maxsize=64)
def _start_pattern(labels: frozenset[str]) -> re.Pattern[str] | None:
    """Matches the edge before a text that a label starts with, or that has a label and then no word."""
    choices = []
    for label in sorted(labels):
        letters = "".join(label.split())
        # Raised digits are written in another way on the page.
        if not letters or re.search(f"[{_EDGE}¹²³⁰-⁻]", letters):
            return None
        pattern = r"(?!\s*+[^\W_])" if len(letters) <= _LETTERS_COMPARED else ""
        for letter in reversed(letters[1:_LETTERS_COMPARED]):
            pattern = rf"\s*+(?:(?={_EDGE})|{re.escape(letter)}{pattern})"
        choices.append(re.escape(letters[0]) + pattern)
    return re.compile(f"{_EDGE}({'|'.join(choices)})")


def _as_seen(texts: str, labels: frozenset[str]) -> str | None:
    """Between edges, and without invisible characters. `None` if normalising could make one of the labels."""
    texts = f"{_EDGE}{texts}{_EDGE}"
    if texts.isascii():
        return texts
    if any(map(texts.__contains__, _UNSEEN)):
        texts = re.sub(
            f"{_EDGE}\\s+", _EDGE, texts.replace("\xad", "").replace("\u200b", "").replace("\ufeff", "")
        )
    if all(map(str.isascii, labels)):
        return None if any(map(texts.__contains__, _BECOME_ASCII)) else texts
    return texts if is_normalized("NFC", texts.replace(_EDGE, "")) else None


def _attribute_texts(markup: ReadablePage, labels: frozenset[str]) -> str:
    """The texts that pictures, frames and bare links take from their attributes."""
    texts = [
        clean(text)
        for element in markup.select(None, _naming_selector(labels))
        if element.tag in _NAMED_BY and (text := element.attributes.get(_NAMED_BY[element.tag]))
    ]
    return f"{_EDGE}{_EDGE.join(texts)}{_EDGE}"


@lru_cache(maxsize=64)
def _naming_selector(labels: frozenset[str]) -> str:
    """Elements that may be named by a text with a label's first letter."""
    initials = {label.lstrip()[0] for label in labels}
    is_plain = len(initials) < 4 and all(
        each.isascii() and each.isalnum() and each != "K" for each in initials
    )
    tests = [f'*="{initial}"' for initial in sorted(initials)] if is_plain else [""]
    return ",".join(f"[{name}{test}]" for name in ("alt", "aria-label") for test in tests) + ",iframe"
