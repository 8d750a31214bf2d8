"""Parquet, SQLite and Excel files, read back by the programs that people use."""

import io
import signal
import sqlite3
import subprocess
import sys
from contextlib import closing
from decimal import Decimal

import pytest

import htmlql
from htmlql.facts.model.notation import parse
from htmlql.output.formats import save, write_batches
from htmlql.output.sink import Sink, SomeRows, WholeResult
from htmlql.ui.command.main import main

pandas = pytest.importorskip("pandas")
STOCK = parse(
    '{{Sku => "007", Name => "=1+1", Count => 3, Price => 6.50, Link => Mug<m.html>},'
    ' {Sku => "12", Name => "<r><t>x</t></r>", Count => null, Price => 10, Link => "Jug"}}'
)
READERS = {
    "a.parquet": pandas.read_parquet,
    "a.xlsx": lambda path: pandas.read_excel(path, dtype=object),
    "a.db": lambda path: pandas.read_sql("SELECT * FROM stock", sqlite3.connect(path)),
}


def sql(path, query):
    with closing(sqlite3.connect(path)) as database:
        return database.execute(query).fetchall()


def streamed(*notations):
    return (SomeRows("out", parse(notation)) for notation in notations)


@pytest.mark.parametrize("name", READERS)
def test_numbers_are_numbers_and_texts_stay_texts(tmp_path, name):
    save([WholeResult("stock", STOCK)], tmp_path / name)
    frame = READERS[name](tmp_path / name)
    assert frame.astype(object).where(frame.notna(), None).values.tolist() == [
        ["007", "=1+1", 3, 6.5, "Mug", "m.html"],
        ["12", "<r><t>x</t></r>", None, 10, "Jug", None],
    ]
    assert list(frame.columns) == ["Sku", "Name", "Count", "Price", "Link", "Link.url"]


def test_a_workbook_has_no_formula(tmp_path):
    import openpyxl

    save(
        [WholeResult("a/b", parse('{{"=A1" => "=1+1", N => 12345678901234567890}}'))] * 2, tmp_path / "a.xlsx"
    )
    book = openpyxl.load_workbook(tmp_path / "a.xlsx")
    assert book.sheetnames == ["a b", "a b 2"]
    assert [(cell.value, cell.data_type) for row in book.active for cell in row] == [
        ("=A1", "s"),
        ("N", "s"),
        ("=1+1", "s"),
        ("12345678901234567890", "s"),
    ]


def test_a_text_too_long_for_excel_is_refused(tmp_path):
    with pytest.raises(htmlql.SourceError, match="'Body' in row 1"):
        save([WholeResult("out", parse(f"{{{{Body => {'a' * 40_000}}}}}"))], tmp_path / "a.xlsx")
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize(
    ("cells", "kind", "values"),
    [
        ("1, null", "int64", [1, None]),
        ("1, 2.5", "double", [1, 2.5]),
        ("9007199254740993, 0.5", "decimal128(38, 1)", [Decimal(9007199254740993), Decimal("0.5")]),
        (f"1, {'9' * 50}", "string", ["1", "9" * 50]),
        ("1.50, many", "string", ["1.50", "many"]),
    ],
)
def test_a_column_gets_the_narrowest_type_that_loses_nothing(cells, kind, values):
    records = ", ".join(f"{{N => {cell}}}" for cell in cells.split(", "))
    column = htmlql.query(f"out : {{{records}}}.").to_arrow()["N"]
    assert (str(column.type), column.to_pylist()) == (kind, values)


@pytest.mark.parametrize("name", ["a.csv", "a.tsv", "a.parquet", "a.db", "a.jsonl"])
def test_batches_give_what_the_whole_gives(tmp_path, name):
    parts = ["{A => 1}", r'{A => "x\ny"}', "{A => 2.5, B => Mug<m.html>}", "{A => null}"]
    save(streamed("{}", *(f"{{{part}}}" for part in parts)), tmp_path / name, as_they_come=True)
    save([WholeResult("out", parse(f"{{{', '.join(parts)}}}"))], tmp_path / f"whole-{name}")
    read = (lambda path: sql(path, "SELECT * FROM out")) if name == "a.db" else lambda path: path.read_bytes()
    assert read(tmp_path / name) == read(tmp_path / f"whole-{name}")


def test_a_column_that_comes_after_a_printed_header_is_not_dropped_in_silence():
    with pytest.raises(htmlql.SourceError, match="'B'"):
        write_batches(streamed("{{A => 1}}", "{{A => 2, B => 3}}"), "csv", Sink(io.BytesIO()))


def test_a_key_brings_a_table_up_to_date(tmp_path):
    path = tmp_path / "a.sqlite"
    for rows in (
        '{{K => a, "x\\"; DROP" => null, P => 1}, {K => b, "x\\"; DROP" => null, P => 2}}',
        '{{K => b, "x\\"; DROP" => null, P => 3, p => new}, {K => c, "x\\"; DROP" => "007", P => 4}}',
        "{}",
    ):
        save([WholeResult("out", parse(rows))], path, key=["K", 'x"; DROP'])
    expected = [("a", None, 1, None), ("b", None, 3, "new"), ("c", "007", 4, None)]
    assert sql(path, "SELECT * FROM out") == expected
    for rows, message in (("{{K => z}, {K => z}}", "K => z"), ('{{K => z, P => "007"}}', "007 into 7")):
        with pytest.raises(htmlql.HtmlqlError, match=message):
            save([WholeResult("out", parse(rows))], path, key=["K"])
    assert sql(path, "SELECT * FROM out") == expected


def test_each_result_has_a_table_and_other_tables_stay(tmp_path):
    path = str(tmp_path / "a.db")
    assert main(["run", "-e", "mine : {1}.", "-o", path]) == 0
    for number in (2, 3):
        assert main(["run", "-e", f"a : {{{number}}}. b : {{{{N => $N}}}} :- a : {{$N}}.", "-o", path]) == 0
    assert sql(path, "SELECT mine.value, a.value, b.N FROM mine, a, b") == [(1, 3, 3)]


def test_a_missing_extra_is_named_before_the_run(tmp_path, monkeypatch, capsys):
    monkeypatch.setitem(sys.modules, "pyarrow", None)
    assert main(["run", "-e", "o : {$X} :- $U : $X.", "no-such.html", "-o", str(tmp_path / "a.parquet")]) == 2
    assert "needs pyarrow" in capsys.readouterr().err


KILLED = """
import os, signal, sys
from htmlql.facts.model.notation import parse
from htmlql.output import changes, formats, typed_columns
from htmlql.output.sink import WholeResult

def die(*_):
    os.kill(os.getpid(), signal.SIGKILL)

def groups_then_death(self, groups=typed_columns.TypedRows.groups):
    yield from groups(self)
    die()

typed_columns.TypedRows.groups, os.replace = groups_then_death, die
# More than SQLite keeps in memory, so that the file itself has been changed.
value = parse("{" + ", ".join(f"{{K => {n}, T => {'x' * 2000}}}" for n in range(2000)) + "}")
if sys.argv[1].endswith("state"):
    with changes.changes_since(sys.argv[1], value, "K", "stock", True, True):
        die()
formats.save([WholeResult("stock", value)], sys.argv[1])
"""


@pytest.mark.skipif(not hasattr(signal, "SIGKILL"), reason="needs kill -9")
@pytest.mark.parametrize("name", [*READERS, "state"])
def test_a_kill_during_the_write_leaves_the_old_file(tmp_path, name):
    path, old = tmp_path / name, htmlql.query("stock : {{K => old}}.")
    old.changes(path, "K") if name == "state" else save([WholeResult("stock", old.value)], path)
    assert subprocess.run([sys.executable, "-c", KILLED, path]).returncode == -signal.SIGKILL
    if name == "state":
        assert old.changes(path, "K").rows() == []
    else:
        assert READERS[name](path).values.tolist() == [["old"]]


def test_a_web_page_is_not_copied_under_the_name_of_a_document(tmp_path):
    (tmp_path / "real.pdf").write_bytes(b"%PDF-1.7")
    (tmp_path / "private.pdf").write_text("<!DOCTYPE html><p>Please sign in")
    copies = 'file(concat($Name, ".pdf")) : $Copy :- $Name in {real, private}, concat($Name, ".pdf") : $Copy.'
    copies = f'known : {{"real.pdf", "private.pdf"}}. {copies}'
    result = htmlql.query(copies, partial=True, file=tmp_path / "copies.hql")
    assert dict(result.files) == {"real.pdf": b"%PDF-1.7"}
    assert "it is a web page" in result.problems[0]
