"""Finding a listing's records again: a column for each field, and two rows of them to teach."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Mapping, Sequence
from statistics import mean, median_high
from typing import NamedTuple

from htmlql.facts.model.objects import members, text_of
from htmlql.facts.reading.locators.oll import Node
from htmlql.sites.locating.damage import is_old_price
from htmlql.sites.locating.indexed_page import Page
from htmlql.sites.locating.places import places_of
from htmlql.sites.locating.published import gist
from htmlql.sites.locating.trimming import is_numeric
from htmlql.sites.wrappers.adjusting import records_of
from htmlql.sites.wrappers.lessons import Pairs
from htmlql.sites.wrappers.repair.columns import Column, columns_for, groups_of
from htmlql.sites.wrappers.repair.old_wrapper import OldField, Results
from htmlql.sites.wrappers.repair.shapes import Shape
from htmlql.sites.wrappers.repair.values import Sighting
from htmlql.sites.wrappers.row_checks import ROW_DOUBT

_ENOUGH = 0.72
_MARGIN = 0.06
"""How far a column must outscore any that has other values."""


def column_in(results: Results, name: str) -> list[list[str]]:
    """Each row's values."""
    rows = records_of(results, "rows")
    return [[text_of(each) for each in members(row.get(name)) if each is not None] for row in rows]


def records_in(results: Results, fields: Sequence[OldField]) -> list[Pairs]:
    """As they would be taught: a list by its first three members."""
    columns = [[[(f.name, text) for text in row[:3]] for row in column_in(results, f.name)] for f in fields]
    return [[pair for cell in row for pair in cell] for row in zip(*columns, strict=True)]


def still_works(field: OldField, results: Results) -> bool:
    texts = [text for values in column_in(results, field.name) for text in values]
    return bool(texts) and not results.get(ROW_DOUBT) and mean(map(Shape(field).fits, texts)) > 0.6


class Found(NamedTuple):
    records: list[Pairs]
    """Up to two, with the fields that it is sure of, the surest first."""
    rows: int = 0
    """The page has at least so many."""
    sparse: frozenset[str] = frozenset()
    """The fields that at most half the rows have, such as an old price."""

    @property
    def fields(self) -> int:
        return max((len(dict(record)) for record in self.records), default=0)


def find_records(fields: Sequence[OldField], seen: Sighting) -> Found:
    """The records to teach: by the old rules if they still work, else from each field's best column."""
    if all(still_works(field, seen.results) for field in fields):
        return Found(sorted(records_in(seen.results, fields), key=lambda row: -len(dict(row)))[:2])
    groups = groups_of(seen.page)
    scored = {field.name: _scored(field, seen, groups) for field in fields}
    chosen: dict[str, Column] = {}
    while found := _surest(scored, chosen):
        chosen[found[0]] = found[1]
    # A single column may be anything. Two that share rows bear each other out.
    if len(chosen) < min(2, len(fields)):
        return Found([])
    records = _two_rows(seen.page, chosen, {field.name: Shape(field) for field in fields})
    # The longest column may have strays in it.
    rows = sorted(len(column.values) for column in chosen.values())[-2:][0]
    return Found(records, rows, frozenset(name for name in chosen if 2 * len(chosen[name].values) <= rows))


def _scored(field: OldField, seen: Sighting, groups: list[list[Node]]) -> list[tuple[float, Column]]:
    """The field's possible columns, best first. The old rules' values count only if they went by a name."""
    is_telling = field.markup or field.memory.wording
    survivors = (
        {text for row in column_in(seen.trusting, field.name) for text in row} if is_telling else set()
    )
    known = set(field.memory.values)
    wording = set(map(gist, field.memory.wording)) - {""}
    found = []
    for column in columns_for(seen.page, groups, field, Shape(field)):
        texts = list(column.values.values())
        score = column.likeness + (0.15 if known else 0.25) * column.is_named
        score += 0.02 * min(len(texts), 5) + len(texts) / 1000
        score += 0.15 * mean(text in survivors for text in texts) + 0.1 * (len(known.intersection(texts)) > 1)
        openings = (gist(seen.page.search.contents(node).partition(":")[0]) for node in column.values)
        score += 0.2 * mean(opening in wording for opening in openings)
        # An element with several texts is more often a whole row than one value.
        score -= 0.03 * (mean(map(seen.page.size, column.values)) - 1)
        # A field that varied is not the site's wording.
        score -= 0.4 * (len(known) != 1 and len(set(texts)) < max(2, len(texts) / 10))
        # Texts that open with one label are that label's.
        labels = {text.partition(": ")[0] if ": " in text else "" for text in texts}
        score -= 0.2 * (len(labels) == 1 and all(labels) and not any(": " in each for each in known))
        if field.is_unstruck:
            current = dict(each for each in column.values.items() if not is_old_price(seen.page, *each))
            score -= 0.5 * (1 - len(current) / len(texts))
            column = column._replace(values=current)
        found += [(score - 0.1, column)] if column.values else []
    return sorted(found, key=lambda pair: -pair[0])


def _surest(
    scored: Mapping[str, list[tuple[float, Column]]], chosen: Mapping[str, Column]
) -> tuple[str, Column] | None:
    """The next field to settle, and its column: one in the first field's rows that no other field has."""
    sure = []
    for name in (name for name in scored if name not in chosen):
        free = (pair for pair in scored[name] if not any(_overlap(pair[1], each) for each in chosen.values()))
        anchors = list(chosen.values())[:1]
        options = [pair for pair in free if all(_share_rows(anchor, pair[1]) for anchor in anchors)]
        for score, column in options[:1]:
            column = _fullest([each for other, each in options if other > score - _MARGIN])
            rivals = (other for other, rival in options if not _is_same_data(column, rival, bool(chosen)))
            if score >= max(_ENOUGH - 0.07 * bool(chosen), next(rivals, 0.0) + _MARGIN):
                sure.append((score, name, column))
    # The first column gives the rows, so it must not be a short one, such as the dates over groups of them.
    most = max((len(column.values) for _, _, column in sure), default=0)
    sure = [each for each in sure if chosen or not each[2].is_sure_code or len(each[2].values) > 0.75 * most]
    return max(sure, key=lambda each: each[0])[1:] if sure else None


def _fullest(columns: Sequence[Column]) -> Column:
    """The first, or one with its values and more: a cell's link may be wrapped in some rows only."""
    own = set(columns[0].values.values())
    return max((each for each in columns if own <= set(each.values.values())), key=lambda c: len(c.values))


def _overlap(one: Column, other: Column) -> bool:
    ours, theirs = set(one.values.values()), set(other.values.values())
    shared = sum(
        (node.holds(own) or own.holds(node)) and _is_same_value(text, each)
        for node, text in one.values.items()
        for own, each in other.values.items()
    )
    # A card's first price is its old one in some rows, and the very same text as its price in the others.
    return max(2 * len(ours & theirs), 5 * shared) > min(len(ours), len(theirs))


def _is_same_value(one: str, other: str) -> bool:
    """A code may be a field of its own inside another, as a docket number is in a citation."""
    part, whole = sorted((one, other), key=len)
    return part in whole and (not is_numeric(part) or gist(part) == gist(whole))


def _is_same_data(one: Column, other: Column, in_same_rows: bool) -> bool:
    """Whether they differ only in their trimming, or in being in different groups of rows."""
    texts = list(one.values.values())
    within = sum(any(text in each or each in text for each in texts) for text in other.values.values())
    if 2 * within > min(len(texts), len(other.values)):
        return True
    return not in_same_rows and not _share_rows(one, other) and one.likeness - other.likeness < 0.1


def _share_rows(anchor: Column, column: Column) -> bool:
    partners = _partners(anchor, column)
    # Few rows have an old price, but each old price has a row.
    is_sparse = column.is_sure_code and len(partners) == len(column.values)
    return len(partners) > 1 and (is_sparse or 3 * len(partners) >= len(anchor.values))


def _partners(anchor: Column, column: Column) -> dict[Node, Node]:
    """For each of the anchor's nodes, the column's in the same row."""
    found = {}
    for node in anchor.values:
        for outer in [node, *node.ancestors()]:
            if sum(map(outer.holds, anchor.values)) > 1:
                break
            if inside := [each for each in column.values if outer.holds(each)]:
                found[node] = inside[0]
                break
    if column.is_sure_code and len(found) < len(column.values):
        found = _headings_over(list(anchor.values), list(column.values)) or found
    pairs = list(zip(anchor.values, column.values, strict=False))
    ranks = [rank for pair in pairs for rank in sorted(node.rank for node in pair)]
    # Records with no element of their own show by the two columns taking turns.
    return found or (dict(pairs) if ranks == sorted(ranks) else {})


def _headings_over(rows: Sequence[Node], headings: Sequence[Node]) -> dict[Node, Node]:
    """The last heading before each row. Empty unless each has rows, and they are far fewer than those."""
    ends = [heading.end for heading in headings]
    numbers = [bisect_left(ends, row.rank) for row in rows]
    used = set(numbers)
    if used != set(range(1, len(used) + 1)) or not 1 < len(used) <= 0.75 * len(rows):
        return {}
    return {row: headings[number - 1] for row, number in zip(rows, numbers, strict=True)}


def _two_rows(page: Page, chosen: Mapping[str, Column], shapes: Mapping[str, Shape]) -> list[Pairs]:
    """The two rows that look most like the old values."""
    # By a column that some rows lack, a neighbouring row's values would be taken for its own.
    usual = median_high(len(column.values) for column in chosen.values())
    anchor = next(column for column in chosen.values() if len(column.values) == usual)
    rows: dict[Node, list[tuple[str, str]]] = {node: [] for node in anchor.values}
    for name, column in chosen.items():
        for node, own in _partners(anchor, column).items():
            rows[node].append((name, page.pointed(column.values[own], own)))
    shown = ([(name, text) for name, text in row if places_of(page, text)] for row in rows.values())
    ranked = sorted(shown, key=lambda row: -round(sum(shapes[name].likeness(text) for name, text in row), 1))
    return list(filter(None, ranked[:2]))
