"""Answers page clauses such as `{{Region => $R, Amount => $A}}` from the columns of a data file.

This spares numbering the file's nodes and visiting each. Tests check that both ways give the same answer.
Where no record has another inside it, `*{Region => $R, Amount => $A}` finds the same rows.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from itertools import compress, repeat
from operator import eq, is_not, ne
from typing import Any

from htmlql.engines.batches import Zipped
from htmlql.facts.model import records
from htmlql.facts.model.equality import equal
from htmlql.facts.model.objects import List, labels_of
from htmlql.facts.reading.columns import ABSENT, Columns
from htmlql.facts.regrouping.templates import Row
from htmlql.facts.tuples import NamedTuple
from htmlql.translator.datalog import Atom, Clause, Const, Helper, Term


class _Spot(NamedTuple):
    """What a variable of the clause stands for."""

    kind: str
    """`url`, `root`, `record`, `field`, its `value` node, what that `holds`, or its `side` or `text`."""
    field: str = ""


_STEPS = {
    ("member", "root"): "record",
    ("field", "record"): "field",
    ("value", "field"): "value",
    ("holds", "value"): "holds",
    ("side", "value"): "side",
    ("label", "side"): "text",
    ("inside", "root"): "record",
    ("labelled", "root"): "field",
    ("member_of", "field"): "record",
}
_TESTS = (("label", "side"), ("equal", "text"))
_SEARCHES = ("inside", "labelled")


class _Label(NamedTuple):
    """A text or number that a field's value must match, or under `not`, must not."""

    field: str
    constant: Any
    is_negated: bool = False

    def passes(self, column: Sequence[Any]) -> Iterable[bool]:
        if type(self.constant) is str and records.types_of(column) == {str}:
            return map(ne if self.is_negated else eq, column, repeat(self.constant))
        return records.map_distinct(self._passes, column)

    def _passes(self, value: Any) -> bool:
        return any(equal(text, self.constant) for text in labels_of(value)) != self.is_negated


class RecordClause(NamedTuple):
    predicate: str
    head: list[_Spot]
    fields: list[str]
    """All that it reads."""
    required: list[str]
    labels: list[_Label]
    is_starred: bool
    """It searches at any depth, so the columns answer it only if the records are flat."""

    def rows(self, columns: Columns, url: str, first_place: int) -> Sequence[Row] | None:
        """None if a label is asked of a list, which its members could answer."""
        types = {field: records.types_of(columns[field]) for field in self.fields}
        if any(issubclass(kind, List) for label in self.labels for kind in types[label.field]):
            return None
        rows = Zipped([self._cells(spot, columns, url, first_place) for spot in self.head])
        lacking = [field for field in self.required if type(ABSENT) in types[field]]
        tests: list[Iterable[bool]] = [map(is_not, columns[field], repeat(ABSENT)) for field in lacking]
        tests += [label.passes(columns[label.field]) for label in self.labels]
        kept = compress(rows, map(all, zip(*tests, strict=True))) if tests else rows
        if all(spot.kind != "value" for spot in self.head):
            return list(dict.fromkeys(kept))  # Without a place in them, rows can repeat.
        return rows if not tests and len(rows) > records.FEW_VALUES else list(kept)

    def _cells(self, spot: _Spot, columns: Columns, url: str, first_place: int) -> Sequence[Any]:
        size, step = max(map(len, columns.values())), len(columns) + 1
        if spot.kind in ("url", "root"):
            return [url if spot.kind == "url" else first_place] * size
        if spot.kind == "holds":
            return columns[spot.field]
        start = first_place + 1 + (list(columns).index(spot.field) + 1 if spot.field else 0)
        return range(start, start + size * step, step)


def places_in(columns: Columns) -> int:
    """One for the file, and one for each record and each of its fields."""
    return 1 + (len(columns) + 1) * max(map(len, columns.values()))


def record_clauses(clauses: Sequence[Clause], helpers: Mapping[str, Helper]) -> list[RecordClause]:
    """Empty unless all of them only take fields from each record."""
    found = list(filter(None, (_as_record_clause(clause, helpers) for clause in clauses)))
    return found if len(found) == len(clauses) else []


def _holds_below(atom: Atom, helpers: Mapping[str, Helper]) -> bool:
    """Whether this test of a list and a node passes whenever the node is not that list itself."""
    if atom.kind != "helper" or not atom.negated:
        return atom.predicate == "below" and not atom.negated
    return all(
        any(test.predicate == "below" and test.negated and test.arguments == head.arguments for test in body)
        for head, body, _ in helpers[atom.predicate].clauses
    )


def _labels_in(
    body: Sequence[Atom], spots: dict[Term, _Spot], helpers: Mapping[str, Helper]
) -> list[_Label] | None:
    """Adds what each variable stands for to `spots`. None if an atom does more than read or test a field."""
    labels, refused = [], []
    for atom in body:
        given = [spots.get(term) for term in atom.arguments]
        if given == [_Spot("root"), _Spot("record")] and _holds_below(atom, helpers):
            continue
        if given == [_Spot("record")] and (label := _refused_label(atom, helpers)):
            refused.append(label)
            continue
        if atom.kind != "builtin" or atom.negated or not (spot := given[0]):
            return None
        made, step = atom.arguments[-1], (atom.predicate, spot.kind)
        constant = next((term.value for term in atom.arguments if isinstance(term, Const)), None)
        if step in _TESTS and constant is not None:
            labels.append(_Label(spot.field, constant))
        elif (kind := _STEPS.get(step)) and made not in spots:
            field = spot.field if constant is None else str(constant)
            spots[made] = _Spot(kind, "" if kind == "record" else field)
        else:
            return None
    sides = sum(spot.kind == "side" for spot in spots.values())
    return [*labels, *refused] if sides == len(labels) else None


def _refused_label(atom: Atom, helpers: Mapping[str, Helper]) -> _Label | None:
    """Of a test of a record such as `not Sex => m`."""
    if atom.kind != "helper" or not atom.negated:
        return None
    ((head, body, _),) = helpers[atom.predicate].clauses
    spots = {head.arguments[0]: _Spot("record")}
    labels = _labels_in(body, spots, helpers) or []
    is_of_one_field = [spot.kind for spot in spots.values()].count("field") == len(labels) == 1
    return labels[0]._replace(is_negated=True) if is_of_one_field else None


def _as_record_clause(clause: Clause, helpers: Mapping[str, Helper]) -> RecordClause | None:
    start, *body = clause.body
    if start.predicate != "page":
        return None
    spots: dict[Term, _Spot] = dict(zip(start.arguments, (_Spot("url"), _Spot("root")), strict=True))
    if (labels := _labels_in(body, spots, helpers)) is None:
        return None
    kinds = [spot.kind for spot in spots.values()]
    head = [spots[term] for term in clause.head.arguments]
    starts = [atom.predicate for atom in body if (atom.predicate, "root") in _STEPS]
    is_of_one_record = len(starts) == 1 and kinds.count("record") <= 1
    shown = {spot.kind for spot in head}
    if not is_of_one_record or "holds" not in shown or shown & {"side", "text"}:
        return None
    is_starred = starts[0] in _SEARCHES
    # A search also takes a cell's text for a field without a value, and a field for a record of one.
    if is_starred and (kinds.count("field") != kinds.count("value") or _Spot("record") in head):
        return None
    required = [spot.field for spot in spots.values() if spot.kind == "field"]
    fields = [*required, *(label.field for label in labels)]
    return RecordClause(clause.head.predicate, head, fields, required, labels, is_starred)
