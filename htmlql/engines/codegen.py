"""Clauses to Python functions: nested loops in the order of the body.

No text from a query or a page reaches the generated source. Variables have names that the translator made,
and everything else is handed in through the namespace.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from itertools import count
from typing import Any, Literal

from htmlql.engines import ranges
from htmlql.engines.builtin_calls import BuiltinCalls, Tables
from htmlql.engines.forks import combined
from htmlql.engines.lookups import ZERO, Lookahead, Lookup, as_tuple
from htmlql.engines.plans import ANY, DIFFERS, Fork, Stage
from htmlql.facts.limits import TooManyFacts
from htmlql.facts.model.equality import join_keys, key_of
from htmlql.translator.datalog import Atom, Const, Helper, Program, Term, Var, variables
from htmlql.translator.passes.order_literals import JOINS

# Python refuses more than 20 nested blocks in one function.
_MOST_LOOPS = 16
_numbers = count()
"""No two generators use one name, so the text of an expression tells what it computes."""


def _room_left(out: Mapping[Any, set[Any]], facts_left: int) -> int:
    """How many more values may go into these sets before they are counted again."""
    room = facts_left - sum(map(len, out.values()))
    if room < 0:
        raise TooManyFacts
    return room + len(out)


def _is_optional(helper: Helper) -> bool:
    """Whether it is a `?`: one clause, and a second that gives nulls where the first has no match."""
    return len(helper.clauses) == 2 and {*helper.clauses[1].head.arguments[helper.inputs :]} == {Const(None)}


_ALWAYS_NAMED = {each.__name__: each for each in (key_of, join_keys, combined, _room_left, TooManyFacts)}


class Generator:
    """Generates into one namespace. Every function takes the page's view first, or None across pages."""

    def __init__(self, program: Program, tables: Tables | None = None) -> None:
        self.namespace: dict[str, Any] = dict(_ALWAYS_NAMED)
        self.definitions: list[str] = []
        """The names of the functions that it has generated."""
        self.tables = tables
        self._generated_helpers: dict[str, list[str]] = {}
        self.program = program

    def named(self, value: object, stem: str) -> str:
        name = f"{stem}_{next(_numbers)}"
        self.namespace[name] = value
        return name

    def define(self, arguments: str, lines: Iterable[str]) -> str:
        name = self.named(None, "function")
        exec("\n".join([f"def {name}({arguments}):", *lines]), self.namespace)
        self.definitions.append(name)
        return name

    def collector(self, stage: Stage) -> str:
        """A function of `(view, out, facts_left, delta)`. Rows go into `out`, or into its sets."""
        return _Function(self, stage, "collect").define()

    def helper(self, predicate: str) -> list[str]:
        """The names of its functions, one for each clause."""
        if predicate not in self._generated_helpers:
            inputs, clauses = self.program.helpers[predicate]
            self._generated_helpers[predicate] = [
                _Function(
                    self,
                    Stage(head.arguments[inputs:], body),
                    "yield" if head.arguments[inputs:] else "exists",
                    variables(head.arguments[:inputs]),
                ).define()
                for head, body, _ in clauses
            ]
        return self._generated_helpers[predicate]


class _Function(BuiltinCalls):
    """Writes one function. A match is put into `out` ("collect"), yielded, or returns True ("exists")."""

    def __init__(
        self,
        generator: Generator,
        stage: Stage,
        ending: Literal["collect", "yield", "exists"],
        given: Iterable[Var] = (),
    ) -> None:
        super().__init__(given, stage, generator.named, generator.tables, generator.program.functions)
        self.generator = generator
        self.ending = ending
        self.joins: list[Atom] = []
        """The `same` and `equal` literals that wait for the next relation, whose index answers them."""

    def define(self) -> str:
        arguments, body = self._arguments(), self.stage.body
        if self.stage.column is not None:
            self._line("room = facts_left")
        # The outer loop runs once, so that a failed test can always `continue`.
        self._loop("_", "(0,)")
        for index, item in enumerate(body):
            if self.depth > _MOST_LOOPS and not self.joins:
                self._go_on_elsewhere(self.stage._replace(body=body[index:]))
                break
            if isinstance(item, Fork):
                self._fork(item)
            else:
                self._literal(item, [later for later in body[index + 1 :] if isinstance(later, Atom)])
        else:
            self._conclude()
        return self.generator.define(arguments, self.lines)

    def _arguments(self) -> str:
        own = ["out", "facts_left", "delta"] if self.ending == "collect" else []
        return ", ".join(["view", *own, *self.bound.values()])

    def _go_on_elsewhere(self, rest: Stage) -> None:
        """Puts the rest of a body with too many loops into a function of its own."""
        call = f"{_Function(self.generator, rest, self.ending, self.bound).define()}({self._arguments()})"
        self._line(
            {"collect": call, "yield": f"yield from {call}", "exists": f"if {call}: return True"}[self.ending]
        )

    def _conclude(self) -> None:
        if self.ending == "collect":
            self._store(self.stage.head, self.stage.column, self.stage.are_distinct)
        else:
            cells = as_tuple(map(self.term, self.stage.head))
            self._line(f"yield {cells}" if self.ending == "yield" else "return True")

    def _fork(self, fork: Fork) -> None:
        branches, given = [], ", ".join(["view", *self.bound.values()])
        for body, places, values in fork.branches:
            name = _Function(self.generator, Stage((*places, *values), body), "yield", self.bound).define()
            branches.append(f"{name}({given})")
        made = [var for _, places, values in fork.branches for var in (*places, *values)]
        self._receive(made, f"combined(view, {self.generator.named(fork, 'fork')}, {as_tuple(branches)})")

    def _literal(self, atom: Atom, rest: Sequence[Atom]) -> None:
        if atom.kind == "stored":
            self._stored(atom, rest)
        elif atom.kind == "helper":
            given, outputs = atom.arguments[: atom.inputs], atom.arguments[atom.inputs :]
            arguments = ", ".join(["view", *map(self.term, given)])
            calls = [f"{name}({arguments})" for name in self.generator.helper(atom.predicate)]
            if _is_optional(self.generator.program.helpers[atom.predicate]):
                self._receive(outputs, f"[*{calls[0]}] or {as_tuple([as_tuple(['None'] * len(outputs))])}")
            elif outputs:
                self._receive(outputs, as_tuple(f"*{call}" for call in calls))
            else:
                self._require(" or ".join(calls), atom.negated)
        elif atom.predicate in JOINS and not self._is_known(atom.arguments[1]):
            self.joins.append(atom)
        elif atom.predicate in ranges.ORDERS:
            self._order(atom, rest)
        elif atom.predicate != DIFFERS:
            self._builtin(atom)
        elif self.gathered in atom.arguments:
            (other,) = (self.term(term) for term in atom.arguments if term != self.gathered)
            # As in `values - {other} if other in values else values`.
            self._narrow(f"{{0}} - {{{{{other}}}}} if {other} in {{0}} else {{0}}")
        else:
            # A set compares hashes first, whereas `!=` between numbers would call Python.
            outer, inner = sorted(atom.arguments, key=lambda term: self._bound_at.get(term, -1))
            self._require(f"{self.term(inner)} not in {self._hoisted(outer, f'{{{self.term(outer)}}}')}")

    def _stored(self, atom: Atom, rest: Sequence[Atom]) -> None:
        terms, joins, self.joins = atom.arguments, self.joins, []
        tables = self.tables
        if tables and atom is not self.stage.delta:
            joins = self._look_up(atom, joins, rest, tables)
        elif tables:
            self._receive(terms, "delta")
        else:
            self._receive(terms, f"view.stored[{self.generator.named(atom.predicate, 'name')}]")
        for join in joins:
            self._builtin(join)

    def _look_up(self, atom: Atom, joins: list[Atom], rest: Sequence[Atom], tables: Tables) -> list[Atom]:
        """Writes the loop over a relation's rows that can match. Returns the joins still to be tested.

        An index for `equal` is `loose`: it may also give rows that are not equal.
        """
        terms, named = atom.arguments, self.generator.named
        gathered = terms.index(self.gathered) if self.gathered in terms else None
        probes = {n: term for n, term in enumerate(terms) if self._is_known(term) and n != gathered}
        exact, ahead = tuple(probes), self._lookahead(atom, rest)
        loose = None if joins or atom.negated else ahead.computed_key(rest)
        for join in joins:
            known, column = join.arguments[0], terms.index(join.arguments[1])
            if join.predicate == "same":
                probes[column] = known
            else:
                loose = (self.term(known), f"row[{column}]")
        is_a_test = gathered is None and not loose and all(self._is_known(t) or t is ANY for t in terms)
        lookup = Lookup(exact, tuple(probes)[len(exact) :], loose[1] if loose else None, is_a_test)
        key = lookup.key(lambda column: self.term(probes[column]))
        is_indexed = is_a_test or atom.negated or probes or loose
        table = named(tables.rows(atom, gathered, lookup if is_indexed else None), "table")
        if is_a_test:
            self._require(f"{key} in {table}", atom.negated)
        elif atom.negated:
            self._narrow(f"{{0}} - rows[0][{gathered}] if (rows := {table}.get({key})) else {{0}}")
        else:
            if loose:
                self._loop(f"loose_{self.depth}", f"join_keys({loose[0]})")
                key = f"({key}, loose_{self.depth - 1})"
            rows = f"{table}.get({key}, ())" if is_indexed else table
            if bounds := ahead.bounds(rest, self.generator.program.functions):
                within = (
                    f"{named(tables.ranges(bounds), 'ranges')}(rows, {', '.join(b.known for b in bounds)})"
                )
                rows = f"{within} if len(rows := {rows}) > {ranges.FEW_ROWS} else rows"
            self._receive(terms, rows, exact)
        return [join for join in joins if join.predicate == "equal"]

    def _lookahead(self, atom: Atom, rest: Sequence[Atom]) -> Lookahead:
        constants = {term for later in rest for term in later.arguments if isinstance(term, Const)} - {ANY}
        fixed: dict[Term, str] = {term: self.term(term) for term in (*constants, ZERO)}
        # A set of values is no key and no bound.
        single = atom._replace(arguments=tuple(ANY if t == self.gathered else t for t in atom.arguments))
        known = {var: name for var, name in self.bound.items() if var != self.gathered}
        return Lookahead(single, known, fixed | self.regexes, self._call)
