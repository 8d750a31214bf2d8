"""A pyDatalog program of our own, apart from the caller's. All use of pyDatalog's internals is here."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from pyDatalog import Logic, pyEngine, pyParser

from htmlql.facts.model.objects import Attributed, Link, List, Object, Struck, text_of, unstruck_text
from htmlql.facts.regrouping.templates import Row

Answers = Callable[[Sequence[Any]], Iterable[Row]]
UNBOUND = object()


class Whole:
    """An object as one constant. pyDatalog would take a list apart, and merge texts that read differently."""

    __slots__ = ("_identity", "value")

    def __init__(self, value: Object) -> None:
        self.value = value
        self._identity = (value, text_of(value), unstruck_text(value))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Whole) and self._identity == other._identity

    def __hash__(self) -> int:
        return hash(self._identity[1])


def wrapped(value: Any) -> Any:
    """The value as pyDatalog is given it. Two of these are equal if they are to be one constant."""
    return Whole(value) if isinstance(value, List | Link | Attributed | Struck) else value


def _constant(value: Any) -> Any:
    return pyEngine.Const(wrapped(value))


def _plain(value: Any) -> Any:
    return value.value if isinstance(value, Whole) else value


def assert_row(predicate: str, row: Iterable[Any], constant: Callable[[Any], Any] = pyEngine.Const) -> None:
    """Into the thread's current program. `assert_fact` would corrupt the texts `True`, `False` and `??`."""
    pyEngine.assert_(pyEngine.Clause(pyEngine.Literal(predicate, list(map(constant, row))), []))


def declare(predicate: str, arity: int) -> Any:
    """Otherwise a predicate with no facts raises instead of being empty."""
    return pyEngine.insert(pyEngine.Pred(predicate, arity))


def shadowed(predicates: Iterable[tuple[str, int]]) -> list[str]:
    """Those that the caller has Python resolvers for. These are global, and would answer in our place."""
    resolvers = pyEngine.Python_resolvers
    return [
        name for name, arity in predicates if {f"{name}/{arity}", f"{name}{arity}/{arity}"} & resolvers.keys()
    ]


class PrivateLogic:
    """A program in a `Logic` of its own. Call its other methods only inside `with active():`."""

    def __init__(self) -> None:
        self._logic = None
        self._counter = 0

    @contextmanager
    def active(self) -> Iterator[None]:
        slots = [
            (Logic.tl, "logic"),
            (pyEngine.Fresh_var.tl, "counter"),
            (pyParser.Thread_storage, "variables"),
        ]
        saved = [(holder, name, getattr(holder, name)) for holder, name in slots if hasattr(holder, name)]
        self._logic = Logic.tl.logic = self._logic or Logic()
        pyEngine.Fresh_var.tl.counter = self._counter
        try:
            yield
        finally:
            self._counter = pyEngine.Fresh_var.tl.counter
            del Logic.tl.logic
            for holder, name, value in saved:
                setattr(holder, name, value)

    def load(self, clauses: str) -> None:
        pyParser.load(clauses)

    def define(self, predicate: str, arity: int, answers: Answers) -> None:
        """A built-in. `answers` gets the arguments, `UNBOUND` where free, and gives whole rows."""

        def resolve(literal: Any, subgoal: Any) -> None:
            given = [_plain(term.id) if term.is_const() else UNBOUND for term in literal.terms]
            for row in answers(given):
                terms = [
                    term if term.is_const() else _constant(cell)
                    for term, cell in zip(literal.terms, row, strict=True)
                ]
                subgoal.fact(pyEngine.Literal(literal.pred, terms))

        declare(predicate, arity).prim = resolve

    def add(self, predicate: str, rows: Iterable[Row]) -> None:
        for row in rows:
            assert_row(predicate, row, _constant)

    def clear(self, predicate: str, arity: int) -> None:
        found = declare(predicate, arity)
        for clause in list(found.db.values()):
            pyEngine.retract(clause)
        found.recursive = False

    def take_clauses(self, predicate: str, arity: int) -> list[Any]:
        """Removes them: the predicate is then what is stored, and recursion is driven from outside."""
        clauses = list(declare(predicate, arity).db.values())
        self.clear(predicate, arity)
        return clauses

    def ask(self, clause: Any, delta: int | None = None, rows: Iterable[Row] = ()) -> list[Row]:
        """The rows of one taken clause, with the literal at `delta` ranging over `rows`."""
        body, arity = list(clause.body), len(clause.head.terms)
        if delta is not None:
            self.clear("_delta", len(body[delta].terms))
            self.add("_delta", rows)
            body[delta] = pyEngine.Literal("_delta", body[delta].terms)
        self.clear("_answer", arity)
        pyEngine.assert_(pyEngine.Clause(pyEngine.Literal("_answer", clause.head.terms), body))
        found = pyEngine.Literal("_answer", [pyEngine.Fresh_var() for _ in range(arity)]).ask()
        return [()] if found is True else [tuple(map(_plain, row)) for row in found]
