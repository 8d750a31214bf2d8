"""The ways in which one value could have been extracted from its page."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple
from weakref import WeakKeyDictionary

from htmlql.facts.model.objects import text_of, unstruck_text
from htmlql.facts.reading.html.text import clean
from htmlql.facts.reading.locators.oll import Locator
from htmlql.facts.reading.locators.oll.syntax import EACH
from htmlql.sites.locating.candidates import by_columns, by_labels, in_head
from htmlql.sites.locating.indexed_page import Page, spans
from htmlql.sites.locating.places import (
    Occurrence,
    aside_cost,
    members_from,
    places_of,
)
from htmlql.sites.locating.proposals import forms_of, propose, repeating, to_members
from htmlql.sites.locating.published import schema_readings
from htmlql.sites.locating.readings import H1, ByLabel, ByLocator, FieldScope, Hit, InHead, Reading
from htmlql.sites.locating.routes import Route, Router
from htmlql.sites.locating.row_fields import within_row
from htmlql.sites.locating.sections import to_section
from htmlql.sites.locating.template import Template
from htmlql.sites.locating.traits import rests_on_layout, text_expression
from htmlql.sites.locating.trimming import WHOLE, Cut, cuts_for, escaped
from htmlql.translator import syntax

_MOST_HITS = 200
"""A label or a property that a page has more often than this is not worth trimming."""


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
        is_innermost = isinstance(self.reading, ByLocator) and self.reading.is_innermost
        return self.reading.description + ", innermost items" * is_innermost + self.cut.description

    def innermost(self) -> Way | None:
        """For a way to a list's items, one that takes an inner list's items in place of their holder."""
        reading = self.reading
        if not isinstance(reading, ByLocator) or reading.attribute or not reading.locator.steps:
            return None
        *lead_in, last = reading.locator.steps
        if last.tag != "li" or last.move != "." or last.pick != (None if last.deep else EACH):
            return None
        locator = Locator((*lead_in, last._replace(deep=True, pick=None)))
        return self._replace(reading=reading._replace(locator=locator, is_innermost=True))


def ways_to(
    template: Template, router: Router, place: Occurrence, values: Sequence[str], many: bool
) -> Iterator[tuple[Way, float]]:
    """Candidates that use OLL to reach the first value, each with its cost."""
    page = router.page
    plain = place.text if place.attribute else page.plain(place.node)
    is_plain = len(plain) < len(clean(place.text)) and bool(spans(values[0], plain))
    cuts = cuts_for(plain if is_plain else place.text, values, many)
    if many and (bullet := re.fullmatch(rf"(\W+){re.escape(values[0])}", plain if is_plain else place.text)):
        # Dropped where it stands, so that a member with no bullet stays.
        cuts = [Cut(heading="^" + escaped(bullet[1]), cost=0.3), *cuts]
    if many and any(form.tag in ("a", "li") for form in forms_of(page, place.node, router.start)):
        # A link or an item is one member, even if it is `Home and Garden`.
        cuts = [WHOLE] if WHOLE in cuts else cuts
    routes = propose(template, router, place.node, 60 if WHOLE in cuts else 14, not place.attribute)
    if many:
        routes += [each for route in routes for each in repeating(route)]
        members = members_from(page, place.node, values)
        routes += to_members(template, router, members)
        for member, value in zip(members[1:], values[1:], strict=False) if cuts == [WHOLE] else ():
            # A later member may need a trim that the first does not, as for a footnote's star.
            trims = cuts_for(page.shown(member), [value], False)
            cuts = [
                *cuts,
                *[cut for cut in trims if cut != WHOLE and cut.apply(place.text) == [values[0]]][:1],
            ]
        routes += to_section(template, router, members) if router.start.parent is None else ()
    elif router.start.parent is not None:
        routes = within_row(router, place.node, routes)
    elif WHOLE not in cuts:
        routes += [first for route in routes[:4] for first in _first_match(route)]
    aside = aside_cost(place.node)
    is_nested = many and sum(outer.tag == "li" for outer in [place.node, *place.node.ancestors()]) > 1
    for route in routes:
        if not (place.attribute and _reads_own_value(route, place.attribute, values[0])):
            for cut in cuts:
                way = Way(ByLocator(route.locator, place.attribute, is_plain), cut)
                yield way, route.cost + cut.cost + aside
                if is_nested and (innermost := way.innermost()):
                    yield innermost, route.cost + cut.cost + aside


def _first_match(route: Route) -> Iterator[Route]:
    """The route from only the first such element, as another page may show related items after its own."""
    first, *rest = route.steps
    if first.deep and first.pick is None:
        yield Route((first._replace(pick=1), *rest), route.cost + 0.6)


def ways_around(
    template: Template, scope: FieldScope, name: str, values: Sequence[str], many: bool
) -> Iterator[tuple[Way, float]]:
    """Candidates that use labels, columns or the page's metadata, each with its cost."""
    if scope.row is None:
        labelled = by_labels(template, scope.page, name, values[0])
        readings = [each for each in labelled if not _is_own_heading(template, scope, each[0].label)]
        readings += published(scope.page)
    else:
        readings = list(by_columns(scope.row, values[0]))
    for reading, cost in readings:
        if many and scope.row is None and _hides_members(template, scope, reading):
            continue
        hits = reading.hits(scope)
        texts = [hit.text for hit in hits if spans(values[0], hit.text)]
        for text in sorted(texts, key=len)[:1]:
            for cut in cuts_for(text, values, many) if len(hits) <= _MOST_HITS or text == values[0] else ():
                if cut.separator and text == values[0] and not _may_hold_several(reading, scope):
                    continue
                # A label says little about a value that is a small part of what it labels.
                remainder = 0.0 if cut.separator else min((len(text) - len(values[0])) / 80, 2.0)
                yield Way(reading, cut), cost + cut.cost + remainder


def _is_own_heading(template: Template, scope: FieldScope, label: str) -> bool:
    """Whether the label is this page's title or another of its values, which no other page will have."""
    is_own = template.is_data(label) or any(label == hit.text for hit in H1.hits(scope))
    has_markup = bool(scope.page.search.nodes)
    return (
        is_own
        and has_markup
        and not any(label in each.labelled for each in template.pages if each is not scope.page)
    )


def _hides_members(template: Template, scope: FieldScope, reading: Reading) -> bool:
    """Whether it takes a label's first member, or all as one, where only other pages have several."""
    if not isinstance(reading, ByLabel) or reading.part not in ("first", "whole"):
        return False
    each = reading._replace(part="members")
    return not each.hits(scope)[1:] and any(each.hits(FieldScope(page))[1:] for page in template.pages)


def _may_hold_several(reading: Reading, scope: FieldScope) -> bool:
    """Whether it is a label's plain text, in which another page may list several names."""
    is_whole = isinstance(reading, ByLabel) and reading.part == "whole"
    return is_whole and not ByLabel((reading.label,), "links").hits(FieldScope(scope.page))


_PUBLISHED: WeakKeyDictionary[Page, list[tuple[Reading, float]]] = WeakKeyDictionary()


def published(page: Page) -> list[tuple[Reading, float]]:
    """A reading for each property in the page's metadata, with its cost."""
    if page not in _PUBLISHED:
        _PUBLISHED[page] = [*schema_readings(page), *in_head(page)]
    return _PUBLISHED[page]


def _reads_own_value(route: Route, attribute: str, value: str) -> bool:
    """Whether the route filters on the very value that it is to read, and so fits only this page."""
    filters = (each for step in route.steps for each in step.filters if each.name == attribute)
    return any(value in piece for each in filters for piece in each.patterns[0])


def is_on(page: Page, value: str) -> bool:
    """Whether any way could lead to the value."""
    texts = (hit.text for reading, _ in published(page) for hit in reading.hits(FieldScope(page)))
    in_object = not page.search.nodes and spans(value, text_of(page.value))
    return bool(in_object or places_of(page, value)) or any(spans(value, text) for text in texts)
