"""Headings over records that the page's object does not know as a table's, such as a grid's first row."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from htmlql.facts.reading.locators.oll import Node
from htmlql.facts.reading.locators.oll.outline import words_of
from htmlql.sites.locating.indexed_page import Page
from htmlql.sites.locating.routes import name_words
from htmlql.sites.locating.rows import is_coloured_heading
from htmlql.sites.locating.template import LONGEST_LABEL
from htmlql.sites.wrappers.runs import Places


class Headings(NamedTuple):
    row: Node
    columns: Mapping[str, tuple[int, str]]
    """Each field's column, counted from 1, and the words over it."""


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
    """Whether the first row is surely no record: it names a field, or alone has no figure in a column."""
    if is_coloured_heading(page, rows[0]):
        return True
    others = [row.children for row in rows[1:] if len(row.children) == len(rows[0].children)]
    columns = ([page.search.contents(row[at]) for row in others] for at in cells.values())
    return any(name_words(name) == name_words(each) != set() for name, each in words.items()) or (
        len(others) > 3 and any(all(any(map(str.isdigit, text)) for text in column) for column in columns)
    )
