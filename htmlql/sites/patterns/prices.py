"""Selectors for each card's current price, where a shop marks up a reduced one otherwise than a plain one."""

from __future__ import annotations

import re
from collections.abc import Iterator

from htmlql.explain.places import KeptPage
from htmlql.facts.model.objects import text_of
from htmlql.facts.predicates.functions.money import CURRENCY_SIGN
from htmlql.facts.reading.html.element import Element
from htmlql.facts.reading.html.tags import ancestors, descendants
from htmlql.sites.locating.damage import is_old_price
from htmlql.sites.patterns.elements import folded_text, ids_of
from htmlql.sites.patterns.rows import Rows, lineage, selected
from htmlql.sites.patterns.sample import Sample
from htmlql.sites.patterns.selectors import named_selectors, selectors_in_row
from htmlql.sites.patterns.targets import Target

_AMOUNT = rf"(?:[A-Z]{{0,3}} ?{CURRENCY_SIGN} ?\d[\d.,' ]*(?: [A-Z]{{3}})?|\d[\d.,' ]*{CURRENCY_SIGN})"
_PRICE = re.compile(rf"{_AMOUNT}(?: ?[-–] ?{_AMOUNT})?")
"""An amount or a range, and nothing else: `Save $5` is no price."""
_UNSTRUCK = ":not(del, del *, s, s *, strike, strike *)"
_MOST_ROWS = 200
_BOX_LEVELS = 3


def current_prices(sample: Sample, target: Target, rows: Rows) -> tuple[list[str], list[str]] | None:
    """If the target is a card's current price: selectors for each card's own, and what they find."""
    row, element = rows.around(target), target.element
    if not (row and element and target.is_text and _PRICE.fullmatch(text_of(target.value))):
        return None
    if element.mem_id == row.mem_id or not _is_current(sample, target.page, element):
        return None
    cards = [(page, card) for page, own in rows.on_page.items() for card in own]
    cards.sort(key=lambda each: each[1].mem_id != row.mem_id)
    del cards[_MOST_ROWS:]

    def prices(*selectors: str) -> list[list[Element]]:
        """What they find in each card, the clicked one first. Empty if that is more than a current price."""
        found = []
        for page, card in cards:
            assert page.markup
            found.append(own := [at for css in selectors for at in page.markup.select(card, css)])
            if own and (own[1:] or not _is_current(sample, page, own[0])):
                return []
        return found

    trials = ((css, prices(css)) for css in _selectors(row, element))
    tried = {css: own for css, own in trials if own and ids_of(own[0]) == [element.mem_id]}
    if not tried:
        return None
    best = [max(tried, key=lambda css: sum(map(len, tried[css])))]
    found = tried[best[0]]
    for at, (page, card) in enumerate(cards):
        others = [] if found[at] else _current_in(sample, page, card)
        # Only what stands in for the price: a second amount on the other cards is another field.
        for css in _selectors(card, others[0]) if len(others) == 1 else ():
            if (both := prices(*best, css)) and both[at]:
                best, found = [*best, css], both
                break
    return best, [folded_text(each) for own in found for each in own]


def price_box(sample: Sample, target: Target) -> Rows | None:
    """If the target is a price: a close element that each page has once, and that serves as its card."""
    for box in lineage(target)[1:_BOX_LEVELS] if _PRICE.fullmatch(text_of(target.value)) else ():
        for css in named_selectors(box):
            boxes = {page: selected(page, css) for page in sample.pages}
            if all(len(own) == 1 for own in boxes.values()):
                return Rows("css", css, boxes)
    return None


def _selectors(card: Element, element: Element) -> Iterator[str]:
    *plain, _ = selectors_in_row(card, element)
    plain = [css for css in plain if css != element.tag]
    yield from plain
    yield from (css + _UNSTRUCK for css in plain)
    yield from (f"{plain[-1]}:{place}" for place in ("last-of-type", "only-child"))


def _current_in(sample: Sample, page: KeptPage, card: Element) -> list[Element]:
    """The innermost elements that show a current price."""
    inside = (each for each in descendants(card) if not (each.tag or "-").startswith("-"))
    found = [each for each in inside if each.mem_id != card.mem_id and _is_current(sample, page, each)]
    outer = {holder.mem_id for each in found for holder in ancestors(each)}
    return [each for each in found if each.mem_id not in outer]


def _is_current(sample: Sample, page: KeptPage, element: Element) -> bool:
    text, indexed = folded_text(element), sample.indexed[page]
    if (node := sample.node_of(page, element) if _PRICE.fullmatch(text) else None) is None:
        return False
    # Some shops call a price `original` even where no other stands beside it.
    line = next((each for each in ancestors(element) if folded_text(each) != text), element)
    prices = set(filter(_PRICE.fullmatch, map(folded_text, descendants(line))))
    is_alone = prices <= {text} and indexed.struck.isdisjoint(indexed.inside(node))
    return is_alone or not is_old_price(indexed, node, text)
