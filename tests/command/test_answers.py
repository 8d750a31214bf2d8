import json
import subprocess
import sys

import pytest
from command.command_runner import NAMES, ROWS


@pytest.mark.parametrize(
    ("name", "options", "ending"),
    [
        ("a.CSV", [], "Crème,'=2\n"),
        ("a.csv", ["--no-formula-guard"], "Crème,=2\n"),
        ("a.jsonl", [], '{"Name": "Crème", "Price": "=2"}\n'),
        ("a.json", ["--format", "tsv"], "Crème\t'=2\n"),
    ],
)
def test_a_file_has_the_format_of_its_extension(htmlql, folder, name, options, ending):
    assert htmlql("run", "-e", ROWS, "stock.html", "-o", name, *options) == (0, "", "")
    assert (folder / name).read_text("utf-8").endswith(ending)


def test_quoted_heads_are_written_under_the_output_folder(htmlql, folder):
    (folder / "a.pdf").write_bytes(b"%PDF-1.4 \xff\x00")
    query = ROWS.replace("out", '"data/rows.csv"') + ' "copy.pdf" : $X :- "a.pdf" : $X.'
    status, out, _ = htmlql("run", "-e", query, "stock.html", "--output-dir", "new", "--no-formula-guard")
    assert (status, out) == (0, "")
    assert (folder / "new/copy.pdf").read_bytes() == b"%PDF-1.4 \xff\x00"
    assert (folder / "new/data/rows.csv").read_text("utf-8") == "Name,Price\nMug,6\nJug,10\nCrème,=2\n"


def test_warnings_and_hints_stay_out_of_the_data(htmlql):
    status, out, err = htmlql("run", "-e", "out : {$P * 2} :- $U : {*Price => $P}.", "stock.html")
    assert (status, out) == (0, "{12, 20}\n") and err.startswith("warning: ") and "=2" in err
    status, out, err = htmlql("run", "-e", NAMES.replace("Name", "name"), "stock.html")
    assert (status, out) == (0, "{}\n") and err.startswith("hint: ") and "Name" in err


def test_one_bad_source_is_named_and_the_rest_answered(htmlql, folder):
    (folder / "cut.json").write_text('{"Name": ')
    status, out, err = htmlql("run", "-e", NAMES, "cut.json", "stock.html")
    assert (status, out) == (3, "{Mug, Jug, Crème}\n") and "cut.json" in err and "line 1" in err
    status, out, err = htmlql("show", "cut.json", "stock.html")
    assert status == 3 and "Mug" in out and "cut.json" in err


def test_an_error_rule_keeps_the_old_file(htmlql, folder):
    (folder / "a.csv").write_text("old")
    status, _, err = htmlql("run", "-e", 'error : {"too few\\u001b"}. ' + NAMES, "stock.html", "-o", "a.csv")
    assert status == 4 and "too few" in err and "\x1b" not in err
    assert (folder / "a.csv").read_text() == "old"


def test_several_shown_pages_are_a_source_again(htmlql, folder):
    (folder / "more.csv").write_text("Name\nCup\n")
    assert htmlql("show", "stock.html", "more.csv", "-o", "all.cm") == (0, "", "")
    assert htmlql("run", "-e", NAMES, "all.cm")[1] == "{Mug, Jug, Crème, Cup}\n"
    assert json.loads(htmlql("show", "more.csv", "--format", "json")[1]) == [{"Name": "Cup"}]


def test_the_facts_of_several_pages_share_no_node(htmlql):
    status, out, _ = htmlql("facts", "stock.html", "-", stdin="<a href=x.html>X</a>")
    nodes = [line.partition(",")[0] for line in out.splitlines() if line.startswith("+ node(")]
    assert status == 0 and len(nodes) == len(set(nodes)) > 10
    assert out.count("+ page(") == 2 and "'x.html')" in out


def test_compile_prints_clauses_or_a_script_that_answers(htmlql, folder):
    assert "<=" in htmlql("compile", "-e", NAMES)[1]
    assert htmlql("compile", "-e", NAMES, "--standalone", "stock.html", "-o", "script.py")[0] == 0
    (folder / "stock.html").unlink()
    assert (
        b"Mug, Jug" in subprocess.run([sys.executable, "script.py"], cwd=folder, capture_output=True).stdout
    )


@pytest.mark.parametrize("command", ["show", "facts", "tables"])
def test_a_command_with_no_query_says_that_a_page_broke_off(htmlql, folder, command):
    rows = "".join(f"<tr><td>Lot {number}<td>{number}" for number in range(5))
    (folder / "cut.html").write_text(f"<html><body><table><tr><th>Lot<th>Kilos{rows}<tr><td cla")
    status, out, err = htmlql(command, "cut.html")
    assert status == 0 and "Lot 4" in out
    assert err.count("stops in the middle") == 1 and "cut.html" in err
