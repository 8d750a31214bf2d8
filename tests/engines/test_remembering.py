"""A function whose calls are remembered is held to calling it each time."""

import random

import pytest

import htmlql
from htmlql.engines import builtin_calls, remembering, seminaive
from htmlql.facts.reading.formats.json_data import from_python

VALUES = [1, 1.0, 2, "1", "2.50", "x", "X", "x" * 300, "X" * 300, ["x", 1], None]
PAIRS = "f : {{A => $A}} :- $U : {$A}. out : [{$A, $B, VALUE}] :- f : {{A => $A}}, f : {{A => $B}}."


@pytest.mark.parametrize("value", ["$A + $B", "number($A) * 2 - number($B)", "upper(lower($A))"])
@pytest.mark.parametrize("room", [3, 1000])
def test_remembered_calls_give_the_same_values_and_warnings(value, room, monkeypatch):
    """With little room, calls are forgotten often, and their arguments' identities may be used again."""
    page = htmlql.Page(from_python(random.Random(room).sample(VALUES, len(VALUES))), "p")

    def outcome(comment):
        # The comment makes it another query, whose code is generated anew.
        text = f"{PAIRS.replace('VALUE', value)} # {comment} {room}"
        result = htmlql.query(text, [page], engine="seminaive")
        return str(result.value), [(each.code, each.message) for each in result.diagnostics]

    calls, call = [], remembering.Remembering.compute
    monkeypatch.setattr(remembering, "_ROOM", room)
    monkeypatch.setattr(remembering.Remembering, "compute", lambda *given: calls.append(1) or call(*given))
    remembered = outcome("remembered")
    assert calls
    calls.clear()
    monkeypatch.setattr(builtin_calls, "is_worth_remembering", lambda _: False)
    assert outcome("plain") == remembered
    assert not calls


@pytest.mark.parametrize("value", ["$A + $B", "($A - 1) * $B", "2 / $A"])
@pytest.mark.parametrize("room", [3, 1000])
def test_arithmetic_in_a_table_gives_the_same_values_and_warnings(value, room, monkeypatch):
    page = htmlql.Page(from_python([1, 1.0, 0, "1", "01", "2.50", "x", None]), "p")
    query = htmlql.compile(PAIRS.replace("VALUE", value), engine="seminaive")
    plain = query.run(page)
    lines, missing = [], remembering.Computations.__missing__
    monkeypatch.setattr(seminaive, "WORTH_PLANNING", 0)
    monkeypatch.setattr(remembering, "_ROOM_BY_VALUE", room)
    monkeypatch.setattr(remembering.Computations, "__missing__", lambda *a: lines.append(1) or missing(*a))
    tabled = query.run(page)
    assert (tabled.value, tabled.warnings) == (plain.value, plain.warnings)
    assert lines
