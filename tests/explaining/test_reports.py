from pathlib import Path

import pytest
from command.command_runner import finish, start

import htmlql

TEAS, ROWS, CARDS = "site/teas", "last-month.csv", "site/catalogue-1.html"


def report(conditions, *sources, **options):
    return htmlql.compile(f"out : {{yes}} :- {conditions}.", **options).explain(*sources).rules[0]


@pytest.mark.parametrize(
    ("source", "pattern", "part", "fixed"),
    [
        (TEAS, "{Price => $P}", "Price", "{*Price => $P}"),
        (TEAS, "{*Orign => $O}", "Orign", "{*Origin => $O}"),
        (TEAS, '{*"price:" => $P}', '"price:"', "{*Price => $P}"),
        (
            TEAS,
            "{Title => $T, Price => $P, origin => $O}",
            "Price",
            "{Title => $T, *Price => $P, *Origin => $O}",
        ),
        (TEAS, "{*Leaf.Knd => $K}", "Knd", "{*Leaf.Kind => $K}"),
        (TEAS, "{*Leaf => Black}", "Black", "{*Leaf => *Black}"),
        (TEAS, "{*^1 Kind => $K}", "Kind", "{*Kind => $K}"),
        (TEAS, "{*/^china/}", "/^china/", "{*/^china/i}"),
        (TEAS, "{*{Kind => $K, Water => $W}}", "Water", "{*Kind => $K, *Water => $W}"),
        (TEAS, "{*Leaf => {{Kind => $K, Origin => $O}}}", "Origin", "{*Leaf => {Kind => $K, Origin => $O}}"),
        (TEAS, "{jsonld() => {price => $P}}", "price", "{jsonld() => {*price => $P}}"),
        (ROWS, "{Tea => $T, Price => $P}", "Tea", "{{Tea => $T, Price => $P}}"),
        (
            ROWS,
            "{*Tea => $T, Origin => $O, Price => $P}",
            "Origin",
            "{*{Tea => $T, Origin => $O, Price => $P}}",
        ),
        (ROWS, "{Tea => $T, *Price => $P}", "Tea", "{{Tea => $T, *Price => $P}}"),
        (CARDS, "{*Next => $L, Titel}", "Next", "{*Next<$L>, Title}"),
        (TEAS, "{(Nope => $X | *Pric => $X)}", "(Nope => $X | *Pric => $X)", "{(Nope => $X | *Price => $X)}"),
        ("reviews", "{Title, Tea => $T, Score => $S}", "Tea", "{Title, *{Tea => $T, Score => $S}}"),
        (
            CARDS,
            '{css(".teas") => {css("#price") => $P}}',
            '".teas"',
            '{css(".tea") => {css(".price") => $P}}',
        ),
        (CARDS, '{css("a") => {@herf => $L}}', "@herf", '{css("a") => {@href => $L}}'),
        (CARDS, '{*"£9.80" => $B}', '"£9.80"', '{*["£9.80", $B]}'),
        (CARDS, "{*Next<> : {Titel => $T}}", "Titel", "{*Next<> : {Title => $T}}"),
    ],
)
def test_the_first_part_to_fail_and_a_fix_that_matches(source, pattern, part, fixed):
    failure = report(f"$U : {pattern}", source).failure
    assert (failure.part.text, failure.fix.text) == (part, f"$U : {fixed}")
    counted = htmlql.query(f"n : count(1) :- {failure.fix.text}.", source).to_python()
    assert failure.fix.matches == counted > 0


def test_a_heading_is_nearer_to_a_label_than_the_cells_below_it():
    rows = "".join(f"<tr><td>{name}<td>GA" for name in ("ebank", "K Bank", "InBank"))
    page = htmlql.Page(f"<table><tr><th>Bank Name<th>State{rows}</table>")
    fix = report("$U : {*{Bank => $B, State => GA}}", page).failure.fix
    assert (fix.text, fix.matches) == ("$U : {*{Bank Name => $B, State => GA}}", 3)


def test_no_fix_is_offered_unless_it_matches():
    assert report("$U : {*Caffeine => $C}", TEAS).failure.fix is None
    assert report("$U : {*Leaf => {Water => $W}}", TEAS).failure.fix is None


def test_a_fix_for_the_first_fault_says_where_it_stops():
    fix = report("$U : {Price => $P, *Caffeine => $C}", TEAS).failure.fix
    assert (fix.still_failing, fix.matches) == ("Caffeine", 0)


def test_a_comparison_shows_its_values_and_the_conversion_it_needs():
    found = report("$P > 10, $U : {*Price => $P}, $U : {Title}", TEAS)
    assert [(each.matches, each.is_reached) for each in found.conditions] == [
        (5, True),
        (0, True),
        (None, False),
    ]
    assert "£6.50" in found.failure.values["P"]
    assert (found.failure.fix.text, found.failure.fix.matches) == ("number($P) > 10", 2)


def test_a_compared_text_is_respelled():
    assert report("$U : {*Kind => $K}, $K = black", TEAS).failure.fix.text == "$K = Black"


def test_a_text_in_another_form_is_pointed_out():
    failure = report('$U : {*"£6.50" => $X}', TEAS).failure
    assert failure.is_elsewhere and failure.fix is None


def test_a_join_shows_both_sides():
    failure = report(f'$U : {{Title => $T}}, "{ROWS}" : {{{{Origin => $T}}}}', TEAS).failure
    assert failure.part.text == "$T" and "Dragon Well" in failure.values["T"] and "China" in failure.seen


def test_a_negation_is_judged_only_once_its_variables_are_bound():
    found = report("not $U : {*Origin => $K}, $U : {not *Water => $K, *Kind => $K}, $K = Blue", TEAS)
    assert found.failure.part.text == "$K = Blue"
    assert report("$U : {Title}, not $U : {*Home}", TEAS).failure.reason == "this rules out every match"


def test_pages_that_a_later_part_spared_the_run_are_not_blamed():
    assert report("$U : {*Next<$N> : {Title}, *Nope}", CARDS).failure.part.text == "Nope"
    assert report("$U : {*<$L>}, $L : {Title}, $L ~ /nowhere/", CARDS).failure.part.text == "/nowhere/"


def test_an_empty_result_is_named():
    reports = htmlql.compile("a : {$X} :- a : {$X}. b : {$X} :- a : {$X}.").explain().rules
    assert [each.failure.reason for each in reports] == ["`a` is empty"] * 2


def test_the_pages_that_a_matching_rule_misses():
    text = Path("teas.hql").read_text("utf-8").replace("?*Price", "*Price")
    last = htmlql.compile(text).explain().rules[-1].conditions[-1]
    part, pages = last.misses[-1]
    assert (last.matches, part.text, [Path(page).name for page in pages]) == (5, "Price", ["oolong.html"])


def test_an_optional_part_that_never_matches():
    (condition,) = report("$U : {?*Price => $P, ?Time => $T}", TEAS).conditions
    assert [each.fix.text for each in condition.never_matched] == ["$U : {?*Price => $P, ?*Time => $T}"]


def test_stars_that_pair_different_rows():
    (crossed,) = report("$U : {Title => $N, *Tea => $T, *Score => $S}", "reviews").conditions
    assert crossed.crossed_rows.text == "$U : {Title => $N, *{Tea => $T, Score => $S}}"
    assert (crossed.matches, crossed.crossed_rows.matches) == (25, 5)
    assert report("$U : {*Kind => $K, *Origin => $O, *Price => $P}", TEAS).conditions[0].crossed_rows is None


def test_parameters_stay_in_the_fix():
    failure = report("$U : {$Label => $V}", TEAS, params={"Label": "Origin"}).failure
    assert failure.fix.text == "$U : {*$Label => $V}"


def test_too_many_to_count_is_not_taken_for_none():
    page = htmlql.Page([str(number) for number in range(30)], "numbers")
    found = report("$U : {$A, $B, $C}, $A = $B, $B = $C, $A = x", page, max_facts=500)
    assert [each.matches for each in found.conditions][:1] == [None]
    assert found.failure.part.text == "$A = x"


def test_skipped_and_failed_pages_are_listed(serve, folder):
    site = serve({"/": '<a href="/broken">a</a> <a href="/gone">b</a>', "/broken": 500})
    rule = "out : {$T} :- $U : {*<$L>}, $L : {Title => $T}."
    status, out, err = finish(start(folder, "explain", "-e", rule, site.url, "--retries", "0"))
    assert status == 3 and "incomplete" in err and "no page that it names could be read" in out
    assert "500" in out and f"): {site.url}/broken" in out and f"): {site.url}/gone" in out


def test_the_caret_stands_under_the_part_in_a_rule_of_several_lines():
    text = "out : {$P} :-\n\t$U : {\n\t\tTitle => $T,  # the name\n\t\tPrice => $P\n\t}."
    lines = str(htmlql.compile(text).explain(TEAS)).splitlines()
    row = next(index for index, line in enumerate(lines) if "^" in line)
    assert lines[row - 1][lines[row].index("^") :] == "Price => $P" and lines[row].strip() == "^" * 5


def test_a_field_that_a_rule_writes_is_not_taken_for_a_misspelled_label(folder):
    (folder / "login.html").write_text("<p><b>password:</b> wrong")
    query = """tried : {{Password => $P}} :- $Page : {*password => $P}, $P = "right".
        shown : {$P} :- tried : {{Password => $P}}."""
    (warning,) = htmlql.query(query, "login.html").warnings
    assert "its labels are on the pages" in str(warning)


def test_an_empty_answer_of_regular_expressions_points_to_explain():
    (warning,) = htmlql.query("out : {$V} :- $U : {*/^20$/ => $V}.", htmlql.Page("<p>a")).warnings
    assert "`htmlql explain`" in warning
