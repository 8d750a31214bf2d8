"""Clauses to Python functions: nested loops in the order of the body.

No text from a query or a page reaches the generated source. Variables have names that the translator made,
and everything else is handed in through the namespace.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import count
from types import CodeType
from typing import Any, Literal, NamedTuple, Protocol

from htmlql.facts.limits import TooManyFacts
from htmlql.facts.model.equality import join_keys, key_of
from htmlql.facts.predicates.builtins import LOCATOR_PREDICATES, PAGE_PREDICATES, PURE_PREDICATES, mode_of
from htmlql.translator.datalog import Atom, Const, Helper, Term, Var, variables
from htmlql.translator.passes.order_literals import JOINS

# Python refuses more than 20 nested blocks in one function.
_MOST_LOOPS = 16
_ALWAYS_NAMED = {"key_of": key_of, "join_keys": join_keys, "TooManyFacts": TooManyFacts}
_numbers = count()
"""No two generators use one name, so the text of an expression tells what it computes."""

Ending = Literal["collect", "yield", "exists"]


class Lookup(NamedTuple):
    """How an index finds rows: by some columns as they are, some by `same`, and at most one by `equal`."""

    exact: tuple[int, ...]
    same: tuple[int, ...]
    equal: str | None
    """An expression in `row`: a column, or a function of some."""

    def key(self, cell: Callable[[int], str]) -> str:
        parts = [*map(cell, self.exact)]
        parts += [f"({cell(i)} if {cell(i)}.__class__ is str else key_of({cell(i)}))" for i in self.same]
        return parts[0] if len(parts) == 1 else _tuple(parts)


def _tuple(items: Iterable[str]) -> str:
    return "(" + "".join(f"{item}, " for item in items) + ")"


class Tables(Protocol):
    """What clauses across pages read, or stand-ins for it. Page clauses read their page's view instead."""

    def function(self, atom: Atom) -> object: ...

    def relation(self, atom: Atom) -> object: ...

    def index(self, atom: Atom, lookup: Lookup) -> object: ...


class Generator:
    """Generates into one namespace. Every function takes the page's view first, or None across pages."""

    def __init__(self, helpers: Mapping[str, Helper], tables: Tables | None = None) -> None:
        self.namespace: dict[str, Any] = dict(_ALWAYS_NAMED)
        self.definitions: list[CodeType] = []
        self.tables = tables
        self.generated_helpers: dict[str, list[str]] = {}
        self._helpers = helpers

    def named(self, value: object, stem: str) -> str:
        name = f"{stem}_{next(_numbers)}"
        self.namespace[name] = value
        return name

    def builtin(self, atom: Atom) -> str:
        if atom.predicate in PAGE_PREDICATES:
            return f"view.{atom.predicate}"
        function = self.tables.function(atom) if self.tables else PURE_PREDICATES[atom.predicate][0]
        return self.named(function, atom.predicate)

    def scan(self, atom: Atom) -> str:
        if self.tables:
            return self.named(self.tables.relation(atom), atom.predicate)
        return f"view.stored[{self.named(atom.predicate, 'name')}]"

    def function(
        self,
        parameters: Sequence[str],
        given: Iterable[Var],
        body: Sequence[Atom],
        ending: Ending,
        last: Callable[[Callable[[Term], str]], str],
        delta: Atom | None = None,
    ) -> str:
        """`last` writes the innermost statement. The atom `delta` ranges over the parameter of that name."""
        return _Function(self, parameters, given, ending, last, delta).define(body)

    def helper(self, predicate: str) -> list[str]:
        if predicate not in self.generated_helpers:
            inputs, clauses = self._helpers[predicate]
            self.generated_helpers[predicate] = []
            for clause in clauses:
                given, outputs = variables(clause.head.arguments[:inputs]), clause.head.arguments[inputs:]

                def last(term: Callable[[Term], str], outputs: tuple[Term, ...] = outputs) -> str:
                    return f"yield {_tuple(map(term, outputs))}" if outputs else "return True"

                ending: Ending = "yield" if outputs else "exists"
                self.generated_helpers[predicate].append(self.function((), given, clause.body, ending, last))
        return self.generated_helpers[predicate]


class _Function:
    def __init__(
        self,
        generator: Generator,
        parameters: Sequence[str],
        given: Iterable[Var],
        ending: Ending,
        last: Callable[[Callable[[Term], str]], str],
        delta: Atom | None,
    ) -> None:
        self.generator = generator
        self.parameters = parameters
        self.bound = dict.fromkeys(given)
        self.ending = ending
        self.last = last
        self.delta = delta
        self.lines: list[str] = []
        self.depth = 1
        self.joins: list[Atom] = []
        self.regexes: dict[Term, str] = {}

    def define(self, body: Sequence[Atom]) -> str:
        name = self.generator.named(None, "clause")
        # The outer loop runs once, so that a failed test can always `continue`.
        self.lines.append(f"def {name}({self._arguments()}):")
        self._loop("_", "(0,)")
        for index, atom in enumerate(body):
            if self.depth > _MOST_LOOPS and not self.joins:
                self._go_on_elsewhere(body[index:])
                break
            self._literal(atom, body[index + 1 :])
        else:
            self._line(self.last(self.term))
        if self.ending == "collect" and self.depth > 2:
            self.lines.append(" " * (self.depth - 1) + "if len(out) > facts_left: raise TooManyFacts")
        self.generator.definitions.append(compile("\n".join(self.lines), f"<{name}>", "exec"))
        exec(self.generator.definitions[-1], self.generator.namespace)
        return name

    def _arguments(self) -> str:
        return ", ".join(["view", *self.parameters, *map(self.term, self.bound)])

    def _go_on_elsewhere(self, rest: Sequence[Atom]) -> None:
        name = self.generator.function(self.parameters, self.bound, rest, self.ending, self.last, self.delta)
        call = f"{name}({self._arguments()})"
        self._line(
            {"collect": call, "yield": f"yield from {call}", "exists": f"if {call}: return True"}[self.ending]
        )

    def term(self, term: Term) -> str:
        return f"v_{term.name}" if isinstance(term, Var) else self.generator.named(term.value, "constant")

    def _is_known(self, term: Term) -> bool:
        return isinstance(term, Const) or term in self.bound

    def _line(self, text: str) -> None:
        self.lines.append(" " * self.depth + text)

    def _loop(self, targets: str, rows: str) -> None:
        self._line(f"for {targets} in {rows}:")
        self.depth += 1

    def _require(self, test: str, negated: bool = False) -> None:
        self._line(f"if {'' if negated else 'not '}({test}): continue")

    def _receive(self, terms: Sequence[Term], rows: str, checked: Iterable[int] = ()) -> None:
        """Loops over rows. A column whose term is already known is compared, unless it was `checked`."""
        targets, tests = [], []
        for column, term in enumerate(terms):
            if isinstance(term, Var) and term not in self.bound:
                self.bound[term] = None
                targets.append(self.term(term))
            else:
                targets.append(f"cell_{self.depth}_{column}")
                if column not in checked:
                    tests.append(f"{targets[-1]} == {self.term(term)}")
        self._loop(_tuple(targets), rows)
        for test in tests:
            self._require(test)

    def _literal(self, atom: Atom, rest: Sequence[Atom]) -> None:
        if atom.kind == "stored":
            self._stored(atom, rest)
        elif atom.kind == "helper":
            given, outputs = atom.arguments[: atom.inputs], atom.arguments[atom.inputs :]
            arguments = ", ".join(["view", *map(self.term, given)])
            calls = [f"{name}({arguments})" for name in self.generator.helper(atom.predicate)]
            if outputs:
                self._receive(outputs, _tuple(f"*{call}" for call in calls))
            else:
                self._require(" or ".join(calls), atom.negated)
        elif atom.predicate in JOINS and not self._is_known(atom.arguments[1]):
            self.joins.append(atom)
        else:
            self._builtin(atom)

    def _call(self, atom: Atom, inputs: Iterable[str]) -> str:
        if atom.predicate in LOCATOR_PREDICATES:
            return f"view.locate({', '.join([self.generator.named(atom.predicate, 'name'), *inputs])})"
        site = [self.generator.named(atom.site, "site")] if atom.site else []
        return f"{self.generator.builtin(atom)}({', '.join([*site, *inputs])})"

    def _builtin(self, atom: Atom) -> None:
        yields, inputs = mode_of(atom.predicate, len(atom.arguments))
        call = self._call(atom, map(self.term, atom.arguments[:inputs]))
        if atom.predicate == "regex":
            self.regexes[atom.arguments[-1]] = call
        outputs = atom.arguments[inputs:]
        if yields == "truth":
            self._require(call, atom.negated)
        elif yields == "rows":
            self._receive(outputs, call)
        elif isinstance(outputs[0], Const) or outputs[0] in self.bound:
            self._require(
                f"{self.term(outputs[0])} {'in' if yields == 'many' else '=='} {call}", atom.negated
            )
        else:
            self.bound[outputs[0]] = None
            if yields == "many":
                self._loop(self.term(outputs[0]), call)
            else:
                self._line(f"{self.term(outputs[0])} = {call}")
            if yields == "maybe":
                self._require(f"{self.term(outputs[0])} is not None")

    def _computed_key(self, atom: Atom, rest: Sequence[Atom]) -> tuple[Term, str] | None:
        """For a later `equal` between a known value and a function of this relation's row: the two."""
        cells = {
            term: f"row[{column}]" for column, term in enumerate(atom.arguments) if not self._is_known(term)
        }
        for later in (each for each in rest if each.kind == "builtin" and not each.negated):
            *inputs, output = later.arguments
            if later.predicate == "equal":
                for known, computed in (later.arguments, later.arguments[::-1]):
                    if known in self.bound and computed in cells:
                        return known, cells[computed]
            elif mode_of(later.predicate, len(later.arguments))[0] == "one" and not later.in_head:
                found = [
                    self.term(t) if isinstance(t, Const) else cells.get(t, self.regexes.get(t))
                    for t in inputs
                ]
                if None not in found:
                    cells[output] = self._call(later, filter(None, found))
        return None

    def _stored(self, atom: Atom, rest: Sequence[Atom]) -> None:
        terms, joins, self.joins = atom.arguments, self.joins, []
        tables = self.generator.tables
        probes = {column: term for column, term in enumerate(terms) if self._is_known(term)}
        exact, loose = tuple(probes), None
        for join in joins:
            known, column = join.arguments[0], terms.index(join.arguments[1])
            if join.predicate == "same":
                probes[column] = known
            else:
                loose = (known, f"row[{column}]")
        if not joins and not atom.negated and tables:
            loose = self._computed_key(atom, rest)
        lookup = Lookup(exact, tuple(probes)[len(exact) :], loose[1] if loose else None)
        is_looked_up = atom.negated or ((probes or loose) and atom is not self.delta)
        table = self.generator.named(tables.index(atom, lookup), "index") if is_looked_up and tables else None
        key = lookup.key(lambda column: self.term(probes[column]))
        if table is None:
            self._receive(terms, "delta" if atom is self.delta else self.generator.scan(atom))
        elif atom.negated:
            self._require(f"{key} in {table}", negated=True)
        else:
            if loose:
                self._loop(f"loose_{self.depth}", f"join_keys({self.term(loose[0])})")
                key = f"({key}, loose_{self.depth - 1})"
            self._receive(terms, f"{table}.get({key}, ())", exact)
        for join in joins:
            if table is None or join.predicate == "equal":
                self._builtin(join)
