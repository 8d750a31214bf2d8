"""Which of the elements around a place are rows: they recur, and are no part of the page's layout."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Collection, Iterator, Sequence

from htmlql.explain.places import KeptPage
from htmlql.facts.model.objects import Attributed, text_of
from htmlql.facts.reading.html.element import Element
from htmlql.facts.reading.html.origins import preorder
from htmlql.facts.reading.html.tags import BLOCK_KINDS, KINDS, ancestors, children, descendants
from htmlql.sites.locating.likeness import resemblance
from htmlql.sites.locating.template import kind_of
from htmlql.sites.patterns.elements import folded_text, ids_of
from htmlql.sites.patterns.rows import LEVELS, Rows, Signs, lineage, rows_like, selected, signs_of
from htmlql.sites.patterns.sample import Sample
from htmlql.sites.patterns.selectors import selectors_of_its_kind
from htmlql.sites.patterns.targets import Target

_ROWS = ("tr", "li", "article")
_NEVER_ROWS = ("html", "body", "main", "td", "th", "tbody", "thead")
_ROWS_COMPARED = 20
_LONGEST_TRAIL = 6
_ALIKE = 0.7


def rows_around(sample: Sample, target: Target) -> Iterator[Rows]:
    """For each element around the target that recurs with such a value in it, innermost first."""
    labels: set[str] = set()
    for row in lineage(target)[:LEVELS]:
        if not _may_be_row(row) or row.parent is None or is_breadcrumb(sample, row):
            continue
        is_filled = _filled_like(row, signs_of(sample, target, row), labels)
        beside = list(filter(is_filled, children(row.parent)))
        if not beside[1:] and (_fills_an_item(row) or not _recurs_elsewhere(sample, row, is_filled)):
            continue
        if under := _labels_under_title(sample, target.page, row, beside):
            labels = under
        elif not _goes_by_labels(target, row) or _has_usual_labels(sample, target.page, row):
            yield rows_like(sample, target.page, row, [*beside, *_in_other_states(row)])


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
    is_named_part = any(kind_of(each) != each.tag for each in around[: ids_of(around).index(cell.mem_id)])
    return None if is_named_part else Target.of_element(target.page, cell)


def _labels_under_title(sample: Sample, page: KeptPage, row: Element, beside: Sequence[Element]) -> set[str]:
    """The site's wording that starts most rows beside it, if they are built otherwise, as in a fact box."""
    indexed, parts = sample.indexed[page], _worded_parts(row)
    nodes = (sample.node_of(page, each) for each in beside if _worded_parts(each) != parts)
    starts = {indexed.words[text] for node in nodes if node for text in indexed.inside(node)[:1]}
    labels = set(filter(sample.is_wording, starts))
    return labels if 2 * len(labels) > len(beside) else set()


def _in_other_states(row: Element) -> Iterator[Element]:
    """Siblings that only a class such as `sold` sets apart: they have the same elements, and like texts."""

    def build(element: Element) -> list[str | None]:
        return [each.tag for each in descendants(element) if each.text().strip()]

    def texts(element: Element) -> list[str]:
        return list(filter(None, map(folded_text, children(element))))

    assert row.parent
    own_build, own_texts = build(row), texts(row)
    for other in children(row.parent) if own_texts[1:] else ():
        is_built_alike = kind_of(other) != kind_of(row) and build(other) == own_build
        if is_built_alike and min(map(resemblance, texts(other), own_texts), default=0) > _ALIKE:
            yield other


def is_breadcrumb(sample: Sample, item: Element) -> bool:
    """Whether it is a step of a trail such as `Home > Teas > Assam`, which are fields and not rows."""
    around = [item, *ancestors(item)][:3]
    if any("crumb" in (value or "").lower() for each in around for value in _names_of(each)):
        return True
    texts = [folded_text(each) for each in children(around[1])] if item.tag in ("li", "a") else []
    is_own = not sample.is_wording(folded_text(item))
    return (
        is_own and 1 < len(texts) <= 2 * sum(map(sample.is_wording, texts)) and len(texts) <= _LONGEST_TRAIL
    )


def _names_of(element: Element) -> Iterator[str | None]:
    return map(element.attributes.get, ("class", "id", "aria-label", "itemtype"))


def _may_be_row(element: Element) -> bool:
    """A plain paragraph or block among others is prose or layout, unless it has parts."""
    if element.tag in _NEVER_ROWS:
        return False
    if element.tag in ("ul", "ol"):
        # Items that each have a name of their own are the fields of a record.
        kinds = list(map(kind_of, children(element)))
        return len(set(kinds)) == len(kinds) > 1
    if element.tag in _ROWS or kind_of(element) != element.tag:
        return True
    if element.tag == "a" and element.next is not None and element.next.tag == "br":
        return True
    parts, text = list(children(element)), element.text().strip()
    if len(parts) != 1:
        return bool(parts)
    lead = parts[0].text().strip()
    # A line that starts with a link and goes on is an entry; in prose, links stand anywhere.
    is_entry = (
        parts[0].tag == "a" and bool(lead) and text.startswith(lead) and (text != lead or element.tag == "dt")
    )
    return is_entry or (element.tag == "table" and len(list(children(parts[0]))) > 1)


def _filled_like(row: Element, signs: Signs, labels: Collection[str]) -> Callable[[Element], bool]:
    """The test for another row that is built like this one, and has such a value and most of the labels."""
    is_plain = row.tag not in _ROWS and kind_of(row) == row.tag
    parts = _worded_parts(row)
    # Some sites give each card a class of its own, such as the product's name.
    is_told_by_parts = sum("." in kind for kind in signs.kinds) > 1

    def is_filled(other: Element) -> bool:
        is_built_alike = not is_plain or _worded_parts(other) == parts
        is_kin = kind_of(other) == kind_of(row) or (is_told_by_parts and other.tag == row.tag)
        has_labels = 2 * sum(label in folded_text(other) for label in labels) >= len(labels)
        return is_kin and is_built_alike and has_labels and signs.are_in(other)

    return is_filled


def _worded_parts(element: Element) -> list[str | None]:
    """An empty anchor or a picture may be in some rows only."""
    return [child.tag for child in children(element) if child.text().strip()]


def _fills_an_item(element: Element) -> bool:
    """Whether it is all the text of one item of several. Other items may have their text in pieces."""
    item = element.parent
    if element.tag != "span" or not (item and item.parent) or folded_text(item) != folded_text(element):
        return False
    return sum(kind_of(each) == kind_of(item) for each in children(item.parent)) > 2


def _recurs_elsewhere(sample: Sample, row: Element, is_filled: Callable[[Element], bool]) -> bool:
    """Whether it is the only hit of its page or section, and another has several in the same surroundings."""
    is_one_of_a_table = row.tag == "tr" and row.parent is not None and len(list(children(row.parent))) > 1
    if is_one_of_a_table or (row.tag not in _ROWS and kind_of(row) == row.tag):
        return False
    for other in sample.pages:
        filled = filter(is_filled, _built_alike(other, row))
        if max(Counter(each.parent and each.parent.mem_id for each in filled).values(), default=0) > 1:
            return True
    return False


def _goes_by_labels(target: Target, row: Element) -> bool:
    return bool(target.label) or len(_labels_in(target.page, row)) > 2


def _has_usual_labels(sample: Sample, page: KeptPage, row: Element) -> bool:
    """Whether most rows like it have much the same labels. Mere sections share few, such as `total`."""
    assert row.parent
    own, rows = (
        _labels_in(page, row),
        [each for each in children(row.parent) if kind_of(each) == kind_of(row)],
    )
    if len(rows) < 2:
        page, rows = max(
            ((each, _built_alike(each, row)) for each in sample.pages), key=lambda on: len(on[1])
        )
    others = [_labels_in(page, each) for each in rows[:_ROWS_COMPARED]]
    return 2 * sum(2 * len(own & each) >= len(own | each) for each in others) > len(others)


def _labels_in(page: KeptPage, element: Element) -> set[str]:
    fields = (
        each for each in preorder(Target.of_element(page, element).value) if isinstance(each, Attributed)
    )
    return {text_of(each.attribute) for each in fields if each.joint == ": "}


def _built_alike(page: KeptPage, row: Element) -> list[Element]:
    return selected(page, [*selectors_of_its_kind(row)][-1])
