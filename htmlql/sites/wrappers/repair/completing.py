"""Filling in a lesson about a lost field with what the wrapper still reads in the same row."""

from __future__ import annotations

from collections.abc import Sequence

from htmlql.facts.reading.locators.oll import Node
from htmlql.sites.locating.indexed_page import Page
from htmlql.sites.locating.places import places_of
from htmlql.sites.wrappers.lessons import Pairs

_HEADINGS = ("h2", "h3", "h4", "h5", "caption")


def completed(page: Page, lessons: Sequence[Pairs], read: Sequence[Pairs]) -> list[Pairs]:
    """`read` are the page's records. More of them follow the lessons, if those lack one of their fields."""
    taught = {name for lesson in lessons for name, _ in lesson}
    others = [[pair for pair in record if pair[0] not in taught] for record in read]
    records: list[Pairs] = [[*_same_row(page, lesson, others), *lesson] for lesson in lessons]
    for record in sorted(others, key=lambda each: -len(dict(each))):
        if dict(record).keys() - {name for each in records for name, _ in each}:
            records.append(record)
    return records


def _same_row(page: Page, lesson: Pairs, records: Sequence[Pairs]) -> Pairs:
    """The record that shares the smallest element with the lesson.

    Where that holds several, it is the last before the lesson's value, or for a heading the next.
    """
    places = [place.node for _, value in lesson if value for place in places_of(page, value)[:1]]
    starts = []
    for record in filter(None, records):
        # The value that the page has least often says best where the record is.
        found = ([place.node for place in places_of(page, value)] for _, value in record)
        starts += [(node, record) for node in min(filter(None, found), key=len, default=[])]
    for outer in places[0].ancestors() if places else ():
        if inside := sorted((each for each in starts if outer.holds(each[0])), key=lambda each: each[0].rank):
            before = [each for each in inside if each[0].rank <= places[0].rank]
            after = inside[len(before) :]
            return (after[0] if after and (not before or _is_heading(places[0])) else before[-1])[1]
    return ()


def _is_heading(node: Node) -> bool:
    around = [node, *node.ancestors()[:3]]
    return any(each.tag in _HEADINGS or "colspan" in each.attributes for each in around)
