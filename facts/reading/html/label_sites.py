"""The nodes at which some labels may begin, found without running Python for the other nodes.

An attribute's text always begins where a text node or an `alt` begins. All of a page's texts are searched as
one string, with an edge character between them.
"""

from __future__ import annotations

import re
from functools import lru_cache
from itertools import chain, islice
from operator import attrgetter, methodcaller
from typing import Any
from unicodedata import is_normalized

from htmlql.facts.reading.html.controls import ReadablePage
from htmlql.facts.reading.html.element import Element
from htmlql.facts.reading.html.tags import KINDS, UNSEEN
from htmlql.facts.reading.html.text import clean

_EDGE = "\x01"
_LETTERS_COMPARED = 24
_UNSEEN = "\xad\u200b\ufeff"
_BECOME_ASCII = "\u037e\u1fef\u212a"
"""The only characters that NFC turns into ASCII."""
_NAMED_BY: dict[str | None, str] = {
    "img": "alt",
    "area": "alt",
    "applet": "alt",
    "iframe": "name",
    "a": "aria-label",
}
_filled_nodes = methodcaller("traverse", include_text=True, skip_empty=True)


def label_sites(markup: ReadablePage, labels: frozenset[str]) -> list[Element] | None:
    """In document order, or `None` if a label may begin somewhere else."""
    pattern = _start_pattern(labels)
    body: Any = markup.body
    if pattern is None or body is None:
        return None
    # Most of the text in today's pages is in the scripts at the end of the body.
    parts = {
        part: text
        for part in body.iter(include_text=True, skip_empty=True)
        if KINDS.get(part.tag) != UNSEEN and (text := part.text(separator=_EDGE, strip=True, skip_empty=True))
    }
    if (texts := _as_seen(_EDGE.join(["", *parts.values(), ""]), labels)) is None:
        return None
    nodes = filter(attrgetter("is_text_node"), chain.from_iterable(map(_filled_nodes, parts)))
    sites: list[Element] = []
    passed = 0
    is_site: dict[str, bool] = {}
    for match in pattern.finditer(texts):
        if (start := match[1]) not in is_site:
            is_site[start] = start in labels or _may_go_on(start, labels, body, texts)
        if is_site[start]:
            node = next(islice(nodes, texts.count(_EDGE, passed, match.start()), None), None)
            passed = match.start() + 1
            # The count is off if the page itself has the edge character.
            if node is None or not pattern.match(f"{_EDGE}{clean(node.text())}{_EDGE}"):
                return None
            sites.append(node)
    named = _named_elements(body, labels, pattern)
    return sorted(sites + named, key=markup.rank) if named else sites


def _may_go_on(start: str, labels: frozenset[str], body: Any, texts: str) -> bool:
    """Whether the page can complete a label from here: `S` begins `SKU` only if `KU` is there too."""
    begun = [label for label in labels if "".join(label.split()).startswith(start)]
    if not begun or len(start) >= _LETTERS_COMPARED:
        return True
    if not all(label.startswith(start) and label[: len(start) + 1].isalpha() for label in begun):
        return True
    rests = frozenset(label[len(start) :] for label in begun)
    pattern = _start_pattern(rests)
    return pattern is None or bool(pattern.search(texts) or _named_elements(body, rests, pattern))


@lru_cache(maxsize=64)
def _start_pattern(labels: frozenset[str]) -> re.Pattern[str] | None:
    """Matches the edge before a text that may begin a label: `Net` or `Net weight: 5` for `Net weight`."""
    choices = []
    for label in sorted(labels):
        letters = "".join(label.split())
        # Raised digits are written in another way on the page.
        if not letters or any(each in f"{_EDGE}¹²³" or "⁰" <= each <= "⁻" for each in letters):
            return None
        pattern = r"(?!\s*+[^\W_])" if len(letters) <= _LETTERS_COMPARED else ""
        for letter in reversed(letters[1:_LETTERS_COMPARED]):
            pattern = rf"\s*+(?:(?={_EDGE})|{re.escape(letter)}{pattern})"
        choices.append(re.escape(letters[0]) + pattern)
    return re.compile(f"{_EDGE}({'|'.join(choices)})")


def _as_seen(texts: str, labels: frozenset[str]) -> str | None:
    """Without invisible characters. `None` if normalising could make one of the labels."""
    if texts.isascii():
        return texts
    if any(map(texts.__contains__, _UNSEEN)):
        texts = re.sub(
            f"{_EDGE}\\s+", _EDGE, texts.replace("\xad", "").replace("\u200b", "").replace("\ufeff", "")
        )
    if all(map(str.isascii, labels)):
        return None if any(map(texts.__contains__, _BECOME_ASCII)) else texts
    return texts if is_normalized("NFC", texts.replace(_EDGE, "")) else None


def _named_elements(body: Any, labels: frozenset[str], pattern: re.Pattern[str]) -> list[Element]:
    """The pictures, frames and bare links that take such a text from an attribute. One may come twice."""
    initials, selector = _naming(labels)
    return [
        element
        for element in body.css(selector)
        if (name := _NAMED_BY.get(element.tag))
        and (text := element.attrs.get(name))
        and (text.lstrip().startswith(initials) or not text.isascii())
        and pattern.match(f"{_EDGE}{clean(text)}{_EDGE}")
    ]


@lru_cache(maxsize=64)
def _naming(labels: frozenset[str]) -> tuple[tuple[str, ...], str]:
    """The labels' first letters, and a selector of the elements that such a text may name."""
    initials = first, *others = tuple({label.lstrip()[0] for label in labels})
    # Each further test would cost more than it saves. A Kelvin sign is read as `K`.
    test = f'*="{first}"' if not others and first.isascii() and first.isalnum() and first != "K" else ""
    return initials, f"[alt{test}],[aria-label{test}],iframe"
