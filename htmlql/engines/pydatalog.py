"""Runs the printed clauses on pyDatalog: page clauses on a page's facts, the rest on stored rows."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from functools import partial
from typing import Any

from htmlql.engines.logic import UNBOUND, PrivateLogic, assert_row, declare, shadowed, wrapped
from htmlql.engines.relations import Batch, Relations
from htmlql.facts.errors import UsageError
from htmlql.facts.model.equality import join_keys
from htmlql.facts.model.objects import Number
from htmlql.facts.predicates.builtins import (
    LOCATOR_PREDICATES,
    PURE_PREDICATES,
    mode_of,
)
from htmlql.facts.predicates.calls import Calls
from htmlql.facts.predicates.flatten import BASE_FACTS, flatten, flatten_with_lines
from htmlql.facts.predicates.page_view import PageView
from htmlql.facts.predicates.parts import Part
from htmlql.facts.regrouping.templates import Row
from htmlql.translator.datalog import Atom, Clause, Program, RoundStep, reachable_atoms
from htmlql.translator.passes.order_literals import JOINS
from htmlql.translator.prelude import PRELUDE

_FROM_THE_VIEW = ("page", "document", "content", "holds")
_TAKE_INTEGERS = ("position", "part_within", *_FROM_THE_VIEW, *LOCATOR_PREDICATES)
"""These take nodes or places, which are `int`s. For any other built-in, an `int` is a number."""
_CONSTANT = Atom("constant", (), 1)


def _arity(atom: Atom) -> int:
    return len(atom.arguments) + bool(atom.site)


def _answers(atom: Atom, function: Callable[..., Any], given: Sequence[Any]) -> Iterator[Row]:
    """Calls a built-in in its mode. The site comes last in a clause, and first in Python."""
    site, given = (given[-1:], given[:-1]) if atom.site else ([], given)
    yields, inputs = mode_of(atom.predicate, len(given))
    arguments, wanted = given[:inputs], given[inputs:]
    if atom.predicate not in _TAKE_INTEGERS:
        arguments = [Number(each) if type(each) is int else each for each in arguments]
    elif atom.predicate == "part_within" and type(arguments[0]) is int:
        arguments = [Number(arguments[0]), arguments[1]]
    value = function(*site, *arguments)
    rows: Iterable[Row] = value
    if yields == "truth":
        rows = [()] if value else []
    elif yields == "many":
        rows = [(each,) for each in value]
    elif yields != "rows":
        rows = [(value,)] if value is not None or yields == "one" else []
    for row in rows:
        if all(known is UNBOUND or known == cell for known, cell in zip(wanted, row, strict=True)):
            yield (*arguments, *row, *site)


def conflicts(program: Program) -> list[str]:
    """The predicates of the program that the caller's own pyDatalog resolvers would hide."""
    atoms = [atom for clause in program.clauses() for atom in (clause.head, *clause.body)]
    ours = {(atom.predicate, _arity(atom)) for atom in atoms} | set(BASE_FACTS.items())
    return sorted(shadowed(ours | {(name, arity) for name in PRELUDE for arity in (1, 2, 3)}))


class _Loaded:
    """The printed clauses in a private program, with those of stored predicates taken out to be asked."""

    def __init__(self, text: str, program: Program) -> None:
        if names := conflicts(program):
            raise UsageError(
                f"your own pyDatalog resolver `{names[0]}` hides this query's: use another engine"
            )
        self.logic = PrivateLogic()
        heads = {clause.head for clause in program.clauses() if clause.head.kind == "stored"}
        with self.logic.active():
            self.logic.load(text)
            self.clauses = {
                name: self.logic.take_clauses(name, arity)
                for name, arity in {(h.predicate, _arity(h)) for h in heads}
            }
            self.logic.define("constant", 2, partial(_answers, _CONSTANT, PURE_PREDICATES["constant"][0]))

    def define(self, atoms: Iterable[Atom], function_of: Callable[[Atom], Callable[..., Any] | None]) -> None:
        for atom in atoms:
            if atom.kind == "stored":
                declare(atom.predicate, _arity(atom))
            elif atom.kind == "builtin" and (function := function_of(atom)):
                self.logic.define(atom.predicate, _arity(atom), partial(_answers, atom, function))


class PyDatalogPages(_Loaded):
    """Whole values and locators come from the page's view. All else is derived from its facts."""

    def __init__(self, text: str, program: Program) -> None:
        super().__init__(text, program)
        self._view: PageView | None = None
        self._flattened: set[int] = set()
        atoms = reachable_atoms([page.clause for page in program.page_clauses], program.helpers)
        self._flatten = flatten_with_lines if any(atom.predicate == "line" for atom in atoms) else flatten
        with self.logic.active():
            self.define(atoms, self._function)

    def _function(self, atom: Atom) -> Callable[..., Any] | None:
        if atom.predicate in LOCATOR_PREDICATES:
            return partial(self._ask_view, "locate", atom.predicate)
        if atom.predicate in _FROM_THE_VIEW:
            return partial(self._ask_view, atom.predicate)
        return PURE_PREDICATES[atom.predicate][0] if atom.predicate in PURE_PREDICATES else None

    def _ask_view(self, predicate: str, *arguments: Any) -> Any:
        assert self._view
        answer = getattr(self._view, predicate)(*arguments)
        # These two give the root of an object, whose facts are asserted when it is first reached.
        root = answer[0][1] if predicate == "page" else answer if predicate == "content" else None
        if root is not None and root not in self._flattened:
            self._flattened.add(root)
            for name, *row in self._flatten(self._view, root):
                assert_row(name, row)
        return answer

    def evaluate(self, clauses: Sequence[Clause], view: PageView) -> None:
        self._view, self._flattened = view, set()
        with self.logic.active():
            for name, arity in BASE_FACTS.items():
                self.logic.clear(name, arity)
            for clause in clauses:
                name = clause.head.predicate
                view.stored[name] = {row for loaded in self.clauses[name] for row in self.logic.ask(loaded)}
                self.logic.clear(name, _arity(clause.head))
                self.logic.add(name, view.stored[name])


class PyDatalog(_Loaded):
    """Evaluates the clauses across pages."""

    def __init__(self, text: str, program: Program, relations: Relations, calls: Calls) -> None:
        super().__init__(text, program)
        self._relations = relations
        self._asserted: dict[str, int] = {}
        self._values: dict[Hashable, dict[Hashable, Any]] = {}
        steps = [step for stratum in program.strata for step in stratum.steps]
        self._reads = {
            step.predicate: {
                a.predicate for a in reachable_atoms(step.clauses, program.helpers) if a.kind == "stored"
            }
            for step in steps
        }
        atoms = reachable_atoms([clause for step in steps for clause in step.clauses], program.helpers)
        with self.logic.active():
            self.define(atoms, lambda atom: calls.builtin(atom.predicate, program.functions))
            for name in JOINS:
                self.logic.define(name, 2, partial(self._join, PURE_PREDICATES[name][0]))

    def _join(self, test: Callable[[Any, Any], bool], given: Sequence[Any]) -> list[Row]:
        """With its second side free, `same` or `equal` offers each stored value that would pass."""
        known, other = (Number(each) if type(each) is int else each for each in given)
        candidates = [other]
        if other is UNBOUND:
            candidates = [value for key in join_keys(known) for value in self._values.get(key, {}).values()]
        return [(known, value) for value in candidates if test(known, value)]

    def derive(self, step: RoundStep, deltas: Mapping[str, Batch], is_first: bool, facts_left: int) -> Batch:
        rows: set[Row] = set()
        with self.logic.active():
            for name in self._reads[step.predicate]:
                self._catch_up(name)
            for clause in self.clauses[step.predicate]:
                names = [literal.pred.name for literal in clause.body]
                for position, name in enumerate(names):
                    if deltas.get(name):
                        rows.update(self.logic.ask(clause, position, deltas[name]))
                if is_first and deltas.keys().isdisjoint(names):
                    rows.update(self.logic.ask(clause))
        return rows

    def end_stratum(self) -> None:
        """Frees nothing, since later strata may read any of the facts."""

    def _catch_up(self, name: str) -> None:
        batches = self._relations[name].batches
        for batch in batches[self._asserted.get(name, 0) :]:
            self.logic.add(name, batch)
            for cell in (cell for row in batch for cell in row if not isinstance(cell, int | Part)):
                identity = wrapped(cell)
                for key in join_keys(cell):
                    self._values.setdefault(key, {})[identity] = cell
        self._asserted[name] = len(batches)
