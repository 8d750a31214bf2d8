"""The portal and the directory, each against its own server."""

import runpy
import threading
from contextlib import contextmanager
from pathlib import Path

import pytest

import htmlql

EXAMPLES = Path(__file__).parents[2] / "examples"

pytestmark = pytest.mark.parametrize("engine", ["seminaive", "pydatalog"])


@contextmanager
def serving(example):
    with runpy.run_path(str(EXAMPLES / example / "server.py"))["make_server"]() as server:
        paths = []
        server.RequestHandlerClass.log_request = lambda handler, *_: paths.append(handler.path)
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}", paths
        finally:
            server.shutdown()


def run(example, query, parameter, engine):
    folder = EXAMPLES / example
    sites = sorted(folder.glob("*.toml"))
    assert all(len(site.read_text().splitlines()) < 100 for site in sites)
    with serving(example) as (url, paths):
        result = htmlql.query(
            folder / query, params={parameter: url}, sites=sites, cache=False, engine=engine
        )
    assert result.warnings == []
    return result, sorted(path for path in paths if path != "/robots.txt")


def test_the_portal_compares_three_vendors(engine):
    result, paths = run("portal", "compare.hql", "Portal", engine)
    assert [tuple(row.values()) for row in result] == [
        ("29021", "Acme", 16.08, 38),
        ("29031", "Acme", 4.5, 0),
        ("29021", "Bolt", 15.4, 12),
        ("29031", "Teile", 4.18, 2500),
        ("29021", "Teile", 15.95, 0),
    ]
    assert [path for path in paths if "sheet" in path or "item" in path] == ["/bolt/item?sku=29021"]


def test_the_portal_finds_the_cheapest_vendor_with_stock(engine):
    result, _ = run("portal", "cheapest.hql", "Portal", engine)
    assert {row["Part"]: (row["Vendor"], row["Total"]) for row in result} == {
        "29021": ("Acme", 321.6),
        "29031": ("Teile", 41.8),
        "29044": ("Acme", 350),
    }


def test_the_directory_is_browsed(engine):
    result, paths = run("directory", "addresses.hql", "Start", engine)
    assert [(row["Name"], row["Address"], row["Phone"]) for row in result] == [
        ("Imaginary Loaves", "1 Placeholder Lane", "555-0101"),
        ("Make-Believe Bicycles", "22 Sample Street", "555-0102"),
        ("Fictional Flowers", "40 Sample Street", "555-0104"),
        ("Hypothetical Buns", "5 Mock Mews", "555-0105"),
        ("Pretend Pastries", "3 Dummy Quay", None),
        ("Notional Clocks", "61 Dummy Quay", None),
    ]
    assert len(paths) == 10


def test_the_directory_is_searched(engine):
    result, paths = run("directory", "bakeries.hql", "Start", engine)
    assert result.to_python() == {
        "Imaginary Loaves": "1 Placeholder Lane",
        "Hypothetical Buns": "5 Mock Mews",
    }
    assert paths == [
        "/",
        "/business?id=0",
        "/business?id=4",
        "/list?trade=Bakery",
        "/list?trade=Bakery&from=2",
    ]
