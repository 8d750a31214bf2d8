import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from wrappers.wrapper_sites import BOOKS, book_page, by_page, run, write_pages, write_shop

import htmlql
from htmlql import Page, UsageError

EMMA = {
    "title": "Emma",
    "author": "Jane Austen",
    "price": "$7.50",
    "tags": ["novel", "romance"],
    "year": 1815,
}


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    return write_shop(tmp_path_factory.mktemp("shop"))


@pytest.fixture(scope="module")
def wrapper(shop):
    return htmlql.learn({shop / "Emma.html": EMMA}, shop)


def expected(books=BOOKS):
    return [dict(zip(EMMA, book, strict=True)) for book in sorted(books)]


@pytest.mark.parametrize("options", [{"engine": "seminaive"}, {"engine": "pydatalog", "parser": "html5lib"}])
def test_one_example_teaches_the_site(shop, wrapper, options):
    assert run(wrapper, shop, **options) == expected()


def test_one_example_is_enough_without_other_pages(shop):
    assert run(htmlql.learn({shop / "Emma.html": EMMA}), shop) == expected()


def test_labels_come_before_markup_and_markup_before_positions(wrapper):
    ways = {name: field.way for name, field in wrapper.report.fields.items()}
    assert ways["price"].startswith('by the label "Price"')
    assert "Tags" in ways["tags"]
    assert ways["title"] == "by markup, h1"
    assert wrapper.text.startswith("# htmlql wrapper, format 2\n")


def test_a_missing_field_is_null_and_reported(shop, wrapper):
    assert [address.rpartition("/")[2] for address in wrapper.report.fields["price"].missing] == [
        "Walden.html"
    ]
    assert re.search(r"price: on 4 pages.*\n(  .*\n)*  missing: .*Walden.html", str(wrapper.report))
    (warning,) = htmlql.query(wrapper.text, shop).warnings
    assert "price is missing" in warning and "Walden.html" in warning


def test_two_values_are_no_value(wrapper):
    page = Page(book_page(*BOOKS[1]).replace("<table>", "<table><tr><th>Price<td>$3.00"), "http://shop/u")
    result = htmlql.query(wrapper.text, page)
    assert result.to_python()[0]["price"] is None
    assert "price matches more than once" in result.warnings[0] and "http://shop/u" in result.warnings[0]


def test_labels_and_the_h1_survive_a_redesign_and_the_rest_are_missed(wrapper):
    page = Page("<h1>The new shop</h1><dl><dt>Postage<dd>$2.00<dt>Price<dd>$4.00</dl>")
    assert run(wrapper, page) == [dict.fromkeys(EMMA) | {"title": "The new shop", "price": "$4.00"}]
    assert "not like" in htmlql.query(wrapper.text, page).warnings[0]


def test_an_address_is_taught_as_it_is_written(shop):
    covers = by_page(htmlql.learn({shop / "Emma.html": {"cover": "covers/Emma.png"}}, shop), shop, "cover")
    assert covers["Walden"] == (shop / "covers/Walden.png").as_uri()


@pytest.mark.parametrize(
    ("taught", "values", "other", "wanted"),
    [
        (
            "Austria 784 km, Belgium 167 km, Czech Republic 646 km, Denmark 68 km",
            ["Austria", "Belgium", "Czech Republic"],
            "Serbia 1,287 km (114 km with A, 173 km with B), Holy See (Vatican City) 3.2 km",
            ["Serbia", "Holy See (Vatican City)"],
        ),
        ("red; green; blue", ["red", "green"], "dark red; black", ["dark red", "black"]),
        ("Ann, Bob and Cy.", ["Ann", "Bob", "Cy"], "Di and Ed Fox.", ["Di", "Ed Fox"]),
        ("81,471,834 (July 2011 est.)", "81,471,834", "503", "503"),
        ("In stock (22 available)", "22", "In stock (1 available)", "1"),
        ("Knopf (May 25, 2010)", "May 25, 2010", "Anchor Books (June 3, 2009)", "June 3, 2009"),
        ("Knopf (May 25, 2010)", "Knopf", "Anchor Books (June 3, 2009)", "Anchor Books"),
        ("12 Elm St, Austin, TX", "Austin", "4 Long Oak Rd, San Jose, CA", "San Jose"),
        ("Item no. 4410 (new)", "4410", "Item no. DR2401-2 (new)", "DR2401-2"),
        ("Now $32. Hurry", "$32", "Now $32.99. Hurry", "$32.99"),
        ("a/b [x] 5*", "x", "c/d [why] 4*", "why"),
        ("北京、上海、广州", ["北京", "上海"], "东京、大阪", ["东京", "大阪"]),
    ],
)
def test_trimming_and_splitting(taught, values, other, wanted):
    wrapper = htmlql.learn([(Page(f"<p><b>Facts:</b> {taught}"), {"v": values})])
    assert run(wrapper, Page(f"<p><b>Facts:</b> {other}")) == [{"v": wanted}]


def test_a_label_in_the_plural_is_found_on_unlabelled_pages(tmp_path):
    names = {"a": ("Author", "Ann Lee"), "b": ("Authors", "Bo and Cy"), "c": ("Author", "Di Fox")}
    html = "<p><b>Editor:</b> Ed {0}<p><b>{1}:</b> {2}<p><b>Pages:</b> 9"
    site = write_pages(tmp_path, {key: html.format(key, *name) for key, name in names.items()})
    wrapper = htmlql.learn({site / "a.html": {"who": "Ann Lee"}}, site)
    assert by_page(wrapper, site, "who") == {key: name for key, (_, name) in names.items()}


def test_further_examples_correct_the_rules(tmp_path):
    html = "<h1>Part</h1><p><b>List price:</b> {}<p><b>{}:</b> {}<p><b>Weight:</b> 5 g"
    prices = {"a": ("$5", "Price", "$5"), "b": ("$9", "Price", "$8"), "c": ("$7", "Now only", "$2")}
    site = write_pages(tmp_path, {key: html.format(*row) for key, row in prices.items()})
    examples = {site / f"{key}.html": {"cost": row[2]} for key, row in prices.items()}
    wrapper = htmlql.learn(examples, site)
    assert by_page(wrapper, site, "cost") == {"a": "$5", "b": "$8", "c": "$2"}
    assert not wrapper.report.warnings


def test_an_example_can_say_that_a_page_has_no_value(tmp_path):
    html = "<div class=part><h1>Part</h1><span class=x>{}</span></div>"
    pages = {"a": html.format("Acme").replace("<span", "<span id=maker"), "b": html.format("Sold out")}
    site = write_pages(tmp_path, pages)
    wrapper = htmlql.learn({site / "a.html": {"v": "Acme"}, site / "b.html": {"v": None}})
    assert by_page(wrapper, site, "v") == {"a": "Acme", "b": None}


def test_examples_that_contradict_each_other_are_reported(tmp_path):
    site = write_pages(tmp_path, dict.fromkeys("ab", "<p><b>From:</b> Oslo<p><b>To:</b> Rome"))
    wrapper = htmlql.learn({site / "a.html": {"v": "Oslo"}, site / "b.html": {"v": "Rome"}})
    assert "no rule fits all examples" in wrapper.report.warnings[0]


def test_a_list_from_unrelated_places():
    html = "<h1>{}</h1><p><b>Phone:</b> {}<p><b>Fax:</b> 000-0000</p><table><tr><th>Desk<td>{}</table>"
    wrapper = htmlql.learn(
        [(Page(html.format("A", "555-1234", "555-9876")), {"v": ["555-1234", "555-9876"]})]
    )
    assert run(wrapper, Page(html.format("B", "111-2222", "333-4444"))) == [{"v": ["111-2222", "333-4444"]}]


def test_data_without_markup():
    wrapper = htmlql.learn([(Page({"id": 1, "size": "5 kg"}), {"kilos": "5"})])
    assert run(wrapper, Page({"id": 2, "size": "70 kg"})) == [{"kilos": "70"}]


def test_a_value_that_is_not_on_the_page_shows_the_nearest_texts(shop):
    with pytest.raises(UsageError, match=r'(?s)"jane austin" is not on .*nearest.*"Jane Austen"'):
        htmlql.learn({shop / "Emma.html": {"author": "jane austin"}})


@pytest.mark.parametrize(
    ("lesson", "words"),
    [({}, "no values"), ({"Url": "Emma"}, "not Url"), ({"a": None}, "give a value"), ("Emma", "a lesson is")],
)
def test_mistaken_lessons(shop, lesson, words):
    with pytest.raises(UsageError, match=words):
        htmlql.learn({shop / "Emma.html": lesson})


AWKWARD = st.text("ab1 \"'\\/*$#{}[]()|.,:-é\x1b", min_size=1, max_size=8).filter(lambda text: text.strip())


@settings(max_examples=40, derandomize=True, deadline=None, database=None)
@given(name=AWKWARD, label=AWKWARD, before=AWKWARD, after=AWKWARD)
def test_page_text_stays_text_in_the_rules(name, label, before, after):
    page = Page(f"<p><b>x{label}:</b> <span>{before} Value {after}</span>")
    wrapper = htmlql.learn([(page, {name: "Value"})])
    assert [list(record.values()) for record in run(wrapper, page)] == [["Value"]]
    assert "\x1b" not in wrapper.text


def test_a_value_among_unlabelled_lines_is_found_by_its_shape(tmp_path):
    lines = {
        "a": "1 Elm St<br>Waco, TX 76701<br>(254) 555-1000",
        "b": "Box 9<br>2 Oak Rd<br>Ada, MI 49221<br>(517) 555-2000",
    }
    site = write_pages(
        tmp_path, {name: f"<h1>{name}</h1><p id=at>{text}<br>Open daily" for name, text in lines.items()}
    )
    wrapper = htmlql.learn({site / "a.html": {"phone": "(254) 555-1000"}}, site)
    assert by_page(wrapper, site, "phone")["b"] == "(517) 555-2000"


def test_a_value_that_all_samples_share_is_not_given_up_for_one_that_varies(tmp_path):
    html = (
        "<h1>{0}</h1><p><b>Team:</b> <a>Celtics</a><p><b>Born:</b> in {0}ville<p>Drafted by <a>{1}</a> in May"
    )
    drafts = {"Al": "Celtics", "Bo": "Lakers", "Cy": "Knicks", "Di": "Pacers"}
    site = write_pages(tmp_path, {name: html.format(name, team) for name, team in drafts.items()})
    wrapper = htmlql.learn({site / "Al.html": {"club": "Celtics"}}, site)
    assert set(by_page(wrapper, site, "club").values()) == {"Celtics"}


@pytest.mark.parametrize(
    ("html", "typed", "value"),
    [
        ("<pre>one\n  <b>two</b></pre>", "one two", "one\n  two"),
        ("<p>Rei&shy;se\u200b b&uuml;ro</p>", "Reise bu\u0308ro", "Reise büro"),
        ("<p>Fish&nbsp;&amp; chips</p>", "Fish&nbsp;&amp; chips", "Fish & chips"),
        ("<p>The <i>Iliad</i>, abridged</p>", " The Iliad, abridged ", "The Iliad, abridged"),
    ],
)
def test_values_as_people_copy_them(html, typed, value):
    page = Page("<h2>Notes</h2>" + html)
    assert run(htmlql.learn([(page, {"v": typed})]), page) == [{"v": value}]


def test_values_that_only_the_metadata_has():
    html = """<title>{0} | Shop</title><meta property="og:type" content="{1}">
    <script type="application/ld+json">{{"name": "x", "brand": {{"name": "{2}"}}}}</script><h1>Welcome</h1>"""
    lesson = {"name": "Green tea", "kind": "drink", "brand": "Acme"}
    wrapper = htmlql.learn([(Page(html.format(*lesson.values())), lesson)])
    assert run(wrapper, Page(html.format("Mug", "ware", "Potts"))) == [
        {"name": "Mug", "kind": "ware", "brand": "Potts"}
    ]


def test_a_list_from_one_column_keeps_to_it():
    page = Page(
        "<table>" + "".join(f"<tr><td>tea {name}<td>{len(name)}.50<td><a>buy</a>" for name in "abcde")
    )
    wrapper = htmlql.learn([(page, {"names": ["tea b", "tea c"]})])
    assert run(wrapper, page) == [{"names": [f"tea {name}" for name in "abcde"]}]


def test_a_single_field_that_is_a_list_elsewhere_is_pointed_out(shop):
    (warning,) = htmlql.learn({shop / "Dracula.html": {"tag": "gothic"}}, shop).report.warnings
    assert "tag seems to have more values" in warning
    assert not htmlql.learn({shop / "Emma.html": {"tag": "novel", "title": "Emma"}}, shop).report.warnings
