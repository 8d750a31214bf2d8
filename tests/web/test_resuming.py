import subprocess
import sys
import threading

import pytest
from web_server import bodies, follow, new_web, reply, stall

import htmlql

CRAWL = "r : {$Start}. r : {$N} :- r : {$P}, $P : {*Next<$N>}. out : {$T} :- r : {$P}, $P : {Title => $T}."


def interrupt(site, cache, *paths):
    with (
        pytest.raises(KeyboardInterrupt),
        new_web(cache=cache).visit([], [f"{site.url}/front"], ".") as visit,
    ):
        bodies(visit, [site.url + path for path in paths])
        raise KeyboardInterrupt
    site.seen.clear()


def doubts(summary):
    return [(each.code, each.occurrences) for each in summary.diagnostics]


def test_an_interrupted_run_resumes_with_a_doubt_and_a_finished_one_does_not(serve, tmp_path):
    site = serve({"/fresh": reply("ok", cache_control="max-age=3600"), "*": "ok"})
    interrupt(site, tmp_path, "/a", "/b", "/fresh")
    _, summary = follow(site, "/a", "/b", "/fresh", "/c", cache=tmp_path)
    assert site.paths == ["/c"] and doubts(summary) == [("resumed", 2)]
    _, summary = follow(site, "/a", cache=tmp_path)
    assert site.paths == ["/c", "/a"] and doubts(summary) == [] and not any((tmp_path / "runs").iterdir())


def test_a_smaller_run_in_between_uses_up_only_its_own_pages(serve, tmp_path):
    site = serve({"*": "ok"})
    interrupt(site, tmp_path, "/a", "/b")
    follow(site, "/a", cache=tmp_path)
    follow(site, "/a", "/b", cache=tmp_path)
    assert site.paths == ["/a"]


def test_a_reader_that_has_had_enough_leaves_nothing_to_resume(serve, tmp_path):
    site = serve({"*": "ok"})
    with new_web(cache=tmp_path, connections=1).visit([], [f"{site.url}/front"], ".") as visit:
        replies = visit.fetch([f"{site.url}/a", f"{site.url}/b"])
        next(replies)
    assert follow(site, "/a", cache=tmp_path)[1].fetched == 1


def test_a_run_in_another_thread_is_not_taken_for_an_interrupted_one(serve, tmp_path):
    site = serve({"/a": ["old", "new"]})
    with new_web(cache=tmp_path).visit([], [f"{site.url}/front"], ".") as visit:
        bodies(visit, [f"{site.url}/a"])
        assert follow(site, "/a", cache=tmp_path)[0] == ["new"]


def test_a_crawl_is_resumed_only_once_it_is_dead_and_even_after_a_look_at_its_start(serve, tmp_path):
    def page(title, onward):
        return reply(f"<title>{title}</title><a href={onward}>Next</a>", cache_control="no-cache")

    def held(handler):
        is_waiting.set()
        stall(handler)

    def crawl(**options):
        return htmlql.query(CRAWL, params={"Start": f"{site.url}/1"}, cache=tmp_path, **options)

    is_waiting = threading.Event()
    site = serve({"/1": page("A", 2), "/2": [page("old", 3), page("new", 3)], "/3": [held, "<title>C"]})
    words = ["run", "-e", CRAWL, "--set", f"Start={site.url}/1", "--cache", tmp_path]
    with subprocess.Popen([sys.executable, "-m", "htmlql", *words]) as process:
        try:
            assert is_waiting.wait(60)
            assert crawl(strict=True).to_python() == ["A", "new", "C"]
        finally:
            process.kill()
    with htmlql.Session(cache=tmp_path) as session:
        assert len(list(session.read(f"{site.url}/1"))) == 1
    site.seen.clear()
    with pytest.raises(htmlql.IncompleteError, match=r"interrupted run.*\[resumed\]"):
        crawl(strict=True)
    assert "/2" not in site.paths
