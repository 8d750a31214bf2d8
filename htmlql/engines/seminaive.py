"""The bottom-up evaluator: each clause is a generated function over hash indexes, deltas or a page's view."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Hashable, Mapping, Sequence
from functools import partial
from operator import itemgetter
from typing import Any, NamedTuple

from htmlql.engines.codegen import Generator, Lookup
from htmlql.engines.indexes import Grouping, Index
from htmlql.engines.relations import Batch, PairRelation, Pairs, Relation, Relations
from htmlql.facts.predicates.calls import Calls
from htmlql.facts.predicates.page_view import PageView
from htmlql.facts.regrouping.templates import Row
from htmlql.translator.datalog import Atom, Clause, Helper, Program, RoundStep, Term, Var, variables
from htmlql.translator.passes.order_literals import order_literals

_COLLECTING = ("out", "facts_left", "delta")


def _add_row(head: Atom, term: Callable[[Term], str]) -> str:
    return f"out.add(({''.join(term(argument) + ', ' for argument in head.arguments)}))"


def _deltas_of(clause: Clause, deltas: Mapping[str, Batch]) -> Sequence[Atom | None]:
    growing: list[Atom | None] = [atom for atom in clause.body if atom.predicate in deltas]
    return growing or [None]


def _rearranged_columns(step: RoundStep) -> list[int] | None:
    """The new column order, if the step only permutes one relation. Its rows are then distinct already."""
    if len(step.clauses) != 1 or [(atom.kind, atom.negated) for atom in step.clauses[0].body] != [
        ("stored", False)
    ]:
        return None
    head, columns = step.clauses[0].head.arguments, step.clauses[0].body[0].arguments
    is_plain = 1 < len(columns) == len(set(variables(columns)))
    return list(map(columns.index, head)) if is_plain and set(head) == set(columns) else None


class SeminaivePages:
    """Evaluates page clauses, reading node, edge, label and anchor as views of the page's objects."""

    def __init__(self, helpers: Mapping[str, Helper], facts_left: int) -> None:
        self._generator = Generator(helpers)
        self._functions: dict[str, Callable[..., None]] = {}
        self._facts_left = facts_left

    def evaluate(self, clauses: Sequence[Clause], view: PageView) -> None:
        for clause in clauses:
            predicate = clause.head.predicate
            if predicate not in self._functions:
                name = self._generator.function(
                    _COLLECTING, (), clause.body, "collect", partial(_add_row, clause.head)
                )
                self._functions[predicate] = self._generator.namespace[name]
            rows = view.stored[predicate] = set()
            self._functions[predicate](view, rows, self._facts_left, None)


class _Plan(NamedTuple):
    run: Callable[..., None]
    refreshes: list[Callable[[], None]]
    delta: str | None
    prepare_delta: Callable[[Batch], Batch] | None


class Seminaive:
    """Evaluates the clauses across pages. It is also the `Tables` that its generated code reads."""

    def __init__(self, program: Program, relations: Relations, calls: Calls) -> None:
        self._generator = Generator(program.helpers, self)
        self._functions = program.functions
        self._relations = relations
        self._calls = calls
        self._plans: dict[str, list[_Plan]] = {}
        self._indexes: dict[tuple[int, Lookup], Index] = {}
        self._groupings: dict[tuple[str, int], Grouping] = {}
        self._interned: dict[Any, Any] = {}
        self._refreshes: list[Callable[[], None]] = []
        self._set_valued: tuple[Atom, Grouping] | None = None

    def derive(self, step: RoundStep, deltas: Mapping[str, Batch], is_first: bool, facts_left: int) -> Batch:
        is_paired = isinstance(self._relations[step.predicate], PairRelation)
        if not deltas and (columns := _rearranged_columns(step)):
            return list(map(itemgetter(*columns), self._relations[step.clauses[0].body[0].predicate]))
        if step.predicate not in self._plans:
            self._plans[step.predicate] = [
                self._plan(clause, delta, is_paired)
                for clause in step.clauses
                for delta in _deltas_of(clause, deltas)
            ]
        out: Any = defaultdict(set) if is_paired else set()
        for plan in self._plans[step.predicate]:
            delta = deltas[plan.delta] if plan.delta else ()
            if delta or (is_first and not plan.delta):
                for refresh in plan.refreshes:
                    refresh()
                plan.run(None, out, facts_left, plan.prepare_delta(delta) if plan.prepare_delta else delta)
        return Pairs(out) if is_paired else out

    def end_stratum(self) -> None:
        self._refreshes, self._set_valued = [], None
        for held in (self._plans, self._indexes, self._groupings, self._interned):
            held.clear()
        self._generator.forget()

    def _plan(self, clause: Clause, delta: Atom | None, is_paired: bool) -> _Plan:
        body = (
            clause.body
            if delta is None or delta is clause.body[0]
            else order_literals(clause.body, first=delta)
        )
        self._refreshes, self._set_valued = [], self._set_valued_atom(clause) if is_paired else None
        # Generating the helpers again collects their indexes among this plan's `_refreshes`.
        self._generator.generated_helpers.clear()
        last: Callable[[Callable[[Term], str]], str] = partial(_add_row, clause.head)
        if is_paired:
            key, value = clause.head.arguments
            method = "update" if self._set_valued else "add"

            def last(term: Callable[[Term], str]) -> str:
                return f"out[{term(key)}].{method}({term(value)})"

        run = self._generator.namespace[
            self._generator.function(_COLLECTING, (), body, "collect", last, delta)
        ]
        prepare = self._set_valued[1].of if self._set_valued and self._set_valued[0] is delta else None
        return _Plan(run, self._refreshes, delta.predicate if delta else None, prepare)

    def _set_valued_atom(self, clause: Clause) -> tuple[Atom, Grouping] | None:
        """The one atom that binds the head's second column, if nothing else uses that variable.

        In `path(X, Z) <= edge(X, Y) & path(Y, Z)`, all `Z` of one `Y` then go to the head as one set.
        """
        key, value = clause.head.arguments
        users = [atom for atom in clause.body for term in atom.arguments if term == value]
        if not isinstance(value, Var) or key == value or len(users) != 1 or users[0].kind != "stored":
            return None
        predicate, column = users[0].predicate, users[0].arguments.index(value)
        if (predicate, column) not in self._groupings:
            self._groupings[predicate, column] = Grouping(self._relations[predicate], column, self._interned)
        return users[0], self._groupings[predicate, column]

    def relation(self, atom: Atom) -> Relation:
        if self._set_valued and atom is self._set_valued[0]:
            self._refreshes.append(self._set_valued[1].refresh)
            return self._set_valued[1].grouped
        return self._relations[atom.predicate]

    def function(self, atom: Atom) -> Callable[..., Any]:
        return self._calls.builtin(atom.predicate, self._functions)

    def index(self, atom: Atom, lookup: Lookup) -> Mapping[Hashable, list[Row]]:
        relation = self.relation(atom)
        if (id(relation), lookup) not in self._indexes:
            namespace = self._generator.namespace
            loose = eval(f"lambda row: {lookup.equal}", namespace) if lookup.equal else None
            key = eval(f"lambda row: {lookup.key(lambda column: f'row[{column}]')}", namespace)
            self._indexes[id(relation), lookup] = Index(relation, key, loose)
        index = self._indexes[id(relation), lookup]
        self._refreshes.append(index.refresh)
        return index.table
