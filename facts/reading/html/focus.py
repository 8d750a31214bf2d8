"""Converting only the parts of a page in which some labels can be.

Two properties of the converter make this exact. An attribute's text always begins where a text node
or an `alt` begins, so those that start like a label are its only *sites*. And a block converts alone
as it does in its page, unless an ancestor rewrites it or it leaves a heading or a label open.
"""

from __future__ import annotations

import re
from functools import lru_cache
from itertools import islice
from operator import attrgetter
from typing import cast

from selectolax.lexbor import LexborNode

from htmlql.facts.model.objects import Attributed, List, labels_of
from htmlql.facts.reading.document import Focus
from htmlql.facts.reading.html.controls import ReadablePage
from htmlql.facts.reading.html.convert import title_of
from htmlql.facts.reading.html.doubles import is_double
from htmlql.facts.reading.html.element import Element
from htmlql.facts.reading.html.forms import FORM_NAMES
from htmlql.facts.reading.html.grid import row_groups
from htmlql.facts.reading.html.headings import may_be_rearranged
from htmlql.facts.reading.html.inline import MEDIA_NAMES
from htmlql.facts.reading.html.layout_tables import cell_items
from htmlql.facts.reading.html.outline import (
    DOUBTFUL,
    LABEL_LINES,
    LABELLED,
    LONE,
    NO_RANK,
    OPEN_HEADING,
    Item,
    Mark,
    objects_of,
)
from htmlql.facts.reading.html.reader import Reader
from htmlql.facts.reading.html.styling import STRUCK, styling_of
from htmlql.facts.reading.html.tags import (
    BLOCK_KINDS,
    EMPHASIS,
    ENTERED_KINDS,
    INLINE,
    KINDS,
    LIST,
    LIST_ITEM,
    TABLE,
    UNSEEN,
    ancestors,
    children,
    emphasis_of,
    is_hidden,
)
from htmlql.facts.reading.html.text import clean, is_as_seen

_ADDED_NAMES = FORM_NAMES | {"Frameset", *MEDIA_NAMES.values()}
_TABLE_PARTS = ("tr", "tbody", "thead", "tfoot", "th", "caption")
_MAY_HAVE_ARIA_LABEL = re.compile("-[lL][aA][bB]").search
_EDGE = "\x01"
_MOST_RETRIES = 2


class _UnsureError(Exception):
    """Only the whole page can tell."""


def focused_object(markup: ReadablePage, focus: Focus) -> List | None:
    """An object that keeps the promise of `focus`, or `None` if the whole page must be converted."""
    labels = focus.labels
    if not labels or not labels.isdisjoint(_ADDED_NAMES) or (focus.together and "Title" in labels):
        return None
    regions = _Regions(markup, focus)
    try:
        parts = regions.read(_sites(markup, labels))
    except _UnsureError:
        return None
    title = title_of(regions.reader) if "Title" in labels else []
    return List(title + [List(objects_of(items)) for items in parts])


@lru_cache(maxsize=64)
def _start_pattern(labels: frozenset[str]) -> re.Pattern[str] | None:
    """Matches the edge before a text that starts with a label, or that a label starts with."""
    choices = []
    for label in sorted(labels):
        letters = "".join(label.split())[:24]
        if not letters or re.search(f"[{_EDGE}¹²³⁰-⁻]", letters):
            return None
        pattern = ""
        for letter in reversed(letters[1:]):
            pattern = rf"\s*+(?:(?={_EDGE})|{re.escape(letter)}{pattern})"
        choices.append(re.escape(letters[0]) + pattern)
    return re.compile(f"{_EDGE}({'|'.join(choices)})")


def _sites(markup: ReadablePage, labels: frozenset[str]) -> list[Element]:
    """The text nodes that may begin a label, in document order. No Python runs for the other nodes."""
    pattern = _start_pattern(labels)
    root = cast(LexborNode, markup.root)
    texts = f"{_EDGE}{root.text(separator=_EDGE, strip=True, skip_empty=True)}{_EDGE}"
    if pattern is None or not is_as_seen(texts, _EDGE) or pattern.search(_attribute_texts(markup)):
        raise _UnsureError
    nodes = filter(attrgetter("is_text_node"), root.traverse(include_text=True, skip_empty=True))
    sites = []
    passed = 0
    for match in pattern.finditer(texts):
        node = next(islice(nodes, texts.count(_EDGE, passed, match.start()), None), None)
        passed = match.start() + 1
        # The count is off if the page itself has the edge character.
        if node is None or not pattern.match(f"{_EDGE}{node.text().strip()}{_EDGE}"):
            raise _UnsureError
        sites.append(cast(Element, node))
    return sites


def _attribute_texts(markup: ReadablePage) -> str:
    """The texts that pictures, frames and bare links take from their attributes."""
    named = [element for tag in ("img", "area", "applet", "iframe") for element in markup.tagged(tag)]
    # Starting the selector engine costs more than this look at the source.
    if _MAY_HAVE_ARIA_LABEL(markup.text):
        named += markup.select(None, "a[aria-label]")
    texts = [
        text.strip() if text.isascii() else clean(text)
        for element in named
        for text in map(element.attributes.get, ("alt", "name", "aria-label"))
        if text
    ]
    return f"{_EDGE}{_EDGE.join(texts)}{_EDGE}"


class _Regions:
    def __init__(self, markup: ReadablePage, focus: Focus) -> None:
        self.reader = Reader(markup)
        self._markup = markup
        self._focus = focus
        self._rewrites: dict[int, bool] = {}

    def read(self, sites: list[Element]) -> list[list[Item]]:
        """The items of blocks that hold all the sites, none inside another, in document order."""
        paths = [path for site in sites if (path := _path_to(site))]
        if self._focus.together and len(paths) > 1:
            paths = [_shared_start(paths)]
        regions: dict[int, tuple[list[Element], list[Item]]] = {}
        for path in paths:
            if not any(element.mem_id in regions for element in path):
                items = self._settle(path)
                regions[path[-1].mem_id] = path, items
        return [
            items
            for path, items in regions.values()
            if len(regions) == 1 or not any(element.mem_id in regions for element in path[:-1])
        ]

    def _settle(self, path: list[Element]) -> list[Item]:
        """Shorten the path until it ends at a block that settles its labels, and read that."""
        for depth, element in enumerate(path):
            if self._rewrites_contents(element):
                del path[depth + 1 :]
                break
        retries = 0
        while path:
            element = path[-1]
            tag = element.tag
            if KINDS.get(tag) in BLOCK_KINDS and tag not in _TABLE_PARTS:
                items = self._items(element)
                if self._is_settled(items):
                    return items
                retries += len(items) > 1
                if retries > _MOST_RETRIES:
                    break
            path.pop()
        raise _UnsureError

    def _rewrites_contents(self, element: Element) -> bool:
        tag = element.tag
        kind = KINDS.get(tag, INLINE)
        if styling_of(tag, element.attributes) & STRUCK:
            return True
        if kind not in (LIST, LIST_ITEM, TABLE):
            if kind == INLINE:
                return bool(emphasis_of(tag, element.attributes))
            return kind == EMPHASIS or kind not in ENTERED_KINDS or tag in ("th", "caption", "thead", "tfoot")
        key = element.mem_id
        if key not in self._rewrites:
            if kind == TABLE:
                self._rewrites[key] = may_be_rearranged(self.reader, row_groups(element))
            elif kind == LIST:
                self._rewrites[key] = any(KINDS.get(child.tag) == LIST for child in children(element))
            else:
                self._rewrites[key] = bool(self._markup.select(element, "ul, ol, menu, dir"))
        return self._rewrites[key]

    def _items(self, element: Element) -> list[Item]:
        reader = self.reader
        if element.tag == "td":
            return cell_items(reader, element)
        reader.walk(element, alone=True)
        return reader.take(0)

    def _is_settled(self, items: list[Item]) -> bool:
        labels = self._focus.labels
        found = []
        for index, item in enumerate(items):
            value = item.value if isinstance(item, Mark) else item
            if isinstance(item, Mark) and item.kind in (DOUBTFUL, LONE, OPEN_HEADING):
                opened = item.labelled if item.kind == DOUBTFUL else Attributed(value, "")
                if not labels.isdisjoint(labels_of(opened)):
                    return False
            elif isinstance(value, Attributed) and not labels.isdisjoint(labels_of(value)):
                found.append(index)
        return not self._focus.together or len(found) < 2 or _stay_together(items[found[0] : found[-1] + 1])


def _stay_together(items: list[Item]) -> bool:
    """Whether no heading or label from outside can hold some of these items and not the rest."""
    first = items[0]
    emphasis = first.emphasis if isinstance(first, Mark) and first.kind == LABELLED else None
    return all(
        item.rank == NO_RANK
        and item.kind != LONE
        and (item.kind not in LABEL_LINES or item.emphasis == emphasis)
        for item in items[1:]
        if isinstance(item, Mark)
    )


def _path_to(site: Element) -> list[Element] | None:
    """From just inside `body` down to the site's element, or `None` if a reader does not see it."""
    path = list(ancestors(site))
    if len(path) < 3:
        raise _UnsureError
    if path[-2].tag == "head":
        return None
    del path[-2:]
    for element in path:
        tag, attributes = element.tag, element.attributes
        if KINDS.get(tag) == UNSEEN or is_hidden(attributes):
            return None
        if attributes and is_double(element, styling_of(tag, attributes)):
            raise _UnsureError
    path.reverse()
    return path


def _shared_start(paths: list[list[Element]]) -> list[Element]:
    shared = []
    for elements in zip(*paths, strict=False):
        if len({element.mem_id for element in elements}) > 1:
            break
        shared.append(elements[0])
    return shared
