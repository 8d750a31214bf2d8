"""Selecting, addresses, origins and control labels."""

import pytest
from html_pages import PARSERS, parsed

from htmlql.facts.model.objects import Attributed, Link, List, labels_of
from htmlql.facts.model.urls import resolve
from htmlql.facts.reading.document import ReadSettings
from htmlql.facts.reading.html.controls import control_label, group_label
from htmlql.facts.reading.html.markup import Markup
from htmlql.facts.reading.html.origins import origins, preorder, source_line
from htmlql.facts.reading.html.selectors import check_selector

on_both = pytest.mark.parametrize("parser", PARSERS)


@on_both
def test_selection_is_strictly_inside_in_order_and_without_repeats(parser):
    markup = parsed("<div id=a><p id=b class=x></p><div id=c class=x></div></div><p id=d>", parser)
    found = markup.select(markup.select(None, "#a")[0], "div, .x, p")
    assert [markup.attribute(element, "ID") for element in found] == ["b", "c"]
    assert 0 < markup.rank(found[0]) < markup.rank(found[1])
    assert len(markup.select(None, "html")) == 1


@on_both
@pytest.mark.parametrize(
    ("css", "names"), [("> li", "ac"), (":scope > li li", "b"), ("div li", "abc"), ("[title=':scope']", "c")]
)
def test_selectors_inside_an_element(parser, css, names):
    markup = parsed("<div><ul><li id=a><ul><li id=b></ul><li id=c title=:scope></ul></div><li id=d>", parser)
    outer = markup.select(None, "ul")[0]
    assert check_selector(css) is None
    assert "".join(markup.attribute(item, "id") for item in markup.select(outer, css)) == names
    assert not outer.attributes


@on_both
def test_anchors_follow_the_base(parser):
    markup = parsed('<base href="../up/"><a href=" a b.html?q#f" download>x</a>', parser, "http://h/d/e/p")
    assert markup.convert() == List([Link("x", "http://h/d/up/a%20b.html?q#f")])
    link = markup.select(None, "a")[0]
    found = [markup.attribute(link, name) for name in ("href", "download", "title")]
    assert found == ["http://h/d/up/a%20b.html?q#f", "", None]


@pytest.mark.parametrize(
    "base",
    [
        "http://h/a/b?q=/x#/y",
        "http://h",
        "https://u:p@h:8/a/",
        "file:///d/p.html",
        "http://h/a\\b",
        "data:,x",
    ],
)
def test_remembered_addresses_are_those_of_the_library(base):
    from ada_url import join_url

    for reference in [
        "",
        "#f",
        "?q",
        "c",
        "c.html",
        "./",
        "../c",
        "/c",
        "//g/c",
        "http:",
        "http:?q",
        "a/b",
        "x://y",
    ]:
        try:
            expected = join_url(base, reference)
        except ValueError:
            expected = reference
        assert resolve(base, reference) == expected


@on_both
@pytest.mark.parametrize(
    ("content", "target"),
    [
        ("0; url=next", "http://h/next"),
        ("0;URL='a b'", "http://h/a%20b"),
        ("0.5, next", "http://h/next"),
        ("05; url=next", None),
        ("10; url=next", None),
        ("0", None),
    ],
)
def test_only_an_immediate_refresh_redirects(parser, content, target):
    assert parsed(f'<meta http-equiv=Refresh content="{content}">', parser, "http://h/").refresh() == target


@on_both
def test_a_refresh_for_browsers_without_scripts_is_ignored(parser):
    assert parsed('<noscript><meta http-equiv=refresh content="0;x"></noscript>', parser).refresh() is None


@on_both
@pytest.mark.parametrize("html", ["", " ", "\x00", "a\udc80b", "<", "<?xml version='1.0'?><a/>", "page.html"])
def test_anything_is_a_page(parser, html):
    assert isinstance(parsed(html, parser).convert(), List)


@pytest.mark.parametrize("css", ["", "a[", "p::text", "a::attr(href)", "//div", "p:contains(x)"])
def test_bad_selectors_are_named(css):
    assert check_selector(css)


def test_good_selectors_pass():
    assert check_selector('ul > li:nth-child(2n):not(.a) [title="a::b" i], p:has(b)') is None


@on_both
def test_origins_and_lines(parser):
    html = "<h2>Stock</h2>\n<table><tr><th>Name<th>Price\n<tr><td>6\n<td><a href=u>6</a></table>"
    markup = parsed(html, parser)
    page = markup.convert()
    found = [
        (value, element.tag, source_line(markup, element))
        for value, element in zip(preorder(page), origins(markup, page), strict=True)
        if isinstance(value, str | Link)
    ]
    assert found == [
        ("Stock", "h2", 1),
        ("Name", "th", 2),
        ("6", "td", 3),
        ("Price", "th", 2),
        (Link("6", "u"), "a", 4),
        ("6", "a", 4),
    ]


def test_a_link_broken_into_lines_is_known_by_its_whole_text():
    (link,) = parsed("<a href=u>Next<br>page</a>").convert()
    assert "Next page" in labels_of(link)


def test_origins_of_an_adjusted_object():
    markup = parsed("<p>Intro<p><b>Size:</b> <i>5</i>")
    adjusted = List([Attributed("Added", "5")])
    assert [element.tag for element in origins(markup, adjusted)] == ["html", "html", "html", "i"]


@on_both
def test_controls_are_known_by_the_labels_that_are_shown(parser):
    markup = parsed("<form>Town: <input name=t><p>Size: <input type=radio name=s> Small</form>", parser)
    field, button = markup.select(None, "input")
    assert control_label(markup, field) == "Town"
    assert (group_label(markup, button), control_label(markup, button)) == ("Size", "Small")


@on_both
def test_a_query_is_written_in_the_encoding_of_its_page(parser):
    markup = Markup('<a href="/é?q=é">x</a>', "http://h/", ReadSettings(parser), "cp1252")
    assert markup.convert() == List([Link("x", "http://h/%C3%A9?q=%E9")])
    assert markup.attribute(markup.select(None, "a")[0], "href") == "http://h/%C3%A9?q=%E9"
