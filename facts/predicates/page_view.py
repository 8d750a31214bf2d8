"""One page as its clauses see it: its object and its located elements, each converted only when asked for."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Any

from htmlql.facts.model.objects import Number, Object
from htmlql.facts.predicates.tree import Tree

if TYPE_CHECKING:
    from htmlql.facts.reading.html.element import Element
    from htmlql.facts.reading.html.markup import Markup
    from htmlql.facts.reading.locators.oll import Search

LOCATOR_PREDICATES = ("css", "oll", "jsonld", "html_attribute")


class PageView(Tree):
    """An element, or one of its HTML attributes, takes a node number too, with nothing in it."""

    def __init__(self, url: str, markup: Markup | None, whole: Callable[[], Object]) -> None:
        super().__init__()
        self.url = url
        self.stored: dict[str, set[tuple[Any, ...]]] = {}
        """What this page's earlier clauses derived."""
        self._markup = markup
        self._whole = whole
        self._root: int | None = None
        self._elements: dict[int, tuple[Element | None, str]] = {}
        self._numbers: dict[tuple[int, str], int] = {}
        self._contents: dict[int, int] = {}
        self._searches: dict[int, Search] = {}
        self._origins: list[Element] = []
        self._is_numbered_in_order = True
        """True while all elements came from one search, which spares ranking them."""

    def page(self) -> list[tuple[str, int]]:
        if self._root is None:
            self._root = self.add(self._whole())
        return [(self.url, self._root)]

    def document(self) -> list[tuple[str, int]]:
        return [(self.url, self._number(None))] if self._markup else []

    def content(self, number: int) -> int:
        if number not in self._contents:
            element, name = self._elements[number]
            assert self._markup and element is not None
            value = self._markup.attribute(element, name) if name else self._markup.content(element)
            self._contents[number] = self.add(value)
        return self._contents[number]

    def css(self, number: int, selector: str) -> list[int]:
        assert self._markup
        return self._numbered(self._markup.select(self._elements[number][0], selector))

    def jsonld(self, number: int) -> list[int]:
        assert self._markup
        return self._numbered(self._markup.jsonld(self._elements[number][0]))

    def html_attribute(self, number: int, name: str) -> int | None:
        element = self._elements[number][0]
        assert self._markup
        if element is None or self._markup.attribute(element, name) is None:
            return None
        return self._numbered([element], name)[0]

    def oll(self, number: int, expression: str) -> list[tuple[Any, ...]]:
        from htmlql.facts.reading.locators.oll import Search, parse_locator

        assert self._markup
        start = self._elements[number][0] or self._markup.body
        if start is None:
            return []
        if number not in self._searches:
            self._searches[number] = Search(start)
        found = self._searches[number].locate(parse_locator(expression))
        elements = self._numbered([element for element, _ in found])
        return [(element, *map(Number, counts)) for element, (_, counts) in zip(elements, found, strict=True)]

    def _numbered(self, elements: list[Element], name: str = "") -> list[int]:
        self._is_numbered_in_order &= len(self._elements) == 1
        return [self._number(element, name) for element in elements]

    def _number(self, element: Element | None, name: str = "") -> int:
        key = (-1 if element is None else element.mem_id, name)
        if key not in self._numbers:
            self._numbers[key] = self.add(None)
            self._elements[self._numbers[key]] = (element, name)
        return self._numbers[key]

    def element_of(self, node: int) -> Element | None:
        """The located element that a node is, or was converted from."""
        while self.parents[node] >= 0:
            node = self.parents[node]
        number = next((number for number, root in self._contents.items() if root == node), node)
        return self._elements[number][0] if number in self._elements else None

    def in_reading_order(self, nodes: Iterable[int], interleaved: bool = False) -> list[int]:
        """The page's own nodes come before those of located elements, unless they are to be `interleaved`."""
        if not self._elements:
            return sorted(nodes)
        owners = {root: number for number, root in self._contents.items()}
        starts = sorted({*owners, *self._elements})
        own = self.inside(self._root) if self._root is not None else range(0)
        is_ranked = not self._is_numbered_in_order or (interleaved and bool(own))
        places, reached = {}, -2
        for node in sorted(nodes):
            if node in own:
                reached = max(reached, self.origin(node)) if interleaved else reached
                places[node] = (reached, "", node)
            else:
                start = starts[bisect_right(starts, node) - 1]
                number = owners.get(start, start)
                element = self.rank(number) if is_ranked else (number, "")
                places[node] = (*element, (node - start if start in owners else -1) - len(self.objects))
        return sorted(places, key=places.__getitem__)

    def origin(self, node: int) -> int:
        """The rank of the element in which one of the page's own nodes starts."""
        from htmlql.facts.reading.html.origins import origins

        assert self._markup and self._root is not None
        self._origins = self._origins or origins(self._markup, self.objects[self._root])
        while self.ends[node] > node + 1:
            node += 1
        return self._markup.rank(self._origins[node - self._root])

    def rank(self, number: int) -> tuple[int, str]:
        element, name = self._elements[number]
        assert self._markup
        return (-1 if element is None else self._markup.rank(element), name)
