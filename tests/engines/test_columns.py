"""Taking columns from a data file is held to visiting its nodes, and writing columns to writing rows."""

import json
import operator
import os
import random

import pytest

import htmlql
from htmlql.driver import page_work
from htmlql.facts.limits import Limits
from htmlql.facts.model import decimals, records
from htmlql.facts.reading.formats import csv_data
from htmlql.facts.reading.formats.json_columns import json_columns
from htmlql.facts.reading.formats.json_data import from_python
from htmlql.output import tables
from htmlql.output.formats import render
from htmlql.ui.command.main import main

QUERIES = [
    "out : {{A => $A, B => $B}} :- $U : {{a => $A, b => $B}}.",
    "out : [{B => $B, A => $A}] :- $U : {{b => $B, a => $A}}.",
    "out : {$A => sum($B)} :- $U : {{a => $A, b => $B}}.",
    "out : [$B] :- $U : {{a => x, b => $B}}.",
    "out : [$B] :- $U : {{a => 1, b => $B, not c => x}}.",
    "out : {$A} :- $U : {{a => $A, not b => 2, not a => y}}.",
    "out : {$A} :- $U : {{a => $A, c => $}}.",
    "out : {{A => $A, C => $C}} :- $U : {{a => $A}, {c => $C}}.",
    "out : {{A => $A, C => $C}} :- $U : {{a => $A, b => $B}, {a => $B, c => $C}}.",
    "out : [$A] :- $U : {{a => $A, b => $B}}, not $U : {{a => $B, c => $A}}.",
    "out : [{A => $A, B => $B}] :- $U : {*{a => $A, b => $B}}.",
    "out : [{B => $B, C => $C}] :- $U : *{c => $C, a => x, b => $B}.",
    "out : {$A => count($B)} :- $U : {*{b => $B, a => $A}}, not $U : {*{a => $B, c => $}}.",
    "out : [{A => $A, B => $B}] :- $U : {*a => $A, *{b => $B}}.",
    "out : {N => count($A)} :- $U : *{a => $A, a => $B}.",
]
VALUES = ["x", "x", "y", " x ", "", "1", 1, 2, 1.50, True, None, ["x", 1], {"a": "x"}]


def json_lines(rng):
    is_regular, lines = rng.random() < 0.5, []
    for _ in range(rng.randint(1, 6)):
        names = "abc" if is_regular else rng.sample(["a", "b", "c", "d", " a"], rng.randint(0, 3))
        lines.append(json.dumps({name: rng.choice(VALUES[: rng.choice([9, 13])]) for name in names}))
    if rng.random() < 0.2:
        odd = ["", '"a"', '{"a": 1, "a": 2, "b": 3}', '{"a": 1} {"a": 2}', '{"a":\n1}', '{"a": 1,}', "{"]
        odd += ['{"a": "}\n{", "b": 1}', '{"a": [1}\n{"b": 2]}', '{"a": 1}, 2']
        lines.insert(rng.randint(0, len(lines)), rng.choice(odd))
    return rng.choice(["\n", "\r\n"]).join(lines)


def json_array(rng):
    return "[" + ",".join(json_lines(rng).splitlines()) + "]"


def csv_rows(rng):
    header = rng.choice(["a,b,c", "a,b,c", "c,b,a", "a,b", "a,b,a", "a,b,c,c"])
    cells = ["x", "y", "1", "2", "", " x  y", '"x\ny"', "Total", "'=1"][: rng.choice([4, 4, 6, 9])]
    rows = [",".join(rng.choice(cells) for _ in header.split(",")) for _ in range(5)]
    if rng.random() < 0.4:
        rows.insert(rng.randint(0, 5), rng.choice(["", header, "x", "Total,9,9", "1,2,3,4,5", '"x']))
    return "\n".join([header, *rows])


FORMATS = [("csv", csv_rows), ("jsonl", json_lines), ("json", json_array)]


def outcome(query, file):
    result = query.run(file, partial=True)
    return result.value, list(map(str, result.diagnostics))


@pytest.mark.parametrize("text", QUERIES)
def test_columns_give_the_rows_of_the_nodes(text, tmp_path, monkeypatch):
    taken, places_in = [], page_work.places_in
    monkeypatch.setattr(page_work, "places_in", lambda columns: taken.append(1) or places_in(columns))
    query = htmlql.compile(text)
    monkeypatch.setattr(records, "FEW_VALUES", 2)
    for seed in range(int(os.environ.get("HTMLQL_SEEDS", 30))):
        rng = random.Random(seed)
        extension, write = FORMATS[seed % 3]
        file = tmp_path / f"{seed}.{extension}"
        file.write_text(write(rng), newline="")
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(page_work.PageWorker, "_from_columns", lambda *_: None)
            patch.setattr(csv_data, "_full_rows", lambda *_: [])
            expected = outcome(query, file)
        assert outcome(query, file) == expected, file.read_text()
    assert len(taken) > 5


def test_a_large_file_shares_more_numbers_than_the_table_would_keep(monkeypatch):
    monkeypatch.setattr(decimals, "_MOST_SHARED", 10)
    decimals.WHOLE_NUMBERS.clear()
    text = json.dumps([{"from": n, "to": n + 1} for n in range(100)])
    columns = json_columns(text, False, ["from", "to"], None, Limits())
    assert columns["from"] == list(from_python(range(100)))
    assert all(map(operator.is_, columns["from"][1:], columns["to"]))


@pytest.mark.parametrize("name", ["data.json", "data.jsonl", None])
def test_a_star_finds_a_record_inside_a_field_that_it_does_not_name(name, tmp_path):
    data = [{"a": "1", "b": "2", "c": [{"a": "3", "b": "4"}]}, {"a": "5", "b": "6", "c": None}]
    (tmp_path / "data.json").write_text(json.dumps(data))
    (tmp_path / "data.jsonl").write_text("\n".join(map(json.dumps, data)))
    source = tmp_path / name if name else htmlql.Page(from_python(data))
    assert htmlql.query("out : [$A] :- $U : {*{a => $A, b => $}}.", source).rows() == ["1", "3", "5"]


@pytest.mark.parametrize("format", ["jsonl", "csv", "json", "text"])
def test_columns_are_written_as_their_rows_would_be(format, monkeypatch):
    monkeypatch.setattr(records, "FEW_VALUES", 0)
    cells = ['a "b"\n\\', "=1", "é\u200b", "x" * 70, *VALUES]
    for seed in range(40):
        rng = random.Random(seed)
        names, some = rng.sample(["a", "a.b", "value", 'c"'], 2), cells[: rng.choice([3, 13, 15, 17])]
        value = from_python([{name: rng.choice(some) for name in names} for _ in range(4)])
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(tables, "columns_of", lambda _: None)
            patch.setattr(records, "FEW_VALUES", 100)
            expected = render(value, format)
        assert render(value, format) == expected


@pytest.mark.parametrize("format", ["jsonl", "csv", "text", "json"])
@pytest.mark.parametrize("odd", [None, ["x", 1]])
def test_the_command_writes_many_records_as_the_library_would(format, odd, tmp_path):
    data, query, written = (tmp_path / name for name in ("data.json", "query.hql", "written"))
    data.write_text(json.dumps([{"a": f"={n % 7}", "b": n % 90 or odd} for n in range(700)]))
    query.write_text(QUERIES[0])
    assert not main(["run", "--no-cache", str(query), str(data), "--format", format, "-o", str(written)])
    assert written.read_bytes() == render(htmlql.query(QUERIES[0], data).value, format)


def test_the_rows_of_several_files_are_found_under_each_address(tmp_path, monkeypatch):
    monkeypatch.setattr(records, "FEW_VALUES", 2)
    files = [tmp_path / f"{number}.csv" for number in range(3)]
    for file, size in zip(files, (3, 1, 4), strict=True):
        file.write_text("a,b\n" + "".join(f"x,{size}{n}\n" for n in range(size)))
    text = "out : [$B] :- $U : {{a => $A, b => $B}}."
    assert htmlql.query(text, files, jobs=1).rows() == ["30", "31", "32", "10", "40", "41", "42", "43"]


@pytest.mark.parametrize("late", ["x,1", "a,b", "b,a", "a,2", "Total,400", "Source: a survey", "1,2,3"])
def test_a_late_row_of_a_long_csv_file_is_judged_like_an_early_one(late, tmp_path, monkeypatch):
    file, query = tmp_path / "long.csv", htmlql.compile(QUERIES[2])
    file.write_text("a,b\n" + "x,1\n" * 400 + late)
    found = outcome(query, file)
    monkeypatch.setattr(csv_data, "_full_rows", lambda *_: [])
    assert found == outcome(query, file)
