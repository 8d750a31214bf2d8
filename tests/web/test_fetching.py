import gzip
import random
import threading
import time
from contextlib import suppress

import pytest
import requests
from web_server import bodies, cut_off, follow, new_web, redirect, reply, reset, stall

from htmlql.facts.errors import SourceError, UsageError
from htmlql.facts.limits import Limits


def test_a_page_is_requested_once_however_it_is_reached(serve):
    site = serve({"/a": redirect("/c"), "/b": redirect("c#part", 301), "/c": "C"})
    urls = [site.url + path for path in ("/a", "/b", "/c")]
    with new_web().visit([], [site.url], ".") as visit:
        assert set(visit.status(urls).values()) == {200}
        assert bodies(visit, urls) == bodies(visit, urls) == dict.fromkeys(urls, "C")
        assert next(visit.fetch(urls[:1])).content.url == urls[2]
    assert sorted(request.path for request in site.seen) == ["/a", "/b", "/c", "/robots.txt"]
    assert str(visit.summary) == "pages: 3 fetched, 0 cached, 0 skipped, 0 failed"


def test_requests_overlap_up_to_the_limit_on_kept_alive_connections(serve):
    together = threading.Barrier(3)

    def meet(handler):
        together.wait(10)
        handler.reply("ok")

    site = serve({"/robots.txt": 404, "*": meet})
    found, _ = follow(site, *(f"/{number}" for number in range(3)), connections=3)
    assert found == ["ok"] * 3
    site = serve({"*": "ok"})
    follow(site, *(f"/{number}" for number in range(40)), connections=3)
    assert len({request.port for request in site.seen}) <= 3


def test_only_a_missing_page_is_a_definite_answer(serve):
    site = serve({f"/{status}": status for status in (403, 404, 410, 429, 500)})
    _, summary = follow(site, *site.routes)
    assert (summary.skipped, summary.failed) == (2, 3)
    assert summary.problems[0] == f"{site.url}/403: HTTP 403 Forbidden"


def test_a_status_is_an_answer_unless_it_says_not_now(serve):
    site = serve(
        {"/403": 403, "/404": 404, "/503": 503, "/302": redirect("http://other.test/"), "/no": reset}
    )
    with new_web().visit([], [site.url], ".") as visit:
        found = visit.status([site.url + path for path in site.routes])
    assert [found[site.url + path] for path in site.routes] == [403, 404, 503, 302, None]
    assert sorted(visit.summary.failures) == [f"{site.url}/503", f"{site.url}/no"]


def test_a_source_that_cannot_be_had_is_never_an_empty_answer(serve):
    site = serve({"/robots.txt": "User-agent: *\nDisallow: /barred", "/away": redirect("http://www.x.test/")})
    site.routes["/a.pdf"] = reply("%PDF-", content_type="application/pdf")
    with pytest.raises(SourceError, match="404"), new_web().visit([f"{site.url}/gone"], [], ".") as visit:
        bodies(visit, visit.sources)
    for url, words in [
        (f"{site.url}/barred", "--ignore-robots"),
        (f"{site.url}/away", "--allow www.x.test"),
        (f"{site.url}/a.pdf", "not readable"),
        ("http://unknown.test/", "name was not found"),
    ]:
        with new_web().visit([url], [], ".") as visit:
            bodies(visit, visit.sources)
        assert words in visit.summary.problems[0]


def test_every_kind_of_passing_fault_is_retried(serve):
    def cut_chunks(handler):
        handler.reply("5\r\nhello\r\n9\r\nwor", content_length=None, transfer_encoding="chunked")
        handler.close_connection = True

    faults = [reset, cut_off, cut_chunks, 503, 429, reply("junk", content_encoding="gzip")]
    paths = [f"/{number}" for number in range(len(faults))]

    def routes():
        return {path: [fault, "whole"] for path, fault in zip(paths, faults, strict=True)}

    assert follow(serve(routes()), *paths, retries=1)[0] == ["whole"] * len(faults)
    found, summary = follow(serve(routes()), *paths)
    assert found == [None] * len(faults) and summary.failed == len(faults)


def test_a_stall_is_retried(serve):
    # On a busy machine, an honest reply may need several tries too.
    assert follow(serve({"/a": [stall, "whole"]}), "/a", retries=8, timeout=0.5, robots=False)[0] == ["whole"]


@pytest.mark.parametrize(
    ("routes", "settings", "least"),
    [
        ({"/0": [reply("", 429, retry_after=1), "ok"]}, {"retries": 1}, 1),
        ({"/robots.txt": "User-agent: htmlql\nCrawl-delay: 0.2"}, {"delay": 0}, 0.6),
        ({}, {"delay": 0.2}, 0.6),
    ],
)
def test_waits_are_obeyed(serve, routes, settings, least):
    started = time.monotonic()
    assert follow(serve({"*": "ok"} | routes), "/0", "/1", "/2", **settings)[0] == ["ok"] * 3
    assert time.monotonic() - started >= least


def test_other_hosts_than_loopback_are_throttled_by_default(serve, names):
    names["shop.test"] = "127.0.0.1"
    site = serve({"*": "ok"})
    site.url = f"http://shop.test:{site.server_port}"
    started = time.monotonic()
    assert follow(site, "/0", "/1")[0] == ["ok"] * 2
    assert time.monotonic() - started >= 0.5


def test_a_wait_of_hours_is_a_failure(serve):
    site = serve({"/a": reply("", 503, retry_after=86400)})
    assert follow(site, "/a", retries=3)[1].failed == 1 and site.paths == ["/a"]


@pytest.mark.parametrize("fault", [reset, 429, 500, 502, 503, 504])
def test_a_host_that_has_died_is_given_up(serve, fault):
    site = serve({"/robots.txt": 404, "*": fault})
    _, summary = follow(site, *(f"/{number}" for number in range(200)))
    assert summary.failed == 200 and len(site.paths) < 40 and len(summary.problems) < 5


@pytest.mark.parametrize("start", [b"HTTP/1.1 200 OK\r\nX-Slow: ", b"HTTP/1.1 200 OK\r\n\r\n"])
@pytest.mark.parametrize("http", [None, requests.Session()])
def test_a_trickle_cannot_hold_a_run(serve, start, http):
    def trickle(handler):
        handler.wfile.write(start)
        while not handler.server.closing.wait(0.02):
            handler.wfile.write(b"x")

    _, summary = follow(serve({"/a": trickle}), "/a", timeout=0.3, robots=False, http=http)
    assert "timed out after 0.3 s" in summary.problems[0]


def test_the_size_limit_holds_after_decompression(serve):
    packed = {
        size: reply(gzip.compress(b"x" * size), content_encoding="gzip") for size in (50_000, 5_000_000)
    }
    site = serve({"/fits": packed[50_000], "/bomb": packed[5_000_000], "/long": "x" * 50_001})
    found, summary = follow(site, "/fits", "/bomb", "/long", limits=Limits(max_bytes=50_000))
    assert found == ["x" * 50_000, None, None]
    assert all("--max-bytes" in problem for problem in summary.problems) and summary.failed == 2


def test_a_body_that_cannot_be_used_is_not_downloaded(serve):
    def endless(handler):
        handler.reply("", content_type="image/png", content_length=10**6)
        stall(handler)

    site = serve({"/endless": endless, "/logo": reply("PNG", content_type="image/png")})
    _, summary = follow(site, "/endless", "/logo")
    assert (summary.skipped, summary.failed) == (2, 0)
    with new_web().visit([f"{site.url}/logo"], [], ".", copying=True) as visit:
        assert list(bodies(visit, visit.sources).values()) == ["PNG"]


def test_the_page_limit_takes_the_first_pages_and_spares_none_for_barred_ones(serve):
    site = serve({"/robots.txt": "User-agent: *\nDisallow: /x", "*": "ok"})
    found, summary = follow(site, "/x1", "/1", "/x2", "/2", "/3", "/4", "/x3", limits=Limits(max_pages=3))
    assert found == [None, "ok", None, "ok", "ok", None, None]
    assert summary.problems == [f"{site.url}/4: not fetched, since the run has reached --max-pages 3"]


@pytest.mark.parametrize(
    ("robots", "fates"),
    [
        ("\ufeffUser-agent: *\r\nDisallow: /a", (1, 1, 0)),
        ("User-agent: *\nDisallow: /\n\nUser-agent: HTMLQL\nDisallow: /*a$", (1, 1, 0)),
        ("User-agent: html\nDisallow: /\nUser-agent: htmlql-old\nDisallow: /", (2, 0, 0)),
        ("User-agent: *\rDisallow: /a\ruser-agent : html # not us\rAllow: /", (1, 1, 0)),
        ("User-agent: other\nUser-agent: htmlql/1.0\nDisallow: /a", (1, 1, 0)),
        (redirect("/rules"), (0, 2, 0)),
        (redirect("/robots.txt"), (2, 0, 0)),
        (403, (2, 0, 0)),
        (503, (0, 0, 2)),
        (reset, (0, 0, 2)),
        ("User-agent: *\nCrawl-delay: 3600", (0, 0, 2)),
    ],
)
def test_robots_txt(serve, robots, fates):
    site = serve({"/robots.txt": robots, "/rules": "User-agent: *\nDisallow: /", "*": "ok"})
    _, summary = follow(site, "/a", "/b")
    assert (summary.fetched, summary.skipped, summary.failed) == fates
    assert follow(site, "/a", robots=False)[0] == ["ok"]


def test_robots_txt_is_followed_to_another_host_without_the_secrets(serve):
    other = serve({"/rules": "User-agent: *\nDisallow: /a"})
    site = serve({"/robots.txt": redirect(f"http://localhost:{other.server_port}/rules"), "*": "ok"})
    assert follow(site, "/a", "/b", headers={"Authorization": "Bearer x"})[0] == [None, "ok"]
    assert [request.headers["Authorization"] for request in other.seen] == [None]
    site.routes["/robots.txt"] = redirect("http://unknown.test/robots.txt")
    assert "robots.txt redirects to http://unknown.test" in follow(site, "/b")[1].problems[0]


def test_redirects_that_loop_set_cookies_or_hold_accents(serve):
    site = serve(
        {
            "/loop": redirect("/loop"),
            "/caf%C3%A9": "Café",
            "/go": redirect("/café".encode().decode("latin-1")),
        }
    )
    site.routes["/gate"] = [redirect("/gate", set_cookie="seen=1"), lambda h: h.reply(h.headers["Cookie"])]
    found, summary = follow(site, "/loop", "/gate", "/go")
    assert found == [None, "seen=1", "Café"]
    assert "never end" in summary.problems[0]


def test_the_user_agent_is_honest(serve):
    site = serve({"/a": "ok"})
    follow(site, "/a")
    follow(site, "/a", http=requests.Session())
    assert all(request.headers["User-Agent"].startswith("htmlql/") for request in site.seen)


def test_the_callers_session_is_used_and_gets_the_cookies(serve):
    site = serve({"/a": reply("ok", set_cookie="b=2")})
    http = requests.Session()
    http.auth, http.headers["User-Agent"] = ("me", "pw"), "mine"
    http.cookies.set("a", "1")
    follow(site, "/a", http=http)
    sent = site.seen[-1].headers
    assert (sent["Authorization"], sent["User-Agent"], sent["Cookie"]) == ("Basic bWU6cHc=", "mine", "a=1")
    assert http.cookies["b"] == "2"


def test_a_proxy_from_the_environment(serve, monkeypatch):
    proxy = serve({"http://shop.test/a": "through", "http://cdn.test/b": "too"})
    monkeypatch.setenv("http_proxy", proxy.url)
    with new_web(delay=0, allow=["*"]).visit(["http://shop.test/a"], [], ".") as visit:
        assert set(bodies(visit, ["http://shop.test/a", "http://cdn.test/b"]).values()) == {"through", "too"}


def test_fetching_does_not_run_far_ahead_of_its_reader(serve):
    site = serve({"*": "ok"})
    with new_web().visit([], [site.url], ".") as visit:
        replies = visit.fetch([f"{site.url}/{number}" for number in range(2000)])
        next(replies)
        counts = [-1, 0]
        while counts[-1] != counts[-2]:
            time.sleep(0.2)
            counts.append(len(site.seen))
    assert counts[-1] < 300


def test_a_malformed_reply_is_a_page_or_is_counted(serve, tmp_path):
    chance = random.Random(5)
    names = "Content-Length Content-Type Content-Encoding Transfer-Encoding Location Set-Cookie Retry-After"
    names += " Cache-Control Expires Date Age ETag Vary"
    values = ["", "-1", "2", "9" * 400, "é", "²", "gzip", "chunked", "a=b; expires=0; max-age=x", "max-age=²"]
    values += ["http://[", "//", "\\x", "?\0", "a\r\n b", "Thu, 01 Jan 99999999999 00:00:00 GMT", "=;=", "*"]

    def garbled(handler):
        status = chance.choice(["200", "200", "200 é", "204", "301", "304", "307", "503", "999", "100", "x"])
        lines = [f"{name}: {chance.choice(values)}" for name in chance.sample(names.split(), 3)]
        handler.wfile.write("\r\n".join([f"HTTP/1.1 {status}", *lines, "", "ok"]).encode("latin-1"))
        handler.close_connection = True

    site = serve({"/robots.txt": 404, "*": garbled})
    read = 0
    for start in [*range(0, 150, 15)] * 2:
        paths = [f"/{number}" for number in range(start, start + 15)]
        found, summary = follow(site, *paths, cache=tmp_path, record=tmp_path / "a.warc", connections=1)
        assert found.count(None) == summary.skipped + summary.failed
        read += len(paths) - found.count(None)
        with suppress(SourceError), new_web().visit([tmp_path / "a.warc"], [], ".") as visit:
            assert None not in bodies(visit, visit.sources).values()
    assert read > 30


def test_early_hints_are_not_the_reply(serve):
    def hinted(handler):
        handler.wfile.write(b"HTTP/1.1 103 Early Hints\r\nLink: </a.css>; rel=preload\r\n\r\n")
        handler.reply(handler.path)

    assert follow(serve({"*": hinted}), "/a", "/b", connections=1)[0] == ["/a", "/b"]


@pytest.mark.parametrize("coding", ["dcb", "gzip, DCZ", "compress"])
def test_a_compression_that_cannot_be_unpacked_is_not_read_as_a_page(serve, coding):
    site = serve({"/a": reply("packed", content_encoding=coding), "/b": reply("B", content_encoding="UTF-8")})
    found, summary = follow(site, "/a", "/b")
    assert found == [None, "B"] and "Accept-Encoding" in summary.problems[0]


def test_a_part_of_a_page_is_not_the_page(serve):
    found, summary = follow(serve({"/a": reply("<p>Half", 206, content_range="bytes 0-6/99")}), "/a")
    assert found == [None] and "206" in summary.problems[0]


def test_the_line_that_the_size_limit_cuts_is_no_rule_of_robots_txt(serve):
    start, end = "User-agent: *\nDisallow: /x\n#", "\nDisallow: /"
    rules = start + "-" * (512 * 1024 - len(start) - len(end)) + end + "private\n"
    assert follow(serve({"/robots.txt": rules, "*": "ok"}), "/a", "/x")[0] == ["ok", None]


@pytest.mark.parametrize("name", ["retries", "connections"])
def test_a_count_must_be_whole(name):
    with pytest.raises(UsageError, match=f"--{name} must be a whole number"):
        new_web(**{name: 2.5})
