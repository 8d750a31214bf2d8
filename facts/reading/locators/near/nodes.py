"""Small questions about the nodes around a wording."""

from __future__ import annotations

from collections.abc import Container, Iterator

from htmlql.facts.reading.html.element import TEXT, Element
from htmlql.facts.reading.html.tags import BOLD, HEADING, KINDS, ancestors, class_role, emphasis_of, is_unseen
from htmlql.facts.reading.locators.near.lines import is_aside, lines_from

CELLS = ("td", "th", "dt", "dd")

Style = tuple[str | None, str]


def style_of(element: Element) -> Style:
    return element.tag, (element.attributes.get("class") or "").strip()


def styles_of(path: list[Element]) -> list[Style]:
    return [style_of(each) for each in path if each.tag != TEXT]


def is_same(one: Element | None, other: Element | None) -> bool:
    return one is not None and other is not None and one.mem_id == other.mem_id


def path_to(node: Element, top: Element | None) -> list[Element]:
    """The node and its ancestors below `top`, from the inside out."""
    path = [node]
    for above in ancestors(node):
        if is_same(above, top):
            break
        path.append(above)
    return path


def nearest(path: list[Element], tags: Container[str | None]) -> Element | None:
    return next((each for each in path if each.tag in tags), None)


def siblings(node: Element, *, forward: bool = True) -> Iterator[Element]:
    """The siblings that a reader sees, text nodes included."""
    other = node.next if forward else node.prev
    while other is not None:
        if other.tag == TEXT:
            if (other.text_content or "").strip():
                yield other
        elif not (is_unseen(other) or is_aside(other)):
            yield other
        other = other.next if forward else other.prev


def has_text(node: Element) -> bool:
    return node.tag == TEXT or next(lines_from(node.first_child), None) is not None


def is_set_off(path: list[Element]) -> bool:
    """Whether one of these elements makes its text look like a label."""
    return any(
        each.tag in ("th", "dt", "label", "legend", "summary")
        or KINDS.get(each.tag) == HEADING
        or emphasis_of(each.tag, each.attributes) == BOLD
        or class_role(each.attributes.get("class")) == "label"
        or each.attributes.get("role") == "button"
        for each in path
        if each.tag != TEXT
    )
