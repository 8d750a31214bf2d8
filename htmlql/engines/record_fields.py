"""Reads the fields of whole records, such as those of `people : {$P} :- $U : {$P}`, a column at a time.

Where all members have the same fields, a step need not open each with the `part_` built-ins.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from htmlql.engines.batches import Zipped
from htmlql.engines.relations import Relation, Relations, with_relation
from htmlql.facts.model.records import columns_of
from htmlql.translator.datalog import Atom, Clause, Const, RoundStep, Term, variables


def with_fields_in_columns(step: RoundStep, relations: Relations) -> tuple[RoundStep, Relations] | None:
    """A step with the same matches, and its relations. None unless the records are alike."""
    ((head, (scan, *body), rule),) = step.clauses
    member = scan.arguments[0]
    names = {
        atom.arguments[2]: str(name.value)
        for atom in _calls("part_field", [member], body)
        if isinstance(name := atom.arguments[1], Const)
    }
    values = {atom.arguments[1]: names[atom.arguments[0]] for atom in _calls("part_value", list(names), body)}
    held = {atom.arguments[1]: values[atom.arguments[0]] for atom in _calls("part_holds", list(values), body)}
    rest = [atom for atom in body if _is_a_test(atom) or atom.arguments[-1] not in (*names, *values, *held)]
    opened = {term for atom in rest for term in atom.arguments}
    places = {var for var in variables(head.arguments) if var.is_node}.difference(scan.arguments)
    if not values or not opened.isdisjoint([*names, *places]) or not places <= values.keys():
        return None
    relation = relations[scan.predicate]
    if not (fields := columns_of(list(relation.column(0)), set(names.values()))):
        return None
    columns: dict[Term, Sequence[Any]] = {
        term: list(relation.column(n)) for n, term in enumerate(scan.arguments)
    }
    columns |= {term: fields[name] for term, name in (held | values).items()}
    # A field stands at one path in every record, so the record's own place can serve for it.
    columns |= dict.fromkeys(places, range(len(relation)))
    scan = Atom(f"fields for {step.predicate}", tuple(columns), 0, "stored")
    by_columns = RoundStep("match", f"{step.predicate} by columns", (Clause(head, (scan, *rest), rule),))
    return by_columns, with_relation(relations, scan.predicate, Relation(Zipped(list(columns.values()))))


def _calls(predicate: str, subjects: Sequence[Term], body: Sequence[Atom]) -> list[Atom]:
    return [
        atom
        for atom in body
        if atom.predicate == predicate and atom.arguments[0] in subjects and not _is_a_test(atom)
    ]


def _is_a_test(atom: Atom) -> bool:
    return atom.negated or atom.inputs == len(atom.arguments)
