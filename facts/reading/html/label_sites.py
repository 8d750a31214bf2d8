"""The nodes at which some labels may begin, found without running Python for the other nodes.

An attribute's text always begins where a text node or an `alt` begins. All of a page's texts are searched as
one string, with an edge character between them.
"""

from __future__ import annotations

import re
from collections.abc import Iterable
from functools import lru_cache
from itertools import chain, islice
from operator import attrgetter, methodcaller
from typing import Any
from unicodedata import is_normalized

from htmlql.facts.reading.html.controls import ReadablePage
from htmlql.facts.reading.html.element import Element
from htmlql.facts.reading.html.tags import KINDS, UNSEEN
from htmlql.facts.reading.html.text import clean
from htmlql.facts.reading.html.word_sites import EDGE, edges_before, folded, signs_of

_LETTERS_COMPARED = 24
_UNSEEN = "\xad\u200b\ufeff"
_BECOME_ASCII = "\u037e\u1fef\u212a\u0307"
"""The only characters that NFC turns into ASCII, and the dot of `İ`, which `/i/i` matches."""
_NAMED_BY: dict[str | None, str] = {
    "img": "alt",
    "area": "alt",
    "applet": "alt",
    "iframe": "name",
    "a": "aria-label",
}
_NAMED = "[alt{0}],[aria-label{0}],iframe"
"""A selector of those elements, with room for a test of the name."""
_filled_nodes = methodcaller("traverse", include_text=True, skip_empty=True)


def label_sites(
    markup: ReadablePage, labels: frozenset[str], words: frozenset[str] = frozenset()
) -> list[Element] | None:
    """In document order, or `None` if a label may be somewhere else. `words` are those of a `Focus`."""
    pattern = _start_pattern(labels)
    body: Any = markup.body
    if pattern is None or body is None:
        return None
    # Most of the text in today's pages is in the scripts at the end of the body.
    parts = {
        part: text
        for part in body.iter(include_text=True, skip_empty=True)
        if KINDS.get(part.tag) != UNSEEN and (text := part.text(separator=EDGE, strip=True, skip_empty=True))
    }
    if (texts := _as_seen(EDGE.join(["", *parts.values(), ""]), labels)) is None:
        return None
    edges = []
    is_site: dict[str, bool] = {}
    for match in pattern.finditer(texts):
        if (start := match[1]) not in is_site:
            is_site[start] = start in labels or _may_go_on(start, labels, body, texts)
        if is_site[start]:
            edges.append(match.start())
    named = _named_elements(body, labels, pattern) if labels else []
    if words:
        names = {each: folded(clean(_name_of(each) or "")) + EDGE for each in body.css(_NAMED.format(""))}
        small = folded(texts)
        signs = list(signs_of(words, "".join([small, *names.values()])))
        edges = sorted({*edges, *edges_before(signs, small)})
        named += [each for each, name in names.items() if any(map(name.__contains__, signs))]
    sites = _nodes_after(edges, texts, parts)
    return sorted(sites + named, key=markup.rank) if named and sites is not None else sites


def _nodes_after(edges: list[int], texts: str, parts: Iterable[Element]) -> list[Element] | None:
    """The text node after each of these edges of `texts`, which are those of `parts`."""
    nodes = filter(attrgetter("is_text_node"), chain.from_iterable(map(_filled_nodes, parts)))
    found = []
    passed = 0
    for edge in edges:
        node = next(islice(nodes, texts.count(EDGE, passed, edge), None), None)
        passed = edge + 1
        # The count is off if the page itself has the edge character.
        if node is None or clean(node.text()) != clean(texts[passed : texts.find(EDGE, passed)]):
            return None
        found.append(node)
    return found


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
        if not letters or any(each in f"{EDGE}¹²³" or "⁰" <= each <= "⁻" for each in letters):
            return None
        pattern = r"(?!\s*+[^\W_])" if len(letters) <= _LETTERS_COMPARED else ""
        for letter in reversed(letters[1:_LETTERS_COMPARED]):
            pattern = rf"\s*+(?:(?={EDGE})|{re.escape(letter)}{pattern})"
        choices.append(re.escape(letters[0]) + pattern)
    return re.compile(f"{EDGE}({'|'.join(choices) or '(?!)'})")


def _as_seen(texts: str, labels: frozenset[str]) -> str | None:
    """Without invisible characters. `None` if normalising could make one of the labels."""
    if texts.isascii():
        return texts
    if any(map(texts.__contains__, _UNSEEN)):
        texts = re.sub(
            f"{EDGE}\\s+", EDGE, texts.replace("\xad", "").replace("\u200b", "").replace("\ufeff", "")
        )
    if all(map(str.isascii, labels)):
        return None if any(map(texts.__contains__, _BECOME_ASCII)) else texts
    return texts if is_normalized("NFC", texts.replace(EDGE, "")) else None


def _named_elements(body: Any, labels: frozenset[str], pattern: re.Pattern[str]) -> list[Element]:
    """The pictures, frames and bare links that take such a text from an attribute. One may come twice."""
    initials, selector = _naming(labels)
    return [
        element
        for element in body.css(selector)
        if (text := _name_of(element))
        and (text.lstrip().startswith(initials) or not text.isascii())
        and pattern.match(f"{EDGE}{clean(text)}{EDGE}")
    ]


def _name_of(element: Any) -> str | None:
    name = _NAMED_BY.get(element.tag)
    return name and element.attrs.get(name)


@lru_cache(maxsize=64)
def _naming(labels: frozenset[str]) -> tuple[tuple[str, ...], str]:
    """The labels' first letters, and a selector of the elements that such a text may name."""
    initials = first, *others = tuple({label.lstrip()[0] for label in labels})
    # Each further test would cost more than it saves. A Kelvin sign is read as `K`.
    test = f'*="{first}"' if not others and first.isascii() and first.isalnum() and first != "K" else ""
    return initials, _NAMED.format(test)
