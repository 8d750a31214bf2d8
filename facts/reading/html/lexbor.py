"""Parsing with lexbor, through selectolax."""

from __future__ import annotations

from selectolax.lexbor import LexborDocumentOptions, LexborHTMLParser, SelectolaxError

from htmlql.facts.errors import PageError

# glibc hands each page's tree back to the system and faults it in again for the next page, which can
# double the time of parsing. Once it has freed a block this large, it keeps as much spare (see mallopt(3)).
bytes(8 << 20)


def lexbor_tree(text: str) -> LexborHTMLParser:
    try:
        # Without this option a menu takes time in the square of its length.
        return LexborHTMLParser(text, options=LexborDocumentOptions.WO_EVENTS)
    except SelectolaxError:
        raise PageError("the parser ran out of memory") from None
