"""Ways from one node to another, as OLL steps.

Each route has a cost, which guesses how easily a change of layout breaks it: about 0 for a label,
1 for a meaningful attribute, and 1 more for each position that has to be counted.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

from htmlql.facts.reading.html.text import clean
from htmlql.facts.reading.locators.oll import Locator, Node
from htmlql.facts.reading.locators.oll.outline import SECTIONS
from htmlql.facts.reading.locators.oll.syntax import ANY, CONTENTS, TEXT, WORDS, Filter, PathStep, exactly
from htmlql.sites.locating.indexed_page import Page
from htmlql.sites.locating.template import GENERATED, ICON

HAS_WORDS = Filter(WORDS, (("", ""),))
_NAMING = {"itemprop": 0.4, "property": 0.5, "data-testid": 0.6, "id": 0.8, "class": 1.0, "rel": 1.1}
_NAMING |= {"name": 1.2, "headers": 0.8, "data-label": 0.3, "data-th": 0.3, "role": 1.4}
_STYLING = ("color", "size", "bgcolor", "style", "width", "align")
_RARE_TAGS = {"h1": -0.7, "h2": 1.3, "h3": 1.6, "address": 0.7, "time": 1.0, "main": 0.7, "article": 1.0}
_SHAPES = (("www.", ""), ("http", "://", ""), ("", "@", ".", ""))
_MODULE_CLASS = re.compile(r"([A-Za-z][\w-]*?[A-Za-z]_+[A-Za-z-]+__)(?=.*[\dA-Z])[\w-]{5,8}")
"""As `Card_price__x7Kq2`, whose ending changes whenever the site is built anew."""
_LINK_KIND = re.compile(r"(?:https?://[^/]+)?[./]*[A-Za-z_-]+/|[^?]*\?[\w-]+=")


class Route(NamedTuple):
    steps: tuple[PathStep, ...]
    cost: float

    def then(self, other: Route) -> Route:
        return Route(self.steps + other.steps, self.cost + other.cost)

    def dearer(self, cost: float) -> Route:
        return Route(self.steps, self.cost + cost)

    @property
    def locator(self) -> Locator:
        return Locator(self.steps)


class Mark(NamedTuple):
    """Filters that set an element apart from others with its tag, such as a class, and their cost."""

    filters: tuple[Filter, ...]
    cost: float


def cheapest(routes: Iterator[Route] | list[Route], most: int) -> list[Route]:
    best: dict[tuple[PathStep, ...], Route] = {}
    for route in sorted(routes, key=lambda route: route.cost):
        best.setdefault(route.steps, route)
    return list(best.values())[:most]


def name_words(text: str) -> set[str]:
    """`ISBN-13`, `isbn_13` and `bookIsbn` share a word."""
    return {word.lower().rstrip("s") for word in re.findall(r"[A-Z]{3,}(?![a-z])|[^\W\d_][a-z]{2,}", text)}


class Router:
    """Makes routes on one page. Wording and attributes that resemble `name` cost less."""

    def __init__(self, page: Page, name: str = "", start: Node | None = None) -> None:
        self.page = page
        self.start = start or page.search.root
        self._name = name_words(name)

    def discount(self, text: str) -> float:
        """What to take off a cost if the text shares a word with the field's name."""
        return 0.6 if self._name & name_words(text) else 0.0

    def marks(self, node: Node) -> list[Mark]:
        """The three cheapest marks of the element."""
        found = [Mark((), _RARE_TAGS[node.tag])] if node.tag in _RARE_TAGS else []
        attributes = node.attributes
        for name, cost in (_NAMING | dict.fromkeys(_STYLING, 2.0)).items():
            whole = clean(attributes.get(name) or "")
            for value in whole.split()[:3] if name == "class" else [whole][: 0 < len(whole) < 80]:
                if name == "class" and (module := _MODULE_CLASS.fullmatch(value)):
                    found.append(Mark((Filter(name, ((module[1], ""),)),), cost - self.discount(module[1])))
                    continue
                odd = 1.2 if GENERATED.search(value) and name in _NAMING else 0.0
                found.append(Mark((exactly(name, value),), cost + odd - self.discount(value)))
        if node.tag == "a" and (kind := _LINK_KIND.match(clean(attributes.get("href") or ""))):
            found.append(Mark((Filter("href", ((kind[0], ""),)),), 1.2 - self.discount(kind[0])))
        if node.tag == "img" and ICON.search(icon := (attributes.get("src") or "").rpartition("/")[2][-40:]):
            found.append(Mark((Filter("src", (("", icon),)),), 0.8 - self.discount(icon)))
        return sorted(found, key=lambda mark: mark.cost)[:3]

    def step(
        self, origin: Node, node: Node, move: Literal[".", ","], deep: bool, mark: Mark, tag: str = ""
    ) -> list[Route]:
        """The one step from `origin` that picks `node`, if there is one of this form."""
        step = PathStep(move, deep, tag or node.tag, mark.filters)
        choices = self.page.search.choices(step, origin, self.start)
        if node not in choices:
            return []
        number = choices.index(node) + 1
        counting = 0.1 * (len(choices) > 1) if number == 1 else min(0.6 + 0.2 * number, 2.5)
        return [Route((step._replace(pick=number if deep or number > 1 else None),), mark.cost + counting)]

    def rigid(self, origin: Node, node: Node, marked: bool = False) -> Route:
        """Child by child. With `marked`, by a class or an id where there is one."""
        route = Route((), 0.0)
        while node is not origin and node.parent is not None:
            marks = self.marks(node) if marked else []
            mark = Mark(marks[0].filters, 0.4) if marks and marks[0].cost < 1.3 else Mark((), 0.3)
            route = (self.step(node.parent, node, ".", False, mark) or [route])[0].then(route)
            node = node.parent
        return route

    def descents(self, origin: Node, node: Node) -> list[Route]:
        """Routes to a node from one that holds it."""
        if origin is node:
            return [Route((), 0.0)]
        routes = [self.rigid(origin, node), self.rigid(origin, node, marked=True)]
        size = min(0.03 * self.page.size(origin), 1.0)
        if node.tag == TEXT:
            routes += self.step(origin, node, ".", True, Mark((HAS_WORDS,), 0.3 + size), TEXT)
            for mark in self.by_shape(node):
                routes += self.step(origin, node, ".", True, mark._replace(cost=mark.cost + size))
        if node.parent is origin and len(origin.children) > 1 and origin.children[-1] is node:
            routes.append(Route((PathStep(".", False, ANY, (), -1),), 1.0))
        for inner in [node, *node.ancestors()[:2]]:
            if inner is origin:
                break
            if inner.tag == TEXT or inner.tag in SECTIONS:
                continue
            marks = [Mark(mark.filters, 0.15 + 0.35 * mark.cost) for mark in self.marks(inner)[:2]]
            for mark in [*marks, Mark((), 0.35 + size)]:
                for route in self.step(origin, inner, ".", True, mark):
                    routes.append(route.then(self.rigid(inner, node)))
        return cheapest(routes, 6)

    def onwards(self, origin: Node, node: Node) -> list[Route]:
        """Routes to a node from an earlier one."""
        routes: list[Route] = []
        branch = next(each for each in [node, *node.ancestors()] if each.parent and each.parent.holds(origin))
        forms = [(ANY, Mark((), 0.1)), (ANY, Mark((HAS_WORDS,), 0.2)), (branch.tag, Mark((), 0.25))]
        forms += [(branch.tag, Mark(mark.filters, 0.45)) for mark in self.marks(branch)[:1]]
        for tag, mark in forms:
            for scan in self.step(origin, branch, ",", False, mark, tag):
                routes += map(scan.then, self.descents(branch, node))
        if node.tag == TEXT:
            routes += self.step(origin, node, ",", True, Mark((HAS_WORDS,), 0.35), TEXT)
            for mark in self.by_shape(node):
                routes += self.step(origin, node, ",", True, mark)
        element = node.parent if node.tag == TEXT else node
        if element is not None and not element.holds(origin):
            marks = [Mark(mark.filters, 0.4 + 0.4 * mark.cost) for mark in self.marks(element)[:2]]
            for mark in [*marks, Mark((), 0.9)]:
                for route in self.step(origin, element, ",", True, mark):
                    routes.append(route.then(self.rigid(element, node)))
        return cheapest(routes, 10)

    def entries(self, node: Node, mark: Mark) -> list[Route]:
        """Routes from the start straight to the node: `*.p[mark]`, then the counted `*.p[mark](2)`."""
        counted = self.step(self.start, node, ".", True, mark)
        each = [Route((route.steps[0]._replace(pick=None),), mark.cost) for route in counted]
        return each + [route.dearer(0.6) for route in counted]

    def by_shape(self, text: Node) -> list[Mark]:
        """A mark from the punctuation of a phone number, price or address: `(01) 23-45` gives `(*) *-*`."""
        contents = self.page.search.contents(text)
        if 2 * sum(map(str.isdigit, contents)) >= len(contents) - 3 > 0:
            pieces = tuple(re.split(r"\d+(?:,\d+)*", contents))
        else:
            pieces = next((shape for shape in _SHAPES if Filter(CONTENTS, (shape,)).accepts(contents)), ())
        telling = len(pieces) > 1 and "".join(pieces).strip()
        return [Mark((Filter(CONTENTS, (pieces,)),), 0.75)] if telling else []
