"""What the user said about the example pages, checked against them."""

from __future__ import annotations

import html
from collections.abc import Iterator, Sequence

from htmlql.facts.errors import UsageError
from htmlql.facts.model.objects import Object
from htmlql.facts.model.urls import resolve
from htmlql.facts.reading.html.text import clean
from htmlql.facts.reading.locators.oll import Node
from htmlql.sites.locating.indexed_page import Page, respelled
from htmlql.sites.locating.places import places_of
from htmlql.sites.locating.spelling import absent, spelling_of
from htmlql.sites.locating.ways import is_on
from htmlql.sites.wrappers.adjusting import URL
from htmlql.sites.wrappers.listing import Example

Pairs = Sequence[tuple[str, str]]
"""Names and values in the order given. An empty value says that there is none."""


class Lessons:
    def __init__(self) -> None:
        self.pages: dict[Page, list[str]] = {}
        """Each example page, with the values on it."""
        self.fields: dict[str, dict[Page, list[str]]] = {}
        self.lists: set[str] = set()
        self.records: list[tuple[Page, Pairs]] = []
        self.edits: list[tuple[Page, Object]] = []

    def add_values(self, page: Page, pairs: Pairs) -> None:
        """A later lesson about the same field of the same page corrects the earlier one."""
        for name, values in _grouped(self._checked(page, pairs)).items():
            self.fields.setdefault(name, {})[page] = values
            if len(values) > 1:
                self.lists.add(name)

    def add_records(self, page: Page, pairs: Pairs) -> None:
        self.records.append((page, self._checked(page, pairs)))

    def add_edit(self, page: Page, edited: Object) -> None:
        self.pages.setdefault(page, [])
        self.edits.append((page, edited))

    def tell_apart(self, page: Page, names: Sequence[str], places: Sequence[Node]) -> None:
        """Points each of these fields, which were taught the same value, at its own place."""
        for name, place in zip(names, places, strict=True):
            (value,) = self.fields[name][page]
            self.fields[name][page] = [page.pointed(value, place)]

    def groupings(self) -> Iterator[list[Example]]:
        """The ways to read the pairs as records, likeliest first. The page decides which is right."""
        seen = []
        for split in (_side_by_side, _in_turn, _one_each):
            examples = [Example(page, record) for page, pairs in self.records for record in split(pairs)]
            if examples not in seen:
                seen.append(examples)
                yield examples

    def _checked(self, page: Page, pairs: Pairs) -> Pairs:
        if not pairs:
            raise UsageError(f"the example {page.name} has no values: give at least one FIELD=VALUE")
        checked = [(_name(name), respelled(value, _as_on(page, name, clean(value)))) for name, value in pairs]
        self.pages.setdefault(page, []).extend(value for _, value in checked if value)
        return checked


def _name(name: str) -> str:
    if not clean(name) or clean(name) == URL:
        raise UsageError(f"a field needs a name, and not {URL}, which is the page's address")
    return clean(name)


def _as_on(page: Page, name: str, value: str) -> str:
    """The value as the page has it. It may have been copied from the source, or typed without typography."""
    if not value:
        return value
    for spelling in (value, clean(html.unescape(value))):
        if is_on(page, spelling):
            address = resolve(page.markup.base, spelling)
            if shown := [place.text for place in places_of(page, spelling) if not place.attribute]:
                # Preformatted text keeps its line breaks.
                return shown[0] if clean(shown[0]) == spelling else spelling
            return address if any(place.text == address for place in places_of(page, address)) else spelling
    if is_on(page, address := resolve(page.markup.base, html.unescape(value))):
        return address
    if (own := spelling_of(page, value)) and is_on(page, own):
        return own
    raise absent(page, value, f"{name}: the value")


def _grouped(pairs: Pairs) -> dict[str, list[str]]:
    found: dict[str, list[str]] = {}
    for name, value in pairs:
        found.setdefault(name, []).extend([value] if value and value not in found.get(name, ()) else [])
    return found


def _in_turn(pairs: Pairs) -> list[dict[str, list[str]]]:
    """`name=A tag=x tag=y name=B`: a field that comes back starts the next record."""
    records: list[list[tuple[str, str]]] = [[]]
    for name, value in pairs:
        if name in dict(records[-1]) and name != records[-1][-1][0]:
            records.append([])
        records[-1].append((name, value))
    return list(map(_grouped, records))


def _side_by_side(pairs: Pairs) -> list[dict[str, list[str]]]:
    """`name=A name=B price=1 price=2`: if each field comes equally often, the nth values go together."""
    counts = {sum(name == each for each, _ in pairs) for name, _ in pairs}
    return _one_each(pairs) if len(counts) == 1 else _in_turn(pairs)


def _one_each(pairs: Pairs) -> list[dict[str, list[str]]]:
    """Each value goes to the first record that lacks its field, so there are no lists."""
    records: list[list[tuple[str, str]]] = []
    for name, value in pairs:
        if all(name in dict(record) for record in records):
            records.append([])
        next(record for record in records if name not in dict(record)).append((name, value))
    return list(map(_grouped, records))
