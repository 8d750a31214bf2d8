"""Converting only the parts of a page in which some labels can be.

This is exact because a label begins only at the *sites* that `label_sites` finds, and a block converts alone
as it does in its page, unless an ancestor rewrites it or it leaves a heading or a label open.
"""

from __future__ import annotations

from collections.abc import Sequence

from htmlql.facts.model.objects import Attributed, Link, List, Object, labels_of
from htmlql.facts.reading.document import Focus
from htmlql.facts.reading.html.controls import ReadablePage
from htmlql.facts.reading.html.convert import title_of
from htmlql.facts.reading.html.doubles import is_double
from htmlql.facts.reading.html.element import Element
from htmlql.facts.reading.html.forms import FORM_NAMES
from htmlql.facts.reading.html.grid import row_groups
from htmlql.facts.reading.html.headings import may_be_rearranged
from htmlql.facts.reading.html.inline import MEDIA_NAMES
from htmlql.facts.reading.html.label_sites import label_sites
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
    fold,
    objects_of,
)
from htmlql.facts.reading.html.reader import Reader
from htmlql.facts.reading.html.styling import SPOKEN, STRUCK, TAG_STYLINGS, UNSPOKEN, styling_of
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

_ADDED_NAMES = FORM_NAMES | {"Frameset", *MEDIA_NAMES.values()}
_TABLE_PARTS = ("tr", "tbody", "thead", "tfoot", "th", "caption")
_MOST_RETRIES = 2


class _UnsureError(Exception):
    """Only the whole page can tell."""


def focused_object(markup: ReadablePage, focus: Focus) -> List | None:
    """An object that keeps the promise of `focus`, or `None` if the whole page must be converted."""
    labels = focus.labels
    if not labels or not labels.isdisjoint(_ADDED_NAMES) or (focus.together and "Title" in labels):
        return None
    if (sites := label_sites(markup, labels)) is None:
        return None
    regions = _Regions(markup, focus)
    try:
        parts = regions.read(sites)
    except _UnsureError:
        return None
    title = title_of(regions.reader) if "Title" in labels else []
    return List(title + [List(objects_of(items)) for items in parts])


class _Regions:
    def __init__(self, markup: ReadablePage, focus: Focus) -> None:
        self.reader = Reader(markup)
        self._markup = markup
        self._focus = focus
        self._rewrites: dict[int, bool] = {}

    def read(self, sites: list[Element]) -> list[list[Item]]:
        """The items of blocks that hold all the sites, none inside another, in document order."""
        seen: set[int] = set()
        paths = [path for site in sites if (path := _path_to(site, seen))]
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
        while path and path[-1].tag in _TABLE_PARTS:
            path.pop()
        for depth, element in enumerate(path[:-1]):
            if self._rewrites_contents(element):
                del path[depth + 1 :]
                break
        retries = 0
        while path:
            element = path[-1]
            tag = element.tag
            if KINDS.get(tag) in BLOCK_KINDS and tag not in _TABLE_PARTS:
                items = self._with_headings_closed(self._items(element))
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
        attributes = element.attributes
        if (attributes or tag in TAG_STYLINGS) and styling_of(tag, attributes) & STRUCK:
            return True
        if kind not in (LIST, LIST_ITEM, TABLE):
            if kind == INLINE:
                return bool(emphasis_of(tag, attributes))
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

    def _with_headings_closed(self, items: list[Item]) -> list[Item]:
        """A wanted heading holds the same here as in the page, if something in the region ends it."""
        closed: list[Item] = []
        opened: list[Item] = []
        rank = NO_RANK
        for item in items:
            if opened and isinstance(item, Mark) and item.rank <= rank:
                closed += fold(opened)
                opened = []
            if opened:
                opened.append(item)
            elif isinstance(item, Mark) and item.kind == OPEN_HEADING and self._is_wanted_name(item.value):
                opened, rank = [item], item.rank
            else:
                closed.append(item)
        return closed + opened

    def _is_wanted_name(self, name: Object) -> bool:
        return self._is_wanted(Attributed(name, ""))

    def _is_wanted(self, value: Object) -> bool:
        return isinstance(value, Attributed) and not self._focus.labels.isdisjoint(labels_of(value))

    def _holds_wanted(self, value: Object) -> bool:
        if isinstance(value, Attributed):
            if type(value.attribute) is type(value.value) is str:
                return False
            parts: Sequence[Object] = (value.attribute, value.value)
        else:
            parts = (value.label,) if isinstance(value, Link) else value if isinstance(value, List) else ()
        return any(
            self._is_wanted(part) or self._holds_wanted(part) for part in parts if type(part) is not str
        )

    def _is_settled(self, items: list[Item]) -> bool:
        found = []
        for index, item in enumerate(items):
            if isinstance(item, Mark) and item.kind in (DOUBTFUL, LONE, OPEN_HEADING):
                if self._is_wanted(item.labelled if item.kind == DOUBTFUL else Attributed(item.value, "")):
                    return False
            elif self._is_wanted(item.value if isinstance(item, Mark) else item):
                found.append(index)
        if not self._focus.together or not found:
            return True
        # The page's own list matches only if none inside it does, and this may be part of the page's own.
        if any(map(self._holds_wanted, objects_of(items))):
            return False
        return _stay_together(items[found[0] : found[-1] + 1])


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


def _path_to(site: Element, seen: set[int]) -> list[Element] | None:
    """From just inside `body` down to the site's element, or `None` if a reader does not see it.

    `seen` gathers the elements that are known to be seen.
    """
    path = list(ancestors(site))
    if len(path) < 3:
        raise _UnsureError
    del path[-2:]
    for element in path:
        if element.mem_id in seen:
            break
        if KINDS.get(element.tag) == UNSEEN:
            return None
        if attributes := element.attributes:
            if is_hidden(attributes):
                return None
            styling = styling_of(None, attributes)
            if styling & (SPOKEN | UNSPOKEN) and is_double(element, styling):
                raise _UnsureError
    seen.update([element.mem_id for element in path])
    path.reverse()
    return path


def _shared_start(paths: list[list[Element]]) -> list[Element]:
    shared = []
    for elements in zip(*paths, strict=False):
        if len({element.mem_id for element in elements}) > 1:
            break
        shared.append(elements[0])
    return shared
