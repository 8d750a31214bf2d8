"""The rounds of a recursion whose rules all have a head such as `{$A => {$B}}`.

A round then builds one object for each `$A`, and not one for each match.
"""

from __future__ import annotations

from collections.abc import Mapping
from functools import cache
from itertools import chain, repeat

from htmlql.engines.batches import Batch, cells_in
from htmlql.engines.relations import Relation
from htmlql.facts.model.objects import Object
from htmlql.facts.predicates.calls import Calls
from htmlql.facts.regrouping.flat_records import distinct_members, keys_of_inner_sets
from htmlql.facts.regrouping.groups import agreeing_in
from htmlql.facts.regrouping.regroup import GrowingSet
from htmlql.facts.regrouping.templates import Column, Fixed, Leaf, Member, SetTemplate
from htmlql.translator.datalog import ResultPlan


class GroupedRounds:
    def __init__(self, template: SetTemplate, keys: list[int], leaves: dict[str, list[Leaf]]) -> None:
        self.template = template
        """It serves all the rules, and has a column for each leaf, so rows sort as their members do."""
        self.rows = Relation()
        self._keys = keys
        self._leaves = leaves

    def add(self, matches: Mapping[str, Batch]) -> Batch:
        """Gives the rows that no rule has found before."""
        found = (_rows(leaves, matches[predicate]) for predicate, leaves in self._leaves.items())
        return self.rows.add(dict.fromkeys(chain.from_iterable(found)))

    def members(self, rows: Batch, calls: Calls, merged: GrowingSet | None) -> list[Object]:
        """Each group of these rows alone, or the members of `merged` that they add to."""
        member, groups = self.template.members[0], agreeing_in(self._keys, rows)
        if merged:
            touched = dict.fromkeys(merged.add(member, group, GrowingSet.fill_all) for group in groups)
            return merged.members_at(touched, calls)
        found: list[Object] = []
        for group in groups:
            # A set for each group, since in one set `7` and `"7"` would become one attribute.
            alone = GrowingSet()
            alone.add(member, group, GrowingSet.fill_all)
            found += alone.finish(calls)
        return found


def _rows(leaves: list[Leaf], matches: Batch) -> zip[tuple[Object, ...]]:
    columns = [
        cells_in(matches, leaf.number) if isinstance(leaf, Column) else repeat(leaf.value, len(matches))
        for leaf in leaves
    ]
    return zip(*columns, strict=True)


def grouped_rounds(plan: ResultPlan) -> GroupedRounds | None:
    """None unless the heads differ only in their leaves, and have one inner set of values or flat records."""
    # Leaves compare by identity, so equal templates must share them.
    column, name = cache(Column), cache(Fixed)

    def outline(member: Member, leaves: list[Leaf], is_field: bool, may_be_record: bool) -> Member:
        def numbered(leaf: Leaf) -> Column:
            leaves.append(leaf)
            return column(len(leaves) - 1)

        attributes = tuple(
            name(each.value) if is_field and isinstance(each, Fixed) else numbered(each)
            for each in member.attributes
        )
        if isinstance(member.tail, Column | Fixed):
            return Member(attributes, numbered(member.tail))
        assert isinstance(member.tail, SetTemplate)  # A recursion has no aggregate or list.
        is_record = may_be_record and not attributes
        inner = (outline(each, leaves, is_record, not is_record) for each in member.tail.members)
        return Member(attributes, SetTemplate(tuple(inner)))

    leaves: dict[str, list[Leaf]] = {head.predicate: [] for head in plan.heads}
    template, *others = {outline(h.template, leaves[h.predicate], False, False).tail for h in plan.heads}
    assert isinstance(template, SetTemplate)
    if others or (keys := keys_of_inner_sets(template)) is None:
        return None
    (member,) = template.members
    assert isinstance(member.tail, SetTemplate)
    fields = [member] if member.attributes else member.tail.members
    inner, *more = [tail for _, tail in fields if isinstance(tail, SetTemplate)]
    return None if more or distinct_members(inner, ()) is None else GroupedRounds(template, keys, leaves)
