"""Which strata a streamed result needs, and which of their relations grow while it runs."""

from __future__ import annotations

from collections.abc import Collection, Iterable

from htmlql.facts.errors import QueryError
from htmlql.facts.tuples import NamedTuple
from htmlql.translator.datalog import (
    SOURCE,
    Atom,
    Clause,
    Const,
    Head,
    Program,
    RoundStep,
    Stratum,
    reachable_atoms,
)
from htmlql.translator.streaming.heads import (
    check_heads,
    has_one_attribute,
    is_grouped,
    refusal,
    without_heading,
)


class StagePlan(NamedTuple):
    """A stratum that takes its inputs a few rows at a time."""

    stratum: Stratum
    inputs: tuple[str, ...]
    """The relations that grow: the sources, and the views of other stages' results or of its own."""
    heads: dict[str, tuple[Head, ...]]
    is_linear: bool
    """No rule joins two inputs, so a row can be forgotten once it has been matched."""
    is_monotone: bool
    """A match that holds while some wanted pages are still on their way is final."""

    @property
    def fetches(self) -> bool:
        return bool(demands_of([self.stratum]))


class StreamPlan(NamedTuple):
    shown: str
    settled: tuple[Stratum, ...]
    """These read only constants and quoted pages, and are evaluated whole before the stages start."""
    stages: tuple[StagePlan, ...]
    closing: tuple[Stratum, ...]
    """What checks and quoted heads need. These are evaluated whole after the last row."""
    has_heading: bool
    """The rows stand under one name, as in `{Answer => {...}}`, which the heads of its stage leave out."""
    counts_places: bool
    """Some rule calls `position()`."""
    attributes_are_data: bool
    """Rows such as `Britain => 2` do not all have one attribute."""


def plan_stream(program: Program, shown: str, at_the_end: Iterable[str] = ()) -> StreamPlan:
    """Raises `QueryError` at the part that needs the whole run."""
    plan = program.results[shown]
    if plan.kind != "result":
        raise refusal(plan.heads[0].rule, shown, "a quoted head is written as one whole file")
    needed = strata_for(program, [shown])
    rows_heads = None if needed[-1].is_recursive else without_heading(plan.heads)
    growing, settled, stages = {SOURCE}, [], []
    for stratum in needed:
        reads = {atom.predicate for atom in _atoms(program, stratum.steps)}
        if reads & growing or shown in stratum.results or not all(map(_is_quoted, demands_of([stratum]))):
            heads = {name: program.results[name].heads for name in stratum.results}
            own = {view for name in heads for view in program.results[name].views.values()}
            inputs = tuple(sorted(reads & (growing | own)))
            heads |= {shown: rows_heads} if rows_heads and shown in heads else {}
            stages.append(_stage(program, stratum, inputs, heads))
            growing |= own
        else:
            settled.append(stratum)
    counts_places = _check_positions(program, needed, stages)
    closing = strata_for(program, at_the_end)
    are_data = not has_one_attribute(rows_heads or plan.heads)
    return StreamPlan(
        shown, tuple(settled), tuple(stages), closing, bool(rows_heads), counts_places, are_data
    )


def strata_for(program: Program, results: Iterable[str]) -> tuple[Stratum, ...]:
    """In order, those of these results and of all that they read."""
    wanted, found = set(results), []
    owners = _owners(program)
    for stratum in reversed(program.strata):
        if wanted.intersection(stratum.results):
            found.append(stratum)
            wanted.update(
                owners[a.predicate] for a in _atoms(program, stratum.steps) if a.predicate in owners
            )
    return tuple(reversed(found))


def demands_of(strata: Iterable[Stratum]) -> list[RoundStep]:
    return [step for stratum in strata for step in stratum.steps if step.kind not in ("read", "match")]


def is_of_a_text(demand: RoundStep) -> bool:
    """Whether it wants what `json()` or `html()` reads as a page, which needs no fetching."""
    return all(
        any(
            atom.predicate == "text_page" and atom.arguments[-1:] == clause.head.arguments
            for atom in clause.body
        )
        for clause in demand.clauses
    )


def reads_sources(program: Program, strata: Iterable[Stratum]) -> bool:
    return any(atom.predicate == SOURCE for stratum in strata for atom in _atoms(program, stratum.steps))


def _owners(program: Program) -> dict[str, str]:
    return {view: name for name, plan in program.results.items() for view in plan.views.values()}


def _atoms(program: Program, steps: Iterable[RoundStep]) -> list[Atom]:
    return reachable_atoms([clause for step in steps for clause in step.clauses], program.helpers)


def _is_quoted(demand: RoundStep) -> bool:
    bodies = [clause.body for clause in demand.clauses]
    return demand.kind == "page" and all(
        len(body) == 1 and isinstance(body[0].arguments[0], Const) for body in bodies
    )


def guarded_atoms(program: Program, clause: Clause) -> list[Atom]:
    """The atoms under a `not`, a `?` or an alternative."""
    guards = tuple(atom for atom in clause.body if atom.negated or atom.kind == "helper")
    return reachable_atoms([clause._replace(body=guards)], program.helpers)


def _stage(
    program: Program, stratum: Stratum, inputs: tuple[str, ...], heads: dict[str, tuple[Head, ...]]
) -> StagePlan:
    owners = _owners(program)
    origins = {name: owners.get(name, SOURCE) for name in inputs}
    wholes = {plan.views["whole"] for plan in program.results.values() if "whole" in plan.views}
    is_linear = is_monotone = True
    for step in stratum.steps:
        for clause in step.clauses:
            guarded = guarded_atoms(program, clause)
            if late := [origins[atom.predicate] for atom in guarded if atom.predicate in origins]:
                raise _unfinished(clause, stratum, "a `not` or `?` needs", late[0])
            read = [atom.predicate for atom in clause.body if atom.predicate in origins]
            if whole := wholes.intersection(read):
                raise _unfinished(clause, stratum, "its pattern matches", origins[min(whole)])
            if read and step.kind == "read":
                origins[step.predicate] = origins[read[0]]
            is_linear &= len(read) < 2
            is_monotone &= not any(_is_answered_later(program, atom) for atom in guarded)
    for name, own in heads.items():
        check_heads(program, stratum, name, own, origins.keys(), inputs)
        is_monotone &= not any(map(is_grouped, own))
    return StagePlan(stratum, inputs, heads, is_linear, is_monotone)


def _is_answered_later(program: Program, atom: Atom) -> bool:
    """Whether it waits for a fetch. A page clause does not, since all of one page's rows arrive together."""
    if atom.kind != "stored":
        return atom.predicate in ("address", "text_page")
    return all(page.clause.head.predicate != atom.predicate for page in program.page_clauses) and all(
        atom.predicate not in plan.views.values() for plan in program.results.values()
    )


def _unfinished(clause: Clause, stratum: Stratum, subject: str, origin: str) -> QueryError:
    needs = "all of the sources" if origin == SOURCE else f"all of `{origin}`"
    return refusal(clause.rule, stratum.results[0], f"{subject} {needs}, which takes the whole run")


def _check_positions(program: Program, needed: Collection[Stratum], stages: Iterable[StagePlan]) -> bool:
    """A position counts the places on all earlier pages, which a stream knows only among its sources."""
    counting = [
        (stratum, clause)
        for stratum in needed
        for step in stratum.steps
        for clause in step.clauses
        if any(atom.predicate == "position" for atom in reachable_atoms([clause], program.helpers))
    ]
    reading_results = [stage.stratum for stage in stages if set(stage.inputs) - {SOURCE}]
    for stratum, clause in counting:
        if demands_of(needed) or stratum in reading_results:
            reason = "position() counts through the whole run, except on the sources themselves"
            raise refusal(clause.rule, stratum.results[0], reason, "to keep repeats, write the head as […]")
    return bool(counting)
