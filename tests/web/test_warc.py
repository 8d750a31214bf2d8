import gzip
import io
import pickle
import shutil
import subprocess
from pathlib import Path

import pytest
from warcio.archiveiterator import WARCIterator
from warcio.statusandheaders import StatusAndHeaders
from warcio.warcwriter import BufferWARCWriter
from web_server import bodies, compressors, cut_off, follow, new_web, redirect, reply

import htmlql
from htmlql.facts.errors import PageError, SourceError, UsageError
from htmlql.facts.limits import Limits
from htmlql.facts.model.notation import parse

CORPUS = Path(__file__).parents[3] / "shared/corpora/warc"
STORED = Path(__file__).parents[1] / "stored"


def archive(*records, packed=False, **marks):
    writer = BufferWARCWriter(gzip=packed)
    for path, status, body, headers in records:
        head = StatusAndHeaders(
            f"{status} X", list(({"Content-Type": "text/html"} | headers).items()), "HTTP/1.1"
        )
        url, payload = f"http://x.test{path}", io.BytesIO(body)
        writer.write_record(
            writer.create_warc_record(url, "response", payload, len(body), "", marks.copy(), None, head)
        )
    return writer.get_contents()


def replay(path, *addresses):
    with new_web().visit([path], [], ".") as visit:
        return bodies(visit, addresses or visit.sources), visit.summary


@pytest.mark.parametrize("name", ["crawl.warc", "é crawl.warc.gz"])
def test_a_recording_replays_without_the_server(serve, tmp_path, name):
    site = serve(
        {"/a": reply(gzip.compress(b"A"), content_encoding="gzip"), "/old": redirect("/b"), "/b": "B"}
    )
    site.routes["/logo"] = reply("PNG", content_type="image/png")
    paths = ["/a", "/old", "/gone", "/logo"]
    follow(site, "/a", cache=tmp_path / "cache")
    live, _ = follow(site, *paths, record=tmp_path / name, cache=tmp_path / "cache", max_age="1h")
    site.seen.clear()
    found, summary = replay(tmp_path / name, *(site.url + path for path in [*paths, "/never"]))
    assert list(found.values()) == [*live, None] and summary.skipped == 3 and site.seen == []
    assert replay(tmp_path / name)[0] == {f"{site.url}/a": "A", f"{site.url}/b": "B"}
    with open(tmp_path / name, "rb") as file:
        assert len(list(WARCIterator(file, check_digests="raise"))) == 11
    assert {path.name for path in tmp_path.iterdir()} == {"cache", name}


def test_forms_replay_and_secrets_stay_out(serve, tmp_path):
    form = "<form method=post action=/in><input name=user><input type=password name=pw>"
    site = serve({"/": form, "/in": redirect("/me", set_cookie="id=c00kie-value", x_token="t0ken-value")})
    site.routes["/me"] = ["ann, whose password is pass&amp;word-1", "bob"]

    def log_in(web, *sources):
        with web.visit(sources, [site.url, f"{site.url}/?api_key=k3y"], ".") as visit:
            fields = [parse(f'{{user => {user}, pw => "pass&word-1"}}') for user in ("ann", "bob")]
            bodies(visit, [f"{site.url}/?api_key=k3y"])
            return list(bodies(visit, visit.submit([(f"{site.url}/", one, None) for one in fields])).values())

    log_in(new_web(record=tmp_path / "a.warc", headers={"Authorization": "Bearer bearer-value"}))
    written = (tmp_path / "a.warc").read_bytes()
    assert not any(secret in written for secret in (b"word-1", b"-value", b"=k3y"))
    site.seen.clear()
    assert log_in(new_web(), tmp_path / "a.warc") == ["ann, whose password is REDACTED", "bob"]
    assert "POST" not in [request.method for request in site.seen]


def test_an_unwritable_archive_stops_the_run_before_it_fetches(serve, tmp_path):
    site = serve({"/a": "A"})
    with pytest.raises(SourceError, match="cannot write"):
        follow(site, "/a", record=tmp_path / "no/such.warc")
    assert site.seen == []


def test_each_different_capture_is_a_page(tmp_path):
    chunked = b"%x\r\n%s\r\n0\r\n\r\n" % (len(packed := gzip.compress(b"new")), packed)
    records = [("/", 503, b"", {}), ("/", 200, b"old", {}), ("/", 200, b"old", {})]
    records.append(("/", 200, chunked, {"Transfer-Encoding": "chunked", "Content-Encoding": "gzip"}))
    (tmp_path / "a.warc").write_bytes(archive(*records))
    with new_web().visit([tmp_path / "a.warc"], [], ".") as visit:
        assert list(bodies(visit, list(map(visit.address, visit.sources))).values()) == ["old", "new"]
        travelling = next(visit.fetch(["http://x.test/"]))
    assert travelling.remote and pickle.loads(pickle.dumps(travelling.content)).load(Limits()).body == b"old"
    with pytest.raises(PageError, match="--max-bytes"):
        travelling.content.load(Limits(max_bytes=2))


@pytest.mark.parametrize("packed", [False, True])
def test_an_archive_cut_anywhere_is_refused_or_whole(tmp_path, packed):
    first = archive(("/a", 200, b"A" * 50, {}), packed=packed)
    whole = first + archive(("/b", 200, b"B" * 50, {}), packed=packed)
    for size in range(len(first) + 1, len(whole), 3):
        (tmp_path / "a.warc").write_bytes(whole[:size])
        try:
            found = list(replay(tmp_path / "a.warc")[0].values())
        except SourceError:
            continue
        assert found == ["A" * 50, "B" * 50], size


@pytest.mark.parametrize(
    ("contents", "words"),
    [
        (b"", "no pages"),
        (b"<html>", "not a WARC"),
        (gzip.compress(archive(("/a", 200, b"A", {}), ("/b", 200, b"B", {}))), "recompress"),
    ],
    ids=["empty", "html", "one gzip stream"],
)
def test_a_file_that_is_no_archive(tmp_path, contents, words):
    (tmp_path / "a.warc.gz").write_bytes(contents)
    with pytest.raises(SourceError, match=words):
        replay(tmp_path / "a.warc.gz")


def test_a_record_that_its_crawler_cut_short_is_a_failure(tmp_path):
    (tmp_path / "a.warc").write_bytes(archive(("/a", 200, b"A", {}), **{"WARC-Truncated": "length"}))
    with pytest.raises(PageError, match="only its start"):
        replay(tmp_path / "a.warc")


def test_a_recording_of_format_1_opens():
    found, _ = replay(STORED / "recording-v1.warc.gz", "http://shop.test/old")
    assert found == {"http://shop.test/old": "<p><b>Price:</b> 6.00"}


@pytest.mark.skipif(not CORPUS.is_dir(), reason="../shared/corpora/warc is absent")
def test_real_archives():
    for path in CORPUS.iterdir():
        (page,) = replay(path)[0].values()
        assert page.rstrip().endswith("</html>")


def test_a_revisit_has_the_body_of_its_original(tmp_path):
    first = archive(("/a", 200, b"A", {}))
    digest = next(WARCIterator(io.BytesIO(first))).rec_headers["WARC-Payload-Digest"]
    writer = BufferWARCWriter(gzip=False)
    for path, payload in (("/twin", digest), ("/lost", "sha1:OTHER")):
        head = StatusAndHeaders("200 OK", [("Content-Type", "text/html")], "HTTP/1.1")
        url = f"http://x.test{path}"
        writer.write_record(writer.create_revisit_record(url, payload, "http://x.test/a", "2020", head))
    (tmp_path / "a.warc").write_bytes(first + writer.get_contents())
    found, summary = replay(tmp_path / "a.warc")
    assert list(found.values()) == ["A", "A", None] and "earlier archive" in summary.problems[0]


def test_recording_never_replaces_its_own_source_or_passes_in_silence(tmp_path):
    (tmp_path / "a.warc").write_bytes(archive(("/a", 200, b"A", {})))
    with pytest.raises(UsageError, match="being read"):
        new_web(record=tmp_path / "a.warc").visit([tmp_path / "a.warc"], [], ".")
    with new_web(record=tmp_path / "b.warc").visit([tmp_path / "a.warc"], [], ".") as visit:
        bodies(visit, visit.sources)
    assert "nothing to write" in visit.summary.warnings[0]


@pytest.mark.parametrize(
    ("written", "echoed"), [("tOk3n%2Fvalue", "tOk3n/value"), ("tOk3n/value", r"tOk3n\/value")]
)
def test_a_key_that_the_server_repeats_stays_out(serve, tmp_path, written, echoed):
    page = reply(echoed, link=f"</b?page=2&api_key={written}>; rel=next", etag=echoed)
    site = serve({"/a": redirect(f"/b/{written}"), "*": page})
    web = new_web(record=tmp_path / "a.warc", robots=False)
    with web.visit([f"{site.url}/a?api_key={written}"], [], ".") as visit:
        bodies(visit, visit.sources)
    assert b"tOk3n" not in (tmp_path / "a.warc").read_bytes()
    with new_web().visit([tmp_path / "a.warc"], [], ".") as visit:
        assert list(bodies(visit, [f"{site.url}/a?api_key=REDACTED"]).values()) == ["REDACTED"]


ROWS = "".join(f"<p>Row {number * 7919 % 1000}" for number in range(200)).encode()
CHUNKED = {"Transfer-Encoding": "Chunked"}


def in_chunks(body):
    parts = [body[start : start + 100] for start in range(0, len(body), 100)]
    return b"".join(b"%X;note\r\n%s\r\n" % (len(part), part) for part in [*parts, b""])


def codings():
    yield {"Content-Length": str(len(ROWS))}, ROWS
    yield CHUNKED, in_chunks(ROWS)
    yield {"Transfer-Encoding": "gzip, chunked"}, in_chunks(gzip.compress(ROWS))
    for coding, compress in compressors().items():
        yield {"Content-Encoding": coding}, compress(ROWS)
        yield {"Content-Encoding": coding} | CHUNKED, in_chunks(compress(ROWS))


def only_page(tmp_path, *records, **marks):
    (tmp_path / "a.warc").write_bytes(archive(*records, **marks))
    (page,) = replay(tmp_path / "a.warc")[0].values()
    return page.encode()


@pytest.mark.parametrize(
    ("headers", "body"), list(codings()), ids=lambda value: "" if type(value) is bytes else str(value)
)
def test_a_record_is_read_whole_in_any_coding_and_refused_if_it_is_cut(tmp_path, headers, body):
    assert only_page(tmp_path, ("/", 200, body, headers)) == ROWS
    assert only_page(tmp_path, ("/", 200, ROWS, headers)) == ROWS, "stored decoded, under the old headers"
    for size in range(12, len(body) - 6, len(body) // 9):
        with pytest.raises(PageError, match="cut off|holds only"):
            only_page(tmp_path, ("/", 200, body[:size], headers))


def test_a_part_or_a_segment_is_not_the_page(tmp_path):
    whole, part = ("/", 200, b"ABCD", {}), ("/", 206, b"AB", {"Content-Range": "bytes 0-1/4"})
    with pytest.raises(PageError, match="206"):
        only_page(tmp_path, part)
    with pytest.raises(PageError, match="segments"):
        only_page(tmp_path, whole, **{"WARC-Segment-Number": "1"})
    assert only_page(tmp_path, ("/", 206, b"ABCD", {"Content-Range": "bytes 0-3/4"})) == b"ABCD"
    assert only_page(tmp_path, part, whole, part) == b"ABCD"
    assert only_page(tmp_path, ("/", 200, b"AB", {"Content-Length": "4"}), whole) == b"ABCD"


def test_an_interim_reply_is_passed_over(tmp_path):
    final = b"HTTP/1.1 200 OK\r\nContent-Type: text/html\r\nContent-Length: 4\r\n\r\nABCD"
    assert only_page(tmp_path, ("/", 100, final, {})) == b"ABCD"


@pytest.mark.parametrize("packed", [False, True])
@pytest.mark.parametrize("name", ["a.warc.gz.open", "a.warc.1", "download", "-"])
def test_an_archive_is_known_by_its_start(tmp_path, monkeypatch, name, packed):
    contents = archive(("/a", 200, b"A", {}), ("/b", 200, b"B", {}), packed=packed)
    (tmp_path / name).write_bytes(contents)
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(contents)))
    assert list(replay(name if name == "-" else tmp_path / name)[0].values()) == ["A", "B"]


@pytest.mark.skipif(not shutil.which("wget"), reason="wget is not installed")
def test_an_archive_by_wget_of_a_page_that_broke_off_is_incomplete(serve, tmp_path):
    site = serve({"/a": "<title>Whole", "/old": redirect("/a"), "/b": cut_off})
    urls = [f"{site.url}/old", f"{site.url}/b"]
    subprocess.run(["wget", "--no-config", "-q", "--tries=1", "--warc-file=a", *urls], cwd=tmp_path)
    with pytest.raises(htmlql.IncompleteError, match="/b: the archive holds only 11 of its 5,000") as caught:
        htmlql.query("out : {$T} :- $U : {Title => $T}.", tmp_path / "a.warc.gz")
    assert caught.value.result.to_python() == ["Whole"]
