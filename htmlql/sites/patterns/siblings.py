"""Records that are runs of sibling elements: a `dt` and its `dd`, or a heading and the paragraphs after it.

Their pattern starts at each record's first element, and goes on with `+`: `css("dt") => {css("+ dd") => $X}`.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import islice, takewhile
from typing import NamedTuple

from htmlql.explain.places import KeptPage
from htmlql.facts.model.objects import text_of
from htmlql.facts.reading.html.element import Element
from htmlql.facts.reading.html.selectors import later_siblings
from htmlql.facts.reading.html.tags import children
from htmlql.sites.locating.template import kind_of
from htmlql.sites.patterns.candidates import named
from htmlql.sites.patterns.elements import folded_text, ids_of
from htmlql.sites.patterns.fields import for_row
from htmlql.sites.patterns.picks import Pick, in_one_set
from htmlql.sites.patterns.row_writer import RowWriter
from htmlql.sites.patterns.rows import Rows, Signs, lineage, rows_of_its_kind, signs_of
from htmlql.sites.patterns.sample import Sample
from htmlql.translator.build import group, locator
from htmlql.translator.syntax import Node

_TITLES = ("dt", "h2", "h3", "h4", "h5", "h6")
_LONGEST_RUN = 12
_MOST_WAYS = 4


class _Part(NamedTuple):
    """A pick, and the sibling that holds it."""

    pick: Pick
    element: Element
    signs: Signs

    def is_like(self, other: Element) -> bool:
        return kind_of(other) == kind_of(self.element) and self.signs.are_in(other)


def sibling_pattern(writer: RowWriter, picks: Sequence[Pick]) -> Node | None:
    """The pattern for such records, or None. Where rows are expected, one with a title is enough."""
    sample = writer.sample
    parts, page = _parts(sample, picks), picks[0].target.page
    if not parts or not (lead := _lead(parts)):
        return None
    rows = rows_of_its_kind(sample, lead.element)
    rows = rows._replace(on_page={each: [*filter(lead.is_like, own)] for each, own in rows.on_page.items()})
    if not rows.on_page[page][1:] and not (writer.expects_rows and lead.element.tag in _TITLES):
        return None
    patterns: dict[str, Node] = {}
    for part in parts:
        together = [each for each in parts if each.element.mem_id == part.element.mem_id]
        if _is_kin(lead, part):
            own = for_row(sample, part.pick.target, rows, rows.pattern)
            pattern = own and named(own, part.pick.name)
        elif part is together[0]:
            pattern = _after(writer, rows, lead, together)
        else:
            continue
        if not pattern:
            return None
        patterns[part.pick.name] = pattern
    return group(rows.pattern(in_one_set([*patterns.values()], patterns[lead.pick.name])))


def thinned_groups(sample: Sample, picks: Sequence[Pick]) -> str:
    """A doubt about a pick whose rows come in groups of any size, as cases do under their date.

    `+` reaches only one row of each group.
    """
    parts = _parts(sample, picks)
    if not parts or not (lead := _lead(parts)) or not lead.element.parent:
        return ""
    firsts = list(filter(lead.is_like, children(lead.element.parent)))
    for part in (each for each in parts if kind_of(each.element) != "p" and not _is_kin(lead, each)):
        if len({len(list(_ways(first, lead, [part]))) for first in firsts} - {0}) > 1:
            name = part.pick.name
            return f"Only one ${name} under each heading will be taken, though some have several. Use Teach."
    return ""


def _parts(sample: Sample, picks: Sequence[Pick]) -> list[_Part]:
    """Empty unless each pick is inside a child of one element."""
    ways = [lineage(pick.target)[::-1] for pick in picks if pick.target.page is picks[0].target.page]
    depth = len(list(takewhile(lambda level: len(set(ids_of(level))) == 1, zip(*ways, strict=False))))
    if len(ways) < len(picks) or any(len(way) <= depth for way in ways):
        return []
    return [_part(sample, pick, way[depth]) for pick, way in zip(picks, ways, strict=True)]


def _part(sample: Sample, pick: Pick, own: Element) -> _Part:
    signs = signs_of(sample, pick.target, own)
    if not signs.are_in(own):
        # A label that stands in the sibling before, as a `dt` does, is one record's own.
        signs = signs._replace(wording="")
    if own.tag == "tr" and own.parent and not signs.wording:
        # A first cell that comes round again is a label, however plain it looks.
        label, others = _first_cell(own), [*map(_first_cell, children(own.parent))]
        is_label = label != text_of(pick.target.value) and 1 < others.count(label) <= len(others) / 2
        signs = signs._replace(wording=label * is_label)
    return _Part(pick, own, signs)


def _first_cell(row: Element) -> str:
    return next((folded_text(cell) for cell in children(row)), "")


def _lead(parts: Sequence[_Part]) -> _Part | None:
    """The part that records start with. The picks may be in different records."""
    holder = parts[0].element.parent
    assert holder
    siblings = list(children(holder))
    titles = [part for part in parts if part.element.tag in _TITLES]
    lead = next((part for each in siblings for part in titles or parts if part.is_like(each)), None)
    if not lead or all(_is_kin(lead, part) for part in parts):
        return None
    # If the first record lacks its start, the counts differ, and each value would go with the next.
    before = ids_of(takewhile(lambda each: each.mem_id != lead.element.mem_id, siblings))
    counts = {
        sum(map(part.is_like, siblings)) for part in parts if part is lead or part.element.mem_id in before
    }
    return lead if titles or len(counts) == 1 else None


def _is_kin(lead: _Part, part: _Part) -> bool:
    """Whether the part is in the record's first element, and not in a later sibling."""
    return lead.is_like(part.element) and part.is_like(lead.element)


def _after(writer: RowWriter, rows: Rows, lead: _Part, parts: Sequence[_Part]) -> Node | None:
    """The pattern for the parts in one sibling, from a record's first element. Most records must have it."""
    part = parts[0]
    page = part.pick.target.page
    ways = {each: [list(_ways(first, lead, parts)) for first in own] for each, own in rows.on_page.items()}
    clicked = [css for own in ways[page] for css, at in own if at.mem_id == part.element.mem_id]
    every = [record for own in ways.values() for record in own]
    # Where a record has several such siblings, only the position tells which is meant.
    is_ambiguous = any(record[1:] for record in every)
    usable = clicked if is_ambiguous else [*dict.fromkeys(css for record in every for css, _ in record)]
    holders: dict[KeptPage, list[Element]] = {
        each: [at for record in own for css, at in record if css in usable] for each, own in ways.items()
    }
    if not clicked or usable[_MOST_WAYS:] or 2 * len(holders[page]) <= len(rows.on_page[page]):
        return None
    hop = Rows("css", ", :scope ".join(usable), holders)
    picks = [each.pick for each in parts]
    inner = writer.of_row(picks, hop, lambda each: rows.pattern(group(hop.pattern(each))), set())
    return inner and group(locator("css", hop.selector, inner))


def _ways(first: Element, lead: _Part, parts: Sequence[_Part]) -> Iterator[tuple[str, Element]]:
    """The siblings of one record that hold any of the parts, each with its selector."""
    steps = []
    for each in takewhile(lambda other: not lead.is_like(other), islice(later_siblings(first), _LONGEST_RUN)):
        steps.append(f"+ {kind_of(each)}")
        if any(part.is_like(each) for part in parts):
            yield " ".join(steps), each
