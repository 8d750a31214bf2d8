"""A rule that takes a few members of a recursion ranks only those, and is held to ranking them all."""

import random

import pytest
from plain_way import SEEDS, held_to_the_plain_way, outcomes, thresholds
from random_logic import DOMAINS

import htmlql
from htmlql.driver import value_order
from htmlql.engines import selected_ranks
from htmlql.facts.reading.formats.json_data import from_python

CLOSURE = """p : {{A => $X, B => $Y}} :- $U : {{A => $X, B => $Y}}.
    p : {{A => $X, B => $Z}} :- $U : {{A => $X, B => $Y}}, p : {{A => $Y, B => $Z}}. """


def edges(seed):
    rng, domain = random.Random(seed), DOMAINS[seed % len(DOMAINS)]
    return {"p": from_python([{name: rng.choice(domain) for name in "AB"} for _ in range(5)])}


@pytest.mark.parametrize(
    ("rule", "is_selected"),
    [
        ("[$Y] :- p : {({A => 1, B => $Y} | {A => $Y, B => a})}", True),
        ("[$Y] :- p : {{A => 1, B => $Y}}", True),
        ("{$Y => [$X]} :- p : {{A => $X, B => $Y}}, $X != a, $X != 2, $Y + 1 < 4", True),
        ("{{X => $X, Y => $Y}} :- p : {{A => $X, B => $Y}}, $X = $Y, $X = 1, 2 = $Y", True),
        ("{{X => $X, Y => $Y}} :- p : {{A => $X, B => $Y}}, $X = b, not $U : {{A => $Y, B => b}}", True),
        ("{First => first($X)} :- $U : {{A => $Y}}, p : {{A => $X, B => $Y}}", True),
        ("[position($Y)] :- p : {{A => a, B => $Y}}", False),
        ("[{X => $X, Z => $Z}] :- p : {{A => $X, B => $Y}, {A => $Y, B => $Z}}", False),
    ],
)
def test_selected_members_keep_their_order(rule, is_selected, monkeypatch):
    monkeypatch.setattr(selected_ranks, "MEMBERS_FOR_EACH_SELECTED", 1)
    ranked = outcomes(monkeypatch, value_order, "ranked_among")
    for seed in range(SEEDS // 3):
        held_to_the_plain_way(f"{CLOSURE} out : {rule}.", edges(seed), seed)
    assert bool(ranked) == is_selected


def test_the_other_members_are_never_sorted(monkeypatch):
    page = htmlql.Page(from_python([{"A": 9 - n, "B": 8 - n} for n in range(9)]), "p")
    sorted_rows = outcomes(monkeypatch, value_order, "in_value_order")
    with thresholds(0):
        found = htmlql.query(CLOSURE + "out : [$Y] :- p : {{A => 3, B => $Y}}.", [page], engine="seminaive")
    assert (found.to_python(), sum(map(len, sorted_rows))) == ([2, 1, 0], 3)
