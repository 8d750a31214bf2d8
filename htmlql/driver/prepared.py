"""What the runs of one program share, so that calling a compiled query for each page costs little."""

from __future__ import annotations

from functools import cached_property
from typing import Any

from htmlql.driver.unordered import Shortcut, shortcuts
from htmlql.engines.auto import Allowance, joins_pages
from htmlql.engines.seminaive import Generated
from htmlql.translator.datalog import DOWNLOADED, READABLE, Program


class Prepared:
    def __init__(self, program: Program, allowance: Allowance | None = None) -> None:
        self.program = program
        self.allowance = allowance or Allowance()
        self.generated: Generated = {}
        self.idle_workers: list[Any] = []
        """Page workers, with their compiled clauses. A run takes one out, so no two threads share it."""
        asked = {atom.predicate for clause in program.clauses() for atom in clause.body}
        self.page_states = asked & {READABLE, DOWNLOADED}
        self.joins_pages = any(joins_pages(step, program) for each in program.strata for step in each.steps)

    def __reduce__(self) -> tuple[type[Prepared], tuple[Program, Allowance]]:
        return Prepared, (self.program, self.allowance)

    @cached_property
    def shortcuts(self) -> dict[str, Shortcut]:
        return shortcuts(self.program)

    @cached_property
    def text(self) -> str:
        """The clauses that pyDatalog loads."""
        from htmlql.translator.printer import print_program

        return print_program(self.program)
