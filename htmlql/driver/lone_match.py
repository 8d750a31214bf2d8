"""A shortcut for one rule on one page that has each field at most once: no index, plan or sorting."""

from __future__ import annotations

import sys
from collections import defaultdict
from collections.abc import Callable
from functools import cached_property
from types import SimpleNamespace

from htmlql.driver.evaluation import Evaluation
from htmlql.driver.page_work import PageAnswer
from htmlql.engines.codegen import Generator
from htmlql.engines.plans import Stage
from htmlql.engines.relations import Relation
from htmlql.facts.model.objects import Attributed, List
from htmlql.facts.predicates.builtins import PURE_PREDICATES
from htmlql.facts.regrouping.dependence import flat_members
from htmlql.facts.regrouping.regroup import regroup
from htmlql.facts.regrouping.templates import Row
from htmlql.translator.datalog import READABLE, SOURCE, Atom, Program, reachable_atoms


def is_one_plain_rule(program: Program) -> bool:
    """Whether its one clause across pages could as well be a page clause: it calls nothing that can warn."""
    clauses = [clause for stratum in program.strata for step in stratum.steps for clause in step.clauses]
    stored = {SOURCE, READABLE, *(page.clause.head.predicate for page in program.page_clauses)}

    def is_plain(atom: Atom) -> bool:
        if atom.kind == "stored":
            return atom.predicate in stored and not atom.negated
        return atom.kind == "helper" or atom.predicate in PURE_PREDICATES

    return (
        len(clauses) == 1
        and not program.sites
        and all(map(is_plain, reachable_atoms(clauses, program.helpers)))
    )


class LoneMatch:
    """For a program that `is_one_plain_rule`."""

    def __init__(self, program: Program, max_facts: int) -> None:
        self._program = program
        plan = program.results[program.shown]
        (self._head,) = plan.heads
        records = flat_members(self._head.template, plan.shape) if plan.shape.kind == "record" else None
        self._fields = (
            list(zip(plan.shape.fields, records[0], strict=True)) if records and not records[1:] else []
        )
        """Each field with its column, if the head is one plain record, as in `{{A => $A, B => $B}}`."""
        self._max_facts = max_facts

    @cached_property
    def _join(self) -> Callable[..., None]:
        generator = Generator(self._program)
        head, body, _ = self._program.strata[0].steps[0].clauses[0]
        join: Callable[..., None] = generator.namespace[generator.collector(Stage(head.arguments, body))]
        return join

    def finishes(self, evaluation: Evaluation, page: PageAnswer) -> bool:
        """Gives a fresh evaluation its answer on this page. False if it has to run instead."""
        stored = defaultdict(list, page.rows)
        rows = sum(map(len, stored.values()))
        if rows != len(stored) or rows >= self._max_facts:  # Each page clause must have just one row.
            return False
        stored[SOURCE], stored[READABLE] = [(page.address, 0)], [(page.address,)]
        matches: dict[Row, None] = {}
        self._join(SimpleNamespace(stored=stored), matches, sys.maxsize, None)
        if len(matches) > 1:
            return False
        evaluation.page_numbers = {page.address: 1}
        evaluation.relations[self._head.predicate] = Relation(matches)
        answer = evaluation.answers[self._program.shown]
        if matches and self._fields:
            (row,) = matches
            answer.value = List([List([Attributed(name, leaf.of(row)) for name, leaf in self._fields])])
        else:
            answer.value = regroup([(self._head.template, matches)], evaluation.calls)
        return True
