"""Converting only the parts of a page in which some labels can be.

A label can begin only at the nodes that `label_sites` finds, its *sites*. From each, a *region* is the
smallest block around it that converts alone as it does in its page. A block may not, if an ancestor changes
how it is read (a table with headings, say), or if a heading or a label in it holds what follows the block.
"""

from __future__ import annotations

from itertools import compress
from operator import attrgetter, is_
from typing import cast

from htmlql.facts.model.objects import Attributed, List, Object
from htmlql.facts.reading.document import Focus
from htmlql.facts.reading.html.controls import ReadablePage
from htmlql.facts.reading.html.convert import title_of
from htmlql.facts.reading.html.doubles import is_double
from htmlql.facts.reading.html.element import Element
from htmlql.facts.reading.html.forms import FORM_NAMES, enter_form
from htmlql.facts.reading.html.grid import row_groups
from htmlql.facts.reading.html.inline import MEDIA_NAMES
from htmlql.facts.reading.html.label_sites import label_sites
from htmlql.facts.reading.html.layout_tables import cell_items
from htmlql.facts.reading.html.outline import Item, objects_of
from htmlql.facts.reading.html.reader import Reader
from htmlql.facts.reading.html.selectors import matches
from htmlql.facts.reading.html.settling import is_settled, with_headings_closed
from htmlql.facts.reading.html.styling import SPOKEN, STRUCK, TAG_STYLINGS, UNSPOKEN, styling_of
from htmlql.facts.reading.html.tags import (
    BLOCK,
    BLOCK_KINDS,
    EMPHASIS,
    ENTERED_KINDS,
    FORM,
    INLINE,
    KINDS,
    LIST,
    LIST_ITEM,
    TABLE,
    UNSEEN,
    children,
    emphasis_of,
    is_card,
    is_hidden,
)
from htmlql.facts.reading.html.word_sites import LabelsOrWords

_ADDED_NAMES = FORM_NAMES | {"Frameset", *MEDIA_NAMES.values()}
_TITLE = frozenset({"Title"})
_TABLE_PARTS = ("tr", "tbody", "thead", "tfoot", "th", "caption")
_PLAIN_BLOCKS = frozenset({"div", "p", "section", "article", "main", "tbody", "tr", "td"})
_MOST_RETRIES = 2
_identity = attrgetter("mem_id")


class _UnsureError(Exception):
    """Only the whole page can tell."""


def focused_object(markup: ReadablePage, focus: Focus) -> List | None:
    """An object that keeps the promise of `focus`, or `None` if the whole page must be converted."""
    constants = labels = focus.labels
    if focus.words:
        labels = LabelsOrWords(constants)
        labels.words = focus.words
        focus = focus._replace(labels=labels)
    is_sought = bool(constants or focus.words)
    if not (is_sought or focus.title) or not labels.isdisjoint(_ADDED_NAMES):
        return None
    # A word is in prose too, so the block that holds all its sites would be most of the page.
    if focus.together and (focus.words or "Title" in labels):
        return None
    # Only the whole page tells whether a `Title` in its body belongs to the top list.
    if focus.title and label_sites(markup, _TITLE) != []:
        return None
    if (sites := label_sites(markup, constants, focus.words) if is_sought else []) is None:
        return None
    try:
        parts = _Regions(markup, focus).read(sites) if sites else []
    except _UnsureError:
        return None
    title = title_of(Reader(markup)) if focus.title or "Title" in labels else []
    return List(title + [List(_without_others(objects_of(items), labels)) for items in parts])


def _without_others(values: list[Object], labels: frozenset[str]) -> list[Object]:
    """Less the plain pairs with other labels, which would only be searched in vain."""
    return [
        value
        for value in values
        if type(value) is not Attributed
        or not type(value.attribute) is type(value.value) is str
        or value.attribute in labels
    ]


class _Regions:
    def __init__(self, markup: ReadablePage, focus: Focus) -> None:
        self._reader = Reader(markup)
        self._markup = markup
        self._focus = focus
        self._rewrites: dict[int, bool] = {}
        self._seen: dict[int, tuple[list[Element], int]] = {cast("Element", markup.body).mem_id: ([], 0)}
        """The elements that a reader is known to see, each with a path through it and its depth there."""
        self._suspects: set[int] = set()
        """Those of them that might change how their contents are read. Most are plain blocks, which don't."""

    def read(self, sites: list[Element]) -> list[list[Item]]:
        """The items of blocks that hold all the sites, none inside another, in document order."""
        paths = [path for site in sites if (path := self._path_to(site)) is not None]
        if self._focus.together and len(paths) > 1:
            paths = [_shared_start(paths[0], paths[-1])]
        regions: dict[int, tuple[list[Element], list[Item]]] = {}
        for path in paths:
            if regions.keys().isdisjoint(map(_identity, path)):
                items = self._settle(path)
                regions[path[-1].mem_id] = path, items
        return [
            items
            for path, items in regions.values()
            if len(regions) == 1 or regions.keys().isdisjoint(map(_identity, path[:-1]))
        ]

    def _path_to(self, site: Element) -> list[Element] | None:
        """From just inside `body` down to the site's parent, or `None` if a reader does not see it."""
        seen, climbed = self._seen, []
        element = site.parent
        while element is not None and (key := element.mem_id) not in seen:
            climbed.append((element, key))
            element = element.parent
        if element is None:
            raise _UnsureError
        through, depth = seen[key]
        path = through[:depth]
        for element, key in reversed(climbed):
            tag, attributes = element.tag, element.attributes
            if KINDS.get(tag) == UNSEEN or (attributes and is_hidden(attributes)):
                return None
            styling = styling_of(None, attributes) if attributes else 0
            if styling & (SPOKEN | UNSPOKEN) and is_double(element, styling):
                raise _UnsureError
            if styling or tag not in _PLAIN_BLOCKS:
                self._suspects.add(key)
            path.append(element)
            seen[key] = path, len(path)
        return path.copy()

    def _settle(self, path: list[Element]) -> list[Item]:
        """Shorten the path until it ends at a block that `is_settled`, and give that block's items."""
        while path and path[-1].tag in _TABLE_PARTS:
            path.pop()
        for depth, element in enumerate(path[:-1]):
            if element.mem_id in self._suspects and self._rewrites_contents(path, depth):
                del path[depth + 1 :]
                break
        retries = 0
        while path and retries <= _MOST_RETRIES:
            element = path[-1]
            rank = None
            if KINDS.get(element.tag) in BLOCK_KINDS and element.tag not in _TABLE_PARTS:
                items, rank = with_headings_closed(self._items(path), self._focus.labels)
                if rank is None and is_settled(items, self._focus):
                    return items
                retries += len(items) > 1
            path.pop()
            while rank and path and self._leaves_open(path[-1], element, rank):
                path.pop()
        raise _UnsureError

    def _rewrites_contents(self, path: list[Element], depth: int) -> bool:
        """Whether a block inside this element may read otherwise alone, so that the region must hold it."""
        element = path[depth]
        tag = element.tag
        kind = KINDS.get(tag, INLINE)
        attributes = element.attributes
        if (attributes or tag in TAG_STYLINGS) and styling_of(tag, attributes) & STRUCK:
            return True
        if kind == FORM:
            return False
        if kind not in (LIST, LIST_ITEM, TABLE):
            if kind == INLINE:
                return bool(emphasis_of(tag, attributes))
            return kind == EMPHASIS or kind not in ENTERED_KINDS or tag in ("th", "caption", "thead", "tfoot")
        key = element.mem_id
        if key not in self._rewrites:
            if kind == TABLE:
                from htmlql.facts.reading.html.headings import may_be_rearranged

                self._rewrites[key] = may_be_rearranged(
                    self._reader_inside(path[:depth]), row_groups(element)
                )
            elif kind == LIST:
                self._rewrites[key] = any(KINDS.get(child.tag) == LIST for child in children(element))
            else:
                self._rewrites[key] = bool(self._markup.select(element, "ul, ol, menu, dir"))
        return self._rewrites[key]

    def _reader_inside(self, path: list[Element]) -> Reader:
        """In a form, the texts that label its controls are left out."""
        reader = self._reader
        reader.taken, reader.filters_text, reader.in_form = {}, False, False
        for element in path:
            if element.tag == "form":
                enter_form(reader, element)
        return reader

    def _items(self, path: list[Element]) -> list[Item]:
        reader, element = self._reader_inside(path[:-1]), path[-1]
        if element.tag == "td":
            return cell_items(reader, element)
        reader.walk(element, alone=True)
        return reader.take(0)

    def _leaves_open(self, outer: Element, inner: Element, rank: int) -> bool:
        """Whether `outer` is a mere wrapper, with nothing after `inner` that would end a heading in it."""
        if KINDS.get(outer.tag) != BLOCK or outer.tag == "td" or is_card(outer, outer.attributes):
            return False
        ending = ",".join(f"h{higher}" for higher in range(1, rank + 1))
        last_in_outer, last_in_inner = (matches(each, ending)[-1:] for each in (outer, inner))
        return list(map(_identity, last_in_outer)) == list(map(_identity, last_in_inner))


def _shared_start(first: list[Element], last: list[Element]) -> list[Element]:
    return list(compress(first, map(is_, first, last)))
