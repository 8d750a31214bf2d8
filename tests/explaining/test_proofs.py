from pathlib import Path

import pytest
from command.command_runner import finish, start

import htmlql
from htmlql.facts.model.notation import show

ROADS = htmlql.Page({"a": ["b"], "b": ["a", "c"], "c": ["a", "d"]}, "roads")
SHOP = """version = 1
name = "shop"
pages.home.url = "{url}/"
pages.part.patterns = ["*Price => $Price"]
[[edges]]
from = "home"
to = "part"
form.Part = "$Part"
"""


def proof(text, *sources, answer, **options):
    return htmlql.compile(text).explain(*sources, answer=answer, **options).proof


def places(derivation):
    return [str(place) for step in derivation.steps for place in step.places]


def values(found):
    return [show(each.value) for each in found.derivations]


def test_a_crawl_is_proven_back_to_its_start_with_source_lines():
    found = proof(Path("teas.hql"), answer="Keemun")
    assert [each.result for each in found.derivations] == ["teas", "pages", "pages"]
    tea, second_page, start_page = found.derivations
    assert [step.derivations for step in tea.steps] == [[2], [], []]
    assert (second_page.steps[0].derivations, start_page.steps) == ([3], [])
    for place, text in zip(places(tea), ["Keemun Hao Ya", "China", "£11.00"], strict=True):
        file, line = place.split(":")
        assert text in Path(file).read_text("utf-8").splitlines()[int(line) - 1]


@pytest.mark.parametrize(
    "answer",
    ["Keemun Hao Ya", "keemun", "11.00", "11", "Price => 11", "{Tea => Keemun Hao Ya, Origin => China},"],
)
def test_ways_to_name_an_answer(answer):
    found = proof(Path("teas.hql"), answer=answer)
    assert (found.direct, found.derivations[0].bindings["Name"]) == (1, "Keemun Hao Ya")


def test_a_page_is_named_by_its_path_and_a_row_by_itself():
    explanation = htmlql.compile(Path("teas.hql")).explain()
    assert len(explanation.prove("site/catalogue-3.html", "pages").derivations) == 3
    assert explanation.prove(explanation.result.value[1]).derivations[0].bindings["Origin"] == "Japan"


def test_what_is_not_an_answer_is_refused_with_the_nearest():
    with pytest.raises(htmlql.UsageError, match="Chyna is not in `teas`; did you mean China"):
        proof(Path("teas.hql"), answer="Chyna")


def test_a_proof_in_a_cycle_is_the_shortest_and_does_not_use_itself():
    text = """path : {{From => $A, To => $C}} :- path : {{From => $A, To => $B}}, $U : {$B => {$C}}.
              path : {{From => $A, To => $B}} :- $U : {$A => {$B}}."""
    found = proof(text, ROADS, answer="{From => a, To => a}")
    assert values(found) == ["{{From => a, To => a}}", "{{From => a, To => b}}"]


def test_mutual_recursion():
    text = """even : {a}.  odd : {$B} :- even : {$A}, $U : {$A => {$B}}.
              even : {$B} :- odd : {$A}, $U : {$A => {$B}}."""
    found = proof(text, ROADS, answer="d", result="odd")
    assert [(each.result, show(each.value)) for each in found.derivations] == [
        ("odd", "{d}"),
        ("even", "{c}"),
        ("odd", "{b}"),
        ("even", "{a}"),
    ]


def test_a_long_chain_needs_no_deep_recursion():
    found = proof("n : {0}. n : {$N + 1} :- n : {$N}, $N < 1500.", answer="1500")
    assert len(found.derivations) == 1501 and "with $N = 1499" in str(found)


def test_one_member_of_a_grouped_set_and_the_set_whole():
    text = "next : {$A => {$B}} :- $U : {$A => {$B}}. out : {{From => $A, All => $S}} :- next : {$A => $S}."
    assert values(proof(text, ROADS, answer="c => {d}", result="next")) == ["{c => {d}}"]
    assert values(proof(text, ROADS, answer="From => c"))[1:] == ["{c => {a}}", "{c => {d}}"]


def test_an_aggregate_rests_on_each_of_its_matches():
    found = proof(Path("scores.hql"), "site/teas", answer="Dragon Well")
    assert [each.bindings["Score"] for each in found.derivations] == ["9", "8"]


def test_equal_values_count_apart_and_many_are_cut_short():
    page = htmlql.Page("<title>T</title>" + "<p><b>Price:</b> 6" * 25)
    found = proof("out : {Total => sum($P)} :- $U : {Price => $P, (Title | Price)}.", page, answer="150")
    assert (found.direct, found.more) == (10, 15)


def test_a_copied_document(folder):
    (folder / "list.pdf").write_bytes(b"%PDF-1.4\n")
    explanation = htmlql.compile('"copy.pdf" : $X :- "list.pdf" : $X.').explain(answer="list.pdf")
    assert places(explanation.proof.derivations[0]) == ["list.pdf"] and not explanation.rules[0].failure


def test_a_count_of_nothing():
    assert "no match" in str(proof("out : {N => count($X)} :- $U : {z => $X}.", ROADS, answer="0"))


def test_locators_negations_and_optional_parts():
    text = """out : {{$N, $B}} :- $U : {css(".tea") => {$N<>, ?css(".badge") => $B}}, not $U : {*Price}."""
    explanation = htmlql.compile(text).explain("site/catalogue-1.html")
    (sencha,), (assam,) = (explanation.prove(name).derivations for name in ("Sencha", "Assam"))
    assert places(sencha) == ["site/catalogue-1.html:17", "site/catalogue-1.html:19", "site/catalogue-1.html"]
    assert places(assam) == ["site/catalogue-1.html:13", "site/catalogue-1.html"]
    assert sencha.steps[1].is_negated and sencha.steps[0].places[1].node is not None


@pytest.mark.parametrize("cache", [True, False])
def test_nothing_is_fetched_or_sent_twice(serve, cache):
    form = '<form method="post" action="/search"><label>Word <input name="q"></label></form>'
    site = serve(
        {"/": form, "/search": '<a href="/hit">Hit</a><a href="/gone">Gone</a>', "/hit": "\n<title>T"}
    )
    text = f"""out : {{$T => status($L)}} :-
        $R = submit("{site.url}/", {{Word => tea}}), $R : {{*<$L>}}, $L : {{Title => $T}}."""
    explanation = htmlql.compile(text, cache=cache).explain()
    asked = sorted(site.paths)
    assert places(explanation.prove("T").derivations[0])[-1] == f"{site.url}/hit:2"
    assert [each.matches for each in explanation.rules[0].conditions] == [1, 2, 1]
    assert f"): {site.url}/gone" in str(explanation)
    assert sorted(site.paths) == asked == ["/", "/gone", "/hit", "/search"]


@pytest.mark.parametrize("engine", ["pydatalog", "seminaive"])
def test_the_command_names_the_engine_and_reads_standard_input_once(folder, engine):
    words = ("explain", "-e", "out : {$P} :- $U : {Price => $P}.", "-", "--answer", "£6", "--engine", engine)
    status, out, _ = finish(start(folder, *words), "<meta charset=utf-8>\n\n<p><b>Price:</b> £6")
    assert status == 0 and ':3  Price => "£6"' in out
    assert out.endswith(f"engines: {engine} within pages, {engine} across them\n")


def test_a_read_of_a_site_is_proven_through_its_planned_rules(serve, folder):
    form = '<form action="/part"><label>Part <input name="p"></label></form>'
    site = serve({"/": form, "/part": "<h1>Bolt</h1>\n<p><b>Price:</b> 6"})
    (folder / "shop.toml").write_text(SHOP.format(url=site.url))
    query = htmlql.compile("out : {$X} :- shop : {{Part => b7, Price => $X}}.", sites=["shop.toml"])
    explanation = query.explain(answer="6")
    found = [place for each in explanation.proof.derivations for place in places(each)]
    assert any(place.endswith("/part?p=b7:2") for place in found)
    assert [each.failure for each in explanation.rules if each.result == "out"] == [None]
