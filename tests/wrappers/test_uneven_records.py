"""Listings in which some records have a line, a link or a cell more than the others."""

import pytest
from wrappers.test_record_checks import CASES, read

import htmlql
from htmlql import Page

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
