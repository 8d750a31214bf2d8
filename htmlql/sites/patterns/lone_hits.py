"""Rows for a page with a single search hit, whose pattern must also suit pages that have many."""

from __future__ import annotations

import re
from collections.abc import Sequence

from htmlql.facts.reading.html.element import Element
from htmlql.facts.reading.html.tags import children, descendants
from htmlql.sites.locating.template import kind_of
from htmlql.sites.patterns.rows import LEVELS, Rows, lineage, rows_of_its_kind, signs_of
from htmlql.sites.patterns.sample import Sample
from htmlql.sites.patterns.targets import Target

_BLOCKS = ("div", "article", "section", "a", "p", "table", "figure")
_HOLDS_ALL_HITS = re.compile(r"(?i).*(?:results|hits|items|list|listing)")


def lone_row(targets: Sequence[Target], any_block: bool) -> Element | None:
    """The element around all the targets that would recur if the page had several hits."""
    first, *others = map(lineage, targets)
    shared = [{outer.mem_id for outer in each} for each in others]
    for outer in first[:LEVELS]:
        is_block = any_block and (others or outer.mem_id != first[0].mem_id) and _may_be_hit(outer)
        if (outer.tag in ("li", "tr") or is_block) and all(outer.mem_id in each for each in shared):
            return outer
    return None


def lone_rows(sample: Sample, row: Element, targets: Sequence[Target]) -> Rows | None:
    """The elements of its kind, unless another on its page has such values too."""
    page, signs = targets[0].page, [signs_of(sample, each, row) for each in targets]
    rows = rows_of_its_kind(sample, row)
    hits = [other for other in rows.on_page[page] if all(each.are_in(other) for each in signs)]
    return None if hits[1:] else rows


def _may_be_hit(element: Element) -> bool:
    names = (kind_of(element), element.attributes.get("id") or "")
    has_parts = kind_of(element) != element.tag or element.tag == "table" or len(list(children(element))) > 1
    return (
        element.tag in _BLOCKS
        and has_parts
        and not any(map(_HOLDS_ALL_HITS.fullmatch, names))
        and not any(each.tag == "h1" for each in descendants(element))
    )
