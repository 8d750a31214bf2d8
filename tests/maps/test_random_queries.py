"""A site gives the same answers as a plain result that holds all of its rows."""

import json
import random

import htmlql

MAP = """
[pages.home]
url = "$Start"
[pages.list]
[pages.item]
patterns = ['?*Colour => $Colour', '*Sizes => {{Size => $Size, Left => $Left}}']
[[edges]]
from = "home"
to = "list"
form = { kind = "$Kind" }
[[edges]]
from = "list"
to = "list"
link = '*Next<$To>'
[[edges]]
from = "list"
to = "item"
link = '*{Name => $Name<$To>, Price => $Price}'
"""
VALUES = {"Name": "abc", "Price": "123", "Colour": "rg", "Size": "123", "Left": "123"}


def build(site, chance):
    rows = []
    site.routes["/"] = '<form action="/list"><input name=kind></form>'
    for kind in "123":
        for path in (f"/list?kind={kind}", f"/more{kind}"):
            listed = ""
            for _ in range(2):
                item = {"Kind": kind} | {field: chance.choice(VALUES[field]) for field in ("Name", "Price")}
                item["Colour"] = chance.choice(["r", "g", None])
                sizes = [{"Size": size, "Left": chance.choice("123")} for size in chance.sample("123", 2)]
                address = f"/item{len(rows)}"
                rows += [item | size for size in sizes]
                cells = "".join(f"<tr><td>{each['Size']}<td>{each['Left']}" for each in sizes)
                colour = f"<p><b>Colour:</b> {item['Colour']}" if item["Colour"] else ""
                site.routes[address] = f"{colour}<h2>Sizes</h2><table><tr><th>Size<th>Left{cells}</table>"
                listed += f"<tr><td><a href={address}>{item['Name']}</a><td>{item['Price']}"
            site.routes[path] = f"<table><tr><th>Name<th>Price{listed}</table><p><a href=/more{kind}>Next</a>"
    records = (", ".join(f"{field} => {json.dumps(value)}" for field, value in row.items()) for row in rows)
    return "".join(f"shop : {{{{{record}}}}}.\n" for record in records)


def read(chance, suffix):
    members, variables, tests = ["Kind => $K"], [], []
    for field in chance.sample(sorted(VALUES), chance.randint(1, 3)):
        value, variable = chance.choice(VALUES[field]), f"${field}{suffix}"
        if chance.random() < 0.25:
            members.append(f'{field} => "{value}"')
            continue
        members.append(f"{chance.choice(['', '', '?']) * bool(suffix)}{field} => {variable}")
        variables.append(variable)
        if chance.random() < 0.4:
            tests.append(
                chance.choice(['{} != "%s"', '{} >= "%s"', 'not {} = "%s"']).format(variable) % value
            )
        elif value.isdigit() and chance.random() < 0.4:
            tests.append(chance.choice(["{} < $K", "kinds : {{{}}}", "not kinds : {{{}}}"]).format(variable))
    return "{" + ", ".join(members) + "}", variables, tests


def test_random_queries(site):
    chance = random.Random(4)
    site.map(MAP)
    whole = build(site, chance)
    answered = 0
    for _ in range(24 if site.engine == "seminaive" else 5):
        record, variables, tests = read(chance, "1")
        other = chance.choice(["not shop : {%s}", "shop : {%s}", "shop : {?%s}"]) % read(chance, "")[0]
        conditions = ["kinds : {$K}", f"shop : {{{record}}}", *tests, other]
        chance.shuffle(conditions)
        head = ", ".join(f"{name[1:]} => {name}" for name in ["$K", *variables])
        query = f'kinds : {{"1", "3"}}. out : {{{{{head}}}}} :- {", ".join(conditions)}.'
        result = site.run(query)
        expected = sorted(map(str, htmlql.query(whole + query)))
        assert (sorted(map(str, result)), result.problems) == (expected, []), query
        assert "/list?kind=2" not in site.fetched
        answered += bool(expected)
    assert answered >= 2
