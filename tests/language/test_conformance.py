"""The core cases of the datalog-conformance package, each rewritten as HTML-QL and run on both engines.

The two largest programs run only with HTMLQL_SEEDS set, as part of a long run.
"""

import json
import os
import re

import pytest
import yaml
from datalog_conformance.plugin import get_tests_dir

import htmlql

DOES_NOT_APPLY = {
    "crepe_invalid_arity": "results have no declared arity",
    "crepe_unbound_variable": "it computes inside a body atom, which a pattern cannot",
    "review_v2_unsafe_negation": "a variable that occurs only in a negation is local to it",
    "review_v2_parser_identity": "it tests the reading of Datalog's own syntax",
}
LARGE = ("souffle_example_hmmer", "souffle_example_lubm")
MOST_FOR_PYDATALOG = 2000 if "HTMLQL_SEEDS" in os.environ else 500
FILES = [
    file
    for group in ("basic", "recursion", "negation", "errors")
    for file in sorted((get_tests_dir() / group).glob("*.yaml"))
    if file.stem not in DOES_NOT_APPLY and (file.stem not in LARGE or "HTMLQL_SEEDS" in os.environ)
]
ATOM = re.compile(r'(not\s+|!)?([\w.]+)\s*\(((?:"[^"]*"|[^()"])*)\)')


def term(text):
    if text == "_":
        return "$"
    return (
        text
        if re.fullmatch(r'".*"|-?\d+', text)
        else re.sub(r"[A-Za-z_?]\w*", lambda m: f"$V{m[0].lstrip('?')}", text)
    )


def record(terms):
    return "{{" + ", ".join(f"c{i} => {each}" for i, each in enumerate(terms or ["0"])) + "}}"


def atom(found):
    terms = [term(each.strip()) for each in re.findall(r'(?:"[^"]*"|[^,"])+', found[3])]
    return f"{'not ' if found[1] else ''}p_{found[2].replace('.', '_')} : {record(terms)}"


def rewritten(program, expected):
    """Facts come in as one JSON page for each predicate, as they would from a user."""
    rules = [ATOM.sub(atom, rule).rstrip(". ") + "." for rule in program["rules"]]
    names = {*re.findall(r"p_(\w+) :", " ".join(rules)), *expected, *program["facts"]}
    pages = []
    for name in sorted(names):
        rows = program["facts"].get(name, [])
        arity = len(rows[0]) if rows else None
        if arity is None:
            used = re.search(rf"p_{name} : \{{\{{(.*?)\}}\}}", " ".join(rules))
            arity = used[1].count("=>") if used else 1
        shape = record([f"$X{i}" for i in range(arity)])
        rules.append(f"p_{name} : {shape} :- {json.dumps(name)} : {shape}.")
        pages.append(
            htmlql.Page([{f"c{i}": cell for i, cell in enumerate(row or [0])} for row in rows], name)
        )
    return "\n".join(rules), pages


@pytest.mark.parametrize("engine", ["seminaive", "pydatalog"])
@pytest.mark.parametrize("file", FILES, ids=lambda file: file.stem)
def test_case(file, engine):
    loaded = yaml.load(file.read_text(), Loader=yaml.CSafeLoader)
    results = {}
    for case in loaded.get("tests", [loaded]):
        if engine == "pydatalog" and sum(map(len, case["program"]["facts"].values())) > MOST_FOR_PYDATALOG:
            pytest.skip("too many facts for pyDatalog in a quick run")
        text, pages = rewritten(case["program"], case.get("expect", {}))
        if "expect_error" in case:
            with pytest.raises(htmlql.QueryError):
                htmlql.query(text, pages, engine=engine)
            continue
        key = repr(case["program"])
        if key not in results:
            results[key] = htmlql.query(text, pages, engine=engine)
        for name, rows in case["expect"].items():
            found = {tuple(row.values()) for row in results[key][f"p_{name}"].rows()}
            assert found == {tuple(row or [0]) for row in rows}, name
