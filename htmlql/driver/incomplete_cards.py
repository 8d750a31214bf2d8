"""Notices, while its page is open, a card that gives no row because it lacks a required `css()` field.

`doubts/dropped_cards` adds up the pages, and decides whether that is a doubt.
"""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence
from typing import TYPE_CHECKING

from htmlql.facts.diagnostics import Code, Diagnostic
from htmlql.facts.reading.html.tags import ancestors
from htmlql.translator.datalog import Clause, Const

if TYPE_CHECKING:
    from htmlql.facts.reading.html.element import Element
    from htmlql.facts.reading.html.markup import Markup

_CARDS_OF_A_LISTING = 4
"""So many cards without the field are more than a stray box or two with the same class."""
_NO_DIGITS = dict.fromkeys(map(ord, "0123456789"))


def incomplete_cards(
    clauses: Sequence[Clause], markup: Markup, fruitless: Sequence[tuple[Element, object]]
) -> Iterator[Diagnostic]:
    """`fruitless` has each search inside an element that found nothing, with its selector.

    A warning's `place` is the selector of the cards, and its `message` that of the field.
    """
    for selector, fields in dict.fromkeys(each for clause in clauses for each in _cards_in(clause)):
        for field in fields:
            # A card that is sold out may lack both its price and its button.
            lacking = {
                card.mem_id
                for card, sought in fruitless
                if sought == field and any(markup.select(card, each) for each in fields if each != field)
            }
            if lacking and (count := _count_alike(markup, lacking, selector, fields)):
                yield Diagnostic(Code.ROWS_DROPPED, field, selector, occurrences=count)


def _cards_in(clause: Clause) -> Iterator[tuple[str, tuple[str, ...]]]:
    """Each selector inside whose elements the clause requires several others, with those."""
    searches = [
        (atom.arguments[0], str(atom.arguments[1].value), atom.arguments[2])
        for atom in clause.body
        if atom.predicate == "css" and not atom.negated and isinstance(atom.arguments[1], Const)
    ]
    for _, selector, card in searches:
        if len(fields := tuple(dict.fromkeys(each for inside, each, _ in searches if inside == card))) > 1:
            yield selector, fields


def _count_alike(markup: Markup, lacking: Collection[int], selector: str, fields: Sequence[str]) -> int:
    """How many are built like the whole cards, as a menu or a card's part is not."""
    cards = markup.select(None, selector)
    absent = [sum(not markup.select(card, field) for field in fields) for card in cards]
    whole = [card for card, count in zip(cards, absent, strict=True) if not count]
    nearly_whole = sum(
        card.mem_id in lacking and count == 1 for card, count in zip(cards, absent, strict=True)
    )
    # Where most lack it, the few whole cards are no measure for the others.
    if nearly_whole > max(len(whole), _CARDS_OF_A_LISTING - 1):
        return nearly_whole
    if not whole:
        return 0
    kinds, sizes = {_kinds(card)[0] for card in whole}, [_size(markup, card) for card in whole]
    in_whole = {card.mem_id for card in whole}
    least, most = min(sizes) / 2, max(sizes) * 1.5
    return sum(
        not kinds.isdisjoint(_kinds(card))
        and least < _size(markup, card) <= most
        and not markup.select(card, "[colspan]")
        for card in cards
        if card.mem_id in lacking and in_whole.isdisjoint(above.mem_id for above in ancestors(card))
    )


def _kinds(card: Element) -> list[tuple[object, ...]]:
    """For each of its classes: that and its tag, with the tag and first class of its parent."""
    around = (card.parent.tag, _classes(card.parent)[0]) if card.parent else ()
    return [(card.tag, name, *around) for name in _classes(card)]


def _classes(element: Element) -> list[str]:
    """Without their digits, since a class such as `post-17` names one card."""
    return (element.attributes.get("class") or "").translate(_NO_DIGITS).split() or [""]


def _size(markup: Markup, card: Element) -> int:
    return 1 + len(markup.select(card, "*"))
