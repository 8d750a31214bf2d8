"""Texts and URLs as object notation writes them: bare where they can be, or else quoted and escaped."""

from __future__ import annotations

import re
from functools import lru_cache

from htmlql.facts.regexes import LazyRegex

_WORDS = LazyRegex(r"\w+(?:[ -]\w+)*")
_LETTER = LazyRegex(r"[^\W\d_]")
_KEYWORD = LazyRegex(r"\b(?:not|in|null)\b")
_BARE_URL = LazyRegex(r"[\w/.#?~%][\w/.#?~%&=:;@+!*'()$-]*(?<!=)")
# What a terminal would obey, and what would hide or reorder the text around it.
_CONTROLS = r"\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff"
_CONTROL = LazyRegex(f"[{_CONTROLS}]")
_UNSEEN = LazyRegex(rf"[{_CONTROLS}\xa0\xad\u200b\ufeff]")
_SHORT = 40
_SHORT_ESCAPES = {"\n": r"\n", "\t": r"\t", "\r": r"\r"}


def _escape(found: re.Match[str]) -> str:
    return _SHORT_ESCAPES.get(found[0]) or f"\\u{ord(found[0]):04x}"


def printable(text: str) -> str:
    """The text with its control characters, line breaks too, written as escapes."""
    return text if text.isprintable() else _CONTROL.sub(_escape, text)


def visible(quoted: str) -> str:
    """Quoted text, with escapes for the characters that a reader would miss."""
    return quoted if quoted.isprintable() else _UNSEEN.sub(_escape, quoted)


def quote(text: str) -> str:
    """A quoted constant, which is also a JSON string."""
    escaped = text.replace("\\", "\\\\").replace('"', '\\"')
    return f'"{visible(escaped)}"'


def show_text(text: str) -> str:
    return _shown_cached(text) if len(text) < _SHORT else _shown(text)


def _shown(text: str) -> str:
    is_bare = _WORDS.fullmatch(text) and _LETTER.search(text) and not _KEYWORD.search(text)
    return text if is_bare else quote(text)


_shown_cached = lru_cache(1 << 14)(_shown)
"""Names and short values come in record after record."""


def show_url(url: str) -> str:
    return url if _BARE_URL.fullmatch(url) else quote(url)
