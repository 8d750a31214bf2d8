"""`htmlql bench`, its saved runs and its reports."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
from selectolax.lexbor import LexborHTMLParser

from htmlql.benchmarks.catalogue import GENERATED, Inputs, choose
from htmlql.benchmarks.report.refresh import refreshed
from htmlql.benchmarks.results import load_results
from htmlql.facts.errors import UsageError
from htmlql.ui.command.main import main

STORED = Path(__file__).parent.parent / "stored" / "bench-v1.json"


@pytest.fixture
def bench(capfd, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(*words):
        status = main(["bench", *map(str, words)])
        out, err = capfd.readouterr()
        return status, out, err

    return run


def edited(change, name="edited.json"):
    data = json.loads(STORED.read_text("utf-8"))
    change(data)
    Path(name).write_text(json.dumps(data))
    return name


def names(*words, **inputs):
    return [each.name for each in choose(words, Inputs(**inputs))]


def test_choosing_by_name_group_and_pattern():
    assert names() == [each.name for each in GENERATED]
    assert names("paper") == [f"q{number}" for number in range(1, 15)]
    assert names("Q9", "crawl*", "q9") == ["q9", "crawl", "crawl-latency"]
    assert "factbook" not in names("*")
    assert {"factbook", "growth", "q14"} <= set(names(corpora=Path()))


def test_the_list_has_every_group(bench):
    status, out, _ = bench("--list")
    groups = {line.split()[1] for line in out.splitlines()[1:]}
    assert (status, groups) == (
        0,
        {
            "paper",
            "pages",
            "web",
            "logic",
            "programs",
            "sizes",
            "scale-out",
            "pipelines",
            "targets",
            "accuracy",
        },
    )


def test_a_run_is_printed_saved_reported_and_compared(bench, tmp_path):
    words = ["q6", "--only", "auto,pydatalog", "--scale", "0.1", "--repeat", "2", "--keep", "inputs"]
    status, out, _ = bench(*words, "--json", "run.json", "--html", "run.html")
    (trial,) = load_results("run.json").measured
    assert status == 0
    assert [(each.program, len(each.runs)) for each in trial.timings] == [("auto", 2), ("pydatalog", 2)]
    assert f"{trial.timings[0].seconds:.2f} s" in out
    assert "TODS" in (tmp_path / "inputs" / "library.html").read_text("utf-8")
    assert len(LexborHTMLParser((tmp_path / "run.html").read_text("utf-8")).css(".bar")) == 2
    assert "changed by +0%" in bench("--load", "run.json", "--compare", "run.json")[1]


def test_your_own_pages_and_query(bench, tmp_path):
    (tmp_path / "pages").mkdir()
    for number in range(2):
        (tmp_path / "pages" / f"{number}.HTM").write_text(f"<p><b>Price:</b> {number}")
    (tmp_path / "prices.hql").write_text("out : {$P} :- $U : {*Price => $P}.")
    words = ["own-query", "--pages", "pages", "--query", "prices.hql", "--only", "auto", "--format", "json"]
    status, out, _ = bench(*words)
    found = [(trial["size"], trial["timings"][0]["status"]) for trial in json.loads(out)["measured"]]
    assert (status, found) == (0, [(2, "ok"), (2, "ok")])


@pytest.mark.parametrize(
    ("words", "status", "message"),
    [
        (["closur"], 2, "did you mean closure?"),
        (["factbook"], 2, "--corpora"),
        (["--scale", "0"], 2, "a number above 0"),
        (["--scale", "nan"], 2, "a number above 0"),
        (["--only", "soup"], 2, "a program is one of"),
        (["--query", STORED], 2, "--pages"),
        (["q1", "--load", STORED], 2, "--load runs nothing"),
        (["--pages", "."], 1, "holds no HTML files"),
        (["--corpora", "nowhere"], 1, "nowhere: no such folder"),
        (["--corpora", ".", "factbook"], 1, "has no factbook-2011/geos"),
        (["--json", "nowhere/run.json"], 1, "there is no folder nowhere"),
        (["--compare", "nothing.json"], 1, "cannot read nothing.json"),
        (["--compare", __file__], 1, "it is not JSON"),
        (["--keep", STORED.parent], 1, "new or empty folder"),
        (["q1", "--only", "parsel"], 1, "nothing was measured"),
    ],
)
def test_mistakes_are_refused_before_anything_runs(bench, words, status, message):
    found, out, err = bench(*words)
    assert (found, out) == (status, "")
    assert message in err


def test_a_saved_run_of_version_1_opens_and_is_saved_unchanged(bench):
    status, out, _ = bench("--load", STORED, "--format", "json")
    assert (status, json.loads(out)) == (0, json.loads(STORED.read_text("utf-8")))


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_saved_run_opens_as_a_shell_or_an_editor_saved_it(bench, encoding):
    Path("run.json").write_text(STORED.read_text("utf-8"), encoding, newline="\r\n")
    assert bench("--load", "run.json") == bench("--load", STORED)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda data: data.update(version=2), "format version 2"),
        (lambda data: data.pop("format"), "not a saved run"),
        (lambda data: data["measured"][0].pop("size"), "`size` is missing"),
        (lambda data: data["measured"][0]["timings"][0].update(runs=["1"]), "`runs`"),
        (lambda data: data["measured"][0]["timings"][0].update(runs=[0]), "not above zero"),
    ],
)
def test_a_newer_or_damaged_run_is_refused(bench, change, message):
    status, _, err = bench("--load", edited(change))
    assert status == 1
    assert message in err


@pytest.mark.parametrize(
    ("program", "fault", "status"), [(0, "wrong", 4), (0, "failed", 3), (-1, "wrong", 0)]
)
def test_a_fault_is_shown_and_decides_the_status_unless_it_is_a_peers(bench, program, fault, status):
    def spoil(data):
        data["measured"][-1]["timings"][program].update(runs=[], status=fault, note="why")

    found, out, _ = bench("--load", edited(spoil), "--html", "run.html")
    assert found == status
    assert f"{fault}: why" in out
    assert f"{fault}: why" in Path("run.html").read_text("utf-8")


def test_a_comparison_names_what_changed_and_what_it_could_not_match(bench):
    def slow_down(data):
        timing = data["measured"][0]["timings"][0]
        timing["runs"] = [2 * seconds for seconds in timing["runs"]]
        data["measured"][-1]["size"] += 1
        data["machine"]["cores"] = "64"

    out = " ".join(bench("--load", edited(slow_down), "--compare", STORED)[1].split())
    assert out.count("slower") == 1
    assert "+100%" in out
    assert "no figure for the same workload and size" in out
    assert "another processor" in out


def test_text_from_a_saved_run_stays_text(bench):
    hostile = '<script src="x">\x1b[2J'

    def spoil(data):
        data["machine"]["processor"] = data["started"] = hostile
        data["measured"][-1] |= {"workload": hostile, "about": hostile, "unit": hostile}
        data["measured"][-1]["timings"][0]["program"] = hostile

    _, out, _ = bench("--load", edited(spoil), "--html", "run.html")
    assert "\x1b" not in out
    assert not LexborHTMLParser(Path("run.html").read_text("utf-8")).css("script, [src], [href]")


def test_refreshing_the_manual_replaces_only_the_named_runs_blocks():
    other = "Prose.\n\n.. begin other peers\n\nkept\n\n.. end\n"
    page = refreshed(f".. begin new peers\n\nstale\n\n.. end\n\n{other}", {"new": load_results(STORED)})
    assert "stale" not in page
    assert "parsel" in page
    assert page.endswith(other)
    with pytest.raises(UsageError, match="no place"):
        refreshed(other, {"new": load_results(STORED)})


def test_a_run_that_is_stopped_removes_its_inputs_and_saves_nothing(tmp_path):
    command = [sys.executable, "-m", "htmlql", "bench", "--json", "run.json"]
    environment = os.environ | {"TMPDIR": str(tmp_path)}
    with subprocess.Popen(
        command, cwd=tmp_path, env=environment, stderr=subprocess.PIPE, text=True
    ) as process:
        assert process.stderr.readline().startswith("[1/")
        assert list(tmp_path.iterdir())
        process.terminate()
        assert "the run was interrupted" in process.stderr.read()
    assert (process.returncode, list(tmp_path.iterdir())) == (130, [])


def test_a_dash_prints_the_saved_run(bench):
    assert bench("--load", STORED, "--json", "-") == bench("--load", STORED, "--format", "json")
