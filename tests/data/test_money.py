import random
from decimal import Decimal

import pytest
from babel import Locale
from babel.localedata import locale_identifiers
from babel.numbers import format_currency, get_territory_currencies

import htmlql
from htmlql.facts.model.notation import parse, show
from htmlql.facts.model.objects import struck
from htmlql.facts.predicates.functions import FUNCTIONS, NotComputable, numerals
from htmlql.facts.predicates.functions.function import Doubtful


def outcome(name, *arguments):
    """The value, with a `?` if it is doubted."""
    try:
        return str(FUNCTIONS[name].call(*arguments))
    except Doubtful as doubt:
        return f"{doubt.value}?"
    except NotComputable:
        return "null"


def table(text):
    return [[cell.strip() for cell in line.split("|")] for line in text.strip().splitlines()]


@pytest.mark.parametrize(
    ("text", "number", "price"),
    table("""
    $19.99                  | 19.99    | 19.99
    $19⁹⁹                   | 19?      | 19.99
    $19 ⁹⁹                  | 19?      | 19.99
    19,⁹⁹ €                 | 19?      | 19.99
    19€⁹⁹                   | 19?      | 19.99
    19€99                   | 19?      | 19.99
    $19.99¹²                | 19.99?   | 19.99
    970¹                    | 970?     | 970
    $12 . 99                | 12?      | 12.99
    5 €-                    | 5?       | -5
    - 5                     | 5?       | -5
    2.5m people             | 2.5?     | 2500000
    (0)                     | 0        | 0
    $119. 95                | 119?     | 119.95
    1.837, 32 €             | 1.837?   | 1837.32
    1.299,00 €              | null     | 1299.00
    1 099 zł                | null     | 1099
    CHF 1'299.–             | null     | 1299
    49,- Kč                 | 49       | 49
    ₹1,23,456.50            | null     | 123456.50
    Rp 350.000              | 350.000? | 350000
    $3.459                  | 3.459?   | 3459?
    $0.125                  | 0.125    | 0.125
    $1,234.567              | 1234.567 | 1234.567
    KWD 1.250               | 1.250?   | 1.250
    $.75                    | 0.75     | 0.75
    ,89 €                   | null     | 0.89
    Rs.500                  | 500      | 500
    15.08.2017              | null     | null
    -$3.20                  | -3.20    | -3.20
    $-3.20                  | -3.20    | -3.20
    CHF-12.50               | -12.50   | -12.50
    -kr 5                   | -5       | -5
    -R12.50                 | -12.50   | -12.50
    −3,20 €                 | null     | -3.20
    - $3.20                 | 3.20?    | -3.20
    Discount: - $3.20       | 3.20?    | -3.20
    1,265.00-               | 1265.00? | -1265.00
    Mug - $6                | 6        | 6
    Mug ($6)                | 6        | 6
    (265)                   | 265?     | -265
    (265                    | 265?     | -265
    $(1,265)                | 1265?    | -1265
    $ ( 1,265 )             | 1265?    | -1265
    ($1.2 million)          | 1.2?     | -1200000
    (12.50 €)               | 12.50?   | -12.50
    Loss: (265)             | 265?     | -265
    (22 available)          | 22       | 22
    Reviews (22)            | 22       | 22
    (2019)                  | 2019     | -2019
    $1.5M                   | 1.5?     | 1500000
    £1.5m                   | 1.5?     | 1500000
    12.5k                   | 12.5?    | 12500
    $1.234 billion          | 1.234?   | 1234000000
    $1,234 million          | 1234?    | 1234000000
    1,5 Mio. €              | null     | 1500000
    1万2000円                | 1?       | 12000
    1.5 m                   | 1.5      | 1.5
    300 K                   | 300      | 300
    5 Kč                    | 5        | 5
    12 MB                   | 12       | 12
    5m cable, $10           | 5?       | 10
    3 for £14.85            | 3?       | 14.85
    Pack of 3 $14.85        | 3?       | 14.85
    20% off: $8             | 20?      | 8
    $30.00 $19.99           | 30.00?   | 30.00
    $43.49$43.49            | 43.49    | 43.49
    $5-$9                   | 5?       | 5
    $5 100 sold             | null     | 5100?
    $5.00 100 sold          | 5.00     | 5.00
    $12 (4 left)            | 12       | 12
    40%                     | 40       | null
    Free                    | null     | 0
    Gluten free             | null     | null
    """),
)
def test_number_is_right_or_doubts_and_price_reads_on(text, number, price):
    assert (outcome("number", text), outcome("price", text)) == (number, price)


@pytest.mark.parametrize(
    ("text", "expected"),
    table("""
    3 1/2 jars    | 3.5
    3-1/2 in      | 3.5
    -1¾           | -1.75
    1 ½ cups      | 1.5
    ½ lemon       | 0.5
    1¹⁄₂          | 1.5
    2 3⁄4         | 2.75
    1/2 cup       | 1?
    1 and 1/2     | 1?
    ▼ 2.4%        | 2.4?
    45.00 DR      | 45.00?
    12·50         | 12?
    $12 99        | 12?
    4.5/5         | 4.5
    24/7          | 24
    85/100        | 85
    3/12/2024     | 3
    7 3/2024      | 7
    7 1/2/2024    | 7
    10⁶           | 10?
    1.2 × 10⁻³    | 1.2?
    25 m²         | 25
    3.142 kg      | 3.142
    5, 10 or 15   | 5
    1. 25 things  | 1
    #DIV/0!       | null
    #¡DIV/0!      | null
    Err:502       | null
    #1 seller     | 1
    TOP-10        | 10
    DMC-FH20K     | 20
    ISO-9001      | 9001
    -Model 3      | 3
    """),
)
def test_numbers_that_are_not_money(text, expected):
    assert outcome("number", text) == expected


def test_a_named_locale_settles_the_point():
    assert [outcome("number", "$3.459", locale) for locale in ("en", "es_CL")] == ["3.459", "3459"]


def test_money_as_babel_writes_it():
    unusual = ["de_CH", "fy", "he", "ar_EG", "es_PA", "en_ZA", "en_IN", "nl", "da", "luy", "ks", "ff_Adlm_NE"]
    # Toki Pona groups digits in twos, which no text without a locale could be taken for.
    others = sorted(name for name in locale_identifiers() if not name.startswith("tok"))
    for name in unusual + random.Random(1).sample(others, 60):
        locale = Locale.parse(name)
        for code in ("EUR", "CHF", *get_territory_currencies(locale.territory or "US")):
            for amount in ("-1234567.50", "-12.50", "1234.50"):
                text = format_currency(Decimal(amount), code, locale=locale, currency_digits=False)
                assert outcome("number", text, name) == amount, (name, text)
                assert outcome("price", text) == amount, (name, text)


@pytest.mark.parametrize(
    ("text", "expected"),
    table("""
    1 099 zł           | zł
    R$49,90            | R$
    AU $59.95          | AU $
    $5 NZD             | NZD
    3 for £14.85       | £
    AED 8000 ($2179)   | AED
    Prices are in EUR  | EUR
    22000元/台          | 元
    5 amateurs         | null
    """),
)
def test_currency(text, expected):
    assert outcome("currency", text) == expected


def test_a_struck_out_price_is_passed_over_unless_it_is_the_only_one():
    both = struck("$30.00 €19.99", "€19.99")
    assert (outcome("price", both), outcome("currency", both)) == ("19.99", "€")
    assert outcome("price", struck("Was $30.00", "Was")) == "30.00"
    assert outcome("price", struck("$30.00 Free", "Free")) == "0"


def test_any_text_gives_a_number_or_none():
    chance = random.Random(1)
    pieces = [*"0119.,. -–()$€%/½⁹⁹⁄₂K万e'", " ", "kr", "000", "٣", "million", "9" * 999, "\n"]
    for _ in range(4_000):
        text = "".join(chance.choices(pieces, k=chance.randint(1, 7)))
        for name in ("number", "price"):
            written = outcome(name, text).rstrip("?")
            assert show(parse(written)) == written, text
        outcome("currency", text)


@pytest.mark.parametrize("engine", ["seminaive", "pydatalog"])
def test_one_doubt_counts_the_texts_and_points_to_price(engine):
    page = htmlql.Page([{"Sum": text} for text in ("(265)", "12", "$1.5M", "(265)")])
    result = htmlql.query("out : {sum(number($V))} :- $U : {*Sum => $V}.", page, engine=engine)
    (doubt,) = result.diagnostics
    assert (doubt.code, doubt.occurrences, doubt.place) == ("number-doubtful", 2, "query:1:12")
    assert "'$1.5M' gave 1.5" in doubt.message and "price(" in doubt.hint


@pytest.mark.parametrize(
    ("html", "codes"), [("<del>20</del> 15", ["number-doubtful"]), ("15 <del>20</del>", [])]
)
def test_a_number_that_is_struck_out(html, codes):
    result = htmlql.query("out : {number($P)} :- $U : {*Left => $P}.", htmlql.Page(f"<b>Left:</b> {html}"))
    assert [each.code for each in result.diagnostics] == codes


@pytest.mark.parametrize(
    ("text", "is_doubted"),
    [
        ("$12 M size", True),
        ("99¢", True),
        ("50p", True),
        ("$12 M", False),
        ("12 M EUR", False),
        ("£1.50p", False),
    ],
)
def test_a_price_whose_unit_is_uncertain_is_doubted(text, is_doubted):
    result = htmlql.query("out : {price($T)}.", params={"T": text})
    assert [each.code for each in result.diagnostics] == ["number-doubtful"] * is_doubted


@pytest.mark.parametrize(
    ("text", "expected"),
    table("""
    $5 T-shirt              | 5
    $15 M/L                 | 15
    $5 M/year               | 5000000
    Rp15rb                  | 15000
    12만 9천원              | 129000
    $ 19 99                 | 19.99
    19 99 €                 | 19.99
    Qty 2 Total 19.98       | 19.98
    Table 235x100 cm        | null
    Bench 108 cm 49.00      | 49.00
    ₹2.5 Cr                 | 2.5?
    Was $20 Now $15         | 20?
    Was $20                 | 20
    $15 Was $20             | 15
    Call 0800 123 456       | 800?
    Chest of 2 oak drawers  | 2?
    Price: 120 - 150        | 120
    """),
)
def test_a_price_among_other_words_and_numbers(text, expected):
    assert outcome("price", text) == expected


def test_a_plain_price_reads_as_it_does_the_long_way(monkeypatch):
    draw = random.Random(4)
    figures = ("".join(draw.choices("00159.", k=draw.randint(1, 6))) for _ in range(2000))
    texts = [draw.choice(["", "$", "£", "€"]) + each for each in figures]
    quick = [outcome("number", text) for text in texts]
    monkeypatch.setattr(numerals, "_is_plain", lambda text: None)
    assert quick == [outcome("number", text) for text in texts]
