"""Keeps the contents of a `noscript` in the head from leaking into the page.

Both parsers run with scripting off. There, such an element ends at its first text or image, which then
opens the body and counts as content: a tracking pixel, or "Please enable JavaScript".
"""

import re

# `[^<]` skips blanks faster than `\s`. Other text has opened the body, so a second tag does no harm.
_HEAD_UP_TO_TEXT = re.compile(
    rb"""(?isx)
    [^<]*+ (?: (?: <!-- (?:[^-]++|-(?!->))*+ --> | <(?:[!?]|/?(?:meta|link|html|head|base)\b) [^>]*+>
              | <noscript\b[^>]*+> (?: \s+ | <(?:meta|link)\b[^>]*+> | <style\b.*?</style\s*> )*+
                </noscript\s*>
         ) [^<]*+ )*+ (?:(?=<(script|style|title|noscript)\b))?"""
).match
# Scripts are most of a head, and a search for a literal start skips them several times faster than `.*?`.
_END_TAGS = {name: re.compile(rb"</(?i:%b)\s*>" % name).search for name in (b"script", b"style", b"title")}
_FRAMESET = re.compile(b"<(?i:frameset)").search
_FRAMESET_WITHIN = 20_000


def with_body_opened(source: bytes) -> bytes:
    """With a `<body>` tag before the first such `noscript`, which keeps it whole."""
    at = 0
    while (head := _HEAD_UP_TO_TEXT(source, at)) and head[1]:
        at, name = head.end(), head[1].lower()
        if name == b"noscript" and not _FRAMESET(source, at, at + _FRAMESET_WITHIN):
            return b"".join((memoryview(source)[:at], b"<body>", memoryview(source)[at:]))
        if name not in _END_TAGS or not (end := _END_TAGS[name](source, at)):
            break
        at = end.end()
    return source
