"""Paging by POST, and doubts that must not depend on how a query is run."""

import json
import runpy

import pytest
from web_server import Site

import htmlql

PAGING = """
replies : {post($Api, {after => 0})}.
replies : {post($Api, {after => $Next})} :- replies : {$R}, $R : {next => $Next}, $Next != null.
out : [$Id] :- replies : {$R}, $R : {items => {$Id}}.
"""
DOUBTFUL = """
pages : {page($Start)}.
pages : {$Next} :- pages : {$Page}, $Page : {*Next<$Next>}.
goals : {$G} :- pages : {$Page}, $Page : {*Goals => $G}.
crossed : {$A => $B} :- pages : {$Page}, $Page : {*Guests => $A, *Hosts => $B}.
out : {{A => $A, B => $B, C => $C}} :- pages : {$Page}, $Page : {*{Guests => $A, Hosts => $B, ?Crwod => $C}}.
"""


@pytest.fixture
def site():
    server = Site({})
    yield server
    server.stop()


def serve_api(site, last):
    """`last` is the body of the third reply."""

    def answer(handler):
        after = json.loads(handler.body)["after"]
        body = json.dumps({"items": [after, 7], "next": after + 1}) if after < 2 else last
        handler.reply(body, content_type="application/json")

    site.routes["/api"] = answer
    return {"params": {"Api": f"{site.url}/api"}, "delay": 0}


@pytest.mark.parametrize("engine", ["seminaive", "pydatalog"])
def test_a_recursion_pages_by_post_and_sends_each_once(site, engine):
    query = htmlql.compile(PAGING, engine=engine, **serve_api(site, '{"items": [2], "next": null}'))
    explanation = query.explain(answer="2")
    assert (explanation.result.to_python(), explanation.result.diagnostics) == ([0, 7, 1, 7, 2], [])
    assert len(explanation.proof.derivations) == 4
    assert [json.loads(seen.body)["after"] for seen in site.seen if seen.method == "POST"] == [0, 1, 2]


def test_a_script_replays_posts(site, tmp_path, capsys):
    script = htmlql.compile(PAGING, **serve_api(site, '{"items": [2]}')).standalone()
    (tmp_path / "script.py").write_text(script, "utf-8")
    site.routes.clear()
    runpy.run_path(str(tmp_path / "script.py"), run_name="__main__")
    assert capsys.readouterr().out == "{0, 7, 1, 7, 2}\n"


def test_an_empty_reply_breaks_a_chain_of_posts(site):
    with pytest.raises(htmlql.IncompleteError, match="chain-broken"):
        htmlql.query(PAGING, strict=True, **serve_api(site, ""))


def test_doubts_are_the_same_however_it_is_run(site, tmp_path):
    rows = "".join(f"<tr><td>{guests}<td>1<td>{guests}wich<td>4<td>900" for guests in ("Ips", "Nor", "Ips"))
    for number in range(4):
        site.routes[f"/{number}"] = (
            f"<table><tr><th>Guests<th>Goals<th>Hosts<th>Goals<th>Crowd{rows}</table>"
            f"<p><a href={number + 1}>Next</a>"
        )
    common = {"params": {"Start": f"{site.url}/0"}, "delay": 0, "cache": tmp_path / "repository"}
    ways = [{}, {}, {"jobs": 2}, {"engine": "pydatalog", "parser": "html5lib"}, {"cache": False}]
    cold, *others = [htmlql.query(DOUBTFUL, **(common | way)).diagnostics for way in ways]
    assert {each.code: each.occurrences for each in cold} == {
        "rows-multiplied": 36, "rows-merged": 10, "column-repeated": 4, "field-never-found": 12,
        "chain-broken": 1,
    }  # fmt: skip
    assert others == [cold] * len(others)
