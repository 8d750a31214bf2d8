"""What the engine does only to large relations is made to happen to small ones, and held to the plain way.

HTMLQL_SEEDS sets how many programs are tried, for a long run.
"""

import random

import brute_force
import pytest
from plain_way import SEEDS, held_to_the_plain_way, outcomes, thresholds
from random_logic import random_logic, random_tables
from random_programs import random_case

import htmlql
from htmlql.driver import group_summaries
from htmlql.driver.doubts.merged import Merging
from htmlql.driver.doubts.multiplied import Pairing
from htmlql.engines import exact_joins, growing, ranges, relations, seminaive
from htmlql.facts.reading.formats.json_data import from_python
from htmlql.facts.regrouping import regroup


@pytest.fixture(autouse=True)
def empty_folder(tmp_path, monkeypatch):
    """Texts that are used as pages are looked for as files."""
    monkeypatch.chdir(tmp_path)


def run(text, pages, engine="seminaive"):
    result = htmlql.query(text, [htmlql.Page(value, url) for url, value in pages.items()], engine=engine)
    return {name: result[name].value for name in result.names}, [each.code for each in result.diagnostics]


def valid(make, everything):
    count = 0
    for seed in range(SEEDS):
        pages, text = make(seed, everything)
        try:
            htmlql.compile(text)
        except htmlql.QueryError:
            continue
        count += 1
        yield seed, pages, text
    assert count > SEEDS / 2


@pytest.mark.parametrize("make", [random_logic, random_case])
def test_any_plan_gives_the_same_answers_in_the_same_order_with_the_same_doubts(make):
    for seed, pages, text in valid(make, everything=True):
        with thresholds(10**30):
            expected = run(text, pages)
        with thresholds(0, seed if seed % 4 else None):
            assert run(text, pages, "auto" if seed % 7 == 0 else "seminaive") == expected, f"{seed}\n{text}"


@pytest.mark.parametrize("tests", ["$W > $X", "$X <= $W, $W < d", "c > $X, $W >= $Y"])
def test_any_plan_compares_a_set_as_it_would_each_member(tests):
    text = """f : {{A => $X, B => $Y, C => $Z}} :- $U : {{A => $X, B => $Y, C => $Z}}.
        g : {{A => $Y}} :- f : {{A => $Y, B => $X}}, f : {{A => $W, B => $Y, C => $X}}, TESTS.
        out : {N => count($A)} :- g : {{A => $A}}.""".replace("TESTS", tests)
    for seed in range(SEEDS // 3):
        rng = random.Random(seed)
        pages = {"p": from_python([{name: rng.choice("abcd") for name in "ABC"} for _ in range(12)])}
        with thresholds(10**30):
            expected = run(text, pages)
        with thresholds(0, seed):
            assert run(text, pages) == expected, seed


F = "f : {{A => $X, B => $Y, C => $Z}} :- $U : {{A => $X, B => $Y, C => $Z}}.\n"
GROUPED = [
    "{{K => $X, N => count($Y), D => count_distinct($Z)}}",
    "{{Lo => min($X), K => $Z, Hi => max($Y)}}",
    "{{K => $Z, L => $Y, M => round(avg($X), 1), S => sum($X)}}",
    "{{K => $Y, L => $X, N => count($Y), Hi => max($Z)}}",
    "{{K => $Y, N => count($Y), F => first($Z)}}",
    "{{K => $Y, N => 1 / (count($X) - 1), C => c}}",
    "{$Y => count($X)}",
    "{$X => max($Z) - min($Z)}",
]


@pytest.mark.parametrize("head", GROUPED)
def test_groups_of_a_result_keep_their_order_and_warnings(head, monkeypatch):
    text = """g : {{A => $X, B => $Y, C => $Z}} :- f : {{A => $X, B => $Y, C => $Z}}.
        g : {{A => $X, B => $W, C => $Z}} :- FROM : {{A => $X, B => $Y}}, f : {{A => $Y, B => $W, C => $Z}}.
        out : HEAD :- g : {{A => $X, B => $Y, C => $Z}}.""".replace("HEAD", head)
    values = outcomes(monkeypatch, group_summaries.GroupSummaries, "summary")
    for seed in range(SEEDS // 4):
        tables = random_tables(random.Random(seed), everything=True)
        held_to_the_plain_way(F + text.replace("FROM", "g" if seed % 3 else "f"), tables, seed)
    assert any(values) != ("first" in head)


JOINED = [
    "{{A => $X, B => $W}} :- f : {{A => $X, B => $Y}, {A => $Y, B => $W}}, not f : {{A => $W, C => $X}}",
    "{$W => $X} :- f : {{A => $X, B => $Y}}, f : {{A => $Y, B => $Z}}, f : {{A => $Z, C => $W}}, $X != $W",
    "{$W} :- f : {{A => $X, B => $Y}}, f : {{A => $Z, C => $W}}, $X <= $W, $Z < $Y",
    "{{A => $X + $Z}} :- f : {{A => $X, B => $Y}}, f : {{C => $Y}}, f : {{A => $W, C => $Z}}, $W = $Y",
]


@pytest.mark.parametrize("rule", JOINED)
def test_loops_over_rows_in_order_find_the_members_in_order(rule, monkeypatch):
    found = outcomes(monkeypatch, seminaive.Seminaive, "_derive_in_order")
    for seed in range(SEEDS // 5):
        held_to_the_plain_way(f"{F} out : {rule}.", random_tables(random.Random(seed), True), seed)
    assert any(len(rows) > 1 and len(next(iter(rows))) < 3 for rows in found)


@pytest.mark.parametrize(
    "head", ["{$X => {$Y}}", "{$X => {$Y => {$Z}}}", "{{K => $X, Ys => {$Y}, Zs => {{A => $Y, B => $Z}}}}"]
)
def test_an_inner_set_takes_its_matches_at_once_as_it_would_one_by_one(head, monkeypatch):
    groups = outcomes(monkeypatch, regroup, "groups_for_inner_sets")
    rule = f"out : {head} :- $U : {{{{A => $X, B => $Y, C => $Z}}}}.\n"
    for seed in range(SEEDS // 3):
        text = rule + rule.replace("A => $X, B => $Y", "B => $X, A => $Y") * (seed % 2)
        held_to_the_plain_way(text, random_tables(random.Random(seed), everything=True), seed)
    assert any(groups)


@pytest.mark.parametrize(
    "body",
    [
        "f : {{A => $X, B => $Y}}, f : {{A => $W, B => $Y}}, $W = $X + 1",
        "f : {{A => $X, B => $Y}}, f : {{A => $W}}, $X * 2 - $Y = $W",
        "f : {{A => $X, B => 1}}, f : {{A => 2, B => $W, C => $X}}",
    ],
)
def test_a_whole_number_is_looked_up_as_it_is(body, monkeypatch):
    exact = outcomes(monkeypatch, exact_joins.ExactJoins, "exact")
    domains = [[1, 2, 3], [1, 2, 3], ["1", "2", "02"], [1, 2.0, 1.0], [1, 2, None], [1, "2", "x"]]
    for seed in range(SEEDS // 3):
        rng = random.Random(seed)
        rows = [{name: rng.choice(domains[seed % 6]) for name in "ABC"} for _ in range(7)]
        held_to_the_plain_way(f"{F} out : {{$X => $W}} :- {body}.", {"p": from_python(rows)}, seed)
    assert {"equal", "part_label"} & {atom.predicate for atoms in exact for atom in atoms}


def test_the_types_that_a_column_inherits_are_those_in_its_rows(monkeypatch):
    types_in, inherited = relations.Relation.types_in, []

    def checked(relation, column):
        found = types_in(relation, column)
        assert found == set(map(type, relation.column(column)))
        inherited.append(column in relation.origins)
        return found

    monkeypatch.setattr(relations.Relation, "types_in", checked)
    for seed, pages, text in valid(random_logic, everything=True):
        if seed % 2:
            with thresholds(0):
                run(text, pages)
    assert any(inherited)


def test_a_recursion_changes_the_column_that_it_gathers(monkeypatch):
    text = """p : {{A => $X, B => $Y}} :- $U : {{A => $X, B => $Y}}.
        out : {{A => $X, B => $Y}} :- p : {{A => $X, B => $Y}}.
        out : {{A => $X, B => $Z}} :- out : {{A => $X, B => $Y}}, p : {{A => $Y, B => $Z}}."""
    rounds = outcomes(monkeypatch, growing.GrowingRelation, "add")
    for seed in range(SEEDS // 10):
        rng = random.Random(seed)
        tree = [{"A": rng.randrange(n // 8 + 1), "B": n} for n in range(1, 70)]
        held_to_the_plain_way(text, {"p": from_python(tree)}, seed)
    assert {getattr(rows, "column", None) for rows in rounds} == {None, 1}  # The clauses hand on column 0.


SUMMED = " out : {S => sum($X)} :- g : {{A => $X}}."


@pytest.mark.parametrize(
    ("watch", "code", "rules"),
    [
        (Pairing, "rows-multiplied", ["$U : {*A => $X, *B => $Y}", "$U : {*{A => $X, B => $Y}}"]),
        (Merging, "rows-merged", ["$U : {{A => $X, B => $Y}}", "f : {{A => $X, B => $Y}}"]),
    ],
)
def test_a_doubt_is_ruled_out_only_where_the_matches_would_not_raise_it(watch, code, rules, monkeypatch):
    ruled_out, doubted = outcomes(monkeypatch, watch, "is_ruled_out"), set()
    for seed in range(SEEDS // 3):
        rng = random.Random(seed)
        rows = [{name: rng.randrange(3) for name in "ABC"} for _ in range(rng.choice([1, 2, 6]))]
        text = f"{F} g : {{{{A => $X, B => $Y}}}} :- {rules[seed % 2]}." + SUMMED
        _, warnings = held_to_the_plain_way(text, {"p": from_python(rows)}, seed)
        doubted.add(any(code in each for each in warnings))
    assert set(ruled_out) == doubted == {True, False}


@pytest.mark.parametrize("seed", range(SEEDS // 4))
def test_a_range_index_finds_just_the_rows_within_its_bounds(seed, monkeypatch):
    monkeypatch.setattr(ranges, "FEW_PASSES", 0)
    rng = random.Random(seed)
    orders = rng.choices(list(ranges.ORDERS), k=rng.randint(1, 3))
    rows = [tuple(str(rng.randrange(30)) for _ in orders) for _ in range(rng.choice([5, 200, 1100]))]
    index = ranges.Ranges(orders, lambda row: row, lambda: False, ranges.Comparables())
    for bounds in rng.sample(rows, 5):
        expected = rows
        for column, order in enumerate(orders):
            expected = [
                row for row in expected if ranges.ORDERS[order](int(row[column]), int(bounds[column]))
            ]
        assert sorted(index(rows, *bounds)) == sorted(expected)


def test_planned_answers_are_those_of_pydatalog_and_of_the_definitions():
    for seed, pages, text in valid(random_logic, everything=False):
        if seed % 3 == 0:
            with thresholds(0, seed):
                found, _ = run(text, pages)
            assert found == run(text, pages, "pydatalog")[0], f"{seed}\n{text}"
            for name, value in brute_force.answer(text, pages).items():
                assert brute_force.canonical(found[name]) == brute_force.canonical(value), f"{seed}\n{text}"


RECORDS = [{"N": f"n{number}", "K": "k"} for number in range(400)]
PAIRS = """n : {{N => $N}} :- $U : {{N => $N}}.
pair : {{A => $A, B => $B}} :- n : {{N => $A}}, n : {{N => $B}}.
out : {N => count($A)} :- pair : {{A => $A}}."""
FEW_OF_MANY = """n : {{N => $N, K => $K}} :- $U : {{N => $N, K => $K}}.
keys : {$K} :- n : {{N => $A, K => $K}}, n : {{N => $B, K => $K}}, $A != $B.
out : {N => count($K)} :- keys : {$K}."""


def limited(text, **options):
    return htmlql.query(text, [htmlql.Page(from_python(RECORDS), "p")], max_facts=20_000, **options)


@pytest.mark.parametrize("shown", ["out", "pair"])
def test_sets_count_against_the_limit_of_facts(shown):
    result = limited(PAIRS, partial=True, result=shown)
    assert "`pair` derived more than 20,000 facts" in str(result.problems[0])


def test_a_result_whose_order_is_past_the_limit_can_be_counted_but_not_shown():
    result = limited(FEW_OF_MANY)
    assert str(result.value) == "{N => 1}"
    with pytest.raises(htmlql.UsageError, match="`keys` derived more than 20,000 facts"):
        _ = result["keys"].value


@pytest.mark.parametrize(
    ("head", "pattern"),
    [
        ("{Ps => {$P}, Ss => {$S}}", "{a => {{p => {$P}}}, b => {$S}}"),
        ("{Ps => {$P}, Ss => {$S}}", "{a => {{p => {$P}, s => {$S}}}}"),
        ("{Ps => {$P}, Ss => {$S}, Z => last($S)}", "{a => {{p => {$P}, s => {$S}}}}"),
        ("{{Ps => [upper($P)], Ss => [$S]}}", "{a => {{p => {$P}, s => {$S}}}}"),
    ],
)
def test_two_lists_in_one_head_do_not_multiply(head, pattern):
    first, second = [f"P{n}" for n in range(500, 0, -1)], [f"S{n}" for n in range(500, 0, -1)]
    page = htmlql.Page(from_python({"a": [{"p": first, "s": second}], "b": second}), "p")
    value = htmlql.query(f"out : {head} :- $U : {pattern}.", [page], max_facts=20_000).value
    assert [list(field.value) for field in (value[0] if len(value) == 1 else value[:2])] == [first, second]


@pytest.mark.parametrize(("low", "doubts"), [("999", []), ("0", ["not-computable"])])
def test_a_range_join_warns_only_of_a_row_that_reaches_the_function(low, doubts):
    spans = [{"lo": n, "hi": n + 1} for n in range(50)] + [{"lo": low, "hi": "open"}]
    pages = {"p": from_python({"at": [3, 7], "spans": spans})}
    body = "$U : {at => {$A}, spans => {{lo => $L, hi => $H}}}, $L <= $A, $A < number($H)"
    values, codes = run(f"out : {{$A => $L}} :- {body}.", pages)
    assert (str(values["out"]), codes) == ("{3 => 3, 7 => 7}", doubts)


LOCATED = [
    f'out : {head} :- $U : {{css("div") => {{css("p") => $P, {second} => $S}}}}.'
    for head in ("{Ps => {$P}, Ss => {$S}}", "{{Ps => [$P], Ss => [$S], Z => last($P)}}", "{$P, $S}")
    for second in ('css(".s")', '?css("b, .s")')
]


@pytest.mark.parametrize("text", LOCATED)
def test_two_sets_of_located_elements_keep_their_order(text):
    for seed in range(SEEDS // 8):
        rng = random.Random(seed)
        tags = ["<p>{}</p>", "<p class=s>{}</p>", "<i class=s>{}</i>", "<p><b>{}</b></p>", "<div>", "</div>"]
        page = "<div>" + "".join(rng.choice(tags).format(rng.choice("abcdef")) for _ in range(14))
        with thresholds(10**30):
            expected = run(text, {"p.html": page})
        with thresholds(0):
            assert run(text, {"p.html": page}) == expected, page


def test_two_sets_located_inside_one_element_do_not_multiply():
    page = "<div>" + "".join(f"<p>P{n}</p><i class=s>S{n}</i>" for n in range(300))
    value = htmlql.query(LOCATED[0], [htmlql.Page(page, "p.html")], max_facts=5000).value
    assert [list(field.value) for field in value] == [[f"{kind}{n}" for n in range(300)] for kind in "PS"]


@pytest.mark.parametrize(
    ("test", "gaps"),
    [
        ("abs($A - $B) < 2", [1, 0, -1]),
        ("1 >= abs($B - $A)", [1, 0, -1]),
        ("$A - $B > 0, $A - $B <= 2", [2, 1]),
    ],
)
def test_a_limit_on_a_difference_is_looked_up(test, gaps):
    """Pair by pair, it would call more functions than the limit allows."""
    page = htmlql.Page(from_python(list(range(300))), "p")
    result = htmlql.query(f"out : [{{$A, $B}}] :- $U : {{$A, $B}}, {test}.", [page], max_facts=20_000)
    assert result.rows() == [[a, a - gap] for a in range(300) for gap in gaps if 0 <= a - gap < 300]


def test_the_users_own_abs_is_no_distance():
    page = htmlql.Page(from_python(list(range(0, 50, 10))), "p")
    text = "out : {N => count($A)} :- $U : {$A, $B}, abs($A - $B) < 2."
    with thresholds(0):
        result = htmlql.query(text, [page], functions={"abs": lambda _: 0}, engine="seminaive")
    assert str(result.value) == "{N => 25}"


@pytest.mark.parametrize(
    ("body", "doubts"),
    [
        ("n : {{K => $A}}, none : {{K => $B}}, n : {{K => $C}}, number($C) < 2", []),
        ("n : {{K => $A}}, n : {{N => $B}}, n : {{K => $C}}, number($C) < 2", ["not-computable"]),
        ("n : {{K => $C}}, n : {{K => $A, N => $B}}, number($A) != 1, $B < $C", ["not-computable"]),
    ],
)
def test_a_fork_or_an_index_neither_adds_nor_hides_a_warning(body, doubts):
    text = f"""n : {{{{N => $N, K => $K}}}} :- $U : {{{{N => $N, K => $K}}}}.
        none : {{{{K => $K}}}} :- n : {{{{K => $K}}}}, $K = z.
        out : {{As => {{$A}}, Bs => {{$B}}, Cs => {{$C}}}} :- {body}."""
    pages = {"p": from_python(RECORDS[:3])}
    with thresholds(10**30):
        expected = run(text, pages)
    with thresholds(0):
        assert run(text, pages) == expected
    assert [code for code in expected[1] if code == "not-computable"] == doubts


def test_an_idle_negation_is_doubted_though_its_matches_are_deferred():
    text = """n : {$N} :- $U : {*Name => $N}, not $U : {*Discontinud => $}.
        out : {N => count($N)} :- n : {$N}."""
    pages = {"a.html": "<p>Name: a</p><p>Discontinued: yes</p>", "b.html": "<p>Name: b</p>"}
    for size in (10**30, 0):
        with thresholds(size):
            assert run(text, pages)[1] == ["field-never-found"]
