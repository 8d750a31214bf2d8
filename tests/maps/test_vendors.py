"""Several maps behind one name, and what is said when one of their sites lets the query down."""

import pytest

import htmlql

VENDOR = """
[pages.home]
url = "${{Start}}{name}"
[pages.part]
patterns = ['*Price => $Cost']
{empty}
[pages.sheet]
patterns = ['*Weight => $Weight']
[[edges]]
from = "home"
to = "part"
form = {{ q = "$Sku" }}
[[edges]]
from = "part"
to = "sheet"
link = '*Sheet<$To>'
[feeds.parts]
Vendor = '"{name}"'
Part = "$Sku"
Price = 'number($Cost, "{locale}")'
{more}
"""
PRICES = "out : {$V => $X} :- parts : {{Part => 1, Vendor => $V, Price => $X}}."


def vendors(site, empty=""):
    site.map(VENDOR.format(name="a", locale="en", empty="", more='Weight = "$Weight"'), "a")
    site.map(VENDOR.format(name="b", locale="de", empty=empty, more=""), "b")
    for name, price in (("a", "1,200.50"), ("b", "1.100,25")):
        site.routes[f"/{name}"] = f'<form action="/{name}/find"><input name=q></form>'
        site.routes[f"/{name}/find"] = f"<p><b>Price:</b> {price}<p><a href=/sheet>Sheet</a>"
    site.routes["/sheet"] = "<p><b>Weight:</b> 3 g"
    return site


def test_each_map_renames_and_converts(site):
    assert vendors(site).answer(PRICES) == {"a": 1200.5, "b": 1100.25}
    assert site.answer("out : {$X} :- b : {{Sku => 1, Cost => $X}}.") == ["1.100,25"]


def test_maps_of_one_name_are_read_together(site):
    for name in "ab":
        site.routes[f"/{name}"] = f"<p><b>X:</b> {name}"
        site.map(f'[pages.home]\nurl = "${{Start}}{name}"\npatterns = ["*X => $X"]')
        site.maps[-1] = site.maps[-1].rename(site.folder / f"{name}.toml")
    assert site.answer("out : {$X} :- shop : {{X => $X}}.") == ["a", "b"]


@pytest.mark.parametrize("choice", ["Vendor => b}}", "Vendor => $V}}, $V != a"])
def test_another_vendor_is_not_asked(site, choice):
    assert vendors(site).answer("out : {$X} :- parts : {{Part => 1, Price => $X, " + choice) == [1100.25]
    assert site.fetched == ["/b", "/b/find?q=1"]


def test_no_vendor_of_that_name(site):
    result = vendors(site).run("out : {$X} :- parts : {{Part => 1, Vendor => c, Price => $X}}.")
    assert (result.to_python(), site.fetched) == ([], [])


def test_a_field_that_one_map_lacks(site):
    query = "out : {$V => $W} :- parts : {{Part => 1, Vendor => $V, Weight => $W}}."
    with pytest.raises(htmlql.QueryError, match=r"(?s)b\.toml gives `parts` no Weight.*\?Weight"):
        vendors(site).run(query)
    assert site.answer(query.replace("Weight", "?Weight")) == {"a": "3 g", "b": None}
    assert site.answer("out : {$W} :- parts : {{Part => 1, Vendor => a, Weight => $W}}.") == ["3 g"]


@pytest.mark.parametrize(
    ("path", "reply", "empty", "problem", "warning"),
    [
        ("/b", 500, "", "500", None),
        ("/b", 404, "", "404", None),
        ("/b", "<p>We have moved.", "", "no form", None),
        ("/b/find", 503, "", "503", None),
        ("/b/find", 404, "", None, "b.toml: a `part` page was skipped (not found"),
        ("/b/find", 404, "empty = 404", None, None),
        ("/b/find", 404, "empty = '*Unknown'", "skipped (not found", None),
        ("/b/find", "<p>Unknown", "", None, "b.toml: a `part` page has no Cost: http"),
        ("/b/find", "<p>Unknown", "empty = '*Unknown'", None, None),
        ("/b/find", "<p><b>Preis:</b> 1", "empty = '*Unknown'", "has no Cost", None),
    ],
)
def test_a_vendor_never_drops_out_in_silence(site, path, reply, empty, problem, warning):
    vendors(site, empty).routes[path] = reply
    result = site.run(PRICES)
    assert result.to_python() == {"a": 1200.5}
    for said, expected in ((result.problems, problem), (result.warnings, warning)):
        assert [expected in each for each in said] == ([True] if expected else [])


def test_a_redesign_at_the_first_vendor_keeps_the_others_rows(site):
    vendors(site).routes["/a"] = "<p>We have moved."
    result = site.run(PRICES)
    assert result.to_python() == {"b": 1100.25}
    assert ["no form" in problem for problem in result.problems] == [True]


def test_a_page_that_robots_may_not_read_leaves_the_answer_incomplete(site):
    vendors(site).routes["/robots.txt"] = "User-agent: *\nDisallow: /sheet"
    (problem,) = site.run("out : {$W} :- a : {{Sku => 1, ?Weight => $W}}.").problems
    assert "a `sheet` page was skipped" in problem
    assert "robots" in problem
