"""One page as its clauses see it: its object and its located elements, each converted only when asked for."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Callable, Hashable, Iterable
from typing import TYPE_CHECKING, Any

from htmlql.facts.diagnostics import Diagnostic
from htmlql.facts.model.objects import Number, Object
from htmlql.facts.predicates.builtins import LOCATOR_PREDICATES
from htmlql.facts.predicates.tree import Tree
from htmlql.facts.reading.locators.elements import content_of
from htmlql.facts.reading.locators.kind import Found, SearchedPage

if TYPE_CHECKING:
    from htmlql.facts.reading.html.element import Element
    from htmlql.facts.reading.html.markup import Markup

_FEW_FINDS = 40
"""To order more than these, numbering the whole page is quicker."""


class PageView(Tree):
    """Whatever a locator finds gets an empty node. `content` leads from there to the nodes of its object."""

    def __init__(self, url: str, markup: Markup | None, whole: Callable[[], Object]) -> None:
        super().__init__()
        self.url = url
        self.stored: dict[str, set[tuple[Any, ...]]] = {}
        """What this page's earlier clauses derived."""
        self.warnings: list[Diagnostic] = []
        self.fruitless: list[tuple[Element, object]] = []
        """Each element inside which `css` found nothing, with the selector."""
        self.partial_tables = markup.partial_tables if markup else []
        self._markup = markup
        self._whole = whole
        self._root: int | None = None
        self._document: list[tuple[str, int]] = []
        self._elements: dict[int, Found] = {}
        self._numbers: dict[Hashable, int] = {}
        self._contents: dict[int, int] = {}
        self._searched = markup and SearchedPage(markup, {}, self.warnings)
        self._origins: list[Element] = []
        self._is_numbered_in_order = True
        """True while all finds came from one search: their numbers are then in reading order already."""
        self._attribute_places: dict[int, tuple[int, str]] = {}
        """An attribute is numbered when it is read, but stands at its element's number."""

    def page(self) -> list[tuple[str, int]]:
        if self._root is None:
            self._root = self.add(self._whole())
        return [(self.url, self._root)]

    def document(self) -> list[tuple[str, int]]:
        if self._markup and not self._document:
            self._document = [(self.url, self._node_of(Found(None)))]
        return self._document

    def content(self, number: int) -> int:
        if number not in self._contents:
            element, value, _, _ = self._elements[number]
            if value is None:
                assert self._searched and element is not None
                value = (content_of(self._searched, element),)
            self._contents[number] = self.add(value[0])
        return self._contents[number]

    def locate(self, predicate: str, number: int, *constants: str) -> Any:
        """Answers a locator's predicate in its mode: with a node or None, with nodes, or with rows."""
        kind = LOCATOR_PREDICATES[predicate]
        inside, value, _, _ = self._elements[number]
        arguments = (re.compile(constants[0]),) if constants[1:] == ("regex",) else constants[:1]
        found = kind.find(self._searched, inside, *arguments) if value is None else ()
        if kind.is_of_element:
            if not found:
                return None
            self._attribute_places[node := self._node_of(found[0])] = number, found[0].key
            return node
        if found and len(self._elements) > 1:
            self._is_numbered_in_order = False
        elif not found and inside is not None and predicate == "css":
            self.fruitless.append((inside, constants[0]))
        if kind.variables:
            return [(self._node_of(each), *map(Number, each.numbers)) for each in found]
        return list(map(self._node_of, found))

    def number_of(self, element: Element, attribute: str = "") -> int:
        """The node that a locator would give for an element, or for one of its attributes."""
        self._is_numbered_in_order = False
        if not attribute:
            return self._node_of(Found(element))
        assert self._markup
        return self._node_of(Found(element, (self._markup.attribute(element, attribute),), attribute))

    def _node_of(self, found: Found) -> int:
        element, value, key, _ = found
        identity = (-1 if element is None else element.mem_id, key, value)
        if (number := self._numbers.get(identity)) is None:
            number = self._numbers[identity] = self.add(None)
            self._elements[number] = found
        return number

    def element_of(self, node: int) -> Element | None:
        """The located element that a node is, or was converted from."""
        while self.parents[node] >= 0:
            node = self.parents[node]
        number = next((number for number, root in self._contents.items() if root == node), node)
        return self._elements[number].element if number in self._elements else None

    def in_reading_order(self, nodes: Iterable[int], interleaved: bool = False) -> list[int]:
        """The page's own nodes come before those of located elements, unless they are to be `interleaved`."""
        if not self._elements:
            return sorted(nodes)
        owners = {root: number for number, root in self._contents.items()}
        starts = sorted({*owners, *self._elements})
        own = self.inside(self._root) if self._root is not None else range(0)
        place_of = self.rank if interleaved and own else self._places_among_finds()
        places, reached = {}, -2
        for node in sorted(nodes):
            if node in own:
                reached = max(reached, self.origin(node)) if interleaved else reached
                places[node] = (reached, "", node)
            else:
                start = starts[bisect_right(starts, node) - 1]
                element = place_of(owners.get(start, start))
                places[node] = (*element, (node - start if start in owners else -1) - len(self.objects))
        return sorted(places, key=places.__getitem__)

    def _places_among_finds(self) -> Callable[[int], tuple[int, str]]:
        """Like `rank`, but quicker, since its places need only be compared with each other."""
        if self._is_numbered_in_order:
            return lambda number: self._attribute_places.get(number, (number, ""))
        if len(self._elements) > _FEW_FINDS:
            return self.rank
        from htmlql.facts.reading.html.document_order import ranks_among

        ranks = ranks_among(found.element for found in self._elements.values() if found.element is not None)
        return {
            number: (-1 if element is None else ranks[element.mem_id], key)
            for number, (element, _, key, _) in self._elements.items()
        }.__getitem__

    def origin(self, node: int) -> int:
        """The rank of the element in which one of the page's own nodes starts."""
        from htmlql.facts.reading.html.origins import origins

        assert self._markup and self._root is not None
        self._origins = self._origins or origins(self._markup, self.objects[self._root])
        while self.ends[node] > node + 1:
            node += 1
        return self._markup.rank(self._origins[node - self._root])

    def rank(self, number: int) -> tuple[int, str]:
        element, _, key, _ = self._elements[number]
        assert self._markup
        return (-1 if element is None else self._markup.rank(element), key)
