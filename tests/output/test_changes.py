import random
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

import htmlql

ALL = "out : $X :- $U : $X."


def changes(state, rows, key="k", **options):
    return htmlql.query(ALL, htmlql.Page(rows)).changes(state, key=key, **options).rows()


@pytest.mark.parametrize("seed", range(5))
def test_applying_the_changes_to_the_old_rows_gives_the_new(tmp_path, seed):
    rng, known = random.Random(seed), {}
    values = [None, "", "6", 6, 6.5, "007", "null", 'a "b"\nc', ["x", "y"], {"in": 1}]
    for _ in range(6):
        rows = [{"k": k, "a": rng.choice(values), "b": 1} for k in rng.sample(range(8), rng.randrange(8))]
        for change in changes(tmp_path / "s", rows):
            kind, was = change.pop("Change"), change.pop("Was")
            old = known.pop(change["k"], None)
            assert (kind == "added") == (old is None)
            assert was == ({"a": old["a"]} if kind == "changed" else None)
            if kind != "removed":
                assert change != old
                known[change["k"]] = change
        assert known == {row["k"]: row for row in rows}


def test_the_same_number_and_a_missing_null_are_no_change(tmp_path):
    htmlql.query("o : {{k => 6.0, p => 6.50, q => null}}.").changes(tmp_path / "s", "k")
    assert htmlql.query("o : {{p => 6.5, k => 6}}.").changes(tmp_path / "s", "k").rows() == []


def test_without_commit_the_changes_come_again(tmp_path):
    added = [{"Change": "added", "k": 1, "Was": None}]
    found = [changes(tmp_path / "s", [{"k": 1}], commit=commit) for commit in (False, True, True)]
    assert found == [added, added, []]


@pytest.mark.parametrize(
    ("rows", "key", "message"),
    [
        ([{"k": 1}, {"k": "1", "b": 2}], "k", "k => "),
        ([{"sku": 1}], "Sku", "did you mean 'sku'"),
        ([{"k": 1, "b": 2}], "k,b", "knows its rows by k"),
        ([{"k": 1, "Was": 2}], "k", "field Was"),
        ([{"k": 1}], [], "need a key"),
    ],
)
def test_mistakes_leave_the_state(tmp_path, rows, key, message):
    changes(tmp_path / "s", [{"k": 0}])
    with pytest.raises(htmlql.UsageError, match=message):
        changes(tmp_path / "s", rows, key)
    assert changes(tmp_path / "s", [{"k": 0}]) == []


@pytest.mark.parametrize(
    ("statement", "message"),
    [("PRAGMA user_version = 2", "version 2"), ("PRAGMA application_id = 0", "other")],
)
def test_a_newer_state_or_another_database_is_refused(tmp_path, statement, message):
    changes(tmp_path / "s", [{"k": 0}])
    with closing(sqlite3.connect(tmp_path / "s")) as database:
        database.execute(statement)
    with pytest.raises(htmlql.SourceError, match=message):
        changes(tmp_path / "s", [{"k": 0}])


def test_a_state_of_version_1_opens(tmp_path):
    state = shutil.copy(Path(__file__).parents[1] / "stored/changes-v1.sqlite", tmp_path)
    assert changes(state, [{"Sku": "A", "Price": 7}], "Sku") == [
        {"Change": "changed", "Sku": "A", "Price": 7, "Was": {"Price": 6.5}},
        {"Change": "removed", "Sku": "B", "Price": None, "Was": None},
    ]


def test_a_field_that_a_failed_page_emptied_has_not_changed(tmp_path):
    query = """prices : {{K => $K, P => $P}} :- $U : {*{K => $K, P => $P}}.
    out : {{k => $K, n => $N, all => {$P}}} :- $U : {*{K => $K, N => $N}}, prices : {?{K => $K, P => $P}}."""

    def night(name, **files):
        for file, text in {"list": f'[{{"K": 1, "N": "{name}"}}]', **files}.items():
            (tmp_path / f"{file}.json").write_text(text)
        result = htmlql.query(query, str(tmp_path / "*.json"), partial=True)
        return [(row["all"], row["Was"]) for row in result.changes(tmp_path / "s", "k")]

    five, six = '[{"K": 1, "P": 5}]', '[{"K": 1, "P": 6}]'
    assert night("Mug", a=five, b=six) == [([5, 6], None)]
    assert night("Mug", a="{") == night("Mug", b="{") == []
    assert night("Jug") == [([5, 6], {"n": "Mug"})]
    assert night("Jug", a=five, b=six) == []
    assert night("Jug", b="[]") == [([5], {"all": [5, 6]})]


def test_only_a_complete_run_reports_a_field_that_became_null(tmp_path):
    (tmp_path / "cut.json").write_text("{")
    changes(tmp_path / "s", [{"k": 1, "p": 5}])
    blank = htmlql.Page([{"k": 1, "p": None}])
    incomplete = htmlql.query("out : {$R} :- $U : {$R}.", blank, tmp_path / "cut.json", partial=True)
    assert incomplete.changes(tmp_path / "s", "k").rows() == []
    assert [row["Was"] for row in changes(tmp_path / "s", [{"k": 1, "p": None}])] == [{"p": 5}]


def test_a_run_whose_error_rule_fired_reports_no_removals(tmp_path):
    changes(tmp_path / "s", [{"k": 1}])
    query = 'error : {"empty"} :- not out : {$}. out : {$R} :- $U : {$R}.'
    result = htmlql.query(query, htmlql.Page([]), partial=True)
    assert result.errors and result.changes(tmp_path / "s", "k").rows() == []
