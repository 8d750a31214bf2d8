import json
import os
import random
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from email.utils import formatdate
from pathlib import Path

import pytest
import requests
from web_server import bodies, follow, new_web, redirect, reply

from htmlql.facts.errors import SourceError
from htmlql.ui.command.main import main
from htmlql.web.repository.database import FILE_NAME, database_in
from htmlql.web.repository.packing import unpack

STORED = Path(__file__).parents[1] / "stored"
HOUR = {"cache_control": "max-age=3600"}


@pytest.fixture
def cache(tmp_path):
    return tmp_path / "mes données 100% #1?"


@pytest.mark.parametrize(
    ("headers", "settings", "expected"),
    [
        ({}, {}, "new"),
        (HOUR, {}, "old"),
        (HOUR | {"age": 4000}, {}, "new"),
        ({"cache_control": "No-Cache, max-age=3600"}, {}, "new"),
        ({"expires": formatdate(4e9, usegmt=True)}, {}, "old"),
        ({"expires": "0"}, {}, "new"),
        (HOUR | {"vary": "*"}, {}, "new"),
        (HOUR, {"max_age": 0}, "new"),
        ({}, {"max_age": "1h"}, "old"),
        ({"cache_control": "no-store"}, {"max_age": "1h"}, "new"),
        ({}, {"offline": True}, "old"),
    ],
)
def test_freshness(serve, cache, headers, settings, expected):
    site = serve({"/a": [reply("old", **headers), "new"]})
    follow(site, "/a", cache=cache)
    found, summary = follow(site, "/a", cache=cache, **settings)
    assert found == [expected] and summary.cached == (expected == "old")


@pytest.mark.parametrize(
    ("given", "asked"), [("etag", "If-None-Match"), ("last_modified", "If-Modified-Since")]
)
def test_revalidation(serve, cache, given, asked):
    site = serve({"/a": [reply("old", **{given: "v1"}), reply("", 304, **HOUR), "new"]})
    assert [follow(site, "/a", cache=cache)[0] for _ in range(3)] == [["old"]] * 3
    assert [request.headers[asked] for request in site.seen if request.path == "/a"] == [None, "v1"]


def test_a_page_that_changes_twice_in_one_second_is_not_confirmed_by_its_date(serve, cache):
    def page(handler):
        is_asked = "If-Modified-Since" in handler.headers
        handler.send_response_only(304 if is_asked else 200)
        for name, value in (("Date", moment), ("Last-Modified", moment), ("Content-Length", "3")):
            handler.send_header(name, value)
        handler.end_headers()
        handler.wfile.write(b"" if is_asked else versions.pop(0))

    moment, versions = formatdate(1e9, usegmt=True), [b"old", b"new"]
    site = serve({"/a": page})
    assert [follow(site, "/a", cache=cache)[0] for _ in range(2)] == [["old"], ["new"]]


def test_offline_gives_the_same_answers_and_names_what_it_lacks(serve, cache):
    site = serve(
        {"/robots.txt": "User-agent: *\nDisallow: /x", "/a": redirect("/b"), "/b": "B", "/empty": ""}
    )
    site.routes["/logo"] = reply("PNG", content_type="image/png")
    paths = ["/a", "/gone", "/x", "/logo", "/empty"]
    online = follow(site, *paths, cache=cache)
    site.seen.clear()
    found, summary = follow(site, *paths, "/new", cache=cache, offline=True)
    assert found == [*online[0], None] and summary.skips == online[1].skips and site.seen == []
    assert summary.problems == [f"{site.url}/new: it is not in the repository, and the run is --offline"]


@pytest.mark.parametrize(
    "header",
    ["Cache-Control: no-cache", "Cache-Control: max-age=0", "cache-control: no-store", "Pragma: no-cache"],
)
def test_the_users_own_header_asks_afresh(serve, cache, header):
    site = serve({"/a": [reply("old", **HOUR), "new"]})
    headers = dict([header.split(": ")])
    assert [follow(site, "/a", cache=cache, headers=headers)[0] for _ in range(2)] == [["old"], ["new"]]


@pytest.mark.parametrize("way", ["form", "header", "url", "link", "found link", "session", "session auth"])
def test_replies_to_a_login_are_served_to_nobody_else(serve, cache, way):
    def whoami(handler):
        handler.reply(handler.headers["Cookie"] or handler.headers["Authorization"] or "nobody", **HOUR)

    def let_in(handler):
        handler.reply("in", set_cookie=f"id={(handler.body.decode() or handler.path)[-11:]}")

    site = serve(
        {"/": "<form method=post action=/in><input type=password name=p>", "/in": let_in, "/me": whoami}
    )

    def page_of(user):
        http = requests.Session() if way.startswith("session") else None
        if way == "session":
            http.cookies.set("id", user)
        elif http:
            http.auth = lambda request: request.headers.update(Authorization=user) or request
        web = new_web(http, cache=cache, max_age="1h", headers={"Cookie": user} if way == "header" else None)
        if way == "form":
            web.submit(site.url, {"p": user})
        start = {"url": site.url.replace("//", f"//{user}:x@"), "link": f"{site.url}/in?token={user}"}
        with web.visit([start.get(way, site.url)], [], ".") as visit:
            bodies(visit, [start["link"]] if way == "found link" else visit.sources)
            return bodies(visit, [f"{site.url}/me"]).popitem()[1]

    ann, bob = page_of("secret-anne"), page_of("secret-bobo")
    assert len({ann, bob, "nobody"}) == 3
    assert follow(site, "/me", cache=cache, offline=True)[0] == [None]
    assert follow(site, "/me", cache=cache)[0] == ["nobody"]
    assert not any(
        b"secret-anne" in str(row[:-1]).encode() for row in database_in(str(cache), 10**9).rows("replies")
    )
    assert (cache / FILE_NAME).stat().st_mode & 0o077 == 0


def test_a_tracking_cookie_does_not_defeat_the_repository(serve, cache):
    site = serve(
        {"/a": [reply("A", set_cookie=f"t={number}", **HOUR) for number in (1, 2)], "/b": reply("B", **HOUR)}
    )
    for settings in ({}, {}, {"offline": True}):
        web = new_web(cache=cache, **settings)
        assert follow(site, "/a", web=web)[0] + follow(site, "/b", web=web)[0] == ["A", "B"]
    assert site.paths == ["/a", "/b", "/a"]


def test_damage_is_reported_or_harmless_and_clear_mends_it(serve, cache, capsys):
    pages = {f"/{number}": f"page {number} " * 99 for number in range(12)}
    site = serve(pages)
    follow(site, *pages, cache=cache)
    sound = (cache / FILE_NAME).read_bytes()
    chance = random.Random(7)
    used = [place for place, byte in enumerate(sound) if byte]
    flipped = [
        sound[:at] + bytes([sound[at] ^ 1 << chance.randrange(8)]) + sound[at + 1 :]
        for at in chance.sample(used, 80)
    ]
    reported = 0
    for damaged in [*flipped, sound[: len(sound) // 2], b"not a database" * 99]:
        (cache / FILE_NAME).write_bytes(damaged)
        try:
            found, summary = follow(site, *pages, cache=cache, offline=True)
            assert all(got in (page, None) for got, page in zip(found, pages.values(), strict=True))
            assert summary.failed == found.count(None)
        except SourceError as error:
            assert str(cache) in str(error)
            reported += 1
    assert reported > 20
    assert main(["cache", "info", "--cache", str(cache)]) == 1 and "cache clear" in capsys.readouterr().err
    assert main(["cache", "clear", "--cache", str(cache)]) == 0
    assert follow(site, "/1", cache=cache)[0] == [pages["/1"]]


@pytest.mark.parametrize(
    ("pragma", "words"), [("user_version = 2", "format 2"), ("application_id = 5", "not an htmlql")]
)
def test_a_newer_or_foreign_file_is_refused_and_left_alone(serve, cache, pragma, words):
    site = serve({"/a": "A"})
    follow(site, "/a", cache=cache)
    with closing(sqlite3.connect(cache / FILE_NAME)) as connection:
        connection.execute(f"PRAGMA {pragma}")
    before = (cache / FILE_NAME).read_bytes()
    with pytest.raises(SourceError, match=words):
        follow(site, "/a", cache=cache)
    assert main(["cache", "clear", "--cache", str(cache)]) == 1
    assert (cache / FILE_NAME).read_bytes() == before


def test_format_1_opens(tmp_path):
    shutil.copy(STORED / "repository-v1.sqlite", tmp_path / FILE_NAME)
    with new_web(cache=tmp_path, offline=True).visit(["http://shop.test/old"], [], ".") as visit:
        assert list(bodies(visit, visit.sources).values()) == ["<p><b>Price:</b> 6.00"]
    ((_, _, packed),) = database_in(str(tmp_path), 10**9).rows("objects")
    assert "6.00" in str(unpack(packed))


def test_a_folder_that_cannot_be_written_costs_only_a_warning(serve, tmp_path):
    (tmp_path / "file").touch()
    found, summary = follow(serve({"/a": "A"}), "/a", cache=tmp_path / "file/cache")
    assert found == ["A"] and summary.problems == [] and "not being stored" in summary.warnings[0]


def test_a_full_disk_costs_only_a_warning(serve, cache):
    site = serve({"/a": "A", "/b": os.urandom(50_000).hex()})
    web = new_web(cache=cache)
    follow(site, "/a", web=web)
    database_in(str(cache), 2_000_000_000).execute("PRAGMA max_page_count = 1")
    found, summary = follow(site, "/b", web=web)
    web.close()
    assert found == [site.routes["/b"]] and "full" in summary.warnings[0]
    assert follow(site, "/a", cache=cache, offline=True)[0] == ["A"]


def test_the_size_is_bounded_and_the_oldest_go_first(serve, cache):
    site = serve({"*": lambda handler: handler.reply(os.urandom(50_000).hex())})
    follow(
        site, *(f"/{number}" for number in range(60)), cache=cache, max_cache_bytes=1_000_000, connections=1
    )
    assert (cache / FILE_NAME).stat().st_size <= 1_050_000
    oldest, newest = follow(site, "/0", "/59", cache=cache, offline=True)[0]
    assert oldest is None and newest


def test_processes_share_one_file(cache):
    script = (
        "import sys; from htmlql.web.repository.database import database_in\n"
        "database = database_in(sys.argv[1], 10**9); print(flush=True); input()\n"
        "for number in range(200): database.put('objects', f'{sys.argv[2]} {number}', b'', b'x' * 2000)\n"
        "sys.exit(database.trouble)"
    )
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    writers = [subprocess.Popen([sys.executable, "-c", script, cache, name], **pipes) for name in "abcd"]
    for writer in writers:
        writer.stdout.readline()
    for writer in writers:
        os.write(writer.stdin.fileno(), b"\n")
    assert [writer.communicate() and writer.returncode for writer in writers] == [0] * 4
    assert len(list(database_in(str(cache), 10**9).rows("objects"))) == 800


def test_the_cache_command(serve, capsys, tmp_path):
    def output(*words):
        assert main(["cache", *words, "--format", "json"]) == 0
        return json.loads(capsys.readouterr().out or "null")

    assert output("info")["replies"] == 0 and not (tmp_path / "user-cache").exists()
    site = serve({"/a": "four"})
    follow(site, "/a?token=hunter2", cache=True, robots=False)
    assert [(row["url"], row["status"], row["bytes"]) for row in output("list")] == [
        (f"{site.url}/a?token=***", 200, 4)
    ]
    assert output("info")["replies"] == 1
    output("clear")
    assert output("list") == []
