"""Rules that name their files, read sums, or compute, held to the plain way and to pyDatalog."""

import json
import random

import pytest
from plain_way import SEEDS, held_to_the_plain_way, outcomes, thresholds
from random_logic import random_tables

import htmlql
from htmlql.engines import named_files, seminaive
from htmlql.facts.model.objects import Attributed, List, Number
from htmlql.facts.reading.formats.json_data import from_python

F = "f : {{A => $X, B => $Y, C => $Z}} :- $U : {{A => $X, B => $Y, C => $Z}}.\n"
NAMING = [
    'out : {$X => $Z} :- "e.json" : {{A => $X, B => $Y}}, "f.json" : {{A => $Y, B => $Z}}, $X != $Z.',
    'out : [{X => $X, Y => $Y}] :- "e.json" : {{A => $X, B => $Y}}, not "f.json" : {{B => $X, A => $Y}}.',
    'out : {$X => sum($Z)} :- "e.json" : {{A => $X, B => $Y}}, "f.json" : {{B => $Y, A => $Z}}, $Z = $X + 1.',
    'out : {$X => {$Z}} :- "e.json" : {{A => $X}}, "f.json" : {?{A => $X, B => $Z}}.',
    """out : {{X => $X, K => k}} :- "e.json" : {{A => $X, B => 1}}.
    out : {{X => $Y, K => k}} :- out : {{X => $X, K => k}}, "f.json" : {{A => $X, B => $Y}}.""",
]


@pytest.mark.parametrize("text", NAMING)
def test_a_named_file_is_joined_without_its_address(text, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    clauses = outcomes(monkeypatch, named_files, "with_addresses")
    for seed, domain in enumerate([[1, 2, 3], ["1", "2", "x"], [1, "1", 2.0, None]] * (SEEDS // 20)):
        rng = random.Random(seed)
        for name in "ef":
            rows = [{field: rng.choice(domain) for field in "AB"} for _ in range(6)]
            (tmp_path / f"{name}.json").write_text(json.dumps(rows))
        value, _ = held_to_the_plain_way(text, {}, seed)
        assert seed or value == htmlql.query(text, engine="pydatalog").value
    assert clauses and not any(atom and atom.predicate == "address" for _, body in clauses for atom in body)


def test_a_file_that_a_recursion_fetches_later_is_told_from_the_named_one(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, rows in {"e": [("a", "b"), ("b", "f.json"), ("c", "d")], "f": [("x", "c"), ("c", "z")]}.items():
        (tmp_path / f"{name}.json").write_text(json.dumps([{"A": a, "B": b} for a, b in rows]))
    text = """out : {a, x}. out : {$Y} :- out : {$X}, "e.json" : {{A => $X, B => $Y}}.
        out : {$Y} :- out : {$X}, out : {$P}, $P ~ /json/, $P : {{A => $X, B => $Y}}, $X = x."""
    assert set(held_to_the_plain_way(text, {}, 0)[0]) == {"a", "b", "c", "d", "x", "f.json"}


@pytest.mark.parametrize(
    ("head", "pattern"),
    [
        ("{{K => $X, N => count($Y)}}", "{{K => $K, N => $N}}"),
        ("{{K => $X, N => [$Y]}}", "{{N => {$N}, K => $K}}"),
        ("[{K => $X, N => $Y}]", "{{K => $K, N => $N}}"),
        ("{$X => max($Y)}", "{$K => $N}"),
        ("{S => sum($X), N => count($X)}", "{$K => $N}"),
    ],
)
def test_a_sum_is_read_by_column_as_it_would_be_from_its_objects(head, pattern):
    rules = F + f"g : {head} :- f : {{{{A => $X, B => $Y}}}}. out : [{{K => $K, N => $N}}] :- "
    for seed in range(SEEDS // 8):
        tables = random_tables(random.Random(seed), everything=True)
        value, _ = held_to_the_plain_way(f"{rules} g : {pattern}.", tables, seed)
        pages = [htmlql.Page(table, url) for url, table in tables.items()]
        assert value == htmlql.query(f"{rules} g : $All, $All ~ {pattern}.", pages).value
        assert seed or value == htmlql.query(f"{rules} g : {pattern}.", pages, engine="pydatalog").value


@pytest.mark.parametrize("operator", "+-*")
def test_whole_numbers_are_computed_as_any_others_are(operator):
    cells = [0, 1, -1, 2, 3, Number("2.0"), Number("0.5"), "2", "02", "-0", "-", "x", "", None, 10**30]
    text = f"out : [{{V => $X {operator} $Y}}] :- $U : {{{{A => $X}}}}, $U : {{{{B => $Y}}}}."
    held_to_the_plain_way(text, {"p": from_python([{"A": cell, "B": cell} for cell in cells])}, 0)


def test_matches_are_listed_without_hashing_only_where_none_can_repeat(monkeypatch):
    are_listed = outcomes(monkeypatch, seminaive, "finds_each_row_once")
    for second in ("{A => $Y, B => $Z}", "{A => $Y, B => $}", "?{B => $Y, C => $Z}"):
        text = F + f"out : [{{X => $X, N => count($Y)}}] :- f : {{{{A => $X, B => $Y}}, {second}}}."
        for seed in range(SEEDS // 8):
            held_to_the_plain_way(text, random_tables(random.Random(seed), everything=True), seed)
    assert set(are_listed) == {True, False}


def test_the_end_of_a_long_chain_of_results_is_shown_without_deep_recursion():
    rules = [f"r{n + 1} : {{$X}} :- r{n} : {{$X}}." for n in range(250)]
    text = " ".join(["r0 : {b, a}.", *rules, "out : {N => count($X)} :- r250 : {$X}."])
    with thresholds(0):
        assert htmlql.query(text, engine="seminaive")["r250"].to_python() == ["b", "a"]


def random_value(rng, depth):
    """Its members are often alike, as those of a result are."""
    if not depth:
        return rng.choice(["a", 'b"', Number(1), None])
    names, size = rng.choice(["", "", "A", "AB", "AA"]), rng.randrange(4)

    def member():
        fields = [Attributed(name, random_value(rng, depth - 1)) for name in names]
        return List(fields) if fields else random_value(rng, rng.randrange(depth))

    return List(Attributed(rng.choice("xyz"), member()) if size == 2 else member() for _ in range(size))


def test_nested_results_are_written_as_the_standard_library_writes_them():
    query = htmlql.compile("out : $X :- $U : $X.")
    for seed in range(SEEDS * 2):
        result = query.run(htmlql.Page(random_value(random.Random(seed), 3)))
        assert result.to_json() == json.dumps(result.to_python(), indent=2) + "\n", seed
