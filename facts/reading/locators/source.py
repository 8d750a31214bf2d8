"""The locators of what only a page's source shows: `comments` and `markup`."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, cast

from htmlql.facts.reading.locators.kind import Found, SearchedPage

if TYPE_CHECKING:
    from htmlql.facts.reading.html.element import Element


def comments(page: SearchedPage, inside: Element | None) -> list[Found]:
    """Those before and after the `html` element belong to the page too."""
    from htmlql.facts.reading.formats.plain_text import tidy

    document = page.markup.root.parent or page.markup.root
    found: list[Found] = []
    for element, written in _comments_in(page, inside or document):
        # html5lib takes `<?xml ?>` for a comment.
        if (text := tidy(written)) and not written.startswith("?"):
            if element.parent is not None and element.parent.mem_id == document.mem_id:
                # Outside `html` nothing has a rank, so it follows the comment before it.
                place = found[-1].element if found else None
                found.append(Found(place, (text,), f"{len(found):09}"))
            else:
                found.append(Found(element, (text,)))
    return found


def _comments_in(page: SearchedPage, element: Element) -> list[tuple[Element, str]]:
    from htmlql.facts.reading.html.element import COMMENT

    if page.markup.settings.parser == "lexbor":
        nodes = cast(Any, element).traverse(include_text=True)
        return [(node, node.html[4:-3]) for node in nodes if node.tag == COMMENT]
    from bs4 import Comment

    from htmlql.facts.reading.html.soup import SoupNode

    inside = getattr(cast(SoupNode, element).node, "descendants", ())
    return [(SoupNode(node), str(node)) for node in inside if isinstance(node, Comment)]


def markup(page: SearchedPage, element: Element | None) -> list[Found]:
    """As a browser's `outerHTML`. In the page's own set, it is the whole page."""
    element = element or page.markup.root
    if page.markup.settings.parser == "lexbor":
        text = cast(Any, element).html or ""
    else:
        from htmlql.facts.reading.locators.serializing import outer_html

        text = outer_html(cast(Any, element).node)
    return [Found(element, (text,), "markup")]
