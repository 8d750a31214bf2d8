"""Whatever is clicked, its pattern gives that value in every row and on every page, and raises no doubt."""

import random

import pytest

import htmlql
from htmlql.benchmarks.click_accuracy import click_accuracy
from patterns.clicking import Clicking

LAYOUTS = {
    "headed": ("<table><tr><th>A<th>B<th>C", "<tr><td>{}<td>{}<td>{}"),
    "heading twice": ("<table><tr><th>A<th>B<th>B", "<tr><td>{}<td>{}<td>{}"),
    "stacked": ("<table><tr><th rowspan=2>A<th colspan=2>Z<tr><th>B<th>C", "<tr><td>{}<td>{}<td>{}"),
    "row headings": ("<table><tr><td><th>B<th>C", "<tr><th>{}<td>{}<td>{}"),
    "plain": ("<table>", "<tr><td>{}<td>{}<td>{}"),
    "cards": ("", "<div class=card><h3>{}</h3><p class=b>{}</p><p><b>C:</b> {}</p></div>"),
    "grid": (
        "",
        "<div class=cell><article><div class=col><h3>{}</h3></div>"
        "<div class=col><p>{}<p class=c>{}</div></article></div>",
    ),
    "linked cards": ("", "<a class=tile href=x><h3>{}</h3><p><b>B:</b> {}</p><p class=c>{}</p></a>"),
    "lines": (
        "",
        "<div class=case><div class=row>{}</div><div class=row>{}</div><div class=row>{}</div></div>",
    ),
    "items": (
        "<nav><ul><li><a href=h>Home</a><li><a href=i>Info</a></ul></nav><ul>",
        "<li><h4>{}</h4><div class=b>{}</div><div class=c>{}</div>",
    ),
}
DRESSES = ["{}", "{}", "<a href=x>{}</a>", "<b>{}</b>", "<img src=f.png alt=Flag> <a href=x>{}</a>"]


def table(headings, *rows):
    cells = "".join("<tr>" + "".join(f"<td>{cell}" for cell in row) for row in rows)
    return "<table><tr>" + "".join(f"<th>{heading}" for heading in headings) + cells + "</table>"


def cards(*rows):
    return "".join(f"<div class=tea><a href=t/{name}>{name}</a>{rest}</div>" for name, rest in rows)


def price(text):
    return f"<div class=price>{text}</div>"


@pytest.mark.parametrize("layout", LAYOUTS)
def test_values_of_any_rows_give_every_row(tmp_path, layout):
    chance = random.Random(layout)
    opening, row = LAYOUTS[layout]
    rows = [[f"{column} {number}" for column in ("apple", "birch", "cedar")] for number in (0, 1, 2, 3, 4, 4)]
    dresses = DRESSES if "table" in opening and layout != "row headings" else DRESSES[:3]
    for _ in range(3):
        dresses = DRESSES[:1] if layout == "linked cards" else dresses
        dressed = ([chance.choice(dresses).format(cell) for cell in each] for each in rows)
        columns = chance.sample(range(3), chance.choice([1, 2, 3]))
        page = Clicking(tmp_path, opening + "".join(row.format(*each) for each in dressed))
        page.click(*(chance.choice(rows)[column] for column in columns))
        assert page.rows() == [[each[column] for column in columns] for each in rows], page.query
        assert page.reply["warning"] is None


@pytest.mark.parametrize(
    ("suffix", "text"),
    [
        ("csv", "A,B\na1,b1\na2,b2\n"),
        ("json", '{"all": [{"A": "a1", "in": {"B": "b1"}}, {"A": "a2", "in": {"B": "b2"}}]}'),
        ("xml", "<feed><A>all</A><item><A>a1</A><B>b1</B></item><item><A>a2</A><B>b2</B></item></feed>"),
    ],
)
def test_records_of_a_data_file(tmp_path, suffix, text):
    assert Clicking(tmp_path, text, suffix=suffix).click("a1", "b2").rows() == [["a1", "b1"], ["a2", "b2"]]


def test_a_cell_is_read_whole_and_named_by_its_heading(tmp_path):
    page = table(["Res.", "Place"], ["Win", "<a href=t>Tokyo</a>, Japan"], ["Loss", "Lima"])
    page = Clicking(tmp_path, page).click("Win", "Tokyo")
    assert page.rows() == [["Win", "Tokyo, Japan"], ["Loss", "Lima"]]
    assert page.reply["fields"] == {"V0": '"Res." => $V0', "V1": "Place => text($V1)"}


def test_another_table_with_the_same_first_heading_stays_out(tmp_path):
    page = table(["Name", "Age"], ["Ann", 5], ["Bo", 6]) + "<p>and" + table(["Name", "Town"], ["Cy", "Rome"])
    assert Clicking(tmp_path, page).click("Ann", "5").rows() == [["Ann", "5"], ["Bo", "6"]]
    assert Clicking(tmp_path, page).click("Ann").rows() == [["Ann"], ["Bo"]]


def test_cards_that_each_have_a_class_of_their_own(tmp_path):
    card = "<div class={0}><div class=body><h3 class=name>{0}</h3><p class=cost>{1}</p></div></div>"
    page = Clicking(tmp_path, "".join(card.format(name, len(name)) for name in ("mug", "bowl", "plate")))
    assert page.click("bowl", "4").rows() == [["mug", "3"], ["bowl", "4"], ["plate", "5"]]


def test_values_in_flowing_text_come_with_a_warning(tmp_path):
    page = "".join(
        f"<a class=case href={name}>{name}</a> filed {name}-{len(name)}<br>" for name in ("Ash", "Pine")
    )
    assert "use Teach" in Clicking(tmp_path, page).click("Ash", "filed Ash-3").reply["warning"]


def test_values_of_two_tables_come_with_a_warning(tmp_path):
    page = Clicking(tmp_path, table("A", ["a1"], ["a2"]) + "<p>and" + table("B", ["b1"], ["b2"]))
    assert "Every $V0 will be paired with every $V1" in page.click("a1", "b1").reply["warning"]


@pytest.mark.parametrize("rare", ["<p class=badge>New</p>", "<p><b>Badge:</b> New</p>"])
def test_a_value_that_only_one_row_has_stays_in_its_row(tmp_path, rare):
    page = f"<div class=card><h3>Mug</h3>a cup</div><div class=card><h3>Jug</h3>a pot{rare}</div>"
    assert Clicking(tmp_path, page).click("New", "Jug").rows() == [[None, "Mug"], ["New", "Jug"]]


def test_a_card_without_a_value_has_null_and_not_its_neighbour(tmp_path):
    first = cards(("Assam", price("£6")), ("Sencha", price("£9")))
    page = Clicking(
        tmp_path, first, cards(("Puer", "<div class=badge>Sold out</div>"), ("Mate", price("£4")))
    )
    assert page.click("Assam", "£6").rows() == [
        ["Assam", "£6"],
        ["Sencha", "£9"],
        ["Puer", None],
        ["Mate", "£4"],
    ]
    assert page.click("£6").rows() == [["£6"], ["£9"], ["£4"]]
    assert "Assam" not in page.query


@pytest.mark.parametrize(
    "hits",
    [
        lambda *rows: table(["Name", "Left"], *rows),
        lambda *rows: "<ul>" + "".join(f"<li><h3>{name}</h3><p class=n>{left}" for name, left in rows),
        lambda *rows: "".join(
            f"<div class=hit><h3>{name}</h3><p><b>Left:</b> {left}</div>" for name, left in rows
        ),
    ],
)
def test_the_pattern_for_one_hit_keeps_several_apart(tmp_path, hits):
    page = Clicking(tmp_path, hits(["Drill", "2"]), hits(["Saw", "1"], ["Sander", "0"]))
    page.click("Drill", "2", alone=True, expects_rows=True)
    assert page.rows() == [["Drill", "2"], ["Saw", "1"], ["Sander", "0"]]


def test_inner_lists_and_outer_values(tmp_path):
    def shelf(name, *books):
        items = "".join(f"<li><h4>{book}</h4><div class=cost>{len(book)} EUR</div>" for book in books)
        return f"<div class=shelf><h2>{name}</h2><ul>{items}</ul></div>"

    page = Clicking(tmp_path, "<h1>Shop</h1>" + shelf("Old", "Emma", "Kim") + shelf("New", "Ulysses", "It"))
    assert page.click("Shop", "Old", "Kim", "3 EUR").rows() == [
        ["Shop", "Old", "Emma", "4 EUR"],
        ["Shop", "Old", "Kim", "3 EUR"],
        ["Shop", "New", "Ulysses", "7 EUR"],
        ["Shop", "New", "It", "2 EUR"],
    ]
    assert page.click("Old", "Kim").rows() == [["Old", "Emma Kim"], ["New", "Ulysses It"]]


def test_a_heading_stays_with_what_is_under_it(tmp_path):
    page = "".join(
        f"<h3>{name}</h3><p><b>Size:</b> {len(name)}<p><b>Kind:</b> cup" for name in ("Mug", "Bowl")
    )
    assert Clicking(tmp_path, page).click("Mug", "3").rows() == [["Mug", "3"], ["Bowl", "4"]]
    assert Clicking(tmp_path, page).click("3").rows() == [["3"], ["4"]]
    page = "<h1>Help</h1><h2>Why?</h2><p>Because<h2>When?</h2><p>Now"
    assert Clicking(tmp_path, page).click("Why?", "Because").rows() == [["Why?", "Because"], ["When?", "Now"]]


def book(title, cost, others=""):
    crumbs = f"<ul><li><a href=h>Home</a><li>{title}</ul>"
    return f"{crumbs}<div class=main><h1>{title}</h1>{price(cost) * bool(cost)}<p>In stock</div>{others}"


def test_a_page_s_own_values_hold_none_of_its_data_and_misfits_are_named(tmp_path):
    seen = f"<section>{cards(('Emma', price('£7')), ('Kim', price('£9')))}</section>"
    page = Clicking(tmp_path, book("Emma", "£7"), book("Kim", "£9"), book("It", "£3", seen), book("Ada", ""))
    assert page.click("Emma", "£7").rows() == [["Emma", "£7"], ["Kim", "£9"], ["It", "£3"], ["Ada", None]]
    found = page.fit()
    assert (found["tried"], found["known"]) == (4, 4)
    assert [(each["label"][-6:], each["note"]) for each in found["misfits"]] == [("3.html", "no V1")]


@pytest.mark.parametrize("is_twice_here", [False, True])
def test_a_label_that_some_page_has_twice_is_narrowed(tmp_path, is_twice_here):
    area = "<div class=part><h2>Area</h2><p><b>total:</b> {} km<p><b>land:</b> 1 km</div>"
    roads = "<div class=part><h2>Roads</h2><p><b>total:</b> 9 km<p><b>paved:</b> 2 km</div>"
    page = Clicking(tmp_path, area.format(180) + roads * is_twice_here, area.format(5) + roads)
    assert page.click("180 km").rows() == [["180 km"], ["5 km"]]
    assert "Area" in page.members


def test_wording_in_a_plain_table_is_a_label_and_not_a_row(tmp_path):
    def facts(**values):
        return "<table>" + "".join(f"<tr><td>{name}<td>{value}" for name, value in values.items())

    pages = (
        facts(Height="5 m", Width="2 m"),
        facts(Width="3 m", Height="7 m"),
        facts(Height="1 m", Width="9 m"),
    )
    assert Clicking(tmp_path, *pages).click("2 m").rows() == [["2 m"], ["3 m"], ["9 m"]]


def test_a_labelled_link_is_read_where_it_is_plain_too(tmp_path):
    page = Clicking(
        tmp_path, "<p><b>Made in:</b> <a href=s>Stoke</a>", "<h2>Jug</h2><p><b>Made in:</b> Delft"
    )
    assert page.click("Stoke", alone=True).rows() == [["Stoke"], ["Delft"]]


def test_find_reads_the_data_in_a_script(tmp_path):
    script = "<script>go()</script><script>var n = [1]; window.stock = {all: [{name: 'Rake'}, {name: 'Hoe'}]}"
    (tmp_path / "a.html").write_text(script + "</script><p>Tools")
    pattern = htmlql.find(tmp_path, "Rake").found[0].patterns[1]
    found = htmlql.query(f"out : {{$X}} :- $U : {pattern.text}.", tmp_path, strict=True)
    assert (found.to_python(), pattern.matches) == (["Rake", "Hoe"], 2)


def test_find_tries_its_patterns_on_the_other_sources(tmp_path):
    seen = f"<section>{cards(('Emma', price('£7')), ('Kim', price('£9')))}</section>"
    page = Clicking(tmp_path, book("Emma", "£1"), book("It", "£3", seen), book("Ada", "£4"))
    pattern = htmlql.find(tmp_path, "£1").found[0].patterns[0].text
    assert htmlql.query(f"out : {{$X}} :- $U : {pattern}.", *page.paths).to_python() == ["£1", "£3", "£4"]


def test_find_says_on_how_many_pages_its_pattern_fails(tmp_path):
    Clicking(tmp_path, book("Emma", "£1"), book("It", "£3"), book("Ada", ""))
    assert htmlql.find(tmp_path, "£1").found[0].remark == "no match on 1 of the 3 pages tried"


def test_two_clicks_in_one_cell_are_two_fields(tmp_path):
    teas = [["Assam", "India", "£6"], ["Sencha", "Japan", "£9"], ["Puer", None, "£3"]]
    row = "<tr><td><a href=x>{}</a>{}<td>{}"
    rows = (
        row.format(name, f"<div class=land>{land}</div>" * bool(land), price) for name, land, price in teas
    )
    page = Clicking(tmp_path, "<table><tr><th>Tea<th>Price" + "".join(rows)).click(*teas[1])
    assert (page.rows(), page.reply["warning"]) == (teas, None)


@pytest.mark.parametrize(
    ("pager", "label", "followed"),
    [
        ("<a href='?after=x'>Weiter</a>", "Weiter", ["?after=x"]),
        ("<a href='?s=2'>Jatka</a>", "Jatka", ["?s=2"]),
        ("<a href='?after=x'>Show more results</a>", "Show more results", ["?after=x"]),
        ("<a href='?after=x' aria-label='Next page'>on</a>", "on", ["?after=x"]),
        ("<p><b>1</b> <a href=shelf/p2>2</a>", "2", ["/p2"]),
        ("<a rel=next href=b>on</a>", "on", ["/b"]),
        ("<p><a href='?p=1'>1</a> <a href='?p=2'>2</a> <a href='?p=3'>3</a>", "2", ["?p=2", "?p=3"]),
        ("<ul class=pager><li>1<li><a href='?p=2'>2</a><li><a href='?p=3'>3</a></ul>", "3", ["?p=2", "?p=3"]),
    ],
)
def test_paging(tmp_path, pager, label, followed):
    page = Clicking(tmp_path, cards(("Assam", price("£6")), ("7", price("£9"))) + pager)
    link = page.link(label, "Assam")
    found = htmlql.query(f"out : {{$To}} :- $U : {{{link['choices'][0]['text']}}}.", *page.paths).to_python()
    assert link["isPaging"] and [each[-len(followed[0]) :] for each in found] == followed


def test_a_menu_s_link_is_one_and_a_list_s_is_one_of_many(tmp_path):
    items = "<ul><li><a href='?id=1'>Drill</a><li><a href='?id=2'>Saw</a></ul>"
    page = Clicking(tmp_path, f"<nav><ul><li><a href=a>About</a><li><a href=b>Blog</a></ul></nav>{items}")
    assert page.link("About")["choices"][0]["text"] == "*About<$To>"
    link = page.link("Drill")
    assert (link["isOneOfMany"], link["isPaging"], link["choices"][0]["matches"]) == (True, False, 2)


def test_a_link_in_a_table_keeps_the_rows_without_one_and_passes_over_flags(tmp_path):
    flag = "<a href=land><img src=f.png alt=Peru></a>"
    rows = ["<a href=ann>Ann</a>", 5], ["Bo", 6], [f"{flag} <a href=cy>Cy</a>", 7]
    page = Clicking(tmp_path, table(["Name", "Age"], *rows))
    link = page.link("Ann", "Ann", "6")["choices"][0]["text"]
    found = htmlql.query(f"out : [{{Age => $V1, To => $To}}] :- $U : {{{link}}}.", *page.paths, strict=True)
    assert [(row["Age"], row["To"] and row["To"].rpartition("/")[2]) for row in found] == [
        ("5", "ann"),
        ("6", None),
        ("7", "cy"),
    ]


def test_the_benchmark_tells_right_from_wrong(tmp_path):
    folder = tmp_path / "tables/wikipedia"
    folder.mkdir(parents=True)
    for name, last in (("200-0", "b2"), ("200-1", "b2"), ("200-2", "other"), ("200-4", "b2")):
        (folder / f"{name}.html").write_text(table("AB", ["a1", "<a href=x>b1</a>"], ["a2", "b2"]))
        (folder / f"{name}.tsv").write_text(f"A\tB\na1\tb1\na2\t{last}\n")
    every, held_out = click_accuracy(tmp_path)
    assert (every.share, every.out_of, list(every.misses)) == (0.75, 4, ["200-2.html"])
    assert 0 < held_out.out_of < 4
