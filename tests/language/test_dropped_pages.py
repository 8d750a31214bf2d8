"""A page that lacks a required field is a doubt, if it is like the others and the field is no filter."""

import pytest

import htmlql

FIELDS = "*Code => $C, *Price => $P"


def product(number, labels=("Code", "Price", "Stock")):
    fields = "".join(f"<dt>{label}<dd class={label}>{number}" for label in labels)
    return f"<title>Mug {number}</title><h1>Mug</h1><dl>{fields}</dl>"


def shop(*others):
    pages = [*map(product, range(6)), *others]
    return [htmlql.Page(html, f"http://shop.test/{number}") for number, html in enumerate(pages)]


def query(fields=FIELDS, tests="", head="{$C, $P}"):
    return f"out : [{head}] :- $U : {{{fields}}}{tests}."


def doubts(result):
    return [(each.code, each.occurrences) for each in result.diagnostics]


UNPRICED = product(7, ["Code", "Stock"])
INDEX = "<title>Shop</title><h1>All mugs</h1>"


@pytest.mark.parametrize("engine", ["seminaive", "pydatalog"])
def test_a_page_without_its_price(engine):
    result = htmlql.query(query(), shop(UNPRICED, INDEX), engine=engine)
    assert len(result) == 6
    assert result.warnings == [
        "query:1:40: 1 page was left out, since it has no `Price`: http://shop.test/6; "
        "`?*Price => $P` keeps such a record, with null [rows-dropped]"
    ]
    assert len(htmlql.query(query("*Code => $C, ?*Price => $P"), shop(UNPRICED, INDEX))) == 7


def test_a_page_whose_field_has_another_form():
    pages = [f"<dl><dt>Code<dd>{n}<dt>Maker<dd>{'<a href=k>' if n else ''}Kiln</dl>" for n in range(6)]
    sources = [htmlql.Page(html, f"http://shop.test/{number}") for number, html in enumerate(pages)]
    (warning,) = htmlql.query(query("*Code => $C, *Maker => $P<>"), sources).warnings
    assert "since it has no `*Maker => $P<>`: http://shop.test/0" in warning


@pytest.mark.parametrize(
    ("other", "text"),
    [
        (UNPRICED, query(head="sum(number($P))")),
        (UNPRICED, query('css("h1") => $H, css(".Code") => $C, css(".Price") => $P')),
        (product(7, ["Code"]), query(f"Title => $T, {FIELDS}, *Stock => $S", head="{$C, $P, $S}")),
    ],
)
def test_other_ways_to_lose_a_page(other, text):
    assert doubts(htmlql.query(text, shop(other))) == [("rows-dropped", 1)]


@pytest.mark.parametrize(
    ("others", "text"),
    [
        ([UNPRICED] * 3, query()),
        ([UNPRICED], query(tests=", $P != null")),
        ([UNPRICED], query(tests=", $U ~ /[0-5]$/")),
        ([UNPRICED], query(tests=', "http://shop.test/1" : {*Code => $C}')),
        ([UNPRICED], query(head="$C")),
        ([UNPRICED], query(FIELDS + ', *Stock => "1"')),
        ([UNPRICED], query() + "\n" + query("*Code => $C, *Stock => $P, not *Price => $")),
        ([product(7)], query("*Code => $C, *Price => /(?P<P>[0-5])/")),
        ([INDEX], query("Title => $C, *Price => $P")),
        ([INDEX], query('Title => $T, css("h1") => $C, *Price => $P')),
    ],
)
def test_filters_and_other_pages_are_no_doubt(others, text):
    result = htmlql.query(text, shop(*others))
    assert len(result)
    assert doubts(result) == []


@pytest.mark.parametrize(("linked", "expected"), [(7, [("rows-dropped", 1)]), (6, [])])
def test_in_a_crawl_only_the_pages_that_the_pattern_was_tried_on_count(tmp_path, linked, expected):
    for number, html in enumerate([*map(product, range(6)), UNPRICED]):
        (tmp_path / f"{number}.html").write_text(html)
    links = "".join(f"<li><a href={number}.html>Mug {number}</a>" for number in range(linked))
    (index := tmp_path / "index.html").write_text(f"{UNPRICED}<ul>{links}</ul>")
    text = f"out : [{{$N, $C, $P}}] :- $U : {{*$N<$Mug>}}, $Mug : {{{FIELDS}}}."
    for _ in ("read", "stored"):
        result = htmlql.query(text, index, cache=tmp_path / "cache")
        assert (len(result), doubts(result)) == (6, expected)
