"""The rows or cards of markup that a place stands in, and the locator for all of them."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from htmlql.explain.places import KeptPage
from htmlql.facts.reading.html.element import Element
from htmlql.facts.reading.html.tags import ancestors, children
from htmlql.facts.reading.locators.oll.syntax import TEXT, WORDS
from htmlql.sites.locating.heading_rows import sign_of_headings
from htmlql.sites.locating.rows import ranked_rows
from htmlql.sites.locating.template import kind_of
from htmlql.sites.patterns.elements import folded_text, ids_of, way_up
from htmlql.sites.patterns.sample import Sample
from htmlql.sites.patterns.selectors import selectors_of_its_kind
from htmlql.sites.patterns.targets import Target
from htmlql.translator.build import locator
from htmlql.translator.syntax import Node

_BARE_INLINE = ("a", "b", "i", "em", "strong", "span", "font")
LEVELS = 10


class Rows(NamedTuple):
    """The rows of one kind: their selector, and the elements that it finds on each sample page."""

    kind: str
    """`css` or `oll`."""
    selector: str
    on_page: Mapping[KeptPage, list[Element]]

    def pattern(self, inner: Node) -> Node:
        return locator(self.kind, self.selector, inner)

    def around(self, target: Target) -> Element | None:
        own = {row.mem_id for row in self.on_page.get(target.page, ())}
        return next((outer for outer in lineage(target) if outer.mem_id in own), None)

    def all(self) -> list[Element]:
        return [row for rows in self.on_page.values() for row in rows]

    def are_nested(self) -> bool:
        own = set(ids_of(self.all()))
        return any(outer.mem_id in own for row in self.all() for outer in ancestors(row))


class Signs(NamedTuple):
    """How to tell that another row has a value like the target's."""

    kinds: tuple[str, ...]
    """The kinds of the elements from the row down to the value."""
    wording: str

    def are_in(self, row: Element) -> bool:
        level = [row]
        for kind in self.kinds:
            level = [child for outer in level for child in children(outer) if kind_of(child) == kind]
        return bool(level) and (not self.wording or self.wording in folded_text(row))


def lineage(target: Target) -> list[Element]:
    """The target's element and its ancestors, innermost first."""
    element = target.element
    return [element, *ancestors(element)] if element else []


def signs_of(sample: Sample, target: Target, row: Element) -> Signs:
    way = way_up(element, row) if (element := target.element) else []
    while way and kind_of(way[0]) in _BARE_INLINE and not target.is_address:
        del way[0]
    return Signs(tuple(map(kind_of, reversed(way))), target.label or _wording_before(sample, target, row))


def _wording_before(sample: Sample, target: Target, row: Element) -> str:
    """The row's text before the target, if it is once on this page and the site's other pages have it too."""
    node, holder = sample.node_showing(target), sample.node_of(target.page, row)
    if node is None or holder is None:
        return ""
    page = sample.indexed[target.page]
    words = (page.words[text] for text in page.before(node, 1) if holder.holds(text))
    # What several cards have, such as a brand, is on other pages too, and yet no label.
    once = (
        each for each in words if not (page.search.index(TEXT, WORDS)[each][1:] or re.search(r"\d", each))
    )
    return next(filter(sample.is_wording, once), "")


def rows_like(sample: Sample, page: KeptPage, row: Element, beside: Sequence[Element] = ()) -> Rows:
    """The rows that the learner would take, with those `beside` this one. By CSS, if that is exact."""
    node, indexed = sample.node_of(page, row), sample.indexed[page]
    selectors = list(selectors_of_its_kind(row))
    for path in ranked_rows(sample.template, indexed, node) if node else ():
        if {found.element.mem_id for found in indexed.find(path)}.issuperset(ids_of(beside)):
            wanted = {each: [at.element for at in sample.indexed[each].find(path)] for each in sample.pages}
            rows = Rows("oll", str(path), wanted)
            break
    else:
        css = selectors[-1]
        if any(kind_of(each) != kind_of(row) for each in beside):
            css = css.removesuffix(kind_of(row)) + kind_of(row).partition(".")[0]
        rows = Rows("css", css, {each: selected(each, css) for each in sample.pages})
    if _is_nested(rows, page, row):
        return Rows("css", kind_of(row), {each: selected(each, kind_of(row)) for each in sample.pages})
    return _by_css(_without_headings(sample, page, rows, row) or rows, selectors)


def rows_of_its_kind(sample: Sample, row: Element) -> Rows:
    """All of its kind in such surroundings, for a row that the learner has no others to compare with."""
    # An id, or a further class such as `first`, may be this row's own.
    kind = kind_of(row)
    endings = (kind, kind[kind.find(".") :] if "." in kind else kind)
    selectors = [css for css in selectors_of_its_kind(row) if css.endswith(endings)]
    return _by_css(
        Rows("css", selectors[-1], {at: selected(at, selectors[-1]) for at in sample.pages}), selectors
    )


def rows_with(sample: Sample, rows: Rows, others: Sequence[Element]) -> Rows:
    """The rows and these others of their kind, by the selector that takes the fewest besides."""
    wanted = set(ids_of([*rows.all(), *others]))
    surroundings = ([*selectors_of_its_kind(each)][-1] for each in [*rows.all(), *others])
    selectors = [*selectors_of_its_kind(others[0]), ", ".join(dict.fromkeys(surroundings))]
    trials = (Rows("css", css, {page: selected(page, css) for page in sample.pages}) for css in selectors)
    return min(trials, key=lambda each: len(wanted.symmetric_difference(ids_of(each.all()))))


def _by_css(rows: Rows, selectors: Iterable[str]) -> Rows:
    """The same rows with the first selector that finds just them on every page, if there is one."""
    for css in selectors:
        if all(ids_of(selected(each, css)) == ids_of(own) for each, own in rows.on_page.items()):
            return rows._replace(kind="css", selector=css)
    return rows


def row_sign(sample: Sample, page: KeptPage, row: Element) -> str:
    """A selector for what shows that the row holds headings. Empty if nothing does."""
    node = sample.node_of(page, row)
    return sign_of_headings(sample.indexed[page], node) if node else ""


def _without_headings(sample: Sample, page: KeptPage, rows: Rows, row: Element) -> Rows | None:
    """The rows less those of headings, which may be built just like records. None if not needed."""
    every = ((each.mem_id, row_sign(sample, at, each)) for at, own in rows.on_page.items() for each in own)
    own = row_sign(sample, page, row)
    signs = {key: sign for key, sign in every if sign not in ("", own)}
    if not signs or 2 * len(signs) > len(rows.all()):
        return None
    records = {at: [each for each in own if each.mem_id not in signs] for at, own in rows.on_page.items()}
    others = f":not({', '.join(dict.fromkeys(signs.values()))})"
    found = _by_css(Rows("", "", records), (css + others for css in selectors_of_its_kind(row)))
    return found if found.selector else None


def _is_nested(rows: Rows, page: KeptPage, row: Element) -> bool:
    """Whether the rows miss others of their class that stand inside them, as replies in a thread do."""
    own, lead = set(ids_of(rows.on_page[page])), [kind_of(each) for each in children(row)][:2]
    more = [each for each in selected(page, kind_of(row)) if each.mem_id not in own]
    return bool(more and lead[1:] and kind_of(row) != row.tag) and all(
        [kind_of(part) for part in children(each)][:2] == lead
        and any(kind_of(outer) == kind_of(row) for outer in ancestors(each))
        for each in more
    )


def selected(page: KeptPage, css: str) -> list[Element]:
    return page.markup.select(None, css) if page.markup else []
