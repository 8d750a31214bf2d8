"""`schema` gives a page's published items in one shape."""

import json
import random

import pytest

import htmlql
from htmlql.facts.diagnostics import Code
from htmlql.facts.reading.locators.schema.hierarchy import known_types, with_subtypes


def script(data):
    return (
        f'<script type="application/ld+json">{data if isinstance(data, str) else json.dumps(data)}</script>'
    )


def run(html, pattern, head="$X"):
    page = htmlql.Page(html, url="https://shop.example/mugs/1")
    return htmlql.query(f"out : {{{head}}} :- $U : {{{pattern}}}.", page)


def found(html, pattern, head="$X"):
    return run(html, pattern, head).to_python()


ONE_PRODUCT = [
    script(
        {
            "@context": "https://schema.org",
            "@type": "Product",
            "name": "Mug &amp;amp; lid",
            "brand": "Kiln",
            "image": {"@type": "ImageObject", "url": "/m.png"},
            "offers": [{"price": "4.50", "sku": "M1", "availability": "http://schema.org/InStock"}],
        }
    ),
    script([{"@graph": [{"@id": "#kiln", "@type": "Brand", "name": {"@value": "Kiln"}}]}])
    + script(
        {
            "type": ["schema:IndividualProduct"],
            "schema:name": ["<b>Mug</b> &#38; lid"],
            "sku": "M1",
            "brand": {"@id": "https://shop.example/mugs/1#kiln"},
            "image": "https://shop.example/m.png",
            "offers": {"lowPrice": "4.50", "highPrice": "4.50", "availability": "InStock"},
        }
    ),
    """<div itemscope itemtype="http://schema.org/product" itemref="code"><h1 itemprop=name>Mug &amp; lid</h1>
    <a itemprop=brand href=/kiln>Kiln</a><img itemprop=image src=/m.png><p itemprop=offers itemscope>
    <span itemprop=price content=4.50>£4.50</span><link itemprop=availability href=https://schema.org/InStock>
    </div><p id=code><meta itemprop=sku content=M1><b itemprop=sku>M1</b>""",
    """<meta property=og:title content="Mug &amp; lid | Shop"><meta property=og:site_name content=Shop>
    <meta property=og:image content=/m.png><meta property=product:price:amount content=4.50>
    <meta property=product:brand content=Kiln><meta property=product:availability content="in stock">
    <meta property=product:retailer_item_id content=M1>""",
]


@pytest.mark.parametrize("html", ONE_PRODUCT)
def test_each_syntax_gives_one_shape(html):
    pattern = (
        'schema("Product") => {name => $N, sku => $S, brand.name => $B, brand => $Brand, image => $I, '
        "offers => {price => $P, availability => $A}}"
    )
    assert found(html, pattern, "{$N, $S, $B, text($Brand), $I, $P, $A}") == [
        ["Mug & lid", "M1", "Kiln", "Kiln", "https://shop.example/m.png", "4.50", "InStock"]
    ]


LIST_PRICE = {"price": 9, "priceType": "https://schema.org/ListPrice"}


@pytest.mark.parametrize(
    "product",
    [
        {"offers": {"priceSpecification": [LIST_PRICE, {"price": 4, "priceCurrency": "EUR"}]}},
        {"offers": {"@type": "AggregateOffer", "lowPrice": 4, "highPrice": 9, "priceCurrency": "EUR"}},
        {"offers": {"@type": "Offer", "name": "Used", "offers": {"price": 4, "priceCurrency": "EUR"}}},
        {"hasVariant": {"@type": "Product", "offers": [{"price": 4, "priceCurrency": "EUR"}]}},
    ],
)
def test_one_query_gives_the_price_wherever_a_shop_puts_it(product):
    html = script({"@type": "ProductGroup", "name": "Mug", "brand": "Kiln"} | product)
    pattern = (
        'schema("Product") => {name => $N, brand.name => $B, offers => {price => $P, priceCurrency => $C}}'
    )
    assert found(html, pattern, "{$N, $B, $P, $C}") == [["Mug", "Kiln", 4, "EUR"]]
    assert found(html, 'schema("Product") => {*price => $P}', "first($P)") == [4]


@pytest.mark.parametrize(
    "steps",
    [
        "Mix.\n\nBake.",
        "&lt;ol&gt;&lt;li&gt;Mix.&lt;/li&gt;&lt;li&gt;Bake.&lt;/li&gt;&lt;/ol&gt;",
        ["Mix.", "Bake."],
        [{"@type": "HowToStep", "name": "First", "text": "Mix."}, {"name": "Bake."}],
        [{"@type": "HowToSection", "name": "Cake", "itemListElement": [{"text": "Mix."}, "Bake."]}],
    ],
)
def test_each_step_of_a_recipe_has_a_text(steps):
    html = script({"@type": "Recipe", "recipeInstructions": steps, "recipeIngredient": "Egg\nOil"})
    assert found(html, 'schema("Recipe") => {recipeInstructions.text => $X}') == ["Mix.", "Bake."]
    assert found(html, 'schema("Recipe") => {recipeInstructions => $X}', "text($X)") == ["Mix.", "Bake."]
    assert found(html, 'schema("Recipe") => {recipeIngredient => {$X}}') == ["Egg", "Oil"]


def test_the_hierarchy_is_whole():
    assert len(known_types()) > 900
    assert {"Dentist", "Bakery"} <= with_subtypes("Place") & with_subtypes("Organization")
    assert "LiveBlogPosting" in with_subtypes("Article")
    assert "Recipe" not in with_subtypes("Article")


def test_items_come_in_reading_order_with_those_inside_others():
    inner = {"@type": "Book", "name": "b"}
    html = "<p itemscope itemtype=https://schema.org/Movie><i itemprop=name>z</i></p>"
    html += script({"@type": "Review", "name": "c", "itemReviewed": inner})
    assert found(html, 'schema("CreativeWork") => {name => $X}') == ["z", "c", "b"]
    assert found(html, 'css("p") => {schema("Thing") => {name => $X}}') == ["z"]


def test_texts_are_a_list_and_items_repeat_their_property():
    html = script(
        {"@type": "Recipe", "ingredients": ["Egg", "", None, "Egg"], "author": ["Ida", {"name": "Rae"}]}
    )
    assert found(html, 'schema("Recipe") => {recipeIngredient => $X}') == [["Egg", "Egg"]]
    assert found(html, 'schema("Recipe") => {author.name => $X}') == ["Ida", "Rae"]


def test_an_author_without_itemscope_keeps_its_name_to_itself():
    html = "<p itemscope itemtype=Book><b itemprop=name>Dune</b><i itemprop=author><u itemprop=name>Frank"
    assert found(html, 'schema("Book") => {name => $N, author.name => $A}', "$N => $A") == {"Dune": "Frank"}


def test_open_graph_serves_only_where_no_item_has_the_type():
    tags = "<meta property=og:type content=article><meta property=og:title content=Shared>"
    pattern = 'schema("Article") => {headline => $X}'
    assert found(tags + script({"@type": "WebSite", "name": "x"}), pattern) == ["Shared"]
    assert found(tags + script({"@type": "Report", "name": "Own"}), pattern) == ["Own"]
    assert found(tags, 'schema("Recipe") => $X') == []


def test_an_address_keeps_what_only_looks_like_an_entity():
    html = script({"@type": "Thing", "url": "https://a.example/?a=1&copy=2&amp;b=3", "name": "1 < 2 > 0"})
    assert found(html, 'schema("Thing") => {url => $X}') == ["https://a.example/?a=1&copy=2&b=3"]
    assert found(html, 'schema("Thing") => {name => $X}') == ["1 < 2 > 0"]


def test_nodes_with_one_id_merge_unless_they_disagree():
    mug = {"@type": "Product", "@id": "#p", "name": "Mug"}
    pattern = 'schema("Product") => {name => $N, ?sku => $S}'
    html = script(mug) + script({"@id": "#p", "sku": "M1"})
    assert found(html, pattern, "$N => $S") == {"Mug": "M1"}
    assert found(script([mug, mug | {"name": "Jug"}]), pattern, "$N") == ["Mug", "Jug"]


def test_a_circle_of_references_ends_in_a_name():
    people = [{"@type": "Person", "@id": a, "name": a, "knows": {"@id": b}} for a, b in ("ab", "ba")]
    result = run(script(people), 'schema("Person") => {name => a, knows.knows => $X}')
    assert (result.to_python(), result.warnings) == ([{"@type": "Person", "@id": "a", "name": "a"}], [])


def test_references_that_multiply_are_cut_with_a_warning():
    nodes = [{"@id": f"#{n}", "name": str(n), "hasPart": [{"@id": f"#{n + 1}"}] * 9} for n in range(40)]
    nodes[0]["@type"] = "Book"
    result = run(script(nodes), 'schema("Book") => {hasPart.name => $X}')
    assert result.to_python() == ["1"]
    assert [each.code for each in result.diagnostics] == [Code.DATA_BROKEN]


def test_microdata_that_multiplies_is_passed_over_with_a_warning():
    html = "<p itemscope itemtype=Thing itemref=a></p>" * 500 + "<div id=a>" + "<i itemprop=name>x</i>" * 500
    result = run(html + script({"@type": "Thing", "name": "Kept"}), 'schema("Thing") => {name => $X}')
    assert result.to_python() == ["Kept"]
    assert [each.code for each in result.diagnostics] == [Code.DATA_BROKEN]


@pytest.mark.parametrize("locator", ['schema("Recipe")', "jsonld()", 'css("script")'])
@pytest.mark.parametrize("broken", ['{"@type": ', "[" * 5000])
def test_a_broken_block_costs_nothing_else(locator, broken):
    result = run(script(broken) + script({"@type": "Recipe", "name": "Pie"}), f"{locator} => {{name => $X}}")
    assert result.to_python() == ["Pie"]
    assert [each.code for each in result.diagnostics] == [Code.DATA_BROKEN]


def test_a_misspelt_type_is_named_and_any_other_is_taken():
    with pytest.raises(htmlql.QueryError, match='did you mean "Recipe"'):
        htmlql.compile('out : {$X} :- $U : {schema("Recipes") => $X}.')
    html = script({"@type": "Recipes", "name": "Pies"})
    assert found(html, 'schema("https://schema.org/Recipes") => {name => $X}') == ["Pies"]


KEYS = [
    "@type",
    "@id",
    "@graph",
    "@value",
    "@list",
    "type",
    "id",
    "name",
    "offers",
    "sku",
    "brand",
    "reviews",
]
KEYS += ["image", "url", "headline", "publisher", "lowPrice", "highPrice", ""]
KEYS += ["recipeInstructions", "itemListElement", "hasVariant", "priceSpecification", "price", "ingredients"]
ATOMS = ["Product", "Article", "#a", "#b", "", "&#0;", "&#xD800;", "//[", "</p>", "http://[", 1.5, None, True]


def random_data(chance, depth=0):
    roll = chance.random()
    if depth > 3 or (depth and roll < 0.5):
        return chance.choice(ATOMS)
    if roll > 0.85:
        return [random_data(chance, depth + 1) for _ in range(chance.randrange(4))]
    fields = {key: random_data(chance, depth + 1) for key in chance.sample(KEYS, chance.randrange(5))}
    return {"@type": chance.choice(ATOMS[:2]), "@id": chance.choice(ATOMS[2:5])} | fields


def random_microdata(chance):
    marks = [
        "itemscope",
        "itemtype=Product",
        "itemprop",
        "id=a",
        "itemref='a b'",
        "id=b",
        "content",
        "href=//[",
    ]
    marks += [f"itemprop='{key} name'" for key in KEYS[7:13]]
    tags = (f"<{chance.choice(['div', 'a', 'img'])} {' '.join(chance.sample(marks, 3))}>x" for _ in range(6))
    return "".join(tag + chance.choice(["", "</div>"]) for tag in tags)


def test_random_data_never_fails_a_page():
    chance = random.Random(2)
    blocks = (json.dumps(random_data(chance))[: chance.choice([None, None, None, 30])] for _ in range(400))
    pages = [
        htmlql.Page(script(block) + random_microdata(chance), url=f"https://a.example/{at}")
        for at, block in enumerate(blocks)
    ]
    result = htmlql.query('out : {$U => $X} :- $U : {schema("Thing") => $X}.', *pages, jobs=1)
    assert {each.code for each in result.diagnostics} <= {Code.DATA_BROKEN, Code.ROWS_MERGED}
    assert len(json.loads(result.to_json().encode())) > 200
