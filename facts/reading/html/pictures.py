"""The address of a picture that a script swaps in when it scrolls into view."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import islice

from htmlql.facts.reading.html.element import COMMENT, TEXT, Element
from htmlql.facts.reading.html.tags import Attributes, descendants
from htmlql.facts.regexes import LazyRegex

_is_stand_in = LazyRegex(
    r"(?i)(?:^|[/_.-])(?:blank|spacer|placeholder|loading|lazy\w*|transparent|1x1)[\w.-]*\.(?:gif|png|svg|jpg)$"
).search
_names_source = LazyRegex(r".+-(?:src|original|lazy)").fullmatch
_between_candidates = LazyRegex(r"(?<=\d[wx]) ?,|, ").split
_width = LazyRegex(r"\d{1,9}").match
_NODES_OF_A_PICTURE = 40


def picture_source(node: Element, attributes: Attributes) -> str | None:
    source = attributes.get("src")
    if source and not source.startswith("data:") and not (len(attributes) > 2 and _is_stand_in(source[-60:])):
        return source
    real = (each for each in _other_sources(node, attributes) if each and not each.startswith("data:"))
    return next(real, source or attributes.get("data-src"))


def _other_sources(node: Element, attributes: Attributes) -> Iterator[str | None]:
    yield attributes.get("data-src")
    lazy = sorted(filter(_names_source, attributes), key=lambda name: "lazy" not in name)
    yield from (value for name in lazy if re.search("[/.]", value := attributes[name] or ""))
    parent = node.parent
    picture = parent if parent is not None and parent.tag == "picture" else None
    yield _in_noscript(node) or (_in_noscript(picture) if picture else None)
    yield _largest(attributes)
    for inner in islice(descendants(picture, seen_only=False), _NODES_OF_A_PICTURE) if picture else ():
        if inner.tag == "source":
            yield _largest(inner.attributes)


def _largest(attributes: Attributes) -> str | None:
    """The widest picture in a `srcset`."""
    sets = [" ".join((value or "").split()) for name, value in attributes.items() if name.endswith("srcset")]
    sizes = {}
    for written in sets:
        for candidate in () if "data:" in written else _between_candidates(written):
            address, _, size = candidate.strip(" ,").partition(" ")
            sizes[address] = int(width[0]) if (width := _width(size)) else 1
    return max(filter(None, sizes), key=sizes.__getitem__, default=None)


def _in_noscript(node: Element) -> str | None:
    """The copy for browsers without scripts, which follows the picture, or precedes it with the same alt."""
    for forward in (True, False):
        beside = _element_beside(node, forward)
        if beside is not None and beside.tag == "noscript":
            inside = (inner for inner in descendants(beside, seen_only=False) if inner.tag == "img")
            if (copy := next(inside, None)) is not None:
                alt, own = copy.attributes.get("alt") or "", node.attributes.get("alt") or ""
                if node.tag != "img" or alt == own or (forward and not (alt and own)):
                    return copy.attributes.get("src") or _largest(copy.attributes)
    return None


def _element_beside(node: Element, forward: bool) -> Element | None:
    beside = node.next if forward else node.prev
    while beside is not None and beside.tag in (TEXT, COMMENT):
        beside = beside.next if forward else beside.prev
    return beside
