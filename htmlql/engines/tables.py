"""Puts one run's relations, indexes and functions into generated code, which serves any run."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Sequence
from functools import partial
from operator import itemgetter
from types import FunctionType
from typing import Any

from htmlql.engines.batches import selected
from htmlql.engines.codegen import Generator
from htmlql.engines.indexes import Grouping, Index, Keys, Selection
from htmlql.engines.lookups import Bound, Lookup, as_tuple
from htmlql.engines.plans import ANY, Stage
from htmlql.engines.ranges import Comparables, Ends, Ranges
from htmlql.engines.relations import Batch, Relation, Relations
from htmlql.engines.remembering import Computations, Integers, Remembering
from htmlql.facts.predicates.calls import Calls
from htmlql.facts.tuples import NamedTuple
from htmlql.translator.datalog import Atom, Const, Program

_SHARED = {"comparables": Comparables, "ends": Ends, "integers": Integers, "wholes": dict[int, Any]}
"""The tables that generated code knows by these names, and the type of each."""


class _MissingFunction(NamedTuple):
    predicate: str
    is_remembered: bool


class _MissingComputations(NamedTuple):
    atom: Atom


class _MissingRows(NamedTuple):
    atom: Atom
    gathered: int | None
    lookup: Lookup | None
    keys: list[str]
    """The names of an index's functions of a row."""


class _MissingRanges(NamedTuple):
    orders: list[str]
    values: str


class Code:
    """A stage's function. `missing` names the stand-ins that each run replaces with its own tables."""

    def __init__(self, stage: Stage, program: Program) -> None:
        self.stage = stage
        self._generator = Generator(program, self)
        self.name = self._generator.collector(stage)
        self.missing = [
            (name, each)
            for name, each in self._generator.namespace.items()
            if isinstance(each, _MissingFunction | _MissingComputations | _MissingRows | _MissingRanges)
        ]
        self._idle: list[dict[str, Any]] = []

    def function(self, atom: Atom, is_remembered: bool) -> _MissingFunction:
        return _MissingFunction(atom.predicate, is_remembered)

    def computations(self, atom: Atom) -> _MissingComputations:
        return _MissingComputations(atom)

    def rows(self, atom: Atom, gathered: int | None, lookup: Lookup | None) -> _MissingRows:
        keys = [lookup.key(lambda column: f"row[{column}]"), lookup.equal] if lookup else []
        return _MissingRows(atom, gathered, lookup, [self._of_a_row(key) for key in keys if key])

    def ranges(self, bounds: Sequence[Bound]) -> _MissingRanges:
        values = self._of_a_row(as_tuple(bound.own for bound in bounds))
        return _MissingRanges([bound.order for bound in bounds], values)

    def _of_a_row(self, expression: str) -> str:
        return self._generator.define("row", [f" return {expression}"])

    def lend_namespace(self) -> dict[str, Any]:
        """Runs that follow each other use the same one, and runs that overlap have one each."""
        try:
            return self._idle.pop()
        except IndexError:
            namespace = self._generator.namespace.copy()
            for name in self._generator.definitions:
                namespace[name] = FunctionType(namespace[name].__code__, namespace)
            return namespace

    def take_back(self, namespace: dict[str, Any]) -> None:
        for name, _ in (*self.missing, *_SHARED.items()):
            namespace[name] = None
        self._idle.append(namespace)


class Runnable(NamedTuple):
    """Code with this run's tables put in."""

    function: Callable[..., None]
    refreshes: list[Callable[[], None]]
    grouping: Grouping | None
    """Gathers the delta's rows into sets, if the stage needs them so."""
    constants: dict[int, Any]
    """Those that the delta's rows must have."""

    def run(self, out: Any, facts_left: int, delta: Batch) -> None:
        for refresh in self.refreshes:
            refresh()
        delta = selected(delta, self.constants)
        self.function(None, out, facts_left, self.grouping.of(delta) if self.grouping else delta)


class Tables:
    """One run's indexes and caches, which all its clauses share until the stratum ends."""

    def __init__(self, program: Program, relations: Relations, calls: Calls) -> None:
        self._program = program
        self._relations = relations
        self._calls = calls
        self._shared: dict[str, Any] = {name: kind() for name, kind in _SHARED.items()}
        self._numbers: dict[Any, Any] = {}
        self._runnables: dict[Code, Runnable] = {}
        self._indexes: dict[tuple[int, Lookup], Index | Keys] = {}
        self._groupings: dict[Hashable, Grouping] = {}
        self._selections: dict[Hashable, Selection] = {}

    def runnable(self, code: Code) -> Runnable:
        if code not in self._runnables:
            self._runnables[code] = self._filled_in(code)
        return self._runnables[code]

    def clear(self) -> None:
        for code, runnable in self._runnables.items():
            code.take_back(runnable.function.__globals__)
        for held in (self._runnables, self._indexes, self._groupings, self._selections, self._numbers):
            held.clear()
        for table in self._shared.values():
            table.clear()

    def _filled_in(self, code: Code) -> Runnable:
        namespace = code.lend_namespace()
        namespace |= self._shared
        refreshes: list[Callable[[], None]] = []
        for name, missing in code.missing:
            if isinstance(missing, _MissingFunction):
                namespace[name] = self._function(*missing)
            elif isinstance(missing, _MissingComputations):
                function = self._calls.builtin(missing.atom.predicate, self._program.functions)
                namespace[name] = Computations(partial(function, missing.atom.site), namespace["wholes"])
            elif isinstance(missing, _MissingRanges) and self._calls.is_own("abs"):
                namespace[name] = lambda rows, *_: rows  # The bounds may assume the language's `abs`.
            elif isinstance(missing, _MissingRanges):
                values = namespace[missing.values]
                namespace[name] = Ranges(
                    missing.orders, values, self._calls.has_trial_warned, namespace["comparables"]
                )
            else:
                namespace[name] = self._rows(missing, namespace, refreshes)
        delta, gathered, grouping = code.stage.delta, code.stage.gathered, None
        if delta and gathered in delta.arguments:
            grouping = _grouping(Relation(), delta, delta.arguments.index(gathered))
        return Runnable(
            namespace[code.name], list(dict.fromkeys(refreshes)), grouping, _constants(delta) if delta else {}
        )

    def _function(self, predicate: str, is_remembered: bool) -> object:
        functions = self._program.functions
        function = self._calls.builtin(predicate, functions)
        return Remembering(function, predicate in functions, self._numbers) if is_remembered else function

    def _rows(
        self, missing: _MissingRows, namespace: dict[str, Any], refreshes: list[Callable[[], None]]
    ) -> object:
        atom, gathered, lookup, keys = missing
        relation = self._relations[atom.predicate]
        if constants := _constants(atom):
            key: Hashable = (atom.predicate, *constants.items())
            selection = self._selections.setdefault(key, Selection(relation, constants))
            relation = selection.rows
            refreshes.append(selection.refresh)
        if gathered is not None:
            key = (id(relation), gathered, *(term is ANY for term in atom.arguments))
            grouping = self._groupings.setdefault(key, _grouping(relation, atom, gathered))
            relation = grouping.grouped
            refreshes.append(grouping.refresh)
        if not lookup:
            return relation
        if (index := self._indexes.get((id(relation), lookup))) is None:
            key_of, *loose = map(namespace.__getitem__, keys)
            if lookup.exact and not lookup.same:
                key_of = itemgetter(*lookup.exact)
            if lookup.is_a_test:
                index = Keys(relation, key_of)
            elif loose:
                index = Index(relation, key_of, loose[0])
            else:
                index = Index(relation, key_of, columns=(*lookup.exact, *lookup.same))
            self._indexes[id(relation), lookup] = index
        refreshes.append(index.refresh)
        return index.table


def _constants(atom: Atom) -> dict[int, Any]:
    terms = enumerate(atom.arguments)
    return {column: term.value for column, term in terms if isinstance(term, Const) and term is not ANY}


def _grouping(relation: Relation, atom: Atom, gathered: int) -> Grouping:
    kept = [column for column, term in enumerate(atom.arguments) if term is not ANY and column != gathered]
    return Grouping(relation, gathered, kept, len(atom.arguments))
