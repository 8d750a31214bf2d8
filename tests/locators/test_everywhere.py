"""`comments` and `markup`, and all four of the newer locators on each engine and parser."""

import random
import runpy

import pytest

import htmlql
from htmlql.facts.predicates.page_view import PageView

PAGE = htmlql.Page(
    """<!-- first --><!doctype html><?xml version="1.0"?><title>Mug</title>
    <script type="application/ld+json">{"@type": "Product", "name": "Mug", "brand": {"name": "Kiln"}}</script>
    <div class=note title='a "b" <c>' hidden><p>Dry&nbsp;<b>slowly</b> &amp; <br><!-- inner --></div>
    <p>Sold by: <a href=a>Acme</a> Inc<!----><p>Weight<p>4 kg</p></html><!-- last -->"""
)
NOTE = (
    '<div class="note" title="a &quot;b&quot; &lt;c&gt;" hidden="">'
    "<p>Dry&nbsp;<b>slowly</b> &amp; <br><!-- inner --></p></div>"
)
CASES = [
    ("near(/sold by|weight/) => $X", ["Acme Inc", "4 kg"]),
    ('schema("Product") => {brand => $X}', ["Kiln"]),
    ("comments() => $X", ["first", "inner", "last"]),
    ('css("title"), comments() => $X', ["first", "inner", "last"]),
    ('css(".note") => {comments() => $X}', ["inner"]),
    ('css(".note") => {markup() => $X}', [NOTE]),
]


@pytest.mark.parametrize(("pattern", "expected"), CASES)
def test_each_engine_parser_and_script_agrees(pattern, expected, tmp_path, capsys):
    query = htmlql.compile(f"out : {{text($X)}} :- $U : {{{pattern}}}.")
    result = query.run(PAGE)
    assert result.to_python() == expected
    assert query.run(PAGE, engine="pydatalog", parser="html5lib").to_python() == expected
    (tmp_path / "script.py").write_text(query.standalone(PAGE), "utf-8")
    runpy.run_path(str(tmp_path / "script.py"), run_name="__main__")
    assert capsys.readouterr().out == f"{result}\n"
    assert f"has {len(expected)} match" in str(query.explain(PAGE))


def test_markup_in_the_pages_own_set_is_the_whole_page():
    result = htmlql.query("out : {$X} :- $U : {markup() => $X}.", htmlql.Page("<p>a"))
    assert result.to_python() == ["<html><head></head><body><p>a</p></body></html>"]


@pytest.mark.parametrize("engine", ["seminaive", "pydatalog"])
@pytest.mark.parametrize("name", ["near", "schema", "comments", "markup"])
def test_a_result_or_a_function_may_have_a_locators_name(name, engine):
    text = f"{name} : {{$T}} :- $U : {{Title => $T}}. out : {{{name}($T)}} :- {name} : {{$T}}."
    result = htmlql.query(text, PAGE, functions={name: str.upper}, engine=engine)
    assert result.to_python() == ["MUG"]
    label = htmlql.query(f"out : {{$X}} :- $U : {{{name} => $X}}.", htmlql.Page({name: "a"}), engine=engine)
    assert label.to_python() == ["a"]


def test_both_parsers_write_random_markup_alike():
    chance = random.Random(3)
    parts = ["<div a='<\"&'>", "</div>", "<span b>", "</span>", "<br>", "<!-- c -->", "<!--", "&lt;\xa0", "x"]
    parts += ["<script>1<2&</script>", "<textarea><&</textarea>", "<svg viewBox=1><path/></svg>", "<!x>"]
    parts += ["y<template><b>a</b><template>b</template></template>", "<svg><link>a</link></svg>"]
    pages = [
        htmlql.Page("".join(chance.choices(parts, k=8)), url=f"https://a.example/{n}") for n in range(150)
    ]
    query = htmlql.compile("out : {{$U, $M, $C}} :- $U : {markup() => $M, ?comments() => $C}.")
    rows = query.run(*pages, jobs=1).to_python()
    assert len(rows) >= len(pages)
    assert rows == query.run(*pages, jobs=1, parser="html5lib").to_python()


@pytest.mark.parametrize("markup", ["<del>$30</del> $19.99", "<s><a href=a>$30</a></s> <a href=b>$19.99</a>"])
def test_a_standalone_script_passes_over_a_struck_out_price(markup, capsys):
    query = htmlql.compile('out : {price($P)} :- $U : {css("p") => $P}.')
    exec(query.standalone(htmlql.Page(f"<p>{markup}")), {"__name__": "__main__"})
    assert capsys.readouterr().out == "{19.99}\n"


def test_find_offers_the_wording_before_a_value():
    page = htmlql.Page("<div><span>Ships in</span> <span>2 days</span></div>")
    assert htmlql.find(page, "2 days").found[0].patterns[-1].text == '{near("Ships in") => $X}'


def test_attributes_come_in_the_order_that_ranking_their_elements_gives(monkeypatch):
    choose = random.Random(3).choice
    tags = (
        f"<{choose('bi')} {choose('yz')}=a{n} {choose('wx')}=b{n}>{choose(['', '</b>'])}" for n in range(40)
    )
    query = 'o : {$Z, $W} :- $U : {css("b, i") => {?@z => $Z, ?@w => $W}}.'
    page = htmlql.Page("".join(tags))
    quick = htmlql.query(query, page).to_python()
    never = property(lambda view: False, lambda view, value: None)
    monkeypatch.setattr(PageView, "_is_numbered_in_order", never, raising=False)
    assert len(quick) > 20 and quick == htmlql.query(query, page).to_python()


def test_a_few_finds_come_in_the_order_that_numbering_the_page_gives(monkeypatch):
    choose = random.Random(4).choice
    page = htmlql.Page("".join(f"<{choose('biu')} z={n}>t{n}{choose(['', '</b>', '<p>'])}" for n in range(9)))
    query = 'o : [{A => $A, B => $B}] :- $U : {css("i, u") => $A, css("b, p") => {?css("u, i") => $B}}.'
    quick = htmlql.query(query, page).to_python()
    monkeypatch.setattr("htmlql.facts.predicates.page_view._FEW_FINDS", 0)
    assert len(quick) > 10 and quick == htmlql.query(query, page).to_python()
