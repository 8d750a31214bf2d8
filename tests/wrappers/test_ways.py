"""Several ways to each field: they check one another, and some outlive the layout."""

import json
from pathlib import Path

import pytest
from wrappers.wrapper_sites import by_page, run, write_pages

import htmlql
from htmlql import Page

STORED = Path(__file__).parents[1] / "stored"
ITEM = "<li><input type=checkbox name=c> {}".format
ENGINES = [{"engine": "seminaive"}, {"engine": "pydatalog", "parser": "html5lib"}]


def published(**item):
    return f'<script type="application/ld+json">{json.dumps(item)}</script>'


def product(name, price, stated=None):
    data = published(**{"@type": "Product", "name": name, "offers": {"price": stated or float(price)}})
    return f"{data}<div id=item><h1>{name}</h1><p class=offer><b>Price:</b> <i class=price>{price}</i></div>"


def recipe(groups, data=True):
    items = [item for group in groups.values() for item in group]
    shown = "".join(
        f"<div class=group><h4>{name}</h4><ul>{''.join(map(ITEM, group))}</ul></div>"
        for name, group in groups.items()
    )
    head = published(**{"@type": "Recipe", "recipeIngredient": items}) * data
    return f"{head}<ul class=menu><li>Home<li>Cakes</ul><div class=needs>{shown}</div><ul><li>Share</ul>"


@pytest.fixture(scope="module")
def wrapper():
    return htmlql.learn([(Page(product("Oak table", "120.50")), {"name": "Oak table", "price": "120.50"})])


@pytest.mark.parametrize("options", ENGINES)
def test_ways_that_agree_raise_no_doubt(wrapper, options):
    result = htmlql.query(wrapper.text, Page(product("Stool", "35.00")), strict=True, **options)
    assert (result.to_python()[0]["price"], result.diagnostics) == ("35.00", [])


@pytest.mark.parametrize("options", ENGINES)
def test_ways_that_disagree_raise_a_doubt(wrapper, options):
    result = htmlql.query(wrapper.text, Page(product("Stool", "35.00", 135), "http://s/a"), **options)
    (doubt,) = result.diagnostics
    assert doubt.code == "ways-disagree" and "price" in doubt.message and "http://s/a" in doubt.message
    assert result.to_python()[0]["price"] == "35.00"


def test_the_doubt_is_raised_when_adjusting_too(wrapper, tmp_path):
    wrapper.save(tmp_path / "w.hql")
    page = Page(product("Stool", "35.00", 135))
    result = htmlql.query("out : {$P} :- $U : {price => $P}.", page, wrappers=[tmp_path / "w.hql"])
    assert [each.code for each in result.diagnostics] == ["ways-disagree"]


def test_a_later_way_answers_where_the_first_is_missing(wrapper):
    page = Page(product("Stool", "35.00").replace("<b>Price:</b>", "<b>Now:</b>"))
    assert run(wrapper, page) == [{"name": "Stool", "price": "35.0"}]


def test_only_ways_that_need_no_layout_answer_on_other_pages(wrapper):
    item = {"@type": "Product", "name": "Lamp", "offers": {"price": "9.99"}}
    assert run(wrapper, Page(published(**item) + "<main>New</main>")) == [{"name": "Lamp", "price": "9.99"}]
    assert run(wrapper, Page("<main><i class=price>5.00</i></main>")) == [{"name": None, "price": None}]


def test_a_wording_answers_in_any_markup():
    old = "<div id=shop><p class=who>Sold by Acme Ltd</p><p class=stock>In stock</p></div>"
    wrapper = htmlql.learn([(Page(old), {"seller": "Acme Ltd"})])
    assert run(wrapper, Page("<section><h3>Sold by</h3><a href=b>Bolt</a></section>")) == [{"seller": "Bolt"}]


def test_a_way_that_the_samples_contradict_is_reported_and_raises_no_doubt(tmp_path):
    pages = {"a": product("Oak table", "120.50"), "b": product("Stool", "35.00", 42)}
    site = write_pages(tmp_path, pages)
    wrapper = htmlql.learn({site / "a.html": {"price": "120.50"}}, site)
    assert '"35.00" or "42"' in wrapper.report.warnings[0]
    assert not htmlql.query(wrapper.text, site).diagnostics


@pytest.mark.parametrize("data", [True, False])
def test_a_list_has_all_its_groups_and_repeats_and_no_headings(tmp_path, data):
    taught = {"": ["2 eggs", "100 g flour", "1 tsp salt", "5 g yeast"]}
    grouped = {"Dough": ["3 eggs", "1 tsp salt"], "Filling": ["4 pears", "1 tsp salt", "9 g sugar"]}
    site = write_pages(tmp_path, {"a": recipe(taught, data), "b": recipe(grouped, data)})
    wrapper = htmlql.learn({site / "a.html": {"needs": taught[""][:3]}}, site)
    assert by_page(wrapper, site, "needs") == {"a": taught[""], "b": [*grouped["Dough"], *grouped["Filling"]]}
    assert not htmlql.query(wrapper.text, site).diagnostics


def test_equal_rows_stay_and_raise_no_doubt():
    row = "<li class=sale><b>{}</b> <i>{}</i>".format
    wrapper = htmlql.learn([(Page(row("Mug", 6) + row("Jug", 9)), [{"item": "Mug", "price": "6"}])])
    result = htmlql.query(wrapper.text, Page(row("Cup", 4) * 3))
    assert (len(result.to_python()), result.diagnostics) == (3, [])


def test_one_value_taught_for_two_fields_is_two_places():
    leg = "<h2>{}</h2><p><b>Leaves:</b> {}</p><p><b>Reaches:</b> {}</p>".format
    page = Page(leg("Out", "Oslo", "Riga") + leg("Back", "Riga", "Baku"))
    wrapper = htmlql.learn([(page, {"a": "Oslo", "b": "Riga", "c": "Riga", "d": "Baku"})])
    (record,) = run(wrapper, Page(leg("Out", "Bern", "Lyon") + leg("Back", "Nice", "Faro")))
    assert list(record.values()) == ["Bern", "Lyon", "Nice", "Faro"]


def test_a_value_may_be_typed_without_its_typography():
    page = Page("<h2>Notes</h2><p>½ of Ann’s 9×13 tin</p>")
    assert run(htmlql.learn([(page, {"v": "1/2 of Ann's 9 x 13 tin"})]), page) == [
        {"v": "½ of Ann’s 9×13 tin"}
    ]


def test_the_second_stored_format_still_runs():
    result = htmlql.query(STORED / "wrapper-2.hql", Page(product("Stool", "35.00", 135)))
    assert [(each["name"], each["price"]) for each in result.to_python()] == [("Stool", "35.00")]
    assert [each.code for each in result.diagnostics] == ["ways-disagree"]


def test_a_list_goes_on_past_a_subheading_but_not_into_the_next_section():
    items = [f"{count} g spice" for count in range(1, 9)]
    first, second, other = ("<ul><li>" + "<li>".join(each) + "</ul>" for each in (items[:4], items[4:], "AB"))
    page = Page(f"<div id=a><h2>Needs</h2><h3>Dough</h3>{first}<h3>Top</h3>{second}</div><h2>See</h2>{other}")
    assert run(htmlql.learn([(page, {"needs": items[:3]})]), page) == [{"needs": items}]


def post(count, calories):
    needs = [f"{n} cups <a href=/s>spice</a> {'abcdef'[n]}" for n in range(1, count)]
    steps = [f"Stir it {word}." for word in ("well", "again", "slowly", "twice", "last")[:count]]
    html = f"<div class=post>Tasty.<br><br><b>Needs</b><br>{needs[0]}<br><br><i>For the top:</i><br>"
    html += f"{'<br>'.join(needs[1:])}<br><br><b>Method</b><br>{'<br>'.join(steps)}"
    needs = [each.replace("<a href=/s>", "").replace("</a>", "") for each in needs]
    return Page(html + f"<br><br>Calories: {calories}" * bool(calories)), {"needs": needs, "steps": steps}


@pytest.mark.parametrize("options", ENGINES)
def test_lines_between_breaks_are_a_list_up_to_the_next_section(options):
    wrapper = htmlql.learn([post(4, 300)], post(4, 0)[0], post(5, 250)[0])
    for page, record in (post(5, 120), post(4, 0)):
        assert run(wrapper, page, **options) == [record]


def test_an_absent_value_is_not_taken_from_the_next_label():
    book = "<h1>{}</h1><p><b>Cost:</b> {} EUR</p>{}<p><b>Binding:</b> {}</p>".format
    emma = Page(book("Emma", 7, "<p class=by>Austen</p>", "cloth"))
    kim = Page(book("Kim", 9, "<p class=by>Kipling</p>", "paper"))
    beowulf = Page(book("Beowulf", 5, "", "board"))
    wrapper = htmlql.learn([(emma, {"Author": "Austen"})], kim, beowulf)
    assert [run(wrapper, page)[0]["Author"] for page in (kim, beowulf)] == ["Kipling", None]


def test_a_list_with_no_member_in_any_example_is_refused():
    with pytest.raises(htmlql.UsageError, match="no rule can find tags"):
        htmlql.learn([(Page("<h1>Emma</h1>"), {"tags": []})])
