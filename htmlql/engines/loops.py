"""The text of one generated function: nested loops, and the names that its variables have so far."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Sequence

from htmlql.engines.lookups import as_tuple
from htmlql.engines.plans import ANY
from htmlql.translator.datalog import Const, Term, Var


class Loops:
    def __init__(
        self, given: Iterable[Var], gathered: Var | None, named: Callable[[object, str], str]
    ) -> None:
        """`named` puts a value into the function's namespace, and gives its name."""
        self.bound = {var: f"v_{var.name}" for var in given}
        """Each variable's name in Python."""
        self.gathered = gathered
        self.lines: list[str] = []
        self.depth = 1
        self._named = named
        self._bound_at: dict[Term, int] = {}
        self._loops_at: list[int] = []

    def term(self, term: Term) -> str:
        return self.bound[term] if isinstance(term, Var) else self._named(term.value, "constant")

    def _bind(self, var: Var) -> str:
        # A set has a new name each time that it is narrowed, since the loops around still need the wider one.
        self.bound[var] = f"set_{len(self.lines)}" if var == self.gathered else f"v_{var.name}"
        self._bound_at[var] = len(self.lines)
        return self.bound[var]

    def _hoisted(self, term: Term, expression: str) -> str:
        """An expression of one term, computed before the loops in which that term does not change."""
        line = next((line for line in self._loops_at if line > self._bound_at.get(term, -1)), None)
        if line is None:
            return expression
        return self._before(line, expression)

    def _before(self, line: int, expression: str) -> str:
        """Computes an expression before the loop at this line, and gives its name."""
        loop = self.lines[line]
        name = f"hoisted_{line}_{len(loop)}"  # Unique, since each one makes `loop` longer.
        self.lines[line] = f"{loop.removesuffix(loop.lstrip())}{name} = {expression}\n{loop}"
        return name

    def _store(self, head: Sequence[Term], column: int | None, are_distinct: bool) -> None:
        """Ends the function. A row goes into `out`, or its cell in `column` into a set there."""
        cells = list(map(self.term, head))
        if column is None:
            self._line(f"out.append({as_tuple(cells)})" if are_distinct else f"out[{as_tuple(cells)}] = None")
            if self.depth > 2:
                self.depth -= 1  # The limit is checked after the innermost loop, not for each row.
                self._line("if len(out) > facts_left: raise TooManyFacts")
            return
        value, are_many, innermost = cells.pop(column), head[column] == self.gathered, self._loops_at[-1]
        key = [term for place, term in enumerate(head) if place != column]
        if not are_many and all(self._bound_at.get(term, -1) < innermost for term in key):
            # The whole loop fills one set, so that is looked up once, after it.
            found = self._before(innermost, "[]")
            self._line(f"{found}.append({value})")
            self.depth -= 1
            self._line(f"if {found}:")
            self.depth += 1
            value, are_many = found, True
        self._line(f"out[{as_tuple(cells)}].{'update' if are_many else 'add'}({value})")
        self._line(f"room -= {f'len({value})' if are_many else 1}")
        self._line("if room < 0: room = _room_left(out, facts_left)")

    def _is_known(self, term: Term) -> bool:
        return term is not ANY and (isinstance(term, Const) or term in self.bound)

    def _line(self, text: str) -> None:
        self.lines.append(" " * self.depth + text)

    def _loop(self, targets: str, rows: str) -> None:
        self._loops_at.append(len(self.lines))
        self._line(f"for {targets} in {rows}:")
        self.depth += 1

    def _require(self, test: str, negated: bool = False) -> None:
        self._line(f"if {'' if negated else 'not '}({test}): continue")

    def _require_any(self, test: str) -> None:
        """Requires a member of the gathered set to pass a `<` or the like, in which it is `each`."""
        assert self.gathered
        self._line(f"for each in ends.of({self.term(self.gathered)}, comparables):")
        self._line(f" if {test}: break")
        self._line("else: continue")

    def _narrow(self, operation: str) -> None:
        """Replaces the gathered set by `operation`, in which `{}` stands for it, and requires a member."""
        assert self.gathered
        wider = self.term(self.gathered)
        self._line(f"{self._bind(self.gathered)} = {operation.format(wider)}")
        self._require(self.term(self.gathered))

    def _receive(self, terms: Sequence[Term], rows: str, checked: Collection[int] = ()) -> None:
        """Loops over rows. A column whose term is already known is compared, unless it was `checked`."""
        targets, compared = [], []
        for column, term in enumerate(terms):
            if isinstance(term, Var) and term not in self.bound:
                targets.append(self._bind(term))
            else:
                targets.append(f"cell_{self.depth}_{column}")
                if column not in checked and term is not ANY:
                    compared.append((targets[-1], term))
        self._loop(as_tuple(targets), rows)
        for cell, term in compared:
            if term == self.gathered:
                self._narrow(f"{{}} & {cell}")
            else:
                self._require(f"{cell} == {self.term(term)}")
