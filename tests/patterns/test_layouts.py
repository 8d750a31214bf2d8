"""Listings whose records are not one kind of element each, or whose prices are not marked up alike."""

import pytest
from wrappers.test_uneven_records import GOODS, shop

import htmlql
from patterns.clicking import Clicking

TEAS = [["Assam", "£6.10"], ["Sencha", "£9.20"], ["Puer", "£3.30"], ["Mate", "£4.40"], ["Oolong", "£7.50"]]
CARD = "<div class=card><h3>{0}</h3>%s</div>"
AMOUNT = "<span class=amount>%s</span>"
# The opening, and the forms that the records take in turn.
LISTINGS = {
    "terms": ["<dl>", "<dt><a href=x>{0}</a><dd><span class=p>{1}</span><dd>good"],
    "headings": ["<h1>Teas</h1>", "<h3>{0}</h3><p>{1}</p><p>Good {0}</p>"],
    "flat grid": ["<div class=grid>", "<div class=n>{0}</div><div class=p>{1}</div>"],
    "two rows each": ["<table>", "<tr class=top><td><a href=x>{0}</a><tr><td><b class=p>{1}</b> each<tr>"],
    "a table each": ["", "<table><tr><td>Name<td>{0}<tr><td>Price<td>{1}</table>"],
    "a labelled table each": ["", "<table><tr><th>Name<td>{0}<tr><th>Price<td>{1}</table>"],
    "a titled table each": ["", "<table><tr><th colspan=2>On {0}<tr><th>A<th>B<tr><td>{0}<td>{1}</table>"],
    "a list each": ["", "<ul><li>{0}<li>{1}</ul>"],
    "a named list each": ["", "<ul class=row><li class=n>{0}<li class=p>{1}</ul>"],
    "labelled rows": [
        "<table>",
        "<tr><td colspan=2><a href=x>Open</a><tr><td><b>Name</b><td>{0}<tr><td><b>Cost</b><td>{1}",
    ],
    "plain pairs": ["<table>", "<tr><td>Name<td>{0}<tr><td>Cost<td>{1}<tr><td>Leaf<td>whole"],
    "blocks between breaks": ["<p>Teas</p>", "<b>{0}</b><br><br><ul>{1}</ul><hr>"],
    "a line in parts": ["<ul>", "<li><a href=x>{0}</a><span>{1}</span>"],
    "two spans": ["", "<div class=card><h3>{0}</h3><span class=v>new</span><span class=v>{1}</span></div>"],
    "a class among others": [
        "",
        CARD % "<b class='v was'>£20</b> <b class='v now'>{1}</b>",
        CARD % "<b class='v now'>{1}</b>",
    ],
    "ARIA headings": [
        "<div class=r role=row><p role=columnheader class=n>Tea<p role=columnheader class=p>Price</div>",
        "<div class=r role=row><p role=cell class=n>{0}<p role=cell class=p>{1}</div>",
    ],
    "a class for headings": [
        "<div class='r r-head'><p class=n>Tea<p class=p>Price</div>",
        "<div class=r><p class=n>{0}<p class=p>{1}</div>",
    ],
    "a column of pictures": [
        "<table><tr><th>Tea<th>Price<th>Image",
        "<tr><td>{0}<td>{1}<td><a href=x><img src=a.png alt=leaf></a>",
    ],
    "lines": ["", "<p><a href=x>{0}</a> {1}</p>"],
    "cells": ["<table>", "<tr><td><h4>{0}</h4><p>{1}", "<td><h4>{0}</h4><p>{1}"],
    "items of a card": ["", CARD % "<ul><li>{1}<li>some left</ul>"],
    "replies": [
        "<ul>",
        *(f"<li class=c><h4 class=n>{{0}}</h4><p class=p>{{1}}</p>{x}" for x in ("", "<ul>", "</ul>")),
    ],
    "sale class": ["", *[CARD % "<b class=price>{1}</b>"] * 2, CARD % "<s>£20</s> <b class=sale>{1}</b>"],
    "sale label": ["", *(CARD % f"<p class=p>{label}: <b>{{1}}</b>" for label in ("Price", "Price", "Now"))],
    "struck out": ["", *[CARD % AMOUNT % "{1}"] * 2, CARD % f"<del>{AMOUNT % '£20'}</del> {AMOUNT % '{1}'}"],
    "a lone original": [
        "",
        *[CARD % "<p><b class=original>{1}</b> <i>Members £1</i>"] * 2,
        CARD % "<p><b class=sale>{1}</b> <i class=original>£20</i>",
    ],
    "a larger heading": [
        "",
        "<div class=c><h2 class=n>{0}</h2><p>{1}</div>",
        *["<div class=c><h3 class=n>{0}</h3><p>{1}</div>"] * 2,
    ],
    "a class for each state": [
        "<ul>",
        *(f"<li class={x}><h4 class='{x} n'>{{0}}</h4><p>{{1}}" for x in ("out", "in", "in")),
    ],
    "a badge in the clicked card": [
        "<ul>",
        *(f"<li>{x}<p>{{0}}<p>{{1}}" for x in ("", "<p>20% off!", "", "")),
    ],
    "cells that span rows": ["<table>", "<tr><td rowspan=2>Box 1<td>{0}<td>{1}", "<tr><td>{0}<td>{1}"],
    "plain headings": ["<table><tr><td>Name<td>Unit price", "<tr><td>{0}<td>{1}"],
    "badge before": ["", *[CARD % "<p>{1}"] * 2, CARD % "<p>Only a few left<p>{1}"],
}


def listing(name, teas=TEAS):
    opening, *forms = LISTINGS[name]
    return opening + "".join(forms[at % len(forms)].format(*tea) for at, tea in enumerate(teas))


@pytest.mark.parametrize("name", LISTINGS)
def test_two_clicks_give_every_record_on_this_page_and_the_next(tmp_path, name):
    others = [["Darjeeling", "£8.80"], ["Matcha", "£12.00"], ["Keemun", "£5.00"]]
    page = Clicking(tmp_path, listing(name), listing(name, others)).click("Sencha", "£9.20", alone=True)
    assert page.rows() == TEAS + others, page.query
    assert page.reply["warning"] is None


@pytest.mark.parametrize(
    "hit",
    [
        "<article class='tea first' id=t1><h3><a href=x>{0}</a></h3><p>{1}</article>",
        "<div><h3>{0}</h3><p>Loose<p>{1}</div>",
        "<p><a href=x>{0}</a> <span class=p>{1}</span>",
        "<table><tr><th>Name<td>{0}<tr><th>Price<td>{1}</table>",
        "<dt><a href=x>{0}</a><dd>{1}</dd>",
        "<h3>{0}</h3><p class=by>Loose<p><b>Price:</b> {1}",
    ],
)
def test_the_pattern_for_one_hit_among_other_text_keeps_several_apart(tmp_path, hit):
    opening = "<main><h1>Found</h1><p>See below</p><div class=results><p>By name</p>"
    others = "".join(hit.format(*tea) for tea in TEAS[1:]).replace(" first' id=t1", "'")
    page = Clicking(tmp_path, opening + hit.format(*TEAS[0]), opening + others)
    assert page.click(*TEAS[0], alone=True, expects_rows=True).rows() == TEAS, page.query


@pytest.mark.parametrize("names", ["class=breadcrumb", ""])
def test_a_step_of_a_trail_is_one_value_for_each_page(tmp_path, names):
    trail = (
        f"<ul {names}><li><a href=h>Home</a><li><a href=s>Shop</a><li><a href=t>{{0}}</a></ul><h1>{{1}}</h1>"
    )
    assert Clicking(tmp_path, *(trail.format(*tea) for tea in TEAS)).click(*TEAS[0]).rows() == TEAS


def test_a_label_that_most_pages_lack_gives_null_there(tmp_path):
    land = "<h1>{}</h1><h2>Area</h2><p><b>total:</b> 9<h2>Borders</h2><p>{}<h2>Age</h2><p><b>total:</b> 30"
    lands = [("Peru", "<b>total:</b> 7,461 km"), ("Fiji", "none"), ("Cuba", "none")]
    page = Clicking(tmp_path, *(land.format(*each) for each in lands)).click("Peru", "7,461 km")
    assert page.rows() == [["Peru", "7,461 km"], ["Fiji", None], ["Cuba", None]]


def test_a_pattern_that_rests_on_another_clicked_value_comes_with_a_warning(tmp_path):
    page = Clicking(tmp_path, "<dl><dt><a href=x>Assam</a><dd>£6</dl>").click("Assam", "£6")
    assert "$V1 is found by this one value of $V0" in page.reply["warning"]


@pytest.mark.parametrize("parser", ["lexbor", "html5lib"])
def test_a_selector_with_a_leading_plus_reads_the_siblings(tmp_path, parser):
    (tmp_path / "a.html").write_text("<dl><dt>a<dd>1<dd><b>x</b><dt>b<dt>c</dt> <!-- --> <dd>3</dl>")
    term = 'css("dt") => ($T ~ {?css("+ dd") => $D, ?css("+ * + dd b") => $B})'
    found = htmlql.query(
        f"out : [{{T => $T, D => $D, B => $B}}] :- $U : {{{term}}}.", tmp_path / "a.html", parser=parser
    )
    assert [[row[name] for name in "TDB"] for row in found] == [
        ["a", "1", "x"],
        ["b", None, None],
        ["c", "3", None],
    ]


def test_a_brand_that_other_pages_have_too_is_no_label(tmp_path):
    card = "<div class=p-2><p class=small>{2}<p class=bold>{0}<p>{1}<p class=small>{3} reviews</div>"
    cards = [card.format(*tea, brand, at) for at, (tea, brand) in enumerate(zip(TEAS, "ABABC", strict=True))]
    page = "".join(f"<div class=flex>{''.join(own)}</div>" for own in (cards[:3], cards[3:]))
    found = Clicking(tmp_path, page, page + "<p>End").click("Assam", "0 reviews").rows()
    assert found == [[name, f"{at} reviews"] for at, (name, _) in enumerate(TEAS)] * 2


def test_a_first_record_without_its_start_does_not_shift_the_others(tmp_path):
    page = listing("flat grid").replace("<div class=n>Assam</div>", "")
    assert Clicking(tmp_path, page).click("Puer", "£3.30").rows() == TEAS[1:]


def test_columns_are_named_by_their_aria_headings(tmp_path):
    page = Clicking(tmp_path, f"<div role=table>{listing('ARIA headings')}").click("£9.20", "Sencha")
    assert page.reply["fields"] == {"V0": "Price => $V0", "V1": "Tea => $V1"}


def test_a_column_is_not_named_after_the_clicked_term(tmp_path):
    page = Clicking(tmp_path, "<dl>" + "".join(f"<dt>{name}<dd>{price}" for name, price in TEAS))
    assert page.click("Sencha", "£9.20").reply["fields"]["V1"] == "V1 => $V1"


def test_a_run_of_siblings_may_follow_a_value_of_the_page(tmp_path):
    page = Clicking(tmp_path, "<h1>Shop</h1>" + listing("flat grid"), "<h1>Closed</h1>")
    assert page.click("Shop", "Sencha", "£9.20").rows() == [["Shop", *tea] for tea in TEAS] + [
        ["Closed", None, None]
    ]


def test_a_run_that_lacks_a_part_has_null_and_not_the_next_sibling(tmp_path):
    teas = [*TEAS, ["Keemun", None]]
    page = "".join(f"<h3>{name}</h3>{f'<p class=p>{price}' * bool(price)}<p>Good" for name, price in teas)
    assert Clicking(tmp_path, page).click("Sencha", "£9.20").rows() == teas


def test_a_map_keeps_a_run_s_values_with_its_link(tmp_path):
    entry = "<div class=n><a href={0}.html>{0}</a></div><div class=p>{1}</div>"
    page = Clicking(tmp_path, "".join(entry.format(*tea) for tea in TEAS))
    for name, _ in TEAS:
        (tmp_path / f"{name}.html").write_text(f"<p><b>Name:</b> {name}")
    link = page.link("Sencha", "£9.20")["choices"][0]["text"]
    (tmp_path / "shop.toml").write_text(
        "version = 1\nname = 'shop'\n[pages.list]\nurl = '0.html'\n"
        "[pages.tea]\npatterns = ['*Name => $Name']\n"
        f"[[edges]]\nfrom = 'list'\nto = 'tea'\nlink = '''{{{link}}}'''"
    )
    query = "out : [{N => $N, P => $P}] :- shop : {{Name => $N, V0 => $P}}."
    found = htmlql.query(query, sites=[tmp_path / "shop.toml"], cache=False, jobs=1, strict=True)
    assert [[row["N"], row["P"]] for row in found] == TEAS


def test_an_old_price_or_a_second_amount_does_not_stand_in_for_the_price(tmp_path):
    post, old = "<address>£1</address>", "<blockquote><s>£3</s></blockquote>"
    forms = [f"<p class=p>£6</p>{post}", "<p class=p>£9</p>", post, old]
    page = "".join((CARD % form).format(name) for form, (name, _) in zip(forms, TEAS, strict=False))
    prices = [price for _, price in Clicking(tmp_path, page).click("Assam", "£6").rows()]
    assert prices == ["£6", "£9", None, None]


def test_clicks_in_two_runs_do_not_pair_each_with_the_next(tmp_path):
    assert Clicking(tmp_path, listing("flat grid")).click("Assam", "£9.20").rows() == TEAS


@pytest.mark.parametrize(
    ("entry", "label"),
    [
        ("<div class=c><h3>{0}</h3><a href=tea/{0}>More</a></div>", "More"),
        ("<a href=tea/{0}>{0}</a><br>", "Sencha"),
        ("<dt><a href=tea/{0}>{0}</a><dd>{1}", "Sencha"),
    ],
)
def test_a_link_in_every_entry_stands_for_all(tmp_path, entry, label):
    link = Clicking(tmp_path, "".join(entry.format(*tea) for tea in TEAS)).link(label)
    assert (link["isPaging"], link["isOneOfMany"], link["choices"][0]["matches"]) == (False, True, len(TEAS))


def test_the_only_entry_of_a_section_stands_for_those_of_the_others(tmp_path):
    entry = "<div class=tea><h4>{0}</h4><p class=p>{1}</div>"
    parts = ("".join(entry.format(*tea) for tea in own) for own in (TEAS[:1], TEAS[1:3], TEAS[3:]))
    page = Clicking(tmp_path, "".join(f"<div class=day><h2>Day</h2>{part}</div>" for part in parts))
    assert page.click("Assam", "£6.10").rows() == TEAS
    assert page.click("Assam").rows() == [tea[:1] for tea in TEAS]


def test_a_picture_s_link_adds_no_row(tmp_path):
    card = "<div class=c><a href=x><img src=a.png></a><a href=x>{0}</a><p class=p>{1}</div>"
    page = "".join(card.format(*tea) for tea in TEAS)
    assert Clicking(tmp_path, page).click("Sencha", "£9.20").rows() == TEAS


def test_distant_values_in_flowing_text_come_with_a_warning(tmp_path):
    between = "<br>".join(f"<a href=y>note {number}</a>" for number in range(12))
    page = "".join(f"<a class=c href=x>{name}</a><br>{between}<br>{price}<hr>" for name, price in TEAS)
    assert "no row holds both" in Clicking(tmp_path, f"<div>{page}").click("Sencha", "£9.20").reply["warning"]


def test_two_clicks_in_one_column_come_with_a_warning(tmp_path):
    page = "<table>" + "".join(f"<tr><td>{name}<td>{price}" for name, price in TEAS)
    assert "take the same value" in Clicking(tmp_path, page).click("Assam", "Sencha").reply["warning"]


def test_a_line_more_or_less_shifts_no_field(tmp_path):
    page = Clicking(tmp_path, shop(2))
    assert page.click(*GOODS[5]).rows() == list(map(list, GOODS))


DAYS = {"1 May": TEAS[:2], "2 May": TEAS[2:3], "3 May": TEAS[3:]}


def by_day(heading, row, end=""):
    return "".join(
        heading % day + "".join(row.format(*tea) for tea in own) + end for day, own in DAYS.items()
    )


def test_a_heading_goes_with_each_item_of_its_list(tmp_path):
    page = by_day("<h2>%s</h2><ul>", "<li><b class=n>{0}</b> <i class=p>{1}</i>", "</ul>")
    rows = Clicking(tmp_path, page).click("1 May", "Assam", "£6.10").rows()
    assert rows == [[day, *tea] for day, own in DAYS.items() for tea in own]


def test_a_row_that_heads_a_group_is_no_record_and_a_click_on_it_is_warned_of(tmp_path):
    page = Clicking(tmp_path, "<table>" + by_day("<tr class=day><td colspan=2>%s", "<tr><td>{0}<td>{1}"))
    assert page.click("Assam", "£6.10").rows() == TEAS
    assert "Only one $V1 under each heading" in page.click("1 May", "Assam").reply["warning"]


def test_headings_that_only_their_colour_marks_are_no_record(tmp_path):
    page = "<table><tr style='background:yellow'><td>Tea<td>Price"
    page += "".join(f"<tr><td>{name}<td>{price}" for name, price in TEAS)
    assert Clicking(tmp_path, page).click("Sencha", "£9.20").rows() == TEAS


def test_a_first_record_without_a_figure_is_not_taken_for_headings(tmp_path):
    teas = [["Keemun", "sold out"], *TEAS]
    page = "<table>" + "".join(f"<tr><td>{name}<td>{price}" for name, price in teas)
    assert Clicking(tmp_path, page).click("Sencha", "£9.20").rows() == teas


def test_a_second_row_that_lacks_one_value_still_gives_the_other(tmp_path):
    entry = "<tr class=top><td><a href=x>{0}</a><tr><td>{2} <span class=p>{1}</span><tr>"
    votes = ["1 vote", "2 votes", None, "4 votes", "5 votes"]
    spans = [f"<span class=v>{each}</span>" * bool(each) for each in votes]
    page = "<table>" + "".join(entry.format(*tea, span) for tea, span in zip(TEAS, spans, strict=True))
    found = Clicking(tmp_path, page).click("Sencha", "2 votes", "£9.20")
    assert found.rows() == [[name, own, price] for (name, price), own in zip(TEAS, votes, strict=True)]
    assert found.reply["lacking"] == {"V1": [1, 5]}


def test_like_cards_elsewhere_are_warned_of_and_offered_unless_in_a_sidebar(tmp_path):
    first, second = ("".join((CARD % "<p>{1}").format(*tea) for tea in own) for own in (TEAS[:3], TEAS[3:]))
    page = Clicking(tmp_path, f"<div class=left>{first}</div><div class=right>{second}</div>")
    assert 'leaves out 2 more like these, such as "Mate £4.40"' in page.click(*TEAS[1]).reply["warning"]
    page.query = page.query.replace(page.members, page.reply["patterns"][0]["choices"][1]["text"])
    assert page.rows() == TEAS
    page = Clicking(tmp_path, f"<div class=left>{first}</div><aside>{second}</aside>").click(*TEAS[1])
    assert (page.rows(), page.reply["warning"]) == (TEAS[:3], None)


def test_a_position_that_reads_another_field_in_some_row_is_warned_of(tmp_path):
    lands = ["India", "Japan", None, "Chile", "China"]
    rows = zip(TEAS, (f"<p>{land}" * bool(land) for land in lands), strict=True)
    page = Clicking(
        tmp_path, "<ul>" + "".join(f"<li><p>{name}{land}<p>{price}" for (name, price), land in rows)
    )
    assert 'value, such as "Puer"' in page.click("Sencha", "Japan", "£9.20").reply["warning"]


@pytest.mark.parametrize(
    "layout",
    [
        "<table class=box><tr><th>{0}<tr><th>Leaf<td>whole<tr><th>Price<td>{1}<tr><th>Cut<td>fine</table>"
        "<table class=box><tr><th>Prizes</table>",
        "<table><tr><td><a href=x>Print</a><td><a href=y>Save</a></table>"
        "<table><tr><td><a href=x>{0}</a><td><a href=y>{1}</a></table>",
    ],
)
def test_the_rows_of_a_page_s_layout_are_no_records(tmp_path, layout):
    assert Clicking(tmp_path, *(layout.format(*tea) for tea in TEAS)).click(*TEAS[0]).rows() == TEAS


def test_unlike_values_in_like_items_of_a_card_are_its_fields(tmp_path):
    lands = ["India", "Japan", None, "Chile", "China"]
    item = "<div><dt>{}</dt><dd>{}</dd></div>".format
    cards = (
        f"<div class=t><h2>{name}</h2><dl>{item('From', land) * bool(land)}{item('Cost', price)}</dl></div>"
        for (name, price), land in zip(TEAS, lands, strict=True)
    )
    page = Clicking(tmp_path, *["".join(cards)] * 2).click("Sencha", "Japan", "£9.20")
    assert page.rows() == [[name, land, price] for (name, price), land in zip(TEAS, lands, strict=True)] * 2


@pytest.mark.parametrize("names", ["data-qa=%s", "class='line %s'", "class='line css-1%s'"])
def test_a_name_is_preferred_to_a_position_that_reads_a_neighbour(tmp_path, names):
    rows = [["Assam", "India", "Bold"], ["Sencha", "Japan", "Green"], ["Puer", None, "Aged"]] * 2
    line = f"<p {names}>%s</p>"
    cards = (CARD % (line % ("land", "{1}") * bool(row[1]) + line % ("taste", "{2}")) for row in rows)
    page = Clicking(tmp_path, "".join(card.format(*row) for card, row in zip(cards, rows, strict=True)))
    page.click(*rows[1])
    assert "nth-" not in page.members and page.reply["warning"] is None
    assert page.rows()[:3] == rows[:3]


def test_a_figure_with_its_unit_is_a_field_and_not_one_of_a_list(tmp_path):
    flats = [["Loft", "1", "40"], ["Barn", "3", "120"], ["Shed", None, "9"], ["Mill", "4", "200"]]
    cards = (CARD % f"<ul>{'<li><b>{1}</b> beds' * bool(flat[1])}<li><b>{{2}}</b> m²</ul>" for flat in flats)
    page = "".join(card.format(*flat) for card, flat in zip(cards, flats, strict=True))
    assert Clicking(tmp_path, page).click("Barn", "120").rows() == [flat[::2] for flat in flats]


@pytest.mark.parametrize("step", ["<li><a href=x>%s</a></li>", "<a href=x>%s</a> / "])
def test_the_last_link_of_a_trail_is_the_last_at_any_depth(tmp_path, step):
    trails = (["Home", *["Leaf"] * (at % 2), name] for at, (name, _) in enumerate(TEAS))
    navs = ("".join(step % each for each in trail) for trail in trails)
    pages = (f"<ol class=breadcrumb>{nav}Box {at}</ol><h1>{TEAS[at][1]}</h1>" for at, nav in enumerate(navs))
    assert Clicking(tmp_path, *pages).click(*TEAS[0]).rows() == TEAS


def test_a_page_s_price_is_the_current_one_in_a_sale(tmp_path):
    forms = [AMOUNT % "{1}", f"<del>{AMOUNT % '£20'}</del> <ins>{AMOUNT % '{1}'}</ins>", AMOUNT % "{1}"] * 2
    related = f"<ul><li>Cup {AMOUNT % '£1'}<li>Pot {AMOUNT % '£2'}</ul>"
    pages = (f"<h1>{{0}}</h1><p class=price>{forms[at]}</p>{related}".format(*x) for at, x in enumerate(TEAS))
    assert Clicking(tmp_path, *pages).click(*TEAS[0]).rows() == TEAS


def test_a_title_s_pattern_does_not_hold_the_year_beside_it(tmp_path):
    title = "<h1>{} <span>(<a href=y>{}</a>)</span></h1><p>Good"
    page = Clicking(tmp_path, *(title.format(name, 1990 + at) for at, (name, _) in enumerate(TEAS)))
    assert page.click("Assam (").rows() == [[f"{name} ({1990 + at})"] for at, (name, _) in enumerate(TEAS)]


def test_other_text_in_the_same_style_is_not_said_to_be_left_out(tmp_path):
    items = "".join(f"<span class=item><span class=text>{name}</span></span>" for name, _ in TEAS)
    page = Clicking(tmp_path, f"<h2><span class=text>By Ann</span></h2><div>{items}</div>").click("Sencha")
    assert (page.rows(), page.reply["warning"]) == ([tea[:1] for tea in TEAS], None)


def pages_with_a_gap(land, price):
    rows = [
        [*tea, place] for tea, place in zip(TEAS, ["India", "Japan", None, "Chile", "China"], strict=True)
    ]
    return rows, [f"<h1>{{0}}</h1><div>{land * bool(row[2])}{price}</div>".format(*row) for row in rows]


@pytest.mark.parametrize(
    ("land", "price"),
    [
        ("<div class='fact land'>{2}</div>", "<div class='fact cost'>{1}</div>"),
        ("<div data-qa=land>{2}</div>", "<div data-qa=cost>{1}</div>"),
        ("<p><i class='fa fa-globe'></i> {2}", "<p><i class='fa fa-tag'></i> {1}"),
    ],
)
def test_a_page_that_lacks_a_value_does_not_give_its_neighbour(tmp_path, land, price):
    rows, pages = pages_with_a_gap(land, price)
    page = Clicking(tmp_path, *pages).click(*rows[0])
    assert (page.rows(), page.reply["warning"]) == (rows, None), page.query


def test_two_values_that_take_one_place_on_some_page_are_warned_of(tmp_path):
    rows, pages = pages_with_a_gap("<p>{2}", "<p>{1}")
    assert 'both take "£3.30"' in Clicking(tmp_path, *pages).click(*rows[0]).reply["warning"]


@pytest.mark.parametrize("fact", ["<div class=fact><i class='fa %s'></i> ", "<div class=fact data-label=%s>"])
def test_like_items_of_a_card_with_marks_of_their_own_are_its_fields(tmp_path, fact):
    flats = [["Loft", "1 bed", "40 ft"], ["Barn", "3 bed", "12 ft"], ["Shed", None, "9 ft"]]
    flats += [["Mill", "4 bed", "20 ft"], ["Dock", "2 bed", "30 ft"]]
    rooms, size = fact % "rooms" + "{1}</div>", fact % "size" + "{2}</div>"
    page = "".join((CARD % f"<div>{rooms * bool(flat[1])}{size}</div>").format(*flat) for flat in flats)
    assert Clicking(tmp_path, page).click(*flats[1]).rows() == flats


def test_an_item_whose_text_is_in_pieces_stays_one_value(tmp_path):
    items = [["1 onion"], ["2 cups ", "whole milk"], ["3 eggs"], ["4 leeks"]]
    spans = ("".join(f"<span class=text>{piece}</span>" for piece in item) for item in items)
    page = Clicking(tmp_path, "".join(f"<div class=item>{own}</div>" for own in spans)).click("3 eggs")
    assert page.rows() == [["".join(item)] for item in items], page.query
