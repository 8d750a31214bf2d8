"""Seeded changes to a page's layout that leave its wording and its data alone."""

from __future__ import annotations

import copy
import zlib
from collections.abc import Callable
from random import Random
from typing import Any

import lxml.html
from selectolax.lexbor import LexborHTMLParser

_BLOCKS = ("div", "section", "table", "ul", "ol", "dl", "form", "h1", "h2", "h3", "p")
_CONTAINERS = ("body", "div", "section", "main", "td")


def normalised(text: str) -> str:
    """The page as `changed` would write it with no change made."""
    return _written(lxml.html.fromstring(LexborHTMLParser(text).html))


def changed(text: str, change: str, seed: int) -> str:
    root = lxml.html.fromstring(text)
    CHANGES[change](root.body, Random(seed))
    return _written(root)


def _written(root: Any) -> str:
    return str(lxml.html.tostring(root, encoding="unicode", doctype="<!doctype html>"))


def _some(elements: Any, chance: Random, share: float) -> list[Any]:
    return [element for element in elements if chance.random() < share]


def _add_wrappers(body: Any, chance: Random) -> None:
    """Around a fifth of the blocks."""
    for element in _some(body.iter(*_BLOCKS), chance, 0.2):
        wrapper = lxml.html.Element("div", {"class": "shell"})
        wrapper.tail, element.tail = element.tail, None
        element.addprevious(wrapper)
        wrapper.append(element)


def _add_rows(body: Any, chance: Random) -> None:
    """Before a fifth of the rows and list items, each a copy of it with other words."""
    for row in _some(body.xpath(".//tr[not(.//tr)] | .//li[not(.//li)]"), chance, 0.2):
        twin = copy.deepcopy(row)
        for part in twin.iter():
            part.text = part.text and part.text.strip() and "Novelty"
            part.tail = None
        row.addprevious(twin)


def _add_banners(body: Any, chance: Random) -> None:
    """At the top, and before a twentieth of the blocks."""
    banner = '<div class="ad"><h2>Sale</h2><p>Join <a href="/">now</a></p><table><tr><td>Go</table></div>'
    for element in _some(body.iter("div", "section", "table"), chance, 0.05):
        element.addprevious(lxml.html.fragment_fromstring(banner))
    body.insert(0, lxml.html.fragment_fromstring(banner))


def _rename_classes(body: Any, chance: Random) -> None:
    """Every one."""
    salt = chance.getrandbits(30)
    for element in body.xpath("descendant-or-self::*[@class]"):
        element.set(
            "class",
            " ".join(f"c{zlib.crc32(name.encode(), salt):x}" for name in element.get("class").split()),
        )


def _reorder_blocks(body: Any, chance: Random) -> None:
    """In half of the containers, among the children that hold several texts."""
    for container in _some(body.iter(*_CONTAINERS), chance, 0.5):
        blocks = [child for child in container if child.tag in ("div", "section", "table", "ul", "form")]
        blocks = [block for block in blocks if sum(bool(text.strip()) for text in block.itertext()) > 3]
        places = [container.index(block) for block in blocks]
        for block in blocks:
            container.remove(block)
        for place, block in zip(places, chance.sample(blocks, len(blocks)), strict=True):
            container.insert(place, block)


def _everything(body: Any, chance: Random) -> None:
    for change in (_reorder_blocks, _add_rows, _add_banners, _add_wrappers, _rename_classes):
        change(body, chance)


CHANGES: dict[str, Callable[[Any, Random], None]] = {
    "added wrappers": _add_wrappers,
    "added rows": _add_rows,
    "added banners": _add_banners,
    "renamed classes": _rename_classes,
    "reordered blocks": _reorder_blocks,
    "all at once": _everything,
}
