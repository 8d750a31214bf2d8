"""Rows from the repository are those of a fresh run, and only the pages that changed are read."""

import random
import sqlite3
from contextlib import closing

import pytest
from random_programs import random_case, random_object
from web_server import reply

import htmlql
from htmlql.driver import page_work, stored_rows
from htmlql.facts.model.notation import show
from htmlql.facts.model.objects import Attributed, Line, Link, List, Number, Repeated, Total, line, struck
from htmlql.web.repository.packing import pack, unpack

PRICES = "out : {{Name => $N, Price => $P, At => position($P)}} :- $U : {*Name => $N, *Price => $P}."


@pytest.fixture
def parsed(monkeypatch):
    """The addresses of the documents that were parsed."""
    found, read = [], page_work.read
    monkeypatch.setattr(page_work, "read", lambda page, *rest: found.append(page.url) or read(page, *rest))
    return found


def write_page(folder, number, prices):
    rows = "".join(f"<p><b>Price:</b> {price}" for price in prices)
    (folder / f"{number}.html").write_text(f"<p><b>Name:</b> café {number}{rows}", "utf-8")


@pytest.fixture
def pages(tmp_path):
    (folder := tmp_path / "pages").mkdir()
    for number in range(1, 7):
        write_page(folder, number, range(number))
    return folder


def entries(cache):
    with closing(sqlite3.connect(cache / "repository.sqlite")) as connection:
        return [
            (key.startswith("rows:"), value)
            for key, value in connection.execute("SELECT key, value FROM objects")
        ]


@pytest.mark.parametrize("engine", ["seminaive", "pydatalog"])
def test_only_changed_pages_are_read_though_all_get_new_numbers(pages, tmp_path, parsed, engine):
    options = {"cache": tmp_path / "cache", "engine": engine}
    htmlql.query(PRICES, pages, **options)
    write_page(pages, 0, [7, 8])
    write_page(pages, 3, [9])
    parsed.clear()
    again = htmlql.query(PRICES, pages, **options).rows()
    assert parsed == [(pages / name).as_uri() for name in ("0.html", "3.html")]
    assert again == htmlql.query(PRICES, pages, cache=False).rows()


def test_an_object_is_stored_only_if_it_was_converted_whole_and_then_serves_other_queries(
    pages, tmp_path, parsed
):
    cache = tmp_path / "cache"
    htmlql.query(PRICES, pages, cache=cache)
    htmlql.query('out : {$B} :- $U : {css("b") => $B}.', pages, cache=cache)
    assert [is_rows for is_rows, _ in entries(cache)] == [True] * 12
    htmlql.query("out : {$A} :- $U : {*$A => $}.", pages, cache=cache)
    parsed.clear()
    values = htmlql.query("out : {$V} :- $U : {*$ => $V}.", pages, cache=cache).rows()
    assert not parsed and values == htmlql.query("out : {$V} :- $U : {*$ => $V}.", pages, cache=False).rows()


def test_all_that_rows_depend_on_is_in_their_key(pages, tmp_path, parsed, monkeypatch):
    def is_read(text=PRICES, **options):
        parsed.clear()
        htmlql.query(text, pages / "2.html", cache=tmp_path / "cache", partial=True, **options)
        return bool(parsed)

    assert is_read() and not is_read()
    assert not is_read(PRICES.replace("Price => $P,", "Cost => number($P),"))
    for options in ({"encoding": "cp1252"}, {"parser": "html5lib"}, {"max_nesting": 9}, {"max_facts": 99}):
        assert is_read(**options)
    assert is_read(PRICES.replace("*Price => $P", "*Price => ($P ~ /1/)"))
    monkeypatch.setattr(stored_rows, "_code_digest", lambda: "another release")
    assert is_read()


def test_wrappers_and_warnings_are_as_on_a_fresh_run(tmp_path):
    page, wrapper = tmp_path / "bill.html", tmp_path / "wrapper.hql"
    rows = "".join(f"<tr><td>{a}<td>{b}" for a, b in [("Tea", 1), ("Mug", 2), ("Jug", 4), ("Total", 7)])
    page.write_text(f"<table><tr><th>Item<th>Cost{rows}</table>")
    query = "out : {$C} :- $U : {*Cost => $C}."
    for complaint in ("odd", "odd", "strange"):
        wrapper.write_text(f"recognised : {{$U}} :- $U : {{*Cost}}. warning : {{{complaint}}}.")
        stored, fresh = (
            htmlql.query(query, page, wrappers=wrapper, cache=c) for c in (tmp_path / "c", False)
        )
        assert (stored.rows(), stored.diagnostics) == (fresh.rows(), fresh.diagnostics)
        assert {each.code for each in stored.diagnostics} == {"totals-row", "wrapper-misfit"}


def test_random_programs_answer_alike_from_a_cold_and_a_warm_repository(tmp_path, monkeypatch, parsed):
    monkeypatch.chdir(tmp_path)
    answered = 0
    for seed in range(80):
        values, text = random_case(seed, everything=True)
        sources = [htmlql.Page(show(value), f"{url}.cm") for url, value in values.items()]
        try:
            query = htmlql.compile(text, engine="seminaive")
        except htmlql.QueryError:
            continue
        query.run(sources[::-1], cache="cache")
        parsed.clear()
        warm = query.run(sources, cache="cache").value
        answered += bool(warm) and not parsed
        assert warm == query.run(sources, cache=False).value, f"seed {seed}\n{text}"
    assert answered > 15


def test_nothing_is_kept_of_replies_that_may_not_be_or_of_pages_handed_in(serve, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    site = serve(
        {"/": "<form method=post action=/sent></form>", "/sent": "<title>Sent", "/open": "<title>Open"}
    )
    site.routes["/secret"] = reply("<title>Secret", cache_control="no-store")
    with htmlql.Session() as session:
        sources = [session.submit(site.url, {}), f"{site.url}/secret", f"{site.url}/open"]
        sources.append(htmlql.Page("<title>Mine", "https://shop.test/"))
        assert session.query("out : {$T} :- $U : {Title => $T}.", *sources).rows() == [
            "Sent",
            "Secret",
            "Open",
            "Mine",
        ]
    kept = entries(tmp_path / "htmlql")
    assert kept and all(b"Open" in value for _, value in kept)


def spelled_out(value):
    """With what equality ignores."""
    if isinstance(value, List):
        return [isinstance(value, Line) and spelled_out(value.text), *map(spelled_out, value)]
    if isinstance(value, Attributed):
        return spelled_out(value.attribute), spelled_out(value.value), value.joint
    if isinstance(value, Link):
        return spelled_out(value.label), value.url
    return type(value), repr(value), getattr(value, "standing", None)


def test_packing_keeps_objects_whole():
    marked = [struck("5 4", "4"), Total("9"), Attributed(Repeated("a"), None, None), line(["a"], struck("a"))]
    odd = ['é"\n\t\ud800', "", Number("6.00"), Number("1E+3"), Attributed("a", List(), " ")]
    for value in [*marked, *odd, *(random_object(random.Random(seed), 4) for seed in range(300))]:
        assert spelled_out(unpack(pack(value))) == spelled_out(value)
