"""A result's members, each given once, as soon as no later match can change it."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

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
    def __init__(self, plan: ResultPlan, heads: Sequence[Head], calls: Calls, scratch: Scratch) -> None:
        self.plan = plan
        self.seen = Seen(scratch)
        self.count = 0
        """How many have been given."""
        self._heads = heads
        self._calls = calls
        self._is_list = any(map(is_list, heads))
        self._are_whole = self._is_list or any(map(is_grouped, heads))
        self._held = GrowingSet()

    def found_in(self, matches: Mapping[str, Batch]) -> list[Object]:
        """The members that these new matches make, less those that were found before."""
        found: list[Object] = []
        if not self._heads:
            rows = sorted(matches[self.plan.views["growing"]], key=lambda row: list(map(order_key, row)))
            found += [member for member in map(self.plan.shape.join, rows) if member is not None]
        for head in self._heads:
            rows = in_reading_order(head, Relation(matches[head.predicate]))
            if self._is_list:
                rows = self._unlisted(head, rows)
            # The next round of a recursion reads each match's member alone, before any merging.
            for some in zip(rows) if "growing" in self.plan.views else filter(None, [rows]):
                found += members(regroup([(head.template, some)], self._calls))
        return self.unseen(found)

    def unseen(self, found: list[Object]) -> list[Object]:
        return found if self._is_list else list(filter(self.seen.add, found))

    def _unlisted(self, head: Head, rows: list[Row]) -> list[Row]:
        """A list keeps equal members, so it is their matches that are told apart, by their places."""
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
