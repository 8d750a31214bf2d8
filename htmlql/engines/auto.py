"""pyDatalog while the work across pages is small, and `seminaive` from the first step that might not be.

Loading pyDatalog takes a fifth of a short run, so it waits for a step that `joins_pages`.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Any

from htmlql.engines.plans import opens_a_value
from htmlql.engines.relations import Batch, Engine, Relations
from htmlql.engines.seminaive import Generated, Seminaive
from htmlql.facts.model.objects import Attributed, Link, List
from htmlql.facts.predicates.calls import Calls
from htmlql.facts.predicates.parts import Part
from htmlql.translator.datalog import READABLE, SOURCE, Program, RoundStep, reachable_atoms

BUDGET = 3000
"""Literals that pyDatalog may resolve for one query, in all of its runs together.
It takes some tens of microseconds for each."""
_COST_OF_LOADING = 10
"""For each literal of the program, in the budget's unit."""
_COST_OF_ASKING = 10
"""For each clause."""
_TEXT_PER_PIECE = 20
_PIECES_IN_A_LITERAL = 10
"""Asserting a value hashes all of it. So many of its `_pieces` cost as much as resolving one literal."""


class Allowance:
    """What is left of the budget. The runs of one query share it."""

    left = BUDGET


def joins_pages(step: RoundStep, program: Program) -> bool:
    """Whether it reads a result or a second page, and does not only put one page's fields together."""
    of_a_page = {SOURCE, READABLE, *(page.clause.head.predicate for page in program.page_clauses)}
    for clause in step.clauses:
        stored = [atom for atom in reachable_atoms([clause], program.helpers) if atom.kind == "stored"]
        if any(
            atom.predicate not in of_a_page or atom.arguments[0] != stored[0].arguments[0] for atom in stored
        ):
            return True
    return False


class Auto:
    def __init__(
        self,
        text: Callable[[], str],
        program: Program,
        relations: Relations,
        calls: Calls,
        allowance: Allowance,
        generated: Generated,
    ) -> None:
        self.used: list[str] = []
        self._text = text
        self._arguments = (program, relations, calls)
        self._program = program
        self._relations = relations
        self._engine: Engine | None = None
        self._allowance = allowance
        self._seminaive = Seminaive(program, relations, calls, generated)

    def derive(self, step: RoundStep, deltas: Mapping[str, Batch], is_first: bool, facts_left: int) -> Batch:
        if self._engine is None:
            if not joins_pages(step, self._program):
                return self._seminaive.derive(step, deltas, is_first, facts_left)
            literals = sum(len(clause.body) for clause in self._program.clauses())
            self._allowance.left -= _COST_OF_LOADING * literals
        if self._engine is not self._seminaive:
            self._allowance.left -= self._most_literals(step) if self._is_printed(step) else BUDGET
            if self._allowance.left < 0 or (self._engine is None and not self._start_pydatalog()):
                self._engine = self._seminaive
                self.used.append("seminaive")
        assert self._engine
        return self._engine.derive(step, deltas, is_first, facts_left)

    def end_stratum(self) -> None:
        self._seminaive.end_stratum()

    def _is_printed(self, step: RoundStep) -> bool:
        """pyDatalog has only the printed clauses, and not the steps that the driver makes up."""
        return any(
            step.predicate == each.predicate for stratum in self._program.strata for each in stratum.steps
        )

    def _start_pydatalog(self) -> bool:
        from htmlql.engines.pydatalog import PyDatalog, conflicts

        if conflicts(self._program):
            return False
        self._engine = PyDatalog(self._text(), *self._arguments)
        self.used.append("pydatalog")
        return True

    def _most_literals(self, step: RoundStep) -> int:
        """An upper bound on the literals that a step resolves: each literal for each combination of rows."""
        total = 0
        for clause in step.clauses:
            atoms = reachable_atoms([clause], self._program.helpers)
            stored = [self._relations[atom.predicate] for atom in atoms if atom.kind == "stored"]
            combinations = 1
            for relation in stored:
                combinations *= max(1, len(relation))
            if combinations <= self._allowance.left:
                cells = [cell for relation in stored for row in relation for cell in row]
                cells += [getattr(term, "value", None) for atom in atoms for term in atom.arguments]
                largest = max(map(_pieces, {id(cell): cell for cell in cells}.values()), default=1)
                total += largest * len(cells) // _PIECES_IN_A_LITERAL
                combinations *= largest ** sum(map(opens_a_value, atoms))
            total += _COST_OF_ASKING + combinations * len(atoms)
        return total


def _pieces(value: Any) -> int:
    """About how many parts a value has, or could be split into."""
    if isinstance(value, Part):
        return _pieces(value.object)
    if isinstance(value, List):
        return 1 + sum(map(_pieces, value))
    if isinstance(value, Link | Attributed):
        return 1 + _pieces(value.label if isinstance(value, Link) else value.value)
    return 1 + len(value) // _TEXT_PER_PIECE if isinstance(value, str) else 1
