"""Keeps the contents of a `noscript` in the head from leaking into the page.

Both parsers run with scripting off. There, such an element ends at its first text or image, which then
opens the body and counts as content: a tracking pixel, or "Please enable JavaScript".
"""

import re

_HEAD = re.compile(
    r"""(?isx)
    (?: \s+ | <!--.*?--> | <[!?][^>]*> | </?(?:html|head|meta|link|base)\b[^>]*>
      | <script\b.*?</script\s*> | <style\b.*?</style\s*> | <title\b.*?</title\s*>
      | <noscript\b[^>]*> (?: \s+ | <(?:meta|link)\b[^>]*> | <style\b.*?</style\s*> )*+ </noscript\s*>
    )*+ (?=<noscript\b)"""
)


def with_body_opened(text: str) -> str:
    """Opens the body just before such a `noscript`, which then stays whole. Lines keep their numbers."""
    if "<noscript" not in text and "<NOSCRIPT" not in text:
        return text
    head = _HEAD.match(text)
    return f"{head[0]}<body>{text[head.end() :]}" if head and "<frameset" not in text.lower() else text
