"""The server without a browser: who may call it, what it reads and writes, and stopping a run."""

import os
import signal
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from web_server import stall

from htmlql.facts.errors import SourceError
from htmlql.ui.workbench.kept_work import keep_work, kept_work, path_for
from htmlql.ui.workbench.launch import Launch
from htmlql.ui.workbench.passwords import masked
from workbench.workbench_server import ENDLESS_JOIN, ENDLESS_REGEX, ROWS, STOCK, Server, htmlql

PAGES = ["pages/stock.html"]


def until(condition):
    for _ in range(1200):
        if found := condition():
            return found
        time.sleep(0.05)
    pytest.fail("it never happened")


def test_only_its_own_page_may_call(server):
    def status(path, **headers):
        method = "POST" if path.startswith("/api") else "GET"
        named = {name.replace("_", "-"): value for name, value in headers.items()}
        return server.request(method, path, json={}, headers=named).status_code

    token = server.token
    assert server.url.startswith("http://127.0.0.1:") and len(token) >= 32
    assert status(f"/?token={token}") == status("/api/start", X_Token=token, Origin=server.origin) == 200
    assert status("/api/start", X_Token=token, Host=f"localhost:{server.port}") == 200
    refused = [
        status("/"),
        status("/?token=wröng"),
        status("/api/start"),
        status(f"/api/start?token={token}"),
        status("/api/start", X_Token=token[:-1]),
        status("/api/start", X_Token=token, Origin="null"),
        status("/api/start", X_Token=token, Origin="http://127.0.0.1:1"),
        status("/api/start", X_Token=token, Host=f"rebound.test:{server.port}"),
        status("/static/main.js", Host="rebound.test"),
    ]
    assert set(refused) == {403}
    assert status("/static/..%2fserver.py") == status("/api/nothing", X_Token=token) == 404
    assert status("/api/run", X_Token=token) == status("/api/save", X_Token=token) == 400


def test_it_reads_only_what_is_in_scope(server, site):
    diary = server.folder / "private/diary.html"
    (server.folder / "pages/link.html").symlink_to(diary)
    (server.folder / "pages/inner").mkdir()
    titles = "out : {$T} :- $U : {Title => $T}."
    names = [
        "private/diary.html",
        str(diary),
        diary.as_uri(),
        "pages/../private/diary.html",
        "pages/link.html",
    ]
    for name in names:
        refusals = [
            server.refusal("open_page", address=name, sources=PAGES),
            server.refusal("list_pages", sources=[name]),
            server.refusal(
                "run", job="a", project={"text": titles.replace("$U", f'"{name}"'), "sources": []}
            ),
            server.refusal("run", job="a", project={"text": titles, "sources": [], "params": {"U": name}}),
            server.refusal("check", project={"text": titles, "sources": [], "wrappers": [name]}),
            server.refusal("learn", job="a", lessons=[{"address": name}], sources=PAGES, rows=False),
        ]
        assert all("out of scope" in each for each in refusals), (name, refusals)
    for source in (
        "private/*.html",
        "pages/*/../../private/*",
        "pages/l*.html",
        "pages",
        "private/diary.htm",
    ):
        assert "out of scope" in server.refusal("list_pages", sources=[source]), source
    (server.folder / "pages/link.html").unlink()
    assert server.cells('out : {$T} :- $U = concat("priv", "ate/diary.html"), $U : {Title => $T}.') == []

    other = site({"/": "<title>Other</title>"})
    assert "out of scope" in server.refusal("open_page", address=other.url, sources=PAGES)
    assert other.seen == []
    refusal = server.refusal("open_page", address=PAGES[0], sources=PAGES, linked_from=other.url)
    assert "cannot lead to a local file" in refusal


def test_an_address_without_its_scheme_is_told_how_to_write_it(server):
    assert "write https://shop.example/teas" in server.refusal("list_pages", sources=["shop.example/teas"])
    assert "write http://localhost:8000" in server.refusal("list_pages", sources=["localhost:8000"])
    assert "for a site" not in server.refusal("list_pages", sources=["missing.html"])


def test_all_the_rows_that_a_lesson_gives_are_shown(server):
    folder = server.folder / "pages/many"
    folder.mkdir()
    for page in range(8):
        rows = "".join(f"<tr><td>part {page}-{row}<td>{row}" for row in range(100))
        (folder / f"{page}.html").write_text(f"<table><tr><th>Name<th>Size{rows}</table>")
    lesson = {"address": "pages/many/0.html", "records": [[["Name", "part 0-1"]]], "edits": []}
    learned = server.call("learn", job="a", lessons=[lesson], sources=["pages/many"], rows=True)
    assert len(learned["table"]["cells"]) == learned["records"] == 800


def test_kept_work_of_this_version_opens_and_other_files_are_left_alone(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path))
    keep_work(Launch(), "", {})
    stored = (Path(__file__).parents[1] / "stored/workbench-v1.json").read_text()
    path_for(Launch(), "").write_text(stored)
    assert kept_work(Launch(), "")["projects"][0]["text"] == "# typed"
    assert kept_work(Launch(["other.html"]), "") is None
    for text in (stored.replace('"version": 1', '"version": 2'), stored[:20]):
        path_for(Launch(), "").write_text(text)
        with pytest.raises(SourceError, match="damaged, or from a newer"):
            kept_work(Launch(), "")


def test_saving(server):
    def save(name, text="new", **more):
        return server.post("save", kind="query", name=name, text=text, **more)

    assert save("mine", "old").json() == {"name": "mine.hql", "saved": True}
    assert save("mine.hql").json()["saved"] is False
    assert (server.folder / "mine.hql").read_text() == "old"
    assert save("mine.hql", replace=True).json()["saved"] is True
    assert (server.folder / "mine.hql").read_text() == "new"

    (server.folder / "linked.hql").symlink_to(server.folder / "private/diary.html")
    before = sorted(server.folder.rglob("*"))
    for name in ("../up", "pages/in", str(server.folder / "whole"), ".hidden", "", "a\0b", "linked.hql"):
        assert save(name, replace=True).status_code == 400, name
    assert sorted(server.folder.rglob("*")) == before
    assert "Dear diary" in (server.folder / "private/diary.html").read_text()


@pytest.mark.parametrize("kind", ["join", "regex", "fetch"])
def test_a_cancel_stops_a_busy_run_and_keeps_the_worker(server, site, kind):
    stalled = site({"/": stall})
    texts = {"join": ENDLESS_JOIN, "regex": ENDLESS_REGEX, "fetch": f'out : {{$X}} :- "{stalled.url}" : $X.'}
    page = server.call("open_page", address=PAGES[0], sources=PAGES)["key"]
    with ThreadPoolExecutor() as pool:
        running = pool.submit(server.post, "run", job=kind, project={"text": texts[kind], "sources": []})
        until(lambda: "done" in server.call("progress", job=kind))
        # Long enough to be past compiling.
        time.sleep(0.5)
        assert not running.done()
        server.call("cancel", job=kind)
        assert running.result().json()["cancelled"]
    assert server.call("facts", page=page)["lines"]
    assert len(server.cells(ROWS, PAGES)) == 3


def test_progress_counts_pages(server, site):
    slow = site({"/": "<a href=a>a</a>", "/a": "<a href=b>b</a>", "/b": stall})
    text = "pages : {$Start}. pages : {$To} :- pages : {$From}, $From : {*<$To>}."
    project = {"text": text, "sources": [], "params": {"Start": slow.url}}
    with ThreadPoolExecutor() as pool:
        pool.submit(server.post, "run", job="slow", project=project)
        until(lambda: "/b" in slow.paths)
        progress = server.call("progress", job="slow")
        server.call("cancel", job="slow")
    assert progress["done"] == 2 <= progress["known"]


def test_every_example_answers(server):
    examples = [each for each in server.call("start")["projects"] if each.get("runsAtOnce")]
    assert len(examples) >= 5
    for example in examples:
        run = server.call("run", job="example", project=example)
        rows = server.call("rows", run=run["key"], name=run["name"])
        assert rows["count"] >= 3 and not run["problems"], example["title"]
        proof = server.call(
            "prove", job="p", run=run["key"], name=run["name"], sort=None, row=1, cell=rows["cells"][1][0]
        )
        page = server.call("open_page", address=proof["place"]["address"], sources=example["sources"])
        kind, _, _ = page["tree"][node := proof["place"]["node"]]
        assert page["tree"][node + (kind == "link")][2] == rows["cells"][1][0], example["title"]


def test_a_query_file_piped_pages_and_a_lost_worker(tmp_path):
    (tmp_path / "queries").mkdir()
    (tmp_path / "queries/rows.hql").write_text(ROWS)
    server = Server(tmp_path, "queries/rows.hql", "-", stdin=STOCK + "\x1b]0;title\x07")
    try:
        project = server.call("start")["projects"][0]
        (page,) = server.call("list_pages", sources=project["sources"])["pages"]
        assert server.call("open_page", address=page["address"], sources=project["sources"])["preview"]
        children = Path(f"/proc/{server.process.pid}/task/{server.process.pid}/children")
        for child in children.read_text().split() if children.exists() else ():
            if "spawn_main" in Path(f"/proc/{child}/cmdline").read_text():
                os.kill(int(child), signal.SIGKILL)
        until(lambda: server.post("start").ok)
        assert server.cells(project["text"], project["sources"])[0] == ["Mug", "6"]
        server.call("save", kind="query", name="rows.hql", text="new", replace=True, beside_query=True)
        assert (tmp_path / "queries/rows.hql").read_text() == "new"
    finally:
        assert "\x1b" not in server.stop()


def test_mistakes_on_the_command_line(server):
    missing = htmlql(server.folder, "serve", "nowhere.html")
    assert (missing.returncode, missing.stdout) == (1, "") and "no such file" in missing.stderr
    taken = htmlql(server.folder, "serve", "--port", str(server.port))
    assert taken.returncode == 1 and f"cannot listen on port {server.port}" in taken.stderr


def test_a_password_is_masked_and_a_count_of_passengers_is_not():
    assert masked(["2 seats for sesame"], {"Passengers": "2", "Passcode": "sesame"}) == ["2 seats for •••"]
