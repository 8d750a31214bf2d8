"""The rows or cards of markup that a place stands in, and the locator for all of them."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from itertools import takewhile
from typing import NamedTuple

from htmlql.explain.places import KeptPage
from htmlql.facts.model.objects import Attributed, text_of
from htmlql.facts.reading.html.element import Element
from htmlql.facts.reading.html.origins import preorder
from htmlql.facts.reading.html.tags import BLOCK_KINDS, KINDS, ancestors, children, descendants
from htmlql.sites.locating.rows import ranked_rows
from htmlql.sites.patterns.sample import Sample
from htmlql.sites.patterns.selectors import kind_of, path_from, selectors_of_its_kind
from htmlql.sites.patterns.targets import Target
from htmlql.translator.build import locator
from htmlql.translator.syntax import Node

_ROWS = ("tr", "li", "article")
_NEVER_ROWS = ("html", "body", "main", "td", "th", "tbody", "thead", "ul", "ol")
_BARE_INLINE = ("a", "b", "i", "em", "strong", "span", "font")
_LEVELS = 10
_ROWS_COMPARED = 20


class Rows(NamedTuple):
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


class Signs(NamedTuple):
    """How to tell that another row has a value like the target's."""

    kinds: tuple[str, ...]
    """Of the elements on the way down from the row."""
    wording: str

    def are_in(self, row: Element) -> bool:
        level = [row]
        for kind in self.kinds:
            level = [child for outer in level for child in children(outer) if kind_of(child) == kind]
        return bool(level) and (not self.wording or self.wording in " ".join(row.text().split()))


def lineage(target: Target) -> list[Element]:
    element = target.element
    return [element, *ancestors(element)] if element else []


def signs_of(sample: Sample, target: Target, row: Element) -> Signs:
    way = list(takewhile(lambda outer: outer.mem_id != row.mem_id, lineage(target)))
    while way and kind_of(way[0]) in _BARE_INLINE and not target.is_address:
        del way[0]
    return Signs(tuple(map(kind_of, reversed(way))), target.label or _wording_before(sample, target, row))


def _wording_before(sample: Sample, target: Target, row: Element) -> str:
    """The row's text before the target, if the site's other pages have that too."""
    node, holder = sample.node_showing(target), sample.node_of(target.page, row)
    if node is None or holder is None:
        return ""
    page = sample.indexed[target.page]
    words = (page.words[text] for text in page.before(node, 1) if holder.holds(text))
    return next(filter(sample.is_wording, words), "")


def rows_around(sample: Sample, target: Target) -> Iterator[Rows]:
    """For each element around the target that recurs with such a value in it, innermost first."""
    for row in lineage(target)[:_LEVELS]:
        recurs = _may_be_row(row) and _recurs(sample, target.page, row, signs_of(sample, target, row))
        if recurs and (not target.label or _has_usual_labels(target.page, row)):
            yield rows_like(sample, target.page, row)


def plain_cell(target: Target) -> Target | None:
    """The whole cell around a text, in a table without headings, unless the cell holds blocks of its own."""
    around = lineage(target) if target.is_text and not (target.located or target.label) else []
    cell = next((each for each in around if KINDS.get(each.tag) in BLOCK_KINDS), None)
    if (
        cell is None
        or cell.tag not in ("td", "th")
        or any(KINDS.get(e.tag) in BLOCK_KINDS for e in descendants(cell))
    ):
        return None
    is_named_part = any(kind_of(each) != each.tag for each in around[: _ids(around).index(cell.mem_id)])
    return None if is_named_part else Target.of_element(target.page, cell)


def lone_row(targets: Iterable[Target], any_block: bool) -> Element | None:
    """The element around all the targets that would recur if the page had several hits."""
    first, *others = map(lineage, targets)
    shared = [{outer.mem_id for outer in each} for each in others]
    for outer in first[:_LEVELS]:
        is_block = any_block and outer.tag in ("div", "article") and outer.mem_id != first[0].mem_id
        is_row = outer.tag in ("li", "tr") or (is_block and kind_of(outer) != "div")
        if is_row and all(outer.mem_id in each for each in shared):
            return outer
    return None


def rows_like(sample: Sample, page: KeptPage, row: Element) -> Rows:
    """The rows that the learner would take, by a CSS selector if one selects just those."""
    node = sample.node_of(page, row)
    best = ranked_rows(sample.template, sample.indexed[page], node)[:1] if node else []
    if best:
        wanted = {
            each: [found.element for found in sample.indexed[each].find(best[0])] for each in sample.pages
        }
    else:
        wanted = {each: _built_alike(each, row) for each in sample.pages}
    selectors = list(selectors_of_its_kind(row))
    for css in selectors:
        if all(_ids(_selected(each, css)) == _ids(rows) for each, rows in wanted.items()):
            return Rows("css", css, wanted)
    return Rows("oll", str(best[0]), wanted) if best else Rows("css", selectors[-1], wanted)


def rows_within(outer: Rows, inner: Rows, target: Target) -> Rows:
    """The inner rows, with a selector that starts at an outer row."""
    holder, row, markup = outer.around(target), inner.around(target), target.page.markup
    assert holder and row and markup
    own = set(_ids(inner.on_page[target.page]))
    selectors = [*selectors_of_its_kind(row), path_from(holder, row, numbered=False)]
    for css in selectors:
        found = [each for around in outer.on_page[target.page] for each in markup.select(around, css)]
        if row.mem_id in _ids(found) and own.issuperset(_ids(found)):
            break
    return inner._replace(kind="css", selector=css)


def counts_within(sample: Sample, outer: Rows, inner: Rows, target: Target) -> list[int]:
    """For each outer row that has any, how many inner ones have such a value, as a card has tags."""
    row, holders = inner.around(target), set(_ids(outer.all()))
    assert row
    filled = filter(signs_of(sample, target, row).are_in, inner.all())
    counts = Counter(each.mem_id for row in filled for each in ancestors(row) if each.mem_id in holders)
    return list(counts.values())


def are_lines_of(sample: Sample, outer: Rows, inner: Rows, target: Target) -> bool:
    """Every card has as many of these blocks, and they hold one value each: they are its fields."""
    row, counts = inner.around(target), counts_within(sample, outer, inner, target)
    assert row and target.element
    is_line = row.tag in ("div", "p") and row.text().split() == target.element.text().split()
    return is_line and len(counts) > 2 and len(set(counts)) == 1


def _may_be_row(element: Element) -> bool:
    """A plain paragraph or block among others is prose or layout, unless it has parts."""
    if element.tag in _NEVER_ROWS:
        return False
    return element.tag in _ROWS or kind_of(element) != element.tag or len(list(children(element))) > 1


def _recurs(sample: Sample, page: KeptPage, row: Element, signs: Signs) -> bool:
    """On its own page among its siblings; on the others, in the same surroundings."""
    assert row.parent
    is_plain = row.tag not in _ROWS and kind_of(row) == row.tag
    parts = [child.tag for child in children(row)]

    def is_filled(other: Element) -> bool:
        is_built_alike = not is_plain or [child.tag for child in children(other)] == parts
        return kind_of(other) == kind_of(row) and is_built_alike and signs.are_in(other)

    if sum(map(is_filled, children(row.parent))) > 1:
        return True
    if (
        is_plain
        or len([each for each in children(row.parent) if each.tag == row.tag]) > 1
        and row.tag == "tr"
    ):
        return False
    for other in sample.pages:
        filled = [] if other is page else filter(is_filled, _built_alike(other, row))
        if max(Counter(each.parent and each.parent.mem_id for each in filled).values(), default=0) > 1:
            return True
    return False


def _has_usual_labels(page: KeptPage, row: Element) -> bool:
    """Records have much the same labels. The sections of a page may share a few, such as `total`."""

    def labels_in(element: Element) -> set[str]:
        parts = preorder(Target.of_element(page, element).value)
        return {
            text_of(each.attribute) for each in parts if isinstance(each, Attributed) and each.joint == ": "
        }

    assert row.parent
    own = labels_in(row)
    others = [labels_in(each) for each in children(row.parent) if kind_of(each) == kind_of(row)][
        :_ROWS_COMPARED
    ]
    return 2 * sum(2 * len(own & each) >= len(own | each) for each in others) > len(others)


def _built_alike(page: KeptPage, row: Element) -> list[Element]:
    return _selected(page, [*selectors_of_its_kind(row)][-1])


def _selected(page: KeptPage, css: str) -> list[Element]:
    return page.markup.select(None, css) if page.markup else []


def _ids(elements: Iterable[Element]) -> list[int]:
    return [element.mem_id for element in elements]
