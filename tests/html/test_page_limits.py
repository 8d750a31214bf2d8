"""Pages past a limit are refused, and large ordinary ones are not."""

import pytest
from html_pages import PARSERS, parsed

from htmlql.facts.errors import PageError
from htmlql.facts.model.objects import List

REFUSED = {
    "nested divs": ("<div>" * 50_000, "--max-nesting"),
    "stray end tags": ("<div></x>" * 50_000, "--max-nesting"),
    "nested lists": ("<ul><li>x" * 5_000, "--max-nesting"),
    "nested objects": ("<ul><li>x" * 200, "--max-depth"),
    "huge spans": ("<table>" + "<tr><td colspan=1000 rowspan=65534>x" * 2_000, "--max-slots"),
    "spans inside spans": (
        ("<table><tr>" + "<th>a" * 99 + "<tr><td>y<td colspan=98>") * 5 + "x",
        "--max-slots",
    ),
    "terms inside terms": ("<dl><dt>a<dt>b<dd>" * 60 + "x", "--max-slots"),
    "nested tables": ("<table><tr><td>" * 300, "nested"),
}


@pytest.mark.parametrize("parser", PARSERS)
@pytest.mark.parametrize("name", REFUSED)
def test_refused(name, parser):
    html, words = REFUSED[name]
    with pytest.raises(PageError, match=words):
        parsed(html, parser).convert()


def test_limits_can_be_raised():
    assert parsed("<div>" * 3_000 + "x", max_nesting=4_000).convert() == List(["x"])
    assert len(parsed("<ul><li>x" * 200, max_depth=300).convert()) == 1


@pytest.mark.parametrize("parser", PARSERS)
def test_unclosed_wrappers_need_no_recursion(parser):
    assert parsed("<span>" * 1_500 + "x", parser).convert() == List(["x"])


def test_tags_that_html_closes_by_itself_are_not_nesting():
    page = parsed("<table><tr><th>A<th>B" + "<tr><td><font>x<td><span>y" * 20_000).convert()
    assert len(page) == 20_000
