"""Finds the flat results whose members can be derived without their matches, and the clauses that do so.

A match carries its places, so a rule that joins has many more matches than members, and they must be sorted.
Where a result is read only by recursions, negations, sums and other such results, its order can wait until
someone asks to see it. Elsewhere, nested loops over rows that are in order often find the members in order.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from types import NoneType

from htmlql.engines.plans import is_scan
from htmlql.engines.relations import Relations
from htmlql.facts.model.objects import Number
from htmlql.facts.predicates.builtins import mode_of
from htmlql.facts.regrouping.dependence import flat_members
from htmlql.facts.regrouping.templates import Column
from htmlql.facts.tuples import NamedTuple
from htmlql.translator.datalog import (
    Atom,
    Clause,
    Const,
    Head,
    Program,
    ResultPlan,
    RoundStep,
    Stratum,
    Term,
    reachable_atoms,
    variables,
)

MANY_FACTS = 500
"""A run that has derived fewer facts gains nothing from skipping the order."""
_PLAIN = {str, Number, NoneType, int}


class Shortcut(NamedTuple):
    members: RoundStep
    reads: list[RoundStep]
    """The stratum's read steps, without the columns of places that only gave the order."""
    inputs: list[tuple[str, int]]
    """The columns from which it takes values."""
    places: Sequence[tuple[str, int]] = ()
    """For members `in order`: the columns by which the relations must be sorted already."""

    def suits(self, relations: Relations) -> bool:
        """Whether all inputs are plain texts and numbers.

        Of two equal values that differ in a mark, such as being crossed out, only the order tells which
        one a set keeps.
        """
        are_plain = all(relations[name].types_in(column) <= _PLAIN for name, column in self.inputs)
        return are_plain and all(relations[name].rises_in(column) for name, column in self.places)


def members_predicate(plan: ResultPlan) -> str:
    return plan.views.get("members") or f"members of {plan.name}"


def unnested_predicate(plan: ResultPlan) -> str:
    return plan.views.get("unnested") or f"unnested {plan.name}"


def fetching(stratum: Stratum) -> list[RoundStep]:
    return [step for step in stratum.steps if step.kind not in ("read", "match")]


def shortcuts(program: Program) -> dict[str, Shortcut]:
    found = {}
    without_rank = {
        plan.views["in_order"]: members_predicate(plan)
        for plan in program.results.values()
        if "in_order" in plan.views
    }
    without_rank |= {
        plan.views["unnested_in_order"]: unnested_predicate(plan)
        for plan in program.results.values()
        if "unnested_in_order" in plan.views
    }
    needed: set[str] = set()
    for stratum in reversed(program.strata):
        plan, steps = program.results[stratum.results[0]], list(stratum.steps)
        ordered = ("in_order", "unnested_in_order", "members") if plan.nesting else ("in_order",)
        is_seen = plan.name == program.shown or "whole" in plan.views
        is_seen |= any(name in needed for view, name in plan.views.items() if view in ordered)
        if plan.views and not is_seen and (shortcut := _shortcut(program, stratum, without_rank)):
            found[plan.name] = shortcut
            steps += [*shortcut.reads, shortcut.members]
            needed.add(shortcut.members.predicate)
            needed.update(step.predicate for step in fetching(stratum))
        else:
            needed.update(step.predicate for step in steps)
            if shortcut := _in_order(program, stratum, without_rank):
                found[plan.name] = shortcut
        for step in reversed(steps):
            if step.predicate in needed:
                needed.update(atom.predicate for atom in reachable_atoms(step.clauses, program.helpers))
    return found


def _shortcut(program: Program, stratum: Stratum, without_rank: dict[str, str]) -> Shortcut | None:
    if stratum.is_recursive or (fetching(stratum) and any(step.kind == "read" for step in stratum.steps)):
        return None
    plan = program.results[stratum.results[0]]
    steps = {step.predicate: step for step in stratum.steps}
    reads: list[RoundStep] = []

    def lightened(predicate: str, head: tuple[Term, ...], clause: Clause) -> Clause:
        used = _used(head, clause.body)
        body = []
        for atom in clause.body:
            kept = tuple(
                term for term in atom.arguments if term in used or not getattr(term, "is_node", False)
            )
            if atom.predicate in without_rank and not any(var.is_node for var in variables(kept)):
                atom = atom._replace(predicate=without_rank[atom.predicate], arguments=kept)
            elif atom.predicate in steps and kept != atom.arguments:
                name = f"{atom.predicate} {len(reads)}"
                (read,) = steps[atom.predicate].clauses
                columns = tuple(read.head.arguments[atom.arguments.index(term)] for term in kept)
                reads.append(RoundStep("read", name, (lightened(name, columns, read),)))
                atom = atom._replace(predicate=name, arguments=kept)
            body.append(atom)
        return Clause(Atom(predicate, head, 0, "stored"), tuple(body), clause.rule)

    clauses, derived = [], f"rows of {plan.name}" if plan.nesting else members_predicate(plan)
    for head in plan.heads:
        if (members := flat_members(head.template, plan.layout)) is None:
            return None
        for clause in steps[head.predicate].clauses:
            for leaves in members:
                cells = clause.head.arguments
                terms = (
                    cells[leaf.number] if isinstance(leaf, Column) else Const(leaf.value) for leaf in leaves
                )
                clauses.append(lightened(derived, tuple(terms), clause))
    step = RoundStep("match", derived, tuple(clauses))
    return Shortcut(step, reads, sorted(set(_inputs(clauses, program)))) if clauses else None


def _in_order(program: Program, stratum: Stratum, ranked: Collection[str]) -> Shortcut | None:
    if any(step.kind == "read" for step in stratum.steps) or not (
        shortcut := _shortcut(program, stratum, {})
    ):
        return None
    plan, steps = program.results[stratum.results[0]], {step.predicate: step for step in stratum.steps}
    matching = [(head, clause) for head in plan.heads for clause in steps[head.predicate].clauses]
    if not len(plan.heads) == len(matching) == len(shortcut.members.clauses):
        return None
    clauses, columns = [], []
    for (head, matches), clause in zip(matching, shortcut.members.clauses, strict=True):
        if not (loops := _loops_in_order(head, matches)):
            return None
        # The doubts about an answer look at its matches anyway, unless it joins results or filters one.
        is_output = plan.name == program.shown or not plan.views or plan.kind == "file"
        values = {var for var in variables(loops[0][0].arguments) if not var.is_node}
        is_projection = len(loops) == 1 and not values <= {*clause.head.arguments}
        if is_output and (is_projection or not all(atom.predicate in ranked for atom, _ in loops)):
            return None
        cells = (*clause.head.arguments, *(place for _, place in loops))
        clauses.append(clause._replace(head=clause.head._replace(arguments=cells)))
        columns += [(atom.predicate, atom.arguments.index(place)) for atom, place in loops]
    step = RoundStep("in order", shortcut.members.predicate, tuple(clauses))
    return shortcut._replace(members=step, places=columns)


def _loops_in_order(head: Head, clause: Clause) -> list[tuple[Atom, Term]]:
    """Each relation with the first of its places, if they stand in the body as their places do in the head's
    order, and all else in it is a test or a function. Otherwise empty."""
    order = [clause.head.arguments[column] for column in head.order]
    scanned = {term for atom in filter(is_scan, clause.body) for term in atom.arguments}
    loops, places, bound = [], [], set[Term]()
    for index, atom in enumerate(clause.body):
        new = set(variables(atom.arguments)) - bound
        if is_scan(atom) and (own := [place for place in order if place in atom.arguments]):
            loops.append((atom, own[0]))
            places += own
        elif is_scan(atom):
            if any(not new.isdisjoint(later.arguments) for later in (clause.head, *clause.body[index + 1 :])):
                return []
        elif atom.predicate == "equal":
            # An index is searched twice for a link or a line, which a function might give.
            if not all(
                type(t.value) in _PLAIN if isinstance(t, Const) else t in scanned for t in atom.arguments
            ):
                return []
        elif atom.inputs < len(atom.arguments) and (
            atom.kind == "helper" or mode_of(atom.predicate, len(atom.arguments))[0] in ("many", "rows")
        ):
            return []
        bound |= new if atom.inputs < len(atom.arguments) or is_scan(atom) else set()
    return loops if places == order else []


def _used(head: Sequence[Term], body: Sequence[Atom]) -> set[Term]:
    uses = Counter(var for atom in body for var in variables(atom.arguments))
    return {*head, *(var for var, count in uses.items() if count > 1)}


def _inputs(clauses: Sequence[Clause], program: Program) -> Iterator[tuple[str, int]]:
    for clause in clauses:
        used = _used(clause.head.arguments, clause.body)
        for atom in reachable_atoms([clause], program.helpers):
            for column, term in enumerate(atom.arguments if atom.kind == "stored" else ()):
                if term in used or atom not in clause.body:
                    yield atom.predicate, column
