"""Ranks only those members of a recursion that a step's matches use.

Ranking a closure sorts all of it, though a rule may take a few rows. So the step's joins first run without
ranks, to find the members that take part. Their ranks among themselves give the same order.
"""

from __future__ import annotations

from collections.abc import Callable

from htmlql.engines.batches import Batch
from htmlql.engines.relations import RankedRelation, Relation, Relations, with_relation
from htmlql.facts.limits import TooManyFacts
from htmlql.translator.datalog import Atom, Clause, Program, RoundStep, reachable_atoms

MEMBERS_FOR_EACH_SELECTED = 4
"""If a step uses a larger share of them, or joins them with as many rows, it is quicker to sort them all."""


def with_selected_ranks(
    step: RoundStep,
    ranked: Atom,
    program: Program,
    relations: Relations,
    derive: Callable[[RoundStep, Relations, int], Batch],
) -> Relations | None:
    """The relations, with only those rows of `ranked` that the step uses. None if that gains nothing.

    `derive` evaluates a step over other relations, up to a number of rows.
    """
    relation, atoms = relations[ranked.predicate], reachable_atoms(step.clauses, program.helpers)
    assert isinstance(relation, RankedRelation)
    most = len(relation) // MEMBERS_FOR_EACH_SELECTED
    others = [atom for atom in atoms if atom is not ranked and not atom.in_head]
    # A position is a rank among all members, and another step of the rule may ask for it.
    counts_ranks = any(atom.predicate == "position" for clause in program.clauses() for atom in clause.body)
    if len(step.clauses) > 1 or not others or counts_ranks:
        return None
    stored = {atom.predicate for atom in others if atom.kind == "stored"}
    if ranked.predicate in stored or any(len(relations[name]) > most for name in stored):
        return None
    unranked = ranked._replace(predicate=f"{ranked.predicate} unranked", arguments=ranked.arguments[:-1])
    head = Atom(f"{ranked.predicate} for {step.predicate}", unranked.arguments, 0, "stored")
    _, body, rule = step.clauses[0]
    selecting = Clause(
        head, tuple(unranked if each is ranked else each for each in body if not each.in_head), rule
    )
    try:
        members = with_relation(relations, unranked.predicate, relation.members)
        rows = derive(RoundStep("match", head.predicate, (selecting,)), members, most)
    except TooManyFacts:
        return None
    return (
        with_relation(relations, ranked.predicate, Relation(relation.ranked(rows)))
        if len(rows) <= most
        else None
    )
