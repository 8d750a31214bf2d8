"""The formula of one rule while it is being lowered: its variables, their scopes and their places."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from typing import Literal

from htmlql.facts.tuples import NamedTuple
from htmlql.translator import syntax
from htmlql.translator.datalog import Atom, Const, Term, Var
from htmlql.translator.formula import Choice, Goal, Item, Negation, Reading, free
from htmlql.translator.names import Names
from htmlql.translator.passes.check_safety import bound_by
from htmlql.translator.syntax import Node, Rule, Variable


class MatchPlace(NamedTuple):
    """A variable that holds where a value was found. Matches are sorted by these."""

    term: Var
    names: frozenset[str]
    """The variables that were found there."""
    role: Literal["counts", "orders", "holds"] = "counts"
    """`counts`: it tells one match from another, and orders them. `holds`: it is the list of which the
    variable takes each member, and serves only to notice that equal members merge."""


class VariableScope:
    """The rule's body, or the inside of a `not`, a `?` or an alternative."""

    def __init__(self, nodes: Sequence[Node], outer: set[str], given: Iterable[str] = ()) -> None:
        self.outer = outer
        self.certain = outer.union(given, *(bound_by(node, or_null=False) for node in nodes))
        self.visible = self.certain.union(*map(bound_by, nodes))
        self.bound: dict[str, Var | None] = {}
        """The variables that this scope has bound so far, each with its place."""
        self.items: list[Item] = []
        self.places: list[MatchPlace] = []


class Body:
    def __init__(self, rule: Rule, given: Iterable[str]) -> None:
        self.scope = VariableScope(rule.conditions, set(), given)
        self.positions: dict[str, Var | None] = {}
        """The place of each variable, where it is a plain number."""
        self.set_members: set[str] = set()
        """The variables whose equal values would merge in a set of the head."""
        self._parts: set[Var] = set()
        self._names = Names()
        uses = Counter(variable.name for variable in syntax.variables_in(rule))
        self._variables = {name: Var(self._names.variable(name)) for name in uses}
        # Every named variable multiplies an aggregate's matches, even one that is used nowhere else.
        self._used = {name for name, count in uses.items() if count > 1 or syntax.has_aggregate(rule.head)}

    def variable(self, name: str) -> Var:
        return self._variables[name]

    def apart(self, pattern: Node) -> Node:
        """A copy with variables of its own, so that what it matches depends on nothing else in the rule."""
        uses = Counter(variable.name for variable in syntax.variables_in(pattern))
        names = {name: f"{name} {len(self._variables)}" for name, count in uses.items() if count > 1}
        self._variables |= {new: self.fresh(old) for old, new in names.items()}
        self._used.update(names.values())

        def copy(node: Node) -> Node:
            if isinstance(node, Variable):
                return Variable(node.span, names.get(node.name, ""))
            return syntax.with_children(node, copy)

        return copy(pattern)

    def fresh(self, stem: str, is_node: bool = False) -> Var:
        return Var(self._names.variable(stem), is_node, stem)

    def fresh_part(self, stem: str) -> Var:
        """For a part of a value, whose place is a path."""
        part = self.fresh(stem, is_node=True)
        self._parts.add(part)
        return part

    def matters(self, node: Node) -> bool:
        return not isinstance(node, Variable) or node.name in self._used

    def call(
        self, predicate: str, inputs: Sequence[Term], *outputs: Term, reading: Reading | None = None
    ) -> None:
        self.scope.items.append(Goal(Atom(predicate, (*inputs, *outputs), len(inputs)), reading))

    def binds(self, name: str) -> bool:
        """Whether an occurrence here is the one that binds the variable. Any other one is a test."""
        return name not in self.scope.outer and name not in self.scope.bound

    def bind(self, name: str, place: Var | None) -> Var:
        self.scope.bound[name] = place
        self.positions[name] = None if place in self._parts else place
        if place:
            self.scope.places.append(MatchPlace(place, frozenset([name])))
        return self.variable(name)

    def note_holder(self, name: str, place: Var) -> None:
        if name in self.set_members and self.binds(name):
            self.scope.places.append(MatchPlace(place, frozenset([name]), "holds"))

    def target(self, pattern: Node, place: Var | None) -> Var:
        """The variable that should receive what a variable or a parameter stands for here."""
        if isinstance(pattern, syntax.Constant):
            received = self.fresh("Found")
            self.call("equal", (received, Const(pattern.value)))
            return received
        assert isinstance(pattern, Variable)
        if not self.matters(pattern):
            return self.variable(pattern.name) if pattern.name else self.fresh("Any")
        if self.binds(pattern.name):
            return self.bind(pattern.name, place)
        received = self.fresh(self.variable(pattern.name).name)
        self.call("same", (self.variable(pattern.name), received))
        return received

    def _within(self, node: Node, own: set[str], lower: Callable[[Node], None]) -> VariableScope:
        enclosing = self.scope
        inner = self.scope = VariableScope([node], enclosing.visible - own)
        lower(node)
        self.scope = enclosing
        return inner

    def negate(self, node: Node, lower: Callable[[Node], None]) -> None:
        inner = self._within(node, set(), lower)
        self.scope.items.append(Negation(inner.items))

    def optionally(self, node: Node, lower: Callable[[Node], None]) -> None:
        inner = self._within(node, set(filter(self.binds, bound_by(node) - self.scope.certain)), lower)
        # The list in `{?$X}` is a place of `$X`, but is found outside the `?`, so it is never null.
        outside = set(free(inner.items))
        places = [place.term for place in inner.places if place.term not in outside]
        outputs = (*map(self.variable, inner.bound), *places)
        if outputs := tuple(dict.fromkeys(outputs)):
            self.scope.items.append(Choice([(inner.items, outputs)], outputs, is_optional=True))
            self.scope.bound |= inner.bound
            self.scope.places += inner.places

    def either(self, options: Sequence[Node], lower: Callable[[Node], None]) -> None:
        own = set(filter(self.binds, bound_by(options[0])))
        scopes = [self._within(option, own, lower) for option in options]
        names = list(scopes[0].bound)
        values = tuple(map(self.variable, names))
        places = tuple(self.fresh(f"{value.name}_at", is_node=True) for value in values)
        branches: list[tuple[list[Item], tuple[Term, ...]]] = [
            (scope.items, (*values, *(scope.bound[name] or Const(None) for name in names)))
            for scope in scopes
        ]
        self.scope.items.append(Choice(branches, (*values, *places)))
        for name, place in zip(names, places, strict=True):
            if any(scope.bound[name] in (None, *self._parts) for scope in scopes):
                self._parts.add(place)
            self.bind(name, place)
