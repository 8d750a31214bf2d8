"""A printed tree parses back to the same tree, and the builders keep texts as texts."""

import random
import re
import tomllib
from pathlib import Path

import pytest
from random_programs import random_case

from htmlql.translator import build, syntax
from htmlql.translator.parse import parse
from htmlql.translator.unparse import unparse

HERE = Path(__file__).parent
CASES = [
    case for file in HERE.glob("cases/*.toml") for case in tomllib.loads(file.read_text("utf-8"))["case"]
]
EXAMPLES = [file.read_text("utf-8") for file in (HERE.parents[1] / "examples").rglob("*.hql")]
EXAMPLES.append('file(concat( $N,".csv" )) : [{A => [$A, b]}] :- $U : {$N => $A}.')
PIECES = [*"aZé٣1 .-,:#$<>=/\\\"'(){}*\n\t\xa0\u202e\u0915\u093e", "not", "in", "null", "=>", "07", "1.5"]


def shape(node):
    """All of a tree but its spans, and whether its texts had quotes."""
    if isinstance(node, syntax.Node):
        fields = (shape(value) for name, value in vars(node).items() if name not in ("span", "bare"))
        return type(node), *fields
    return tuple(map(shape, node)) if type(node) is tuple else (type(node), node)


def assert_round_trip(rule):
    printed = unparse(rule)
    (again,) = parse(printed)
    assert shape(again) == shape(rule), printed
    assert unparse(again) == printed


@pytest.mark.parametrize(
    "programs",
    [[case["query"] for case in CASES], EXAMPLES, [random_case(seed, True)[1] for seed in range(300)]],
    ids=["cases", "examples", "random"],
)
def test_programs_survive_printing(programs):
    assert len(programs) > 5
    for program in programs:
        for rule in parse(program):
            assert_round_trip(rule)


@pytest.mark.parametrize(
    "text",
    [
        "r : {(1 + 2) * 3 - (4 - -5) / (6 * 7), (a => b) => c => d, (a<b>)<c>, (1 + 2)<$U>, -1<u>}.",
        'r : {} :- "p" : {(a => b) => $, (*a)<>, (css("a") => $) => $, <"a b">, <$U> : {@href => $H}}.',
        "r : {} :- $ : {(1).2, a.b., *^2 3, ?not (a | b), ($X ~ a | [b, $]), /[/]\\//i}, not r : null.",
        '"out.cm" : $X ∪ {} :- $X in {"a", a}, $X ~ -1, $X < 2.50.',
    ],
)
def test_brackets_and_quotes_stay_where_they_are_needed(text):
    assert unparse(parse(text)[0]) == text


def test_any_text_stays_one_text():
    rng = random.Random(0)
    for _ in range(600):
        text = "".join(rng.choices(PIECES, k=rng.randrange(4)))
        node = build.constant(text)
        rule = build.rule("r : {$T => $T<$T>} :- $T : {$T.$T, *^1 $T, css($T)}, $T = $T.", T=node)
        assert_round_trip(rule)
        printed = unparse(build.group(build.regex(re.escape(text) + "/")))
        assert parse(f"r : {printed}")[0].head.members[0].pattern.fullmatch(text + "/")


def test_a_long_rule_is_broken_into_lines():
    first, second = build.constant("a" * 60), build.constant("b" * 60)
    rule = build.rule("r : {$X} :- $U : {*{$A, $B => $X}}, $X > 1.", A=first, B=second)
    assert unparse(rule).split("\n") == [
        "r : {$X} :-",
        "    $U : {*{",
        f"        {first.value},",
        f"        {second.value} => $X}}}},",
        "    $X > 1.",
    ]


def test_renaming_reaches_groups_and_locators_but_no_text():
    before = build.pattern(r'{"$X" => $X<$>, /(?P<X>a)\(?P<X>(?P=X)/i, oll("tr($X).td") => $}')
    after = build.rename_variables(before, lambda name: f"{name}_1")
    assert unparse(after) == r'{"$X" => $X_1<>, /(?P<X_1>a)\(?P<X>(?P=X_1)/i, oll("tr($X_1).td") => $}'
    assert syntax.names_in(after) == {"X_1"}
