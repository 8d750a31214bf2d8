"""Whether a streamed query can run on parts of its input, separately, and give the same rows together."""

from __future__ import annotations

from collections.abc import Iterable

from htmlql.translator.datalog import SOURCE, Atom, Clause, Program, Stratum, reachable_atoms
from htmlql.translator.streaming.heads import has_aggregate
from htmlql.translator.streaming.plan import StreamPlan, guarded_atoms, is_of_a_text

_ENTERING = ("member", "labelled")
"""From a page's root, these lead into one of its members."""
_PLACING = ("below", "whole")


def obstacle_to_parts(program: Program, plan: StreamPlan) -> tuple[Clause, str] | None:
    """A clause that needs more than one source at a time, with what it does. None if there is none."""
    staged = [stage.stratum for stage in plan.stages]
    growing = {SOURCE}
    for stratum in (each for each in program.strata if each in staged or each in plan.closing):
        if stratum not in staged and growing.isdisjoint(_predicates(program, [stratum])):
            continue
        plans = [program.results[name] for name in stratum.results]
        growing.update(view for each in plans for view in each.views.values())
        for step in stratum.steps:
            for clause in step.clauses:
                inputs = sum(atom.predicate in growing for atom in clause.body)
                if step.kind == "read":
                    growing.update([step.predicate] if inputs else ())
                elif step.kind != "match":
                    if not is_of_a_text(step):
                        return clause, "reads other pages than its sources"
                elif inputs != 1 or any(atom.predicate in growing for atom in guarded_atoms(program, clause)):
                    return clause, "joins its sources" if inputs else "does not start from each source"
                elif any(atom.predicate == "position" for atom in reachable_atoms([clause], program.helpers)):
                    return clause, "counts positions through all the sources"
                elif any(each.kind in ("file", "copy") for each in plans):
                    return clause, "writes one file from all the sources"
                elif stratum not in staged and any(
                    has_aggregate(head) for each in plans for head in each.heads
                ):
                    return clause, "adds up all the sources"
    return None


def reads_row_by_row(program: Program, plan: StreamPlan) -> bool:
    """Whether each match lies within one member of a source, so that a data file may be read in pieces."""
    staged = [stage.stratum for stage in plan.stages]
    if plan.counts_places or SOURCE in _predicates(program, plan.closing):
        return False
    on_pages = {page.clause.head.predicate: page.clause for page in program.page_clauses}
    for clause in (clause for stratum in staged for step in stratum.steps for clause in step.clauses):
        atoms = reachable_atoms([clause], program.helpers)
        for source in (atom.arguments[0] for atom in clause.body if atom.predicate == SOURCE):
            users = [
                a for a in atoms if source in a.arguments and a.predicate != SOURCE and a.kind != "helper"
            ]
            # A piece has an address of its own, which must not show.
            if source in clause.head.arguments or any(atom.predicate not in on_pages for atom in users):
                return False
            # The other page clauses go on from a node that an earlier one found.
            openers = [atom for atom in users if _opens_page(on_pages[atom.predicate])]
            if len(openers) != 1 or openers[0] not in clause.body or openers[0].negated:
                return False
            if not _stays_in_one_member(program, on_pages[openers[0].predicate]):
                return False
    return True


def _predicates(program: Program, strata: Iterable[Stratum]) -> set[str]:
    clauses = [clause for stratum in strata for step in stratum.steps for clause in step.clauses]
    return {atom.predicate for atom in reachable_atoms(clauses, program.helpers)}


def _opens_page(clause: Clause) -> bool:
    return any(atom.predicate in ("page", "document") for atom in clause.body)


def _stays_in_one_member(program: Program, clause: Clause) -> bool:
    roots = [atom.arguments[1] for atom in clause.body if atom.predicate == "page"]
    atoms = reachable_atoms([clause], program.helpers)
    if (
        len(roots) != 1
        or roots[0] in clause.head.arguments
        or any(a.predicate == "next_member" for a in atoms)
    ):
        return False
    users = [atom for atom in clause.body if roots[0] in atom.arguments and not _only_places(program, atom)]
    return len(users) == 1 and users[0].predicate in _ENTERING and not users[0].negated


def _only_places(program: Program, atom: Atom) -> bool:
    """Whether the atom uses the page's root only to say where a match stands, not to look for more.

    So does a helper whose every clause has `~below`: it holds only where the root itself is the row, and a
    list of rows never is.
    """
    if atom.kind != "helper":
        return atom.predicate in ("page", *_PLACING)
    return all(
        any(each.predicate == "below" and each.negated for each in clause.body)
        for clause in program.helpers[atom.predicate].clauses
    )
