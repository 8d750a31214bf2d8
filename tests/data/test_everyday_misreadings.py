"""Everyday pages, replies and queries whose answer would look right and be wrong."""

import pytest

import htmlql
from htmlql.facts.reading.formats.kinds import likely_kinds
from htmlql.ui.command.main import main

STOCK = htmlql.Page(
    "<p><b>Shop:</b> Bath<table><tr><th>Item<th>Price"
    "<tr><td>Mug<td>6<tr><td>Cup<td>6<tr><td>Jug<td>9<tr><td>Jug<td>9</table>"
)
CARDS = htmlql.Page(
    "<h1>Pots</h1>"
    "<div class=c><a href=m><img src=m.png></a><a href=m><h3>Mug</h3></a><i>6</i><b>x</b><b>x</b></div>"
    "<div class=c><a href=j><img src=j.png></a><a href=j><h3>Jug</h3></a><i>9</i><b>y</b></div>"
)
CRUMBS = htmlql.Page("<ul><li>Home<li>Teas</ul><h2>Sencha</h2><h2>Matcha</h2>")
CUT = b"<html><head><title>Stock</title></head><body><div><p><b>Price:</b> 6<p><b>Size:</b> 9"


@pytest.mark.parametrize(
    ("page", "query", "codes"),
    [
        (STOCK, "out : {$N} :- $U : {*Item => $N, *Price => $P}, $P > 7.", ["rows-multiplied"]),
        (STOCK, "out : {$N} :- $U : {*Item => $N, *Price => 9}.", ["rows-multiplied"]),
        (STOCK, "out : {$N} :- $U : {*Item => $N, *Shop => Bath}.", []),
        (STOCK, "out : {$N} :- $U : {*{Item => $N, Price => $P}}, $P > 7.", []),
        (CARDS, 'out : {$N} :- $U : {css("h3") => $N, css("i") => $P}, $P > 7.', ["rows-multiplied"]),
        (CARDS, 'out : {$N} :- $U : {css("h3") => $N, css("h1") => Pots}.', []),
        (CRUMBS, 'out : {$N} :- $U : {css("h2") => $N, css("li") => Teas}.', []),
        (STOCK, "out : {Item => $N, Price => $P} :- $U : {*{Item => $N, Price => $P}}.", ["rows-merged"]),
        (STOCK, "out : {Item => $N, Shop => $S} :- $U : {*Item => $N, *Shop => $S}.", []),
        (
            STOCK,
            "r : {{$N, $P}} :- $U : {*{Item => $N, Price => $P}}. out : [$R] :- r : {$R}.",
            ["rows-merged"],
        ),
        (
            CARDS,
            'out : [{$N, $L}] :- $U : {css(".c") => {css("h3") => $N, css("a") => {@href => $L}}}.',
            ["rows-multiplied"],
        ),
        (
            CARDS,
            'out : [{$N, first($L)}] :- $U : {css(".c") => {css("h3") => $N, css("a") => {@href => $L}}}.',
            [],
        ),
        (CARDS, 'out : [{$N, $B}] :- $U : {css(".c") => {css("h3") => $N, css("b") => $B}}.', []),
        (STOCK, 'out : {number("1 hr 30 mins")}.', ["number-doubtful"]),
        (STOCK, 'out : {number("5 ft 11 in")}.', ["number-doubtful"]),
        (STOCK, 'out : {"$19.99" + "$5.00"}.', ["number-doubtful"]),
        (STOCK, 'out : {"1,200" + "5"}.', ["number-doubtful"]),
        (STOCK, 'out : {"12" + "Mill Lane", "2024-03-04" + "10:30"}.', []),
        (STOCK, 'out : {number("2 hours"), number("30 mins")}.', []),
    ],
)
def test_doubts(page, query, codes):
    assert [each.code for each in htmlql.query(query, page).diagnostics] == codes


@pytest.mark.parametrize(
    ("html", "text"),
    [
        ('5<span class="badge bg-info">2</span>', "5 2"),
        ('<span class="mr-2">Ann</span><span class="x">lee</span>', "Ann lee"),
        ('$19.99<span class="text-sm ml-1">3 left</span>', "$19.99 3 left"),
        ('$19<span class="ml-1 align-top">99</span>', "$19⁹⁹"),
        ('$19<span class="ml-1">.99</span>', "$19.99"),
        ('<span class="material-icons">location_on</span>Leeds', "Leeds"),
        ('<i class="material-symbols-outlined">looks_3</i> 4.4', "4.4"),
        ('<i class="material-icons">check</i>', "check"),
        ('<span class="hidden md:inline">1,200</span><span class="md:hidden">1.2K</span>', "1,200 1.2K"),
        ('Jan<span class="hidden md:inline">uary</span>', "January"),
        ('Tide<span class="ml-0 text-blue">water</span>', "Tidewater"),
    ],
)
def test_badges_margins_and_icons_do_not_run_into_words(html, text):
    assert list(htmlql.convert(f"<p>{html}")) == [text]


def test_csv_that_is_served_as_plain_text_stays_lines_for_the_queries_that_split_them():
    assert likely_kinds("name,price\nMug,6\nJug,9\n", "text", "http://a.test/export") == ["text"]


def test_an_xml_elements_attributes_are_no_part_of_its_text():
    page = htmlql.Page('<?xml version="1.0"?><r><p><n type="html">Mug</n><cost tax="20">6.5</cost></p></r>')
    rule = 'out : {text($N), number($C), $T} :- $U : {*{n => $N, cost => ($C ~ {"@tax" => $T})}}.'
    assert htmlql.query(rule, page).to_python() == ["Mug", 6.5, "20"]
    assert (
        htmlql.query("out : [{Cost => $C}] :- $U : {*cost => $C}.", page).to_csv().endswith("@tax: 20; 6.5\n")
    )


@pytest.mark.parametrize("pattern", ["*Price => $P", 'near("Price") => $P'])
def test_the_parts_that_react_streams_are_read(pattern):
    page = htmlql.Page(
        '<p>Loading</p><div hidden id="S:0"><p><b>Price:</b> 6</div>'
        '<div hidden id="old"><p><b>Price:</b> 7</div>'
    )
    assert htmlql.query(f"out : [$P] :- $U : {{{pattern}}}.", page).to_python() == ["6"]


@pytest.mark.parametrize(
    ("html", "pattern", "hint"),
    [
        ("<title>App</title><script src=a.js></script><div id=root></div>", 'css("h3") => $N', "--render"),
        ("<title>App</title><script src=a.js></script><div id=root></div>", "*Price => $N", "--render"),
        ("<script src=a.js></script><p>" + "word " * 40, 'css("h3") => $N', None),
        ("<table class=t><tr><td>1</table>", 'css("table.t > tr > td") => $N', "tbody"),
        ('<p vocab="https://schema.org/" typeof="Product">Mug', 'schema("Product") => $N', "RDFa"),
    ],
)
def test_an_empty_answer_says_where_the_content_may_be(html, pattern, hint):
    warnings = htmlql.query(f"out : [$N] :- $U : {{{pattern}}}.", htmlql.Page(html)).warnings
    assert [hint in each for each in warnings] == ([True] if hint else [])


@pytest.mark.parametrize("call", ["match(T, R)", "matches(T, R)", "split(T, R)", 'replace(T, R, "")'])
def test_a_regular_expression_in_quotes_is_pointed_out(call):
    def warnings(text, sought):
        return htmlql.query(f"out : {{V => {call.replace('T', text).replace('R', sought)}}}.").warnings

    (warning,) = warnings('"a 12"', r'"\\d+"')
    assert "a regular expression is written /…/" in warning
    assert warnings('"a 12"', r"/\d+/") == warnings('"a 12"', '"[1]"') == warnings('"[0-9]"', '"[0-9]"') == []


@pytest.mark.parametrize(
    ("rows", "pager", "codes"),
    [
        (10, '<a href="?page=2">Next</a>', ["chain-broken"]),
        (10, '<b>1</b> <a href="?page=2">2</a>', ["chain-broken"]),
        (10, '<a rel=next href="?start=10">Weiter</a>', ["chain-broken"]),
        (10, '<a rel=next href="install.html">Next</a> <a href="photo?image=12">Next</a>', []),
        (10, '<li class=disabled><a href="?page=2">Next</a>', []),
        (10, '<aside><h3>News</h3><a href="?page=2">Next</a></aside>', []),
        (10, '<form class=filters><a href="?page=2">Next</a></form>', []),
        (10, '<aside class=pager><a href="?page=2">Next</a></aside>', ["chain-broken"]),
        (3, '<a href="?page=2">Next</a>', []),
    ],
)
def test_a_table_that_goes_on_at_another_page(rows, pager, codes):
    body = "".join(f"<tr><td>Lot {number}<td>sold" for number in range(rows))
    page = htmlql.Page(f"<table><tr><th>Lot<th>State{body}</table>{pager}", "https://a.test/lots")
    assert [each.code for each in htmlql.tables(page)[0].diagnostics] == codes


def test_a_flag_does_not_repeat_the_name_in_its_cell():
    cells = [
        "<img alt=Spain src=a> Spain",
        "Italy <img alt='Flag of Italy' src=b>",
        "Wales <img alt=Host src=c>",
    ]
    page = htmlql.Page("<table><tr><th>Team<th>Won" + "".join(f"<tr><td>{cell}<td>1" for cell in cells))
    assert htmlql.tables(page)[0].to_csv().split("\n")[1:4] == ["Spain,1", "Italy,1", "Wales Host,1"]


def test_each_way_to_read_a_page_says_that_it_is_cut(tmp_path, capsys):
    (path := tmp_path / "cut.html").write_bytes(CUT)
    with htmlql.Session() as session:
        for call in (
            lambda: htmlql.convert(CUT),
            lambda: list(session.read(path)),
            lambda: htmlql.find(path, "6"),
            lambda: htmlql.learn({path: {"Price": "6"}}),
        ):
            with pytest.warns(UserWarning, match="page-cut"):
                call()
    assert main(["find", str(path), "6"]) == 0
    assert capsys.readouterr().err.startswith("warning: ")


def test_a_function_after_a_locator_is_not_called_a_locator():
    with pytest.raises(htmlql.QueryError, match="a function stands in a head"):
        htmlql.compile('out : [$D] :- $U : {css("time") => date($D)}.')
