"""Notices, while its page is open, a card that gives no row because it lacks one required `css()` field.

`doubts/dropped_cards` adds up the pages, and decides whether that is a doubt.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from htmlql.facts.diagnostics import Code, Diagnostic
from htmlql.facts.reading.html.tags import ancestors
from htmlql.translator.datalog import Clause, Const

if TYPE_CHECKING:
    from htmlql.facts.reading.html.element import Element
    from htmlql.facts.reading.html.markup import Markup

_CARDS_OF_A_LISTING = 4
"""So many cards without the field are more than a stray box or two with the same class."""


def incomplete_cards(
    clauses: Sequence[Clause], markup: Markup, fruitless: Sequence[tuple[Element, object]]
) -> Iterator[Diagnostic]:
    """`fruitless` has each search inside an element that found nothing, with its selector.

    A warning's `place` is the selector of the cards, and its `message` that of the field.
    """
    for selector, fields in dict.fromkeys(each for clause in clauses for each in _cards_in(clause)):
        for field in fields:
            lacking = {
                card.mem_id: card
                for card, sought in fruitless
                if sought == field and all(markup.select(card, each) for each in fields if each != field)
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


def _count_alike(markup: Markup, lacking: dict[int, Element], selector: str, fields: Sequence[str]) -> int:
    """How many are built like the whole cards, as a menu or a card's part is not."""
    cards = markup.select(None, selector)
    whole = [card for card in cards if all(markup.select(card, field) for field in fields)]
    # Where most lack it, the few whole cards are no measure for the others.
    if (count := sum(card.mem_id in lacking for card in cards)) > max(len(whole), _CARDS_OF_A_LISTING - 1):
        return count
    if not whole:
        return 0
    kinds, sizes = set(map(_kind, whole)), [_size(markup, card) for card in whole]
    in_whole = {card.mem_id for card in whole}
    least, most = min(sizes) / 2, max(sizes) * 1.5
    return sum(
        _kind(card) in kinds and least < _size(markup, card) <= most and not markup.select(card, "[colspan]")
        for card in cards
        if card.mem_id in lacking and in_whole.isdisjoint(above.mem_id for above in ancestors(card))
    )


def _kind(card: Element) -> tuple[object, ...]:
    """The tag and first class of the card and of its parent."""
    pair = filter(None, (card, card.parent))
    return tuple((each.tag, *(each.attributes.get("class") or "").split()[:1]) for each in pair)


def _size(markup: Markup, card: Element) -> int:
    return 1 + len(markup.select(card, "*"))
