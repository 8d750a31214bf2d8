"""Ordinary ways to write a rule, each of which has a shortcut, held to the plain way."""

import random

import pytest
from plain_way import SEEDS, held_to_the_plain_way, outcomes, thresholds
from random_logic import DOMAINS, random_tables

import htmlql
from htmlql.driver import results
from htmlql.driver.doubts.watching import Doubts
from htmlql.driver.large_strata import LargeStratum
from htmlql.driver.value_order import in_value_order
from htmlql.engines import exact_joins, named_files, planner, ranges, record_fields
from htmlql.engines.batches import Groups, Zipped, selected, sets_in
from htmlql.engines.plans import ANY
from htmlql.facts.model.equality import order_key
from htmlql.facts.model.objects import Attributed, List, Number, Total
from htmlql.facts.reading import totals_taken
from htmlql.facts.reading.formats.json_data import from_python
from htmlql.facts.regrouping import regroup

F = "f : {{A => $X, B => $Y, C => $Z}} :- $U : {{A => $X, B => $Y, C => $Z}}.\n"
CYCLE = "{{A => $X, B => $Y, C => $S}, {A => $Y, B => $Z, C => $T}, {A => $Z, B => $X, C => $V}}"


def one_table(seed, size=10):
    rng, domain = random.Random(seed), DOMAINS[seed % len(DOMAINS)]
    return {"p": from_python([{name: rng.choice(domain) for name in "ABC"} for _ in range(size)])}


@pytest.mark.parametrize(
    "rules",
    [
        "out : [{X => $X, T => $T, V => $V}] :- $U : CYCLE, $S < $T.",
        "out : {$T => count($V)} :- f : CYCLE, f : {{A => $S, B => $W}, {A => $W, B => $T}}, number($V) > 1.",
        "f : {{A => $T, B => $V, C => $S}} :- f : CYCLE, $X != $Z.",
    ],
)
def test_a_cycle_is_closed_by_intersecting_as_it_would_be_by_loops(rules, monkeypatch):
    cuts = outcomes(monkeypatch, planner.Planner, "_intersecting")
    monkeypatch.setattr(planner.Planner, "_cuts", lambda self, body: [self._intersecting(body, set())])
    for seed in range(SEEDS // 10):
        held_to_the_plain_way(F + rules.replace("CYCLE", CYCLE), one_table(seed), seed)
    assert any(len(parts) > 1 for parts in cuts)


@pytest.mark.parametrize("test", ["=", "<", "<=", ">", ">="])
def test_a_negated_comparison_is_its_opposite_only_among_values_of_one_kind(test, monkeypatch):
    exact = outcomes(monkeypatch, exact_joins.ExactJoins, "exact")
    text = F + f"out : {{$X => $Y}} :- f : {{{{A => $X, C => $Z}}, {{B => $Y, C => $Z}}}}, not $X {test} $Y."
    for seed in range(len(DOMAINS)):
        held_to_the_plain_way(text, one_table(seed), seed)
    assert {any(atom.negated for atom in atoms) for atoms in exact} == {True, False}


@pytest.mark.parametrize(
    ("rule", "is_dropped"),
    [
        ("[{X => $X, Y => $Y}] :- $U : {{A => $X, B => $Y}}, not $U : {{B => $X, C => $Y}}", {True, False}),
        ("{$X => $Z} :- $U : {{A => $X, B => $Y}}, $V : {{A => $Y, C => $Z}}", {True, False}),
        ("{$X => $U} :- $U : {{A => $X, B => $Y}, {A => $Y}}", {False}),
    ],
)
def test_only_a_lone_source_needs_no_loop(rule, is_dropped, monkeypatch):
    found = outcomes(monkeypatch, named_files, "_is_the_only_source")
    for seed in range(SEEDS // 5):
        held_to_the_plain_way(f"out : {rule}.", random_tables(random.Random(seed), everything=True), seed)
    assert set(found) == is_dropped


@pytest.mark.parametrize("head", ["{{A => $X, B => $Y}}", "[{A => $X, B => $Y}]", "{$X => $Y}"])
@pytest.mark.parametrize("count", ["{N => count($R)}", "{{K => k, N => count($R)}}"])
def test_members_are_counted_without_being_built(head, count, monkeypatch):
    counted = outcomes(monkeypatch, LargeStratum, "count_members")
    text = F + f"g : {head} :- f : {{{{A => $X, B => $Y}}}}. out : {count} :- g : {{$R}}."
    for seed in range(len(DOMAINS)):
        held_to_the_plain_way(text, one_table(seed), seed)
    assert any(counted)


def test_a_count_of_records_still_doubts_a_totals_row():
    page = "<table><tr><th>A<th>B<tr><td>a<td>1<tr><td>b<td>2<tr><td>c<td>4<tr><td>Total<td>7</table>"
    text = "g : {{A => $X, B => $Y}} :- $U : {*{A => $X, B => $Y}}. out : {N => count($R)} :- g : {$R}."
    assert "totals-row" in held_to_the_plain_way(text, {"p.html": page}, 0)[1][0]


@pytest.mark.parametrize("domain", [*DOMAINS, [Number(10**20 + 1), Number(10**20), Number(-1)]])
def test_each_form_of_batch_is_selected_and_sorted_as_its_rows_are(domain):
    rng = random.Random(0)
    rows = list(dict.fromkeys(tuple(rng.choices(domain, k=3)) for _ in range(30)))
    groups = [Groups(sets_in(rows, n, [m for m in range(3) if m != n]), n) for n in range(3)]
    for batch in (rows, Zipped(list(zip(*rows, strict=True))), *groups):
        assert list(in_value_order(batch)) == sorted(rows, key=lambda row: list(map(order_key, row)))
        found = selected(batch, {0: domain[0], 2: domain[1]})
        assert set(found) == {row for row in rows if (row[0], row[2]) == (domain[0], domain[1])}


@pytest.mark.parametrize("opening", ["$P in $A, $S in $B", "$A ~ {$P}, $B ~ {$S}"])
def test_two_lists_that_a_rule_opens_do_not_multiply(opening):
    lists = {name: [f"{name}{n}" for n in range(300, 0, -1)] for name in "AB"}
    text = f"out : {{A => {{$P}}, B => {{$S}}}} :- $U : {{A => $A, B => $B}}, {opening}."
    assert htmlql.query(text, [htmlql.Page(from_python(lists), "p")], max_facts=5000).to_python() == lists


def test_a_relation_that_only_has_to_have_a_row_is_not_looped_over(monkeypatch):
    stages = outcomes(monkeypatch, planner, "_without_unread_columns")
    text = "n : {$X} :- $U : {$X}. out : {$X} :- n : {$X}, n : {$Y}."
    with thresholds(0), monkeypatch.context() as patch:
        patch.setattr(planner, "WORTH_SEARCHING", 10**30)
        value = htmlql.query(text, [htmlql.Page(from_python(["b", "a"]), "p")], engine="seminaive").value
    assert list(value) == ["b", "a"]
    assert any({*stage.body[-1].arguments} == {ANY} for stage in stages)


@pytest.mark.parametrize("inner", ["{$X}", "[$X]"])
def test_an_inner_set_is_not_hashed_again_for_each_member_that_is_read(inner, monkeypatch):
    hashes = outcomes(monkeypatch, Number, "__hash__")
    text = f"g : {{a => {inner}}} :- $U : {{$X}}. out : {{N => count($X)}} :- g : {{$K => $L}}, $X in $L."
    result = htmlql.query(text, [htmlql.Page(from_python(list(range(300))), "p")], engine="seminaive")
    assert result.to_python() == {"N": 300} and 0 < len(hashes) < 300 * 30


def test_the_ends_of_a_set_follow_it_as_it_grows():
    values, ends = set(map(str, range(5, 100))), ranges.Ends()
    assert ends.of(values, ranges.Comparables()) == ("5", "99")
    values.add("100")
    assert ends.of(values, ranges.Comparables()) == ("5", "100")


def test_a_maximum_by_negation_does_not_compare_every_pair(monkeypatch):
    tried = outcomes(monkeypatch, ranges.Ends, "of")
    text = """n : {$X} :- $U : {$X}. beaten : {$X} :- n : {$X}, n : {$Y}, $X < $Y.
        out : {$X} :- n : {$X}, not beaten : {$X}."""
    assert htmlql.query(text, [htmlql.Page(from_python(list(range(600))), "p")]).to_python() == [599]
    assert list(map(len, tried)) == [2] * 600


@pytest.mark.parametrize(("label", "is_doubted"), [("Target", False), ("Targets", True)])
@pytest.mark.parametrize("has_matches", [True, False])
def test_a_negation_is_doubted_alike_without_its_matches(label, is_doubted, has_matches, monkeypatch):
    needed = outcomes(monkeypatch, Doubts, "_may_be_doubted")
    table = from_python([{"From": a, "Target": b} for a, b in ["ab", "bc", "cd"]])
    text = f"""g : {{$X => $Y}} :- $U : {{{{From => $X, Target => $Y}}}}, not $U : {{{{{label} => $X}}}},
            $X {"<" if has_matches else ">"} $Y.
        out : {{N => count($X)}} :- g : {{$X => $Y}}."""
    _, warnings = held_to_the_plain_way(text, {"p": table}, 0)
    assert any("`not` excludes nothing" in each for each in warnings) == (is_doubted and has_matches)
    assert needed[0] and False in needed


def test_a_list_that_stands_in_every_match_is_searched_for_totals_once(monkeypatch):
    searched = outcomes(monkeypatch, totals_taken, "_is_total")
    plain, total = List(["1", "2"]), List([Attributed("B", Total("3"))])
    assert totals_taken.totals_taken([(plain,)] * 4 + [(total,)] * 2)
    assert not totals_taken.totals_taken([(plain,)] * 3 + [(total,)] * 3)
    assert len(searched) < 12


@pytest.mark.parametrize(
    "rules",
    [
        "out : {$X => [$Y]} :- $U : {{A => $X, B => $Y}}.",
        "g : {$X => [$Y]} :- $U : {{A => $X, B => $Y}}. out : [{X => $X, Y => $Y}] :- g : {$X => {$Y, $Z}}.",
        "r : {$R} :- $U : {$R}. out : [$Z] :- r : {{A => $X, B => $Y}, {A => $Y, C => $Z}}, $X != $Z.",
    ],
)
def test_lists_and_whole_records_come_in_the_order_of_their_places(rules, monkeypatch):
    for seed in range(len(DOMAINS)):
        found, _ = held_to_the_plain_way(rules, one_table(seed), seed)
        with monkeypatch.context() as patch:
            patch.setattr(results, "_rises", lambda _: False)
            patch.setattr(regroup, "plain_members", lambda *_: None)
            assert held_to_the_plain_way(rules, one_table(seed), seed)[0] == found


@pytest.mark.parametrize(
    ("rule", "is_by_columns"),
    [
        ("[{X => $X, Y => $Y}] :- r : {{B => $Y, A => $X, C => $Y}}, not r : {{A => $Y, B => 1}}", True),
        ("{$X => count($Y)} :- r : {{A => $X, C}, {B => $Y, not C => a}}", True),
        ("{N => count($X)} :- r : {{A => $X, B => /[a1]/, C => $Z}}", True),
        ("{{X => $X, R => $R}} :- r : {($R ~ {A => $X})}", True),
        ("[$X] :- r : {{A => {$X}}}", False),
        ("[{X => $X, Y => $Y}] :- r : {{A => $X, ?B => $Y}}", False),
        ("[$X] :- r : {{A => $X, D => $}}", False),
    ],
)
def test_the_fields_of_whole_records_are_read_by_column(rule, is_by_columns, monkeypatch):
    rewritten = outcomes(monkeypatch, record_fields, "with_fields_in_columns")
    for seed, head in enumerate(["{$R}", "[$R]"] * len(DOMAINS)):
        held_to_the_plain_way(f"r : {head} :- $U : {{$R}}. out : {rule}.", one_table(seed // 2), seed)
    assert any(rewritten) == is_by_columns
