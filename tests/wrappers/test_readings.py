"""The learner's own matching agrees with the engine, on the pattern that it would write."""

import html
import json
import random

import pytest

from htmlql.driver.single import answer_page
from htmlql.facts.model.notation import parse
from htmlql.facts.model.objects import Attributed, Link, List, Number, members
from htmlql.facts.reading.document import ReadSettings
from htmlql.facts.reading.html.markup import Markup
from htmlql.facts.reading.locators.oll import Locator, parse_locator
from htmlql.sites.locating.candidates import in_head
from htmlql.sites.locating.indexed_page import Page
from htmlql.sites.locating.readings import ByLabel, ByLocator, ByWording, FieldScope, InSchema
from htmlql.sites.locating.traits import text_expression
from htmlql.translator import build
from htmlql.translator.translate import translate_rules

LABELS = ["a", "b", "7"]
X = build.variable("X")


def random_object(rng, depth):
    kind = rng.choice(["pair", "pair", "list", "link", "leaf"]) if depth else "leaf"
    if kind == "pair":
        name = rng.choice(LABELS) if rng.random() < 0.6 else random_object(rng, min(depth - 1, 2))
        return Attributed(name, random_object(rng, depth - 1))
    if kind == "list":
        return List(random_object(rng, depth - 1) for _ in range(rng.randrange(4)))
    if kind == "link":
        return Link(random_object(rng, rng.randrange(min(depth, 2))), "u.html")
    return rng.choice([*LABELS, f"v{rng.randrange(99)}", Number(7), None])


def program_for(reading):
    rule = build.rule("out : {$Text} :- $U : {$P}.", Text=text_expression(reading, X), P=reading.pattern(X))
    return translate_rules([rule], {}, ())


def agreed_texts(reading, program, scope):
    page = scope.page
    answer = answer_page(program, page.address, page.content, (page.value,))["out"]
    texts = {hit.text for hit in reading.hits(scope)} - {""}
    assert texts == set(members(answer)) - {"", None}, (reading, str(page.value))
    return texts


@pytest.mark.parametrize("part", ["whole", "first", "members", "links", "addresses"])
@pytest.mark.parametrize("labels", [("a",), ("7",), ("a", "b"), ("a", "a")])
@pytest.mark.parametrize("is_column", [False, True])
def test_by_label(part, labels, is_column):
    reading, rng, matched = ByLabel(labels, part, is_column), random.Random(1), 0
    program = program_for(reading)
    for _ in range(120):
        value = List(random_object(rng, 4) for _ in range(8))
        scope = FieldScope(Page("p", value, value), row=value if is_column else None)
        matched += bool(agreed_texts(reading, program, scope))
    assert matched


def test_a_link_that_labels_a_value_is_a_link():
    value = parse("{Maker => {Acme<a.html> => Berlin, Bolt<b.html>}}")
    reading, scope = ByLabel(("Maker",), "links"), FieldScope(Page("p", value, value))
    assert agreed_texts(reading, program_for(reading), scope) == {"Acme", "Bolt"}


def test_by_markup():
    data = json.dumps({"name": "Kettle", "offers": [{"price": 5, "seller": {"name": "Ann"}}, {"price": 6}]})
    text = f"""<title>Kettle</title><meta name="og:x" content="{html.escape('"a"')}">
        <script type="application/ld+json">{data}</script>
        <body data-id="9"><p>Price: <b>5</b><p><a href="a.html">Acme</a> and <a>Bolt</a>"""
    markup = Markup(text, None, ReadSettings())
    page = Page("p", markup, markup.convert())
    paths = [("*.text[words -> 'Price'], any", ""), ("p($)", ""), ("*.a", ""), ("*.a", "href")]
    readings = [ByLocator(parse_locator(path), name) for path, name in paths]
    readings += [ByLocator(Locator(()), "data-id"), *(reading for reading, _ in in_head(page))]
    readings += [ByLocator(Locator(()), is_plain=True, joint=joint) for joint in (" ", "\n")]
    assert len(readings) > 11
    for reading in readings:
        assert agreed_texts(reading, program_for(reading), FieldScope(page)), reading


def test_by_wording_and_published_data():
    steps = [
        {"@type": "HowToSection", "itemListElement": [{"text": "Mix"}, {"text": "Rest"}]},
        {"text": "Bake"},
    ]
    recipes = [
        {"@type": "Recipe", "author": ["Al", {"name": "Bo"}], "recipeInstructions": steps},
        {"@type": "Recipe", "author": "Cy", "recipeInstructions": ["Boil", "Drain"], "offers": {"price": 5}},
    ]
    text = f'<script type="application/ld+json">{json.dumps(recipes)}</script><p>Sold by <a>Acme</a>'
    markup = Markup(text, None, ReadSettings())
    scope = FieldScope(Page("p", markup, markup.convert()))
    wanted = {
        InSchema("Recipe", ("author",), "name"): {"Al", "Bo", "Cy"},
        InSchema("Recipe", ("recipeInstructions",), "text"): {"Mix", "Rest", "Bake", "Boil", "Drain"},
        InSchema("Thing", ("offers", "price")): {"5"},
        ByWording("Sold by"): {"Acme"},
    }
    for reading, texts in wanted.items():
        assert agreed_texts(reading, program_for(reading), scope) == texts
