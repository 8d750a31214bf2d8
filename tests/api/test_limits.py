import pytest

import htmlql

COUNTING = "n : {0}. n : {$X + 1} :- n : {$X}."


@pytest.mark.parametrize("engine", ["auto", "pydatalog", "seminaive"])
def test_a_rule_that_counts_for_ever_stops_and_says_so(engine):
    with pytest.raises(htmlql.IncompleteError, match="--max-rounds") as raised:
        htmlql.query(COUNTING, engine=engine, max_rounds=50)
    assert raised.value.result.to_python() == list(range(50))


def test_a_product_that_explodes_stops_and_says_so():
    page = htmlql.Page(list(range(2000)))
    with pytest.raises(htmlql.IncompleteError, match="--max-facts") as raised:
        htmlql.query("out : {{$A, $B, $C}} :- $U : {$A, $B, $C}.", page, max_facts=50_000)
    assert raised.value.result.to_python() == []


def test_a_product_that_explodes_inside_a_page_names_the_page():
    page = htmlql.Page([list(range(2000))], "big.json")
    with pytest.raises(htmlql.IncompleteError, match="big.json.*--max-facts"):
        htmlql.query("out : {{$A, $B, $C}} :- $U : {{$A, $B, $C}}.", page, max_facts=50_000)


@pytest.mark.parametrize(
    "step", ["concat($X, $X)", "$X + a", "union({$X}, {{$X}})", "k => $X", "$X => $X", "$X<u>"]
)
def test_a_value_that_grows_for_ever_is_refused(step):
    with pytest.raises(htmlql.HtmlqlError, match="--max-"):
        htmlql.query(f"r : {{a}}. r : {{$Y}} :- r : {{$X}}, $Y = {step}.", max_facts=100_000)


@pytest.mark.parametrize(
    "text",
    [
        "out : " + "{" * 5000 + "}" * 5000,
        "out : {a} :- $U : " + "{" * 5000 + "}" * 5000,
        "out : {a} :- $U : {" + "not *" * 5000 + "a}",
        "out : {1" + " + 1" * 5000 + "}",
        "out : {a} :- $U : {" + "a." * 5000 + "}",
    ],
    ids=["head", "braces", "prefixes", "sum", "dots"],
)
def test_a_query_that_is_nested_too_deeply_is_refused(text):
    with pytest.raises(htmlql.QueryError, match="--max-depth"):
        htmlql.compile(text)


def test_a_query_just_inside_the_limit_is_answered():
    value = "x"
    for _ in range(70):
        value = {"a": value}
    text = "out : {$X} :- $U : " + "{a => " * 70 + "$X" + "}" * 70
    assert htmlql.query(text, htmlql.Page(value)).to_python() == ["x"]


def test_many_rules_and_a_long_chain_of_pages(tmp_path):
    rules = ["r0 : {a}.", *(f"r{n + 1} : {{$X}} :- r{n} : {{$X}}." for n in range(1200))]
    assert htmlql.query("\n".join(reversed(rules)), result="r1200").to_python() == ["a"]
    for number in range(1200):
        (tmp_path / f"{number}.html").write_text(f"<a href='{number + 1}.html'>Next</a>")
    chain = "p : {$Start}. p : {$N} :- p : {$P}, $P : {Next<$N>}."
    assert len(htmlql.query(chain, params={"Start": tmp_path / "0.html"})) == 1201


def test_long_lists_take_their_shortcuts_to_the_same_answers():
    page = htmlql.Page({"all": [{"n": str(number)} for number in range(400)]})
    text = """
        out : {$N} :- $U : {all => ($All ~ {{n => $N}})}, length($All) = 400, $N in $Wanted.
        whole : {All => $All} :- $U : {all => ($All ~ {{n => $N}})}, $N != x."""
    result = htmlql.query(text, page, params={"Wanted": list(range(390, 500))})
    assert result["out"].to_python() == [str(number) for number in range(390, 400)]
    assert len(result["whole"].to_python()["All"]) == 400


def test_sources_that_together_pass_the_limit_on_facts_say_so():
    pages = [htmlql.Page(list(range(40)))] * 3
    with pytest.raises(htmlql.IncompleteError, match="--max-facts"):
        htmlql.query("out : {$X} :- $U : {$X}.", pages, max_facts=100)
