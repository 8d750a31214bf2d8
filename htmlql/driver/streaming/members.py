"""A result's members, each given once, as soon as no later match can change it."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from htmlql.driver.doubts import Doubts
from htmlql.driver.results import in_reading_order
from htmlql.driver.streaming.scratch import Scratch, Seen
from htmlql.engines.relations import Batch, Relation
from htmlql.facts.model.equality import order_key
from htmlql.facts.model.objects import Attributed, List, Object, members
from htmlql.facts.predicates.calls import Calls
from htmlql.facts.regrouping.regroup import GrowingSet, regroup
from htmlql.facts.regrouping.templates import ListTemplate, Row
from htmlql.translator.datalog import Head, ResultPlan
from htmlql.translator.streaming.heads import is_grouped, is_list


class Members:
    def __init__(
        self, plan: ResultPlan, heads: Sequence[Head], calls: Calls, scratch: Scratch, doubts: Doubts
    ) -> None:
        self.plan = plan
        self.seen = Seen(scratch)
        self.count = 0
        """How many have been given."""
        self.inner_count = 0
        """How many members their inner sets had, if rules read those as rows."""
        self._cells_seen = Seen(scratch)
        self._heads = heads
        self._calls = calls
        self._doubts = doubts
        self._is_list = any(map(is_list, heads))
        self._are_whole = self._is_list or any(map(is_grouped, heads))
        self._held = GrowingSet()

    def found_in(self, matches: Mapping[str, Batch]) -> list[Object]:
        """The members that these new matches make, less those that were found before."""
        if "growing" in self.plan.views:
            return list(filter(self.seen.add, self._of_a_round(matches)))
        found: list[Object] = []
        for head in self._heads:
            self._doubts.note_matches(self.plan, head, list(matches[head.predicate]))
            if len(self._heads) == 1:
                self._doubts.note_crawled(self.plan, head, matches[head.predicate], self._cells_seen.add)
            rows = in_reading_order(head, Relation(matches[head.predicate]))
            if rows := self._unlisted(head, rows) if self._is_list else rows:
                found += self.unseen(members(regroup([(head.template, rows)], self._calls)))
        return found

    def _of_a_round(self, matches: Mapping[str, Batch]) -> list[Object]:
        """The next round of a recursion reads each match's member alone, before any merging."""
        if not self._heads:
            rows = sorted(matches[self.plan.views["growing"]], key=lambda row: list(map(order_key, row)))
            return [member for member in map(self.plan.shape.join, rows) if member is not None]
        return [
            member
            for head in self._heads
            for row in in_reading_order(head, Relation(matches[head.predicate]))
            for member in members(regroup([(head.template, [row])], self._calls))
        ]

    def unseen(self, found: Sequence[Object]) -> list[Object]:
        if self._is_list:
            return list(found)
        new = list(filter(self.seen.add, found))
        # An equal member of another rule is no lost row: the rules are alternatives.
        if len(self._heads) == 1:
            self._doubts.note_merged(self.plan, self._heads[0], len(found) - len(new))
        return new

    def _unlisted(self, head: Head, rows: list[Row]) -> list[Row]:
        """The matches that are new to a list. A list keeps equal members, so these go by their places."""
        assert isinstance(head.template.tail, ListTemplate)
        columns = head.template.tail.identity or head.identity
        keys = [
            (head.predicate, *(row if columns is None else map(row.__getitem__, columns))) for row in rows
        ]
        new = set(filter(self.seen.add, dict.fromkeys(keys)))
        return [row for row, key in zip(rows, keys, strict=True) if key in new]

    def certain(self, found: list[Object]) -> list[Object]:
        """Holds back a named list, which would merge with any later one of that name."""
        if self._are_whole:
            return found
        for member in filter(is_named_list, found):
            self._held.add_object(member)
        return [member for member in found if not is_named_list(member)]

    def rest(self) -> list[Object]:
        """What was held back, once no match can follow."""
        return list(self._held.finish(self._calls))


def is_named_list(member: Object) -> bool:
    if not isinstance(member, Attributed):
        return False
    return isinstance(member.value, List) or is_named_list(member.value)
