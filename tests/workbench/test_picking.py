"""Whatever is clicked, its pattern gives that value, and values of one row stay together."""

import random

import pytest

import htmlql
from htmlql.facts.model.objects import text_of
from htmlql.facts.predicates.tree import Tree
from htmlql.ui.workbench.browsing import open_page
from htmlql.ui.workbench.desk import Desk
from htmlql.ui.workbench.launch import Launch
from htmlql.ui.workbench.picking import patterns

LAYOUTS = {
    "headed.html": ("<table><tr><th>A<th>B<th>C", "<tr><td><a href=x>{}</a><td>{}<td>{}"),
    "plain.html": ("<table>", "<tr><td>{}<td>{}<td>{}"),
    "cards.html": ("", "<div class=card><h3>{}</h3><p class=b>{}</p><p><b>C:</b> {}</p></div>"),
    "items.html": ("<ul>", "<li><a href=x>{}</a><div class=b>{}</div><div class=c>{}</div>"),
    "data.csv": ("A,B,C\n", "{},{},{}\n"),
}


def clicked(path, *texts):
    desk = Desk(Launch([str(path)], {"cache": False}), print)
    key = open_page(desk, str(path), [str(path)])["key"]
    tree = Tree()
    tree.add(desk.pages[key].value)
    picks = [{"node": tree.objects.index(text), "name": f"V{number}"} for number, text in enumerate(texts)]
    return patterns(desk, key, picks)


@pytest.mark.parametrize("name", LAYOUTS)
def test_values_of_one_row(tmp_path, name):
    chance = random.Random(name)
    opening, layout = LAYOUTS[name]
    rows = [[f"{column} {number}" for column in ("apple", "birch", "cedar")] for number in range(5)]
    path = tmp_path / name
    path.write_text(opening + "".join(layout.format(*row) for row in rows))
    for _ in range(4):
        row, columns = chance.choice(rows), chance.sample(range(3), chance.choice([2, 3]))
        answer = clicked(path, *(row[column] for column in columns))
        members = ", ".join(each["choices"][0]["text"] for each in answer["patterns"])
        head = ", ".join(f"V{number} => $V{number}" for number in range(len(columns)))
        found = htmlql.query(f"out : {{{{{head}}}}} :- $U : {{{members}}}.", path, cache=False).value
        got = [[text_of(field.value) for field in record] for record in found]
        assert got == [[each[column] for column in columns] for each in rows], members
        assert answer["warning"] is None


def test_values_of_two_tables_come_with_a_warning(tmp_path):
    path = tmp_path / "two.html"
    path.write_text("<table><tr><th>A<tr><td>a1<tr><td>a2</table><p>and<table><tr><th>B<tr><td>b1<tr><td>b2")
    assert "Every $V0 will be paired with every $V1" in clicked(path, "a1", "b1")["warning"]


@pytest.mark.parametrize("rare", ["<p class=badge>New</p>", "<p><b>Badge:</b> New</p>"])
def test_a_value_that_only_one_row_has_stays_in_its_row(tmp_path, rare):
    path = tmp_path / "cards.html"
    path.write_text(f"<div class=card><h3>Mug</h3>a cup</div><div class=card><h3>Jug</h3>a pot{rare}</div>")
    (pattern,) = clicked(path, "New", "Jug")["patterns"]
    query = f"out : {{$V1 => $V0}} :- $U : {{{pattern['choices'][0]['text']}}}."
    assert htmlql.query(query, path, cache=False).to_python() == {"Mug": None, "Jug": "New"}
