"""What a tag, a class name or an inline style says of how an element's text is shown.

Style sheets are not read, but authors give the classes that do these things much the same names.
"""

from __future__ import annotations

import re
from functools import lru_cache

from htmlql.facts.reading.html.tags import Attributes, class_role
from htmlql.facts.regexes import LazyRegex

LABEL, STRUCK, RAISED, SPOKEN, UNSPOKEN, SORT_KEY, INVISIBLE, ICON = 1, 2, 4, 8, 16, 32, 64, 128
"""The bits of a *styling*. `SPOKEN` text is for screen readers only, and `UNSPOKEN` text is `aria-hidden`."""

TAG_STYLINGS: dict[str | None, int] = {"del": STRUCK, "s": STRUCK, "strike": STRUCK, "sup": RAISED}
TAG_STYLINGS |= dict.fromkeys(("small", "sub"), RAISED)  # Only where they hold a price's cents.

_CLASSES = {
    STRUCK: r"strike(?!r)|line-?through|crossed"
    r"|\b(?:old|was|compare(?:-at)?)-*price|price-+(?:old|was|compare)\b",
    RAISED: r"\b(?:cents?|fraction|decimals?|sup|superscript|align-(?:top|super|text-top))\b",
    SPOKEN: r"\bsr-?only|screen-?reader|visually-?hidden|\boff-?screen|show-for-sr"
    r"|assistive-?text|\bclipped\b",
    SORT_KEY: r"\bsort-?key\b",  # The unseen `Voss, Carl` before `Carl Voss`.
    ICON: r"\bmaterial-(?:icons|symbols)\b",  # A font that draws the word `location_on` as a pin.
}
_STYLES = {
    STRUCK: r"(?i)text-decoration[\w-]*\s*:[^;]*line-through",
    RAISED: r"(?i)vertical-align\s*:\s*super",
    INVISIBLE: r"(?i)visibility\s*:\s*hidden",
}
_BOXES = frozenset(("badge", "pill", "chip", "block", "d-block"))
_has_telling_class = LazyRegex("|".join(_CLASSES.values())).search


@lru_cache(maxsize=16384)
def class_styling(classes: str | None) -> int:
    styling = LABEL if class_role(classes) == "label" else 0
    # `oldPrice`, `old_price` and `old-price` are one name.
    words = (classes or "").replace("_", "-")
    if not words.islower():
        words = re.sub(r"(?<=[a-z])(?=[A-Z])", "-", words).lower()
    if _has_telling_class(words):
        # A class with a colon, such as `hover:line-through`, holds only at times.
        words = " ".join(name for name in words.split() if ":" not in name)
        styling |= sum(bit for bit, pattern in _CLASSES.items() if re.search(pattern, words))
    return styling


@lru_cache(maxsize=4096)
def stands_apart(classes: str | None, side: str) -> bool:
    """Whether a badge or a margin leaves room on a side: `ls` is left or start, and `re` right or end."""
    for name in (classes or "").split():
        kind, _, size = name.partition("-")
        is_margin = len(kind) == 2 and kind[0] in "mp" and kind[1] in f"x{side}"
        if name in _BOXES or (is_margin and size != "0" and (size[:1].isdecimal() or size == "auto")):
            return True
    return False


@lru_cache(maxsize=4096)
def may_hide(classes: str | None) -> bool:
    """Whether Tailwind or Bootstrap hides it, on all screens or some."""
    return re.search(r"(?<!\S)(?:(?:\w+:)?hidden|d-(?:\w\w-)?none)(?!\S)", classes or "") is not None


@lru_cache(maxsize=1024)
def inline_styling(style: str | None) -> int:
    return sum(bit for bit, pattern in _STYLES.items() if re.search(pattern, style or ""))


def styling_of(tag: str | None, attributes: Attributes) -> int:
    styling = TAG_STYLINGS.get(tag, 0) | class_styling(attributes.get("class"))
    if "style" not in attributes and "aria-hidden" not in attributes:
        return styling
    return styling | inline_styling(attributes.get("style")) | UNSPOKEN * is_unspoken(attributes)


def is_unspoken(attributes: Attributes) -> bool:
    return attributes.get("aria-hidden") == "true"
