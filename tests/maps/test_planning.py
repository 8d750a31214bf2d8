"""Plans, judged by their answers and by what they fetch."""

import subprocess
import sys

import pytest

import htmlql

FORM = '<form action="/find"><label>Part number <input name="q"></label><button>Go</button></form>'
PARTS = """
[pages.home]
url = "$Start"
[pages.part]
patterns = [
    '*Pricing => {{Quantity => $Quantity, Price => $Price}}',
    '*Maker => $Maker',
    '*Successor => $Successor',
]
[pages.sheet]
patterns = ['*Weight => $Weight', '*Size => $Size']
[pages.stock]
patterns = ['*Left => $Left']
[[edges]]
from = "home"
to = "part"
form = { "Part number" = "$Part" }
[[edges]]
from = "part"
to = "sheet"
link = '*Data sheet<$To>'
[[edges]]
from = "part"
to = "stock"
link = '*Stock<$To>'
"""


def part(number, maker, prices, more=""):
    rows = "".join(f"<tr><td>{quantity}<td>{price}" for quantity, price in prices)
    return (
        f"<p><b>Maker:</b> {maker}</p>{more}<p><a href='/stock{number}'>Stock</a></p>"
        f"<h2>Pricing</h2><table><tr><th>Quantity<th>Price{rows}</table>"
    )


@pytest.fixture
def shop(site):
    site.map(PARTS)
    site.routes |= {
        "/": FORM,
        "/find?q=1": part(
            1, "Gluco", [(1, 6), (10, 5)], "<p><a href=/sheet1>Data sheet</a><p><b>Successor:</b> 2"
        ),
        "/find?q=2": part(
            2, "Hexo", [(1, 9), (10, 9)], "<p><a href=/sheet2>Data sheet</a><p><b>Successor:</b> 3"
        ),
        "/find?q=3": part(3, "Gluco", [(1, 2), (10, 1)]),
        "/find": "<p>No such part.",
        "/sheet1": "<p><b>Weight:</b> 12 g<p><b>Size:</b> M8",
        "/sheet2": "<p><b>Size:</b> M6",
        **{f"/stock{number}": f"<p><b>Left:</b> {number}0" for number in (1, 2, 3)},
    }
    return site


def test_a_price_opens_no_other_page(shop):
    query = 'out : {$Q => $X} :- shop : {{Part => "1", Quantity => $Q, Price => $X}}.'
    assert shop.answer(query) == {"1": "6", "10": "5"}
    assert shop.fetched == ["/", "/find?q=1"]


def test_fields_from_two_branches(shop):
    query = "out : {$W => $L} :- shop : {{Part => 1, Weight => $W, Left => $L}}."
    assert shop.answer(query) == {"12 g": "10"}
    assert shop.fetched == ["/", "/find?q=1", "/sheet1", "/stock1"]


@pytest.mark.parametrize(
    "query",
    [
        'out : {$M} :- $P in {"2", "1"}, shop : {{Part => $P, Maker => $M}}.',
        "out : {$M} :- shop : {{Part => $P, Maker => $M}}, $P in {2, 1}.",
        "out : {$M} :- shop : {{Part => (2 | 1), Maker => $M}}.",
        "out : {$M} :- shop : *{Maker => $M, Part => $P}, $P = $N - 1, $N in {3, 2}.",
        "ids : {2, 1, 3}. out : {$M} :- ids : {$P}, $P != 3, shop : {{Part => $P, Maker => $M}}.",
        "ids : {2, 1, 3}. no : {3}. "
        "out : {$M} :- ids : {$P}, shop : {{Part => $P, Maker => $M}}, not no : {$P}.",
        'out : {$M} :- $W in split("x2 x1", " "), $W ~ /x(?P<P>.)/, shop : {{Part => $P, Maker => $M}}.',
        "out : {$M} :- $P in $Wanted, shop : {{Part => $P, Maker => $M}}.",
    ],
)
def test_what_fills_a_form(shop, query):
    params = {"Wanted": ["2", "1"]} if "Wanted" in query else {}
    assert shop.answer(query, **params) == ["Hexo", "Gluco"]
    assert shop.fetched == ["/", "/find?q=1", "/find?q=2"]


def test_a_source_fills_a_form(shop):
    page = htmlql.Page("<table><tr><th>Id<th>For<tr><td>2<td>door<tr><td>3<td>roof</table>")
    query = "out : {$F => $M} :- $U : {*{Id => $P, For => $F}}, shop : {{Part => $P, Maker => $M}}."
    assert shop.answer(query, page) == {"door": "Hexo", "roof": "Gluco"}


def test_a_parameter_fills_a_form_and_leaves_the_maps_variables_alone(shop):
    query = "out : {$Maker} :- shop : {{Price => $Maker}}, $Maker > $Price, $Page_part = $To."
    assert shop.answer(query, Part="1", Price="5", Page_part="a", To="a") == ["6"]


def test_one_read_fills_the_next_whatever_their_order(shop):
    query = "out : {$M} :- shop : {{Part => $S, Maker => $M}}, shop : {{Part => 1, Successor => $S}}."
    assert shop.answer(query) == ["Hexo"]
    assert shop.fetched == ["/", "/find?q=1", "/find?q=2"]


def test_two_records_in_one_read(shop):
    query = "out : {$A => $B} :- shop : {{Part => 1, Maker => $A}, {Part => 2, Size => $B}}."
    assert shop.answer(query) == {"Gluco": "M6"}
    assert shop.fetched == ["/", "/find?q=1", "/find?q=2", "/sheet2"]


def test_recursion_through_a_site(shop):
    result = shop.run('line : {"1"}. line : {$B} :- line : {$A}, shop : {{Part => $A, Successor => $B}}.')
    assert result.to_python() == ["1", "2", "3"]


@pytest.mark.parametrize(
    "rest",
    [
        "Maker => Hexo}}",
        "Maker => /^H/}}",
        "Maker => $M}}, $M != Gluco",
        "Maker => $M}}, $M in {Hexo}",
        "Maker => $M}}, makers : {$M}",
        "Maker => $M}}, not $M ~ /^G/",
        "Price => $X}}, limits : {$P => $Least}, $X > $Least",
    ],
)
def test_a_test_on_one_page_spares_the_next(shop, rest):
    rules = "makers : {Hexo}. limits : {1 => 6, 2 => 8, 3 => 2}."
    query = rules + " out : {$L} :- $P in {1, 2, 3}, shop : {{Part => $P, Left => $L, " + rest
    assert shop.answer(query) == ["20"]
    assert [path for path in shop.fetched if "stock" in path] == ["/stock2"]


def test_a_loose_test_is_not_made_a_join(shop):
    query = 'out : {$L} :- $M in "Hexo Ltd", $P in {1, 2}, shop : {{Part => $P, Maker => $M, Left => $L}}.'
    assert shop.answer(query) == ["20"]


def test_optional_fields_are_null_without_the_link_or_the_label(shop):
    query = """out : {{P => $P, W => $W, S => $S, N => $N}} :-
        $P in {1, 2, 3}, shop : {{Part => $P, ?Weight => $W, ?Size => $S, ?Successor => $N}}."""
    assert shop.answer(query) == [
        {"P": 1, "W": "12 g", "S": "M8", "N": "2"},
        {"P": 2, "W": None, "S": "M6", "N": "3"},
        {"P": 3, "W": None, "S": None, "N": None},
    ]


def test_optional_fields_of_one_row_stay_together(shop):
    query = "out : {$Q => $X} :- shop : {{Part => 1, ?Quantity => $Q, ?Price => $X}}."
    assert shop.answer(query) == {"1": "6", "10": "5"}


@pytest.mark.parametrize(
    ("condition", "parts"),
    [
        ("not shop : {{Part => $P, Maker => Gluco}}", [2]),
        ("shop : {not {Part => $P, Maker => Hexo}}", [1, 3]),
        ("shop : {?{Part => $P, Maker => Hexo, Price => $X}}, $X = null", [1, 3]),
        ("shop : {{Part => $P, not Weight => $}}", [2, 3]),
        ("shop : {{Part => $P, Weight => null}}", [2, 3]),
        ("shop : {{Part => $P, not Maker => Gluco}}", [2]),
    ],
)
def test_negation(shop, condition, parts):
    assert shop.answer(f"out : {{$P}} :- $P in {{1, 2, 3}}, {condition}.") == parts


def test_equal_rows_each_count(shop):
    query = "out : {Sum => sum($X), N => count($X)} :- shop : {{Part => (1 | 2), Price => $X}}."
    assert shop.answer(query) == {"Sum": 29, "N": 4}


def test_nothing_to_look_up_fetches_nothing(shop):
    result = shop.run("out : {$M} :- $P in {}, shop : {{Part => $P, Maker => $M}}.")
    assert (result.to_python(), shop.fetched, result.names) == ([], [], ["out"])


def test_a_map_that_is_not_read_costs_nothing(shop):
    assert (shop.answer("out : {1}."), shop.fetched) == ([1], [])


@pytest.mark.parametrize(
    ("query", "words"),
    [
        ("shop : {{Price => $X}}", ["Part number", "`home` to `part`", "value to Part", "reach Price"]),
        ("shop : {{Part => $X, Price => $Y}}", ["query:1:32", "value to Part"]),
        ("shop : {{Part => /1/, Price => $X}}", ["value to Part"]),
        ("shop : {{Part => $X, Successor => $Y}}, shop : {{Part => $Y, Successor => $X}}", ["value to Part"]),
        ("shop : {{Part => 1, Prize => $X}}", ["no field Prize", "did you mean `Price`"]),
        ("shopp : {{Price => $X}}", ["did you mean `shop`"]),
        ("shop : {Price => $X}", ["{{Field => $X"]),
        ("shop : {$X}", ["naming the fields"]),
        ("shop : {{Part => 1, Price => $Y}}", ["nothing binds $X"]),
        ("$X = 1, not shop : {{Part => 1}, {Part => 2}}", ["one record at a time"]),
        ("$X = 1. shop : {1}", ["is the site of"]),
    ],
)
def test_mistakes_are_found_before_any_fetch(shop, query, words):
    with pytest.raises(htmlql.QueryError) as caught:
        shop.run(f"out : {{$X}} :- {query}.")
    assert [word for word in words if word not in str(caught.value)] == []
    assert shop.fetched == []


def test_the_entry_url_may_wait_for_the_run(shop):
    text = "out : {$M} :- shop : {{Part => 1, Maker => $M}}."
    query = htmlql.compile(text, sites=shop.maps, cache=False, engine=shop.engine)
    assert 'submit($Page_home, {"Part number" => $Part})' in query.datalog
    assert query.run(params={"Start": shop.url}).to_python() == ["Gluco"]
    with pytest.raises(htmlql.QueryError, match="--set Start="):
        query.run()


def test_the_plan_is_a_query_of_its_own(shop):
    text = "out : {$M => $W} :- shop : {{Part => 1, Maker => $M}}, shop : {{Part => 1, ?Weight => $W}}."
    plan = htmlql.compile(text, sites=shop.maps).plan
    shop.maps.clear()
    assert shop.answer(plan) == {"Gluco": "12 g"}


def test_the_plan_names_parameters_and_keeps_the_querys_layout(shop):
    text = "out : {$M} :-  # makers\n  $Ids ~ {a.$Mark, b => $P},\n  shop : {{Part => $P,\n Maker => $M}}."
    params = {"Ids": {"a": ["secret"], "b": "2"}, "Mark": "secret"}
    plan = htmlql.compile(text, sites=shop.maps, params=params).plan
    assert plan.endswith(text)
    assert "$Ids ~ {a => {$Mark}, b => $P}" in plan
    assert shop.answer(text, **params) == ["Hexo"]


def test_a_standalone_script_needs_neither_map_nor_site(shop, tmp_path):
    text = "out : {$L => $W} :- $P in {1, 3}, shop : {{Part => $P, Left => $L, ?Weight => $W}}."
    query = htmlql.compile(text, params={"Start": shop.url}, sites=shop.maps, cache=False)
    expected = str(query.run())
    (tmp_path / "script.py").write_text(query.standalone())
    shop.maps[0].unlink()
    shop.routes.clear()
    done = subprocess.run(
        [sys.executable, tmp_path / "script.py"], capture_output=True, text=True, check=True
    )
    assert done.stdout.strip() == expected
    assert "12 g" in expected


def test_explain_follows_the_plan(shop):
    text = "out : {$M} :- shop : {{Part => 1, Maker => $M}}."
    query = htmlql.compile(text, params={"Start": shop.url}, sites=shop.maps, cache=False)
    assert "find?q=1" in str(query.explain(answer="Gluco"))
    assert "misfits" not in str(query.explain())
