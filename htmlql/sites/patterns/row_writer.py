"""Which picks share a kind of row or card in the markup, and the set that matches one such row."""

from __future__ import annotations

from collections.abc import Callable, Collection, Sequence

from htmlql.facts.model.objects import Line
from htmlql.sites.patterns import routes
from htmlql.sites.patterns.candidates import named
from htmlql.sites.patterns.columns import cell_of, table_pattern
from htmlql.sites.patterns.elements import ids_of
from htmlql.sites.patterns.fields import for_row, reaching
from htmlql.sites.patterns.inner_rows import are_fields_of, counts_within, rows_within
from htmlql.sites.patterns.lone_hits import lone_row, lone_rows
from htmlql.sites.patterns.picks import Pick, in_one_set
from htmlql.sites.patterns.recurring import plain_cell, rows_around
from htmlql.sites.patterns.rows import Rows, lineage, signs_of
from htmlql.sites.patterns.sample import Sample
from htmlql.sites.patterns.targets import Target
from htmlql.translator.build import group
from htmlql.translator.syntax import Node


class RowWriter:
    def __init__(self, sample: Sample, expects_rows: bool, no_rows: Collection[str]) -> None:
        self.sample = sample
        self.expects_rows = expects_rows
        self._no_rows = no_rows
        self._levels: dict[tuple[object, int, bool], list[Rows]] = {}

    def taken(self, target: Target) -> Target:
        """What the patterns for this place bind: a cell is read whole."""
        if cell := cell_of(target):
            return cell.target
        whole, element = plain_cell(target), target.element
        if element and target.is_text and not (whole or target.label or self.sample.node_showing(target)):
            # The markup does not set this text apart, so only its whole element is one value in each row.
            rows = self.around(target)
            is_row = any((row := each.around(target)) and row.mem_id == element.mem_id for each in rows)
            whole = None if is_row or target.is_hidden else Target.of_element(target.page, element)
            if whole and isinstance(whole.value, Line):
                return whole  # Only its neighbours on the line, which are data, would tell it on a page too.
        return whole if whole and self.around(whole) else target

    def around(self, target: Target) -> list[Rows]:
        """The kinds of row that hold the target, innermost first."""
        if target.is_hidden or target.is_named_link:
            return []
        key = target.page, target.node, target.is_address
        if key not in self._levels:
            levels = [each for each in rows_around(self.sample, target) if each.selector not in self._no_rows]
            if levels[1:] and any(are_fields_of(self.sample, each, levels[0], target) for each in levels[1:]):
                del levels[0]
            cell = cell_of(target)
            # A table's own rows go by its headings.
            self._levels[key] = [rows for rows in levels if not (cell and rows.all()[0].tag == "tr")]
        return self._levels[key]

    def sharing(self, pick: Pick, rows: Rows, picks: Sequence[Pick]) -> list[Pick]:
        """The picks whose values some row has beside this pick's."""
        signs = {name: signs_of(self.sample, at, row) for name, at in picks if (row := rows.around(at))}
        filled = list(filter(signs[pick.name].are_in, rows.all()))
        return [each for each in picks if each.name in signs and any(map(signs[each.name].are_in, filled))]

    def lone(self, picks: Sequence[Pick]) -> list[tuple[list[Pick], Rows | None]]:
        """The picks in the innermost element that holds two and looks like a page's only hit."""
        page = picks[0].target.page
        if self.sample.pages[1:] and not (self.expects_rows or any(pick.target.is_address for pick in picks)):
            return []  # No other page has several either.
        own = [
            pick
            for pick in picks
            if pick.target.page is page and pick.target.element and not pick.target.is_named_link
        ]
        pairs = ((one.target, other.target) for one in own for other in own if one is not other)
        found = [(row, pair[0]) for pair in pairs if (row := lone_row(pair, self.expects_rows))]
        if not found:
            return []
        row, _ = max(found, key=lambda each: ids_of(lineage(each[1]))[::-1].index(each[0].mem_id))
        inside = [pick for pick in own if row.mem_id in ids_of(lineage(pick.target))]
        rows = lone_rows(self.sample, row, [pick.target for pick in inside])
        return [(inside, rows)] if rows else []

    def for_one(self, target: Target) -> Rows | None:
        """The rows for a value that is picked alone, if it is one of several or may be on another page."""
        if levels := self.around(target):
            return levels[0]
        is_unnamed = target.element and not (target.label or target.is_hidden or target.is_named_link)
        may_be_hit = is_unnamed and (self.expects_rows or target.is_address)
        row = lone_row([target], self.expects_rows) if may_be_hit else None
        return lone_rows(self.sample, row, [target]) if row else None

    def in_every_row(self, target: Target) -> Node | None:
        """The pattern for the value in all rows. It leaves out the row's locator if that gives the same."""
        sample, rows = self.sample, self.for_one(target)
        inner = rows and for_row(sample, target, rows, rows.pattern)
        if not rows or not inner:
            return None
        full = group(rows.pattern(inner))
        expected = {page: sample.texts(page, full) for page in sample.pages}
        for pattern in reaching(sample, target, routes.by_names(target)):
            if all(sample.texts(page, pattern) == texts for page, texts in expected.items()):
                return pattern
        return full

    def of_row(
        self, picks: Sequence[Pick], rows: Rows, located: Callable[[Node], Node], lists: set[str]
    ) -> Node | None:
        """The pattern for one row. `located` makes such a pattern into one for the page.

        Picks that recur inside the row, as a card's tags do, get an inner row. A pick that is alone in its
        inner row is a list, and its name is added to `lists`.
        """
        parts: list[tuple[int, Node]] = []
        left = list(picks)
        while left:
            own, pattern, filled = self._row_part(left, rows, located, lists)
            if not pattern:
                return None
            parts.append((filled, pattern))
            left = [pick for pick in left if pick not in own]
        fullest = max(parts, key=lambda part: part[0])
        return in_one_set([pattern for _, pattern in parts], fullest[1])

    def _row_part(
        self, picks: Sequence[Pick], rows: Rows, located: Callable[[Node], Node], lists: set[str]
    ) -> tuple[list[Pick], Node | None, int]:
        """The picks that go with the first, their pattern, and in how many rows that has a value."""
        sample, (name, target) = self.sample, picks[0]
        if cell := cell_of(target):
            cells = {each: own for each, at in picks if (own := cell_of(at)) and own.columns == cell.columns}
            return [pick for pick in picks if pick.name in cells], table_pattern(sample, [*cells.items()]), 0
        level = next(
            (
                each
                for each in self.around(target)
                if max(counts_within(sample, rows, each, target), default=0) > 1
            ),
            None,
        )
        if level:
            together, inner = self.sharing(picks[0], level, picks), rows_within(rows, level, target)
            body = self.of_row(together, inner, lambda each: located(group(inner.pattern(each))), lists)
            lists.update([name] if len(together) == 1 else [])
            return together, body and group(inner.pattern(body)), 0
        field = for_row(sample, self.taken(target), rows, located)
        if not field:
            return [picks[0]], None, 0
        counts = {page: len(sample.texts(page, group(located(field)))) for page in sample.pages}
        if any(count > len(rows.on_page[page]) for page, count in counts.items()):
            # Otherwise each of a row's values would repeat the row.
            lists.add(name)
        return [picks[0]], named(field, name), sum(counts.values())
