"""Text as a reader sees it."""

from __future__ import annotations

from unicodedata import normalize

COLONS = (":", "：")


def visible(text: str) -> str:
    """In NFC, without soft hyphens and zero-width spaces."""
    if "\xad" in text or "\u200b" in text or "\ufeff" in text:
        text = text.replace("\xad", "").replace("\u200b", "").replace("\ufeff", "")
    return normalize("NFC", text)


def clean(text: str) -> str:
    return " ".join((text if text.isascii() else visible(text)).split())


def join_flowing(pieces: list[str]) -> str:
    """`clean` of the joined pieces, written out because it runs for every line."""
    text = "".join(pieces)
    return " ".join((text if text.isascii() else visible(text)).split())


def join_preformatted(pieces: list[str]) -> str:
    return visible("".join(pieces)).replace("\xa0", " ").strip()
