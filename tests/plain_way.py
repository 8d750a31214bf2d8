"""Makes the engine treat small relations as large ones, or never, so that the two can be compared."""

import os
import random
from contextlib import contextmanager

import pytest

import htmlql
from htmlql.driver import group_summaries, results, unordered
from htmlql.engines import forks, growing, planner, ranges, seminaive
from htmlql.facts.model import records
from htmlql.facts.regrouping import regroup
from htmlql.translator.passes import plan_results

SEEDS = int(os.environ.get("HTMLQL_SEEDS", 40))
THRESHOLDS = [
    (seminaive, "WORTH_PLANNING"),
    (seminaive, "WORTH_SELECTING"),
    (seminaive, "MANY_RECORDS"),
    (planner, "WORTH_SEARCHING"),
    (unordered, "MANY_FACTS"),
    (growing, "ROWS_IN_A_SAMPLE"),
    (group_summaries, "REPEATS_WORTH_RANKING"),
    (forks, "FEW_MATCHES"),
    (ranges, "FEW_ROWS"),
    (ranges, "FEW_PASSES"),
    (records, "FEW_VALUES"),
]


@contextmanager
def thresholds(size, seed=None):
    """With a seed, costs are drawn at random, so that any plan may be chosen."""
    rng, estimate = random.Random(seed), planner.estimate
    with pytest.MonkeyPatch.context() as patch:
        for module, name in THRESHOLDS:
            patch.setattr(module, name, size)
        if size:
            patch.setattr(results, "group_columns", lambda *_: None)
            patch.setattr(plan_results, "_common_nesting", lambda _: None)
            patch.setattr(regroup, "distinct_members", lambda *_: None)
        if seed is not None:
            patch.setattr(planner, "estimate", lambda *given: (rng.random() - 0.7, estimate(*given)[1]))
        yield


def held_to_the_plain_way(text, tables, seed):
    pages, found = [htmlql.Page(value, url) for url, value in tables.items()], []
    for size, costs in ((10**30, None), (0, seed if seed % 2 else None)):
        with thresholds(size, costs):
            result = htmlql.query(text, pages, engine="seminaive")
            found.append((result.value, result.warnings))
    assert found[0] == found[1], f"{seed}\n{text}"
    return found[0]


def outcomes(monkeypatch, holder, name):
    """A list that gains what each call of this function returns."""
    found, function = [], getattr(holder, name)
    monkeypatch.setattr(holder, name, lambda *given: found.append(function(*given)) or found[-1])
    return found
