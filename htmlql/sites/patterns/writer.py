"""The pattern writer: from places on pages to patterns that also work on the other rows and pages.

Two patterns that each match in every row would pair every row with every other. So places in rows of one
kind get one pattern for the row, in which all fields but the fullest are optional.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import combinations

from htmlql.facts.errors import UsageError
from htmlql.facts.model.objects import Object, text_of
from htmlql.sites.patterns import routes
from htmlql.sites.patterns.candidates import named
from htmlql.sites.patterns.columns import cell_of, table_pattern
from htmlql.sites.patterns.fields import closest, for_page, reaching
from htmlql.sites.patterns.learned_rows import learned_pattern
from htmlql.sites.patterns.picks import Choice, Pick, PickGroup
from htmlql.sites.patterns.row_writer import RowWriter
from htmlql.sites.patterns.rows import Rows, lineage
from htmlql.sites.patterns.runs import is_in_run
from htmlql.sites.patterns.sample import Match, Sample
from htmlql.sites.patterns.siblings import one_of_a_group, sibling_pattern
from htmlql.sites.patterns.targets import Target
from htmlql.translator.build import group
from htmlql.translator.syntax import Neighbours, Node

_UNREACHED = "no pattern reaches this; try a value next to it"


class PatternWriter:
    def __init__(self, sample: Sample, expects_rows: bool = False) -> None:
        """With `expects_rows`, as in a search's reply, a page may have one hit where others have many."""
        self.sample = sample
        self._rows = RowWriter(sample, expects_rows)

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
        groups = self._by_elements(picks)
        # A page's own values, such as its heading, come before the records and are left out in turn.
        for start in range(len(groups)):
            own = [pick for pick in picks if any(pick in each.picks for each in groups[start:])]
            if len(own) > 1 and not self._is_sound(groups[start:]):
                for pattern in self._without_element(own, groups[start:]):
                    if joined := pattern and self._confirmed(own, pattern, frozenset(), as_clicked=True):
                        return [*groups[:start], joined._replace(thinned=one_of_a_group(self.sample, own))]
            if groups[start].is_in_rows:
                break
        return groups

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
            if len(own) > 1 and (together := self._together(own, rows)):
                return together
        pick = picks[0]
        if not (choices := self.choices(pick.target)):
            raise UsageError(_UNREACHED)
        is_in_rows = bool(cell_of(pick.target) or self._rows.for_one(pick.target)) or is_in_run(
            self.sample, pick.target
        )
        renamed = [each._replace(pattern=named(each.pattern, pick.name)) for each in choices]
        return PickGroup([pick], renamed, is_in_rows)

    def _together(self, picks: list[Pick], rows: Rows | None) -> PickGroup | None:
        lists: set[str] = set()
        pattern: Node | None
        if rows:
            inner = self._rows.of_row(picks, rows, rows.pattern, lists)
            pattern = inner and group(rows.pattern(inner))
        else:
            pattern = table_pattern(
                self.sample, [(name, cell) for name, target in picks if (cell := cell_of(target))]
            )
        return self._confirmed(picks, pattern, frozenset(lists)) if pattern else None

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
        return PickGroup(picks, [Choice(pattern, len(matches))], True, lists, _twins(picks, matches))


def _twins(picks: Sequence[Pick], matches: Sequence[Match]) -> tuple[str, ...]:
    """Two picks that were clicked at different values, but take the same in every match."""
    for (one, first), (other, second) in combinations(enumerate(picks), 2):
        both = [(each[one], each[other]) for each in matches if None not in (each[one], each[other])]
        differ = text_of(first.target.value) != text_of(second.target.value)
        if differ and both and all(text_of(left) == text_of(right) for left, right in both):
            return first.name, second.name
    return ()


def _is_set(pattern: Node) -> bool:
    """Whether it can stand among the members of a set. One for the page's own list cannot."""
    return not isinstance(pattern, Neighbours)
