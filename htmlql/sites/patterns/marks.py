"""The names and icons that tell a value from its neighbours, where a position would take those instead."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import chain
from typing import NamedTuple

from htmlql.facts.reading.html.element import Element
from htmlql.facts.reading.html.markup import Markup
from htmlql.facts.reading.html.tags import children
from htmlql.sites.locating.template import kind_of
from htmlql.sites.patterns.elements import folded_text, ids_of
from htmlql.sites.patterns.selectors import names_of


class Taken(NamedTuple):
    """What a pattern gives in one row or, with no `row`, on one page."""

    markup: Markup
    row: Element | None
    texts: Sequence[str]

    def select(self, css: str) -> list[Element]:
        return self.markup.select(self.row, css)


def surer_mark(element: Element, taken: Sequence[Taken]) -> str:
    """A selector for one value in each, if all else that was taken is marked like one of its neighbours."""
    for css in marks_of(element):
        found = [each.select(css) for each in taken]
        own = set(ids_of(chain(*found)))
        if len(own) < 2 or any(each[1:] for each in found):
            continue
        pairs = ((each, [*map(folded_text, marked)]) for each, marked in zip(taken, found, strict=True))
        differing = [(each, texts) for each, texts in pairs if _bare(each.texts) != _bare(texts)]
        beside = (other for each in chain(*found) if each.parent for other in children(each.parent))
        neighbours = {marks_of(each): kind_of(each) for each in beside if each.mem_id not in own}
        if differing and all(
            _bare(each.texts) <= _bare([*texts, *_texts_of(each, neighbours)]) for each, texts in differing
        ):
            return css
    return ""


def marks_of(element: Element) -> tuple[str, ...]:
    """Selectors by its names, and by those of an icon in it."""
    icons = (each for each in children(element) if each.tag in ("i", "svg") and not each.text().strip())
    by_icon = (f"{kind_of(element)}:has(> {name})" for icon in icons for name in names_of(icon))
    return (*names_of(element), *by_icon)


def _texts_of(scope: Taken, neighbours: dict[tuple[str, ...], str]) -> list[str]:
    """`neighbours` has the marks of each, and its kind."""
    alike = (each for kind in set(neighbours.values()) for each in scope.select(kind))
    return [folded_text(each) for each in alike if marks_of(each) in neighbours]


def _bare(texts: Sequence[str]) -> set[str]:
    """An object's text and its element's may differ in their spaces."""
    return {"".join(text.split()) for text in texts} - {""}
