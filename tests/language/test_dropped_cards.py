"""A card that lacks a required field is a doubt, unless the field seems to be meant as a filter."""

import pytest

import htmlql

FIELDS = 'css("h3") => $N, css(".price") => $P'
UNPRICED = "<div class=card><h3>Urn</h3><b class=sale>2</b></div>"


def listing(rest=UNPRICED, whole=6):
    cards = "".join(f"<div class=card><h3>Mug {n}</h3><b class=price>{n}</b></div>" for n in range(whole))
    return f"<div class=grid>{cards}{rest}</div>"


def query(fields=FIELDS, tests="", head="{$N, $P}"):
    return f'out : [{head}] :- $U : {{css(".card") => {{{fields}}}}}{tests}.'


def doubts(result):
    return [(each.code, each.occurrences) for each in result.diagnostics]


@pytest.mark.parametrize("options", [{}, {"engine": "pydatalog"}, {"parser": "html5lib"}])
def test_a_card_without_its_price(options):
    result = htmlql.query(query(), htmlql.Page(listing()), **options)
    (warning,) = result.warnings
    assert len(result) == 6
    assert "1 of `.card` was left out, since it has no `.price`" in warning
    assert warning.endswith('`?css(".price") => $P` keeps such a record, with null [rows-dropped]')


@pytest.mark.parametrize(
    ("html", "text"),
    [
        (listing(), query('css("h3") => $N, css(".price") => /(?P<P>\\d+)/')),
        (listing(), query(FIELDS + ', css("b.price") => $B', head="{$N, $P, $B}")),
        (listing(UNPRICED.replace("=card", "='sold card'")), query()),
        (listing(UNPRICED.replace("=card", "='post-7 card'")).replace("=card", "='post-1 card'"), query()),
    ],
    ids=["part of a text", "two fields", "another first class", "numbered classes"],
)
def test_other_ways_to_lose_a_card(html, text):
    assert doubts(htmlql.query(text, htmlql.Page(html))) == [("rows-dropped", 1)]


def test_every_page_counts_also_when_stored_or_streamed(tmp_path):
    for number in range(3):
        (tmp_path / f"{number}.html").write_text(listing(UNPRICED * number))
    compiled = htmlql.compile(query(), cache=tmp_path / "cache")
    assert doubts(compiled.run(tmp_path)) == doubts(compiled.run(tmp_path)) == [("rows-dropped", 3)]
    with pytest.warns(UserWarning, match="3 of `.card` were left out"):
        assert len(list(compiled.stream(tmp_path))) == 18


@pytest.mark.parametrize(("whole_pages", "expected"), [(3, [("rows-dropped", 5)]), (2, [])])
def test_a_page_on_which_no_card_has_it_counts_against_the_whole_run(whole_pages, expected):
    pages = [listing("")] * whole_pages + [listing(UNPRICED * 5, whole=0), listing(whole=0)]
    sources = [htmlql.Page(html, f"http://shop.test/{n}") for n, html in enumerate(pages)]
    assert doubts(htmlql.query(query(), *sources)) == expected


@pytest.mark.parametrize(
    ("html", "text"),
    [
        (listing(), query('css("h3") => $N, ?css(".price") => $P')),
        (listing(), query(tests=", $P != null")),
        (listing(), query(tests=", $N ~ /Mug/")),
        (listing(), query(head="$N")),
        (listing(), query(FIELDS + ', not css(".sale") => $')),
        (listing(), query(FIELDS + ', css(".price") => $')),
        (listing(), query() + "\n" + query(FIELDS.replace("price", "sale"))),
        (listing(), query(FIELDS + ', css("h3") => ($H ~ /Mug/)')),
        (listing(UNPRICED * 3), query()),
        (listing("<div class=card><img src=advert.png></div>"), query()),
        (listing("") + f"<footer>{UNPRICED}</footer>", query()),
        (listing("<div class=card><h3>Help</h3><ul><li>Post<li>Returns<li>Sizes</ul></div>"), query()),
    ],
)
def test_filters_and_other_boxes_are_no_doubt(html, text):
    result = htmlql.query(text, htmlql.Page(html))
    assert len(result) >= 6
    assert doubts(result) == []
