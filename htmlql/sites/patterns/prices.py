"""Prices in cards. A shop marks up a reduced price otherwise than a plain one, and shows the old one too."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from itertools import chain

from htmlql.facts.model.objects import text_of
from htmlql.facts.predicates.functions.money import CURRENCY_SIGN, FORMERLY
from htmlql.facts.reading.html.element import Element
from htmlql.facts.reading.html.styling import STRUCK, styling_of
from htmlql.facts.reading.html.tags import ancestors, descendants
from htmlql.sites.patterns.elements import folded_text, way_up
from htmlql.sites.patterns.rows import Rows
from htmlql.sites.patterns.selectors import selectors_in_row
from htmlql.sites.patterns.targets import Target

_PRICE = re.compile(rf"[A-Z]{{0,3}} ?{CURRENCY_SIGN} ?\d[\d.,' ]*(?: [A-Z]{{3}})?|\d[\d.,' ]*{CURRENCY_SIGN}")
_FORMER_CLASS = re.compile(rf"(?i)(?<![a-z])(?:{FORMERLY}|old|original|compare)(?![a-z])")
_UNSTRUCK = ":not(del, del *, s, s *, strike, strike *)"
_MOST_ROWS = 200


def _is_price(text: str) -> bool:
    return bool(_PRICE.fullmatch(" ".join(text.split())))


def current_prices(target: Target, rows: Rows) -> tuple[list[str], list[str]] | None:
    """If the target is a card's current price: selectors for each card's own, and what they find."""
    row, element = rows.around(target), target.element
    if not (row and element and target.is_text and _is_price(text_of(target.value))):
        return None
    if element.mem_id == row.mem_id or not _is_current(element, row):
        return None
    cards = [(page.markup, card) for page, own in rows.on_page.items() for card in own if page.markup]
    cards.sort(key=lambda each: each[1].mem_id != row.mem_id)
    del cards[_MOST_ROWS:]

    def prices(*selectors: str) -> list[Element | None] | None:
        """None if it takes anything else from a card."""
        found = [(card, [at for css in selectors for at in own.select(card, css)]) for own, card in cards]
        is_clean = all(not own or (not own[1:] and _is_current(own[0], card)) for card, own in found)
        return [next(iter(own), None) for _, own in found] if is_clean else None

    tried = {css: own for css in _selectors(row, element) if (own := prices(css)) and _is_it(own[0], element)}
    if not tried:
        return None
    best = [max(tried, key=lambda css: _count(tried[css]))]
    found = tried[best[0]]
    for at, (_, card) in enumerate(cards):
        others = [] if found[at] else _current_in(card)
        # Only what stands in for the price: a second amount on the other cards is another field.
        for css in _selectors(card, others[0]) if len(others) == 1 else ():
            if (both := prices(*best, css)) and both[at]:
                best, found = [*best, css], both
                break
    return best, [folded_text(each) for each in found if each]


def _is_it(found: Element | None, element: Element) -> bool:
    return found is not None and found.mem_id == element.mem_id


def _count(found: Sequence[Element | None]) -> int:
    return sum(each is not None for each in found)


def _selectors(card: Element, element: Element) -> Iterator[str]:
    *plain, _ = selectors_in_row(card, element)
    plain = [css for css in plain if css != element.tag]
    yield from plain
    yield from (css + _UNSTRUCK for css in plain)
    yield from (f"{plain[-1]}:{place}" for place in ("last-of-type", "only-child"))


def _current_in(card: Element) -> list[Element]:
    """The innermost elements that show a current price."""
    found = [each for each in descendants(card) if _is_inside(each, card) and _is_current(each, card)]
    outer = {holder.mem_id for each in found for holder in ancestors(each)}
    return [each for each in found if each.mem_id not in outer]


def _is_inside(element: Element, card: Element) -> bool:
    return element.mem_id != card.mem_id and not (element.tag or "-").startswith("-")


def _is_current(element: Element, card: Element) -> bool:
    """Whether it shows a price that is not struck out, nor in an element with a class such as `old`."""
    inside = (each for each in descendants(element) if _is_inside(each, element) and each.text())
    around = chain(way_up(element, card), inside)
    return _is_price(element.text()) and not any(
        styling_of(each.tag, each.attributes) & STRUCK
        or _FORMER_CLASS.search(each.attributes.get("class") or "")
        for each in around
    )
