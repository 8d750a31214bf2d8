"""Lets lexbor find the few blocks whose lines need reading, so that Python need not walk the page."""

from __future__ import annotations

import re
from typing import Any, cast

from htmlql.facts.reading.html.element import Element
from htmlql.facts.reading.html.markup import Markup
from htmlql.facts.reading.html.tags import ancestors
from htmlql.facts.reading.locators.near.wordings import words_of

_UNSEEN = ("\xad", "\u200b", "\ufeff")
_EQUAL_TO_ASCII = ("İ", "ı", "ſ", "\u212a")
"""Python's regular expressions take these for `i`, `s` and `k`, and lexbor does not."""


def blocks_that_may_hold(markup: Markup, scope: Element, wording: str | re.Pattern[str]) -> set[int] | None:
    """The ids of the elements that may hold the wording, and of their ancestors. None if any may."""
    if markup.settings.parser != "lexbor" or scope.tag != "body" or not isinstance(wording, str):
        return None
    # lexbor ignores the case of ASCII letters only.
    probe = max(re.findall("[a-z0-9]+", " ".join(words_of(wording)).lower()), key=len, default="")
    if len(probe) < 3 or _may_be_split(cast(Any, scope).text(separator="\0"), probe):
        return None
    blocks: set[int] = set()
    for element in cast(Any, scope).css(f':lexbor-contains("{probe}" i)'):
        for each in (element, *ancestors(element)):
            if each.mem_id in blocks:
                break
            blocks.add(each.mem_id)
    return blocks


def _may_be_split(texts: str, probe: str) -> bool:
    """Whether the word may be shown where no one text node spells it, as in `<b>P</b>rice`."""
    if not texts.isascii():
        if any(letter in texts for letter in _EQUAL_TO_ASCII):
            return True
        for character in _UNSEEN:
            texts = texts.replace(character, "\0")
    small = texts.encode("ascii", "replace").lower()
    word = probe.encode()
    return small.replace(b"\0", b"").count(word) != small.count(word)
