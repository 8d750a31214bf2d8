import pytest
from web_server import bodies, new_web, reply

import htmlql
from htmlql.facts.errors import UsageError
from htmlql.facts.model.urls import resolve

LINKS = "out : {$V} :- $U : {*$T<$V>}."


@pytest.mark.parametrize(
    ("encoding", "reference", "expected"),
    [
        ("cp1252", "/é?q=é €#é", "http://a.test/%C3%A9?q=%E9%20%80#%C3%A9"),
        ("cp1252", "?q=日&r=%41", "http://a.test/b?q=%26%2326085%3B&r=%41"),
        ("cp932", "//c.test/?q=日本", "http://c.test/?q=%93%FA%96{"),
        ("utf-16-le", "?q=é", "http://a.test/b?q=%C3%A9"),
        ("cp1251", "mailto:a?subject=я", "mailto:a?subject=%D1%8F"),
        ("cp1252", "#?é", "http://a.test/b#?%C3%A9"),
    ],
)
def test_a_query_is_written_in_the_encoding_of_its_page(encoding, reference, expected):
    assert resolve("http://a.test/b", reference, encoding) == expected


def test_a_saved_page_has_the_address_that_it_came_from(serve, tmp_path):
    site = serve({"/item/7": "<title>Mug"})
    html = "<a href=../item/7>Mug</a>"
    (tmp_path / "saved.html").write_text(html)
    base = f"{site.url}/shop/list.json"
    assert htmlql.query(LINKS, tmp_path / "saved.html", base=base).to_python() == [f"{site.url}/item/7"]
    titles = "out : {$T} :- $U : {*Mug<$V>}, $V : {Title => $T}."
    assert htmlql.query(titles, htmlql.Page(html), base=site.url).to_python() == ["Mug"]
    with pytest.raises(UsageError, match="--base"):
        htmlql.Session(base="shop.example")


def test_the_links_of_a_saved_site_lead_to_its_files(tmp_path):
    (tmp_path / "tea").mkdir()
    (tmp_path / "index.html").write_text("<a href=/shop/tea/>Tea</a>")
    (tmp_path / "tea/index.html").write_text("<title>Teas</title><a href=green>Green</a>")
    onward = "out : {$W} :- $U : {*Tea<$V>}, $V : {*Green<$W>}."
    found = htmlql.query(onward, tmp_path, base="https://shop.test/shop").to_python()
    assert found == ["https://shop.test/shop/tea/green"]


def test_why_a_link_led_nowhere(serve):
    site = serve({"/ok": "A", "/blank": "\r\n", "/none": reply("", 204), "/down": 500})
    paths = ["/ok", "/blank", "/none", "/gone", "/down", "/denied"]
    links = [*(site.url + path for path in paths), "http://other.test/"]
    with new_web(deny="denied").visit([], [site.url], ".") as visit:
        bodies(visit, links)
    assert list(map(visit.dead_end, [*links, "JavaScript:go(2)", f"{site.url}/unasked"])) == [
        None,
        *["the reply is empty"] * 2,
        "not found: HTTP 404",
        None,
        None,
        "out of scope: add --allow other.test",
        "it is a `javascript:` link",
        None,
    ]
