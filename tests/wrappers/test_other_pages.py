"""What is learned from one page holds on pages that differ from it as real ones do."""

import json

import pytest
from wrappers.wrapper_sites import run

import htmlql
from htmlql import Page


def read(example, values, *pages, samples=()):
    """The taught field on each page. Only the `samples` are seen while learning."""
    wrapper = htmlql.learn([(Page(example), values)], *map(Page, samples))
    (name,) = values
    return [record[name] for record in run(wrapper, *map(Page, pages), jobs=1)]


def items(*members, tag="ul"):
    return f"<{tag}><li>{'<li>'.join(members)}</{tag}>"


def post(heading, needs):
    return (
        f"<div class=post><h2>Why</h2>{items('Quick', 'Cheap')}<h2>{heading}</h2>{needs}"
        f"<h2>Tools</h2>{items('Pan', 'Whisk')}<h2>Tips</h2>{items('Rest it')}</div>"
    )


def test_a_list_is_the_section_under_its_heading():
    taught = ["2 eggs", "100 g flour", "1 tsp salt"]
    grouped = post("🛒 You need", f"<h3>Dough</h3>{items('3 eggs', 'Salt')}<h3>Top</h3>{items('4 pears')}")
    found = read(post("You need", items(*taught)), {"needs": taught}, grouped, samples=[grouped])
    assert found == [["3 eggs", "Salt", "4 pears"]]


def test_a_list_does_not_take_the_paragraph_after_it():
    old = f"<div id=a><h3>Method</h3>{items('Mix it.', 'Bake it.')}</div>"
    new = (
        f"<main><div><h3>Method</h3>{items('Stir.', 'Boil.', tag='ol')}</div><p>Per serving: 346 kcal</main>"
    )
    assert read(old, {"method": ["Mix it.", "Bake it."]}, new) == [["Stir.", "Boil."]]


def test_a_list_of_quantities_keeps_a_member_with_none_and_drops_group_names():
    page = "<h2>Needs</h2><table class=needs>{}</table>".format
    rows = "<tr><td>2 eggs<tr><td>5 g yeast", "<tr><th>To serve<tr><td>1 pear<tr><td>salt"
    assert read(page(rows[0]), {"needs": ["2 eggs", "5 g yeast"]}, page(rows[1])) == [["1 pear", "salt"]]


def test_a_group_of_one_line_loses_its_name():
    page = (
        "<div class=post>Tasty.<br><br><b>Needs</b><br>{}<br><br><b>Method</b><br>Stir.<br>Bake.</div>".format
    )
    other = page("1 egg<br>For the top:<br>2 cups milk")
    assert read(page("2 eggs<br>5 g yeast"), {"needs": ["2 eggs", "5 g yeast"]}, other) == [
        ["1 egg", "2 cups milk"]
    ]


def test_a_bold_line_and_a_second_paragraph_belong_to_a_list_of_lines():
    page = "<div id=needs>{}</div><p>Enjoy".format
    other = page("<p>1 egg<br><b>1 Acme hen</b></p><p>3 pears<br>2 figs")
    found = read(page("<p>2 eggs<br>5 g yeast<br>1 lemon"), {"needs": ["2 eggs", "5 g yeast"]}, other)
    assert found == [["1 egg", "1 Acme hen", "3 pears", "2 figs"]]


def test_a_later_member_may_need_a_trim():
    page = "<div id=needs>{}</div>".format
    taught = {"needs": ["2 eggs", "5 g yeast", "1 lemon"]}
    other = page(items("1 pear", "2 figs", "3 limes *", "4 nuts"))
    found = read(page(items("2 eggs", "5 g yeast *", "1 lemon")), taught, other)
    assert found == [["1 pear", "2 figs", "3 limes", "4 nuts"]]


def test_a_list_taught_one_name_is_split_at_the_usual_separators():
    page = "<h1>News</h1><div class=byline>By {}</div><p>Text.".format
    found = read(page("Ana Lund"), {"authors": ["Ana Lund"]}, page("Bo Park, Al Roy, Jr. and Cy Ode"))
    assert found == [["Bo Park", "Al Roy, Jr.", "Cy Ode"]]


def test_a_link_is_one_member():
    page = "<p><b>Filed:</b> <a href=/c rel=tag>{}</a></p>".format
    assert read(page("Gifts"), {"tags": ["Gifts"]}, page("Home and Garden")) == [["Home and Garden"]]


def test_tags_are_not_words_of_the_text():
    page = "<div id=story><h1>{}</h1><p>{}</p>{}</div>".format
    bare = [
        page("Pine rots", "Elm and oak last.", ""),
        page("Ash burns", "Fir does too.", ""),
    ]
    example = page(
        "Vale floods", "Vale and Amber flood.", f"<div class=topics>{items('Vale', 'Amber')}</div>"
    )
    assert read(example, {"tags": ["Vale", "Amber"]}, *bare, samples=bare) == [None, None]


def amount(price):
    return f"<span class=amount><bdi><span>$</span>{price}</bdi></span>"


SHOPS = {
    "struck": (
        f"<p class=price>{amount('{}')}</p>",
        f"<p class=price><del>{amount(74.38)}</del> <ins>{amount('{}')}</ins></p>",
    ),
    "labelled": (
        "<div class=price-box><span><span class=price>${}</span></span></div>",
        "<div class=price-box><span class=old-price>Was <span class=price>$74.38</span></span> "
        "<span><span class=label>Special Price</span> <span class=price>${}</span></span></div>",
    ),
}


@pytest.mark.parametrize("shop", SHOPS)
@pytest.mark.parametrize("is_reduced", [False, True])
def test_a_price_is_found_whether_or_not_the_item_is_reduced(shop, is_reduced):
    def page(reduced, price):
        return f"<div id=item><h1>Lamp {price[0]}</h1>{SHOPS[shop][reduced].format(price)}</div>"

    found = read(page(is_reduced, "59.99"), {"price": "59.99"}, page(False, "9.50"), page(True, "1,024.00"))
    assert found == ["9.50", "1,024.00"]


def test_an_absent_value_is_not_what_follows_the_title():
    page = "<div id=story><h1>Floods</h1>{}<div class=byline>By Ana</div></div>".format
    assert read(page("<p class=standfirst>It rained."), {"summary": "It rained."}, page("")) == [None]


def test_a_line_put_before_a_value_does_not_shift_it():
    page = "<div id=item><h1>Lamp</h1>{}<p class=maker>{}</p><p>Bright.</p></div>".format
    assert read(page("", "Lumo"), {"brand": "Lumo"}, page("<p>Sponsored</p>", "Acme")) == ["Acme"]


def test_a_word_that_leads_in_to_a_value_is_its_label():
    page = "<div class=dates>{}<span>Published <time>{}</time></span></div>".format
    updated = page("<span>Updated <time>May 9</time></span>", "May 7")
    assert read(page("", "June 1"), {"date": "June 1"}, updated) == ["May 7"]


def test_no_position_or_title_answers_where_the_label_is_absent():
    def page(title, *facts):
        cells = "".join(f"<tr><td>{label}:<td width=50%>{value}" for label, value in facts)
        trail = f"<ul class=crumbs><li><a href=/c>{title.split()[0]}</a></ul>"
        return f"<h1>{title}</h1>{trail}<table id=f>{cells}</table>"

    car = page("Saab estate", ("State", "Used"), ("Maker", "Saab"))
    others = [page(title, ("State", "New"), fact) for title, fact in OTHER_FACTS.items()]
    assert read(car, {"brand": "Saab"}, *others, samples=others) == [None] * 3


OTHER_FACTS = {"Soft toy": ("Colour", "Blue"), "Wool hat": ("Size", "Large"), "Tin mug": ("Use", "Camp")}


@pytest.mark.parametrize(
    ("text", "value", "other", "expected"),
    [
        ("Bolt (3 offers)", "Bolt", "Acme (UK) Ltd (1 offer)", "Acme (UK) Ltd"),
        ("Prep: 5 mins | Serves: 4", "4", "Prep: 9 mins | Serves: 2 | Cuisine: Thai", "2"),
    ],
)
def test_a_trim_holds_for_more_than_its_example(text, value, other, expected):
    page = "<h1>Shop</h1><p id=line>{}</p>".format
    assert read(page(text), {"v": value}, page(other)) == [expected]


def test_a_value_is_not_its_own_label():
    page = "<div id=story><p class=lead>{}</p></div>".format
    assert read(page("Kenya: talks end"), {"summary": "Kenya: talks end"}, page("Rain falls")) == [
        "Rain falls"
    ]


def test_a_label_is_known_in_the_singular():
    page = "<div id=item><p><b>{}:</b> {}</p><p><b>Stock:</b> 4</p></div>".format
    one = page("Category", "<a href=/c>Office</a>")
    example = page("Categories", "<a href=/c>Gifts</a>, <a href=/c>Toys</a>")
    assert read(example, {"groups": ["Gifts", "Toys"]}, one, samples=[one]) == [["Office"]]


def test_a_member_without_its_bullet_stays_and_a_group_name_with_one_goes():
    page = "<div id=needs>{}</div>".format
    other = page(items("▢ For the top", "▢ 1 pear", "2 figs"))
    found = read(page(items("▢ 2 eggs", "▢ 5 g yeast")), {"needs": ["2 eggs", "5 g yeast"]}, other)
    assert found == [["1 pear", "2 figs"]]


def published(kind, **properties):
    return f"<script type=application/ld+json>{json.dumps({'@type': kind, **properties})}</script>"


def test_a_list_is_read_from_data_that_only_other_pages_publish():
    page = "<div id=post><b>You need:</b><div>{}</div>{}</div>".format
    needs = ["1 pear", "2 figs"]
    card = published("Recipe", recipeIngredient=needs) + page(items("1x", "2x"), f"<p>{'<p>'.join(needs)}")
    example = page(items("2 eggs", "5 g yeast"), "")
    found = read(example, {"ingredients": ["2 eggs", "5 g yeast"]}, card, example, samples=[card])
    assert found == [needs, ["2 eggs", "5 g yeast"]]


def test_data_that_only_other_pages_publish_fills_a_gap():
    page = "<div id=item><h1>{}</h1>{}<p><b>Stock:</b> 4</div>".format
    other = published("Product", brand="Acme") + page("Desk by Acme", "")
    assert read(page("Lamp", "<p><b>Make:</b> Lumo"), {"brand": "Lumo"}, other, samples=[other]) == ["Acme"]
