"""The lines of a generated function that call a built-in, or compare two values in its place."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Protocol

from htmlql.engines import ranges
from htmlql.engines.lookups import Bound, Lookup, as_tuple
from htmlql.engines.loops import Loops
from htmlql.engines.plans import Stage
from htmlql.engines.remembering import ARITHMETIC, is_worth_remembering
from htmlql.facts.predicates.builtins import LOCATOR_PREDICATES, PAGE_PREDICATES, PURE_PREDICATES, mode_of
from htmlql.facts.predicates.calls import TRIAL
from htmlql.translator.datalog import Atom, Const, Term, Var

_BETWEEN_TEXTS = {"same": "==", "equal": "==", "unequal": "!="}
"""What these tests come to for two plain texts, which spares a call."""


class Tables(Protocol):
    """What clauses across pages read, or stand-ins for it. Page clauses read their page's view instead."""

    def function(self, atom: Atom, is_remembered: bool) -> object: ...

    def computations(self, atom: Atom) -> object: ...

    def rows(self, atom: Atom, gathered: int | None, lookup: Lookup | None) -> object:
        """A relation or an index of it, with sets in the column that is `gathered`."""

    def ranges(self, bounds: Sequence[Bound]) -> object: ...


class BuiltinCalls(Loops):
    def __init__(
        self,
        given: Iterable[Var],
        stage: Stage,
        named: Callable[[object, str], str],
        tables: Tables | None,
        functions: Mapping[str, str],
    ) -> None:
        super().__init__(given, stage.gathered, named)
        self.stage = stage
        self.tables = tables
        self.regexes: dict[Term, str] = {}
        """For each variable that holds a compiled regular expression, the call that makes it."""
        self._functions = functions

    def _function(self, atom: Atom, is_remembered: bool = False) -> str:
        if atom.predicate in PAGE_PREDICATES:
            return f"view.{atom.predicate}"
        if self.tables:
            return self._named(self.tables.function(atom, is_remembered), atom.predicate)
        return self._named(PURE_PREDICATES[atom.predicate][0], atom.predicate)

    def _call(self, atom: Atom, inputs: Iterable[str]) -> str:
        given, named = list(inputs), self._named
        if atom.predicate in LOCATOR_PREDICATES:
            return f"view.locate({', '.join([named(atom.predicate, 'name'), *given])})"
        is_arithmetic = self._functions.get(atom.predicate) in ARITHMETIC and atom.site != TRIAL
        if self.tables and is_arithmetic and self.stage.plain.issuperset(atom.arguments):
            return self._arithmetic(atom, named(self.tables.computations(atom), atom.predicate), given)
        arguments = ", ".join([named(atom.site, "site"), *given] if atom.site else given)
        if not self.tables or not is_worth_remembering(atom):
            return f"{self._function(atom)}({arguments})"
        function = self._function(atom, is_remembered=True)
        if not atom.site or not all(map(str.isidentifier, given)):
            return f"{function}.call({arguments})[0]"
        # Looking in `Remembering.known` here saves a call for each hit. Constants need not be in the key.
        varying = [
            f"id({each})" for each, term in zip(given, atom.arguments, strict=False) if isinstance(term, Var)
        ]
        key = varying[0] if len(varying) == 1 else as_tuple(varying)
        return f"({function}.known.get({key}) or {function}.compute({key}, {arguments}))[0]"

    def _arithmetic(self, atom: Atom, table: str, given: Sequence[str]) -> str:
        """Whole numbers are added as integers, and the sum's `Number` is looked up: see `Computations`."""
        symbol, computed = self._functions[atom.predicate], f"{table}[{given[0]}][{given[1]}]"
        if symbol == "/":
            return computed
        return f"(wholes.get(integers[{given[0]}] {symbol} integers[{given[1]}]) or {computed})"

    def _order(self, atom: Atom, rest: Sequence[Atom]) -> None:
        """Writes `<` or the like. Values of two kinds raise, and go to the built-in, which warns.

        `exact_joins` removes the site where that cannot happen.
        """
        gathered, symbol = self.gathered, ranges.SYMBOLS[atom.predicate]
        sides = [
            "comparables[each]"
            if term == gathered
            else self._hoisted(term, f"comparables[{self.term(term)}]")
            for term in atom.arguments
        ]
        if gathered in atom.arguments:
            other = 1 - atom.arguments.index(gathered)
            self._line(f"bound = {sides[other]}")
            sides[other] = "bound"
            if any(gathered in terms for terms in (self.stage.head, *(each.arguments for each in rest))):
                self._narrow(f"{{{{each for each in {{}} if {symbol.join(sides)}}}}}")
            else:
                self._require_any(symbol.join(sides))
        elif atom.site:
            self._line(f"try: holds = {symbol.join(sides)}")
            self._line(f"except TypeError: holds = {self._call(atom, map(self.term, atom.arguments))}")
            self._require("holds", atom.negated)
        else:
            self._require(symbol.join(sides))

    def _builtin(self, atom: Atom) -> None:
        yields, inputs = mode_of(atom.predicate, len(atom.arguments))
        call = self._call(atom, map(self.term, atom.arguments[:inputs]))
        if atom.predicate == "regex":
            self.regexes[atom.arguments[-1]] = call
        if atom.predicate == "address" and type(getattr(atom.arguments[0], "value", None)) is str:
            call = self._hoisted(atom.arguments[0], call)  # A quoted file is the same one for each row.
        if atom.predicate in _BETWEEN_TEXTS:
            left, right = map(self.term, atom.arguments)
            test = f"{left} {_BETWEEN_TEXTS[atom.predicate]} {right}"
            call = f"{test} if {left}.__class__ is str is {right}.__class__ else {call}"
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
            if yields == "many":
                self._loop(self._bind(outputs[0]), call)
            else:
                self._line(f"{self._bind(outputs[0])} = {call}")
            if yields == "maybe":
                self._require(f"{self.term(outputs[0])} is not None")
