"""Every name here resolves to loopback or to nothing, so a guard that fails reaches only a test's server."""

import pytest
import requests
from web_server import bodies, follow, new_web, redirect, reset

from htmlql.web.addresses import shown
from htmlql.web.fetching.resolver import Resolver, is_public
from htmlql.web.messages import NoResponseError
from htmlql.web.outcome import Cause
from htmlql.web.scope import Scope
from htmlql.web.settings import WebSettings


@pytest.mark.parametrize(
    ("allow", "inside", "outside"),
    [
        ([], "http://shop.test/x", "https://shop.test:8443/"),
        ([], "https://shop.test/", "https://www.shop.test/"),
        ("CDN.test", "http://cdn.test:81/", "http://cdn.test.evil.test/"),
        (["cdn.test:81"], "http://cdn.test:81/", "http://cdn.test/"),
        (["*.shop.test"], "https://a.b.shop.test/", "https://myshop.test/"),
        (["https://cdn.test"], "https://cdn.test/a", "https://cdn.test.evil.test/"),
        (["https://cdn.test/docs/"], "https://cdn.test/docs/a", "https://cdn.test/blog/"),
        (["cdn.test/docs/"], "https://cdn.test/docs/a", "http://cdn.test/"),
        (["bücher.test"], "http://xn--bcher-kva.test/", "http://bucher.test/"),
        (["*"], "http://any.test/", "file:///some/page.html"),
    ],
)
def test_what_is_in_scope(allow, inside, outside):
    scope = Scope(WebSettings(allow=allow))
    scope.name_url("https://shop.test/start", "https://shop.test/start")
    assert scope.refusal(inside) is None
    assert scope.refusal(outside).reason.cause is Cause.OUT_OF_SCOPE


def test_redirects_obey_the_scope(serve, tmp_path):
    (tmp_path / "local.html").write_text("local")
    other = serve({"*": "other"})
    routes = {"/other": redirect(other.url), "/file": redirect((tmp_path / "local.html").as_uri())}
    site = serve(routes | {"/denied": redirect("/logout"), "/logout": "bye"})
    found, summary = follow(site, "/other", "/file", "/denied", deny=["logout"], allow=[tmp_path])
    assert found == [None] * 3 and summary.skipped == 3
    assert other.seen == [] and "/logout" not in site.paths
    assert follow(site, "/other", allow=[other.url])[0] == ["other"]


@pytest.mark.parametrize("http", [None, requests.Session()])
def test_a_wildcard_does_not_open_private_addresses(serve, names, http):
    inner = serve({"*": "inner"})
    port = inner.server_port
    names["inner.shop.test"] = "127.0.0.1"
    spellings = ["127.0.0.1", "localhost", "inner.shop.test", "2130706433", "0x7f.1"]
    site = serve({f"/{host}": redirect(f"http://{host}:{port}/") for host in spellings})
    paths = list(site.routes)
    site.routes["/robots.txt"] = redirect(f"{inner.url}/robots.txt")
    found, summary = follow(site, *paths, inner.url + "/", allow=["*", "*.shop.test"], http=http)
    assert found == [None] * 6 and inner.seen == []
    assert "6 private" in str(summary)
    assert follow(site, "/inner.shop.test", allow=["inner.shop.test"], delay=0, http=http)[0] == ["inner"]


def test_the_address_that_was_checked_is_the_one_used(names, monkeypatch):
    # Only the resolver is called: nothing connects.
    resolver = Resolver()
    names["turncoat.test"] = "93.184.216.34"
    assert resolver.addresses("turncoat.test") == ["93.184.216.34"]
    names["turncoat.test"] = "127.0.0.1"
    assert resolver.addresses("turncoat.test") == ["93.184.216.34"]
    monkeypatch.setattr("htmlql.web.fetching.resolver.time.monotonic", lambda: float("inf"))
    with pytest.raises(NoResponseError, match="private"):
        resolver.addresses("turncoat.test")


def test_connections_go_by_the_remembered_address(serve, names):
    names["shop.test"] = "127.0.0.1"
    site = serve({"/a": reset, "/b": "ok"})
    site.url = f"http://shop.test:{site.server_port}"
    web = new_web(delay=0)
    follow(site, "/a", web=web)
    del names["shop.test"]
    assert follow(site, "/b", web=web)[0] == ["ok"]


def test_which_addresses_are_public():
    private = (
        "10.0.0.1 100.64.0.1 169.254.0.1 0.0.0.0 224.0.0.1 ::1 fe80::1 fd00::1 ::ffff:10.0.0.1 64:ff9b::a00:1"
    )
    assert not any(map(is_public, private.split()))
    assert all(map(is_public, ["93.184.216.34", "2606:2800:220:1::1", "::ffff:93.184.216.34"]))


@pytest.mark.parametrize("own_session", [False, True])
def test_credentials_never_go_to_another_host(serve, own_session):
    other = serve({"*": "other"})
    site = serve({"/a": redirect(f"{other.url}/b")})
    http = requests.Session()
    http.headers["X-Session"] = "s"
    headers = {"x-api-key": "k", "Accept-Language": "de"}
    web = new_web(http if own_session else None, allow=[other.url], headers=headers)
    with web.visit([site.url.replace("//", "//me:p%40ss@") + "/a"], [], ".") as visit:
        assert bodies(visit, visit.sources) == {f"{site.url}/a": "other"}
    here = site.seen[-1].headers
    assert (here["Authorization"], here["X-Api-Key"]) == ("Basic bWU6cEBzcw==", "k")
    assert ("X-Session" in here) == own_session
    for request in other.seen:
        assert request.headers["Accept-Language"] == "de"
        assert not {"Authorization", "X-Api-Key", "X-Session"} & set(request.headers)


def test_messages_hold_no_secrets(serve):
    site = serve({"/a": reset})
    _, summary = follow(site, "/a?page=2&api_key=hunter2")
    assert "/a?page=2&api_key=***" in summary.problems[0] and "hunter2" not in summary.problems[0]
    assert shown("http://me:hunter2@x.test/\x1b[2J") == "http://x.test/?[2J"


def test_robots_txt_holds_for_a_host_allowed_by_prefix(serve):
    other = serve({"/robots.txt": "User-agent: *\nDisallow: /docs/x", "*": "ok"})
    paths = [f"{other.url}{path}" for path in ("/docs/a", "/docs/x", "/blog")]
    assert follow(serve({}), *paths, allow=[f"{other.url}/docs/"])[0] == ["ok", None, None]
