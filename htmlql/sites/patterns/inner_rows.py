"""Elements that recur inside a row: rows of their own, as a card's tags are, or only its fields."""

from __future__ import annotations

import re
from collections import Counter
from itertools import chain, groupby

from htmlql.facts.reading.html.element import Element
from htmlql.facts.reading.html.tags import ancestors, children
from htmlql.sites.locating.template import kind_of
from htmlql.sites.patterns.elements import folded_text, ids_of
from htmlql.sites.patterns.marks import marks_of
from htmlql.sites.patterns.rows import Rows, signs_of
from htmlql.sites.patterns.sample import Sample
from htmlql.sites.patterns.selectors import classes_of, path_from, selectors_of_its_kind
from htmlql.sites.patterns.targets import Target


def rows_within(outer: Rows, inner: Rows, target: Target) -> Rows:
    """The inner rows, with a selector that starts at an outer row."""
    holder, row, markup = outer.around(target), inner.around(target), target.page.markup
    assert holder and row and markup
    own = set(ids_of(inner.on_page[target.page]))
    selectors = [*selectors_of_its_kind(row), path_from(holder, row)]
    for css in selectors:
        found = [each for around in outer.on_page[target.page] for each in markup.select(around, css)]
        if row.mem_id in ids_of(found) and own.issuperset(ids_of(found)):
            break
    return inner._replace(kind="css", selector=css)


def counts_within(sample: Sample, outer: Rows, inner: Rows, target: Target) -> list[int]:
    """For each outer row that has any, how many inner ones have such a value, as a card has tags."""
    row, holders = inner.around(target), set(ids_of(outer.all()))
    assert row
    if row.mem_id in holders:
        return []
    filled = filter(signs_of(sample, target, row).are_in, inner.all())
    counts = Counter(each.mem_id for row in filled for each in ancestors(row) if each.mem_id in holders)
    return list(counts.values())


def are_fields_of(sample: Sample, outer: Rows, inner: Rows, target: Target) -> bool:
    """Whether the inner elements are different fields of a card, as three `span` may be, and not a list."""
    row, counts = inner.around(target), counts_within(sample, outer, inner, target)
    assert row and target.element
    if len(counts) < 3 or max(counts) == 1:
        return False
    if unit := folded_text(row).replace(folded_text(target.element), "", 1):
        return _is_unit_of_a_field(outer, inner, unit)
    is_line = row.tag in ("div", "p", "span") or (row.tag == "li" and target.element.tag != "a")
    is_regular = is_line and len(set(counts)) == 1
    return is_regular or _is_apart_from_its_kind(row) or _has_mark_of_a_field(outer, inner, target)


def _is_unit_of_a_field(outer: Rows, inner: Rows, unit: str) -> bool:
    """Whether words such as `beds` follow a figure in most cards, and in none twice."""
    cards, figure = set(ids_of(outer.all())), re.compile(rf"\d[\d.,]*{re.escape(unit)}")
    own = (each for each in inner.all() if figure.fullmatch(folded_text(each)))
    counts = Counter(card.mem_id for each in own for card in ancestors(each) if card.mem_id in cards)
    return any(map(str.isalpha, unit)) and 2 * len(counts) > len(cards) and max(counts.values()) == 1


def _is_apart_from_its_kind(row: Element) -> bool:
    """Whether other values stand between it and its like. The items of a list stand together."""
    assert row.parent
    kinds = [kind_of(each) for each in children(row.parent) if any(map(str.isalnum, each.text()))]
    return [kind for kind, _ in groupby(kinds)].count(kind_of(row)) == 2 and row.tag != "a"


def _has_mark_of_a_field(outer: Rows, inner: Rows, target: Target) -> bool:
    """Whether it has a name or an icon, such as `price--old`, that many cards have and none has twice."""
    row, cards = inner.around(target), set(ids_of(outer.all()))
    assert row
    for name in [*classes_of(row), *marks_of(row)]:
        own = (each for each in inner.all() if name in chain(classes_of(each), marks_of(each)))
        counts = Counter(card.mem_id for each in own for card in ancestors(each) if card.mem_id in cards)
        # A tag's link may have a class of its own too, but most cards lack that tag.
        is_usual = len(counts) > (len(cards) / 2 if row.tag == "a" else 1)
        if is_usual and max(counts.values()) == 1:
            return True
    return False
