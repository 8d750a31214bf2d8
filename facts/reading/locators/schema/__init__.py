"""`schema("Recipe")`: the schema.org items that a page publishes, in one shape whatever their syntax."""

from __future__ import annotations

from typing import TYPE_CHECKING

from htmlql.facts.reading.locators.kind import Found, SearchedPage

if TYPE_CHECKING:
    from htmlql.facts.reading.html.element import Element


def find(page: SearchedPage, inside: Element | None, type_name: str) -> list[Found]:
    from htmlql.facts.reading.locators.schema.search import items_of_type

    return items_of_type(page, inside, type_name)


def check(type_name: str) -> str | None:
    """A name that schema.org lacks is most often a slip. Written as an address, any type is taken."""
    from difflib import get_close_matches

    from htmlql.facts.reading.locators.schema.hierarchy import known_types

    types, name = known_types(), type_name.strip().lower()
    if name in types or ":" in name:
        return None
    if not name:
        return 'name a type of schema.org, such as "Product", or "Thing" for all'
    close = get_close_matches(name, types, 1, 0.8)
    if not close:
        return None
    return (
        f'schema.org has no such type: did you mean "{types[close[0]]}"? '
        f'If not, write "https://schema.org/{type_name.strip()}"'
    )
