"""Actions that explain a finished run: why a row holds, and where each rule's matches run out."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from htmlql.explain.places import Place
from htmlql.explain.proofs import Derivation, ProofStep
from htmlql.facts.errors import line_and_column
from htmlql.facts.model.notation import show
from htmlql.facts.model.objects import Link, Object, text_of
from htmlql.facts.predicates.tree import Tree
from htmlql.facts.reading.html.tags import ancestors, descendants
from htmlql.output.tables import heading_of, row_objects
from htmlql.translator import syntax
from htmlql.translator.parse import parse
from htmlql.translator.syntax import Span
from htmlql.ui.workbench.desk import EXAMPLES_ADDRESS, Desk, label
from htmlql.ui.workbench.passwords import masked

_MOST_DERIVATIONS = 200
_LONGEST_VALUE = 160


def prove(
    desk: Desk, run: str, name: str, sort: str | None, row: int, cell: str | None, column: str | None = None
) -> dict[str, Any]:
    """`place` is where the clicked `cell` came from: by its `column`'s variable, or else by its text."""
    answers = desk.runs[run]
    rows = row_objects(answers.view(name, sort).value)
    answer = rows[row]
    proof = answers.explanation.prove(_node_of(answer, answers.result[name].value), name)
    derivations = proof.derivations[:_MOST_DERIVATIONS]
    places = [place for each in derivations for step in each.steps for place in step.places]
    direct = derivations[: proof.direct]
    # Equal rows of a list have the same derivations, in their own order.
    twin = rows[:row].count(answer)
    own = [place for each in direct[twin:] or direct for place in _places_of_column(each, column)]
    best = max(own or places, key=lambda place: _likeness(place.value, cell or ""), default=None)
    return {
        "derivations": masked([_derivation(each, answers.text) for each in derivations], answers.params),
        "more": len(proof.derivations) - len(derivations) + proof.more,
        "query": answers.text,
        "place": best and _place(best),
    }


def diagnose(desk: Desk, run: str) -> str:
    answers = desk.runs[run]
    return str(masked(str(answers.explanation), answers.params))


def _node_of(row: Object, value: Object) -> int:
    """The row's node in the result. `prove` would take a row that is only a text for a pattern."""
    tree = Tree()
    tree.add(value)
    rows = tree.member(0)
    if heading_of(value):
        rows = tree.member(tree.ends[rows[0] + 1])
    return next(node for node in rows if tree.objects[node] is row)


def _places_of_column(derivation: Derivation, column: str | None) -> Iterator[Place]:
    """Where the variables were bound that the rule's head puts into this column."""
    (rule,) = parse(derivation.rule.text)
    for field in syntax.walk(rule.head):
        name = isinstance(field, syntax.Pair) and syntax.text_constant(field.attribute)
        if name and column and (column == name or column.startswith(f"{name}.")):
            names = (each.name for each in syntax.variables_in(field))
            yield from (derivation.places[name] for name in names if name in derivation.places)


def _likeness(value: Object, cell: str) -> int:
    """From -1 to 3: how likely it is that the cell's text came from this value."""
    if isinstance(value, Link) and cell in (value.url, label(value.url)):
        return 3
    text = text_of(value)
    if not text or not cell:
        return 0 if text else -1
    if text == cell:
        return 3
    # A cell may be a number that was read out of the text, or several texts joined.
    return 2 if cell in text.replace(",", "") or text in cell.split("; ") else 0


def _derivation(derivation: Derivation, query: str) -> dict[str, Any]:
    rule = derivation.rule
    return {
        "number": derivation.number,
        "result": derivation.result,
        "value": _brief(derivation.value),
        "span": _span(rule, query),
        "line": line_and_column(rule.source.text, rule.start)[0],
        "steps": [_step(step, query) for step in derivation.steps],
    }


def _step(step: ProofStep, query: str) -> dict[str, Any]:
    values = [f"${name} = {_brief(value)}" for name, value in step.values.items()]
    return {
        "condition": " ".join(step.condition.text.split()),
        "span": _span(step.condition, query),
        "places": [_place(place, "no match" if step.is_negated else "") for place in step.places],
        "read": [*map(_brief, step.read), *values],
        "derivations": step.derivations,
        "more": step.more,
    }


def _place(place: Place, otherwise: str = "") -> dict[str, Any]:
    text = otherwise if place.is_whole_page else _brief(place.labelled)
    where = {"address": place.url, "label": label(place.url), "node": place.node}
    return {**where, "text": text, **_element(place)}


def _element(place: Place) -> dict[str, int]:
    """What a locator took need not be a node of the page's object, so it goes by its rank in the markup."""
    if place.node is not None or (element := place.element) is None:
        return {}
    root = [element, *ancestors(element)][-1]
    ranked = enumerate(descendants(root, seen_only=False), 1)
    return {"rank": next((rank for rank, each in ranked if each.mem_id == element.mem_id), 0)}


def _span(span: Span, query: str) -> tuple[int, int] | None:
    """None for a rule that was planned from a site map."""
    return span[1:] if span.source.text == query else None


def _brief(value: Object) -> str:
    text = show(value).replace(EXAMPLES_ADDRESS, "examples/")
    return text if len(text) <= _LONGEST_VALUE else f"{text[:_LONGEST_VALUE]}…"
