"""Candidate readings that need no OLL path: by a column, a label, a wording, or the page's metadata."""

from __future__ import annotations

import re
from collections.abc import Iterator

from htmlql.facts.model.objects import Attributed, Link, List, Object, labels_of, members, text_of
from htmlql.facts.reading.locators.oll import Node
from htmlql.facts.reading.locators.oll.outline import words_of
from htmlql.facts.reading.locators.oll.syntax import TEXT, WORDS
from htmlql.sites.locating.indexed_page import Page, spans
from htmlql.sites.locating.readings import ByLabel, ByWording, InHead, InLinkedData, Part, Reading
from htmlql.sites.locating.routes import name_words
from htmlql.sites.locating.template import LONGEST_LABEL, Template, wordiness

_LONGEST_TEXT = 3000
_PARTS: tuple[tuple[Part, float], ...] = (("whole", 0.0), ("links", 0.1), ("first", 0.15), ("members", 0.2))
_LEAD_IN = re.compile(r"[^\W\d]{2,}\.?(?: [^\W\d]+\.?){0,3}")


def cells_of(row: Object, above: tuple[str, ...] = ()) -> Iterator[tuple[tuple[str, ...], Object]]:
    """What stands under each column heading of a row, and under each stack of headings."""
    for member in members(row):
        if isinstance(member, Attributed) and member.attribute != "Image":
            for heading in labels_of(member)[:1]:
                yield (*above, heading), member.value
                yield from cells_of(member.value, (*above, heading))


def by_columns(row: List, value: str) -> Iterator[tuple[Reading, float]]:
    """Readings of each cell that holds the value, with their costs."""
    for headings, cell in cells_of(row):
        if spans(value, text_of(cell)):
            for part, cost in _PARTS:
                yield ByLabel(headings, part, True), cost + 0.5 * any(cells_of(cell))
        elif value in addresses_in(cell):
            yield ByLabel(headings, "addresses", True), 0.5 * any(cells_of(cell))


def addresses_in(cell: Object) -> list[str]:
    return [each.url for each in members(cell) if isinstance(each, Link)]


def by_labels(template: Template, page: Page, name: str, value: str) -> Iterator[tuple[Reading, float]]:
    """Readings of each attributed object that holds the value, with their costs."""
    others = [other.labelled for other in template.pages if other is not page]
    for label, found in page.labelled.items():
        if len(label) > LONGEST_LABEL or label == value or (label == "Title" and page.search.nodes):
            continue
        for each, outer in found:
            text = text_of(each.value)
            if len(text) > _LONGEST_TEXT or not spans(value, text):
                continue
            shared = any(label in index for index in others)
            written = page.search.index(TEXT, WORDS).get(words_of(label), ())[:5]
            look = min((template.label_cost(page, text) for text in written), default=0.3 if shared else 1.8)
            cost = -0.2 + wordiness(label) if each.joint != " " else min(look, 2.0) - 0.25
            cost += 2.0 * (label == "Image" or bool(others and not shared))
            cost += 0.8 * any(isinstance(member, Attributed) for member in members(each.value))
            cost -= 1.2 * bool(name_words(name) & name_words(label))
            paths: list[tuple[tuple[str, ...], float]] = [((label,), cost)]
            if len(found) > 1 or any(len(index.get(label, ())) > 1 for index in others):
                paths += [((above, label), cost + 0.2 + 1.0 * (not others)) for above in outer[:-4:-1]]
            for labels, price in paths:
                yield from ((ByLabel(labels, part), price + more) for part, more in _PARTS)


def wording_before(template: Template, page: Page, node: Node, value: str) -> ByWording | None:
    """The few words that lead in to the value, in its own text or the one before, if they are the site's."""
    own = words_of(page.shown(node).partition(value)[0])
    if own:
        return ByWording(own) if _LEAD_IN.fullmatch(own) and not template.has_data(own) else None
    for text in page.before(node, 1):
        if template.label_cost(page, text) < 1.0 and _LEAD_IN.fullmatch(page.words[text]):
            return ByWording(page.words[text])
    return None


def in_head(page: Page) -> Iterator[tuple[Reading, float]]:
    """The page's metadata, which people seldom mean when the body shows the same."""
    yield InHead("head > title"), 2.0
    for key, found in list(page.linked_data.items())[:200]:
        paths = ((*outer[-1:], key) for each, outer in found[:5] if not isinstance(each.value, List))
        yield from ((InLinkedData(names), 1.6) for names in dict.fromkeys(paths))
    for element in page.markup.select(None, "meta[content]"):
        for kind in ("property", "name", "itemprop"):
            if (name := element.attributes.get(kind)) and re.fullmatch(r"[\w:.-]+", name):
                yield InHead(f"meta[{kind}='{name}']"), 1.6 if name.lower() != "keywords" else 3.0
