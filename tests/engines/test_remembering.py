"""A function whose calls are remembered is held to calling it each time."""

import random

import pytest

import htmlql
from htmlql.engines import codegen, remembering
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
    monkeypatch.setattr(codegen, "is_worth_remembering", lambda _: False)
    assert outcome("plain") == remembered
    assert not calls
