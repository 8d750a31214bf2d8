"""A reply is read whole and as the server meant it, or the page fails: over HTTP and over HTTPS."""

import gzip
import multiprocessing
import os
import ssl

import pytest
import requests
import trustme
from web_server import bodies, compressors, follow, new_web, redirect, reply

import htmlql
from htmlql.facts.errors import PageError, UsageError
from htmlql.facts.limits import Limits
from htmlql.web import compression

ROWS = "".join(f"<p>Row {number * 7919 % 1000}" for number in range(400))
COMPRESSORS = compressors()
AUTHORITY = trustme.CA()


def secure_context():
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    AUTHORITY.issue_cert("localhost").configure_cert(context)
    return context


@pytest.fixture
def serve_securely(serve, tmp_path, monkeypatch):
    AUTHORITY.cert_pem.write_to_path(tmp_path / "authority.pem")
    monkeypatch.setenv("REQUESTS_CA_BUNDLE", str(tmp_path / "authority.pem"))

    def start(routes):
        site = serve(routes, secure_context())
        site.url = f"https://localhost:{site.server_port}"
        return site

    return start


@pytest.fixture(params=["serve", "serve_securely"])
def serve_either(request):
    return request.getfixturevalue(request.param)


def closing(body, **headers):
    """With no length, so that only the closed connection ends it."""
    return reply(body, content_length=None, connection="close", **headers)


def raw(data):
    def send(handler):
        handler.wfile.write(data)
        handler.close_connection = True

    return send


@pytest.mark.parametrize("http", [None, requests.Session()], ids=["ours", "the caller's"])
def test_half_of_a_compressed_body_is_retried_then_fails_and_is_not_stored(serve_either, tmp_path, http):
    routes = {}
    for number, (coding, compress) in enumerate(COMPRESSORS.items()):
        packed = compress(ROWS.encode())
        half = packed[: len(packed) // 2]
        routes[f"/closed{number}"] = closing(half, content_encoding=coding)
        routes[f"/measured{number}"] = reply(half, content_encoding=coding)
        routes[f"/mended{number}"] = [routes[f"/closed{number}"], closing(packed, content_encoding=coding)]
    site = serve_either(routes)
    expected = [ROWS if "mended" in path else None for path in routes]
    found, summary = follow(site, *routes, retries=1, cache=tmp_path, http=http)
    assert found == expected and sorted(site.paths) == sorted([*routes] * 2)
    assert set(summary.failures.values()) == {"the reply was cut off"}
    assert follow(site, *routes, cache=tmp_path, offline=True, http=http)[0] == expected


def test_compressed_bodies_that_are_odd_but_whole(serve):
    first, second = gzip.compress(b"one "), gzip.compress(b"two")
    bodies = {
        "/members": first + second,
        "/padded": first + b"\r\n",
        "/empty": b"",
        "/cut": first + second[:1],
    }
    site = serve({path: reply(body, content_encoding="gzip") for path, body in bodies.items()})
    assert follow(site, *bodies)[0] == ["one two", "one ", "", None]
    http = requests.Session()
    http.hooks["response"].append(lambda response, **options: setattr(response, "seen", response.content))
    assert follow(site, "/padded", http=http)[0] == ["one "]


@pytest.mark.parametrize("coding", COMPRESSORS)
def test_no_compression_gets_past_the_size_limit(serve, coding):
    site = serve({"/a": reply(COMPRESSORS[coding](b"x" * 500_000), content_encoding=coding)})
    assert "--max-bytes" in follow(site, "/a", limits=Limits(max_bytes=5000))[1].problems[0]


def test_headers_that_break_off_are_no_empty_page(serve_either):
    heads = [
        b"HTTP/1.1 200 OK\r\nServer: x\r\n",
        b"HTTP/1.1 200 OK\r\nSer",
        b"HTTP/1.1 302 X\r\nLocation: /ha",
    ]
    site = serve_either({f"/{number}": raw(head) for number, head in enumerate(heads)})
    assert list(follow(site, *site.routes)[1].failures.values()) == ["the reply was cut off"] * 3


@pytest.mark.parametrize("line", [b"X Frame: 1", b"no colon", b": 1", b"X-\xe9: 1"])
def test_a_malformed_header_does_not_hide_those_after_it(serve, line):
    head = b"HTTP/1.1 200 OK\r\n" + line + b"\r\nSet-Cookie : id=7\r\nContent-Length: 9\r\n\r\n"
    site = serve(
        {"/cut": raw(head + b"half"), "/b": lambda handler: handler.reply(handler.headers["Cookie"])}
    )
    assert follow(site, "/cut", "/b", connections=1)[0] == [None, "id=7"]


def test_a_page_that_is_only_promised_is_asked_for_again(serve):
    site = serve({"/soon": [202, "ready"], "/never": reply("<script>check()</script>", 202)})
    found, summary = follow(site, "/soon", "/never", retries=1)
    assert found == ["ready", None] and "HTTP 202" in summary.problems[0]


def test_a_refresh_header_redirects_live_offline_and_in_a_recording(serve, tmp_path):
    def twice(handler):
        handler.wfile.write(
            b"HTTP/1.1 302 X\r\nLocation: /new\r\nLocation: /new\r\nContent-Length: 0\r\n\r\n"
        )

    site = serve({"/old": reply("", refresh="0; URL='/new'"), "/new": "new", "/twice": twice})
    site.routes |= {
        "/self": reply("self", refresh="0;url=/self"),
        "/late": reply("late", refresh="9; url=/new"),
    }
    paths, expected = ["/old", "/twice", "/self", "/late"], ["new", "new", "self", "late"]
    assert follow(site, *paths, cache=tmp_path, record=tmp_path / "a.warc")[0] == expected
    assert follow(site, *paths, cache=tmp_path, offline=True)[0] == expected
    with new_web().visit([tmp_path / "a.warc"], [], ".") as visit:
        assert list(bodies(visit, [site.url + path for path in paths]).values()) == expected


def test_certificates_are_checked_against_the_authority_and_the_name(serve_securely, monkeypatch):
    site = serve_securely({"/a": "safe"})
    assert follow(site, "/a")[0] == ["safe"]
    with monkeypatch.context() as patch:
        patch.delenv("REQUESTS_CA_BUNDLE")
        assert "certificate is not trusted" in follow(site, "/a")[1].problems[0]
    site.url = site.url.replace("localhost", "127.0.0.1")
    assert "certificate is not trusted" in follow(site, "/a")[1].problems[0]


@pytest.mark.parametrize(("name", "words"), [("absent", "No such file"), ("notes", "no PEM certificates")])
def test_a_bad_file_of_authorities_is_named(serve_securely, tmp_path, monkeypatch, name, words):
    site = serve_securely({"/a": "safe"})
    (tmp_path / "notes").write_text("hello")
    monkeypatch.setenv("REQUESTS_CA_BUNDLE", str(tmp_path / name))
    (problem,) = follow(site, "/a", retries=4)[1].problems
    assert f"REQUESTS_CA_BUNDLE names {tmp_path / name}" in problem and words in problem


def test_a_secure_cookie_does_not_follow_a_redirect_down_to_http(serve, serve_securely):
    plain = serve({"/b": lambda handler: handler.reply(handler.headers["Cookie"] or "none")})
    down = f"http://localhost:{plain.server_port}/b"
    site = serve_securely({"/a": redirect(down, set_cookie="id=1; Secure"), "/b": plain.routes["/b"]})
    assert follow(site, "/a", "/b", allow=["localhost"], connections=1)[0] == ["none", "id=1"]


SESSIONS = []


def title_of(url):
    return SESSIONS[-1].query("out : {$T} :- $U : {Title => $T}.", url, jobs=1).to_python()


@pytest.mark.skipif(not hasattr(os, "fork"), reason="it needs fork")
@pytest.mark.parametrize("own", [False, True], ids=["ours", "the caller's"])
def test_forked_processes_each_get_their_own_pages_and_keep_the_login(serve_either, tmp_path, own):
    def page(handler):
        handler.reply(f"<title>{handler.path} {handler.headers['Cookie']}", set_cookie="id=1; Path=/")

    site = serve_either({"/robots.txt": 404, "*": page})
    paths = [f"/{number}" for number in range(24)]
    urls, expected = [site.url + path for path in paths], [[f"{path} id=1"] for path in paths]
    with htmlql.Session(cache=tmp_path, http=requests.Session() if own else None) as session:
        SESSIONS.append(session)
        title_of(site.url)
        with multiprocessing.get_context("fork").Pool(4) as pool:
            assert pool.map(title_of, urls, 1) == expected
        assert title_of(urls[0]) == expected[0]


@pytest.mark.skipif(not hasattr(os, "fork"), reason="it needs fork")
def test_forked_processes_cannot_share_a_recording(serve, tmp_path):
    site = serve({"*": "<title>A"})
    with htmlql.Session(cache=False, record=tmp_path / "a.warc") as session:
        SESSIONS.append(session)
        with (
            multiprocessing.get_context("fork").Pool(1) as pool,
            pytest.raises(UsageError, match="recording"),
        ):
            pool.map(title_of, [site.url])


@pytest.mark.parametrize(("statuses", "warnings"), [([503], 1), ([429, 200], 0), ([200, 503], 0), ([404], 0)])
def test_an_archive_that_holds_an_error_in_place_of_a_page(tmp_path, statuses, warnings):
    def record(path, status):
        http = f"HTTP/1.1 {status} X\r\nContent-Type: text/html\r\n\r\n<title>{path}</title>"
        head = f"WARC/1.0\r\nWARC-Type: response\r\nWARC-Target-URI: http://h.example/{path}\r\n"
        return f"{head}Content-Length: {len(http)}\r\n\r\n{http}\r\n\r\n".encode()

    (tmp_path / "a.warc").write_bytes(record("a", 200) + b"".join(record("b", each) for each in statuses))
    result = htmlql.query("out : {$T} :- $U : {Title => $T}.", tmp_path / "a.warc")
    assert [each.code for each in result.diagnostics] == ["data-broken"] * warnings


@pytest.mark.parametrize("block_bytes", [1, 7, 1000])
@pytest.mark.parametrize("coding", [name for name in ("gzip", "zstd") if name in COMPRESSORS])
def test_the_members_of_a_stream_are_joined_wherever_its_blocks_end(monkeypatch, coding, block_bytes):
    monkeypatch.setattr(compression, "_BLOCK_BYTES", block_bytes)
    parts = [ROWS.encode(), b"", b"end"]
    body, whole = b"".join(map(COMPRESSORS[coding], parts)), b"".join(parts)
    for junk in (b"", b"\r\n"):
        assert compression.decompressed(body + junk, coding, len(whole)) == whole
    assert compression.decompressed(body, coding, len(body)) == whole[: len(body) + 1]
    with pytest.raises(PageError, match="cut off"):
        compression.decompressed(body[:-1], coding, len(whole))
