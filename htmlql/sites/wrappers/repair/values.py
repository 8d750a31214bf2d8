"""Finding a page's field again, by adding up the evidence for each value that it could have."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from htmlql.facts.model.objects import members, text_of, unstruck_text
from htmlql.facts.reading.locators.oll import Node
from htmlql.facts.reading.locators.oll.syntax import TEXT, WORDS
from htmlql.sites.locating.damage import is_old_price
from htmlql.sites.locating.echoes import nearly_says
from htmlql.sites.locating.indexed_page import Page
from htmlql.sites.locating.places import aside_cost
from htmlql.sites.locating.published import gist, meaning_of
from htmlql.sites.locating.readings import H1, ByWording, FieldScope
from htmlql.sites.locating.routes import name_words
from htmlql.sites.locating.teasers import in_teasers
from htmlql.sites.locating.template import LONGEST_LABEL
from htmlql.sites.locating.ways import Way
from htmlql.sites.wrappers.adjusting import records_of
from htmlql.sites.wrappers.memory import CUT_OFF
from htmlql.sites.wrappers.repair.columns import columns_for, groups_of, has_name_of, is_wording_of
from htmlql.sites.wrappers.repair.old_wrapper import OldField, Results
from htmlql.sites.wrappers.repair.shapes import Shape

_ENOUGH = 0.5
_TELLING = 3
"""So many pages or values show whether a field varies."""
_MARGIN = 0.25
"""How far the evidence for a value must exceed that for any other."""


class Clue(NamedTuple):
    values: Sequence[str]
    weight: float


class Sighting(NamedTuple):
    """A new page, and what the old wrapper makes of it."""

    page: Page
    results: Results
    trusting: Results
    """The results if the page is taken as recognised, so that the rules by markup answer too."""


def values_in(results: Results, result: str, name: str) -> list[list[str]]:
    records = (each for each in records_of(results, result) if text_of(each.get("Field")) == name)
    return [[text_of(value) for value in members(each.get("Values"))] for each in records]


def values_by_way(results: Results, name: str) -> list[list[str]]:
    """What each of the field's ways found. A wrapper of format 1 has only `found`."""
    return values_in(results, "way", name) or values_in(results, "found", name)


def without_struck(page: Page, text: str) -> str:
    """`£20.00 £9.20` is `£9.20` where the page strikes out the first."""
    outers = (outer for node in page.struck for outer in node.ancestors()[:6] if page.size(outer) < 8)
    return next((unstruck_text(each) or text for each in map(page.shown, outers) if each == text), text)


def constant_in(field: OldField, found: Sequence[Sequence[str]]) -> str:
    """A new text that every page gives for a field that used to vary, as a logo in the `h1` is."""
    texts = {text for values in found for text in values}
    is_constant = len(texts) == 1 and len(found) >= _TELLING and all(found)
    varied = len(field.memory.values) >= _TELLING and texts.isdisjoint(field.memory.values)
    return texts.pop() if is_constant and varied else ""


def recurring_values(field: OldField, pages: Sequence[Page]) -> dict[Page, str]:
    """For a field with few values, such as `In stock` and `Sold out`, the one that each page shows.

    Empty if pages show several, as a menu would, or all show the same one.
    """
    if field.many or Shape(field).is_code:
        return {}
    found = {}
    for page in pages:
        index = page.search.index(TEXT, WORDS)
        shown = [value for value in field.memory.values if not all(map(aside_cost, index.get(value, ())))]
        if len(shown) == 1:
            found[page] = shown[0]
    return found if 1 < len(set(found.values())) < len(found) and 2 * len(found) > len(pages) else {}


def find_values(
    field: OldField, seen: Sighting, subject: str, is_example: bool, recurring: str, ignored: str
) -> Clue | None:
    """The value with clearly the most evidence, or None.

    `is_example` says that the page is the taught one's new version. `recurring` is its entry in
    `recurring_values`, and `ignored` a text that is known not to be the value.
    """
    shape = Shape(field)
    clues = [*_from_old_ways(field, seen), *_from_meaning(field, seen.page, subject)]
    clues += (_from_lists if field.many else _from_texts)(field, seen.page, shape)
    clues += _from_memory(field, seen.page, is_example)
    clues += [Clue([recurring], 0.6)] if recurring else []
    if field.many:
        clues = [_ungrouped(clue, clues, shape) for clue in clues]
    totals: dict[str, Clue] = {}
    for values, weight in clues:
        if values and values[0] != ignored and (field.many or not values[1:]):
            values = values if field.many else [shape.best_piece(without_struck(seen.page, values[0]))]
            if any(map(shape.fits, values[:3])) and (key := gist(values[0])):
                known = totals.get(key, Clue(values, 0.0))
                totals[key] = known._replace(weight=known.weight + weight)
    best, *others = [*sorted(totals.values(), key=lambda clue: -clue.weight), Clue((), 0.0)]
    rivals = (
        each.weight
        for each in others
        if shape.is_code or not nearly_says(each.values[:1], best.values[:1])
        if not set(each.values[:1]) & set(best.values)
    )
    return best if best.weight >= max(_ENOUGH, max(rivals, default=0.0) + _MARGIN) else None


def _ungrouped(clue: Clue, clues: Sequence[Clue], shape: Shape) -> Clue:
    """If a list's first member runs together two of another list, its weight goes to that finer list."""
    for finer in (each.values for each in clues if clue.values and each.values[1:]):
        if gist(clue.values[0]).startswith(gist(finer[0] + finer[1])) and all(map(shape.fits, finer[:2])):
            return clue._replace(values=finer)
    return clue


def _from_old_ways(field: OldField, seen: Sighting) -> Iterator[Clue]:
    """Markup that matches by chance counts for less than a label or published data."""
    anywhere = values_by_way(seen.results, field.name)
    if_recognised = values_by_way(seen.trusting, field.name)
    yield from (Clue(values, 0.6) for values in values_in(seen.results, "found", field.name))
    yield from (Clue(values, 0.4) for values in anywhere)
    yield from (
        Clue(values, 0.5 if field.markup else 0.25) for values in if_recognised if values not in anywhere
    )


def _from_meaning(field: OldField, page: Page, subject: str) -> Iterator[Clue]:
    """What the field's name suggests. A text that is published but not shown is often not the one meant."""
    meaning = meaning_of(field.name)
    found = {
        tuple(Way(each).values(FieldScope(page))): each
        for each in (meaning.readings(subject) if meaning else [])[::-1]
    }
    for values, reading in found.items():
        is_sure = bool(values and meaning and (meaning.subject or page.holders(values[0])))
        yield Clue(values, (0.55 if is_sure else 0.3) + 0.3 * (reading == H1))


def _from_memory(field: OldField, page: Page, is_example: bool) -> Iterator[Clue]:
    """The old values that the page shows. On another item's page they may be in a menu, so weigh little."""
    values = field.memory.values[: 3 if field.many else 1]
    found = [page.holders(value.removesuffix(CUT_OFF)) for value in values]
    if found and found[0]:
        texts = [
            page.shown(nodes[0]) if v.endswith(CUT_OFF) else v
            for v, nodes in zip(values, found, strict=True)
            if nodes
        ]
        yield Clue(texts, 1.0 if is_example else 0.2)


def _from_texts(field: OldField, page: Page, shape: Shape) -> Iterator[Clue]:
    """Texts after the field's wording, in elements with its name, or with its shape."""
    wordings = {gist(each): each for each in (field.name, *field.memory.wording)}
    for wording in filter(gist, wordings.values()):
        yield Clue(Way(ByWording(wording)).values(FieldScope(page)), 0.6)
    yield from _from_new_wording(field, page)
    body = [node for node in page.search.nodes if node.tag != TEXT and 0 < page.size(node) < 8]
    named = [node for node in body if has_name_of(field, node) and _is_own(page, node)]
    innermost = [
        node for node in named[:50] if not any(node.holds(each) for each in named[:50] if each is not node)
    ]
    pieces = ((node, shape.best_piece(without_struck(page, page.shown(node)))) for node in innermost)
    texts = dict.fromkeys(text for node, text in pieces if not is_old_price(page, node, text))
    fitting = [text for text in texts if shape.fits(text) and not is_wording_of(field, text)]
    yield from (Clue([text], (0.5 if field.memory.values else 0.3) / len(fitting)) for text in fitting)
    if shape.is_code:
        yield from _from_shape(field, page, shape)


def _from_shape(field: OldField, page: Page, shape: Shape) -> Iterator[Clue]:
    """Texts of just the old shape. One under another label is that label's, and a bare number says little."""
    found: dict[str, None] = {}
    for text, words in page.words.items():
        piece = shape.best_piece(words) if len(words) < 60 else ""
        is_alike = piece and shape.likeness(piece) >= 0.8
        if is_alike and _is_own(page, text) and not is_old_price(page, text, piece):
            before = [each for each in page.before(text, 1) if page.has_colon(each) or _is_heading_cell(each)]
            labels = [words.partition(":")[0]] if ": " in words else [page.words[each] for each in before]
            if all(is_wording_of(field, label) for label in labels):
                found[piece] = None
    yield from (
        Clue([text], (0.2 if text.isdigit() and len(text) < 6 else 0.5) / len(found)) for text in found
    )


def _from_new_wording(field: OldField, page: Page) -> Iterator[Clue]:
    """What follows a kindred word, as `Bedrooms` for `beds` or `Edited by` for `editor`, or a phrase with it.

    A phrase may name something else, as `Shipping weight` does, so alone it is not enough.
    """
    known = {word for each in (field.name, *field.memory.wording) for word in name_words(each)}
    for text, words in page.words.items():
        own = name_words(words) if len(words) <= LONGEST_LABEL and words.count(" ") < 3 else set()
        is_longer = " " not in words and any(each.startswith(tuple(known)) for each in own - known)
        is_doer = words.endswith("ed by") and not known.isdisjoint(
            words.lower()[:-5] + e for e in ("er", "or")
        )
        if (is_longer or is_doer) and (page.has_colon(text) or _is_heading_cell(text)):
            yield Clue(Way(ByWording(words)).values(FieldScope(page)), 0.5)
        elif own & known and own - known and _is_own(page, text):
            yield Clue(Way(ByWording(words)).values(FieldScope(page)), 0.4)


def _is_own(page: Page, node: Node) -> bool:
    """Whether it is about the page's own item."""
    return not aside_cost(node) and node not in in_teasers(page)


def _is_heading_cell(text: Node) -> bool:
    return any(each.tag in ("th", "dt", "label") for each in text.ancestors()[:2])


def _from_lists(field: OldField, page: Page, shape: Shape) -> Iterator[Clue]:
    columns = [each for each in columns_for(page, groups_of(page), field, shape) if each.is_named]
    for column in sorted(columns, key=lambda each: (-round(each.likeness, 1), -len(each.values)))[:1]:
        yield Clue(
            [
                page.shown(node) if text == page.search.contents(node) else text
                for node, text in column.values.items()
            ],
            0.5 * (column.likeness >= 0.6),
        )
