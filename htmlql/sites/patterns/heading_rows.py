"""Telling a row of headings from the records that are built just like it."""

from __future__ import annotations

import re

from htmlql.explain.places import KeptPage
from htmlql.facts.reading.html.element import Element
from htmlql.facts.reading.html.tags import children
from htmlql.sites.locating.rows import is_coloured_heading
from htmlql.sites.patterns.sample import Sample
from htmlql.sites.patterns.selectors import classes_of

_HEADINGS = re.compile(r"(?i)(?:.*[-_])?(?:t?head|header|headings?|hdr)(?:[-_]?row)?")


def sign_of_headings(sample: Sample, page: KeptPage, row: Element) -> str:
    """A selector for what shows that the row holds headings, if anything does."""
    cells = list(children(row))
    if any(cell.attributes.get("role") == "columnheader" for cell in cells):
        return ":has([role=columnheader])"
    if cells and all(cell.tag == "th" for cell in cells):
        return ":not(:has(td))"
    if len(cells) == 1 and (cells[0].attributes.get("colspan") or "1") != "1":
        return ":has(> [colspan]:only-child)"
    if (node := sample.node_of(page, row)) and is_coloured_heading(sample.indexed[page], node):
        return ":first-child"
    return next((f".{name}" for name in classes_of(row) if _HEADINGS.fullmatch(name)), "")
