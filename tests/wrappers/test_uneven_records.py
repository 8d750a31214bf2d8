"""Listings in which some records have a line, a link or a cell more than the others."""

import pytest
from wrappers.test_record_checks import CASES, read

import htmlql
from htmlql import Page
from htmlql.api.repairing import repair_with_examples

GOODS = [
    (["Lumo", "Halden Works"][at % 2], name, f"${20 + 7 * at}.99", None if at == 4 else f"{3 + at} reviews")
    for at, name in enumerate(["Amber Lamp", "Birch Desk", "Cedar Chair", "Elm Stool", "Fir Shelf", "Rug"])
]
FIELDS = ("brand", "name", "price", "reviews")


def shop(*sponsored):
    cards = (
        "<div class=card>"
        + "<p class=small>Sponsored</p>" * (at in sponsored)
        + f"<p class=small>{brand}</p><p class=bold>{name}</p><p class=large>{price}</p>"
        + f"<p class=small>{reviews}</p>" * bool(reviews)
        + "</div>"
        for at, (brand, name, price, reviews) in enumerate(GOODS)
    )
    return f"<div class=grid>{''.join(cards)}</div>"


def taught(page, fields, records):
    return htmlql.learn([(Page(page), [dict(zip(fields, each, strict=True)) for each in records])])


@pytest.mark.parametrize("engine", ["seminaive", "pydatalog"])
def test_a_line_more_or_less_shifts_no_field(engine):
    wrapper = taught(shop(3), FIELDS, GOODS[:2])
    assert read(wrapper, Page(shop(2, 4)), engine=engine) == (GOODS, "")


def test_a_line_that_no_sample_had_is_a_doubt():
    wrapper = taught(shop(), FIELDS, GOODS[:2])
    assert read(wrapper, Page(shop())) == (GOODS, "")
    assert "two ways to brand give different values" in read(wrapper, Page(shop(2)))[1]


def test_a_date_that_spans_rows_goes_with_each_row_s_link():
    dates = [date for _, _, date in CASES]
    page = "<table><tr><th>Date<th>No.<th>Case" + "".join(
        "<tr>"
        + f"<td rowspan={dates.count(date)}>{date}" * (dates.index(date) == at)
        + f"<td>{docket}<td><a href=http://court.test/{at}>{name}</a>"
        for at, (docket, name, date) in enumerate(CASES)
    )
    records = [(*case, f"http://court.test/{at}") for at, case in enumerate(CASES)]
    wrapper = taught(page, ("docket", "name", "date", "url"), records[:2])
    assert read(wrapper, Page(page)) == (records, "")


def test_runs_with_and_without_a_link_after_a_paragraph_that_is_never_closed():
    dockets = [f"X <a href=x>{each}</a>" if at % 2 else each for at, (each, _, _) in enumerate(CASES)]
    page = "<p>" + "".join(
        f"<br>EN BANC<br><b>{docket}</b><br><ul><b>{name}</b>; Affirmed</ul><hr>"
        for docket, (_, name, _) in zip(dockets, CASES, strict=True)
    )
    records = [case[:2] for case in CASES]
    assert read(taught(page, ("docket", "name"), records[3:4]), Page(page)) == (records, "")


def test_a_link_above_the_records_is_none_but_an_odd_record_is_one():
    line = "<p><a href=x>{1}</a>, No. {0}, Filed {2}</p>".format
    page = "<div class=list><p><a href=y>Back to all opinions</a></p>" + "".join(line(*c) for c in CASES)
    wrapper = taught(page, ("docket", "name", "date"), CASES[:2])
    assert read(wrapper, Page(page)) == (CASES, "")
    rows, _ = read(wrapper, Page(page + "<p><a href=x>In re Gum</a>, Filed 05/06/2024"))
    assert rows[-1][1] == "In re Gum"


def test_one_example_from_the_lines_of_a_paragraph_finds_the_others():
    lines = "".join(f"Posted: today<br><a href=x>{n}</a>, {d}, {date}<br><br>" for d, n, date in CASES)
    page = f"<div class=list><p>Opinions</p><p>{lines}</p><p>More</p></div>"
    records = [case[::2] for case in CASES]
    assert read(taught(page, ("docket", "date"), records[-1:]), Page(page)) == (records, "")


def test_another_category_s_listing_is_recognised_despite_its_own_filters():
    def listing(*filters):
        side = "".join(f"<b>{each}:</b> any<br>" for each in filters)
        return f"<div id=shop><div class=filters>{side}</div>{shop()}<div class=pager>1</div></div>"

    wrapper = taught(listing("Width", "Last", "Sole", "Laces"), FIELDS, GOODS[:2])
    assert read(wrapper, Page(listing("Volume", "Lid"))) == (GOODS, "")


OLD = "<table><tr><th>No.<th>Case<th>Date<th>Judge" + "".join(
    f"<tr><td>{docket}<td>{name}<td>{date}<td>{judge}"
    for (docket, name, date), judge in zip(CASES, ["Lund", "Park", "Costa", "Lund", "Park"], strict=True)
)


@pytest.mark.parametrize(
    "row",
    [
        "<div class=k><h4>{1}</h4><span>{0}</span> <span>Judge: {3}</span></div>",
        "<div class=k><h4>{1}</h4><span>{0}</span> <span>Author: {3}</span></div>",
    ],
)
def test_repair_finds_a_date_over_its_group_and_a_name_after_a_label(row):
    wrapper = taught(OLD, ("docket", "name", "date", "judge"), [(*CASES[0], "Lund"), (*CASES[1], "Park")])
    judges = ["Park", "Novak", "Lund", "Costa", "Lund"]
    records = [(*case, judge) for case, judge in zip(CASES, judges, strict=True)]
    days = dict.fromkeys(date for _, _, date in CASES)
    new = "".join(f"<h3>{day}</h3>" + "".join(row.format(*r) for r in records if day in r) for day in days)
    assert read(htmlql.repair(wrapper, Page(new)), Page(new)) == (records, "")


def test_repair_keeps_a_price_s_raised_cents():
    wrapper = taught(shop(), ("name", "price"), [each[1:3] for each in GOODS[:2]])
    new = "".join(
        f"<li><b>{name}</b><div class=p>{price[:3]}<sup>50</sup></div>" for _, name, price, _ in GOODS
    )
    rows, _ = read(htmlql.repair(wrapper, Page(new)), Page(new))
    assert rows == [(name, price[:3] + "⁵⁰") for _, name, price, _ in GOODS]


def test_a_page_s_lost_field_is_taught_onto_the_repaired_wrapper():
    old = Page("<div id=tea><h1>Assam</h1><table><tr><th>Origin<td>India</table></div>")
    wrapper = htmlql.learn([(old, {"title": "Assam", "origin": "India"})])
    page = "<main><h1>{}</h1><p class=grown>Grown in {}</p></main>".format
    new = Page(page("Ceylon", "Sri Lanka"), url="http://teas.test/1")
    assert [each.outcome for each in htmlql.repair(wrapper, new).changes] == ["relearned", "lost"]
    mended = repair_with_examples(wrapper, [(new.url, [("origin", "Sri Lanka")])], [new], None)
    assert read(mended, Page(page("Sencha", "Japan"))) == ([("Sencha", "Japan")], "")


@pytest.mark.parametrize(
    "group, row",
    [
        ("<h2>{}</h2><ul>{}</ul>", "<li><a href=x>{1}</a>, {0}"),
        ("<table><tr class=day><td colspan=2>{}{}</table>", "<tr><td>{0}<td>{1}"),
        ("<p><b>{}</b></p><p>{}</p>", "<a href=x>{0}</a> - {1}<br>"),
    ],
)
def test_one_example_under_a_date_finds_all_of_each_day(group, row):
    days = dict.fromkeys(date for _, _, date in CASES)
    page = "".join(group.format(day, "".join(row.format(*c) for c in CASES if day in c)) for day in days)
    records = [(date, name) for _, name, date in CASES]
    assert read(taught(page, ("date", "name"), records[:1]), Page(page)) == (records, "")


def test_one_cell_stands_for_its_column():
    page = "<table>" + "".join("<tr><td>{}<td>{}<td>{}".format(*case) for case in CASES)
    records = [case[1:2] for case in CASES]
    assert read(taught(page, ("name",), records[:1]), Page(page)) == (records, "")


def test_repair_takes_no_card_s_only_price_for_its_old_one():
    def cards(card, old):
        struck = {at: old.format(f"${90 + at}.99") for at in (0, 1, 4)}
        return Page("".join(card.format(*good, struck.get(at, "")) for at, good in enumerate(GOODS)))

    before = cards("<li><b>{1}</b>{4}<i class=now>{2}</i>", "<del>{}</del>")
    lessons = [{"name": GOODS[at][1], "price": GOODS[at][2], "was": f"${90 + at}.99"} for at in (0, 1)]
    after = cards("<div class=k><h3>{1}</h3><p class=p>{4}<span>{2}</span></div>", "<s>{}</s> ")
    rows, _ = read(htmlql.repair(htmlql.learn([(before, lessons)]), after), after)
    assert [row[:2] for row in rows] == [good[1:3] for good in GOODS]
    assert [rows[at][2] for at in (2, 3, 5)] == [None, None, None]


@pytest.mark.parametrize(
    "values, cell",
    [
        (["Ames v. Board", "Bell v. Warden, Elm County Jail of Ohio", "Cole v. Dunn"], "{}, Appellant"),
        (["All concur.", "Lund, J., concurs. Park, J., absent.", "All concur."], "AFFIRMED. {}"),
    ],
)
def test_a_sign_that_sets_the_example_off_may_stand_inside_another_value(values, cell):
    records = [(docket, value) for (docket, _, _), value in zip(CASES, values, strict=False)]
    rows = (f"<tr><td>{docket}<td>{cell.format(value)}" for docket, value in records)
    page = "<table><tr><th>No.<th>Case" + "".join(rows)
    assert read(taught(page, ("docket", "text"), records[:1]), Page(page)) == (records, "")
