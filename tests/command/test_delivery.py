"""What is written, and what is kept, when a run is incomplete."""

import json
import os
from pathlib import Path

import pytest
from command.command_runner import NAMES, ROWS, finish, start

from htmlql import UsageError
from htmlql.facts.model.objects import Attributed, List
from htmlql.output.formats import save
from htmlql.output.sink import SomeRows


@pytest.mark.parametrize(
    ("query", "sources", "options", "is_kept"),
    [
        (NAMES, ["stock.html"], [], False),
        (NAMES, ["stock.html"], ["--strict"], True),
        (NAMES, [], [], True),
        ("out : {N => count($N)} :- $U : {*Name => $N}.", [], [], True),
    ],
)
def test_an_incomplete_run_and_the_last_good_file(htmlql, folder, query, sources, options, is_kept):
    (folder / "cut.json").write_text("{")
    (folder / "keep.csv").write_text("old")
    assert htmlql("run", "-e", query, "cut.json", *sources, "-o", "keep.csv", *options)[0] == 3
    assert ((folder / "keep.csv").read_text() == "old") == is_kept


def test_the_report_has_each_diagnostic_and_address(htmlql, folder):
    (folder / "cut.json").write_text("{")
    (folder / "a.html").write_text("<a href=cut.json>x</a><a href=gone.html>y</a>")
    query = 'o : {$X} :- "a.html" : {*<$V>}, $V : $X.'
    assert htmlql("run", "-e", query, "--allow", ".", "--report", "r.json")[0] == 3
    report = json.loads((folder / "r.json").read_text().replace(folder.as_uri(), "file:///site"))
    stored = json.loads((Path(__file__).parents[1] / "stored/report-v1.json").read_text())
    # Programs that read a report go by its keys and codes. The wording may change.
    for each in (*report["diagnostics"], *stored["diagnostics"]):
        each["message"] = bool(each["message"])
    assert report | {"failed": list(report["failed"])} == stored | {"failed": list(stored["failed"])}


def test_a_quoted_head_does_not_follow_a_link_out_of_the_folder(htmlql, folder):
    for name in ("out", "elsewhere"):
        (folder / name).mkdir()
    (folder / "out/link").symlink_to(folder / "elsewhere")
    status, _, err = htmlql("run", "-e", '"link/a.txt" : {1}. "b.txt" : {2}.', "--output-dir", "out")
    assert status == 3 and "link/a.txt" in err
    assert list((folder / "elsewhere").iterdir()) == [] and (folder / "out/b.txt").read_text() == "{2}\n"


def test_the_state_moves_on_only_after_the_changes_are_written(htmlql, folder):
    words = ["run", "-e", ROWS, "stock.html", "--changes", "seen.sqlite", "--key", "Name", "--format", "csv"]
    reader, writer = os.pipe()
    os.close(reader)
    finish(start(folder, *words, stdout=writer))
    os.close(writer)
    assert htmlql(*words)[1].count("added") == 3
    assert htmlql(*words) == (0, "", "")


@pytest.mark.parametrize("name", ["new.jsonl", "new.sqlite"])
def test_a_write_that_fails_before_its_first_row_leaves_no_file(tmp_path, name):
    def failing():
        yield from [SomeRows("out", List([List([Attributed("k", 1)])] * 2))] if "sqlite" in name else []
        if "jsonl" in name:
            raise UsageError("no rows")

    with pytest.raises(UsageError):
        save(failing(), tmp_path / name, key=["k"], as_they_come=True)
    assert not (tmp_path / name).exists()


@pytest.mark.parametrize(("query", "source", "status"), [(ROWS, "gone.html", 1), ("o : {", "stock.html", 2)])
def test_a_run_that_fails_replaces_the_last_report(htmlql, folder, query, source, status):
    assert htmlql("run", "-e", ROWS, "stock.html", "--report", "r.json")[0] == 0
    assert htmlql("run", "-e", query, source, "--report", "r.json")[0] == status
    report = json.loads((folder / "r.json").read_text())
    assert (report["exit_status"], [each["code"] for each in report["diagnostics"]]) == (
        status,
        ["run-failed"],
    )


def test_a_missing_query_replaces_the_report_but_a_source_is_never_one(htmlql, folder):
    assert htmlql("run", "gone.hql", "--report", "r.json")[0] == 1
    assert json.loads((folder / "r.json").read_text())["exit_status"] == 1
    page = (folder / "stock.html").read_text()
    assert htmlql("run", "-e", ROWS, "stock.html", "--report", "stock.html")[0] == 2
    assert (folder / "stock.html").read_text() == page
