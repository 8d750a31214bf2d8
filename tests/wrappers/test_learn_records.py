import pytest
from wrappers.wrapper_sites import run

import htmlql
from htmlql import Page, UsageError

TEAS = [
    ("Assam", "6.50", "in stock"),
    ("Sencha", None, "sold out"),
    ("Oolong", "11.00", None),
    ("Keemun", "8.20", "in stock"),
    ("Rooibos", "4.00", "last few"),
]
MENU = "<ul class=menu><li><a href=/>Home</a><li><a href=/b>Basket</a></ul><h1>Teas</h1>"


def each(row, *parts):
    return "".join(
        row.format(*(part.format(value) if value else "" for part, value in zip(parts, tea, strict=True)))
        for tea in TEAS
    )


LAYOUTS = {
    "cards": each(
        "<div class=tea>{}{}{}</div>", "<h3>{}</h3>", "<span class=p>{}</span>", "<span class=s>{}</span>"
    ),
    "labelled": each(
        "<article>{}{}{}</article>", "<h3>{}</h3>", "<p>Price: <i>{}</i>", "<p>Stock: <i>{}</i>"
    ),
    "headed table": "<table><tr><th>Tea<th>Cost<th>Left" + each("<tr><td>{}<td>{}<td>{}", "{}", "{}", "{}"),
    "bare table": "<table>" + each("<tr><td>{}<td>{}<td>{}", "{}", "{}", "{}"),
    "items": "<ol>" + each("<li>{}{}{}", "<a href=x>{}</a>", " <b>{}</b>", " <em>{}</em>"),
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_missing_fields_are_null_and_never_shift(layout):
    page = Page(MENU + LAYOUTS[layout])
    wrapper = htmlql.learn([(page, {"name": "Assam", "price": "6.50", "stock": "in stock"})], records=True)
    assert [tuple(record.values()) for record in run(wrapper, page)] == TEAS
    assert wrapper.report.records == len(TEAS)
    assert not wrapper.report.warnings + htmlql.query(wrapper.text, page).warnings


@pytest.mark.parametrize(
    "pairs",
    [
        [("name", "Assam"), ("price", "6.50"), ("name", "Oolong"), ("price", "11.00")],
        [("name", "Assam"), ("name", "Oolong"), ("price", "6.50"), ("price", "11.00")],
        [("name", "Assam"), ("price", "6.50"), ("name", "Sencha")],
        [("name", "Assam"), ("name", "Sencha"), ("price", "6.50")],
        [{"name": "Sencha", "price": None}, {"name": "Keemun", "price": "8.20"}],
    ],
)
def test_two_records_in_any_order(pairs):
    page = Page(MENU + LAYOUTS["cards"])
    records = run(htmlql.learn([(page, pairs)], records=True), page)
    assert records == [{"name": name, "price": price} for name, price, _ in TEAS]


def test_one_field_leaves_the_menu_alone():
    page = Page(MENU + LAYOUTS["items"])
    assert run(htmlql.learn([(page, [{"name": "Oolong"}])]), page) == [{"name": tea[0]} for tea in TEAS]


def test_cards_across_the_rows_of_a_grid():
    card = "<div class=card><h3>{0}</h3><p>From {1} EUR</p></div>".format
    page = Page("".join(f"<div class=line>{card(a, 1)}{card(b, 25)}</div>" for a, b in ("AB", "CD")))
    records = run(htmlql.learn([(page, [{"name": "B", "price": "25"}])]), page)
    assert [tuple(record.values()) for record in records] == [
        ("A", "1"),
        ("B", "25"),
        ("C", "1"),
        ("D", "25"),
    ]


@pytest.mark.parametrize("engine", ["seminaive", "pydatalog"])
def test_records_with_no_element_of_their_own(engine):
    page = Page("<dl>" + each("{}{}", "<dt>{}", "<dd>{}", ""))
    records = run(htmlql.learn([(page, [{"name": "Assam", "price": "6.50"}])]), page, engine=engine)
    assert records == [{"name": name, "price": price} for name, price, _ in TEAS]


@pytest.mark.parametrize(
    "tags", [lambda tags: " ".join(f"<a class=tag>{tag}</a>" for tag in tags), ", ".join]
)
def test_lists_inside_records(tags):
    quotes = {"To be": ["life", "death"], "Or not": [], "That is": ["logic", "life", "art"]}
    page = Page(
        "".join(f"<div class=q><q>{q}</q><p class=t>{tags(each)}</p></div>" for q, each in quotes.items())
    )
    records = run(htmlql.learn([(page, [{"text": "To be", "tags": ["life", "death"]}])]), page)
    assert {record["text"]: record["tags"] for record in records} == quotes


def test_spanning_cells_and_identical_rows():
    page = Page("<table><tr><th>Day<th>Tea<tr><td rowspan=3>Monday<td>Assam<tr><td>Oolong<tr><td>Oolong")
    records = run(htmlql.learn([(page, [{"day": "Monday", "tea": "Assam"}])]), page)
    assert [(record["day"], record["tea"]) for record in records] == [("Monday", "Assam")] + [
        ("Monday", "Oolong")
    ] * 2


def test_a_field_that_every_record_loses_is_reported():
    wrapper = htmlql.learn([(Page(MENU + LAYOUTS["cards"]), [{"name": "Assam", "price": "6.50"}])])
    changed = Page(MENU + LAYOUTS["cards"].replace("span class=p", "del"))
    assert "price is missing from every record" in htmlql.query(wrapper.text, changed).warnings[0]


def test_values_that_do_not_repeat_are_refused():
    with pytest.raises(UsageError, match="row or card that repeats"):
        htmlql.learn([(Page("<h1>Assam</h1><p>6.50"), [{"name": "Assam", "price": "6.50"}])])


def test_records_in_data():
    page = Page({"items": [{"tea": "Assam", "size": "5 g"}, {"tea": "Mate", "size": "70 g"}]})
    records = run(htmlql.learn([(page, [{"name": "Assam", "grams": "5"}])]), page)
    assert records == [{"name": "Assam", "grams": "5"}, {"name": "Mate", "grams": "70"}]


def test_a_frameset_has_no_records():
    with pytest.raises(UsageError, match="row or card"):
        htmlql.learn([(Page("<title>Hi</title><frameset><frame src=a></frameset>"), [{"t": "Hi"}])])


def test_a_field_may_be_an_attribute_of_the_row_itself():
    rows = "".join(f'<li data-sku="K{n}7"><b>{tea[0]}</b> <i>tea</i></li>' for n, tea in enumerate(TEAS))
    page = Page(f"{MENU}<ol>{rows}</ol>")
    wrapper = htmlql.learn([(page, {"name": "Assam", "sku": "K07"})], records=True)
    assert run(wrapper, page) == [{"name": tea[0], "sku": f"K{n}7"} for n, tea in enumerate(TEAS)]


def test_a_field_may_be_the_whole_text_of_the_row():
    page = Page(MENU + "<ol>" + "".join(f"<li><b>{tea[0]}</b> no. <i>{len(tea[0])}</i>" for tea in TEAS))
    wrapper = htmlql.learn([(page, {"name": "Assam", "line": "Assam no. 5"})], records=True)
    assert run(wrapper, page) == [{"name": name, "line": f"{name} no. {len(name)}"} for name, *_ in TEAS]


CASES = [
    ("Ash v. Elm", "CV24-004"),
    ("Oak, Ltd v. Fir", "3CR25-1-A"),
    ("Yew v. Box", "CV25-120"),
    ("Re Bay", "P7"),
]
FLOWING = {
    "lines": "Posted today<br><a href=x>{0}</a>, {1}, decided<br><br>",
    "blocks among breaks": "In full court<br><b>{1}</b><br><ul><b>{0}</b>; affirmed.</ul><hr>",
}


@pytest.mark.parametrize("layout", FLOWING)
def test_records_in_flowing_text(layout):
    rows = [FLOWING[layout].format(*case) for case in CASES]
    page = Page("<div>" + rows[0].replace("<br>", "<br><br>") + "".join(rows[1:]))
    records = [{"name": name, "docket": docket} for name, docket in CASES]
    assert run(htmlql.learn([(page, records[:2])]), page) == records


def test_an_ending_that_is_trimmed_takes_nothing_else_with_it():
    names = ["A, LLC v. B, et al.", "C v. D et al.", "E, Inc. v. F", "G v. H"]
    page = Page("<table><tr><th>No<th>Case" + "".join(f"<tr><td>{n}<td>{t}" for n, t in enumerate(names)))
    wrapper = htmlql.learn([(page, [{"name": "A, LLC v. B"}, {"name": "C v. D"}])])
    assert [record["name"] for record in run(wrapper, page)] == ["A, LLC v. B", "C v. D", *names[2:]]


@pytest.mark.parametrize("head", ["", "<tr><th>No<th>Case"])
def test_an_icon_beside_a_value_does_not_hide_it(head):
    row = "<tr><td><a href=a>{1}</a> <a href=b><img src=i.png></a><td>{0}".format
    page = Page(f"<table>{head}" + "".join(row(*case) for case in CASES))
    records = [{"name": name, "docket": docket} for name, docket in CASES]
    assert run(htmlql.learn([(page, records[:1])]), page) == records


def test_a_cell_is_read_whole_where_it_has_two_links():
    cells = [["S11"], ["S12", "S13"], ["S14"], ["S15"]]
    rows = (f"<tr><td>{', '.join(f'<a class=no href=x>{no}</a>' for no in cell)}<td>Won" for cell in cells)
    page = Page("<table>" + "".join(rows))
    records = run(htmlql.learn([(page, [{"no": "S11", "result": "Won"}])]), page)
    assert [record["no"] for record in records] == list(map(", ".join, cells))


def test_a_price_is_never_only_the_part_before_its_cents():
    card = "<li><h3>{0}</h3><{1} class=price><span><span>${2}</span><i>.99</i></span></{1}>".format
    page = Page(card("A", "span", 5) + card("B", "span", 6) + card("C", "em", 7) + card("D", "span", 8))
    records = run(htmlql.learn([(page, [{"name": "A", "price": "$5.99"}])]), page)
    assert [record["price"] for record in records] == ["$5.99", "$6.99", "$7.99", "$8.99"]


PRICES = {"Assam": "£6.10", "Sencha": "£9.20", "Puer": "£3.30", "Mate": "£4.40", "Oolong": "£7.50"}
OLD = "<del><span class=amount>£20.00</span></del> "
ODD_ONES = {
    "struck-out price": (
        "<div class=c><h3>{}</h3><p><span class=amount>{}</span></div>",
        "<div class=c><h3>{}</h3><p>" + OLD + "<ins><span class=amount>{}</span></ins></div>",
    ),
    "sale class": (
        "<div class=c><h3>{}</h3><span class=price>{}</span></div>",
        "<div class=c><h3>{}</h3>" + OLD + "<span class=sale-price>{}</span></div>",
    ),
    "sale label": (
        "<div class=c><h3>{}</h3><p>Price: <b>{}</b></div>",
        "<div class=c><h3>{}</h3><p>Sale price: <b>{}</b></div>",
    ),
    "labels in flowing text": ("<b>Name:</b> {}<br><b>Price:</b> {}<hr>",) * 2,
    "singular ending": (
        "<div class=c><h3>{}, et al., Growers</h3><p>{}</div>",
        "<div class=c><h3>{}, Grower</h3><p>{}</div>",
    ),
}


def taught_on(usual, mate, before=""):
    page = Page(before + "".join((mate if n == "Mate" else usual).format(n, p) for n, p in PRICES.items()))
    wrapper = htmlql.learn([(page, {"name": "Sencha", "price": "£9.20"})], records=True)
    rows = [tuple(record.values()) for record in run(wrapper, page)]
    return rows, htmlql.query(wrapper.text, page).warnings


@pytest.mark.parametrize("kind", ODD_ONES)
def test_a_record_that_differs_from_the_example(kind):
    assert taught_on(*ODD_ONES[kind]) == (list(PRICES.items()), [])


def test_a_missing_sibling_is_not_replaced_by_one_of_another_class():
    rows, _ = taught_on("<h3>{}</h3><p class=p>{}<p>Pack of 3", "<h3>{}</h3><p>Pack of 4")
    assert rows == list((PRICES | {"Mate": None}).items())


def test_a_failed_trim_names_its_field():
    card = "<div class=c><h3>{}</h3><p class=p>%s</div>"
    rows, (warning,) = taught_on(card % "Yours for {} a box", card % "Ask")
    assert rows == list((PRICES | {"Mate": None}).items())
    assert "price is null in rows whose text is unlike the examples" in warning


def test_a_row_of_column_headers_is_no_record():
    row = "<div role=row><div role=cell>{}</div><div role=cell>{}</div></div>"
    heading = row.replace("cell", "columnheader").format("Name", "Price")
    assert taught_on(row, row, heading) == (list(PRICES.items()), [])


def test_an_ending_left_out_of_a_cell_is_left_out_in_the_singular_too():
    names = ["Ash v. Elm", "Oak, Inc. v. Fir", "Yew v. Box", "Lime v. Alder", "Pine v. Rowan"]
    endings = [", et al., Appellants", "", ", Appellant", "", ", Appellant"]
    rows = "".join(f"<tr><td>2{at}<td>{names[at]}{ending}" for at, ending in enumerate(endings))
    page = Page("<table><tr><th>No.<th>Parties" + rows)
    lesson = [{"no": "20", "name": names[0]}, {"no": "21", "name": names[1]}]
    assert [record["name"] for record in run(htmlql.learn([(page, lesson)]), page)] == names


JUDGES = ["Baker", "Novak", None, "Costa", "Patel", None, "Reyes"]


def test_the_header_and_the_pager_of_a_table_with_two_rows_a_record_are_no_records():
    cases = [
        {
            "docket": f"24-CV-10{n}",
            "date": f"05/1{n}/2025",
            "judge": judge,
            "name": f"State v. {'ABCDEFG'[n]}oe",
        }
        for n, judge in enumerate(JUDGES)
    ]
    row = "<tr><td><a href=/op/1>{docket}</a><td>{date}<td>{judge}<tr><td colspan=3>{name}".format_map
    rows = "".join(row(case | {"judge": case["judge"] or ""}) for case in cases)
    page = Page(f"<table id=g><tr><td>Number<td>Filed<td>Judge{rows}<tr><td colspan=3><a href=?p=2>Next</a>")
    assert run(htmlql.learn([(page, cases[:2])], records=True), page) == cases


def test_a_value_is_not_cut_from_the_end_of_another_phrase():
    notes = [f"opinion by {judge}" if judge else "per curiam" for judge in JUDGES]
    page = Page("".join(f"<p><a href=/{n}>In re {'ABCDEFG'[n]}oe</a> ({x})</p>" for n, x in enumerate(notes)))
    taught = [{"name": "In re Aoe", "judge": "Baker"}, {"name": "In re Boe", "judge": "Novak"}]
    assert [each["judge"] for each in run(htmlql.learn([(page, taught)], records=True), page)] == JUDGES
