"""A pattern on a result to a join with one of its relations. Where it follows the result's shape, its parts
match columns."""

from __future__ import annotations

from collections.abc import Collection, Sequence

from htmlql.facts.regrouping.templates import Shape
from htmlql.translator.datalog import Atom, Const, Term, Var, View
from htmlql.translator.formula import Goal, Negation, Reading
from htmlql.translator.passes.body import MatchPlace
from htmlql.translator.passes.lower_patterns import PatternLowering
from htmlql.translator.passes.pattern_shapes import seeks_fields
from htmlql.translator.passes.plan_results import (
    ResultRelations,
    RowPatterns,
    patterns_by_column,
    patterns_in_rows,
)
from htmlql.translator.passes.spots import MEMBER, SIDE, Spot, Where
from htmlql.translator.syntax import Group, Node, Variable


class ReadLowering:
    def __init__(self, patterns: PatternLowering, cycle: Collection[str], is_ordered: bool) -> None:
        """`is_ordered` says that the order of the rule's matches can show."""
        self.patterns = patterns
        self.body = patterns.body
        self.cycle = cycle
        self.is_ordered = is_ordered

    def read(self, result: ResultRelations, pattern: Node) -> None:
        if isinstance(pattern, Group):
            self.patterns.members(pattern.members, lambda member: self._read_member(result, member))
        else:
            self.patterns.match(pattern, self._whole(result), SIDE)

    def _whole(self, result: ResultRelations) -> Spot:
        whole = Spot(self.body.fresh("Whole"), Reading(result=result.name))
        atom = Atom(result.relation("whole"), (whole.term,), 0, "stored")
        self.body.scope.items.append(Goal(atom, whole.reading, opens=True))
        return whole

    def _read_member(self, result: ResultRelations, pattern: Node) -> None:
        cells = result.nesting and patterns_in_rows(pattern, result.nesting)
        if cells and (cells.members or result.name in self.cycle):
            self._read_rows(result, cells)
            return
        if seeks_fields(pattern) and not result.has_only_records and result.name not in self.cycle:
            # The fields may be the result's own members.
            self.patterns.member(pattern, self._whole(result))
            return
        scope, reading, shape = self.body.scope, Reading(result=result.name), result.shape
        first_item, first_place, were_bound = len(scope.items), len(scope.places), set(scope.bound)
        rank = self.body.fresh("Rank", is_node=True)
        is_ranked = (self.is_ordered or result.may_repeat) and result.name not in self.cycle
        by_column = patterns_by_column(pattern, shape)
        kinds = [MEMBER if shape.kind == "value" else SIDE] * shape.width
        # What stands under a second attribute is a part of a member, and so has no position.
        place = rank if is_ranked and shape.attributes == 1 else None
        columns = self._columns(by_column or [], _stems(shape), kinds, reading, place)
        if by_column is None:
            self.patterns.match(pattern, Spot(self._rebuilt(shape, columns, reading), reading), MEMBER)
        binds = frozenset(scope.bound.keys() - were_bound)
        view: View = (
            "growing" if result.name in self.cycle else "in_order" if is_ranked and binds else "members"
        )
        arguments = (*columns, rank) if view == "in_order" else tuple(columns)
        scope.items.insert(
            first_item, Goal(Atom(result.relation(view), arguments, 0, "stored"), reading, opens=True)
        )
        if binds:
            # Members are distinct, so where their order is of no use, their columns tell them apart.
            scope.places[first_place:first_place] = [
                MatchPlace(place, binds) for place in ([rank] if view == "in_order" else columns)
            ]

    def _read_rows(self, result: ResultRelations, patterns: RowPatterns) -> None:
        """Joins with a flat row for each inner member of the pattern. The rows share their keys."""
        scope, reading, nesting = self.body.scope, Reading(result=result.name), result.nesting
        assert nesting
        first_item, were_bound, count = len(scope.items), set(scope.bound), patterns.members or 1
        stems, kinds = list(_stems(nesting.outer)), [SIDE] * nesting.width
        stems[nesting.column : nesting.column + 1] = _stems(nesting.inner)
        kinds[nesting.column] = MEMBER if nesting.inner.kind == "value" else SIDE
        columns = self._columns(patterns.cells, stems * count, kinds * count, reading, None)
        taken = {column for column, cell in patterns.cells if self.body.matters(cell)}
        # Outside a recursion, the same member in two sets is two matches.
        reading.drops_columns = taken.issubset(nesting.key_columns) or (
            result.name in self.cycle and taken.isdisjoint(nesting.key_columns)
        )
        binds = frozenset(scope.bound.keys() - were_bound)
        inner = [[columns[n * nesting.width + each] for each in nesting.inner_columns] for n in range(count)]
        names = [frozenset(name for name in binds if self.body.variable(name) in own) for own in inner]
        leading = next((number for number in range(count) if names[number]), 0)
        keys = [columns[each] for each in nesting.key_columns]
        for number, member in enumerate(inner):
            row, group = [*keys[: nesting.column], *member, *keys[nesting.column :]], keys
            view: View = "growing" if result.name in self.cycle else "unnested"
            if view == "growing" and patterns.members and nesting.inner.kind == "value":
                # A row with a null stands for a member whose set is empty.
                scope.items.append(Negation([Goal(Atom("is_null", (member[0],), 1))]))
            elif view == "unnested" and self.is_ordered and (binds if number == leading else names[number]):
                view = "unnested_in_order"
                group, member = ([self.body.fresh(stem, is_node=True)] for stem in ("Set_rank", "Rank"))
                row += [*group, *member]
            atom = Atom(result.relation(view), tuple(row), 0, "stored")
            scope.items.insert(first_item + number, Goal(atom, reading, opens=True))
            # The rank of an inner member counts through all the sets, so it alone can give the order.
            scope.places += [MatchPlace(place, names[number]) for place in member if names[number]]
            scope.places += [MatchPlace(place, binds) for place in group if binds and number == leading]

    def _columns(
        self,
        patterns: list[tuple[int, Node]],
        stems: Sequence[str],
        kinds: Sequence[Where],
        reading: Reading,
        place: Var | None,
    ) -> list[Var]:
        """Matches patterns with their columns, and gives the variable of each column."""
        columns: dict[int, Var] = {}
        # In the order written, since the first occurrence of a variable is the one that binds it.
        for index, part in patterns:
            if index not in columns and isinstance(part, Variable):
                columns[index] = self.body.target(part, place)
                continue
            columns[index] = columns.get(index) or self.body.fresh(stems[index])
            self.patterns.match(part, Spot(columns[index], reading), kinds[index])
        return [columns.get(index) or self.body.fresh(stem) for index, stem in enumerate(stems)]

    def _rebuilt(self, shape: Shape, columns: list[Var], reading: Reading) -> Var:
        fields: list[Term] = []
        for name, column in zip(shape.fields, columns, strict=False):
            fields.append(self.body.fresh("Field"))
            self.body.call("make_pair", (Const(name), column), fields[-1], reading=reading)
        value = columns[-1]
        for attribute in () if fields else columns[-2:0:-1]:
            pair = self.body.fresh("Pair")
            self.body.call("make_pair", (attribute, value), pair, reading=reading)
            value = pair
        member = self.body.fresh("Member")
        parts = fields or [columns[0], value]
        self.body.call("make_list" if fields else "make_pair", parts, member, reading=reading)
        return member


def _stems(shape: Shape) -> Sequence[str]:
    return shape.fields or (
        (*["Attribute"] * shape.attributes, "Value") if shape.kind == "pair" else ("Member",)
    )
