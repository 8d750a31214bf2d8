"""A head to a template over the columns of its rule's matches."""

from __future__ import annotations

from collections.abc import Iterator

from htmlql.facts.regrouping.templates import (
    Aggregate,
    Column,
    Computed,
    Fixed,
    Leaf,
    ListTemplate,
    Member,
    SetTemplate,
    Summary,
)
from htmlql.translator import syntax
from htmlql.translator.datalog import Trace, Var
from htmlql.translator.passes.check_safety import Bindings, rested_on
from htmlql.translator.passes.lower_expressions import ExpressionLowering
from htmlql.translator.syntax import Call, Group, Listing, Node, Rule, is_scalar, names_in, split_member


def grouping_parts(member: Node, may_be_record: bool = True) -> Iterator[Node]:
    """What tells a member from the others: all of it but its inner sets, lists and aggregates."""
    attributes, tail = split_member(member)
    yield from attributes
    if is_scalar(tail):
        yield tail
    elif isinstance(tail, Group) and may_be_record and not attributes:
        for field in tail.members:
            yield from grouping_parts(field, may_be_record=False)
    elif isinstance(tail, Call) and not syntax.is_aggregate(tail):
        for argument in tail.arguments:
            yield from grouping_parts(argument, may_be_record=False)


def set_members(rule: Rule, bindings: Bindings) -> set[str]:
    """The variables that alone make a member of a set in the head."""
    members = [
        member for node in syntax.walk(rule.head) if isinstance(node, Group) for member in node.members
    ]
    values = [member for member in members if is_scalar(member) and not isinstance(member, syntax.Pair)]
    assigned = {variable.name for variable in bindings.assignments.values()}
    found = [rested_on(names_in(value), rule, bindings, pages=False) - assigned for value in values]
    return set[str]().union(*(names for names in found if len(names) == 1))


class HeadLowering:
    def __init__(self, rule: Rule, bindings: Bindings, expressions: ExpressionLowering) -> None:
        self.columns: list[Var] = []
        self.leaves: dict[Node, int] = {}
        """The column of each expression."""
        self._lists_of_all_matches: list[Node] = []
        self._rule = rule
        self._bindings = bindings
        self._expressions = expressions

    def column(self, variable: Var) -> int:
        if variable not in self.columns:
            self.columns.append(variable)
        return self.columns.index(variable)

    def template(self, node: Node, keys: frozenset[str] = frozenset(), may_be_record: bool = False) -> Member:
        """`keys` are the variables that the enclosing records and attributes group by."""
        attributes, tail = split_member(node)
        leaves = tuple(map(self._leaf, attributes))
        keys = keys.union(*map(names_in, grouping_parts(node, may_be_record)))
        if not isinstance(tail, Group):
            return Member(leaves, self._summary(tail, keys))
        is_record = may_be_record and not attributes
        members = tuple(self.template(member, keys, not is_record) for member in tail.members)
        return Member(leaves, SetTemplate(members))

    def _summary(self, node: Node, keys: frozenset[str]) -> Summary:
        if isinstance(node, Listing):
            members = tuple(self.template(member, keys, may_be_record=True) for member in node.members)
            return ListTemplate(members, self._identity(node, keys))
        if not isinstance(node, Call) or not syntax.has_aggregate(node):
            return self._leaf(node)
        site = self._expressions.callables.site(node.span)
        if syntax.is_aggregate(node):
            return Aggregate(node.name, self._leaf(node.arguments[0]), site)
        return Computed(node.name, tuple(self._summary(each, keys) for each in node.arguments), site)

    def _identity(self, listing: Listing, keys: frozenset[str]) -> tuple[int, ...] | None:
        """The columns that tell this list's members apart, or None if every match gives a member.

        In `{Tags => [$T], Authors => [$A]}`, a tag must not be listed again for each author.
        """
        parts = [part for member in listing.members for part in grouping_parts(member)]
        own = set[str]().union(*map(names_in, parts))
        if names_in(self._rule.head) <= own | keys:
            self._lists_of_all_matches.append(listing)
            return None
        own = rested_on(own, self._rule, self._bindings)
        places = [
            self.column(place.term) for place in self._expressions.body.scope.places if place.names & own
        ]
        return tuple(sorted({*places, *(self.leaves[part] for part in parts if part in self.leaves)}))

    def trace(self) -> Trace:
        """Adds the columns that only doubts need."""
        scope = self._expressions.body.scope
        for node in syntax.walk(self._rule):
            # A text from a totals row is marked, but the number made from it is not. Keep the text.
            if isinstance(node, Call) and node.name in ("number", "price"):
                for name in sorted(names_in(node) & scope.bound.keys()):
                    self.column(self._expressions.body.variable(name))
        places = tuple(
            (self.columns.index(place.term), place.names)
            for place in scope.places
            if place.role == "counts" and place.term in self.columns
        )
        holders = {
            min(place.names): self.column(place.term) for place in scope.places if place.role == "holds"
        }
        return Trace(self._rule, self.leaves, places, holders, tuple(self._lists_of_all_matches), {})

    def _leaf(self, node: Node) -> Leaf:
        if isinstance(node, syntax.Constant):
            return Fixed(node.value)
        term = self._expressions.value(node)
        assert isinstance(term, Var)
        self.leaves[node] = self.column(term)
        return Column(self.leaves[node])
