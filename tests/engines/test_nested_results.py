"""A result with a grouped head is read as flat rows, which is held to opening each of its members."""

import random

import pytest
from plain_way import held_to_the_plain_way, outcomes, thresholds
from random_logic import DOMAINS

import htmlql
from htmlql.engines import exact_joins
from htmlql.facts.reading.formats.json_data import from_python
from htmlql.translator.streaming.plan import plan_stream
from htmlql.translator.translate import translate

EDGE = "$U : {{A => $X, B => $Y}}"
CLOSURE = "p : {$X => {$Y}} :- EDGE. p : {$X => {$Z}} :- EDGE, p : {$Y => {$Z}}."
RECORDS = """p : {{To => {$Y}, From => $X}} :- EDGE.
    p : {{To => {$Z}, From => $X}} :- p : {{From => $X, To => {$Y}}, {From => $Y, To => {$Z}}}."""
SETS = "p : {$X => {$Y}} :- EDGE. "
IN_ROWS = [
    SETS + "q : [{Y => $Y, Z => $Z}] :- p : {$ => {$Y, $Z}}, not p : {a => {$Y, $Z}}.",
    SETS + "p : {$Y => {$X}} :- EDGE. q : {$X => count($Y)} :- p : {$X => {$Y}}.",
    SETS + "q : [$X => $Y] :- p : {$X => {$}, $Y => {$Z}}, not p : {$X => {$Y}}.",
    SETS + "q : {$X => sum($X)} :- p : {$X => {$Y}}.",
    SETS + "q : {$X => $Z} :- p : {$X => {$X, $Z}}. r : {N => count($X)} :- q : {$X => $}, p : {$X => $L}.",
    """e : {$X => $Y} :- EDGE. p : {{To => {$Y}, From => $X}} :- e : {$Z => $X, $Z => $Y}.
       q : [{X => $X, Z => $Z}] :- p : {{From => $X, To => {$Y, $Z}}}, $Y != $Z.""",
    CLOSURE + " q : {{X => $X, N => count($Y)}} :- p : {$X => {$Y}}.",
    CLOSURE + " q : {$Y => count($Y)} :- p : {$X => {$Y}}.",
    CLOSURE + " q : {{Y => $Y, N => count($X), Least => min($X)}} :- p : {$X => {$Y}}.",
    SETS + "q : {$Y => sum($X)} :- p : {$X => {$Y}}.",
    CLOSURE + " p : {$X => {$X}} :- EDGE. p : {a => {b}}. p : {$Z => {$X}} :- p : {$X => {$Y}, $Y => {$Z}}.",
    CLOSURE + " p : {$X => {number($Y)}} :- p : {$X => {$Y}}. p : {c => {$X}} :- p : {$X => $}.",
    CLOSURE + " q : {$Y => count($X)} :- p : {$X => {$Y}}, not p : {$Y => {$X}}.",
    CLOSURE + " q : {Xs => [$X], Ys => [$Y]} :- p : {$X => {$Y}}.",
    CLOSURE + " q : {Sum => sum($X)} :- p : {$X => {$Y}}.",
    CLOSURE + " q : {{X => $X}} :- p : {$X => {$Y}, $Y => {1}}. r : {N => count($X)} :- q : {{X => $X}}.",
    CLOSURE + " q : [{X => $X, Z => $Z, L => $L}] :- EDGE, p : {?$Y => {$Z}, $X => $L}.",
    """p : {$X => $Y => {$X}} :- EDGE. q : {$Y => {$Z}} :- EDGE, p : {$X => $Y => {$Z}}.
       p : {$X => $Y => {$Z}} :- EDGE, q : {$X => {$Z}}. r : [$Z] :- p : {$X => $X => {$Z}, $X => $Pair}.""",
    RECORDS + " q : {{X => $X, Y => $Y}} :- p : {{From => $X, To => {$Y}}}.",
    """p : {{To => {$Y}, From => $X}} :- q : {$X => {$Y}}. q : {$X => {$Y}} :- EDGE.
       q : {$X => {$Z}} :- EDGE, p : {{From => $Y, To => {$Z}}}. r : [$R] :- p : {$R}.""",
    """p : {$X => {{To => $Y, By => $X}}} :- EDGE.
       p : {$X => {{To => $Z, By => $Y}}} :- EDGE, p : {$Y => {{To => $Z}}}.
       q : [$Y] :- p : {$ => {{By => $Y}}}.""",
    """p : {$X => {$Y => $X}} :- EDGE. p : {$Z => {$X => $Y}} :- p : {$X => {$Y => $Z}}.
       q : {N => count($X)} :- p : {$X => {$Y => $}}.""",
]
WHOLE = [
    CLOSURE + " p : {$X => $Y} :- EDGE.",
    "p : {$U => {$Y}} :- EDGE. q : {$Y} :- p : {$ => {$Y}}.",
    SETS + "q : {$X => $L} :- p : {$X => $L}.",
    SETS + "q : {$X} :- p : {$X => {1, 2}}.",
    CLOSURE + " p : {$Y => {$Z}} :- p : {$X => {$Y, $Z}}.",
    CLOSURE + " p : {$X => {$X}} :- p : {$X => *a}.",
    "p : {$X => {$Y => {$X}}} :- EDGE. p : {$Z => {$X => {$Y}}} :- p : {$X => {$Y => {$Z}}}.",
]


def edges(seed):
    rng, domain = random.Random(seed), DOMAINS[seed % len(DOMAINS)]
    return {"p": from_python([{name: rng.choice(domain) for name in "AB"} for _ in range(7)])}


@pytest.mark.parametrize("rules", IN_ROWS)
def test_rows_give_the_answer_of_whole_members(rules):
    text = rules.replace("EDGE", EDGE)
    assert translate(text).results["p"].nesting
    for seed in range(len(DOMAINS)):
        held_to_the_plain_way(text, edges(seed), seed)


@pytest.mark.parametrize("rules", WHOLE)
def test_other_heads_and_patterns_keep_whole_members(rules):
    assert not translate(rules.replace("EDGE", EDGE)).results["p"].nesting


@pytest.mark.parametrize("constant", ["a", "1"])
def test_a_constant_in_an_inner_set_is_looked_up(constant, monkeypatch):
    exact = outcomes(monkeypatch, exact_joins.ExactJoins, "exact")
    text = f"{CLOSURE} q : [$X] :- p : {{$X => {{{constant}}}}}.".replace("EDGE", EDGE)
    for seed in range(len(DOMAINS)):
        held_to_the_plain_way(text, edges(seed), seed)
    assert "part_label" in {atom.predicate for atoms in exact for atom in atoms}


def test_a_set_that_only_has_to_have_a_member_is_joined_once():
    text = f"{SETS} q : {{$X => $Y}} :- p : {{$X => {{$}}, $Y => {{$}}}}.".replace("EDGE", EDGE)
    (joining,) = translate(text).strata[-1].steps[-1].clauses
    assert [len(atom.arguments) for atom in joining.body] == [2, 2]  # A key, and the rank of its set.


def test_a_recursion_joins_a_member_of_several_sets_once():
    text = f"{SETS} p : {{$X => {{$Z}}}} :- EDGE, p : {{$ => {{$Z}}}}.".replace("EDGE", EDGE)
    (read,) = (step for step in translate(text).strata[-1].steps if step.kind == "read")
    assert len(read.clauses[0].head.arguments) == 1
    for seed in range(len(DOMAINS)):
        held_to_the_plain_way(text, edges(seed), seed)


def test_a_stream_hands_on_the_rows_of_each_set(tmp_path):
    (tmp_path / "sizes.csv").write_text("Tea,Size\na,1\nb,3\na,2\n")
    query = htmlql.compile(
        f"""p : {{{{Tea => $T, Sizes => {{$S}}}}}} :- $U : {{{{Name => $T}}}},
            "{tmp_path.as_posix()}/sizes.csv" : {{{{Tea => $T, Size => $S}}}}."""
        " out : [{Tea => $T, Size => $S}] :- p : {{Tea => $T, Sizes => {$S}}}."
    )
    pages = [htmlql.Page(from_python([{"Name": name}]), name) for name in "ab"]
    assert sorted(row["Tea"] + row["Size"] for row in query.stream(*pages)) == ["a1", "a2", "b3"]


def test_a_recursion_cannot_stream():
    with pytest.raises(htmlql.QueryError, match="1:1.*`p` cannot stream: other rules or rounds may add"):
        plan_stream(translate(CLOSURE.replace("EDGE", EDGE)), "p")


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


@pytest.mark.parametrize("engine", ["seminaive", "pydatalog"])
def test_a_chain_of_attributes_is_a_flat_row(engine):
    page = htmlql.Page(from_python([{"A": a, "B": b} for a, b in ["bc", "ab"]]), "p")
    text = f"""p : {{$X => $Y => 1}} :- {EDGE}. p : {{$X => $Z => $N + 1}} :- {EDGE}, p : {{$Y => $Z => $N}}.
        out : [$X => $Rest] :- p : {{$X => $Rest, $X => c => 2}}."""
    assert translate(text).results["p"].shape.width == 3
    assert str(htmlql.query(text, [page], engine=engine).value) == "{a => b => 1, a => c => 2}"
