"""Independent ways to a field, which check the first and answer where it fails."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence

from htmlql.sites.locating.contest import FieldRule, first_values, sound_ways
from htmlql.sites.locating.neighbours import by_neighbour
from htmlql.sites.locating.readings import ByLocator, FieldScope, is_by_shape
from htmlql.sites.locating.routes import Route
from htmlql.sites.locating.row_fields import from_the_end
from htmlql.sites.locating.traits import is_named
from htmlql.sites.locating.ways import Way

_MOST_CLASHES = 0.1
"""The share of rows in which the first amount may be another than the price."""


def with_second_ways(
    rules: list[FieldRule], ranking: Mapping[Way, float], rows: Sequence[FieldScope], is_money: bool
) -> list[FieldRule]:
    """Adds a way by a label and one by a class or id, if the rules lack one and it agrees in every row.

    A price is also compared with the last such element of its row, and sought by its form where it is
    missing.
    """
    first = rules[0].way
    given = {row: first_values(rules, row) for row in rows}
    sound = sound_ways(ranking)
    for is_of_kind in (_is_by_label, _is_by_name):
        if not any(is_of_kind(rule.way) for rule in rules):
            agreeing = (
                way for way in filter(is_of_kind, sound) if _agrees(way, given) and _is_lone(way, rows)
            )
            rules = rules + [FieldRule(way, is_compared=True) for way in list(agreeing)[:1]]
    if is_money and (_is_by_name(first) or is_by_shape(first.reading)):
        # A second element of that name or form is an old price, and which is which is not known.
        lasts = (
            way for way in _last_matches(first) if _is_lone(first, rows) and _is_innermost(first, rows[0])
        )
        rules = rules + [FieldRule(way, is_compared=True) for way in lasts]
    if is_money and not all(given.values()):
        filling = (way for way in ranking if is_by_shape(way.reading) and _fills_gaps(way, given))
        rules = rules + [FieldRule(way) for way in list(filling)[:1]]
    return rules


def with_steadier_way(rules: list[FieldRule], scopes: Sequence[FieldScope]) -> list[FieldRule]:
    """Pairs a way that counts with one that an inserted line does not move. The first scope is taught."""
    at, counted = next(((at, rule) for at, rule in enumerate(rules) if not rule.is_spare), (0, None))
    found = counted and not counted.unless and by_neighbour(counted.way, scopes)
    if not counted or not found or any(rule.way.reading == found.way.reading for rule in rules):
        return rules
    if found.is_clear:
        pair = [FieldRule(found.way)] if found.lead > 0 else [counted]
    else:
        first, second = (found.way, counted.way) if found.is_named else (counted.way, found.way)
        # Where the value is absent, a count from either end gives a neighbour.
        pair = [FieldRule(first), FieldRule(second, is_compared=True, is_check=True)]
    return [*rules[:at], *pair, *rules[at + 1 :]]


def _is_by_label(way: Way) -> bool:
    return isinstance(way.reading, ByLocator) and bool(way.reading.label)


def _is_by_name(way: Way) -> bool:
    """As `*.b[class -> 'price']` is. A position would read a neighbour in a row that lacks the value."""
    reading = way.reading
    return isinstance(reading, ByLocator) and is_named(reading) and len(reading.locator.steps) == 1


def _agrees(way: Way, given: Mapping[FieldScope, list[str]]) -> bool:
    return all(way.values(row) == values for row, values in given.items())


def _last_matches(way: Way) -> Iterator[Way]:
    assert isinstance(way.reading, ByLocator)
    for route in from_the_end(Route(way.reading.locator.steps, 0.0)):
        yield way._replace(reading=way.reading._replace(locator=route.locator))


def _is_lone(way: Way, rows: Sequence[FieldScope]) -> bool:
    """Whether no row has its label or name twice."""
    assert isinstance(way.reading, ByLocator)
    step = way.reading.locator.steps[0]
    return not any(row.start and row.page.search.choices(step, row.start)[1:] for row in rows)


def _is_innermost(way: Way, row: FieldScope) -> bool:
    """Whether its element has no others inside. One that has may hold a struck-out price too."""
    nodes = (hit.node for hit in way.reading.hits(row) if hit.node)
    return all(not child.children for node in nodes for child in node.children)


def _fills_gaps(way: Way, given: Mapping[FieldScope, list[str]]) -> bool:
    """Whether it finds a value in some row that has none, and seldom another where there is one."""
    both = [way.values(row) != values for row, values in given.items() if values]
    alone = [hit for row, values in given.items() if not values for hit in way.take(way.reading.hits(row))]
    return bool(alone) and sum(both) <= _MOST_CLASHES * len(both)
