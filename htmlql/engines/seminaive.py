"""The bottom-up evaluator: each clause is a generated function over hash indexes, deltas or a page's view."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Hashable, Mapping, Sequence
from functools import partial
from operator import itemgetter
from types import CodeType
from typing import Any, NamedTuple, TypeAlias

from htmlql.engines.codegen import Generator, Lookup
from htmlql.engines.indexes import Grouping, Index
from htmlql.engines.relations import Batch, PairRelation, Pairs, Relations
from htmlql.facts.predicates.calls import Calls
from htmlql.facts.predicates.page_view import PageView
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


class _Missing(NamedTuple):
    """Stands in generated code for what each run has of its own: a function, a relation or an index."""

    atom: Atom
    lookup: Lookup | None = None
    keys: CodeType | None = None
    """Makes an index's functions of a row."""


class _StandIns:
    def function(self, atom: Atom) -> _Missing:
        return _Missing(atom)

    relation = function

    def index(self, atom: Atom, lookup: Lookup) -> _Missing:
        key = lookup.key(lambda column: f"row[{column}]")
        loose = f"lambda row: {lookup.equal}" if lookup.equal else "None"
        return _Missing(atom, lookup, compile(f"lambda row: {key}, {loose}", "<keys>", "eval"))


class _Code(NamedTuple):
    """One clause, with one of its literals ranging over a delta. It serves any run."""

    generator: Generator
    name: str
    missing: list[tuple[str, _Missing]]
    delta: Atom | None
    set_valued: tuple[Atom, int] | None


Generated: TypeAlias = dict[Hashable, list[_Code]]
"""The code of each step, which the runs of one program share."""


def _generate(clause: Clause, delta: Atom | None, is_paired: bool, helpers: Mapping[str, Helper]) -> _Code:
    body = (
        clause.body if delta is None or delta is clause.body[0] else order_literals(clause.body, first=delta)
    )
    set_valued = _set_valued_atom(clause) if is_paired else None
    last: Callable[[Callable[[Term], str]], str] = partial(_add_row, clause.head)
    if is_paired:
        key, value = clause.head.arguments
        method = "update" if set_valued else "add"

        def last(term: Callable[[Term], str]) -> str:
            return f"out[{term(key)}].{method}({term(value)})"

    generator = Generator(helpers, _StandIns())
    name = generator.function(_COLLECTING, (), body, "collect", last, delta)
    missing = [(name, each) for name, each in generator.namespace.items() if isinstance(each, _Missing)]
    return _Code(generator, name, missing, delta, set_valued)


def _set_valued_atom(clause: Clause) -> tuple[Atom, int] | None:
    """The one atom that binds the head's second column, and where, if nothing else uses that variable.

    In `path(X, Z) <= edge(X, Y) & path(Y, Z)`, all `Z` of one `Y` then go to the head as one set.
    """
    key, value = clause.head.arguments
    users = [atom for atom in clause.body for term in atom.arguments if term == value]
    if not isinstance(value, Var) or key == value or len(users) != 1 or users[0].kind != "stored":
        return None
    return users[0], users[0].arguments.index(value)


class _Plan(NamedTuple):
    """Code with this run's relations put in."""

    run: Callable[..., None]
    refreshes: list[Callable[[], None]]
    delta: str | None
    prepare_delta: Callable[[Batch], Batch] | None


class Seminaive:
    """Evaluates the clauses across pages."""

    def __init__(self, program: Program, relations: Relations, calls: Calls, generated: Generated) -> None:
        self._program = program
        self._relations = relations
        self._calls = calls
        self._generated = generated
        self._plans: dict[str, list[_Plan]] = {}
        self._indexes: dict[tuple[int, Lookup], Index] = {}
        self._groupings: dict[tuple[str, int], Grouping] = {}
        self._interned: dict[Any, Any] = {}

    def derive(self, step: RoundStep, deltas: Mapping[str, Batch], is_first: bool, facts_left: int) -> Batch:
        is_paired = isinstance(self._relations[step.predicate], PairRelation)
        if not deltas and (columns := _rearranged_columns(step)):
            return list(map(itemgetter(*columns), self._relations[step.clauses[0].body[0].predicate]))
        if step.predicate not in self._plans:
            self._plans[step.predicate] = list(map(self._plan, self._code(step, deltas, is_paired)))
        out: Any = defaultdict(set) if is_paired else set()
        for plan in self._plans[step.predicate]:
            delta = deltas[plan.delta] if plan.delta else ()
            if delta or (is_first and not plan.delta):
                for refresh in plan.refreshes:
                    refresh()
                plan.run(None, out, facts_left, plan.prepare_delta(delta) if plan.prepare_delta else delta)
        return Pairs(out) if is_paired else out

    def end_stratum(self) -> None:
        for plans in self._plans.values():
            for plan in plans:
                # A function and its namespace refer to each other, and would keep the indexes alive.
                plan.run.__globals__.clear()
        for held in (self._plans, self._indexes, self._groupings, self._interned):
            held.clear()

    def _code(self, step: RoundStep, deltas: Mapping[str, Batch], is_paired: bool) -> list[_Code]:
        key = (step.predicate, is_paired, *deltas)
        if key not in self._generated:
            self._generated[key] = [
                _generate(clause, delta, is_paired, self._program.helpers)
                for clause in step.clauses
                for delta in _deltas_of(clause, deltas)
            ]
        return self._generated[key]

    def _plan(self, code: _Code) -> _Plan:
        namespace = code.generator.namespace.copy()
        for definition in code.generator.definitions:
            exec(definition, namespace)
        grouped, grouping = (
            (code.set_valued[0], self._grouping(*code.set_valued)) if code.set_valued else (None, None)
        )
        refreshes: list[Callable[[], None]] = []
        for name, (atom, lookup, keys) in code.missing:
            if atom.kind != "stored":
                namespace[name] = self._calls.builtin(atom.predicate, self._program.functions)
                continue
            relation = namespace[name] = self._relations[atom.predicate]
            if grouping and atom is grouped:
                relation = namespace[name] = grouping.grouped
                refreshes.append(grouping.refresh)
            if lookup and keys:
                if (index := self._indexes.get((id(relation), lookup))) is None:
                    index = self._indexes[id(relation), lookup] = Index(relation, *eval(keys, namespace))
                namespace[name] = index.table
                refreshes.append(index.refresh)
        prepare = grouping.of if grouping and grouped is code.delta else None
        return _Plan(namespace[code.name], refreshes, code.delta.predicate if code.delta else None, prepare)

    def _grouping(self, atom: Atom, column: int) -> Grouping:
        if (atom.predicate, column) not in self._groupings:
            relation = self._relations[atom.predicate]
            self._groupings[atom.predicate, column] = Grouping(relation, column, self._interned)
        return self._groupings[atom.predicate, column]
