"""Taking columns from a data file is held to visiting its nodes."""

import json
import random

import pytest

import htmlql
from htmlql.driver import page_work

QUERIES = [
    "out : {{A => $A, B => $B}} :- $U : {{a => $A, b => $B}}.",
    "out : [{B => $B, A => $A}] :- $U : {{b => $B, a => $A}}.",
    "out : {$A => sum($B)} :- $U : {{a => $A, b => $B}}.",
    "out : [$B] :- $U : {{a => x, b => $B}}.",
    "out : {$A} :- $U : {{a => $A, c => $}}.",
    "out : {{A => $A, C => $C}} :- $U : {{a => $A}, {c => $C}}.",
    "out : {{A => $A, C => $C}} :- $U : {{a => $A, b => $B}, {a => $B, c => $C}}.",
]
VALUES = ["x", "x", "y", " x ", "", "1", 1, 2, 1.50, True, None, ["x", 1], {"a": "x"}]


def json_lines(rng):
    is_regular, lines = rng.random() < 0.5, []
    for _ in range(rng.randint(1, 6)):
        names = "abc" if is_regular else rng.sample(["a", "b", "c", "d", " a"], rng.randint(0, 3))
        lines.append(json.dumps({name: rng.choice(VALUES[: rng.choice([9, 13])]) for name in names}))
    if rng.random() < 0.2:
        odd = ["", '"a"', '{"a": 1, "a": 2, "b": 3}', '{"a": 1} {"a": 2}', '{"a":\n1}', '{"a": 1,}', "{"]
        lines.insert(rng.randint(0, len(lines)), rng.choice(odd))
    return rng.choice(["\n", "\r\n"]).join(lines)


def csv_rows(rng):
    header = rng.choice(["a,b,c", "c,b,a", "a,b", "a,b,a", "a,b,c,c"])
    rows = [",".join(rng.choice(["x", "y", "1", "2"]) for _ in header.split(",")) for _ in range(5)]
    return "\n".join([header, *rows])


def outcome(query, file):
    result = query.run(file, partial=True)
    return result.value, list(map(str, result.diagnostics))


@pytest.mark.parametrize("text", QUERIES)
def test_columns_give_the_rows_of_the_nodes(text, tmp_path, monkeypatch):
    taken, places_in = [], page_work.places_in
    monkeypatch.setattr(page_work, "places_in", lambda columns: taken.append(1) or places_in(columns))
    query = htmlql.compile(text)
    for seed in range(24):
        rng = random.Random(seed)
        file = tmp_path / f"{seed}.{'jsonl' if seed % 3 else 'csv'}"
        file.write_text(json_lines(rng) if seed % 3 else csv_rows(rng), newline="")
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(page_work.PageWorker, "_from_columns", lambda *_: None)
            expected = outcome(query, file)
        assert outcome(query, file) == expected, file.read_text()
    assert len(taken) > 5
