"""The engines are held to each other, in answers, order and doubts, and to a direct reading of the rules.

HTMLQL_SEEDS sets how many programs are tried, for a long run.
"""

import os
from collections import Counter

import brute_force
import pytest
from random_programs import random_case

import htmlql

SEEDS = int(os.environ.get("HTMLQL_SEEDS", 240))
BLOCKS = 8


def run(text, pages, engine):
    result = htmlql.query(text, [htmlql.Page(value, url) for url, value in pages.items()], engine=engine)
    doubts = [each for each in result.diagnostics if each.severity == "doubt"]
    return {"doubts": doubts, **{name: result[name].value for name in result.names}}


def valid_cases(block, everything):
    valid = 0
    for seed in range(block, SEEDS, BLOCKS):
        pages, text = random_case(seed, everything)
        try:
            htmlql.compile(text)
        except htmlql.QueryError:
            continue
        valid += 1
        yield seed, pages, text
    assert valid > SEEDS / BLOCKS / 2


@pytest.fixture(autouse=True)
def empty_folder(tmp_path, monkeypatch):
    """Texts that are used as pages are looked for as files."""
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("block", range(BLOCKS))
def test_answers_are_those_of_the_definitions(block):
    answered = 0
    for seed, pages, text in valid_cases(block, everything=False):
        expected, found = brute_force.answer(text, pages), run(text, pages, "seminaive")
        for name, value in expected.items():
            assert brute_force.canonical(found[name]) == brute_force.canonical(value), f"seed {seed}\n{text}"
        if "out : [" in text:
            counts = [Counter(map(brute_force.canonical, each["out"])) for each in (found, expected)]
            assert counts[0] == counts[1], f"seed {seed}\n{text}"
        answered += bool(found["out"])
    assert answered > SEEDS / BLOCKS / 5


@pytest.mark.parametrize("block", range(BLOCKS))
def test_engines_agree_in_answers_and_order(block):
    for seed, pages, text in valid_cases(block, everything=True):
        expected = run(text, pages, "seminaive")
        for engine in ("pydatalog", "auto"):
            assert run(text, pages, engine) == expected, f"{engine}, seed {seed}\n{text}"
