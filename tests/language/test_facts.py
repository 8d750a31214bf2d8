import random

import pytest
from random_programs import random_object

import htmlql
from htmlql.facts.model.notation import parse, show
from htmlql.facts.model.objects import text_of
from htmlql.facts.predicates.flatten import fact_lines, flatten, unflatten
from htmlql.facts.predicates.tree import Tree


@pytest.mark.parametrize("seed", range(0, 300, 50))
def test_flatten_then_regroup_gives_back_the_object(seed):
    for rng in map(random.Random, range(seed, seed + 50)):
        value, tree = random_object(rng, 4), Tree()
        facts = list(flatten(tree, tree.add(value)))
        rng.shuffle(facts)
        (regrouped,) = unflatten(facts)
        assert regrouped == value
        assert text_of(regrouped) == text_of(value)


def test_a_printed_object_is_a_pattern_that_matches_it_and_an_expression_that_builds_it():
    for rng in map(random.Random, range(100)):
        value = htmlql.List([random_object(rng)])
        query = f"out : {{Built => $X}} :- $U : {show(value)}, $X = {show(value)}."
        assert htmlql.query(query, htmlql.Page(value), engine="seminaive").value[0].value == value


def test_the_facts_of_a_small_page():
    assert list(fact_lines("u", parse("{Next<2.html> => x}"))) == [
        "+ page('u', 0)",
        "+ node(0, 'list')",
        "+ edge(0, 1, 1)",
        "+ node(1, 'attributed')",
        "+ label(1, 'Next')",
        "+ edge(1, 'attribute', 2)",
        "+ edge(1, 'value', 4)",
        "+ node(2, 'link')",
        "+ label(2, 'Next')",
        "+ anchor(2, '2.html')",
        "+ edge(2, 'label', 3)",
        "+ node(3, 'text')",
        "+ label(3, 'Next')",
        "+ node(4, 'text')",
        "+ label(4, 'x')",
    ]
