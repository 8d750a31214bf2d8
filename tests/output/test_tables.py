import json
import sqlite3
from contextlib import closing

import pytest

import htmlql
from htmlql.ui.command.main import main

PAGE = """<table><tr><td><a href=a>Home</a><td><a href=b>Shop</a></table>
<h2>../Games</h2><table><tr><th>Guests<th>Goals<th>Hosts<th>Goals
<tr><td>Ely<td>1<td><b>Club:</b> Diss<td>4<tr><td>Ely<td>1<td><b>Club:</b> Diss<td>4</table>
<table><caption>Rivers</caption><tr><th>River<th>Miles<tr><td>Cam<td>43</table>"""
GAME = {"Guests": "Ely", "Goals": "1", "Hosts": "Club: Diss", "Goals 2": "4"}


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    (tmp_path / "a.html").write_text(PAGE)
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.mark.parametrize("parser", ["lexbor", "html5lib"])
def test_each_data_table_is_a_result(parser):
    found = {table.name: table.rows() for table in htmlql.tables("a.html", parser=parser)}
    assert found == {"../Games": [GAME, GAME], "Rivers": [{"River": "Cam", "Miles": "43"}]}
    assert [table.name for table in htmlql.tables("a.html", match="cam", parser=parser)] == ["Rivers"]


def test_several_tables_go_to_a_folder_or_a_database(folder):
    assert main(["tables", "a.html", "-o", "out/"]) == main(["tables", "a.html", "-o", "a.db"]) == 0
    assert sorted(path.name for path in (folder / "out").iterdir()) == ["1-games.csv", "2-rivers.csv"]
    assert (folder / "out/2-rivers.csv").read_text() == "River,Miles\nCam,43\n"
    with closing(sqlite3.connect("a.db")) as database:
        assert database.execute('SELECT count(*) FROM "../Games", Rivers').fetchone() == (2,)


def test_a_format_for_one_table_asks_which(capfd):
    assert main(["tables", "a.html", "--format", "csv"]) == 2
    assert "--match" in capfd.readouterr().err
    assert main(["tables", "a.html", "--format", "json"]) == 0
    assert list(json.loads(capfd.readouterr().out)) == ["../Games", "Rivers"]


def test_a_page_that_cannot_be_read_is_named(folder):
    (folder / "b.json").write_text("{")
    with pytest.raises(htmlql.IncompleteError, match="b.json"):
        htmlql.tables("a.html", "b.json")
    assert [len(table.problems) for table in htmlql.tables("a.html", "b.json", partial=True)] == [1, 1]
