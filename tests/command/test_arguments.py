import argparse
from importlib import import_module
from pathlib import Path

import pytest
from command.command_runner import NAMES, ROWS, STOCK

from htmlql.ui.command.main import COMMANDS, main

ANSWER = (0, "{Mug, Jug, Crème}\n", "")


def test_version_and_help(htmlql):
    assert htmlql("--version")[1].startswith("htmlql 0.")
    status, out, _ = htmlql("--help")
    assert status == 0 and all(f"\n  {name} " in out for name in COMMANDS)
    assert "--max-pages" in htmlql("help", "run")[1]


def test_the_manual_has_every_command_and_the_options_of_run():
    manual = (Path(__file__).parents[2] / "docs/command.rst").read_text("utf-8")
    assert [name for name in COMMANDS if f"``htmlql {name}" not in manual] == []
    parser = argparse.ArgumentParser()
    import_module("htmlql.ui.command.run").add_arguments(parser)
    assert [flag for flag in parser._option_string_actions if flag not in manual] == []


def test_options_and_sources_come_in_any_order(htmlql, folder):
    (folder / "my query.hql").write_text(NAMES)
    (folder / "more é.html").write_text(STOCK.replace("Mug", "Cup"), "utf-8")
    words = ["stock.html", "--format", "CSV", "my query.hql", "--sort", "-value", "more é.html", "--limit=3"]
    assert htmlql("run", *words) == (0, "value\nMug\nJug\nCup\n", "")


@pytest.mark.parametrize(
    ("encoding", "ending"), [("utf-8-sig", "\r\n"), ("utf-16", "\r\n"), ("cp1252", "\r")]
)
def test_query_files_as_editors_save_them(htmlql, folder, encoding, ending):
    query = '# Preis für Crème\nout : {$P} :-\n  $U : {*{Name => "Crème", Price => $P}}.\n'
    (folder / "q.hql").write_bytes(query.replace("\n", ending).encode(encoding))
    assert htmlql("run", "q.hql", "stock.html") == (0, '{"=2"}\n', "")


def test_standard_input_holds_a_page_or_the_query(htmlql):
    assert htmlql("run", "-e", NAMES, "-", stdin=STOCK) == ANSWER
    assert htmlql("run", "-", "stock.html", stdin=NAMES) == ANSWER


def test_parameters_and_another_result(htmlql):
    rules = ["-e", "price : {$P} :- $U : {*{Name => $Want, Price => $P}}.", "-e", NAMES]
    assert htmlql("run", *rules, "stock.html", "--set", "Want=Jug", "--result", "price")[1] == '{"10"}\n'


@pytest.mark.parametrize(
    ("words", "status", "message"),
    [
        ([], 2, "usage"),
        (["rnu"], 2, "did you mean 'run'"),
        (["run"], 2, "-e"),
        (["run", "stock.html"], 2, "the query is missing"),
        (["run", NAMES, "stock.html"], 2, "put -e before"),
        (["run", "a.hql", "-e", NAMES], 2, "more than one query"),
        (["run", "-e", "out : {} :-  : {*Name => }."], 2, "single quotes"),
        (["run", "a.hql", "-o", "./a.hql"], 2, "being read"),
        (["run", "-e", NAMES, "stock.html", "--report", "stock.html"], 2, "--report would replace"),
        (["run", "-e", NAMES, "a.json", "--report", "a.json"], 2, "--report would replace"),
        (["run", "-e", NAMES, "stock.html", "--changes", "-", "--key", "value"], 2, "name a file"),
        (["run", "gone.hql"], 1, "gone.hql"),
        (["run", "-e", NAMES, "gone.html"], 1, "gone.html"),
        (["run", "-e", "out : {a =>}."], 2, ":1:12:"),
        (["run", "-e", NAMES, "--fromat", "csv"], 2, "did you mean --format"),
        (["run", "-e", NAMES, "--set", "X"], 2, "NAME=VALUE"),
        (["run", "-e", NAMES, "--set", "X=1", "--set", "X=2"], 2, "twice"),
        (["run", "-e", NAMES, "--max-pages", "0"], 2, "--max-pages"),
        (["run", "-e", NAMES, "--header", "secret"], 2, "Name: value"),
        (["run", "-e", NAMES, "stock.html", "--encoding", "klingon"], 2, "klingon"),
        (["run", "-e", NAMES, "stock.html", "-o", "nowhere/a.csv"], 1, "no folder nowhere"),
        (["run", "-e", NAMES, "stock.html", "-o", "."], 1, "not a folder"),
        (["run", "-e", ROWS, "stock.html", "--sort", "price"], 2, "did you mean 'Price'"),
        (["compile", "-e", NAMES, "stock.html"], 2, "--standalone"),
        (["show"], 2, "SOURCE"),
    ],
)
def test_mistakes_are_named(folder, monkeypatch, capsys, words, status, message):
    monkeypatch.chdir(folder)
    monkeypatch.setenv("XDG_CACHE_HOME", str(folder))
    assert main(words) == status
    out, err = capsys.readouterr()
    assert out == "" and message in err and "secret" not in err


@pytest.mark.parametrize("words", [["show"], ["facts"], ["run", "-e", NAMES]])
def test_the_output_cannot_replace_a_page_that_is_read(folder, monkeypatch, capsys, words):
    monkeypatch.chdir(folder)
    assert main([*words, "stock.html", "-o", "./stock.html"]) == 2
    assert (folder / "stock.html").read_text("utf-8") == STOCK and "being read" in capsys.readouterr().err
