"""Each workload's truth agrees with htmlql and with its peers, and its check can fail."""

import json
import os
import runpy
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import pytest

from htmlql.benchmarks.catalogue import DEBIAN_MANUAL, GENERATED
from htmlql.benchmarks.checks import judge
from htmlql.benchmarks.generated.atlas import write_atlas
from htmlql.benchmarks.generated.shop import shop_pages
from htmlql.benchmarks.plan import PEERS, Ground, LeftOutError
from htmlql.benchmarks.processes import Launcher
from htmlql.benchmarks.workloads.corpora import target_workloads
from htmlql.benchmarks.workloads.large_answers import LARGE_ANSWERS
from htmlql.benchmarks.workloads.logic import PROGRAMS
from htmlql.ui.command.main import main

CORPORA = Path(__file__).resolve().parents[3] / "shared" / "corpora"


@pytest.fixture
def output_of(capfdbinary, monkeypatch):
    """Runs in this process where that is possible, which saves a hundred starts."""

    def run(name, arguments):
        if name == "scrapy":
            environment = os.environ | {"no_proxy": "127.0.0.1"}
            return subprocess.run([sys.executable, *arguments], capture_output=True, env=environment).stdout
        capfdbinary.readouterr()
        if name in PEERS:
            monkeypatch.setattr(sys, "argv", list(arguments))
            runpy.run_path(arguments[0], run_name="__main__")
        else:
            assert main(arguments[2:]) == 0
        return capfdbinary.readouterr().out

    return run


def checked_programs(workload, ground, output_of):
    for trial in workload.trials(ground):
        if trial.preparation:
            output_of("auto", trial.preparation)
        for program in trial.programs:
            if all(map(find_spec, program.needs)):
                output = output_of(program.name, program.arguments)
                assert judge(output, program.check) is None, program.name
                lines = output.splitlines()
                assert lines, "an empty answer would prove nothing"
                assert judge(b"\n".join(lines[: len(lines) // 2]), program.check), program.name
                yield program.name


@pytest.mark.parametrize(
    "workload", [*GENERATED, *PROGRAMS, *LARGE_ANSWERS], ids=lambda workload: workload.name
)
def test_every_program_gives_the_generated_truth(workload, tmp_path, output_of):
    ground = Ground(tmp_path, Launcher(tmp_path, 60), seed=7, scale=0.02)
    names = set(checked_programs(workload, ground, output_of))
    assert {"auto", "seminaive"} <= names
    if workload.group == "paper":
        assert {"pydatalog", "html5lib"} <= names


@pytest.mark.skipif(not CORPORA.is_dir(), reason="the corpora are not beside the checkout")
@pytest.mark.parametrize(
    "name",
    [
        "books-label",
        "books-selector",
        "books-repository",
        "factbook",
        "wikipedia",
        "modern-selector",
        "modern-label",
    ],
)
def test_the_real_corpora_give_their_truth(name, tmp_path, output_of):
    (workload,) = (each for each in target_workloads(CORPORA, DEBIAN_MANUAL) if each.name == name)

    def without_seminaive(ground):
        for trial in workload.trials(ground):
            yield trial._replace(programs=[each for each in trial.programs if each.name != "seminaive"])

    ground = Ground(tmp_path, Launcher(tmp_path, 60), seed=1, scale=0.01)
    assert "auto" in list(checked_programs(workload._replace(trials=without_seminaive), ground, output_of))


def test_a_missing_corpus_is_named(tmp_path):
    ground = Ground(tmp_path, Launcher(tmp_path, 60), seed=1, scale=0.01)
    for workload in target_workloads(tmp_path / "corpora", tmp_path / "manual"):
        if workload.name != "large-closure":
            with pytest.raises(LeftOutError, match="has no"):
                next(workload.trials(ground))


def test_the_seed_decides_the_pages():
    assert list(shop_pages(3, seed=1)) == list(shop_pages(3, seed=1)) != list(shop_pages(3, seed=2))


def test_the_atlas_does_not_depend_on_the_hash_seed(tmp_path):
    script = (
        "import json, pathlib, sys; from htmlql.benchmarks.generated.atlas import write_atlas;"
        "print(json.dumps(list(write_atlas(pathlib.Path(sys.argv[1]), 30, 5))))"
    )
    environment = os.environ | {"PYTHONHASHSEED": "99"}
    done = subprocess.run(
        [sys.executable, "-c", script, tmp_path / "a"], capture_output=True, env=environment
    )
    assert json.loads(done.stdout) == list(write_atlas(tmp_path / "b", 30, 5))
    for page in (tmp_path / "a").iterdir():
        assert page.read_bytes() == (tmp_path / "b" / page.name).read_bytes()
