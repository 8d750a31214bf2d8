"""Proofs, reports and patterns are held to real runs, on seeded pages and programs.

HTMLQL_SEEDS sets how many are tried, for a long run.
"""

import os
import random

import pytest
from random_programs import random_case, random_object

import htmlql
from htmlql.facts.model.objects import List, members
from htmlql.facts.reading.html.origins import preorder
from htmlql.facts.regrouping.aggregates import AGGREGATORS

SEEDS = int(os.environ.get("HTMLQL_SEEDS", 100))
BLOCKS = 4


def explained(block):
    for seed in range(block, SEEDS, BLOCKS):
        objects, text = random_case(seed, everything=True)
        pages = [htmlql.Page(value, url) for url, value in objects.items()]
        try:
            query = htmlql.compile(text, engine="seminaive")
        except htmlql.QueryError:
            continue
        yield f"seed {seed}\n{text}", objects, pages, text, query.explain(pages)


def assert_well_founded(proof, case):
    proven = set()
    for _ in proof.derivations:
        proven |= {
            each.number
            for each in proof.derivations
            if all(proven.issuperset(step.derivations) for step in each.steps)
        }
    assert len(proven) == len(proof.derivations), case


@pytest.mark.parametrize("block", range(BLOCKS))
def test_every_member_has_a_well_founded_proof_from_what_the_pages_hold(block):
    proofs = 0
    for case, objects, _, text, explanation in explained(block):
        for name in explanation.result.names:
            value = explanation.result[name].value
            indexes = {id(part): index for index, part in enumerate(preorder(value))}
            may_need_no_match = any(f"{aggregate}(" in text for aggregate in AGGREGATORS)
            for member in members(value)[:4]:
                proof = explanation.prove(indexes[id(member)], name)
                assert proof.derivations or may_need_no_match, case
                assert_well_founded(proof, case)
                for step in (step for each in proof.derivations for step in each.steps):
                    assert step.derivations or not step.read or may_need_no_match, case
                    for place in (place for place in step.places if not place.is_whole_page):
                        assert list(preorder(objects[place.url]))[place.node] == place.value, case
                proofs += bool(str(proof) and proof.derivations)
    assert proofs > SEEDS / BLOCKS / 2


@pytest.mark.parametrize("block", range(BLOCKS))
def test_a_rule_is_reported_to_fail_exactly_when_it_has_no_match_and_its_fix_matches(block):
    failures = 0
    for case, _, pages, text, explanation in explained(block):
        assert str(explanation)
        for report in (each for each in explanation.rules if each.conditions):
            conditions = report.rule.text.partition(":-")[2]
            alone = f"{text.rstrip().removesuffix('.')}.\nprobe : {{yes}} :- {conditions}"
            if any(each.condition.text.startswith("not $") for each in report.conditions):
                continue  # Without its head, `not $U : …` would be about all sources.
            assert bool(htmlql.query(alone, pages, engine="seminaive").value) != bool(report.failure), case
            failures += bool(report.failure)
            last = report.conditions[-1]
            if last.failure and last.failure.fix and last.failure.fix.matches:
                head, _, tail = alone.rpartition(last.condition.text)
                assert htmlql.query(head + last.failure.fix.text + tail, pages).value, case
    assert failures > SEEDS / BLOCKS / 10


@pytest.mark.parametrize("block", range(BLOCKS))
def test_every_node_has_a_pattern_that_gives_it(block):
    for seed in range(block, SEEDS // 8, BLOCKS):
        rng = random.Random(seed)
        value = List(random_object(rng) for _ in range(3))
        page = htmlql.Page(value, "page")
        for node, part in enumerate(preorder(value)):
            (finding,) = htmlql.find(page, node).found
            assert finding.patterns, f"seed {seed}, node {node}"
            for pattern in finding.patterns:
                rule = f"out : {{{{V => $X}}}} :- $U : {pattern.text}"
                found = [record[0].value for record in htmlql.query(rule, page, engine="seminaive").value]
                assert part in found, f"seed {seed}, node {node}: {pattern.text}"
