import decimal
import re
import subprocess
import sys

import pytest
from babel.numbers import format_decimal
from data.object_strategies import objects
from hypothesis import given, settings
from hypothesis import strategies as st

import htmlql
from htmlql.facts.model.notation import parse, show
from htmlql.facts.model.objects import Number
from htmlql.facts.predicates.functions import FUNCTIONS, NotComputable, arithmetic, compare
from htmlql.facts.predicates.functions.function import Doubtful
from htmlql.facts.reading.document import ReadSettings

seeded = settings(max_examples=150, derandomize=True, deadline=None, database=None)


def computed(function, *arguments):
    try:
        return show(function(*arguments))
    except NotComputable:
        return None
    except Doubtful as doubt:
        return show(doubt.value)


def called(name, *arguments):
    function = FUNCTIONS[name]
    return computed(function.call, *[ReadSettings()] * function.takes_settings, *arguments)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("£51.77", "51.77"),
        ("In stock (22 available)", "22"),
        ("1,336,718,015 (July 2011 est.)", "1336718015"),
        ("0072", "72"),
        ("It costs 5.", "5"),
        ("5, 6 or 7", "5"),
        ("-$1,200.50", "-1200.50"),
        ("$-3", "-3"),
        ("low: \u22124.5 °C", "-4.5"),
        ("A-5", "5"),
        ("Mug - 6", "6"),
        ("$.50", "0.50"),
        ("Rs.500", "500"),
        ("1.5E+06", "1500000"),
        ("2em", "2"),
        ("١٢", "12"),
        ("６．５０円", "6.50"),
        ("6.50 100 g", "6.50"),
        ("60 00 N", "60"),
        ("1 234 567", None),
        ("1'234.50", None),
        ("89,90", None),
        ("2.450,75", None),
        ("1,2345", None),
        ("0,123", None),
        ("1.2.3", None),
        ("n/a", None),
        ("1e99999", None),
    ],
)
def test_number_in_english(text, expected):
    assert called("number", text) == expected


@pytest.mark.parametrize(
    ("text", "locale", "expected"),
    [
        ("2.450,75 €", "de", "2450.75"),
        ("89.90", "de", None),
        ("6,50 100 g", "de", "6.50"),
        ("1 234,5 kg", "fr", "1234.5"),
        ("12 34", "fr", "12"),
        ("CHF 1'234.50", "de-CH", "1234.50"),
        ("₹12,34,567", "en_IN", "1234567"),
    ],
)
def test_number_in_a_locale(text, locale, expected):
    assert called("number", text, locale) == expected


@seeded
@given(
    st.decimals(-(10**12), 10**12, places=2), st.sampled_from(["en", "de", "fr", "es", "sv", "de_CH", "hi"])
)
def test_number_reads_what_babel_writes(value, locale):
    assert FUNCTIONS["number"].call(format_decimal(value, locale=locale), locale) - value == 0


def test_english_needs_no_babel():
    script = (
        "import sys; from htmlql.facts.predicates.functions import FUNCTIONS as F; F['number'].call('5')\n"
    )
    script += "F['date'].call('May 5, 2020'); sys.exit('babel' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        (["2020-03-04T10:00:00Z"], "2020-03-04"),
        (["Posted on Wed, 4th of March, 2020 at 10:00"], "2020-03-04"),
        (["Sept. 4, 2020"], "2020-09-04"),
        (["04-Mar-2020"], "2020-03-04"),
        (["25/03/2020"], "2020-03-25"),
        (["3/25/2020"], "2020-03-25"),
        (["２０２０／３／４"], "2020-03-04"),
        (["3.3.2020"], "2020-03-03"),
        (["2020年3月4日"], "2020-03-04"),
        (["04.03.2020", "%d.%m.%Y"], "2020-03-04"),
        (["04.03.20 09:30", "%d.%m.%y %H:%M"], "2020-03-04T09:30:00"),
        (["4. März 2020", "de"], "2020-03-04"),
        (["4 de marzo de 2020", "es"], "2020-03-04"),
        (["04/03/2020", "en_GB"], "2020-03-04"),
        (["04/03/2020", "en_US"], "2020-04-03"),
        (["04/03/2020"], None),
        (["March 2020"], None),
        (["30 February 2020"], None),
        (["16-Oct-12"], None),
        (["soon", "%d.%m.%Y"], None),
        (["9 มี.ค. 2566", "th"], "2023-03-09"),
        (["29 กุมภาพันธ์ พ.ศ. 2567", "th_TH"], "2024-02-29"),
        (["9 มีนาคม ค.ศ. 2023", "th"], "2023-03-09"),
        (["25/12/2566"], None),
        (["9999-12-31"], "9999-12-31"),
        (["۱۴۰۲/۰۵/۱۲"], None),
        (["1445-03-09", "ar"], None),
        (["25 October 1415"], "1415-10-25"),
        (["令和元年5月1日"], "2019-05-01"),
        (["中華民國 112 年 3 月 9 日"], "2023-03-09"),
        (["25/12/2024", "sv"], "2024-12-25"),
        (["04/03/2024", "ja"], None),
        (["at 10:30 March 2024"], None),
        (["2024 March 10:30"], None),
        (["25 Dec - 2 Jan 2016"], "2015-12-25"),
        (["Nov 25 to Dec 2, 2016"], "2016-11-25"),
        (["3.–5. März 2024", "de"], "2024-03-03"),
        (["March 3-5, 2024"], "2024-03-03"),
        (["Episode 3 - 5 March 2024"], "2024-03-05"),
    ],
)
def test_date(arguments, expected):
    assert called("date", *arguments) == (expected and f'"{expected}"')


@pytest.mark.parametrize(
    ("name", "arguments", "expected"),
    [
        ("text", ["{a<u>, b => c}"], '"a b: c"'),
        ("lower", ["ÄB<u>"], "äb"),
        ("upper", ["äb"], "ÄB"),
        ("length", ["{abc, d}"], "2"),
        ("length", ["abc"], "3"),
        ("concat", ["a", "1.50", "b<u>"], '"a1.50b"'),
        ("replace", ['"a.b"', '"."', r'"\\1"'], r'"a\\1b"'),
        ("replace", ["ab", re.compile("(a)(b)"), r'"\\2\\1"'], "ba"),
        ("split", ['"a, ,b "', '","'], '{a, "", b}'),
        ("split", ['"a;b,c"', re.compile("(;|,)")], "{a, b, c}"),
        ("split", ['""', '","'], "{}"),
        ("matches", ["a1 b22", re.compile(r"\d+")], '{"1", "22"}'),
        ("matches", ["a1 b22", re.compile(r"(\w)(\d+)")], "{a, b}"),
        ("round", ["2.665", "2"], "2.67"),
        ("round", ['"-2.5"'], "-3"),
        ("round", ["1250", "-2"], "1300"),
        ("round", ["1", "0.5"], None),
        ("abs", ["-2.50"], "2.50"),
        ("nth", ["{a, b, c}", "-1"], "c"),
        ("nth", ["a", "1"], "a"),
        ("nth", ["{a}", "2"], None),
        ("nth", ["{a}", "0"], None),
        ("union", ["{a, {x, y}}", "{{y, x}, a}", "b"], "{a, {x, y}, b}"),
        ("intersection", ["{a, b, 6.0, b}", "{6, b}"], "{b, 6.0}"),
        ("difference", ["{a, b, c}", "b"], "{a, c}"),
        ("coalesce", ["null", '""', "a"], '""'),
        ("host", ["x<https://me@Example.org:81/a/b?q#top>"], '"example.org"'),
        ("path", ['"https://example.org/a/b?q#top"'], '"/a/b"'),
        ("url_escape", ['"a/b c&é=5%+#?"'], '"a%2Fb%20c%26%C3%A9%3D5%25%2B%23%3F"'),
        ("fragment", ['"a.html#top"'], "top"),
        ("host", ['"http://["'], None),
    ],
)
def test_functions(name, arguments, expected):
    assert called(name, *(parse(text) if isinstance(text, str) else text for text in arguments)) == expected


@pytest.mark.parametrize(
    ("left", "op", "right", "expected"),
    [
        ("0.1", "+", "0.2", "0.3"),
        ("4.1", "-", '"5.00"', "-0.90"),
        ('"10"<u>', "*", "2", "20"),
        ("-1", "*", "0", "0"),
        ("100", "/", "0.1", "1000"),
        ("2", "/", "3", "0.6666666666666666666666666667"),
        ("John", "+", "Smith", "John Smith"),
        ("{a, b}", "∪", "{b, c}", "{a, b, c}"),
        ("{a, b}", "∩", "{b, c}", "{b}"),
        ("null", "+", "1", "null"),
        ("1", "/", "0", None),
        ("5 km", "*", "2", None),
        ("5 km", "+", "2", None),
    ],
)
def test_arithmetic_whatever_the_callers_precision(left, op, right, expected):
    with decimal.localcontext(prec=1):
        assert computed(arithmetic, op, parse(left), parse(right)) == expected


@pytest.mark.parametrize(
    ("op", "start"), [("*", Number(2)), ("*", Number("0.5")), ("*", Number("1.1")), ("+", "a")]
)
def test_growth_without_end_stops(op, start):
    with pytest.raises(NotComputable, match="more than"):
        for _ in range(40):
            start = arithmetic(op, start, start)


def test_compare():
    assert compare("<", "9", "10") and compare("<", "Z", "a") and compare(">=", Number("6.0"), "6")
    assert not compare("<", None, "a") and not compare(">", None, "a")
    with pytest.raises(NotComputable, match="'n/a' is not a number"):
        compare("<", Number(1), "n/a")


@pytest.mark.parametrize(
    ("name", "constants", "words"),
    [
        ("number", [..., "xx"], "unknown locale"),
        ("date", [..., "dd.mm.yyyy"], "format"),
        ("date", [..., "%d.%Q.%Y"], "%Q"),
        ("date", [..., "%d.%m"], "year"),
        ("lower", [re.compile("a")], "regular expression"),
        ("replace", [..., re.compile("a"), r"\1"], "replacement"),
    ],
)
def test_constants_are_checked_before_the_run(name, constants, words):
    assert words in FUNCTIONS[name].check(constants)
    assert FUNCTIONS[name].check([...] * len(constants)) is None


@seeded
@given(st.lists(objects.filter(lambda value: value is not None), min_size=3, max_size=3))
def test_any_arguments_give_an_object_or_are_not_computable(arguments):
    for name, function in FUNCTIONS.items():
        written = called(name, *arguments[: function.most])
        assert written is None or show(parse(written)) == written


@pytest.mark.parametrize("engine", ["seminaive", "pydatalog"])
def test_the_first_match_and_what_is_not_struck_out(engine):
    head = r"{match($P, /£(\d+)/), coalesce(match($P, /€/), none), unstruck($P)}"
    page = htmlql.Page("<p><del>£20</del> £9.20")
    result = htmlql.query(f'out : [{head}] :- $U : {{css("p") => $P}}.', page, engine=engine)
    assert (result.to_python(), result.warnings) == ([["20", "none", "£9.20"]], [])
