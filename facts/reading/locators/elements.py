"""The locators of elements and their attributes: `css`, `oll`, `jsonld` and `@`."""

from __future__ import annotations

from typing import TYPE_CHECKING

from htmlql.facts.diagnostics import Code, Diagnostic
from htmlql.facts.errors import PageError
from htmlql.facts.model.objects import Object
from htmlql.facts.reading.locators.kind import Found, SearchedPage

if TYPE_CHECKING:
    from htmlql.facts.reading.html.element import Element


def css(page: SearchedPage, inside: Element | None, selector: str) -> list[Found]:
    return list(map(Found, page.markup.select(inside, selector)))


def check_css(selector: str) -> str | None:
    from htmlql.facts.reading.html.selectors import check_selector

    return check_selector(selector)


def jsonld(page: SearchedPage, inside: Element | None) -> list[Found]:
    return [Found(script) for script in page.markup.jsonld(inside) if script_data(page, script) is not None]


def content_of(page: SearchedPage, element: Element) -> Object:
    return script_data(page, element) if element.tag == "script" else page.markup.content(element)


def script_data(page: SearchedPage, script: Element) -> Object:
    """A script's object. Broken JSON is null with a warning, and costs the page nothing else."""
    if (key := ("script", script.mem_id)) not in page.cache:
        try:
            page.cache[key] = page.markup.content(script)
        except PageError as error:
            page.cache[key] = None
            page.warnings.append(Diagnostic(Code.DATA_BROKEN, f"a block of data was passed over ({error})"))
    data: Object = page.cache[key]
    return data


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
