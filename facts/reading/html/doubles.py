"""Text that a page says twice, once for the eye and once for screen readers. One of the two is read."""

from __future__ import annotations

import re
from collections.abc import Iterator

from htmlql.facts.reading.html.element import TEXT, Element
from htmlql.facts.reading.html.styling import ICON, INVISIBLE, SORT_KEY, SPOKEN, UNSPOKEN, styling_of
from htmlql.facts.reading.html.tags import (
    EMPHASIS,
    IN_LINE_KINDS,
    INLINE,
    KINDS,
    WRAPPER_KINDS,
    descendants,
    is_unseen,
    neighbour,
    neighbours,
)
from htmlql.facts.regexes import LazyRegex

_LONGEST = 200
_numbers = re.compile(r"\d+").findall
_words = re.compile(r"[^\W\d_]+").findall
_is_padding = re.compile(r"[0,.)%$*]+").fullmatch
"""Unseen signs and noughts that line a figure up with those above it."""
_is_icon_name = LazyRegex(r"\s*[a-z\d_]+\s*").fullmatch
_has_currency = LazyRegex("[$€£¥₹]").search


def is_double(node: Element, styling: int) -> bool:
    """Whether to skip it: a neighbour says the same and is read, or it only sorts, pads or adorns."""
    if styling & SORT_KEY:
        return node.tag == "span" and neighbour(node, forward=True) is not None
    if styling & ICON and _is_icon_name(node.text()):
        # Alone, or among other icons, its name is all that there is to read.
        return any(other.text().strip() and not _styling(other) & ICON for other in neighbours(node))
    if styling & INVISIBLE and _is_padding(_plain_text(node)):
        return node.tag in ("span", "font")
    if styling & SPOKEN:
        return any(_keeps_shown(node, other) for other in _beside(node) if not _styling(other) & SPOKEN)
    if styling & UNSPOKEN and node.first_child is not None:
        spoken = [other for other in neighbours(node) if _styling(other) & SPOKEN]
        return any(_keeps_shown(other, node) is False and not is_double(other, SPOKEN) for other in spoken)
    return False


def _beside(node: Element) -> Iterator[Element]:
    """Its neighbours, and that of an inline parent which it ends, as in `<b>48<i>minutes</i></b> mins`."""
    yield from neighbours(node)
    parent = node.parent
    if parent is None or KINDS.get(parent.tag, INLINE) not in (INLINE, EMPHASIS):
        return
    if neighbour(node, forward=True) is None and (after := neighbour(parent, forward=True)) is not None:
        yield after


def _styling(node: Element) -> int:
    return 0 if node.tag == TEXT else styling_of(node.tag, node.attributes)


def _keeps_shown(spoken_node: Element, shown_node: Element) -> bool | None:
    """True for the shown text, False for the spoken one, and `None` if they are not doubles."""
    spoken, shown = _plain_text(spoken_node), _plain_text(shown_node)
    if not spoken or not shown:
        return None
    if spoken == shown:
        return True
    if not _styling(shown_node) & UNSPOKEN:
        return None
    said, seen = _numbers(spoken), _numbers(shown)
    if said != seen and "".join(said) == "".join(seen):
        # `$43.49` is drawn as `$43` and a small `49`, which run together without the style sheet.
        return False if len(said) > len(seen) else None
    words = _words(spoken)
    is_abridged = all(any(_abbreviates(short, word) for word in words) for short in _words(shown))
    # Stars say less than `4 out of 5`, and `Sale price:` is a label.
    says_as_much = said == seen and bool(seen or _words(shown)) and not spoken.endswith(":")
    if not is_abridged or not says_as_much:
        return None
    # Beside a bare figure an icon or a style sheet says the rest: `Down 3%`, `4 bedrooms`, `$179.99`.
    return bool(_words(shown) or _has_currency(shown) or not (words or _has_currency(spoken)))


def _abbreviates(short: str, word: str) -> bool:
    """As `mins` does `minutes`, and `hr` does `hour`."""
    letters = iter(word)
    return short[0] == word[0] and all(letter in letters for letter in short)


def _plain_text(node: Element) -> str:
    """In lower case. It is empty for anything but a short text, so that no link or control is dropped."""
    if node.tag == TEXT:
        return " ".join((node.text_content or "").lower().split())
    if KINDS.get(node.tag, INLINE) not in WRAPPER_KINDS or node.tag == "label" or is_unseen(node):
        return ""
    text = ""
    for count, inner in enumerate(descendants(node)):
        text += inner.text_content or ""
        if KINDS.get(inner.tag) in IN_LINE_KINDS or count > _LONGEST:
            return ""
    text = " ".join(text.lower().split())
    return text if len(text) <= _LONGEST else ""
