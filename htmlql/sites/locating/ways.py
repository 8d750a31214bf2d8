"""The ways in which one value could have been extracted from its page."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from itertools import takewhile
from typing import NamedTuple
from weakref import WeakKeyDictionary

from htmlql.facts.model.objects import text_of, unstruck_text
from htmlql.facts.predicates.functions.money import CURRENCY_SIGN
from htmlql.facts.reading.html.text import clean
from htmlql.facts.reading.locators.oll import Locator, Node
from htmlql.facts.reading.locators.oll.syntax import ANY, CONTENTS, Filter, PathStep
from htmlql.sites.locating.candidates import by_columns, by_labels, in_head
from htmlql.sites.locating.forms import are_amounts
from htmlql.sites.locating.indexed_page import Page, spans
from htmlql.sites.locating.proposals import propose, repeating, to_members
from htmlql.sites.locating.published import schema_readings
from htmlql.sites.locating.readings import (
    H1,
    ByLabel,
    ByLocator,
    FieldScope,
    Hit,
    InHead,
    Reading,
    attribute_holders,
    rests_on_layout,
    text_expression,
)
from htmlql.sites.locating.routes import Route, Router
from htmlql.sites.locating.row_fields import within_row
from htmlql.sites.locating.template import Template
from htmlql.sites.locating.trimming import WHOLE, Cut, cuts_for, shapes_of
from htmlql.translator import syntax

_MOST_HITS = 200
"""A label or a property that a page has more often than this is not worth trimming."""
_MOST_PLACES = 8
_MOST_TRIMMED_PLACES = 3
_ASIDE = frozenset({"option", "nav", "footer", "noscript", "button", "textarea", "aside"})
_ASIDE_NAME = re.compile(r"(?i)(?<![a-z])(?:nav|menu)|crumb|dropdown|footer|related|similar|recommend")


class Way(NamedTuple):
    """A candidate extractor: a pattern that reaches a text, and how to cut the value out of that text."""

    reading: Reading
    cut: Cut = WHOLE
    unstruck: bool = False
    """Whether it passes over what is struck out, as an old price is."""

    def take(self, hits: list[Hit]) -> list[Hit]:
        """The distinct values in what the reading reached."""
        found: dict[str, Hit] = {}
        for hit in hits:
            if self.unstruck:
                hit = Hit(unstruck_text(hit.text), hit.node)
            if self.cut is WHOLE and hit.text:
                found.setdefault(hit.text, hit)
                continue
            for value in self.cut.apply(hit.text):
                found.setdefault(value, Hit(value, hit.node))
        return list(found.values())

    def values(self, scope: FieldScope) -> list[str]:
        return [hit.text for hit in self.take(self.reading.hits(scope))]

    def pieces(self, source: syntax.Node) -> syntax.Node:
        """The expression for the text, or its pieces, given the variable that the reading binds."""
        return self.cut.pieces(text_expression(self.reading, source, self.unstruck))

    @property
    def needs_recognition(self) -> bool:
        """Whether it is safe only on recognised pages: it goes by layout, or trims a title."""
        is_piece = bool(self.cut.keep) and (self.reading == H1 or isinstance(self.reading, InHead))
        return is_piece or rests_on_layout(self.reading)

    @property
    def description(self) -> str:
        return self.reading.description + self.cut.description


class Occurrence(NamedTuple):
    """A node that has a value in its text, or in an attribute."""

    node: Node
    text: str
    attribute: str = ""


def places_of(page: Page, value: str, start: Node | None = None) -> list[Occurrence]:
    """The nodes that hold the value, shortest text first. For a `Pointed`, only those at its place."""
    pointed = page.place_of(value)
    for inside in (pointed, start) if pointed and (not start or start.holds(pointed)) else (start,):
        found = [Occurrence(node, page.shown(node)) for node in page.holders(value, inside)] or [
            Occurrence(node, page.markup.attribute(node.element, name) or "", name)
            for node, name in attribute_holders(page, value, inside)
        ]
        if found:
            break
    return sorted(found, key=lambda place: len(place.text))


def is_at(page: Page, reading: Reading, hit: Hit, value: str) -> bool:
    """Whether the reading takes a `Pointed` value from its own place, and not an equal one elsewhere."""
    pointed = page.place_of(value)
    if pointed is None:
        return True
    if hit.node:
        return hit.node.holds(pointed) or pointed.holds(hit.node)
    if not isinstance(reading, ByLabel) or reading.is_column:
        return True
    # The page's object has no places, so no equal value may stand between the label and this place.
    own, *_ = [place.node for place in places_of(page, value)] or [pointed]
    earlier = [node.rank for node in page.holders(str(value)) if node.end < own.rank]
    labels = [node.rank for node in page.holders(reading.label)]
    return not labels or any(max(earlier, default=0) < rank <= own.rank for rank in labels)


def likeliest(router: Router, template: Template, places: list[Occurrence], value: str) -> list[Occurrence]:
    """The few places that the user most probably meant."""

    def doubt(place: Occurrence) -> float:
        before = router.page.before(place.node, 1)
        label = min((template.label_cost(router.page, text) for text in before), default=2.0)
        marks = [mark.cost for outer in place.node.ancestors()[:2] for mark in router.marks(outer)]
        return min(label, *marks, 2.0) + aside_cost(place.node)

    exact = sorted((place for place in places[:200] if place.text == value), key=doubt)
    inexact = [place for place in places if place.text != value][:20]
    inexact.sort(key=lambda place: doubt(place) + len(place.text) / 50 - 3 * router.discount(place.text))
    return exact[:_MOST_PLACES] + inexact[: _MOST_TRIMMED_PLACES - bool(exact)]


def ways_to(
    template: Template, router: Router, place: Occurrence, values: Sequence[str], many: bool
) -> Iterator[tuple[Way, float]]:
    """Candidates that use OLL to reach the first value, each with its cost."""
    page = router.page
    plain = place.text if place.attribute else page.plain(place.node)
    is_plain = len(plain) < len(clean(place.text)) and bool(spans(values[0], plain))
    cuts = cuts_for(plain if is_plain else place.text, values, many)
    routes = propose(template, router, place.node, 60 if cuts == [WHOLE] else 14, not place.attribute)
    if many:
        routes += [each for route in routes for each in repeating(route)]
        routes += to_members(template, router, members_from(page, place.node, values))
    elif router.start.parent is not None:
        routes = within_row(router, place.node, routes)
    aside = aside_cost(place.node)
    for route in routes:
        if not (place.attribute and _reads_own_value(route, place.attribute, values[0])):
            for cut in cuts:
                way = Way(ByLocator(route.locator, place.attribute, is_plain), cut)
                yield way, route.cost + cut.cost + aside


def ways_to_amount(
    template: Template, router: Router, place: Occurrence, value: str
) -> Iterator[tuple[Way, float]]:
    """More ways to a price: what holds its sign or the old price too, and the first amount in a row."""
    page = router.page
    seen = {place.text}
    for outer in takewhile(lambda each: each is not router.start, place.node.ancestors()[:5]):
        shown = page.shown(outer) if page.size(outer) < 8 else ""
        if (
            shown not in seen
            and are_amounts("price", [standing := unstruck_text(shown)])
            and value in standing
        ):
            seen.add(shown)
            yield from ways_to(template, router, Occurrence(outer, standing), [value], False)
    if router.start.parent and (sign := re.match(CURRENCY_SIGN, place.text)):
        first = PathStep(".", True, ANY, (Filter(CONTENTS, ((sign[0], ""),)),), 1)
        for shape, _ in shapes_of(value, place.text)[:1]:
            yield Way(ByLocator(Locator((first,))), Cut(keep=f"^.*?({shape})")), 1.0


def ways_around(
    template: Template, scope: FieldScope, name: str, values: Sequence[str], many: bool
) -> Iterator[tuple[Way, float]]:
    """Candidates that use labels, columns or the page's metadata, each with its cost."""
    if scope.row is None:
        readings = [*by_labels(template, scope.page, name, values[0]), *published(scope.page)]
    else:
        readings = list(by_columns(scope.row, values[0]))
    for reading, cost in readings:
        hits = reading.hits(scope)
        texts = [hit.text for hit in hits if spans(values[0], hit.text)]
        for text in sorted(texts, key=len)[:1]:
            for cut in cuts_for(text, values, many) if len(hits) <= _MOST_HITS or text == values[0] else ():
                # A label says little about a value that is a small part of what it labels.
                remainder = 0.0 if cut.separator else min((len(text) - len(values[0])) / 80, 2.0)
                yield Way(reading, cut), cost + cut.cost + remainder


_PUBLISHED: WeakKeyDictionary[Page, list[tuple[Reading, float]]] = WeakKeyDictionary()


def published(page: Page) -> list[tuple[Reading, float]]:
    """A reading for each property in the page's metadata, with its cost."""
    if page not in _PUBLISHED:
        _PUBLISHED[page] = [*schema_readings(page), *in_head(page)]
    return _PUBLISHED[page]


def members_from(page: Page, first: Node, values: Sequence[str]) -> list[Node]:
    """The place of each value that is nearest after the one before."""
    found = [first]
    for value in values[1:5]:
        found += [node for node in page.holders(value) if node.rank > found[-1].end][:1]
    return found


def aside_cost(node: Node) -> float:
    """What it costs to take a value from a menu or a footer."""
    outers = node.ancestors()
    if any(outer.tag in _ASIDE for outer in outers):
        return 1.5
    names = " ".join(outer.attributes.get(name) or "" for outer in outers[:6] for name in ("class", "id"))
    return 0.8 * bool(_ASIDE_NAME.search(names))


def _reads_own_value(route: Route, attribute: str, value: str) -> bool:
    """Whether the route filters on the very value that it is to read, and so fits only this page."""
    filters = (each for step in route.steps for each in step.filters if each.name == attribute)
    return any(value in piece for each in filters for piece in each.patterns[0])


def is_on(page: Page, value: str) -> bool:
    """Whether any way could lead to the value."""
    texts = (hit.text for reading, _ in published(page) for hit in reading.hits(FieldScope(page)))
    in_object = not page.search.nodes and spans(value, text_of(page.value))
    return bool(in_object or places_of(page, value)) or any(spans(value, text) for text in texts)
