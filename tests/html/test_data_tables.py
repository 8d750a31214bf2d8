"""Tables without a query, as people save them, and what the model remembers of cells and prices."""

import pickle

import pytest
from html_pages import PARSERS, parsed

import htmlql
from htmlql.facts.model.objects import text_of, unstruck_text
from htmlql.facts.reading.html.data_tables import data_tables
from htmlql.facts.reading.html.xhtml import with_tags_closed

pytestmark = pytest.mark.parametrize("parser", PARSERS)

ROWS = "<tr><td>Mug<td>6<tr><td>Jug<td>9"
STOCK = [["Item", "Price"], ["Mug", "6"], ["Jug", "9"]]
EXCEL = '<html xmlns:x="urn:schemas-microsoft-com:office:excel"><style>.xl65 {font-weight:700}</style>'
SAVED = {
    "clean": f"<table><tr><th>Item<th>Price{ROWS}</table>",
    "Excel": f"{EXCEL}<table><tr><td class=xl65>Item<td class=xl65>Price{ROWS}<tr height=0><td><td>",
    "Excel, with a title and a margin": f"""{EXCEL}<table><tr><td><td>Stock<td><tr><td><td>&nbsp;<td>
        <tr><td><td>Item<td>Price<tr><td><td>Mug<td>6<tr><td><td>Jug<td>9""",
    "Word": """<table class=MsoTableGrid><tr><td><p class=MsoNormal><b>Item<o:p></o:p></b><td><p><b>Price</b>
        <tr><td><p>Mug<o:p></o:p><td><p>6<tr><td><p><o:p>&nbsp;</o:p><td><p>&nbsp;<tr><td><p>Jug<td><p>9""",
    "Google Sheets": """<div class="ritz grid-container"><table class=waffle><thead><tr>
        <th class="row-header freezebar-origin-ltr"><th class=column-headers-background>A
        <th class=column-headers-background>B<tbody><tr><th class=row-headers-background>1<td>Item<td>Price
        <tr><th class=row-headers-background>2<td>Mug<td>6
        <tr><th class=row-headers-background>3<td>Jug<td>9""",
}


def grids(html, parser, match=None):
    tables = data_tables(parsed(html, parser), match)
    return [[table.columns, *([text_of(cell) for cell in row] for row in table.rows)] for table in tables]


@pytest.mark.parametrize("name", SAVED)
def test_a_saved_table_reads_like_a_clean_one(name, parser):
    assert grids(SAVED[name], parser) == [STOCK]
    query = "o : {$I => $P} :- $U : {*{Item => $I, Price => $P}}."
    assert htmlql.query(query, htmlql.Page(SAVED[name]), parser=parser).to_python() == {
        "Mug": "6",
        "Jug": "9",
    }


def test_plain_headings_are_taken_only_over_figures(parser):
    assert grids(f"<table><tr><td>Item<td>Price{ROWS}", parser) == [STOCK]
    assert grids(f"<table>{ROWS}", parser) == [[["Column 1", "Column 2"], *STOCK[1:]]]


def test_layout_is_left_out(parser):
    menu = "<table>" + 2 * "<tr><td><a href=a>Home</a><td><a href=b>Shop</a>" + "</table>"
    html = f"<table><tr><td>Left<td>{menu}<tr><td>Foot<td>{SAVED['clean']}</table><table role=none>{ROWS}"
    assert grids(html, parser) == [STOCK]


def test_a_listing_without_headings_is_data_whatever_its_cells_hold(parser):
    html = "<table>" + f"<tr><td><h3>Roe v. Doe</h3>{'A long summary. ' * 20}<td>Kent" * 5
    assert [len(grid) for grid in grids(html, parser)] == [6]


def test_columns_have_names_of_their_own_and_every_row_stays(parser):
    html = (
        """<table><tr><th rowspan=2><th rowspan=2>Goals<th rowspan=2>goals
        <th colspan=2>Cup<th rowspan=2>Goals 2
        <tr><th>Won<th>Lost<tr><td colspan=6>Spring"""
        + 2 * "<tr><th>Ely<td>1<td>2<td colspan=2>3<td>4"
    )
    columns = ["Column 1", "Goals", "goals 3", "Cup Won", "Cup Lost", "Goals 2"]
    assert grids(html, parser) == [[columns, ["Spring", *[""] * 5], *[["Ely", "1", "2", "3", "3", "4"]] * 2]]


def test_names_and_matching(parser):
    html = f"<h2>Shop:</h2>{SAVED['clean']}<table><caption>Old  stock</caption><tr><th>A<th>B<tr><td>x<td>y"
    assert [table.name for table in data_tables(parsed(html, parser))] == ["Shop", "Old stock"]
    assert [len(grids(html, parser, text)) for text in ("old STOCK", "jug", "o", "cup")] == [1, 1, 2, 0]


@pytest.mark.parametrize(
    ("last_rows", "is_doubted"),
    [
        ("<tr><td>Total<td>15", True),
        ("<tr><td><b>Gesamt:</b><td><b>15,00 €</b>", True),
        ("<tr><td>Subtotal<td>15<tr><td>Postage<td>2", True),
        ("<tr><td>Cup<td>1<tfoot><tr><td>All<td>16", True),
        ("<tr><td>Total Recall<td>12", False),
        ("<tr><td>Total<td>4", False),
        ("<tr><td>Set<td>15", False),
    ],
)
def test_a_totals_row_is_doubted(last_rows, is_doubted, parser):
    html = f"<table><tr><th>Item<th>Price{ROWS}{last_rows}</table>"
    assert bool(data_tables(parsed(html, parser))[0].doubts) == is_doubted
    result = htmlql.query(
        "o : {S => sum(number($P))} :- $U : {*Price => $P}.", htmlql.Page(html), parser=parser
    )
    assert ("totals-row" in [each.code for each in result.diagnostics]) == is_doubted


@pytest.mark.parametrize(
    "body",
    [
        "$U : {*{Item => Total, Price => $P}}",
        "$U : {*Item => $P}",
        "$U : {*{Item => $I, Price => $P}}, $I != Total",
    ],
)
def test_a_total_that_is_asked_for_or_left_out_is_no_doubt(body, parser):
    html = f"<table><tr><th>Item<th>Price{ROWS}<tr><td>Total<td>15</table>"
    assert htmlql.query(f"o : {{$P}} :- {body}.", htmlql.Page(html), parser=parser).diagnostics == []


@pytest.mark.parametrize(
    "html",
    [
        "<del>$30</del> <ins>$19</ins>",
        "<s>$<b>30</b></s> $19",
        "<span style='text-decoration: line-through'>$30</span> $19",
        "<a href=u><span class=old-price>$30</span> $19</a>",
        "<a href=u><strike>$30</strike></a> $19",
        "<div class=line-through><p>$30</div><p>$19",
    ],
)
def test_crossed_out_text_is_remembered(html, parser):
    page = pickle.loads(pickle.dumps(parsed(html, parser).convert()))
    assert (text_of(page), unstruck_text(page)) == ("$30 $19", "$19")


def test_empty_xhtml_tags_swallow_nothing(parser):
    html = '<head><script src="a/b.js"/><title/></head><p>A<br/>B<iframe/> C<!-- <i/> -->'
    assert text_of(parsed(with_tags_closed(html), parser).convert()) == "A B C"


def test_later_years_are_columns_of_their_own(parser):
    block = "<tr><td><td colspan=2>{}<td colspan=2>{}<tr><td>Sales<td>$<td>{}<td>$<td>{}"
    html = "<table>" + block.format(2024, 2023, 4, 3) + block.format(2022, 2021, 2, 1)
    names = ["Column 1", "2024", "2023", "2022", "2021"]
    assert grids(html, parser) == [[names, ["Sales", "$4", "$3", "", ""], ["Sales", "", "", "$2", "$1"]]]
    query = 'o : {$A => $B} :- $U : {near("2024") => $A, near("2022") => $B}.'
    assert htmlql.query(query, htmlql.Page(html), parser=parser).to_python() == {"$4": "$2"}


@pytest.mark.parametrize(
    ("shown", "price"),
    [
        ("<del>$30.00</del> <span class=sr-only>It was: $30.00.</span><ins>$20.00</ins>", 20),
        ("<del>$30.00</del> <span class=sr-only>Now $20.00</span>", 20),
        ("１，２００円", 1200),
    ],
)
def test_a_price_as_a_shop_shows_it(shown, price, parser):
    query = 'o : {price($P)} :- $U : {css("p") => $P}.'
    assert htmlql.query(query, htmlql.Page(f"<p>{shown}"), parser=parser).to_python() == [price]


def test_marks_of_direction_around_a_colon_hide_no_value(parser):
    page = htmlql.Page("<li><span>ISBN &rlm; : &lrm;</span> <span>978-1</span>")
    assert htmlql.query('o : {$V} :- $U : {near("ISBN") => $V}.', page, parser=parser).to_python() == [
        "978-1"
    ]
