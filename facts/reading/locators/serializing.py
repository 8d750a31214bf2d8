"""Writes BeautifulSoup's tree as the HTML standard says, which is how lexbor writes its own.

The trees themselves still differ in two ways. html5lib parses a `template` as any other element, so one
leaves `head`, and its table rows lose their tags. And attributes such as `xlink:href` come last.
"""

from __future__ import annotations

from bs4.element import Comment, PageElement, Tag

_HTML = "http://www.w3.org/1999/xhtml"
_RAW_TEXT = ("script", "style", "xmp", "iframe", "noembed", "noframes", "plaintext")
_VOID = (
    "area", "base", "basefont", "bgsound", "br", "col", "embed", "frame", "hr", "img", "input", "keygen",
    "link", "meta", "param", "source", "track", "wbr",
)  # fmt: skip
_IN_TEXT = str.maketrans({"&": "&amp;", "\xa0": "&nbsp;", "<": "&lt;", ">": "&gt;"})
_IN_ATTRIBUTE = _IN_TEXT | {ord('"'): "&quot;"}


def outer_html(top: PageElement) -> str:
    """BeautifulSoup's own writer sorts attributes, chooses their quotes and rewrites `meta charset`."""
    written: list[str] = []
    waiting: list[PageElement | tuple[str]] = [top]
    while waiting:
        node = waiting.pop()
        if isinstance(node, tuple):
            written.append(node[0])
        elif isinstance(node, Tag):
            pairs = (f' {name}="{str(value).translate(_IN_ATTRIBUTE)}"' for name, value in node.attrs.items())
            written.append(f"<{node.name}{''.join(pairs)}>")
            if node.name not in _VOID or node.namespace != _HTML:
                waiting += [
                    (f"</{node.name}>",),
                    *reversed(vars(node).get("template_content", node.contents)),
                ]
        elif isinstance(node, Comment):
            written.append(f"<!--{node}-->")
        else:
            is_raw = node.parent is not None and node.parent.name in _RAW_TEXT
            written.append(str(node) if is_raw else str(node).translate(_IN_TEXT))
    return "".join(written)
