"""A query called on one page that the caller holds skips the web. It must say all that a whole run says."""

import os
import pickle
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from itertools import product

import httpx
import pytest
from random_programs import random_case

import htmlql
from htmlql.driver.lone_match import LoneMatch
from htmlql.driver.run import Run

QUERIES = [
    'out : {{T => $T, K => $K}} :- $U : {?css("h1") => $T, ?css("meta") => {@content => $K}}.',
    "out : {{Page => $U, Price => $P, Size => $S}} :- $U : {*Price => $P, ?*Sise => $S}.",
    "out : {{Tea => $T, Price => $P}} :- $U : {*Tea => $T, *Price => $P}.",
    "out : {$P} :- $U : {*Prise => $P}.",
    "out : {number($P) * 2} :- $U : {*Price => $P}.",
    'out : {$L => $A} :- $U : {*$L<$A>}. warning : {"no price"} :- $U : {not *Price => $}.',
    'all : {$P} :- $U : {*Price => $P}. out : count($P) :- all : {$P}. error : {$P} :- all : {$P}, $P = "7".',
    'out : [{Price => $P, Shop => "Tea", Again => $P}] :- $U : {(*Price => $P | css("h1") => $P)}.',
    'out : {{Page => $U, Shop => "Tea", Rows => $R}} :- $U : {?css("table") => $R, not css("h1") => $}.',
    "out : {$D} :- $U : {jsonld() => $D}.",
]
PAGES = [
    "<h1>Tea</h1><meta content=green><p><b>Price:</b> 6<p><b>Size:</b> 2<p><a href=more.html>More</a>",
    "<table><tr><th>Tea<th>Price<th>Price<tr><td>Assam<td>6<td>7<tr><td>Sencha<td>none<td>1 2</table>",
    '<script type="application/ld+json">{"a": </script><p><b>Price:</b> 7',
    b"<html><body><p><b>Price:</b> 6<p><a hre",
    b"%PDF-1.7",
    '<meta http-equiv=refresh content="0; url=#top"><p><b>Price:</b> 6',
    "",
    {"Tea": "Assam", "Price": 6},
]


def all_said(query, source, **options):
    try:
        result = query.run(source, partial=True, **options)
    except htmlql.HtmlqlError as error:
        return repr(error)
    return [str(result[name]) for name in result.names], result.diagnostics, str(result.summary)


@pytest.mark.parametrize(
    ("text", "options"),
    [*product(QUERIES, [{}, {"strict": True, "max_facts": 3}]), (QUERIES[1], {"engine": "pydatalog"})],
)
def test_it_gives_the_rows_and_diagnostics_of_a_whole_run(text, options, monkeypatch):
    query = htmlql.compile(text, **options)
    pages = [htmlql.Page(page, url) for page in PAGES for url in (None, "http://LOCALHOST/a/../tea#b")]
    # A list of sources takes the whole run.
    expected = [all_said(query, [page]) for page in pages]
    assert [all_said(query, page) for page in pages] == expected
    monkeypatch.delattr(Run, "evaluate")
    assert all_said(query, pages[0]) == expected[0]


def test_so_it_does_for_random_programs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    were_lone, finishes = [], LoneMatch.finishes
    monkeypatch.setattr(
        LoneMatch, "finishes", lambda *each: were_lone.append(finishes(*each)) or were_lone[-1]
    )
    for seed in range(int(os.environ.get("HTMLQL_SEEDS", 60))):
        pages, text = random_case(seed, everything=seed % 2)
        with suppress(htmlql.QueryError):
            query = htmlql.compile(text, engine="seminaive")
            for page in map(htmlql.Page, pages.values(), pages):
                assert all_said(query, page) == all_said(query, [page]), f"seed {seed}\n{text}"
    assert set(were_lone) == {True, False}


def test_options_and_rules_that_need_the_web_still_get_it(tmp_path):
    (tmp_path / "more.html").write_text("<p><b>Size:</b> 9")
    page, links = htmlql.Page(PAGES[0]), "out : {$A} :- $U : {*More<$A>}."
    assert htmlql.compile(links, base="http://localhost/").run(page).rows() == ["http://localhost/more.html"]
    steps = []
    htmlql.compile(links, progress=lambda *step: steps.append(step)).run(page)
    assert steps[-1] == (1, 1)
    saved = htmlql.Page(PAGES[0], (tmp_path / "tea.html").as_uri())
    assert htmlql.compile("out : {$S} :- $U : {*More<$A>}, $A : {*Size => $S}.").run(saved).rows() == ["9"]
    moved = htmlql.Page('<meta http-equiv=refresh content="0; url=more.html">', saved.url)
    assert htmlql.compile("out : {$S} :- $U : {*Size => $S}.").run(moved).rows() == ["9"]


def test_a_response_with_an_error_status_gets_a_warning():
    query = htmlql.compile("out : {$P} :- $U : {*Price => $P}.")
    request = httpx.Request("GET", "http://localhost/tea")
    sound, failed = (httpx.Response(status, html=PAGES[0], request=request) for status in (200, 503))
    assert query.run(sound).warnings == []
    assert query.run(failed).warnings == [f"the response is a server's error page (HTTP 503): {request.url}"]


def test_threads_share_a_query_and_a_used_one_pickles():
    query = htmlql.compile(QUERIES[0])
    pages = [htmlql.Page(f"<h1>{number}</h1>" + "<meta content=a>" * (number % 2)) for number in range(300)]
    expected = [[{"T": str(number), "K": "a" if number % 2 else None}] for number in range(300)]
    with ThreadPoolExecutor(4) as threads:
        assert [result.rows() for result in threads.map(query.run, pages)] == expected
    assert pickle.loads(pickle.dumps(query)).run(pages[1]).rows() == expected[1]


def test_a_hint_that_nobody_asks_for_is_not_worked_out(monkeypatch):
    asked = []
    monkeypatch.setattr("htmlql.explain.empty_answer.empty_answer_hint", asked.append)
    result = htmlql.compile("out : {$P} :- $U : {*Prise => $P}.").run(htmlql.Page(PAGES[0]))
    assert (result.rows(), len(asked)) == ([], 0)
    assert (result.warnings, result.problems, len(asked)) == ([], [], 1)
