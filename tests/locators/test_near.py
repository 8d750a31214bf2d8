"""`near` gives the value that a reader takes for a wording."""

import random
import re

import pytest

import htmlql
from htmlql.facts.model.objects import text_of
from htmlql.facts.reading.document import ReadSettings
from htmlql.facts.reading.html.markup import Markup
from htmlql.facts.reading.locators import near
from htmlql.facts.reading.locators.kind import SearchedPage
from htmlql.facts.reading.locators.near import search


def values(html, wording, parser="lexbor"):
    markup = Markup(html, None, ReadSettings(parser))
    found = near.find(SearchedPage(markup, {}, []), None, wording)
    return [text_of(each.value[0] if each.value else markup.content(each.element)) for each in found]


IN_THE_LINE = [
    ("<p>Sold by: Acme Inc<p>$5", "sold BY:", ["Acme Inc"]),
    ("<p>Sold by Acme Inc", "Sold by", ["Acme Inc"]),
    ("<p>Sold&nbsp;\n by <a href=a>Acme</a> Inc", "Sold by", ["Acme Inc"]),
    ("<p>Made and sold by Acme. Gift wrap is free.", "Sold by", ["Acme"]),
    ("<p><b>P</b>rice : 5", "Price", ["5"]),
    ("<p>Koch&shy;zeit： 5 Min", "Kochzeit", ["5 Min"]),
    ("<p>ЦЕНА: 5", "цена", ["5"]),
    ("<p>価格500円", "価格", ["500円"]),
    ("<p>Chef’s tip - Use butter", "Chef's tip", ["Use butter"]),
    ("<p>Weight (kg)*: 4", "Weight", ["4"]),
    ("<p>Depth ..... -4 m", "Depth", ["-4 m"]),
    ("<p>Cook time one hour", "Cook time", ["one hour"]),
    ("<p>Batting .312", "Batting", [".312"]),
    ("<p>Order #1234", "Order #", ["1234"]),
    ("<pre>Name: x\nStatus: open\nOwner: me</pre>", "Status", ["open"]),
    ("<pre>Name: x\nStatus:\nOwner: me</pre>", "Status", []),
    ("<p>Recipe by Ida Roe", "by", ["Ida Roe"]),
    ("<p>Serves 4 as a side dish.", "Serves", ["4 as a side dish."]),
    ("<p>The quay (Photo: Ida (PA)) at dawn", "Photo", ["Ida (PA)"]),
    (
        "<p>Genres: <a href=/g/c>Crime</a> | <a href=/g/t>Drama</a> | <a href=/all>All</a>",
        "Genres",
        ["Crime | Drama"],
    ),
    ("<p>By: <a href=/ida>Ida</a> | <a href=/share>Share</a>", "By", ["Ida"]),
    ("<p><b>Calories</b> <span>150</span><small>56% from fat</small>", "Calories", ["150"]),
    ("<p><label for=n>Count:</label> (1 to 9) <input id=n value=2>", "Count", ["2"]),
    ("<p><label for=c>Colour: <b>Red</b></label><p><select id=c><option>Pick</select>", "Colour", ["Red"]),
    ("<a href=m><h3>Mug</h3><p>Price: on request</p></a>", "Price", ["on request"]),
    ("<p>Title: Dune: Part Two", "Title", ["Dune: Part Two"]),
    ("<p>Opens: 9:30 am", "Opens", ["9:30 am"]),
    ("<p>Prep: 5 mins | Cook: 1 hr | Serves 4", "Cook", ["1 hr"]),
    ("<p>Prep time: 5 Minutes Cook time: 1 Hour 5 Minutes Serves: 4", "Cook time", ["1 Hour 5 Minutes"]),
    ("<p>Prep time 5 mins Cook time 9 mins Total time 14 mins", "Cook time", ["9 mins"]),
    ("<p>Serves: 4 Prep time: 5 mins", "Serves", ["4"]),
    ("<p>Size: L, Colour: red", "Size", ["L"]),
    ("<p><b>Prep</b> 5 mins <b>Cook</b> 9 mins <b>Serves</b> 4", "Cook", ["9 mins"]),
    ("<span>Ships in</span><span>2 days</span><span>Origin</span><span>Peru</span>", "Ships in", ["2 days"]),
    ("<span><i>Seller</i> Acme</span><span>$12</span>", "Seller", ["Acme"]),
    ("<p><b>Price: 20</b> EUR", "Price", ["20 EUR"]),
    ("<p>Code: 7 <button>Copy</button>", "Code", ["7"]),
    ("<p>Rest: <img alt=clock src=c.png> 5 mins", "Rest", ["5 mins"]),
    ("<p>Rest: 5<span class=sr-only> minutes</span> <span aria-hidden=true>mins</span>", "Rest", ["5 mins"]),
    ("<p>Size: <select><option>S<option selected>M</select><p>Help", "Size", ["M"]),
    ("<p>Name: <input><p>Help", "Name", []),
    ('<p>Rating: <img alt="4 stars" src=4.png><p>Lovely', "Rating", ["4 stars"]),
]
BESIDE = [
    ("<div><label>County</label></div><div></div><div>Harris</div>", "County", ["Harris"]),
    ("<table><tr><td>Colour<td>:<td>Red<tr><td>Size<td>:<td>L</table>", "Colour", ["Red"]),
    ("<table><tr><th>Colour<td>Red<th>Size<td>L</table>", "Size", ["L"]),
    ("<table><tr><td>Vegan<td><img alt=yes src=y.png><tr><td>Size<td>L</table>", "Vegan", ["yes"]),
    ("<table><tr><th>Town<th>People<tr><td>Ely<td>20<tr><td>Diss<td>7</table>", "Town", ["Ely", "Diss"]),
    ("<dl><dt>By<dd>Ida<dd>Rae<dt>Year<dd>1999</dl>", "By", ["Ida", "Rae"]),
    ("<h3>Needs <div><button>2x</button></div></h3><ul><li>Egg<li>Oil</ul><p>Mix", "Needs", ["Egg Oil"]),
    ("<h3>Needs</h3><button>Metric</button><ul><li>Egg<li>Oil</ul>", "Needs", ["Egg Oil"]),
    ("<table><tr><td>Market cap<sup>1</sup><td>3.1T</table>", "Market cap", ["3.1T"]),
    ("<div>Rating</div><div><img alt='4 stars' src=s></div><div>Reviews</div>", "Rating", ["4 stars"]),
    ("<div>Prep</div><div><img alt=clock src=s></div><div>5 min</div>", "Prep", ["5 min"]),
    ("<p>Address:<br>1 High St<br>Ely<br>Phone: 5", "Address", ["1 High St Ely"]),
    ("<p><b>Address</b><br>1 High St<br><br>Welcome", "Address", ["1 High St"]),
    ("<div><p>Rest</p><p>1</p><p>hour</p></div>", "Rest", ["1 hour"]),
    ("<div><p>Prep</p><p>Cook</p></div><div><p>5 min</p><p>9 min</p></div>", "Prep", ["5 min"]),
    ("<ul><li><h4>5 min</h4><p>Prep<li><h4>9 min</h4><p>Cook</ul>", "Prep", ["5 min"]),
    ("<ul><li>Title<li>Dune: Part Two</ul>", "Title", ["Dune: Part Two"]),
    (
        "<dl><dt>Weight<div class=tooltip-text>Empty</div><dd>4 kg<p role=tooltip>9 lb</dl>",
        "Weight",
        ["4 kg"],
    ),
    ("<p hidden>Price: 1<p>Price:<p style='display:none'>2<p>3", "Price", ["3"]),
]
FIGURE_FIRST = [
    ("<p><b>3</b> beds <b>2</b> baths<p>Lovely", "beds", ["3"]),
    ("<p>3 Beds 2.5 Baths 1,200 sq ft", "Baths", ["2.5"]),
    ("<p>Flat · 3 beds · 1,200 sq ft", "sq ft", ["1,200"]),
    ("<p>Beds 3 Baths 2", "Baths", ["2"]),
    ("<p><b>15 mins</b> Prep <b>1 hr</b> Cook", "Prep", ["15 mins"]),
    ("<p>Yield: 6 to 8 servings", "Servings", ["6 to 8"]),
    ("<p>Based on 120 reviews", "Reviews", ["120"]),
    ("<h2>0 Comments</h2><p>Be the first", "Comments", ["0"]),
    ("<li>2 servings of rice<p>Servings: 4", "Servings", ["4"]),
    ("<div><p>3<p>Beds<p>2<p>Baths</div>", "Beds", ["3"]),
    ("<p>2024 Revenue $5", "Revenue", ["$5"]),
    ("<p>The inn was once said to have had 3 beds.", "beds", []),
]


def table(*rows):
    return "<table>" + "".join("<tr><td>" + row.replace("|", "<td>") for row in rows) + "</table>"


PLAIN_TABLES = [
    (table("Name|Town|Trade", "Ida|Ely|Cook"), "Name", ["Ida"]),
    (
        table("Name|Town|Trade|Pet", "Ida|Ely|Cook|Cat", "Rae|Diss|Vet|Dog", "Al|Eye|Spy|Eel"),
        "Trade",
        ["Cook", "Vet", "Spy"],
    ),
    (table("Town|People", "Ely|20", "Diss|7", "Eye|2"), "Town", ["Ely", "Diss", "Eye"]),
    (table("Docket|Title", "23-1|Roe v. Doe"), "Docket", ["23-1"]),
    (
        "<table><tr><td class=t>Name<td class=t>Town<tr><td>Ida<td>Ely<tr><td>Rae<td>Eye",
        "Town",
        ["Ely", "Eye"],
    ),
    (table("Colour|Red", "Size|L", "Weight|4", "Fit|Slim"), "Colour", ["Red"]),
    (table("Colour|Red|Size|L", "Weight|4 kg|Fit|Slim"), "Size", ["L"]),
    (
        table("Colour|Red|Size|L", "Weight|4 kg|Fit|Slim", "Make|Acme|Age|2", "Use|Work|Cut|Long"),
        "Size",
        ["L"],
    ),
]
NO_VALUE = [
    ("<ul><li><a href=a>Price: Low to High</a><li><a href=d>Price (high - low)</a></ul>", "Price", []),
    ("<ul class=sort-list><li><a href=a>Preis: aufsteigend</a></ul><p>Preis: 5 €", "Preis", ["5 €"]),
    ("<p>It was founded in 1949 by 12 countries.", "by", []),
    ("<p>By 2035 they will spend far more on it.", "By", []),
    ("<li><a href=c>Recipes by Category</a>", "by", []),
    ("<li>Court of Civil Appeals", "Court", []),
    ("<div><div>Weight</div><div></div></div><div><div>Colour</div><div>Red</div></div>", "Weight", []),
    ("<p>Trans-fat Free", "Fat", []),
    ("<p>Ida Roe, Judge<br>Affirmed", "Judge", []),
    ("<label for=d>Docket: such as A14-0123</label><input id=d>", "Docket", []),
    ("<div><p role=button>Price</p></div><div><p role=button>Colour</p><p>All</div>", "Price", []),
    ("<h3>Price</h3><div><input name=from><input name=to></div>", "Price", []),
    ("<p>The weight of a parcel decides its cost.", "Weight", []),
    ("<p>See the <a href=w>weight</a> table for more.", "Weight", []),
    ("<h2>Price Match</h2><p>We match.", "Price", []),
    ("<p>Prices: 5<p>ISBN-13: 978", "Price", []),
    ("<p>ISBN-13: 978", "ISBN", []),
    ("<p>Prep time: 5", "Prep", []),
    ("<p>List price: 30<p>Price: 20", "Price", ["20"]),
    ("<nav>Weight: all</nav><ul><li><a href=w>Weight</a><li><a href=h>Height</a></ul>", "Weight", []),
    ("<a href=d>Delivery</a> <a href=r>Returns</a>", "Delivery", []),
    ("<dl><dt>Colour<dd><dt>Size<dd>L</dl>", "Colour", []),
    ("<table><tr><td>Colour<td><tr><td>Size<td>L</table>", "Colour", []),
    ("<ul><li>Colour:<li>Size: L</ul>", "Colour", []),
    ("<p><b>Colour</b><p><b>Size</b><p>L", "Colour", []),
    ("<div class=c><h3>Jug</h3><span>Ships in</span></div><p>Help", "Ships in", []),
]


@pytest.mark.parametrize(
    ("html", "wording", "expected"), IN_THE_LINE + BESIDE + FIGURE_FIRST + PLAIN_TABLES + NO_VALUE
)
def test_the_value_of_a_wording(html, wording, expected):
    assert values(html, wording) == expected
    assert values(html, wording, "html5lib") == expected


@pytest.mark.parametrize(
    ("pattern", "expected"),
    [
        ("prep", ["5 mins"]),
        ("(cook|baking) time", ["9 mins"]),
        ("^weight$", ["4 kg"]),
        ("weight:", ["4 kg"]),
        ("^time", []),
        ("x*", []),
    ],
)
def test_a_regular_expression_finds_the_whole_label(pattern, expected):
    html = "<p>Preparation time: 5 mins<div><p>Baking\n time<p>9 mins</div><p><b>Weight</b>: 4 kg"
    assert values(html, re.compile(pattern)) == expected


def test_records_that_mark_the_wording_in_two_ways_all_count():
    html = "<ul><li>Sold by Acme<li>Sold by <a href=b>Bolt</a></ul><p>Most are sold by Acme."
    assert values(html, "Sold by") == ["Acme", "Bolt"]


def answer(query, html):
    return htmlql.query(query, htmlql.Page(html)).to_python()


def test_a_value_keeps_its_link_and_what_is_crossed_out():
    html = "<p>Sold by <a href='https://a.example/'>Acme</a><p>Price: <del>$30</del> $19<sup>99</sup>"
    query = 'out : {{U => $V, P => price($P)}} :- $U : {near("Sold by") => Acme<$V>, near("Price") => $P}.'
    assert answer(query, html) == [{"U": "https://a.example/", "P": 19.99}]


def test_it_stays_inside_the_enclosing_element():
    html = "<div class=c><h3>Mug</h3>Ships in 2 days</div><div class=c><h3>Jug</h3>Ships in:</div><p>Help"
    query = 'out : {$N => $S} :- $U : {css(".c") => {css("h3") => $N, ?near("Ships in") => $S}}.'
    assert answer(query, html) == {"Mug": "2 days", "Jug": None}


def test_an_empty_wording_is_a_mistake():
    with pytest.raises(htmlql.QueryError, match="the wording is empty"):
        htmlql.compile('out : {$V} :- $U : {near(" : ") => $V}.')


def test_a_line_of_many_wordings_gives_each_its_own_value():
    assert values("<p>" + "".join(f"size: s{n} " for n in range(2000)), "size")[::1000] == ["s0"]
    assert values("<p>" + "".join(f"Size: {n} " for n in range(2000)), "size")[::1000] == ["0", "1000"]


TAGS = ["div", "p", "span", "b", "a href=x", "button", "nav", "h2", "li", "dt", "dd", "label", "del", "sup"]
TAGS += ["div class=label", "span class=sr-only", "span hidden", "span aria-hidden=true", "font", "my-box"]
WORDS = [
    "Prep time",
    "prep",
    "ti",
    "me",
    "TIME",
    "ti\xadme",
    "tİme",
    ":",
    " ",
    "5",
    "5 mins",
    "|",
    "(a)",
    "Cook",
]
WORDS += ["\n", "</a> | <a href=/a/b>", "<label for=i>", "<input id=i>", "<pre>", "(", ")", ",", "-"]
WORDS += ["<br>", "<img alt=a>", "<input value=1>", "<!-- time -->", "$", ".", "\u200b", "<select></select>"]


def random_markup(chance, depth=0):
    parts = []
    for _ in range(chance.randrange(5)):
        if depth > 3 or chance.random() < 0.55:
            parts.append(chance.choice(WORDS))
        elif chance.random() < 0.1:
            cells = (chance.choice(["<td>", "<th>", "<tr><td>"]) for _ in range(4))
            parts += ["<table>", *(cell + random_markup(chance, depth + 2) for cell in cells), "</table>"]
        else:
            tag = chance.choice(TAGS)
            parts.append(f"<{tag}>{random_markup(chance, depth + 1)}</{tag.split()[0]}>")
    return "".join(parts)


def test_random_pages_give_the_same_values_without_the_shortcut(monkeypatch):
    chance = random.Random(1)
    pages = [random_markup(chance) for _ in range(1500)]
    wordings = ["time", "Prep time", "cook", re.compile("^prep|me$")]
    quick = [values(page, wording) for page in pages for wording in wordings]
    monkeypatch.setattr(search, "blocks_that_may_hold", lambda *_: None)
    assert quick == [values(page, wording) for page in pages for wording in wordings]
    assert sum(map(bool, quick)) > 300
