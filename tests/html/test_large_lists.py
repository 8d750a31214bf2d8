"""A list that remembers its hash is like any other, also after a journey between processes."""

import os
import pickle
import subprocess
import sys

import pytest

import htmlql
from htmlql.facts.model.objects import Attributed, LargeList, Link, List, Total, text_of
from htmlql.facts.predicates import tree

FIELDS = [Attributed("a", Total("1"), None), Attributed(Link("b", "u"), List(["x", None]), " ")]


@pytest.mark.parametrize("members", [[], FIELDS[:1], FIELDS, [*FIELDS, "c"]])
def test_pickling_keeps_all(members):
    sent = LargeList(members)
    hash(sent)
    back = pickle.loads(pickle.dumps(sent))
    assert (back, hash(back), text_of(back)) == (List(members), hash(List(members)), text_of(sent))


def test_a_process_that_hashes_otherwise_works_the_hash_out_again():
    sent = LargeList(FIELDS)
    hash(sent)
    code = "import pickle, sys; back = pickle.load(sys.stdin.buffer); assert hash(back) == hash(tuple(back))"
    environment = {**os.environ, "PYTHONHASHSEED": "random"}
    subprocess.run([sys.executable, "-c", code], input=pickle.dumps(sent), env=environment, check=True)


def test_answers_and_doubts_are_those_of_plain_lists(tmp_path, monkeypatch):
    rows = [("Mug", 2), ("<a href=j>Jug</a>", 3), ("Mug", 2), ("Total", 7)]
    cells = "".join(f"<tr><td>{name}" + f"<td>{count}" * 4 for name, count in rows)
    page = tmp_path / "stock.html"
    page.write_text(f"<table><tr><th>Item<th>A<th>B<th>C<th>D{cells}</table>")

    def outcome():
        result = htmlql.query('o : {$Row} :- $U : {css("table") => {$Row}}.', str(page))
        return str(result), list(result.warnings)

    remembered = outcome()
    monkeypatch.setattr(tree, "_LARGE_LIST", 10**9)
    assert outcome() == remembered
    assert any("totals row" in warning for warning in remembered[1])
