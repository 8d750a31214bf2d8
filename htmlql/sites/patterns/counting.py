"""Values that only their position in a row tells apart, where some rows have a part more or less."""

from __future__ import annotations

from collections.abc import Collection
from statistics import mean
from typing import NamedTuple, TypeGuard

from htmlql.facts.reading.html.element import Element
from htmlql.sites.locating.likeness import resemblance
from htmlql.sites.patterns.elements import folded_text, way_up
from htmlql.sites.patterns.marks import Taken, surer_mark
from htmlql.sites.patterns.rows import Rows
from htmlql.sites.patterns.selectors import FROM_END, FROM_START, path_from
from htmlql.sites.patterns.targets import Target
from htmlql.translator.build import locator
from htmlql.translator.syntax import Locator, Node, text_constant, walk, with_children

_MOST_ROWS = 200
_CLEAR_LEAD = 0.1
_ALIKE = 0.85


class _Count(NamedTuple):
    """Counting from one end of the row."""

    selector: str
    element: Element
    """What it takes in the clicked row."""
    doubtful: list[tuple[float, str]]
    """What it takes where the other end gives something else, each after its likeness to the sure values."""

    @property
    def likeness(self) -> float:
        return mean([likeness for likeness, _ in self.doubtful] or [0.0])


def without_shifts(pattern: Node, rows: Rows, target: Target) -> Node:
    """Goes by a name, or counts from the row's end, if that gives likelier values than the position does."""
    match _counts(pattern, rows, target):
        case [used, _] if name := surer_mark(used.element, _in_each_row(rows, used.selector)):
            return _with_selector(pattern, used.selector, name)
        case [used, other] if used.doubtful and other.likeness > used.likeness + _CLEAR_LEAD:
            return _with_selector(pattern, used.selector, other.selector)
    return pattern


def stray_value(pattern: Node, rows: Rows, target: Target, shared: Collection[str]) -> str:
    """A text that the pattern takes by its position, and that seems to be another field's. Empty if none.

    `shared` are the texts that it takes for two fields of one row.
    """
    doubtful = (each for used in _counts(pattern, rows, target)[:1] for each in used.doubtful)
    return next((text for likeness, text in doubtful if likeness < _ALIKE or text in shared), "")


def _in_each_row(rows: Rows, css: str) -> list[Taken]:
    every = [(page.markup, row) for page, own in rows.on_page.items() for row in own if page.markup]
    return [
        Taken(markup, row, [*map(folded_text, markup.select(row, css))]) for markup, row in every[:_MOST_ROWS]
    ]


def _counts(pattern: Node, rows: Rows, target: Target) -> list[_Count]:
    """The count by which the pattern reaches the target, and the one from the other end. Empty if none."""
    row, element = rows.around(target), target.element
    if not (row and element and target.is_text):
        return []
    used = {text_constant(each.arguments[0]) for each in walk(pattern) if _is_css(each)}
    for form in way_up(element, row):
        ends = [path_from(row, form, end) for end in (FROM_START, FROM_END)]
        if used.intersection(ends):
            return _compared(ends if ends[0] in used else ends[::-1], rows, form)
    return []


def _compared(selectors: list[str], rows: Rows, clicked: Element) -> list[_Count]:
    """Where both ends give one text, that is sure."""
    taken = zip(*(_in_each_row(rows, css) for css in selectors), strict=True)
    texts = [[" ".join(each.texts) for each in row] for row in taken]
    sure = {folded_text(clicked), *(one for one, other in texts if one and one == other)}
    clashes = [pair for pair in texts if pair[0] != pair[1]]

    def likeness(text: str) -> float:
        return (text in sure) + max(resemblance(text, each) for each in sure)

    return [
        _Count(css, clicked, [(likeness(pair[end]), pair[end]) for pair in clashes if pair[end]])
        for end, css in enumerate(selectors)
    ]


def _is_css(node: Node) -> TypeGuard[Locator]:
    return isinstance(node, Locator) and node.kind == "css"


def _with_selector(pattern: Node, old: str, new: str) -> Node:
    if _is_css(pattern) and text_constant(pattern.arguments[0]) == old:
        return locator("css", new, pattern.inner)
    return with_children(pattern, lambda each: _with_selector(each, old, new))
