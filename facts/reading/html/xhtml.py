"""XHTML's empty-element tags, which an HTML parser takes for start tags."""

import re

_SKIPPED = r"<!--.*?(?:-->|\Z)|<!\[CDATA\[.*?(?:\]\]>|\Z)"
_EMPTY_TAG = r"""<([a-z][\w:.-]*+)((?:[^<>"'/]++|"[^"<]*+"|'[^'<]*+'|/(?!>))*+)/>"""
_VOID = frozenset("area base br col embed hr img input link meta param source track wbr".split())  # noqa: SIM905


def with_tags_closed(text: str) -> str:
    """`<script/>` becomes `<script></script>`: left open, it would swallow the rest of the page."""

    def closed(tag: re.Match[str]) -> str:
        return tag[0] if tag[1] is None or tag[1].lower() in _VOID else f"<{tag[1]}{tag[2]}></{tag[1]}>"

    return re.sub(f"(?is){_SKIPPED}|{_EMPTY_TAG}", closed, text)
