"""Going through a table whose page hides some rows is a doubt, however the query is run."""

import pytest

import htmlql

ROWS = "out : [{$I, $P}] :- $U : {*{Item => $I, Price => $P}}."
SHOWN = "<tr><th>Item<th>Price<tr><td>Mug<td>6<tr><td>Cup<td>4"
HIDDEN = "<tr hidden><td>Jug<td>9<tr style='display:none'><td>Pot<td>20<tr hidden><td>Urn<td>30"
OTHER = "<table><tr><th>Shop<th>Town<tr><td>Kiln<td>Bath<tr><td>Mug<td>York</table>"
PAGE = f"<p><b>Updated:</b> today</p><table>{SHOWN}{HIDDEN}</table>{OTHER}"


def doubts(result):
    return [(each.code, each.occurrences) for each in result.diagnostics]


@pytest.mark.parametrize("options", [{}, {"engine": "pydatalog"}, {"parser": "html5lib"}])
@pytest.mark.parametrize(
    "query",
    [
        ROWS,
        "out : [$P] :- $U : {*/Pric/ => $P}.",
        'out : $T :- $U : {css("table:first-of-type") => $T}.',
        "out : [$Row] :- $U : {*($Row ~ {Item => $})}.",
        'out : [$P] :- $U : {css("table") => {{Price => $P}}}.',
    ],
)
def test_hidden_rows_are_counted(query, options):
    result = htmlql.query(query, htmlql.Page(PAGE), **options)
    assert (len(result), doubts(result)) == (2, [("rows-hidden", 3)])


@pytest.mark.parametrize(
    ("pattern", "count"),
    [
        ("*Updated => $X", 1),
        ("*/Shop/ => $X", 2),
        ("*{Item => Mug, Price => $X}", 1),
        ("*($X ~ {Item => Mug, Price => $})", 1),
        ('css("table") => {{Item => Mug, Price => $X}}', 1),
        ('css("tr") => $X', 9),
    ],
)
def test_a_pattern_that_does_not_go_through_those_rows_raises_no_doubt(pattern, count):
    result = htmlql.query(f"out : [$X] :- $U : {{{pattern}}}.", htmlql.Page(PAGE))
    assert (len(result), doubts(result)) == (count, [])


def test_a_grid_that_draws_only_some_of_its_rows():
    result = htmlql.query(ROWS, htmlql.Page(f"<table aria-rowcount=500>{SHOWN}</table>"))
    assert doubts(result) == [("page-cut", 1)]


def test_the_doubt_outlasts_the_repository(tmp_path):
    (page := tmp_path / "page.html").write_text(PAGE)
    with htmlql.Session(cache=tmp_path / "cache") as session:
        session.query("out : $X :- $U : $X.", page)
        for query in (ROWS, ROWS, "out : [$P] :- $U : {*/Pric/ => $P}."):
            assert doubts(session.query(query, page)) == [("rows-hidden", 3)]
