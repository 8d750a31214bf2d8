from pathlib import Path

import pytest
from data.object_strategies import objects
from hypothesis import given, settings
from hypothesis import strategies as st

from htmlql.facts.errors import QueryError
from htmlql.facts.limits import Limits
from htmlql.facts.model.notation import parse, parse_cm, pretty, show, web_object
from htmlql.facts.model.objects import Attributed, Link, List, Number

seeded = settings(max_examples=200, derandomize=True, deadline=None, database=None)


@seeded
@given(objects)
def test_print_then_parse_gives_the_identical_object(value):
    assert parse(show(value)) == value
    assert parse(pretty(value, 20)) == value
    assert parse_cm(web_object("a b", value) + web_object("c", value)) == [("a b", value), ("c", value)]


@seeded
@given(st.text('{}()<>"\\,.:=> \n#$-a1', max_size=20))
def test_any_text_parses_or_is_refused_at_a_place(text):
    try:
        pages = parse_cm(text)
    except QueryError as error:
        assert 1 <= error.line <= text.count("\n") + 1
    else:
        assert all(parse(show(value)) == value for _, value in pages)


@pytest.mark.parametrize(
    ("value", "written"),
    [
        ("12", '"12"'),
        (Number("12.50"), "12.50"),
        (Number("-3"), "-3"),
        ("null", '"null"'),
        (None, "null"),
        ("Made in Italy", '"Made in Italy"'),
        ("Größe 大 NZ-DL", "Größe 大 NZ-DL"),
        ("a\x1b[2J\x9b\n\u202e", r'"a\u001b[2J\u009b\n\u202e"'),
        (Link(Attributed("Image", Link("Home", "h.png")), "i.html"), "(Image => Home<h.png>)<i.html>"),
        (Attributed(Attributed("a", "b"), Attributed("c", "d")), "(a => b) => c => d"),
        (Link("", ""), '""<"">'),
        (Link("a", "$x"), 'a<"$x">'),
        (Link("a", "=x"), 'a<"=x">'),
        (Link("a", "x,y z"), 'a<"x,y z">'),
        (Link("a", "https://x.org/p?q=1#top"), "a<https://x.org/p?q=1#top>"),
    ],
)
def test_spelling(value, written):
    assert show(value) == written
    assert parse(written) == value


def test_only_long_lists_are_broken():
    value = parse("{Title => Shop, Stock => Rows => {{Name => Mug}, {Name => Jug}}}")
    assert pretty(value, 30).splitlines() == [
        "{",
        "  Title => Shop,",
        "  Stock => Rows => {",
        "    {Name => Mug},",
        "    {Name => Jug}",
        "  }",
        "}",
    ]


def test_typed_by_hand():
    typed = "# note\r\n{Version  2.10 ⇒ a⟨b⟩, # why\r\n 13-19, 0072}."
    assert parse(typed) == List([Attributed("Version 2.10", Link("a", "b")), "13-19", "0072"])


@pytest.mark.parametrize(
    ("text", "place", "words"),
    [
        ("{a,\n b => }", (2, 7), "expected an object"),
        ("{a, b\n", (1, 6), "the text ends"),
        ('{"a}', (1, 2), "not closed"),
        ("{5%}", (1, 3), "double quotes"),
        (r'"\q"', (1, 1), "escape"),
        ('"a" : x.\n"a" : y.', (2, 1), "earlier page"),
        ("{" * 5000, (1, 152), "--max-depth"),
        ("# htmlql objects, version 2\n{}", (1, 27), "upgrade"),
    ],
    ids=range(8),
)
def test_mistakes_have_a_place(text, place, words):
    with pytest.raises(QueryError, match=words) as caught:
        parse_cm(text, "x.cm")
    assert (caught.value.file, caught.value.line, caught.value.column) == ("x.cm", *place)


def test_the_depth_limit_is_adjustable():
    text = "{" * 200 + "}" * 200
    assert show(parse(text, limits=Limits(max_depth=200))) == text


def test_a_stored_file_of_version_1_opens():
    pages = dict(parse_cm((Path(__file__).parents[1] / "stored/objects-v1.cm").read_text("utf-8")))
    assert list(pages) == ["shop/mug.html", "shop/jug.html"]
    assert pages["shop/mug.html"][1:3] == (Attributed("Price", Number("6.00")), Attributed("Code", "0072"))
