"""Small helpers for the parser's elements. Two objects may stand for one element, so `mem_id` is compared."""

from __future__ import annotations

from collections.abc import Iterable
from itertools import takewhile

from htmlql.facts.reading.html.element import Element
from htmlql.facts.reading.html.tags import ancestors


def ids_of(elements: Iterable[Element]) -> list[int]:
    return [element.mem_id for element in elements]


def folded_text(element: Element) -> str:
    """Its text, with each run of white space as one space."""
    return " ".join(element.text().split())


def way_up(element: Element, row: Element | None) -> list[Element]:
    """The element and its ancestors, innermost first, up to but without `row`."""
    return list(takewhile(lambda each: not row or each.mem_id != row.mem_id, (element, *ancestors(element))))
