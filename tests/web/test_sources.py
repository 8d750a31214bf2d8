import csv
import io
import os
import pickle
import random
import subprocess
import sys
from urllib.parse import quote

import pytest
from web_server import bodies, new_web

from htmlql.facts.errors import PageError, SourceError, UsageError
from htmlql.facts.limits import Limits
from htmlql.facts.model.urls import resolve
from htmlql.facts.reading.document import Document, ReadSettings
from htmlql.web.addresses import canonical, file_address, path_of
from htmlql.web.sources import pieces


@pytest.fixture
def write(tmp_path):
    def write(*names, text=None):
        for name in names:
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_text(text or name)

    return write


def listed(folder, *sources):
    with new_web().visit(sources, [], folder) as visit:
        return [os.path.relpath(path_of(address), folder) for address in visit.sources]


def test_a_folder_gives_its_html_files_in_natural_order(tmp_path, write):
    write("p10.html", "p2.HTM", "P1.html", "p3/b.html", "p3/a.xhtml", "z.html.gz", "logo.png", "._p2.html")
    expected = ["P1.html", "p2.HTM", "p3/a.xhtml", "p3/b.html", "p10.html", "z.html.gz"]
    assert listed(tmp_path, tmp_path) == expected


def test_sources_keep_their_order_and_count_once(tmp_path, write):
    write("a.html", "b.html", "d/x10.json", "d/x9.json", "what[1].html")
    sources = [tmp_path / "b.html", f"{tmp_path}/**/*.json", tmp_path / "what[1].html", tmp_path]
    assert listed(tmp_path, *sources) == ["b.html", "d/x9.json", "d/x10.json", "what[1].html", "a.html"]


def test_a_loop_of_symbolic_links_ends(tmp_path, write):
    write("d/a.html")
    (tmp_path / "d/up").symlink_to(tmp_path)
    assert listed(tmp_path, tmp_path) == ["d/a.html"]


@pytest.mark.parametrize(
    ("source", "words"),
    [
        ("indx.html", "did you mean index.html"),
        ("empty.cm", "holds no objects"),
        ("*.csv", "no file matches"),
        ("data", "holds no HTML files"),
        ("www.example.org/a", "write https://www.example.org/a"),
        ("127.0.0.1:8000/a.html", "write http://127.0.0.1:8000/a.html"),
        ("localhost/a", "write http://localhost/a"),
        ("ftp://user:hunter2@example.org/", "ftp://example.org/: only http"),
        ("http://", "not a valid URL"),
        ("<p>Hello", "htmlql.Page"),
        ("", "no such file"),
    ],
)
def test_a_missing_source_is_an_error(tmp_path, write, monkeypatch, source, words):
    write("index.html", "data/a.json")
    write("empty.cm", text="\n")
    monkeypatch.chdir(tmp_path)
    with pytest.raises(SourceError, match=words):
        new_web().visit([source], [], tmp_path)


def test_a_missing_quoted_page_is_never_an_empty_answer(tmp_path, write):
    write("a.html")
    with new_web().visit([], ["a.html", "typo.html"], tmp_path) as visit:
        with pytest.raises(SourceError, match="typo.html: not found"):
            bodies(visit, [visit.address("typo.html")])
        bodies(visit, [visit.address(name) for name in ("a.html", "typo.html", "linked.html")])
    assert (visit.summary.local, visit.summary.failed, visit.summary.skipped) == (1, 1, 1)


def test_a_listed_file_that_has_gone_is_a_failure(tmp_path, write):
    write("a.html")
    (tmp_path / "b.html").symlink_to("nowhere")
    with new_web().visit([tmp_path], [], tmp_path) as visit:
        bodies(visit, visit.sources)
    assert "b.html: not found" in visit.summary.problems[0]


def test_a_link_to_a_file_is_its_address_whatever_the_name(tmp_path):
    chance = random.Random(4)
    with new_web().visit([], [], tmp_path) as visit:
        for _ in range(300):
            name = "x" + "".join(chance.choices("ab é日()[]{}'\"&+,;=@^`|~!$*<>", k=6)) + ".html"
            address = file_address(str(tmp_path / name))
            assert path_of(address) == str(tmp_path / name)
            assert resolve(file_address(str(tmp_path / "i.html")), name) == address
            assert visit.address(f"{address}?v=1#top") == address


def test_a_named_path_may_hold_the_signs_of_a_url(tmp_path, write):
    write("50% #1?.html")
    with new_web().visit([], ["50% #1?.html"], tmp_path) as visit:
        assert list(bodies(visit, [visit.address("50% #1?.html")]).values()) == ["50% #1?.html"]


def test_addresses_are_canonical(tmp_path):
    with new_web().visit([], [], tmp_path) as visit:
        assert visit.address("HTTP://me:pw@Example.ORG:80/a/../b c?q=1#x") == "http://example.org/b%20c?q=1"
        for reference in (
            "mailto:a@example.org",
            "javascript:go()",
            "",
            "#top",
            "http://[",
            "a%00b",
            "\udc80:",
        ):
            assert not (visit.address(reference) or "").startswith("http")
        assert visit.address("mailto:a@example.org") is None


def test_the_shortcuts_for_plain_addresses_agree_with_the_libraries():
    rng = random.Random(1)
    pieces = [*"ab1./////-_~%?&=:@;+,'^|A é", "..", "%2e", "%2E", "xn--", "0x", ":80", "#"]
    for _ in range(5000):
        host, rest = ("".join(rng.choices(pieces, k=rng.randrange(most))) for most in (4, 6))
        url = f"http://{host}{rng.choice(['', 'a', '.org'])}/{rest}"
        # A leading space is ignored, and rules out the shortcut.
        assert canonical(url, "file:///") == canonical(url) == canonical(f" {url}")
        assert file_address(f"/{rest}") == "file:///" + quote(rest, "/!$&'()*+,:;=@[]|~")


def test_links_stay_inside_the_named_folders(tmp_path, write):
    write("site/a.html", "site/sub/index.html", "site/logo.png", "site-2/b.html", "secret.html")
    (tmp_path / "site/out.html").symlink_to(tmp_path / "secret.html")
    names = ["site/sub/", "site/logo.png", "site-2/b.html", "site/../secret.html", "site/out.html"]

    def read(*named, copying=False, **settings):
        with new_web(**settings).visit([tmp_path / "site/a.html"], named, tmp_path, copying=copying) as visit:
            return sorted(filter(None, bodies(visit, list(map(visit.address, names))).values()))

    assert read() == read("/", "..", ".") == ["site/sub/index.html"]
    assert read(copying=True) == ["site/logo.png", "site/sub/index.html"]
    assert read(allow=[tmp_path / "site-2"], deny=["/sub"]) == ["site-2/b.html"]


def test_the_status_of_a_file(tmp_path, write):
    write("a.html", "a.png")
    with new_web().visit([tmp_path / "a.html"], ["b.html"], tmp_path) as visit:
        addresses = list(map(visit.address, ["a.png", "b.html", "../c.html"]))
        assert list(visit.status(addresses).values()) == [200, 404, None]
    assert visit.summary.problems == []


def test_web_objects_are_pages_that_name_each_other(tmp_path, write):
    write("two.cm", text='"a.html" : {Next<b.html>}.\n"b.html" : {Title => B}.\n"http://X.org" : {}.')
    with new_web().visit([tmp_path / "two.cm"] * 2, [], tmp_path) as visit:
        assert visit.sources == ["a.html", "b.html", "http://X.org"]
        assert visit.address("b.html#top") == "b.html"
        assert visit.address("http://x.org/") == "http://X.org"
        assert next(visit.fetch(["a.html"])).content.converted[0][0].url == "b.html"
    write("again.cm", text='"a.html" : {}.')
    with pytest.raises(SourceError, match="two Web objects"):
        new_web().visit([tmp_path / "two.cm", tmp_path / "again.cm"], [], tmp_path)


def test_standard_input_serves_every_run_of_a_session(monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(b"<p>Hi")))
    web = new_web()
    for _ in range(2):
        with web.visit(["-"], [], ".") as visit:
            assert bodies(visit, [visit.address(visit.sources[0])]) == {"<stdin>": "<p>Hi"}


def test_two_documents_with_one_address_are_two_pages():
    pages = [
        Document(b"old", "https://x.org"),
        Document(b"new", "https://x.org"),
        Document(b"a"),
        Document(b"b"),
    ]
    with new_web().visit(pages, [], ".") as visit:
        assert list(bodies(visit, list(map(visit.address, visit.sources))).values()) == [
            "old",
            "new",
            "a",
            "b",
        ]


def test_a_file_travels_small_and_obeys_the_size_limit(tmp_path, write):
    write("big.html", text="x" * 10_000)
    with new_web().visit([tmp_path], [], tmp_path) as visit:
        (reply,) = visit.fetch(visit.sources)
    assert reply.size == 10_000 > 10 * len(pickle.dumps(reply.content))
    with pytest.raises(PageError, match="--max-bytes"):
        reply.content.load(Limits(max_bytes=9_999))


def test_local_files_load_no_network_modules(tmp_path, write):
    write("a.html")
    script = (
        "import sys; from htmlql.web.web import *\n"
        "web = Web(WebSettings(), ReadSettings()); web.object_store()\n"
        "with web.visit(['a.html'], ['Title'], '.') as visit: list(visit.fetch(visit.sources))\n"
        "web.close(); print(*{'requests', 'sqlite3', 'ssl', 'platformdirs'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path) == b"\n"


@pytest.mark.parametrize(
    "settings",
    [
        {"timeout": 0},
        {"delay": float("nan")},
        {"max_age": "soon"},
        {"headers": {"X-Key": "a\r\nB: c"}},
        {"headers": {"X Key": "a"}},
        {"offline": True},
        {"deny": ["("]},
        {"allow": ["./no/such"]},
    ],
)
def test_bad_settings_are_usage_errors(settings):
    with pytest.raises(UsageError):
        new_web(**settings).visit([], [], ".")


def test_a_large_file_whose_header_is_longer_than_the_csv_modules_longest_cell(tmp_path, monkeypatch):
    monkeypatch.setattr(pieces, "PIECE_BYTES", 1000)
    file = tmp_path / "wide.tsv"
    file.write_text("".join("\t".join(f"{row}{column}" for column in range(50)) + "\n" for row in "ab" * 20))
    limit = csv.field_size_limit(100)
    try:
        assert pieces.as_one_piece(file.as_uri(), ReadSettings()).separator == "\t"
    finally:
        csv.field_size_limit(limit)
