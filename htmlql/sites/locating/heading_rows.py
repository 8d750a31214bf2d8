"""Rows of headings that are built like the records under them, and so are unknown to the page's object."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from htmlql.facts.reading.locators.oll import Node
from htmlql.facts.reading.locators.oll.outline import words_of
from htmlql.facts.reading.locators.oll.syntax import TEXT
from htmlql.sites.locating.indexed_page import Page
from htmlql.sites.locating.routes import name_words
from htmlql.sites.locating.rows import MOST_ROWS
from htmlql.sites.locating.runs import Places
from htmlql.sites.locating.template import CSS_NAME, LONGEST_LABEL

_HEADING_CLASS = re.compile(r"(?i)(?:.*[-_])?(?:th|t?head|header|headings?|hdr)(?:[-_]?row)?")
_COLUMN_NAME = re.compile(
    r"(?i)(?:\w+ )?(?:name|title|item|product|description|type|date|year|time|price|cost|amount|total|size"
    r"|quantity|qty|number|no|id|code|rank|score|status|place|town|city|country)s?[.:]?"
)
_FIGURE = re.compile(r"\d")


class Headings(NamedTuple):
    row: Node
    columns: Mapping[str, tuple[int, str]]
    """Each field's column, counted from 1, and the words over it."""


def sign_of_headings(page: Page, row: Node) -> str:
    """A CSS selector for what shows that the row holds headings. Empty if nothing does."""
    cells = _cells(row)
    if any(cell.attributes.get("role") == "columnheader" for cell in cells):
        return ":has([role=columnheader])"
    if cells and all(cell.tag == "th" for cell in cells):
        return ":not(:has(td))"
    if len(cells) == 1 and (cells[0].attributes.get("colspan") or "1") != "1":
        return ":has(> [colspan]:only-child)"
    for name in filter(CSS_NAME.fullmatch, (row.attributes.get("class") or "").split()):
        if _HEADING_CLASS.fullmatch(name):
            return f".{name}"
    return ":first-child" if _heads_figures(page, row) else ""


def _cells(row: Node) -> list[Node]:
    return [child for child in row.children if child.tag != TEXT]


def _heads_figures(page: Page, row: Node) -> bool:
    """Whether it is a first row without figures above rows with some, and is no record that lacks its own."""
    if not row.parent or page.number(row) > 1 or _FIGURE.search(page.shown(row)):
        return False
    others = page.search.siblings(row)[1:MOST_ROWS]
    if len(others) < 3 or not all(_FIGURE.search(page.shown(each)) for each in others):
        return False
    # A first card may be sold out, and so have a class of its own and no price. But it has a title or a link.
    is_plain = len(_cells(row)) > 2 and not page.markup.select(row.element, "a, img, h2, h3, h4, h5, h6")
    styles = ("style", "bgcolor", "class") if is_plain else ("style", "bgcolor") * (row.tag == "tr")
    own, *looks = ([each.attributes.get(name) for name in styles] for each in (row, *others))
    words = [page.shown(cell) for cell in _cells(row)]
    is_named = sum(bool(_COLUMN_NAME.fullmatch(each)) for each in words) > 1 and all(map(_could_head, words))
    return (any(own) and own not in looks) or (is_named and (is_plain or row.tag == "tr"))


def headings_over(page: Page, rows: Sequence[Node], home: Node, places: Places) -> Headings | None:
    """`places` are those of the values in `home`, one of the rows."""
    cells = {
        name: at
        for name, nodes in places.items()
        for at, cell in enumerate(home.children)
        if any(map(cell.holds, nodes[:1]))
    }
    if len(set(cells.values())) < 2:
        return None
    before = [outer for text in page.before(rows[0], 1) for outer in text.ancestors()[:4]]
    for row in [rows[0], *(each for each in before if not each.holds(rows[0]))]:
        if row is not home and len(row.children) == len(home.children):
            words = {name: words_of(page.search.contents(row.children[at])) for name, at in cells.items()}
            if all(map(_could_head, words.values())) and (
                row is not rows[0] or _stands_out(page, rows, cells, words)
            ):
                return Headings(row, {name: (at + 1, words[name]) for name, at in cells.items()})
    return None


def _could_head(words: str) -> bool:
    return 0 < len(words) <= LONGEST_LABEL and not any(map(str.isdigit, words))


def _stands_out(page: Page, rows: Sequence[Node], cells: Mapping[str, int], words: Mapping[str, str]) -> bool:
    """Whether the first row is surely no record: by a sign, a field's name, or a column of figures."""
    if sign_of_headings(page, rows[0]):
        return True
    others = [row.children for row in rows[1:] if len(row.children) == len(rows[0].children)]
    columns = ([page.search.contents(row[at]) for row in others] for at in cells.values())
    return any(name_words(name) == name_words(each) != set() for name, each in words.items()) or (
        len(others) > 3 and any(all(any(map(str.isdigit, text)) for text in column) for column in columns)
    )
