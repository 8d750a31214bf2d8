"""Parsing with lexbor, through selectolax."""

from __future__ import annotations

from selectolax.lexbor import LexborDocumentOptions, LexborHTMLParser, SelectolaxError

from htmlql.facts.errors import PageError

# Once glibc has freed a block this large, it keeps up to twice as much spare (see mallopt(3)). Otherwise it
# returns each page's tree to the system, which can double the time of parsing.
bytes(8 << 20)


def lexbor_tree(text: str | bytes) -> LexborHTMLParser:
    try:
        # Without this option a menu takes time in the square of its length.
        return LexborHTMLParser(text, options=LexborDocumentOptions.WO_EVENTS)
    except SelectolaxError:
        raise PageError("the parser ran out of memory") from None
