"""The locators of elements and their attributes: `css`, `oll`, `jsonld` and `@`."""

from __future__ import annotations

from typing import TYPE_CHECKING

from htmlql.facts.reading.locators.kind import Found, SearchedPage

if TYPE_CHECKING:
    from htmlql.facts.reading.html.element import Element


def css(page: SearchedPage, inside: Element | None, selector: str) -> list[Found]:
    return list(map(Found, page.markup.select(inside, selector)))


def check_css(selector: str) -> str | None:
    from htmlql.facts.reading.html.selectors import check_selector

    return check_selector(selector)


def jsonld(page: SearchedPage, inside: Element | None) -> list[Found]:
    return list(map(Found, page.markup.jsonld(inside)))


def attribute(page: SearchedPage, element: Element | None, name: str) -> list[Found]:
    value = None if element is None else page.markup.attribute(element, name)
    return [] if value is None else [Found(element, (value,), name)]


def oll(page: SearchedPage, inside: Element | None, expression: str) -> list[Found]:
    from htmlql.facts.reading.locators.oll import Search, parse_locator

    if (start := inside or page.markup.body) is None:
        return []
    if (key := ("oll", start.mem_id)) not in page.cache:
        page.cache[key] = Search(start)
    found = page.cache[key].locate(parse_locator(expression))
    return [Found(element, numbers=numbers) for element, numbers in found]


def oll_variables(expression: str) -> tuple[str, ...]:
    from htmlql.facts.reading.locators.oll import parse_locator

    return parse_locator(expression).variables
