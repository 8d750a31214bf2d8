"""A recursion with a grouped head offers each round in groups, and is held to offering each match alone."""

import random

import pytest
from plain_way import SEEDS, held_to_the_plain_way, outcomes, thresholds
from random_logic import DOMAINS

import htmlql
from htmlql.driver.grouped_rounds import GroupedRounds
from htmlql.facts.reading.formats.json_data import from_python

EDGE = "$U : {{A => $X, B => $Y}}"
CLOSURE = "p : {$X => {$Y}} :- EDGE. p : {$X => {$Z}} :- EDGE, p : {$Y => {$Z}}."
IN_GROUPS = [
    CLOSURE,
    CLOSURE + " p : {$X => {$X}} :- EDGE. p : {a => {b}}. p : {$Z => {$X}} :- p : {$X => {$Y}, $Y => {$Z}}.",
    CLOSURE + " p : {$X => {number($Y)}} :- p : {$X => *$}, p : {$X => {$Y}}. q : [$L] :- p : {$X => $L}.",
    """p : {{To => {$Y}, From => $X}} :- q : {$X => {$Y}}. q : {$X => {$Y}} :- EDGE.
       q : {$X => {$Z}} :- EDGE, p : {{From => $Y, To => {$Z}}}. r : [$R] :- p : {$R}.""",
    """p : {$X => {{To => $Y, By => $X}}} :- EDGE.
       p : {$X => {{To => $Z, By => $Y}}} :- EDGE, p : {$Y => {{To => $Z, By => $}}}.""",
    """p : {$X => $Y => {$X}} :- EDGE. q : {$Y => {$Z}} :- EDGE, p : {$X => $Y => {$Z}}.
       p : {$X => $Y => {$Z}} :- EDGE, q : {$X => {$Z}}.""",
    CLOSURE + " p : {$Y => {$Z}} :- p : {$X => {$Y, $Z}}.",
    """p : {{To => {$Y}, From => $X}} :- EDGE.
       p : {{To => {$Z}, From => $X}} :- p : {{From => $X, To => {$Y}}, {From => $Y, To => {$Z}}}.""",
]
ALONE = [
    CLOSURE + " p : {$X => $Y} :- EDGE.",
    "p : {$X => {$Y => {$X}}} :- EDGE. p : {$Z => {$X => {$Y}}} :- p : {$X => {$Y => {$Z}}}.",
]


def edges(seed):
    rng, domain = random.Random(seed), DOMAINS[seed % len(DOMAINS)]
    return {"p": from_python([{name: rng.choice(domain) for name in "AB"} for _ in range(7)])}


@pytest.mark.parametrize("rules", IN_GROUPS + ALONE)
def test_groups_give_the_answer_of_single_matches(rules, monkeypatch):
    offered = outcomes(monkeypatch, GroupedRounds, "members")
    for seed in range(SEEDS // 3):
        held_to_the_plain_way(rules.replace("EDGE", EDGE), edges(seed), seed)
    assert bool(offered) == (rules in IN_GROUPS)


def test_a_closure_in_groups_is_not_taken_for_a_chain_of_pages(tmp_path):
    (tmp_path / "e.csv").write_text("From,Target\n" + "".join(f"a{n},a{n + 1}\n" for n in range(2)))
    (tmp_path / "f.csv").write_text("From,Target\n" + "".join(f"a2,b{n}\n" for n in range(9)))
    text = """p : {$X => {$Y}} :- E : {{From => $X, Target => $Y}}.
        p : {$X => {$Z}} :- p : {$X => {$Y}}, F : {{From => $Y, Target => $Z}}.
        p : {$X => {$Z}} :- p : {$X => {$Y}}, F : {{From => $Y, Targets => $Z}}."""
    for name in "EF":
        text = text.replace(f"{name} :", f'"{(tmp_path / name.lower()).as_posix()}.csv" :')
    assert not held_to_the_plain_way(text, {}, 0)[1]


@pytest.mark.parametrize("engine", ["seminaive", "pydatalog"])
def test_each_group_has_its_members_by_round_and_then_by_value(engine):
    page = htmlql.Page(from_python([{"A": a, "B": b} for a, b in ["cd", "cb", "ba", "dc"]]), "p")
    with thresholds(0):
        found = htmlql.query(CLOSURE.replace("EDGE", EDGE), [page], engine=engine).to_python()
    assert list(found.items()) == [("b", ["a"]), ("c", list("bdac")), ("d", list("cbda"))]
