"""A listing that differs from the examples is read rightly, or with a warning."""

from pathlib import Path

import pytest
from wrappers.wrapper_sites import run

import htmlql
from htmlql import Page

TEAS = {"Assam": "£6.10", "Sencha": "£9.20", "Puer": "£3.30", "Mate": "£4.40", "Oolong": "£7.50"}
CARD = "<div class=card><h3>{}</h3><p class=price>{}</p></div>"
CASES = [
    ("21-1042", "Ash v. Elm", "03/04/2024"),
    ("21-1077", "Oak Ltd v. Fir", "03/04/2024"),
    ("22-2210", "Yew v. Box", "03/11/2024"),
    ("23-0031", "Hazel v. Larch", "04/02/2024"),
    ("23-0412", "Pine Co v. Rowan", "04/02/2024"),
]
FIELDS = ("docket", "name", "date")


def shop(mate=CARD):
    cards = "".join((mate if name == "Mate" else CARD).format(name, price) for name, price in TEAS.items())
    return Page(f"<p>Free post over £30</p><main><div class=grid>{cards}</div></main>")


def court(row, head=""):
    return Page("<main><div class=list>" + head + "".join(row.format(*case) for case in CASES))


def read(wrapper, page, **options):
    result = htmlql.query(wrapper.text, page, **options)
    rows = [tuple(record.values())[1:] for record in result.to_python()]
    return rows, " ".join(each.message for each in result.diagnostics)


def taught_cases(page, count=2):
    return htmlql.learn([(page, [dict(zip(FIELDS, case, strict=True)) for case in CASES[:count]])])


@pytest.fixture(scope="module")
def cards():
    return htmlql.learn([(shop(), [{"name": "Assam", "price": "£6.10"}])])


@pytest.mark.parametrize("engine", ["seminaive", "pydatalog"])
def test_an_old_price_that_no_example_had_is_passed_over(cards, engine):
    reduced = shop("<div class=card><h3>{}</h3><p class=price><s>£20.00</s> {}</p></div>")
    assert read(cards, reduced, engine=engine) == (list(TEAS.items()), "")


def test_so_it_is_in_a_page_s_field():
    page = "<div id=item><h1>Tea</h1><p class=price>{}</p></div>".format
    wrapper = htmlql.learn([(Page(page("£6.10")), {"price": "6.10"})])
    assert run(wrapper, Page(page("<del>£20.00</del> £9.20"))) == [{"price": "9.20"}]


def test_an_old_price_may_be_a_field_of_its_own():
    page = shop("<div class=card><h3>{}</h3><p class=price><s>£20.00</s> {}</p></div>")
    lesson = [{"price": "£6.10", "was": None}, {"price": "£4.40", "was": "£20.00"}]
    assert [each["was"] for each in run(htmlql.learn([(page, lesson)]), page)] == [None] * 3 + [
        "£20.00",
        None,
    ]


@pytest.mark.parametrize(
    ("mate", "words"),
    [
        ("<section><h2>{}</h2>Only <b>{}</b></section>", "are left out"),
        ("<div class=card><h3>{}</h3></div>", "price is missing from some records"),
        ("<div class=card><h3>{}</h3><p class=price>Was £8 now {}</p></div>", "price is unlike the examples"),
    ],
)
def test_a_card_that_differs_is_reported(cards, mate, words):
    assert words in read(cards, shop(mate))[1]


def test_a_card_in_other_markup_can_be_taught():
    page = shop("<section><h2>{}</h2>Only <b>{}</b></section>")
    lesson = [{"name": name, "price": TEAS[name]} for name in ("Assam", "Mate")]
    assert read(htmlql.learn([(page, lesson)]), page) == (list(TEAS.items()), "")


def test_replies_are_records_even_if_the_example_had_none():
    post = "<div class=comment><b class=who>{}</b><p class=say>{}</p>{}</div>".format
    flat = Page(post("Ann", "Nice", "") + post("Bob", "Dull", ""))
    nested = Page(post("Ann", "Nice", post("Cy", "Why?", post("Di", "Look", ""))) + post("Bob", "Dull", ""))
    for page in (flat, nested):
        wrapper = htmlql.learn([(page, [{"who": "Ann", "say": "Nice"}])])
        assert read(wrapper, nested) == (
            [("Ann", "Nice"), ("Cy", "Why?"), ("Di", "Look"), ("Bob", "Dull")],
            "",
        )


def test_a_label_and_a_class_stand_in_for_each_other_and_are_compared():
    row = "<div class=row><h3>{1}</h3><p>Docket: <u class=a>{0}</u><p>Filed: <u class=b>{2}</u></div>"
    wrapper = taught_cases(court(row))
    assert read(wrapper, court(row.replace("Docket", "Number"))) == (CASES, "")
    rows, said = read(wrapper, court(row.replace("=a", "=c").replace("=b", "=a").replace("=c", "=b")))
    assert rows == CASES and "two ways to docket give different values" in said


def test_columns_that_change_places_are_doubted_and_repaired():
    row = "<div class=row><div>{}</div><div>{}</div><div>{}</div></div>"
    page = court(row, row.format("Number", "Parties", "Filed"))
    wrapper = taught_cases(page)
    assert read(wrapper, page) == (CASES, "")
    moved = court(row.format("{2}", "{1}", "{0}"), row.format("Filed", "Parties", "Number"))
    said = read(wrapper, moved)[1]
    assert "docket is read from column 1" in said and "docket is unlike the examples" in said
    assert read(htmlql.repair(wrapper, moved), moved) == (CASES, "")


def test_a_neighbour_that_moves_into_a_field_s_place_is_reported():
    card = "<div class=card><i>{} Estate</i> <i class=name>{}</i></div>".format
    cards = "".join(card(name[::-1], name) for name in TEAS)
    wrapper = htmlql.learn([(Page(cards), [{"grower": "massA Estate", "name": "Assam"}])])
    said = read(wrapper, Page(cards + "<div class=card><i class=name>Chai</i></div>"))[1]
    assert "grower has another field's value" in said


@pytest.mark.parametrize(
    ("heading", "row"),
    [
        ("</ul><h2>Decided {}</h2><ul>", "<li><b>{}</b> <a href=x>{}</a>"),
        ("<tr><td colspan=2><b>{}</b>", "<tr><td>{}<td>{}"),
        ("<tr class=day><td colspan=2>{}", "<tr><td>{}<td>{}"),
    ],
)
@pytest.mark.parametrize(("count", "engine"), [(1, "seminaive"), (2, "pydatalog")])
def test_a_field_may_head_a_group_of_records(heading, row, count, engine):
    dates = [case[2] for case in CASES]
    rows = (
        heading.format(date) * (dates.index(date) == at) + row.format(docket, name)
        for at, (docket, name, date) in enumerate(CASES)
    )
    page = Page("<div id=all>" + "<table>" * row.startswith("<tr") + "".join(rows))
    assert read(taught_cases(page, count), page, engine=engine) == (CASES, "")


def test_a_trim_drops_only_the_words_that_the_examples_dropped():
    dockets = ["No. 67", "No. 58", "AG No. 3", "No. 49"]
    page = Page("<table><tr><th>Docket<th>Term" + "".join(f"<tr><td>{each}<td>May" for each in dockets))
    wrapper = htmlql.learn([(page, [{"docket": "67"}, {"docket": "58"}])])
    assert [each["docket"] for each in run(wrapper, page)] == ["67", "58", "AG No. 3", "49"]


def test_values_that_share_a_cell_are_read_from_their_own_elements():
    parts = [("oid", "Row identifier"), ("am name", "Its name"), ("kind", "t for table")]
    cells = "".join("<tr><td><p><code>{}</code></p><p>{}</p><td>x".format(*each) for each in parts)
    page = Page("<table><tr><th>Column<th>Note" + cells)
    assert read(htmlql.learn([(page, [{"column": "oid", "about": "Row identifier"}])]), page) == (parts, "")


def test_repair_finds_links_again_and_gives_no_field_another_s_value():
    card = "<li><a href=/tea/{0}>{0}</a><p class=price>{2}{1}</p>"
    old = Page(
        "".join(card.format(n, p, "<s>£20.00</s> " * (n == "Mate")) for n, p in TEAS.items()), "http://s/"
    )
    lesson = [{"name": "Mate", "url": "/tea/Mate", "price": "£4.40", "was": "20.00"}]
    card = "<div class=x><a href=/tea/{0}><img src=i></a><h2>{0}</h2><b>{1}</b></div>"
    new = Page("".join(card.format(*tea) for tea in TEAS.items()), "http://s/")
    rows, _ = read(htmlql.repair(htmlql.learn([(old, lesson)]), new), new)
    assert rows == [(name, f"http://s/tea/{name}", price, None) for name, price in TEAS.items()]


def test_stored_records_of_the_second_format_still_run():
    stored = Path(__file__).parents[1] / "stored" / "wrapper-2-records.hql"
    result = htmlql.query(stored, shop("<section><h2>{}</h2>Only <b>{}</b></section>"))
    assert [each["name"] for each in result.to_python()] == [name for name in TEAS if name != "Mate"]
    assert "are left out" in result.warnings[0]


@pytest.mark.parametrize("name", ["a", "b"])
def test_ways_are_compared_whatever_the_field_is_called(name):
    def page(extra):
        card = "<li><a href=/{0}>Chair {0}</a><p>Cost: {1}<b class=amount>$2{0}.50</b>".format
        return Page("<ul>" + "".join(card(n, extra) for n in range(6)))

    wrapper = htmlql.learn([(page(""), [{"title": f"Chair {n}", name: f"$2{n}.50"} for n in (0, 1)])])
    warnings = htmlql.query(wrapper.text, page("<b>$1.00</b>")).warnings
    assert f"two ways to {name} give different values" in " ".join(map(str, warnings))
