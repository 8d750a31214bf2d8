import random
import threading
from email.message import Message
from http.cookiejar import CookieJar
from types import SimpleNamespace
from urllib.request import Request

import pytest
import requests
from web_server import bodies, follow, new_web, redirect, reply

from htmlql.web.fetching.cookies import Jar

HOUR = {"cache_control": "max-age=3600"}


def whoami(**headers):
    return lambda handler: handler.reply(handler.headers["Cookie"] or "nobody", **headers)


def test_the_jar_sends_what_pythons_own_would():
    chance = random.Random(3)
    hosts = ["shop.test", "www.shop.test", "other.test", "intranet", "127.0.0.1:8000", "[::1]:8000"]
    paths = ["/", "/a", "/a/", "/a/b", "/ab", "/a/b/c", "/caf%C3%A9/x"]
    marks = ["", "Secure", "Max-Age=0", "Max-Age=99", "Domain=shop.test", *(f"Path={path}" for path in paths)]
    sent = 0
    for _ in range(40):
        ours, pythons = Jar(), CookieJar()
        for number in range(30):
            url = f"{chance.choice(['http', 'https'])}://{chance.choice(hosts)}{chance.choice(paths)}"
            request = Request(url)
            pythons.add_cookie_header(request)
            expected = request.get_header("Cookie", "")
            assert sorted(ours.header_for(url).split("; ")) == sorted(expected.split("; ")), url
            sent += bool(expected)
            headers = Message()
            headers["Set-Cookie"] = "; ".join([f"{chance.choice('ab')}={number}", *chance.sample(marks, 2)])
            for jar in (ours, pythons):
                jar.extract_cookies(SimpleNamespace(info=lambda found=headers: found), request)
    assert sent > 200


def test_a_cookie_for_the_domain_localhost_is_kept(serve):
    site = serve({"/a": reply(set_cookie="id=1; Domain=localhost"), "/b": whoami()})
    site.url = site.url.replace("127.0.0.1", "localhost")
    assert follow(site, "/a", "/b", connections=1)[0] == ["", "id=1"]


def test_pages_that_each_set_a_cookie_neither_swell_the_requests_nor_log_us_out(serve):
    site = serve({"/in": reply(set_cookie="login=1"), "/robots.txt": 404})
    site.routes["*"] = lambda handler: handler.reply(set_cookie=f"seen{handler.path[1:]}=1")
    follow(site, "/in", *(f"/{number}" for number in range(250)), connections=1)
    last = site.seen[-1].headers["Cookie"].split("; ")
    assert len(last) == 180 and {"login=1", "seen248=1"} <= set(last)


@pytest.mark.parametrize("own", [False, True], ids=["ours", "the caller's"])
def test_a_cookie_that_the_server_changes_replaces_the_users(serve, own):
    site = serve({"/a": reply(set_cookie="id=new"), "/b": whoami()})
    options = {"headers": {"Cookie": "id=old; lang=de"}, "http": requests.Session() if own else None}
    assert follow(site, "/b", "/a", "/b?again", connections=1, **options)[0] == [
        "id=old; lang=de",
        "",
        "lang=de; id=new",
    ]


def regions(serve):
    routes = {f"/{name}": redirect("/prices", set_cookie=f"region={name}", **HOUR) for name in ("eu", "us")}
    return serve(routes | {"/prices": whoami(vary="Cookie", **HOUR)})


def test_links_that_set_a_cookie_and_redirect_to_one_page_each_get_their_own(serve, tmp_path):
    site = regions(serve)
    for settings in ({}, {}, {"max_age": "1h"}, {"offline": True}):
        for name in ("eu", "us"):
            assert follow(site, f"/{name}", cache=tmp_path, **settings)[0] == [f"region={name}"]
    assert site.paths.count("/prices") == 2


@pytest.mark.parametrize("own", [False, True], ids=["ours", "the caller's"])
def test_each_redirect_keeps_its_own_cookie_while_others_are_followed(serve, tmp_path, own):
    names = ["eu", "us", "jp"]
    together = threading.Barrier(len(names))

    def meet(handler):
        if site.paths.count(handler.path) == 1:
            together.wait(10)
        handler.reply("", 302, location="/prices")

    site = serve({f"/{name}": redirect(f"/wait?{name}", set_cookie=f"region={name}") for name in names})
    site.routes |= {"/wait": meet, "/prices": whoami()}
    urls, expected = [f"{site.url}/{name}" for name in names], [f"region={name}" for name in names]
    http = requests.Session() if own else None
    assert follow(site, *urls, http=http, record=tmp_path / "a.warc")[0] == expected
    with new_web().visit([tmp_path / "a.warc"], [], ".") as visit:
        assert list(bodies(visit, urls).values()) == expected


def test_redirects_to_a_page_that_shows_what_the_session_last_chose(serve, tmp_path):
    chosen = []

    def choose(handler):
        chosen.append(handler.path)
        handler.reply("", 302, location="/shown")

    site = serve({"/in": reply(set_cookie="id=1"), "/a": choose, "/b": choose})
    site.routes["/shown"] = lambda handler: handler.reply(chosen[-1])
    for settings in ({}, {"offline": True}):
        assert follow(site, "/in", "/a", "/b", connections=1, cache=tmp_path, **settings)[0] == [
            "",
            "/a",
            "/b",
        ]


def test_a_reply_that_varies_by_cookie_is_fresh_only_for_that_cookie(serve, tmp_path):
    site = serve({f"/{name}": reply(set_cookie=f"region={name}") for name in ("eu", "us")})
    site.routes["/prices"] = whoami(vary="Accept-Encoding, cookie", last_modified="v1", **HOUR)
    for name in ("eu", "eu", "us"):
        web = new_web(cache=tmp_path)
        follow(site, f"/{name}", web=web)
        assert follow(site, "/prices", web=web)[0] == [f"region={name}"]
        web.close()
    assert [one.headers["If-Modified-Since"] for one in site.seen if one.path == "/prices"] == [None, None]
