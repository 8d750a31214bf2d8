"""A value that is pointed at is learned from its own place, though others on the page are equal."""

import pytest
from wrappers.wrapper_sites import run

import htmlql
from htmlql.facts.reading.document import ReadSettings
from htmlql.facts.reading.html.markup import Markup
from htmlql.sites.locating.indexed_page import Page, Pointed
from htmlql.sites.locating.ranking import ranked_readings
from htmlql.sites.locating.readings import FieldScope
from htmlql.sites.locating.template import Template

BILL = "<p class=big>{0}</p><table><tr><th>Net<td>{1}<tr><th>Gross<td>{2}<tr><th>Paid<td>{3}</table>"
EQUAL, UNEQUAL = BILL.format(*["£5"] * 4), BILL.format("£1", "£2", "£3", "£4")


def indexed(text):
    markup = Markup(text, None, ReadSettings())
    return Page(text, markup, markup.convert())


def pointed(text, css, number=0, value=None):
    markup = indexed(text).markup
    element = markup.select(None, css)[number]
    return Pointed(value or element.text(), markup.rank(element))


@pytest.mark.parametrize("number", range(4))
def test_each_of_several_equal_values_teaches_its_own_place(number):
    wrapper = htmlql.learn([(htmlql.Page(EQUAL), {"v": pointed(EQUAL, "p, td", number)})])
    assert run(wrapper, htmlql.Page(UNEQUAL)) == [{"v": f"£{number + 1}"}]


def test_readings_of_a_place_are_ranked_with_labels_first():
    page, other = indexed(EQUAL), indexed(UNEQUAL)
    cell = page.place_of(pointed(EQUAL, "td", 1))
    readings = ranked_readings(Template([page], [other]), page, cell)
    assert readings[0].label == "Gross"
    assert {hit.text for reading in readings for hit in reading.hits(FieldScope(other))} == {"£3"}


def test_a_link_is_pointed_at_for_its_address():
    html = "<h1>{0}</h1><a class=home href='http://a.test/{1}'>Maker</a> <a class=buy href='http://a.test/{2}'>Buy</a>"
    taught = html.format("Mug", "mug", "mug")
    wrapper = htmlql.learn([(htmlql.Page(taught), {"link": pointed(taught, "a", 1, "http://a.test/mug")})])
    assert run(wrapper, htmlql.Page(html.format("Jug", "x", "jug"))) == [{"link": "http://a.test/jug"}]


def test_readings_inside_a_card_are_tried_on_the_other_cards():
    html = "<li><i class=by>Ann</i><i class=to>Ann</i><li><i class=to>Bo</i><li><i class=to>Di</i>"
    page = indexed(html)
    cards = [FieldScope(page, node) for node in page.search.nodes if node.tag == "li"]
    best, *_ = ranked_readings(Template([page], []), page, page.place_of(pointed(html, "i", 1)), rows=cards)
    assert [hit.text for card in cards for hit in best.hits(card)] == ["Ann", "Bo", "Di"]
