"""Plain text, and the spelling that the texts of every format share with those of a page."""

from __future__ import annotations

import re
from unicodedata import normalize

from htmlql.facts.model.objects import List


def tidy(text: str) -> str:
    """NFC, trimmed, with white space folded. A text of several lines keeps its layout, as `pre` does."""
    if not text.isascii():
        text = normalize("NFC", text)
    text = text.strip()
    if "\n" in text or "\r" in text:
        return unix_lines(text)
    return " ".join(text.split())


def unix_lines(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def unfenced(text: str) -> str:
    """Without the Markdown fence that a pasted text may have. Lines keep their numbers."""
    opening = re.match(r"```[\w-]*", text)
    return text[opening.end() :].rstrip().removesuffix("```") if opening else text


def from_lines(text: str) -> List:
    return List(filter(None, map(tidy, text.splitlines())))
