"""Every workload, and the choice among them."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase
from functools import partial
from itertools import takewhile
from pathlib import Path
from typing import NamedTuple

from htmlql.benchmarks.plan import FAST_VARIANTS, Ground, Scoring, Trial, Workload
from htmlql.benchmarks.workloads.accuracy import accuracy_workloads
from htmlql.benchmarks.workloads.corpora import target_workloads
from htmlql.benchmarks.workloads.crawling import CRAWLING
from htmlql.benchmarks.workloads.extraction import EXTRACTION
from htmlql.benchmarks.workloads.large_answers import LARGE_ANSWERS
from htmlql.benchmarks.workloads.logic import LOGIC, PROGRAMS
from htmlql.benchmarks.workloads.own_pages import own_workloads
from htmlql.benchmarks.workloads.paper import PAPER
from htmlql.benchmarks.workloads.pipelines import call_workloads, pipeline_workloads
from htmlql.benchmarks.workloads.scale_out import SCALE_OUT
from htmlql.facts.errors import UsageError, nearest

DEBIAN_MANUAL = Path("/usr/share/doc/postgresql-doc-15/html")
GENERATED = [*PAPER, *EXTRACTION, *CRAWLING, *LOGIC]
_NEED_CORPORA = ("targets", "accuracy")


class Inputs(NamedTuple):
    corpora: Path | None = None
    manual: Path = DEBIAN_MANUAL
    pages: Path | None = None
    query: Path | None = None


def catalogue(inputs: Inputs) -> list[Workload | Scoring]:
    corpora = inputs.corpora or Path()
    return [
        *GENERATED,
        *PROGRAMS,
        *LARGE_ANSWERS,
        *SCALE_OUT,
        *pipeline_workloads(inputs.manual),
        *target_workloads(corpora, inputs.manual),
        *call_workloads(corpora),
        *accuracy_workloads(corpora),
        *(own_workloads(inputs.pages, inputs.query) if inputs.pages else ()),
    ]


def choose(words: Sequence[str], inputs: Inputs) -> list[Workload | Scoring]:
    """By names, groups and patterns such as `crawl*`. With none, those that the inputs were given for."""
    known = catalogue(inputs)
    words = [word.lower() for word in words] or [
        *(["targets"] if inputs.corpora else []),
        *(["own"] if inputs.pages else []),
    ]
    chosen: dict[str, Workload | Scoring] = {}
    for word in words or ["default"]:
        found = [each for each in known if _is_named(each, word)]
        if not found:
            near = nearest(word, [name for each in known for name in (each.name, each.group)])
            advice = f"did you mean {near[0]}?" if near else "--list shows them"
            raise UsageError(f"there is no workload {word!r}; {advice}")
        if not inputs.corpora and not (found := [each for each in found if each.group not in _NEED_CORPORA]):
            raise UsageError(f"{word} runs on real pages: give their folder with --corpora")
        chosen |= {each.name: each for each in found}
    if "targets" in words:
        # One target is about `auto` on every workload, and it differs most where the input is small.
        for each in GENERATED:
            chosen.setdefault(each.name, each._replace(trials=partial(_auto_on_small_input, each)))
    return list(chosen.values())


def _auto_on_small_input(workload: Workload, ground: Ground) -> Iterator[Trial]:
    for trial in takewhile(lambda trial: trial.is_small, workload.trials(ground)):
        yield trial._replace(programs=[each for each in trial.programs if each.name in FAST_VARIANTS])


def _is_named(workload: Workload | Scoring, word: str) -> bool:
    is_default = word == "default" and workload in GENERATED
    return is_default or word == workload.group or fnmatchcase(workload.name, word)
