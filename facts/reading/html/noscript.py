"""Keeps the contents of a `noscript` in the head from leaking into the page.

Both parsers run with scripting off. There, such an element ends at its first text or image, which then
opens the body and counts as content: a tracking pixel, or "Please enable JavaScript".
"""

import re

_HEAD_UP_TO_TEXT = re.compile(
    r"""(?isx)
    (?: \s+ | <!--.*?--> | <[!?][^>]*+> | </?(?:html|head|meta|link|base)\b[^>]*+>
      | <noscript\b[^>]*+> (?: \s+ | <(?:meta|link)\b[^>]*+> | <style\b.*?</style\s*> )*+ </noscript\s*>
    )*+ (?:(?=<(script|style|title|noscript)\b))?"""
).match
# Scripts are most of a head, and a search for a literal start skips them several times faster than `.*?`.
_END_TAGS = {name: re.compile(rf"</(?i:{name})\s*>").search for name in ("script", "style", "title")}
_FRAMESET = re.compile("<(?i:frameset)").search
_FRAMESET_WITHIN = 20_000


def early_noscript(text: str) -> int | None:
    """Where such a `noscript` starts. It stays whole if a `<body>` tag is put there."""
    at = 0
    while (head := _HEAD_UP_TO_TEXT(text, at)) and head[1]:
        at, name = head.end(), head[1].lower()
        if name == "noscript":
            return None if _FRAMESET(text, at, at + _FRAMESET_WITHIN) else at
        if name not in _END_TAGS or not (end := _END_TAGS[name](text, at)):
            break
        at = end.end()
    return None
