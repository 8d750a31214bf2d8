import random

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from ply_log import build_log
from selectolax.lexbor import LexborHTMLParser

from htmlql.facts.errors import QueryError
from htmlql.facts.reading.locators.oll import Search, parse_locator
from htmlql.facts.reading.locators.oll.parser import Grammar

PART = """
<table><tr><td>Menu</td></tr></table>
<table><tr><td>Logo</td></tr><tr><td>Links</td><td>
<b>Pricing</b><!-- prices -->
<table><thead><tr><th>Order Quantity<th>Unit Price<tbody><tr><td>1 - 9<td class="big price">16.08
<tr><td>10 - 50<td class=price>13.16</table>
<p><b>Component&nbsp;Detail</b></p><script>Component()</script>
<table><tr><th>Manufacturer<td>Gluco<tr><th>Available<td>38</table>
<a href="/sheet.html">It's a 5* sheet</a>
</td></tr></table>"""


def found(expression, html=PART, inside=None):
    page = LexborHTMLParser(html)
    start = page.css_first(inside) if inside else page.body
    matches = Search(start).locate(parse_locator(expression))
    return [(node.text().strip(), *numbers) if numbers else node.text().strip() for node, numbers in matches]


@pytest.mark.parametrize(
    ("expression", "expected"),
    [
        ("table", ["Menu"]),
        ("table, table.tr, tr.td", ["Links"]),
        ("TABLE(2).TR(2).TD", ["Links"]),
        ("table(3)", []),
        ("*.text[contents -> '*Component*'], table.tr(2).td(1)", ["38"]),
        ("*.text[contents -> '*Component*']", ["Component\xa0Detail"]),
        ("*.p[contents -> 'Component Detail'], table.tr.td", ["Gluco"]),
        ("*.text[contents -> 'Pricing'], table.last.last", ["13.16"]),
        ("*.text[contents -> 'Pricing'], table.tr(last).td(-2)", ["10 - 50"]),
        ("*.text[contents -> 'Pricing'], table.tr($Row).td(2)", [("16.08", 2), ("13.16", 3)]),
        ("*.text[contents -> 'Pricing'], table.tr($N).any($N)", [("Order Quantity", 1), ("16.08", 2)]),
        ("*.text[contents -> 'Pricing'], table.tr($).td", ["1 - 9", "10 - 50"]),
        ("*.text[contents -> 'Pricing'], table.tr, tr.td", ["1 - 9"]),
        ("*.thead.tr.th(2)", ["Unit Price"]),
        ("*.thead, tbody.tr(2).td", ["10 - 50"]),
        ("table.tbody.tr.td", ["Menu"]),
        ("*.td[class -> 'price']", ["16.08", "13.16"]),
        ("*.td[class -> 'price'](2)", ["13.16"]),
        ("*.td[class -> 'price', contents -> '16*']", ["16.08"]),
        ("*.tr.td(1)[class -> 'price']", []),
        ("*.tr.td[class -> 'price']", ["16.08", "13.16"]),
        ("*.th[contents -> 'Available' | 'Manu*'], td", ["Gluco", "38"]),
        ("*.text[contents -> 'Component Detail'], *.text(1)", ["Manufacturer"]),
        ("*.tr[contents -> 'Manufacturer Gluco'], *.td", ["38"]),
        (r"*.a[contents -> 'It\'s a 5\* *']", ["It's a 5* sheet"]),
        ("*.a[contents -> 'It*sheet*sheet']", []),
        ("*.text[words -> 'Menu'], *.text[words -> '*'](1)", ["Logo"]),
        ("*.b, any(1)[tag -> 'table'].tr.th", ["Order Quantity"]),
        ("*.script.text", ["Component()"]),
        ("*.table.*.th[contents -> 'Available']", ["Available"]),
    ],
)
def test_steps(expression, expected):
    assert found(expression) == expected
    assert parse_locator(str(parse_locator(expression))) == parse_locator(expression)


def test_words_ignore_colons_and_separators():
    for html in ("<b>Area:</b><i>5</i>", "<b>• Area</b> : <i>5</i>"):
        assert found("*.text[words -> 'Area'], any[words -> '*']", html) == ["5"]


@pytest.mark.parametrize(
    ("heading", "expected"),
    [
        ("Needs", ["egg", "milk"]),
        ("Top", ["milk"]),
        ("Method", ["stir"]),
        ("Cake", ["egg", "milk", "stir", "share"]),
    ],
)
def test_a_section_ends_at_its_next_heading_or_with_its_element(heading, expected):
    html = """<h1>Cake</h1><div><header><h2>Needs:</h2></header><ul><li>egg</ul><h3>Top</h3><ul><li>milk</ul>
        <h2>Method</h2><ol><li>stir</ol></div><ul><li>share</ul>"""
    assert found(f"*.li[under -> '{heading}']", html) == expected


def test_an_attribute_called_under_is_still_tested():
    assert found("*.p[under -> 'a']", "<h2>b</h2><p under=a>1<p>2") == ["1"]


def test_a_search_never_leaves_its_start():
    html = "<div><b>Price</b></div><i>5</i>"
    assert found("*.b, i", html) == ["5"]
    assert found("b, i", html, inside="div") == found("b, *.i", html, inside="div") == []


def test_variables_are_listed_once_without_their_sign():
    assert parse_locator("table($T).tr($).td($Cell).b($T)").variables == ("T", "Cell")


def test_scans_from_every_row_of_a_long_table():
    html = "<table>" + "<tr><td>x" * 20_000
    assert len(found("table.tr($), tr($)", html)) == len(found("*.tr, *.td", html)) == 19_999
    assert found("*.td, p", html) == []


@pytest.mark.parametrize(
    ("expression", "column", "words"),
    [
        ("", 1, "ends too soon"),
        ("table..tr", 7, "expected"),
        ("tr(0)", 4, "count from 1"),
        ("tr(Row)", 4, "$Row"),
        ("td[class = 'a']", 10, "td[class -> 'price']"),
        ("td[class -> 'a]", 13, "never closed"),
        ("//div/p", 1, "XPath"),
        ("body.p", 1, "inside the body"),
        ("p.text[id -> 'a']", 3, "no attributes"),
        ("p.last(2)", 3, "no number"),
    ],
)
def test_mistakes_name_their_place(expression, column, words):
    with pytest.raises(QueryError) as caught:
        parse_locator(expression)
    assert caught.value.column == column
    assert words in str(caught.value)


def test_the_grammar_has_no_conflicts():
    assert "WARNING" not in build_log(Grammar())


def parses_back_or_is_refused(text):
    try:
        locator = parse_locator(text)
    except QueryError as error:
        assert error.line >= 1 and str(error)
        return False
    assert parse_locator(str(locator)) == locator
    found(text)
    return True


@settings(max_examples=200, derandomize=True, deadline=None, database=None)
@given(st.text(max_size=30))
@example("İ")
def test_any_text_parses_or_is_refused(text):
    parses_back_or_is_refused(text)
    parses_back_or_is_refused(f"*.td[contents -> '{text}']")


def test_shuffled_tokens_parse_or_are_refused():
    chance = random.Random(1)
    words = [
        "td",
        ".tr",
        ", text",
        ".*.any",
        ".last",
        "(2)",
        "($N)",
        "($)",
        "[id -> 'a*']",
        "[",
        "'",
        "\\",
        "*",
    ]
    tries = ["table" + "".join(chance.choices(words, k=chance.randint(1, 5))) for _ in range(1500)]
    assert sum(map(parses_back_or_is_refused, tries)) > 100
