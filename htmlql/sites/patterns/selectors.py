"""CSS selectors for an element, the short and meaningful ones first."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import islice, takewhile

from htmlql.facts.reading.html.element import Element
from htmlql.facts.reading.html.tags import ancestors
from htmlql.sites.locating.template import CSS_NAME, kind_of
from htmlql.sites.patterns.elements import way_up

_PLAIN = re.compile(r"[\w :./+-]{1,60}")
_NAMING_ATTRIBUTES = ("itemprop", "property", "name", "rel", "data-testid", "type")
_WORDS = re.compile(r"[A-Za-z][A-Za-z _-]{2,40}")
_RARE_TAGS = ("h2", "h3", "time", "address", "title", "script", "noscript")
_LANDMARKS = ("nav", "header", "footer", "aside", "main", "h1", "h2", "h3", "h4")
_COMMON_TAGS = ("a", "div", "li", "p", "span")
"""Alone, these may select the right elements on the pages tried, but hardly on the next."""
FROM_START, FROM_END = "nth-of-type", "nth-last-of-type"
_MOST_CLASSES = 3
_MOST_ANCESTORS = 3


def named_selectors(element: Element) -> Iterator[str]:
    """By what the author calls the element, or the elements close around it."""
    own = names_of(element)
    if element.tag == "h1":
        yield "h1"
    yield from own
    for holder in islice(ancestors(element), _MOST_ANCESTORS):
        yield from (f"{name} {(own or [_tag(element)])[0]}" for name in _landmark(holder))
    if element.tag in _RARE_TAGS:
        yield _tag(element)


def path_selectors(element: Element) -> Iterator[str]:
    """By position. The last one picks this element alone."""
    named = ((holder, names[0]) for holder in ancestors(element) if (names := names_of(holder)))
    for holder, name in islice(named, _MOST_ANCESTORS):
        yield f"{name} > {_path(element, holder)}"
    yield _path(element, None)


def classes_of(element: Element) -> list[str]:
    """Those that a selector can name without escapes."""
    return list(filter(CSS_NAME.fullmatch, (element.attributes.get("class") or "").split()))


def selectors_of_its_kind(element: Element) -> Iterator[str]:
    """For the element and others like it: by the author's names, then by more and more around it."""
    yield from names_of(element)
    if element.tag not in _COMMON_TAGS:
        yield _tag(element)
    kinds = [kind_of(each) for each in (element, *ancestors(element))][: _MOST_ANCESTORS + 1]
    yield from (f"{name} {kinds[0]}" for outer in ancestors(element) for name in _landmark(outer))
    for count in range(2, len(kinds) + 1):
        yield " > ".join(reversed(kinds[:count]))


def selectors_in_row(row: Element, element: Element) -> Iterator[str]:
    """Relative to the row: by the author's names, by the tag, and last by position."""
    yield from names_of(element)
    yield _tag(element)
    between = takewhile(lambda outer: outer.mem_id != row.mem_id, ancestors(element))
    yield from (f"{name} {kind_of(element)}" for outer in between for name in _landmark(outer))
    yield path_from(row, element)
    yield path_from(row, element, FROM_START)


def path_from(row: Element, element: Element, counted: str = "") -> str:
    """Child by child. If any step is `counted` all are, since other rows may have more children."""
    side = "next" if counted == FROM_END else "prev"

    def step_to(each: Element) -> str:
        return f"{_tag(each)}:{counted}({_siblings_alike(each, side) + 1})" if counted else kind_of(each)

    steps = way_up(element, row)
    return " ".join([f"> {step_to(step)}" for step in steps][::-1])


def _tag(element: Element) -> str:
    return element.tag if element.tag and CSS_NAME.fullmatch(element.tag) else "*"


def _landmark(element: Element) -> list[str]:
    return names_of(element)[:1] or [_tag(element)] * (element.tag in _LANDMARKS)


def names_of(element: Element) -> list[str]:
    """Selectors by the element's id, its naming attributes and its classes."""
    attributes = element.attributes
    found = [
        f"{_tag(element)}[{name}='{value}']"
        for name in _NAMING_ATTRIBUTES
        if _PLAIN.fullmatch(value := attributes.get(name) or "")
    ]
    classes = [f".{name}" for name in classes_of(element)]
    own = [f"#{name}"] if CSS_NAME.fullmatch(name := attributes.get("id") or "") else []
    # A name with digits is often made up for one page or one build.
    names = [*own, *found, *classes[:_MOST_CLASSES], *(data_names(element) if not found else ())]
    return sorted(names, key=lambda name: bool(re.search(r"\d{2}", name)))


def data_names(element: Element) -> Iterator[str]:
    """Selectors by `data-*` attributes that name the element, and are no switch and no copy of its text."""
    for name, value in element.attributes.items():
        is_word = name.startswith("data-") and CSS_NAME.fullmatch(name) and _WORDS.fullmatch(value or "")
        if is_word and value and value not in ("true", "false"):
            first = re.split("[ _-]", value)[0]
            if not element.text().lstrip().lower().startswith(first.lower()):
                yield f"{_tag(element)}[{name}='{value}']"


def _path(element: Element, holder: Element | None) -> str:
    steps: list[str] = []
    for step in (element, *ancestors(element)):
        if (holder is not None and step.mem_id == holder.mem_id) or (steps and step.tag == "html"):
            break
        before, after = _siblings_alike(step, "prev"), _siblings_alike(step, "next")
        steps.append(_tag(step) + (f":nth-of-type({before + 1})" if before or after else ""))
    return " > ".join(reversed(steps))


def _siblings_alike(element: Element, direction: str) -> int:
    count, sibling = 0, getattr(element, direction)
    while sibling is not None:
        count += sibling.tag == element.tag
        sibling = getattr(sibling, direction)
    return count
