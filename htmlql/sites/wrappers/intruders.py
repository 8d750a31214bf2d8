"""Intruders: matches of the locator for rows that are no records, such as adverts between cards."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Sequence

from htmlql.facts.predicates.functions.money import CURRENCY_SIGN
from htmlql.facts.reading.locators.oll import Node
from htmlql.facts.reading.locators.oll.syntax import ANY, TEXT, PathStep
from htmlql.sites.locating.contest import first_values
from htmlql.sites.locating.indexed_page import Page
from htmlql.sites.locating.likeness import resemblance
from htmlql.sites.locating.readings import FieldScope
from htmlql.sites.locating.template import kind_of
from htmlql.sites.locating.trimming import is_numeric
from htmlql.sites.wrappers.fields import Field
from htmlql.sites.wrappers.habits import Record, Required
from htmlql.sites.wrappers.listing import Example

Row = tuple[Page, Node]

_EVERYTHING = PathStep(".", True, ANY)
_HEADINGS = ("h2", "h3", "h4", "h5")
_ADVERT = re.compile(r"(?i)(?<![a-z])(?:ad|advert(?:isement)?|banner|promo)s?(?![a-z])")
_TELLING = 4
"""Rows with fewer kinds of element in common have no build to differ from."""


def intruders_among(rows: Sequence[Row], example: Example, home: Node) -> set[Row]:
    """The rows with no price or code that are called adverts, or lack the name and most usual markup."""
    builds = {row: _build(*row) for row in rows}
    counts = Counter(path for build in builds.values() for path in build)
    usual = {path for path in _build(example.page, home) if 3 * counts[path] >= 2 * len(rows)}
    places = [nodes[0] for nodes in example.places(home).values() if nodes]
    odd = [] if _is_called_advert(home) else [row for row in rows if _is_called_advert(row[1])]
    if len(usual) >= _TELLING and places:
        paths = [_path(node.parent or node if node.tag == TEXT else node, home) for node in places]
        name = next((path for path in paths if any(kind[:2] in _HEADINGS for kind in path)), paths[0])
        odd += (row for row, own in builds.items() if 2 * len(own & usual) < len(usual) and name not in own)
    return {row for row in odd if not _has_figure(*row, example)}


def lacked_by(intruders: Sequence[FieldScope], fields: Sequence[Field], read: Iterable[Record]) -> Required:
    """The fields that no intruder has, if each record has one of them. `read` are the other rows' values."""
    lacked = [each.name for each in fields if not any(first_values(each.rules, row) for row in intruders)]
    is_telling = intruders and all(record.keys() & lacked for record in read if record)
    return [lacked] if is_telling else []


def _is_called_advert(row: Node) -> bool:
    return bool(_ADVERT.search(row.attributes.get("class") or ""))


def _build(page: Page, row: Node) -> set[tuple[str, ...]]:
    return {_path(node, row) for node in page.search.choices(_EVERYTHING, row)[:200] if node.tag != TEXT}


def _path(node: Node, row: Node) -> tuple[str, ...]:
    """The kinds of the node and of its parent, as far as they are inside the row."""
    return tuple(kind_of(each) for each in (node, node.parent) if each and each.rank > row.rank)


def _has_figure(page: Page, row: Node, example: Example) -> bool:
    """Whether it shows a price, or a code like one of the example's, as a featured card does."""
    figures = list(filter(is_numeric, example.values))
    texts = (page.words[text] for text in page.inside(row))
    return any(
        re.search(CURRENCY_SIGN, text) or resemblance(text, each) > 0.8 for text in texts for each in figures
    )
