"""Whole crawls by the command, against servers that fail and users who kill it.

HTMLQL_CRAWLS sets how many seeds are tried.
"""

import json
import os
import random
import signal
import subprocess
import sys
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
from web_server import cut_off, reset, stall

import htmlql
from htmlql.web.repository import upkeep
from htmlql.web.repository.database import database_in

SEEDS = range(int(os.environ.get("HTMLQL_CRAWLS", 1)))
MANUAL = Path("/usr/share/doc/postgresql-doc-15/html")
PAGES = 60
CRAWL = """
r : {$Start}.
r : {$To} :- r : {$From}, $From : {*<$To>}.
out : {$Title} :- r : {$Page}, $Page : {Title => $Title}, not $Page : {*Sold out}.
"""
CLEAN = sorted(f"Page {number}" for number in range(PAGES) if number % 7)


def page(handler):
    number = int(handler.path[1:])
    links = "".join(f"<p><a href=/{(number * 4 + step) % PAGES}>more</a>" for step in range(1, 5))
    handler.reply(f"<title>Page {number}</title>{links}<p>{'In stock' if number % 7 else 'Sold out'}")


def crawl(site, *options):
    words = ["run", "-e", CRAWL, "--set", f"Start={site.url}/0", "--format", "json", *map(str, options)]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    return subprocess.Popen([sys.executable, "-m", "htmlql", *words], text=True, **pipes)


def flaky(seed):
    """One request in five fails, each way in turn."""
    chance, faults = random.Random(seed), [reset, 503, 429, stall, cut_off]

    def route(handler):
        if chance.random() >= 0.2:
            return handler.reply(status=404) if handler.path == "/robots.txt" else page(handler)
        faults.append(fault := faults.pop(0))
        return fault(handler) if callable(fault) else handler.reply(status=fault)

    return {"*": route}


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("retries", [0, 4])
def test_a_flaky_server_gives_the_clean_answer_or_an_incomplete_run(serve, seed, retries):
    process = crawl(serve(flaky(seed)), "--no-cache", "--timeout", 0.5, "--retries", retries)
    out, err = process.communicate()
    answer = sorted(json.loads(out))
    if process.returncode == 0:
        assert answer == CLEAN and retries
    else:
        assert process.returncode == 3 and "incomplete" in err and set(answer) <= set(CLEAN)


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("how", [signal.SIGKILL, signal.SIGINT])
def test_a_stopped_crawl_resumes(serve, tmp_path, seed, how):
    chance = random.Random(seed)
    due = threading.Event()

    def route(handler):
        if len(site.paths) >= moment:
            due.set()
            # Ctrl-C must not wait for a server. A kill should land in the middle of the work.
            if how == signal.SIGINT:
                return stall(handler)
        return page(handler)

    def stored():
        database = database_in(str(tmp_path), 10**9)
        upkeep.contents(database)
        return {reply.url.removeprefix(site.url) for reply in upkeep.listing(database)}

    site = serve({"/robots.txt": 404, "*": route})
    kept = set()
    for _ in range(2):
        moment = chance.randrange(3, 25)
        process = crawl(site, "--cache", tmp_path, "--delay", 0.003)
        assert due.wait(60)
        process.send_signal(how)
        _, err = process.communicate(timeout=15)
        assert process.returncode in (-signal.SIGKILL, 130) and "Traceback" not in err
        assert not kept & set(site.paths)
        assert kept <= (kept := stored()) != set()
        moment = float("inf")
        site.seen.clear()
        due.clear()
    out, err = crawl(site, "--cache", tmp_path).communicate()
    assert sorted(json.loads(out)) == CLEAN and not kept & set(site.paths)


@pytest.mark.parametrize("engine", ["pydatalog", "seminaive"])
def test_an_incomplete_run_raises_with_what_it_has(serve, engine):
    site = serve({"/robots.txt": 404, "/3": 500, "*": page})
    options = {"params": {"Start": f"{site.url}/0"}, "engine": engine, "cache": False, "retries": 0}
    with pytest.raises(htmlql.IncompleteError, match="/3: HTTP 500") as caught:
        htmlql.query(CRAWL, **options)
    assert "Page 1" in caught.value.result.value and "Page 3" not in caught.value.result.value
    assert len(site.paths) == len(set(site.paths))


@pytest.mark.skipif(not MANUAL.is_dir(), reason="Debian's postgresql-doc-15 is not installed")
def test_a_crawl_reaches_the_whole_postgresql_manual():
    class Quiet(SimpleHTTPRequestHandler):
        def log_message(self, *arguments):
            pass

    query = """r : {$Start}. r : {page($To)} :- r : {$From}, $From : {css("a") => {@href => $To}}.
        out : {path($Page)} :- r : {$Page}, $Page : {css("title") => $}."""
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Quiet, directory=MANUAL)) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        start = f"http://127.0.0.1:{server.server_port}/index.html"
        reached = htmlql.query(query, params={"Start": start}, cache=False, jobs=1, connections=4).value
        server.shutdown()
    assert set(reached) == {f"/{path.name}" for path in MANUAL.glob("*.html")}
