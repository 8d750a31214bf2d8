"""Folders of parts, and data files that are read in pieces."""

import csv
import json
import os
import random
import shutil
from collections import Counter
from pathlib import Path

import pytest

import htmlql
from htmlql.benchmarks.generated.shop import write_shop, write_shop_archive
from htmlql.driver.streaming import parts
from htmlql.driver.streaming.part_folder import PartFolder
from htmlql.ui.command.main import main
from htmlql.web.sources import pieces

CODES = "out : {{Code => $C}} :- $U : {*UPC => $C}."
ROWS = "out : [{Name => $N, Note => $T}] :- $U : {*{Name => $N, Note => $T}}."


def rows_in(folder):
    return Counter(line for part in folder.glob("part-*") for line in part.read_text().splitlines())


def as_lines(products):
    return Counter(json.dumps({"Code": product.code}) for product in products)


@pytest.fixture
def archives(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return [
        product for seed in range(3) for product in write_shop_archive(tmp_path / f"{seed}.warc.gz", 5, seed)
    ]


def run(*words, query=CODES):
    return main(["run", "-e", query, "*.warc.gz", "-o", "out/", "--jobs", "1", *words])


def test_a_rerun_makes_only_the_parts_that_are_missing(archives, tmp_path, capsys):
    files = write_shop(tmp_path / "files", 4, seed=9, brief=True)
    assert run("--jobs", "2") == 0 and rows_in(tmp_path / "out") == as_lines(archives)
    lost, *kept = (tmp_path / "out").glob("part-*")
    lost.unlink()
    (tmp_path / "out" / ".htmlql-killed.tmp").write_text("half a row")
    inodes = [part.stat().st_ino for part in kept]
    assert run("files") == 0 and rows_in(tmp_path / "out") == as_lines(archives + files)
    assert "19 rows from 4 parts (2 finished before)" in capsys.readouterr().err
    assert [part.stat().st_ino for part in kept] == inodes and not list((tmp_path / "out").glob(".*"))


def test_an_incomplete_part_is_tried_again_and_doubts_are_said_again(archives, tmp_path, capsys):
    query = 'out : {{Code => $C, N => number("5K")}} :- $U : {*UPC => $C}.'
    assert run("--max-bytes", "10", query=query) == 3 and not rows_in(tmp_path / "out")
    for _ in range(2):
        capsys.readouterr()
        assert run(query=query) == 0 and rows_in(tmp_path / "out").total() == 15
        assert capsys.readouterr().err.count("number-doubtful") == 1
    assert run("--strict", query=query) == 3


def test_a_damaged_archive_fails_alone(archives, tmp_path, capsys):
    (tmp_path / "2.warc.gz").write_bytes((tmp_path / "2.warc.gz").read_bytes()[:-200])
    for _ in range(2):
        assert run() == 3 and "2.warc.gz" in capsys.readouterr().err
        assert as_lines(archives[:10]) <= rows_in(tmp_path / "out") < as_lines(archives)


def test_other_rows_are_never_mixed_in(archives, tmp_path, capsys):
    assert run() == 0
    before = rows_in(tmp_path / "out")
    assert run(query=CODES.replace("Code", "Id")) == run("--format", "csv") == run("--deny", "3") == 2
    assert capsys.readouterr().err.count("another query") == 3
    write_shop_archive(tmp_path / "1.warc.gz", 6, seed=7)
    assert run() == 2 and "that no source gives" in capsys.readouterr().err
    assert run("-o", "./") == 2 and "holds other files" in capsys.readouterr().err
    assert rows_in(tmp_path / "out") == before


@pytest.mark.parametrize(
    ("query", "said"),
    [
        ("out : {$C} :- $U : {*UPC => $C}, $V : {*UPC => $C}, $U != $V.", "joins its sources"),
        ("out : {$C} :- $U : {*<$L>}, $L : {*UPC => $C}.", "reads other pages"),
        ("out : {position($C)} :- $U : {*UPC => $C}.", "positions"),
        ("error : {count($C)} :- $U : {*UPC => $C}. " + CODES, "adds up"),
    ],
)
def test_what_one_part_cannot_answer_is_refused(archives, tmp_path, capsys, query, said):
    assert run(query=query) == 2 and said in capsys.readouterr().err
    assert not (tmp_path / "out").exists()


def test_a_source_that_changed_within_the_second_is_noticed(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for code, status in enumerate([0, 2]):
        (tmp_path / "a.html").write_text(f"<p><b>UPC:</b> c{code}")
        os.utime("a.html", (0, 1000.25 + code / 2))
        assert main(["run", "-e", CODES, "a.html", "-o", "out/"]) == status


def test_a_changed_constant_of_a_function_makes_another_query(archives, tmp_path):
    for mark, status in [("a", 0), ("a", 0), ("b", 2)]:
        (tmp_path / "own.py").write_text(f"_MARK = {mark!r}\ndef marked(text):\n    return _MARK + text\n")
        assert run("--functions", "own.py", query="out : {marked($C)} :- $U : {*UPC => $C}.") == status


def test_a_file_of_functions_reaches_workers_that_are_not_forked(archives, tmp_path, monkeypatch):
    monkeypatch.setattr("htmlql.driver.pool._is_single_threaded", lambda: False)
    (tmp_path / "own.py").write_text("def same(text):\n    return text\n")
    query = CODES.replace("Code => $C", "Code => same($C)")
    assert run("--functions", "own.py", "--jobs", "2", query=query) == 0
    assert rows_in(tmp_path / "out") == as_lines(archives)


@pytest.mark.parametrize("jobs", ["1", "2"])
def test_parquet_parts_share_one_schema(tmp_path, monkeypatch, jobs):
    parquet = pytest.importorskip("pyarrow.parquet")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(parts, "MOST_ROWS", 1)
    monkeypatch.setattr("htmlql.driver.streaming.sources.MOST_ROWS", 1)
    rows = [{"P": 6, "Id": 2**60 + 1, "N": None}, {"P": 6.5, "Id": 0.5, "N": "x"}, {"P": 7, "More": 1}]
    for number, row in enumerate(rows):
        (tmp_path / f"{number}.json").write_text(json.dumps([row]))
    words = ["run", "-e", "out : [$R] :- $U : {$R}.", "*.json", "-o", "out/", "--format", "parquet"]
    assert main([*words, "--jobs", jobs]) == 0
    schemas = [parquet.read_schema(part) for part in (tmp_path / "out").glob("part-*")]
    assert schemas == [schemas[0]] * 3
    assert parquet.read_table("out").sort_by("P").to_pydict() == {
        "P": [6, 6.5, 7],
        "Id": [str(2**60 + 1), "0.5", None],
        "N": [None, "x", None],
        "More": [None, None, 1],
    }


def test_parquet_parts_are_one_table(archives):
    table = pytest.importorskip("pyarrow.parquet").read_table
    assert run("--format", "parquet") == 0
    assert sorted(table("out")["Code"].to_pylist()) == sorted(product.code for product in archives)


@pytest.fixture
def small_pieces(monkeypatch):
    monkeypatch.setattr(pieces, "PIECE_BYTES", 1500)
    monkeypatch.setattr(parts, "PART_BYTES", 4000)


def write_data(path, encoding="utf-8", title="", **dialect):
    chance = random.Random(1)
    notes = ["plain", "é, or; not", 'a 5" disk', "two\nlines", "", '"\n"', "x" * 90]
    records = [{"Name": f"n{number % 50}", "Note": chance.choice(notes)} for number in range(500)]
    with path.open("w", encoding=encoding, newline="") as file:
        file.write(title)
        if path.suffix == ".jsonl":
            file.write("\n".join(json.dumps(record, ensure_ascii=False) for record in records))
        else:
            writer = csv.DictWriter(file, ["Name", "Note"], **dialect)
            writer.writeheader()
            writer.writerows(records)
    return path


@pytest.mark.parametrize(
    ("name", "saved", "query", "is_cut"),
    [
        ("a.jsonl", {}, ROWS, True),
        ("a.jsonl", {}, "out : {$N} :- $U : {{Name => $N, not Note => plain}}.", True),
        ("a.csv", {}, ROWS, True),
        ("a.csv", {"delimiter": ";", "encoding": "utf-8-sig", "lineterminator": "\n"}, ROWS, True),
        ("a.csv", {"title": "Stock in March\n\n"}, ROWS, False),
        ("a.csv", {"encoding": "utf-16"}, ROWS, False),
        ("a.csv", {}, "out : {{Page => $U, Name => $N}} :- $U : {{Name => $N}}.", False),
        ("a.csv", {}, "out : {$N} :- $U : {{Name => n49}, {Name => $N}}.", False),
        ("a.csv", {}, "out : {$A => $B} :- $U : [{Name => $A}, {Name => $B}].", False),
    ],
)
def test_pieces_give_the_rows_of_the_whole_file(small_pieces, tmp_path, name, saved, query, is_cut):
    file = write_data(tmp_path / name, **saved)
    rows = htmlql.compile(query, engine="seminaive", expect="rows-merged").stream(file)
    assert Counter(map(str, rows)) == Counter(map(str, htmlql.query(query, file).rows())) != Counter()
    assert (rows.result.summary.local > 5) == is_cut


def test_a_data_file_over_the_limit_of_a_page_becomes_parts(small_pieces, tmp_path):
    file = write_data(tmp_path / "a.csv")
    assert (
        main(["run", "-e", ROWS, str(file), "-o", f"{tmp_path}/out/", "--max-bytes", "2000", "--jobs", "1"])
        == 0
    )
    assert len(list((tmp_path / "out").glob("part-*"))) > 2
    expected = (json.dumps(row, ensure_ascii=False) for row in htmlql.query(ROWS, file))
    assert rows_in(tmp_path / "out") == Counter(expected)


def test_a_folder_of_format_1_is_read(tmp_path):
    shutil.copytree(Path(__file__).parents[1] / "stored/parts-v1", tmp_path, dirs_exist_ok=True)
    question = json.loads((tmp_path / "_htmlql/folder.note").read_text())["question"]
    folder = PartFolder(tmp_path, "csv", True)
    (part,) = folder.files()
    folder.claim(question, [part.stem])
    rows, (doubt,) = folder.finished(part.stem)
    assert (rows, doubt.code, doubt.place, doubt.occurrences) == (1, "number-doubtful", "query:1:14", 1)
    (tmp_path / "_htmlql" / "folder.note").write_text('{"version": 2}')
    with pytest.raises(htmlql.UsageError, match="newer"):
        folder.claim(question, [part.stem])
