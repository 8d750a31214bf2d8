"""The bottom-up evaluator: each clause is a generated function over hash indexes, deltas or a page's view.

On small relations a clause runs as the translator ordered it. On large ones it is planned for what they hold,
and planned again as they grow.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Hashable, Mapping, Sequence
from functools import cached_property
from math import prod
from operator import itemgetter
from typing import TYPE_CHECKING, Any, TypeAlias

from htmlql.engines import forks
from htmlql.engines.batches import Batch, Groups, Rearranged
from htmlql.engines.census import Census
from htmlql.engines.codegen import Generator
from htmlql.engines.forks import forked, use_of, use_of_page_clause
from htmlql.engines.plans import Plan, Stage, finds_each_row_once, is_scan, opens_a_value, rearranged_columns
from htmlql.engines.relations import RankedRelation, Relations
from htmlql.engines.tables import Code, Tables
from htmlql.facts.limits import TooManyFacts
from htmlql.facts.predicates.calls import Calls
from htmlql.facts.predicates.page_view import PageView
from htmlql.facts.regrouping.templates import Row
from htmlql.translator.datalog import Atom, Clause, Program, RoundStep, Term, Var, reachable_atoms
from htmlql.translator.passes.order_literals import order_literals

if TYPE_CHECKING:
    from htmlql.engines.exact_joins import ExactJoins
    from htmlql.engines.planner import Planner

WORTH_PLANNING = 30_000
"""A clause is planned once the product of its relations' sizes reaches this."""
WORTH_SELECTING = 20_000
"""A recursion with fewer members is sorted whole, however few of them a rule takes."""
MANY_RECORDS = 500
"""Fewer are opened one by one."""
_MEMBERS_OF_A_VALUE = 5


class SeminaivePages:
    """Evaluates page clauses, reading node, edge, label and anchor as views of the page's objects."""

    def __init__(self, program: Program, facts_left: int) -> None:
        self._program = program
        self._generator = Generator(program)
        self._functions: dict[str, Callable[..., None]] = {}
        self._facts_left = facts_left

    def evaluate(self, clauses: Sequence[Clause], view: PageView) -> None:
        for clause in clauses:
            predicate = clause.head.predicate
            if predicate not in self._functions:
                head, use = clause.head.arguments, use_of_page_clause(clause, self._program)
                body = (use and forked(clause, use, self._program.helpers)) or clause.body
                name = self._generator.collector(Stage(head, body))
                self._functions[predicate] = self._generator.namespace[name]
            rows = view.stored[predicate] = _empty(None)
            self._functions[predicate](view, rows, self._facts_left, None)


class _Variant:
    """A clause, with one of its literals ranging over a delta, or none. It serves any run."""

    def __init__(self, clause: Clause, delta: Atom | None, program: Program, in_order: bool = False) -> None:
        if delta and delta is not clause.body[0]:
            clause = clause._replace(body=order_literals(clause.body, first=delta))
        self.clause = clause
        self.delta = delta
        self.read = [
            atom.predicate for atom in reachable_atoms([clause], program.helpers) if atom.kind == "stored"
        ]
        self.of_pages = {page.clause.head.predicate for page in program.page_clauses}.intersection(self.read)
        self.spread: int = _MEMBERS_OF_A_VALUE ** sum(map(opens_a_value, clause.body))
        """A guess at how many matches one combination of rows has."""
        self._program = program
        self._in_order = in_order
        self._as_written: dict[int | None, Code] = {}
        self._planned: dict[Plan, list[Code]] = {}

    @cached_property
    def joins(self) -> ExactJoins:
        from htmlql.engines.exact_joins import ExactJoins

        return ExactJoins(self.clause, self._program)

    @cached_property
    def forked(self) -> Plan | None:
        head = self.clause.head
        use = use_of(head.predicate, self._program)
        items = use and forked(self.clause, use, self._program.helpers, self.delta)
        return (Stage(head.arguments, items, self.delta),) if items else None

    @cached_property
    def without_places(self) -> _Variant:
        """Of a clause of a step `in order`. Its loops give the order instead."""
        head = self.clause.head
        cells = tuple(term for term in head.arguments if not (isinstance(term, Var) and term.is_node))
        return _Variant(self.clause._replace(head=head._replace(arguments=cells)), None, self._program, True)

    def planner(
        self, exact: frozenset[Atom], plain: frozenset[Term], census: Census, calls: Calls
    ) -> Planner:
        from htmlql.engines.named_files import with_addresses
        from htmlql.engines.planner import Planner

        head, atoms = with_addresses(*self.joins.rewritten(exact), census, calls.page_of)
        delta = next(
            (new for new, old in zip(atoms, self.clause.body, strict=True) if old is self.delta), None
        )
        return Planner(head.arguments, list(filter(None, atoms)), delta, census, self._in_order, plain)

    def as_written(self, column: int | None) -> Code:
        if column not in self._as_written:
            stage = Stage(self.clause.head.arguments, self.clause.body, self.delta, column=column)
            self._as_written[column] = Code(stage, self._program)
        return self._as_written[column]

    def code(self, plan: Plan) -> list[Code]:
        if plan not in self._planned:
            self._planned[plan] = [Code(stage, self._program) for stage in plan]
        return self._planned[plan]


Generated: TypeAlias = dict[Hashable, list[_Variant]]
"""The variants of each step with their code, which the runs of one program share."""


class Seminaive:
    """Evaluates the clauses across pages."""

    def __init__(self, program: Program, relations: Relations, calls: Calls, generated: Generated) -> None:
        self._program = program
        self._relations = relations
        self._generated = generated
        self._calls = calls
        self._tables = Tables(program, relations, calls)
        self._census = Census(relations)
        self._planners: dict[Hashable, Planner] = {}

    def derive(self, step: RoundStep, deltas: Mapping[str, Batch], is_first: bool, facts_left: int) -> Batch:
        if is_first and (other := self._narrowed(step, deltas)):
            return self._derive_over(*other, facts_left)
        if step.kind == "in order":
            return self._derive_in_order(step, facts_left)
        if not deltas and (columns := rearranged_columns(step)):
            return Rearranged(self._relations[step.clauses[0].body[0].predicate].batches, columns)
        planners = {
            variant: self._planner(variant)
            for variant in self._variants(step, deltas)
            if (deltas[variant.delta.predicate] if variant.delta else is_first)
        }
        column = self._relations[step.predicate].gathered if deltas else _best_column(step, planners)
        if column is None and len(planners) == 1 and not deltas:
            ((variant, planner),) = planners.items()
            plan = planner.cheapest(None).plan if planner and planner.is_large and not variant.forked else ()
            if len(plan) == 1 and finds_each_row_once(plan[0], self._relations):
                listed: list[Row] = []
                self._run(variant.code((plan[0]._replace(are_distinct=True),)), listed, facts_left, ())
                return listed
        out = _empty(column)
        for variant, planner in planners.items():
            delta = deltas[variant.delta.predicate] if variant.delta else ()
            self._apply(variant, planner, column, out, facts_left, delta)
        return _batch(out, column)

    def _narrowed(self, step: RoundStep, deltas: Mapping[str, Batch]) -> tuple[RoundStep, Relations] | None:
        """The step over a part of a large result: the members that it uses, or the fields."""
        for atom in filter(is_scan, step.clauses[0].body):
            relation = self._relations[atom.predicate]
            if (
                type(relation) is RankedRelation
                and not (deltas or relation.is_worked_out)
                and len(relation) >= WORTH_SELECTING
            ):
                from htmlql.engines.selected_ranks import with_selected_ranks

                if selected := with_selected_ranks(
                    step, atom, self._program, self._relations, self._derive_over
                ):
                    return step, selected
            if step.kind == "read" and atom.predicate not in deltas and len(relation) >= MANY_RECORDS:
                from htmlql.engines.record_fields import with_fields_in_columns

                return with_fields_in_columns(step, self._relations)
        return None

    def _derive_over(self, step: RoundStep, relations: Relations, facts_left: int) -> Batch:
        engine = Seminaive(self._program, relations, self._calls, self._generated)
        try:
            return engine.derive(step, {}, True, facts_left)
        finally:
            engine.end_stratum()

    def _derive_in_order(self, step: RoundStep, facts_left: int) -> Batch:
        out: dict[Row, None] = {}
        for placed in self._variants(step, {}):
            plain = placed.without_places
            planner = self._planner(plain)
            other = self._planner(placed) if planner and planner.is_large and len(placed.read) > 1 else None
            if not planner or not other or planner.cheapest(None).cost <= other.cheapest(None).cost:
                self._apply(plain, planner, None, out, facts_left, ())
                continue
            matches, width = _empty(None), len(plain.clause.head.arguments)
            self._apply(placed, other, None, matches, facts_left, ())
            rows = sorted(matches, key=itemgetter(slice(width, None)))
            out |= dict.fromkeys(map(itemgetter(slice(width)), rows))
        return out

    def _apply(
        self,
        variant: _Variant,
        planner: Planner | None,
        column: int | None,
        out: Any,
        facts_left: int,
        delta: Batch,
    ) -> None:
        if not planner:
            fork = self._combinations(variant) * variant.spread > forks.FEW_MATCHES and variant.forked
            self._run(variant.code(fork) if fork else [variant.as_written(column)], out, facts_left, delta)
            return
        plan = variant.forked or planner.cheapest(column).plan
        try:
            self._run(variant.code(plan), out, facts_left, delta)
        except TooManyFacts:
            if len(plan) == 1:
                raise
            # The rows between two stages are not facts, so they must not end the run.
            plan = planner.cheapest(column, in_stages=False).plan
            self._run(variant.code(plan), out, facts_left, delta)

    def end_stratum(self) -> None:
        for held in (self._tables, self._census, self._planners):
            held.clear()

    def _variants(self, step: RoundStep, deltas: Mapping[str, Batch]) -> list[_Variant]:
        key = (step.predicate, *deltas)
        if key not in self._generated:
            self._generated[key] = [
                _Variant(clause, delta, self._program)
                for clause in step.clauses
                for delta in _deltas_of(clause, deltas)
            ]
        return self._generated[key]

    def _combinations(self, variant: _Variant) -> int:
        return prod(len(self._relations[predicate]) or 1 for predicate in variant.read)

    def _planner(self, variant: _Variant) -> Planner | None:
        """None for small relations. A planner is kept until one grows fourfold, or gains a kind of value
        or a second page."""
        if self._combinations(variant) < WORTH_PLANNING:
            return None
        sizes = [len(self._relations[predicate]) for predicate in variant.read]
        exact, plain = variant.joins.exact(self._census), variant.joins.plain(self._census)
        of_one_page = frozenset(name for name in variant.of_pages if self._census.has_one_value(name, 0))
        key = (variant, exact, plain, of_one_page, *(size.bit_length() // 2 for size in sizes))
        if key not in self._planners:
            self._planners[key] = variant.planner(exact, plain, self._census, self._calls)
        return self._planners[key]

    def _run(self, stages: Sequence[Code], out: Any, facts_left: int, delta: Batch) -> None:
        for code in stages[:-1]:
            between = _empty(code.stage.column)
            self._tables.runnable(code).run(between, facts_left, delta)
            delta = _batch(between, code.stage.column)
        self._tables.runnable(stages[-1]).run(out, facts_left, delta)


def _deltas_of(clause: Clause, deltas: Mapping[str, Batch]) -> Sequence[Atom | None]:
    growing: list[Atom | None] = [atom for atom in clause.body if atom.predicate in deltas]
    return growing or [None]


def _empty(column: int | None) -> Any:
    # Unlike a set, a dict keeps rows in the order of their inputs, which is nearly sorted.
    return {} if column is None else defaultdict(set)


def _batch(out: Any, column: int | None) -> Batch:
    return out if column is None else Groups(out, column)


def _best_column(step: RoundStep, planners: Mapping[_Variant, Planner | None]) -> int | None:
    """The column by which a step's rows are cheapest to make as `Groups`, or None for plain rows."""
    large = [
        planner for planner in planners.values() if planner and planner.is_large and not planner.has_places
    ]
    if not large or any(variant.forked for variant in planners):
        return None
    columns = (None, *range(len(step.clauses[0].head.arguments)))
    return min(columns, key=lambda column: sum(planner.cheapest(column).cost for planner in large))
