"""The patterns that may reach one place, from the page or from a row, the preferred ones first.

The order is: by its label, by wording, by published data, by the markup's names, by neighbours, by position.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice, takewhile

from htmlql.facts.model.objects import text_of
from htmlql.facts.predicates.tree import NO_PARENT
from htmlql.facts.reading.html.element import Element
from htmlql.sites.locating.readings import ByLocator, Reading, is_by_shape
from htmlql.sites.patterns.candidates import VARIABLE, as_members, by_labels, by_path
from htmlql.sites.patterns.elements import way_up
from htmlql.sites.patterns.selectors import (
    FROM_END,
    named_selectors,
    path_from,
    path_selectors,
    selectors_in_row,
    selectors_of_its_kind,
)
from htmlql.sites.patterns.targets import Target
from htmlql.translator import build
from htmlql.translator.build import anywhere, group, locator
from htmlql.translator.syntax import Anchored, Group, Node, Pair

_MOST_READINGS = 6
_MOST_NAMES = 6


def is_jsonld(element: Element) -> bool:
    return element.tag == "script" and "ld+json" in (element.attributes.get("type") or "").lower()


def by_own_label(target: Target) -> Iterator[Node]:
    view = target.page.view
    is_named = target.label or target.is_named_link or target.page.markup is None or _is_title(target)
    if target.located is None and is_named:
        for pattern in by_labels(view, target.node, target.core):
            first, *others = pattern.members if isinstance(pattern, Group) else [pattern]
            if (
                target.page.markup
                and isinstance(first, Pair | Anchored)
                and not (others or _is_title(target))
            ):
                # What stands at the top of this page may stand under a heading on the next.
                yield group(anywhere(first))
            yield pattern


def by_names(target: Target) -> Iterator[Node]:
    """By its own label, or by what the page's author calls an element that shows just this."""
    yield from islice(by_own_label(target), 1)
    element = target.element
    for form in forms_of(target, None) if element and element.tag != "html" else ():
        if twin := target.inside(form):
            yield from located(twin, islice(selectors_of_its_kind(form), _MOST_NAMES))


def on_page(target: Target, readings: Sequence[Reading] = ()) -> Iterator[Node]:
    """`readings` are the learner's for this place, best first."""
    view, element = target.page.view, target.located or target.element
    is_seen = target.located is None
    twin = target if not is_seen else element and element.tag != "html" and target.inside(element)
    yield from by_own_label(target)
    yield from _without_markup(readings)
    if twin and element:
        yield from located(twin, named_selectors(element))
    if is_seen and target.is_address:
        yield from by_labels(view, target.node, target.core)
    yield from (group(each.pattern(VARIABLE)) for each in readings[:_MOST_READINGS])
    if is_seen:
        yield from by_labels(view, target.node, target.core)
    if twin and element:
        yield from located(twin, path_selectors(element))
    if is_seen:
        yield by_path(view, target.node, target.core)


def in_row(target: Target, row: Element, readings: Sequence[Reading] = ()) -> Iterator[Node]:
    """Patterns for the row, converted alone."""
    view, alone = target.page.view, target.inside(row)
    if alone and alone.core == VARIABLE and view.parents[alone.node] == NO_PARENT:
        is_link = row.tag == "a" and view.caption(alone.node) is not None
        yield build.pattern("$X<>") if is_link else VARIABLE
    if alone and target.label:
        yield from (group(*as_members(each)) for each in by_labels(view, alone.node, alone.core))
    yield from _without_markup(readings)
    forms = forms_of(target, row)
    selectors = [(twin, list(selectors_in_row(row, each))) for each in forms if (twin := target.inside(each))]
    for twin, own in selectors:
        yield from located(twin, own[:-1])
    # A price's sign or a count's noun holds in a row with a line more, and a position does not.
    yield from (group(each.pattern(VARIABLE)) for each in readings[:1] if is_by_shape(each))
    for twin, own in selectors:
        yield from located(twin, own[-1:])
    for form in forms:
        if twin := target.inside(form):
            yield from located(twin, [path_from(row, form, FROM_END)])
    if target.is_address and row.tag == "a":
        yield build.pattern("{@href => $X}")
    yield from (group(each.pattern(VARIABLE)) for each in readings[:_MOST_READINGS] if _is_inside_row(each))
    if alone:
        if alone.core == VARIABLE and view.caption(alone.node) is None:
            yield build.pattern("{($X ~ {not <>})}")
        yield from by_labels(view, alone.node, alone.core)
        yield by_path(view, alone.node, alone.core)


def _is_title(target: Target) -> bool:
    return target.element is not None and target.element.tag == "title"


def _without_markup(readings: Sequence[Reading]) -> Iterator[Node]:
    """Those by label, wording or published data that the learner ranks above any path in the markup."""
    for reading in takewhile(lambda each: not isinstance(each, ByLocator), readings[:_MOST_READINGS]):
        yield group(reading.pattern(VARIABLE))


def _is_inside_row(reading: Reading) -> bool:
    return not isinstance(reading, ByLocator) or bool(reading.locator.steps)


def forms_of(target: Target, row: Element | None) -> list[Element]:
    """The elements inside the row that show just the target. Outermost first: other rows may have no link."""
    element, markup = target.element, target.page.markup
    assert element and markup
    around = way_up(element, row)
    if not target.is_text:
        return [each for each in around if each.tag == "a"][:1] or around[:1]
    alike = takewhile(lambda outer: text_of(markup.content(outer)) == text_of(target.value), around)
    return list(alike)[::-1] or around[:1]


def located(twin: Target, selectors: Iterable[str]) -> Iterator[Node]:
    """Patterns that reach `twin` through its element, by each selector. `Target.inside` makes a twin."""
    view, element = twin.page.view, twin.located
    assert element
    inner = [*by_labels(view, twin.node, twin.core), by_path(view, twin.node, twin.core)]
    if twin.attribute:
        inner = [group(locator("@", twin.attribute, each)) for each in inner]
    elif twin.is_address and element.tag == "a":
        inner = [build.pattern("{@href => $X}")]
    elif twin.core == VARIABLE and element.tag == "a" and view.caption(twin.node) is not None:
        inner = [build.pattern("$X<>")]
    if is_jsonld(element):
        yield from (build.pattern("{jsonld() => $Data}", Data=each) for each in inner)
    for selector in selectors:
        for each in inner[:2] + inner[2:][-1:]:
            yield group(locator("css", selector, each))
