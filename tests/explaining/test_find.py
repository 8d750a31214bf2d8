import pytest
from command.command_runner import finish, start

import htmlql
from htmlql.facts.model.objects import text_of

PAGE = """<!doctype html>
<title>Mug</title>
<meta name="description" content="Holds a pint">
<script type="application/ld+json">
{"@type": "Product",
 "offers": {"sku": "M-\\u00e9-1"}}
</script>
<script id="state" type="application/json">{"stock": {"left": 17}}</script>
<script>var token = "zebra";</script>
<h1>Blue mug</h1>
<p><b>Price:</b> $6.00</p>
<p><b>Made in:</b> <a href="/stoke">Stoke</a></p>
<div class="card"><span class="name">Saucer</span><div class="cost">4.10</div></div>
<div class="card"><span class="name">Spoon</span><div class="cost">1.25</div></div>
<p>Posted on 3 May 2024 by Ann (a/b).</p>
<p>Read <a href="/care">the care notes</a> before use.</p>
<div hidden class="secret">Clearance soon</div>
<button data-product-id="P-991">Buy</button>
<p>first line<br>
second line<br>
third line</p>
<table><tr><th>Size<th>Weight
<tr><td>Small<td>200 g
<tr><td>Large<td>350 g</table>
"""


def find(text, **options):
    return htmlql.find(htmlql.Page(PAGE, "https://shop.example/mug"), text, **options)


def pasted(pattern):
    page = htmlql.Page(PAGE, "https://shop.example/mug")
    result = htmlql.query(f"out : {{{{V => $X, At => position($X)}}}} :- $Page : {pattern}.", page)
    return [text_of(record[0].value) for record in result.value]


@pytest.mark.parametrize(
    ("text", "pattern", "value", "line"),
    [
        ("$6.00", "{*Price => $X}", "$6.00", 11),
        ("price", "{*Price => $X}", "$6.00", 11),
        ("Stoke", '{*"Made in" => $X<>}', "Stoke", 12),
        ("350  g", "{*Weight => $X}", "350 g", 24),
        ("1.25", '{css(".cost") => $X}', "1.25", 14),
        ("/care", "{*the care notes<$X>}", "https://shop.example/care", 16),
        ("Clearance soon", '{css(".secret") => $X}', "Clearance soon", 17),
        ("P-991", '{css("body > button") => {@data-product-id => $X}}', "P-991", 18),
        ("Holds a pint", "{css(\"meta[name='description']\") => {@content => $X}}", "Holds a pint", 3),
        ("M-é-1", '{schema("Product") => {sku => {$X}}}', "M-é-1", 4),
        ("17", '{css("#state") => {*left => $X}}', "17", 8),
    ],
)
def test_the_first_pattern(text, pattern, value, line):
    finding = find(text).found[0]
    assert (finding.patterns[0].text, finding.place.line) == (pattern, line)
    assert value in pasted(pattern)


@pytest.mark.parametrize(
    "text", ["Ann", "a/b", "zebra", "care notes before", "Price: $6", "Blue mug", "line"]
)
def test_each_pattern_gives_the_text_and_as_many_values_as_it_says(text):
    findings = find(text)
    assert findings.found
    for finding in findings.found:
        assert finding.patterns
        for pattern in finding.patterns:
            values = pasted(pattern.text)
            assert len(values) == pattern.matches
            assert (text if pattern.takes_part else text_of(finding.value)) in values


def test_a_cell_gets_its_column_and_then_its_row():
    patterns = find("350 g").found[0].patterns
    assert [pasted(each.text) for each in patterns] == [["200 g", "350 g"], ["350 g"]]
    assert patterns[1].text == "{*{Size => Large, Weight => $X}}"


def test_a_part_of_a_sentence_gets_a_regular_expression():
    assert pasted(find("3 May 2024").found[0].patterns[-1].text) == ["3 May 2024"]


def test_the_line_is_the_text_s_own_in_an_element_of_several():
    assert find("third line").found[0].place.line == 21


def test_hidden_text_has_no_node_and_says_so():
    finding = find("Clearance").found[0]
    assert (finding.place.node, finding.remark) == (None, "hidden")


def test_an_absent_text_gets_the_nearest():
    findings = find("Sauser")
    assert (findings.found, findings.near) == ([], ["Saucer"])


def test_places_past_the_limit_are_counted():
    findings = find("line", limit=1)
    assert (len(findings.found), findings.more) == (1, 2)


def test_a_node_s_pattern_can_join_others_in_one_set():
    page = htmlql.Page('<title>$X</title><div>Weight</div><div>5 kg</div><p><b>"$X":</b> 6')
    members = [htmlql.find(page, n).found[0].patterns[-1].as_member(f"V{n}") for n in (3, 5, 8)]
    rule = f"out : {{$V3, $V5, $V8}} :- $U : {{{', '.join(members)}}}."
    assert htmlql.query(rule, page).to_python() == ["$X", "5 kg", "6"]


@pytest.mark.parametrize("target", ["", "  ", 10_000, -1])
def test_nothing_to_find(target):
    with pytest.raises(htmlql.UsageError):
        find(target)


def test_data_files_and_folders():
    assert str(htmlql.find("last-month.csv", "Taiwan").found[0].place) == "last-month.csv:4"
    assert str(htmlql.find("site", "South Africa").found[0].place).startswith("site/teas/rooibos.html:")


def test_the_command_prints_only_patterns_and_comments(folder):
    status, out, _ = finish(start(folder, "find", "-", "Clearance", "soon"), PAGE)
    patterns = [line for line in out.splitlines() if line and not line.startswith("#")]
    assert (status, [pasted(each) for each in patterns]) == (0, [["Clearance soon"]])


def test_a_page_that_cannot_be_read_makes_the_search_incomplete(folder):
    (folder / "good.json").write_text('{"a": "needle"}')
    (folder / "bad.json").write_text('{"a": ')
    status, out, err = finish(start(folder, "find", "*.json", "needle"))
    assert status == 3 and "{a => $X}" in out and "bad.json" in err


def test_a_value_after_a_colon_goes_by_its_label_though_more_follows():
    field = '<div><b>{}:</b></div><div class="data">{}</div><div>rank: <a href="r.html">9</a></div>'
    page = htmlql.Page(field.format("Area", "83 (land)") + field.format("People", "8,711 (est.)"))
    (finding,) = htmlql.find(page, "8,711").found
    assert all("People =>" in pattern.text for pattern in finding.patterns)
    assert finding.patterns[-1].takes_part
    assert finding.patterns[-1].matches == 1
