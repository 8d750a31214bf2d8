"""A compiled query inside another program: its responses, its threads and its pools."""

import json
import multiprocessing
import pickle
import subprocess
import sys
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import htmlql
from htmlql.driver import pool
from htmlql.engines import codegen

PRICE = "out : {{Price => $P, More => $L}} :- $U : {*Price => $P, *More<$L>}."
HTML = '<p><b>Price:</b> 6 €<p><a href="more">More</a>'
ROWS = [{"Price": "6 €", "More": "https://shop.test/a/more"}]
URL = "https://shop.test/a/b"


def test_responses_of_httpx_and_scrapy():
    httpx, scrapy = pytest.importorskip("httpx"), pytest.importorskip("scrapy.http")
    body, headers = HTML.encode("iso-8859-15"), {"Content-Type": "text/html; charset=iso-8859-15"}
    responses = [
        httpx.Response(200, content=body, headers=headers, request=httpx.Request("GET", URL)),
        htmlql.Page(httpx.Response(200, content=body, headers=headers), URL),
        scrapy.Response(URL, body=body, headers=headers),
        scrapy.HtmlResponse(URL, body=body, encoding="iso-8859-15"),
    ]
    assert [htmlql.query(PRICE, response).rows() for response in responses] == [ROWS] * 4


def test_a_query_pickles_with_its_parameters_and_wrappers(tmp_path):
    wrapper = tmp_path / "wrapper.hql"
    wrapper.write_text("recognised : {$U} :- $U : {*Price}. warning : {odd}.")
    with htmlql.Session(wrappers=wrapper, functions={"shout": str.upper}) as session:
        query = session.compile("out : {shout($Unit + $P)} :- $U : {*Price => $P}.", params={"Unit": "net"})
        before = query.run(htmlql.Page(HTML))
        wrapper.unlink()
        after = pickle.loads(pickle.dumps(query)).run(htmlql.Page(HTML))
    assert (after.rows(), after.warnings) == (["NET 6 €"], before.warnings) and after.warnings


def test_later_calls_generate_no_code_and_share_nothing_else(monkeypatch):
    query = htmlql.compile("out : {$A => number($B)} :- $U : {*A => $A}, $V : {*B => $B}, lower($A) = $B.")

    def ask(number):
        pages = [htmlql.Page(f"<b>A:</b> {number}"), htmlql.Page(f"<b>B:</b> {number}")]
        return query.run(pages).to_python()

    with ThreadPoolExecutor(3) as threads:
        assert list(threads.map(ask, range(60))) == [{str(number): number} for number in range(60)]
    monkeypatch.setattr(codegen, "exec", None, raising=False)
    monkeypatch.delattr("htmlql.engines.logic.PrivateLogic.load")
    assert ask(99) == {"99": 99}
    with pytest.raises(TypeError, match="not callable"):
        htmlql.query(query.text, htmlql.Page("<b>A:</b> 1"), engine="seminaive")


def count_rows(query, folder, **options):
    pool.Pool._new_executor = None
    return len(query.run(folder, **options))


def test_a_pool_s_process_reads_its_pages_by_itself(tmp_path):
    for number in range(300):
        (tmp_path / f"{number}.html").write_text(f"<p><b>N:</b> {number}<!-- {'x' * 4000} -->")
    query = htmlql.compile("out : {$N} :- $U : {*N => $N}.", jobs=2)
    with multiprocessing.get_context("fork").Pool(1) as processes:
        assert processes.apply(count_rows, (query, tmp_path)) == 300


def test_one_page_however_large_starts_no_workers(monkeypatch):
    monkeypatch.delattr(pool.Pool, "_new_executor")
    assert htmlql.query(PRICE, htmlql.Page(HTML + f"<!-- {'x' * 2_000_000} -->", URL), jobs=2).rows() == ROWS


def test_the_manual_s_spider(tmp_path):
    pytest.importorskip("scrapy")
    examples = Path(__file__).parents[2] / "examples"
    command = [sys.executable, "-m", "scrapy", "runspider", examples / "spider.py", "-o", "teas.jsonl"]
    subprocess.run([*command, "-s", "TELNETCONSOLE_ENABLED=0"], cwd=tmp_path, check=True, capture_output=True)
    found = [tuple(json.loads(line).values()) for line in (tmp_path / "teas.jsonl").read_text().splitlines()]
    teas = [(tea["Origin"], tea["Price"]) for tea in htmlql.query(examples / "teas.hql")]
    assert Counter(found) == Counter(teas) and teas
