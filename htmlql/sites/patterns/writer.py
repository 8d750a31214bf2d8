"""The pattern writer: from places on pages to patterns that also work on the other rows and pages.

Two patterns that each match in every row would pair every row with every other. So places in rows of one
kind get one pattern for the row, in which all fields but the fullest are optional.
"""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence

from htmlql.facts.errors import UsageError
from htmlql.facts.model.objects import Object, text_of
from htmlql.sites.locating.likeness import resemblance
from htmlql.sites.patterns import doubts, routes
from htmlql.sites.patterns.candidates import named
from htmlql.sites.patterns.columns import cell_of, cell_parts, table_pattern
from htmlql.sites.patterns.fields import closest, for_page, reaching
from htmlql.sites.patterns.learned_rows import learned_pattern
from htmlql.sites.patterns.picks import Choice, Pick, PickGroup
from htmlql.sites.patterns.row_writer import RowWriter
from htmlql.sites.patterns.rows import Rows, lineage, rows_with
from htmlql.sites.patterns.runs import is_in_run
from htmlql.sites.patterns.sample import Sample
from htmlql.sites.patterns.siblings import sibling_pattern, thinned_groups
from htmlql.sites.patterns.targets import Target
from htmlql.translator.build import group
from htmlql.translator.syntax import Neighbours, Node

_UNREACHED = "no pattern reaches this; try a value next to it"
_ALIKE = 0.7
"""Twins that are more alike than this are taken for two clicks in one column."""


class PatternWriter:
    def __init__(self, sample: Sample, expects_rows: bool = False, no_rows: Collection[str] = ()) -> None:
        """With `expects_rows`, as in a search's reply, a page may have one hit where others have many.

        `no_rows` are the selectors of elements that recur, but are known to be fields.
        """
        self.sample = sample
        self._rows = RowWriter(sample, expects_rows, no_rows)

    def taken(self, target: Target) -> Target:
        """What the patterns for this place bind: a cell is read whole."""
        return self._rows.taken(target)

    def choices(self, target: Target, only_sets: bool = True) -> list[Choice]:
        """For one place, binding `$X`: the best, and if that takes others too, the one that takes fewest."""
        admits = _is_set if only_sets else lambda pattern: True
        cell, target, sample = cell_of(target), self.taken(target), self.sample
        best = table_pattern(self.sample, [("X", cell)]) if cell else self._rows.in_every_row(target)
        if not best and is_in_run(sample, target):
            named_so = reaching(sample, target, routes.by_names(target))
            best = next((each for each in named_so if len(sample.matches(target.page, each)) > 1), None)
        best = best or for_page(sample, target, admits)
        found = [Choice(best, len(sample.matches(target.page, best)))] if best else []
        if found and found[0].matches > 1:
            alone = closest(sample, target, filter(admits, routes.on_page(target)), {target.page: 1})
            if alone and (count := len(sample.matches(target.page, alone))) < found[0].matches:
                found.append(Choice(alone, count))
        return found

    def exact_choices(self, target: Target) -> list[Choice]:
        """As `choices`, but for just this part of a cell, and not for the whole column."""
        best = for_page(self.sample, target, _is_set)
        return [Choice(best, len(self.sample.matches(target.page, best)))] if best else []

    def groups(self, picks: Sequence[Pick]) -> list[PickGroup]:
        """The picks, grouped by the pattern that binds them, in the order of each group's first pick."""
        groups = self._as_records(picks)
        twins = next((each.twins for each in groups if each.twins), None)
        groups = (twins and self._as_two_fields(picks, twins)) or groups
        if doubt := doubts.shared_place(self.sample, groups):
            groups[-1] = groups[-1]._replace(doubt=groups[-1].doubt or doubt)
        return groups

    def _as_records(self, picks: Sequence[Pick]) -> list[PickGroup]:
        groups = self._by_elements(picks)
        # A page's own values, such as its heading, come before the records and are left out in turn.
        for start in range(len(groups)):
            own = [pick for pick in picks if any(pick in each.picks for each in groups[start:])]
            if len(own) > 1 and not self._is_sound(groups[start:]):
                for pattern in self._without_element(own, groups[start:]):
                    if joined := pattern and self._confirmed(own, pattern, frozenset(), as_clicked=True):
                        doubt = thinned_groups(self.sample, own)
                        return [*groups[:start], joined._replace(doubt=doubt)]
            if groups[start].is_in_rows:
                break
        return groups

    def _as_two_fields(self, picks: Sequence[Pick], twins: Sequence[Pick]) -> list[PickGroup] | None:
        """Groups in which the twins differ: as parts of a cell, or as fields that only looked like rows."""
        if parts := cell_parts(picks):
            groups = self._by_elements(parts)
        elif resemblance(*(text_of(each.target.value) for each in twins)) < _ALIKE:
            inner = {rows.selector for each in twins for rows in self._rows.around(each.target)[:1]}
            groups = PatternWriter(self.sample, self._rows.expects_rows, inner)._by_elements(picks)
        else:
            return None
        is_apart = not doubts.warning_about([each._replace(doubt="") for each in groups])
        return groups if is_apart else None

    def _without_element(self, picks: Sequence[Pick], groups: Sequence[PickGroup]) -> Iterator[Node | None]:
        """Patterns for records that no one element holds."""
        # Where other pages show that each pick is one value of its page, like siblings are no records.
        are_own_values = self.sample.pages[1:] and all(each.choices[0].matches == 1 for each in groups)
        if self._rows.expects_rows or not are_own_values:
            yield sibling_pattern(self._rows, picks)
        yield learned_pattern(self.sample, picks)

    def _is_sound(self, groups: Sequence[PickGroup]) -> bool:
        """Whether the groups are one kind of row, mostly complete, in which no two picks take the same."""
        own, *others = groups
        targets = [pick.target for pick in own.picks]
        if others or all(map(cell_of, targets)):
            return not others
        columns = self.values(own).values()
        cells = [cell.mem_id for each in targets for cell in lineage(each)[:4] if cell.tag == "td"]
        shares_a_cell = len(cells) == len(targets) and len(set(cells)) == 1
        matches = list(zip(*columns, strict=True))
        partial = [match for match in matches if None in match]
        clicked = [text_of(self.taken(each).value) for each in targets]
        # The clicked record itself is in pieces. Another may well share a value with it, such as a brand.
        pieces = (zip(each, clicked, strict=True) for each in partial)
        if any(all(value is None or text_of(value) == text for value, text in each) for each in pieces):
            return False
        are_apart = len(set(map(tuple, columns))) == len(columns) and not shares_a_cell
        return are_apart and 2 * len(partial) < len(matches)

    def _by_elements(self, picks: Sequence[Pick]) -> list[PickGroup]:
        """Groups the picks by the tables and row elements that they share."""
        groups: list[PickGroup] = []
        left = list(picks)
        while left:
            groups.append(self._most_together(left))
            left = [pick for pick in left if pick not in groups[-1].picks]
        groups.sort(key=lambda each: picks.index(each.picks[0]))
        return groups

    def values(self, group: PickGroup) -> dict[str, list[Object]]:
        """What the group's best pattern gives for each pick, on all the pages tried."""
        sample, names, pattern = self.sample, [pick.name for pick in group.picks], group.choices[0].pattern
        matches = [match for page in sample.pages for match in sample.matches(page, pattern, names)]
        return {name: [match[number] for match in matches] for number, name in enumerate(names)}

    def _most_together(self, picks: Sequence[Pick]) -> PickGroup:
        """The most picks that share a table or a kind of row; of two kinds, the inner."""
        tables: dict[object, list[Pick]] = {}
        for pick in picks:
            if cell := cell_of(pick.target):
                tables.setdefault(cell.columns, []).append(pick)
        ways: list[tuple[list[Pick], Rows | None]] = [(own, None) for own in tables.values()]
        for pick in picks:
            ways += [(self._rows.sharing(pick, rows, picks), rows) for rows in self._rows.around(pick.target)]
        for own, rows in sorted(ways or self._rows.lone(picks), key=lambda way: -len(way[0])):
            together = self._together(own, rows) if own[1:] else None
            # Further matches beside a page's only hit are parts of its layout.
            if together and (ways or together.choices[0].matches == 1):
                return together
        pick = picks[0]
        if not (choices := self.choices(pick.target)):
            raise UsageError(_UNREACHED)
        is_cell = bool(cell_of(pick.target))
        rows = None if is_cell else self._rows.for_one(pick.target)
        renamed = [each._replace(pattern=named(each.pattern, pick.name)) for each in choices]
        alone = PickGroup([pick], renamed, is_cell or bool(rows) or is_in_run(self.sample, pick.target))
        return self._checked(alone, rows) if rows else alone

    def _together(self, picks: list[Pick], rows: Rows | None) -> PickGroup | None:
        if not rows:
            cells = [(name, cell) for name, target in picks if (cell := cell_of(target))]
            pattern = table_pattern(self.sample, cells)
            return self._confirmed(picks, pattern, frozenset()) if pattern else None
        lists: set[str] = set()
        inner = self._rows.of_row(picks, rows, rows.pattern, lists)
        found = self._confirmed(picks, group(rows.pattern(inner)), frozenset(lists)) if inner else None
        return found and self._checked(found, rows)

    def _checked(self, found: PickGroup, rows: Rows) -> PickGroup:
        """With any doubt about its rows. If it leaves some out, a further choice takes those too."""
        sample, picks, best = self.sample, found.picks, found.choices[0]
        target, names = picks[0].target, [pick.name for pick in picks]
        matches = [match for page in sample.pages for match in sample.matches(page, best.pattern, names)]
        doubt = doubts.stray(picks, rows, best.pattern, matches)
        if doubt or not (others := doubts.left_out(sample, picks, rows)):
            return found._replace(doubt=doubt)
        every = rows_with(sample, rows, others)
        inner = self._rows.of_row(picks, every, every.pattern, set())
        wider = [group(every.pattern(inner))] if inner else []
        more = [Choice(each, len(sample.matches(target.page, each, names))) for each in wider]
        choices = [best, *more, *found.choices[1:]]
        return found._replace(choices=choices, doubt=doubts.leaving_out(others, bool(more)))

    def _confirmed(
        self, picks: list[Pick], pattern: Node, lists: frozenset[str], as_clicked: bool = False
    ) -> PickGroup | None:
        """None unless the pattern gives each pick its own value."""
        names = [pick.name for pick in picks]
        for number, (_, target) in enumerate(picks):
            found = {text_of(match[number]) for match in self.sample.matches(target.page, pattern, names)}
            if text_of((target if as_clicked else self.taken(target)).value) not in found:
                return None
        matches = self.sample.matches(picks[0].target.page, pattern, names)
        return PickGroup(picks, [Choice(pattern, len(matches))], True, lists, doubts.twins(picks, matches))


def _is_set(pattern: Node) -> bool:
    """Whether it can stand among the members of a set. One for the page's own list cannot."""
    return not isinstance(pattern, Neighbours)
