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


@pytest.mark.parametrize(
    "html",
    [
        "<del id=it>$30</del>",
        "<em id=it class=old-price>$30</em>",
        "<h2 id=it class=old-price>$30</h2>",
        "<p id=it style='text-decoration:line-through'>$<i>30</i></p>",
        "<table><tr id=it class=crossed><td>$30</table>",
    ],
)
def test_an_element_taken_alone_is_still_crossed_out(html, parser):
    page = parsed(html, parser)
    value = page.content(page.by_id("it"))
    assert (text_of(value), unstruck_text(value)) == ("$30", "")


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


def roles(*rows, attributes=""):
    """Each row is its `aria-rowindex`, then its cells as (`aria-colindex`, text)."""
    html = f"<div role=grid {attributes}><div>"
    for number, *cells in rows:
        role = "columnheader" if number == 1 else "gridcell"
        inside = "".join(f"<p role={role} aria-colindex={place}>{text}</p>" for place, text in cells)
        html += f"<div role=row aria-rowindex={number}>{inside}</div>"
    return f"{html}</div></div>"


HEAD = "<thead><tr><th>Item<th>Price"
DRAWN = {
    "roles": "<div role=table><div role=row><b role=columnheader>Item</b><b role=columnheader>Price</b></div>"
    "<div role=rowgroup><p role=row><i role=rowheader>Mug</i><i role=cell>6</i>"
    "<p role=row><i role=rowheader>Jug</i><i role=cell>9</i>",
    "a pinned column, and rows out of order": roles(
        (1, (1, "Item"), (2, "Price")), (3, (2, "9")), (2, (2, "6")), (3, (1, "Jug")), (2, (1, "Mug"))
    ),
    "rows that share an index": roles(
        (1, (1, "Item"), (2, "Price")), (2, (1, "Mug"), (2, "6")), (2, (1, "Jug"), (2, "9"))
    ),
    "roles around a table": f"<div role=grid><table>{HEAD}<tbody>{ROWS.replace('<tr', '<tr role=row')}",
    "a fixed head": f"<div><table>{HEAD}<th></table></div><div><table>{ROWS}",
    "a hidden head": f"<table><thead hidden><tr><th>Item<th>Price<tbody>{ROWS}",
    "all in the head": f"<table><thead><tr><td>Item<td>Price{ROWS}",
    "all th": f"<table>{HEAD}<tbody>{ROWS.replace('td', 'th')}".replace("<thead>", ""),
    "tools for sorting and searching": "<table><thead><tr><th>Item ▲<span class=sr-only>Sort up</span>"
    "<th>Price<i class=material-icons>swap_vert</i>"
    f"<tr><td><input><td><select><option>All</select><tbody>{ROWS}",
    "names for narrow screens": f"<table>{HEAD}<tbody><tr><td><b class=n>Item</b>Mug"
    "<td><b class=n>Price:</b> 6<tr><td> <b class=n>Item</b>Jug<td><b class=n>Price:</b> 9",
    "controls": f"<table>{HEAD}<tbody><tr><td><select><option>Cup<option selected>Mug</select>"
    "<td><input value=6><tr><td><select><option>Jug<option>Cup</select><td><input type=hidden value=1>9",
    "footnotes and idle links": f"<table>{HEAD}<tbody><tr><td><a href='javascript:void(0);'>Mug</a>"
    "<td>6<sup><a href=#n>[2]</a></sup><tr><td><span class=sortkey>J</span>Jug<td>9",
}


@pytest.mark.parametrize("name", DRAWN)
def test_a_table_as_scripts_draw_it_reads_like_a_clean_one(name, parser):
    (table,) = htmlql.tables(htmlql.Page(DRAWN[name]), parser=parser)
    assert (table.to_csv().splitlines(), table.diagnostics) == (list(map(",".join, STOCK)), [])


def test_a_grid_that_draws_only_some_rows_is_doubted(parser):
    html = roles((1, (1, "Item"), (2, "Price")), (2, (1, "Mug"), (2, "6")), attributes="aria-rowcount=%d")
    codes = [[doubt.code for doubt in data_tables(parsed(html % n, parser))[0].doubts] for n in (2, 500)]
    assert codes == [[], ["page-cut"]]


@pytest.mark.parametrize(
    ("rest", "hidden"),
    [
        ("<tr hidden><td>Jug<td>9<tr style='display: none'><td>Pot<td>20", [2]),
        ("<tbody hidden><tr><td>Jug<td>9<tr><td>Pot<td>20<tr><td>Urn<td>30", [3]),
        ("<tr hidden><td>{{name}}<td>{{price}}<tr hidden><td>${name}<td>${price}", []),
        ("<tr hidden><td>Loading<td><tr hidden><td><td>No results", []),
        ("<tr hidden><td>Mug<td>6<tr hidden><td>Cup<td>4", []),
        ("<tr hidden><td colspan=2>About mugs<tr hidden><td colspan=2>About cups", []),
        ("<tr style='color: red'><td>Jug<td>9<tr style='color: red'><td>Pot<td>20", []),
    ],
)
def test_rows_behind_show_more_are_doubted(rest, hidden, parser):
    html = f"<table><tr><th>Item<th>Price<tr><td>Mug<td>6<tr><td>Cup<td>4{rest}</table>"
    (table,) = data_tables(parsed(html, parser))
    assert [doubt.occurrences for doubt in table.doubts if doubt.code == "rows-hidden"] == hidden


def test_a_cell_without_words_says_what_it_shows(parser):
    cells = {
        "<svg><title>Included</title></svg>": "Included",
        "<i aria-label=No></i>": "No",
        "<i class='fa fa-check'></i>": "✓",
        "<svg class='lucide lucide-x'></svg>": "✗",
        "<span class='fa-check-off border-x'></span>": "",
        "<input type=checkbox name=a checked>": "✓",
        "<input type=checkbox name=a aria-label=Choose>": "",
    }
    html = f"<table>{HEAD}<tbody>" + "".join(f"<tr><td>Mug<td>{cell}" for cell in cells)
    assert [row[1] for row in grids(html, parser)[0][1:]] == list(cells.values())


def test_a_column_of_addresses_has_no_gap_where_a_link_has_company(parser):
    cells = ["<a href=a>A</a>", "at <a href=b>B</a>", "<a href=c>C</a><br><a href=d>D</a>", "E"]
    html = "<table><tr><th>Team<th>N" + "".join(f"<tr><td>{cell}<td>1" for cell in cells)
    (table,) = htmlql.tables(htmlql.Page(html), parser=parser)
    assert table.to_csv().splitlines() == ["Team,Team.url,N", "A,a,1", "at B,b,1", "C; D,c,1", "E,,1"]
    assert [link["url"] for link in table.rows()[2]["Team"]["label"]] == ["c", "d"]


@pytest.mark.parametrize(
    ("html", "is_data"),
    [
        ("<tr><td><a accesskey=p href=a>Prev</a><td><a href=b>Next</a><tr><td>1. Start<td>3. End", False),
        ("<tr><td>Name<td><input value=Ann><tr><td>Town<td><input value=Ely>", False),
        ("<tr><td>•<td>Rates may rise.<tr><td>•<td>Sales may fall.", False),
        ("<tr><th>Item<th>Price", False),
        ("<tr><th>Weight<td>3 kg", True),
        ("<tr><td><h3>Basic</h3><td>$5<tr><td><h3>Pro</h3><td>$9", True),
    ],
)
def test_a_short_table_without_headings(html, is_data, parser):
    assert bool(grids(f"<table>{html}", parser)) == is_data


@pytest.mark.parametrize(
    "top",
    [
        "<th>Score<th>Score<tr><th>All<th>7<th>9",
        "<th colspan=2>Score<tr><td><b>All</b><td><b>7</b><td><b>9</b>",
    ],
)
def test_figures_in_bold_under_the_headings_are_a_row(top, parser):
    html = f"<table><tr><th>Team{top}<tr><td>Ely<td>3<td>4"
    assert grids(html, parser) == [[["Team", "Score", "Score 2"], ["All", "7", "9"], ["Ely", "3", "4"]]]


def test_plain_periods_over_figures_are_headings(parser):
    html = "<table><tr><td>($m)<td>Q1 2024<td>June 30, 2024<tr><td>Cash<td>1,200<td>900"
    assert grids(html, parser) == [[["($m)", "Q1 2024", "June 30, 2024"], ["Cash", "1,200", "900"]]]


@pytest.mark.parametrize(("shown", "spoken"), [("3%", "Down 3%"), ("4", "4 bedrooms"), ("9.99", "$9.99")])
def test_a_bare_figure_gives_way_to_what_screen_readers_are_told(shown, spoken, parser):
    html = f"<p><span aria-hidden=true>{shown}</span><span class=sr-only>{spoken}</span>"
    assert text_of(parsed(html, parser).convert()) == spoken
