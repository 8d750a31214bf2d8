"""When a stream's rows come, how it ends, and what it says then."""

import gc
import json
import signal
import subprocess
import sys
import threading
import warnings

import pytest
from web_server import stall

import htmlql
from htmlql.benchmarks.workloads.scale_out import NUMBERS, write_numbered
from htmlql.driver.streaming import sources, stage
from htmlql.ui.command.main import main

PAGING = """p : {$Start}. p : {$N} :- p : {$P}, $P : {*Next<$N>}.
out : {{Item => $I}} :- p : {$P}, $P : {*Item => $I}."""


def chain(length):
    return {f"/{n}": f'<p><b>Item:</b> i{n}<p><a href="/{n + 1}">Next</a>' for n in range(1, length + 1)}


def stream(site, text=PAGING, **options):
    query = htmlql.compile(text, params={"Start": f"{site.url}/1"}, cache=False, retries=0, robots=False)
    return query.stream(**options)


def words(site, *more):
    return [
        "run",
        "-e",
        PAGING,
        "--set",
        f"Start={site.url}/1",
        "--stream",
        "--no-cache",
        "--retries",
        "0",
        *more,
    ]


@pytest.mark.parametrize("engine", ["seminaive", "pydatalog"])
def test_a_page_is_fetched_only_when_the_rows_before_it_were_taken(serve, engine):
    site = serve(chain(50))
    rows = stream(site, engine=engine)
    assert site.paths == []
    for number, row in enumerate(rows, 1):
        assert (row, len(site.paths)) == ({"Item": f"i{number}"}, number)
        if number == 3:
            break
    rows.close()
    assert (list(rows), rows.result.summary.fetched, rows.diagnostics) == ([], 3, [])


@pytest.mark.parametrize("are_sources", [False, True])
def test_a_row_does_not_wait_for_a_slow_page_beside_it(serve, are_sources):
    released = threading.Event()
    site = serve({"/1": '<a href="/slow">a</a> <a href="/quick">b</a>', "/quick": "<b>Item:</b> quick"})
    site.routes["/slow"] = lambda handler: handler.reply(f"<b>Item:</b> {released.wait(10)}")
    rows = stream(site, "out : {$I} :- $Start : {*<$L>}, $L : {*Item => $I}.")
    if are_sources:
        query = htmlql.compile("out : {$I} :- $U : {*Item => $I}.", cache=False, jobs=2)
        rows = query.stream(f"{site.url}/slow", f"{site.url}/quick")
    assert next(rows) == "quick"
    released.set()
    assert list(rows) == ["True"]


def test_leaving_the_loop_ends_the_run_without_a_collection(serve, tmp_path):
    site = serve(chain(9))
    for _ in stream(site, record=tmp_path / "crawl.warc"):
        break
    assert (tmp_path / "crawl.warc").exists() and site.paths == ["/1"]


def test_a_failed_page_is_raised_after_the_last_row_or_warned_of(serve):
    site, found = serve(chain(2) | {"/3": 500}), []
    with pytest.raises(htmlql.IncompleteError, match="/3: HTTP 500"):
        found.extend(stream(site))
    assert len(found) == 2
    with pytest.warns(UserWarning, match="HTTP 500"):
        assert list(stream(site, partial=True)) == found


def test_a_doubt_is_warned_of_or_with_strict_raised():
    query, page = (
        htmlql.compile("out : {number($P)} :- $U : {*Price => $P}."),
        htmlql.Page("<b>Price:</b> 5K"),
    )
    with pytest.warns(UserWarning, match="number-doubtful"):
        assert list(query.stream(page)) == [5]
    with pytest.raises(htmlql.IncompleteError, match="number-doubtful"):
        list(query.stream(page, strict=True))
    with warnings.catch_warnings(action="error"):
        list(query.stream(page, expect="number-doubtful"))


def test_checks_see_the_whole_run_and_fetch_nothing_again(serve):
    site = serve(chain(3) | {"/4": "<p>End"})
    checks = " n : {N => count($I)} :- out : {{Item => $I}}. error : {$N} :- n : {N => $N}, $N < 9."
    rows = stream(site, PAGING + checks, result="out")
    assert len([next(rows) for _ in range(3)]) == 3
    with pytest.raises(htmlql.CheckError, match="fired: 3"):
        next(rows)
    assert site.paths == ["/1", "/2", "/3", "/4"]


@pytest.mark.parametrize(
    ("limit", "said"), [({"max_rounds": 20}, "20 rounds"), ({"max_facts": 300}, "300 facts")]
)
def test_an_endless_recursion_meets_its_limit(limit, said):
    with pytest.raises(htmlql.IncompleteError, match=said):
        list(htmlql.compile("n : {1}. n : {$N + 1} :- n : {$N}.", engine="seminaive").stream(**limit))


def test_memory_does_not_grow_with_an_archive(tmp_path, monkeypatch):
    for module in (sources, stage):
        monkeypatch.setattr(module, "MOST_ROWS", 16)
    monkeypatch.setattr(stage, "_FACTS_HELD", 50)
    write_numbered(tmp_path / "pages.warc.gz", range(2000))
    query = htmlql.compile(NUMBERS, engine="seminaive", jobs=1, cache=False)
    blocks = {}
    for number, _ in enumerate(query.stream(tmp_path / "pages.warc.gz"), 1):
        if number in (500, 2000):
            gc.collect()
            blocks[number] = sys.getallocatedblocks()
    assert (blocks[2000] - blocks[500]) / 1500 < 0.5, "something is kept for each page"


def test_the_limit_and_the_formats(serve, tmp_path, capsys):
    site = serve(chain(9))
    assert main(words(site, "--limit", "2", "--format", "csv")) == 0
    assert (capsys.readouterr().out, site.paths) == ("Item\ni1\ni2\n", ["/1", "/2"])
    assert main(words(site, "--limit", "0")) == 0 and len(site.paths) == 2
    for refused in (
        ["--sort", "Item"],
        ["--format", "json"],
        ["--changes", str(tmp_path / "s"), "--key", "Item"],
    ):
        assert main(words(site, *refused)) == 2
        assert "cannot go with --stream" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("pages", "options", "kept"), [(0, [], True), (2, [], False), (2, ["--strict"], True)]
)
def test_which_incomplete_runs_keep_the_old_file(serve, tmp_path, pages, options, kept):
    site, file = serve(chain(pages) | {f"/{pages + 1}": 500}), tmp_path / "items.csv"
    file.write_text("old")
    assert main(words(site, "-o", str(file), "--report", str(tmp_path / "report.json"), *options)) == 3
    assert file.read_text() == ("old" if kept else "Item\ni1\ni2\n")
    assert list(json.loads((tmp_path / "report.json").read_text())["failed"]) == [f"{site.url}/{pages + 1}"]


@pytest.mark.parametrize("sign", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_a_run_that_is_stopped_leaves_its_rows_in_whole_lines(serve, tmp_path, sign):
    reached = threading.Event()
    site = serve(chain(3) | {"/4": lambda handler: reached.set() or stall(handler)})
    command = [sys.executable, "-m", "htmlql", *words(site, "-o", tmp_path / "items.jsonl")]
    with subprocess.Popen(command, stderr=subprocess.PIPE, preexec_fn=_take_ctrl_c) as process:
        assert reached.wait(60)
        process.send_signal(sign)
        assert b"Traceback" not in process.communicate()[1]
        assert process.returncode == (-9 if sign == signal.SIGKILL else 130)
    assert (tmp_path / "items.jsonl").read_text() == "".join(f'{{"Item": "i{n}"}}\n' for n in (1, 2, 3))


def _take_ctrl_c():
    """A test that runs in the background inherits an ignored one."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)


def test_a_closed_pipe_ends_the_crawl(serve):
    closed = threading.Event()
    site = serve(chain(500))
    second = site.routes["/2"]
    site.routes["/2"] = lambda handler: closed.wait(60) and handler.reply(second)
    command = [sys.executable, "-m", "htmlql", *words(site)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        assert process.stdout.readline() == b'{"Item": "i1"}\n'
        process.stdout.close()
        closed.set()
        assert (process.wait(60), site.paths) == (0, ["/1", "/2"])


def test_a_file_is_not_written_while_it_is_read_nor_made_for_nothing(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "a.jsonl").write_text('{"N": 1}\n')
    command = ["run", "-e", "out : {$R} :- $U : {$R}.", "--stream"]
    assert main([*command, "*.jsonl", "-o", "a.jsonl"]) == 2
    assert main([*command, "missing.csv", "-o", "b.jsonl"]) == 1
    assert [(file.name, file.read_text()) for file in tmp_path.iterdir()] == [("a.jsonl", '{"N": 1}\n')]


@pytest.mark.parametrize("options", [[], ["--stream"]])
def test_an_incomplete_run_writes_its_quoted_heads_unless_strict(tmp_path, monkeypatch, capsys, options):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "a.json").write_text("[1]")
    (tmp_path / "cut.json").write_text("{")
    command = ["run", "-e", '"all.csv" : {$R} :- $U : {$R}. out : {$R} :- $U : {$R}.', "*.json", *options]
    assert main([*command, "--strict"]) == 3
    assert "was written, since" in capsys.readouterr().err and not (tmp_path / "all.csv").exists()
    assert main(command) == 3
    assert (tmp_path / "all.csv").read_text() == "value\n1\n"


def test_a_folder_that_is_named_like_a_file_gets_parts_of_that_format(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "a.json").write_text("[1]")
    for output in (["all.csv/"], ["all.csv", "--stream"]):
        assert main(["run", "-e", "out : {$R} :- $U : {$R}.", "a.json", "-o", *output]) == 0
        assert [part.suffix for part in (tmp_path / "all.csv").glob("part-*")] == [".csv"]


def test_a_stream_that_is_open_at_exit_ends_quietly(tmp_path):
    rows = "<tr><td>Mug<td>6" * 2
    (tmp_path / "a.html").write_text(f"<table><tr><th>Name<th>Price{rows}</table>")
    query = "out : {{N => $N, P => $P}} :- $U : {*{Name => $N, Price => $P}}."
    script = f"import htmlql; rows = htmlql.compile({query!r}).stream('a.html'); rows.me = rows; next(rows)"
    ended = subprocess.run([sys.executable, "-c", script], cwd=tmp_path, capture_output=True, check=True)
    assert ended.stderr == b""
