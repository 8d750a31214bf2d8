"""Choosing the pattern for one value: the first that gives, on every page, what the learner's best gives."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import chain, islice

from htmlql.explain.places import KeptPage
from htmlql.facts.model.objects import labels_of, text_of
from htmlql.facts.predicates.tree import NO_PARENT
from htmlql.facts.reading.html.element import Element
from htmlql.facts.reading.html.tags import ancestors, children, descendants
from htmlql.facts.reading.locators import oll
from htmlql.facts.reading.locators.oll.syntax import ANY, PathStep, exactly
from htmlql.sites.locating.indexed_page import Page
from htmlql.sites.locating.neighbours import by_neighbour
from htmlql.sites.locating.published import schema_readings
from htmlql.sites.locating.ranking import ranked_readings
from htmlql.sites.locating.readings import ByLocator, FieldScope, Reading
from htmlql.sites.locating.template import kind_of
from htmlql.sites.locating.ways import Way
from htmlql.sites.patterns import routes
from htmlql.sites.patterns.candidates import VARIABLE, constants_in
from htmlql.sites.patterns.counting import without_shifts
from htmlql.sites.patterns.elements import folded_text
from htmlql.sites.patterns.marks import Taken, surer_mark
from htmlql.sites.patterns.prices import current_prices, price_box
from htmlql.sites.patterns.recurring import is_breadcrumb
from htmlql.sites.patterns.rows import Rows, lineage, signs_of
from htmlql.sites.patterns.sample import Sample
from htmlql.sites.patterns.selectors import FROM_END, FROM_START, classes_of, named_selectors, path_from
from htmlql.sites.patterns.targets import Target
from htmlql.translator.build import ANYTHING, NOWHERE, group, locator
from htmlql.translator.syntax import Either, Locator, Node, replace, text_constant, with_children

Expected = Mapping[KeptPage, list[str] | int]
"""For each page, the texts that a pattern should give there. Where those are not known, how many."""

_MOST_ROWS = 60
_MOST_TRIED = 40


def reaching(sample: Sample, target: Target, patterns: Iterable[Node]) -> Iterator[Node]:
    """Those that give the target's value on its page."""
    wanted = text_of(target.value)
    for pattern in patterns:
        if any(text_of(value) == wanted for (value,) in sample.matches(target.page, pattern)):
            yield pattern


def closest(
    sample: Sample,
    target: Target,
    patterns: Iterable[Node],
    expected: Expected,
    placed: Callable[[Node], Node] = lambda pattern: pattern,
) -> Node | None:
    """The first with the fewest values missing or too many. `placed` makes each a pattern for the page."""
    best, fewest = None, float("inf")
    for _, pattern in zip(range(_MOST_TRIED), patterns, strict=False):
        if not any(reaching(sample, target, [whole := placed(pattern)])):
            continue
        faults = 0.0
        for page in sorted(expected, key=lambda page: page is not target.page):
            if faults < fewest:
                texts = sample.texts(page, whole)
                # A match without text, such as the link around a picture, would be a row too many.
                faults += _faults(texts, expected[page]) + (len(sample.matches(page, whole)) - len(texts)) / 2
        if faults < fewest:
            best, fewest = pattern, faults
        if not faults:
            break
    return best


def for_page(sample: Sample, target: Target, is_allowed: Callable[[Node], bool]) -> Node | None:
    """The best pattern for a value that each page has once."""

    def admits(pattern: Node) -> bool:
        return is_allowed(pattern) and not _holds_value(pattern, target)

    for pattern in reaching(sample, target, filter(admits, routes.by_own_label(target))):
        counts = Counter(len(sample.matches(page, pattern)) for page in sample.pages)
        # A page without the label has no such value, whatever stands in its place.
        is_usual = counts[1] > counts[0] or all(map(sample.is_wording, constants_in(pattern)))
        if max(counts) == 1 and is_usual:
            return pattern
    for pattern in reaching(sample, target, _by_end_of_trail(sample, target)):
        if all(len(sample.matches(page, pattern)) < 2 for page in sample.pages):
            return pattern
    node = None if target.is_hidden else sample.node_showing(target)
    indexed = sample.indexed[target.page]
    readings = ranked_readings(sample.template, indexed, node) if node else _published(indexed, target)
    # A page may publish its data twice.
    expected = {
        page: [*dict.fromkeys(_texts(readings[0], [FieldScope(sample.indexed[page])]))] if readings else 1
        for page in sample.pages
    }
    best = closest(sample, target, filter(admits, routes.on_page(target, readings)), expected)
    # A value may equal a label that every way to it passes.
    best = best or closest(sample, target, filter(is_allowed, routes.on_page(target, readings)), expected)
    if best and node and not (readings and readings[0].label):
        best = next(reaching(sample, target, _by_surer_mark(sample, target, best)), best)
    box = price_box(sample, target)
    price = box and _current_price(sample, target, box, best)
    return group(box.pattern(price)) if box and price else best


def _by_surer_mark(sample: Sample, target: Target, rival: Node) -> Iterator[Node]:
    """In case the rival takes a neighbour on the pages that lack the value."""
    texts = {page: sample.texts(page, rival) for page in sample.pages}
    taken = [Taken(page.markup, None, own) for page, own in texts.items() if page.markup and own]
    for form in routes.forms_of(target, None):
        if (twin := target.inside(form)) and (css := surer_mark(form, taken)):
            yield from routes.located(twin, [css])


def _by_end_of_trail(sample: Sample, target: Target) -> Iterator[Node]:
    """For the last link of a breadcrumb, since other pages lie deeper or less deep."""
    link = next((each for each in lineage(target)[:2] if each.tag == "a"), None)
    if not link or not is_breadcrumb(sample, link) or not (twin := target.inside(link)):
        return
    for trail in islice(ancestors(link), 2):
        links = [each for each in descendants(trail) if each.tag == "a"]
        if links[1:]:
            if links[-1].mem_id == link.mem_id:
                path = path_from(trail, link, FROM_END)
                yield from routes.located(twin, (f"{css} {path}" for css in named_selectors(trail)))
            return


def _published(page: Page, target: Target) -> list[Reading]:
    """The schema.org properties that have a hidden value. They read it in whichever form a page has it."""
    element = target.located
    if not (element and (routes.is_jsonld(element) or "itemprop" in element.attributes)):
        return []
    view, node = target.page.view, target.node
    if routes.is_jsonld(element) and text_of(target.value) in text_of(view.objects[target.page.root]):
        # The visible value has a pattern of its own, beside which the short `jsonld()` is enough.
        return []
    names = {element.attributes.get("itemprop")}
    while (node := view.parents[node]) != NO_PARENT:
        names.update(labels_of(view.objects[node]))
    return [
        reading
        for reading, _ in sorted(schema_readings(page), key=lambda each: each[1])
        if reading.path[-1] in names and text_of(target.value) in _texts(reading, [FieldScope(page)])
    ]


def for_row(sample: Sample, target: Target, rows: Rows, located: Callable[[Node], Node]) -> Node | None:
    """A pattern for a row that gives one value in each. `located` leads to the rows."""
    row = rows.around(target)
    assert row
    cell = target.located
    if cell and kind_of(cell) in ("td", "th") and cell.parent and cell.parent.mem_id == row.mem_id:
        # In a table, a column is a position.
        column = group(locator("css", path_from(row, cell, FROM_START), target.core))
        return without_shifts(column, rows, target)
    if _is_text_in_pieces(target, row, rows):
        return VARIABLE
    if rows.are_nested() and (element := target.element) and element.mem_id != row.mem_id:
        # Only a path from child to child leaves out the values of the inner rows.
        steps = (path_from(row, element, counted) for counted in ("", FROM_START))
        paths = routes.located(twin, steps) if (twin := target.inside(element)) else ()
        counts = {page: len(own) for page, own in rows.on_page.items()}
        return closest(sample, target, paths, counts, lambda inner: group(located(inner)))
    scopes = {
        page: [FieldScope(sample.indexed[page], node) for each in own if (node := sample.node_of(page, each))]
        for page, own in rows.on_page.items()
    }
    readings: list[Reading] = []
    node = sample.node_showing(target)
    homes = [scope for scope in scopes[target.page] if node and scope.start and scope.start.holds(node)]
    every = list(chain(*scopes.values()))
    if node and homes:
        tried = list(dict.fromkeys(homes[:1] + every[:: 1 + len(every) // _MOST_ROWS]))
        readings = ranked_readings(sample.template, sample.indexed[target.page], node, rows=tried)
        beside = by_neighbour(Way(readings[0]), tried) if readings else None
        if beside and beside.lead > 0:
            readings.insert(0, beside.way.reading)
    shown = [folded_text(each) for each in rows.all()[:_MOST_ROWS]]

    def is_wording(text: str) -> bool:
        return text in (target.label, "Image") or 2 * sum(text in each for each in shown) > len(shown)

    readings = [each for each in readings if not each.label or is_wording(each.label)]
    if readings:
        readings[:0] = islice(_by_wider_class(readings[0], target, every), 1)
    signs = signs_of(sample, target, row)
    expected = {
        page: _texts(readings[0], scopes[page]) if readings else sum(map(signs.are_in, own))
        for page, own in rows.on_page.items()
    }
    patterns = (_without_data(each, is_wording) for each in routes.in_row(target, row, readings))
    best = closest(sample, target, patterns, expected, lambda inner: group(located(inner)))
    best = best and without_shifts(best, rows, target)
    return _current_price(sample, target, rows, best and group(located(best))) or best


def _is_text_in_pieces(target: Target, row: Element, rows: Rows) -> bool:
    """Whether the target is all its row's text, which other rows have in several such spans."""
    span = target.element
    if not (span and span.tag == "span" and target.is_text and folded_text(row) == text_of(target.value)):
        return False
    kinds = [[kind_of(part) for part in children(each)] for each in rows.all()]
    return kind_of(span) != "span" and any(own.count(kind_of(span)) > 1 for own in kinds)


def _current_price(sample: Sample, target: Target, rows: Rows, rival: Node | None) -> Node | None:
    """A pattern for each row's current price, if the target is one and the rival misses some."""
    selectors, prices = current_prices(sample, target, rows) or ([], [])
    taken = [text for page in sample.pages for text in sample.texts(page, rival)] if rival and prices else []
    if not Counter(map(_digits, prices)) - Counter(map(_digits, taken)):
        return None
    ways = tuple(locator("css", css, VARIABLE) for css in selectors)
    return group(Either(NOWHERE, ways) if ways[1:] else ways[0])


def _by_wider_class(reading: Reading, target: Target, rows: Sequence[FieldScope]) -> Iterator[Reading]:
    """By one of the value's classes under any tag, if that only fills the reading's gaps.

    A featured card may have a larger heading, and a status may have a further class for each state.
    """
    taken = [_texts(reading, [row]) for row in rows]
    if all(taken) or reading.label or not target.element:
        return
    for name in classes_of(target.element):
        wider = ByLocator(oll.Locator((PathStep(".", True, ANY, (exactly("class", name),)),)))
        pairs = zip(taken, (_texts(wider, [row]) for row in rows), strict=True)
        changed = [(own, other) for own, other in pairs if own != other]
        if changed and not any(own or other[1:] for own, other in changed):
            yield wider


def _digits(text: str) -> str:
    return "".join(filter(str.isdigit, text))


def _holds_value(pattern: Node, target: Target) -> bool:
    """Whether the pattern names the value itself. Trials miss that if all sample pages have the same."""
    return not target.is_address and text_of(target.value) in constants_in(pattern)


def _without_data(pattern: Node, is_wording: Callable[[str], bool]) -> Node:
    """The pattern with `$` in place of each text that only one row has."""
    if isinstance(pattern, Locator):
        return replace(pattern, inner=_without_data(pattern.inner, is_wording))
    if (text := text_constant(pattern)) and not is_wording(text):
        return ANYTHING
    return with_children(pattern, lambda each: _without_data(each, is_wording))


def _texts(reading: Reading, scopes: Iterable[FieldScope]) -> list[str]:
    return [hit.text for scope in scopes for hit in reading.hits(scope) if hit.text]


def _faults(texts: list[str], expected: list[str] | int) -> int:
    """How many values are missing or too many."""
    if isinstance(expected, int):
        return abs(len(texts) - expected)
    counts = Counter(texts)
    counts.subtract(expected)
    return sum(map(abs, counts.values()))
