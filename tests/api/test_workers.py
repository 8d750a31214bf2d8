import os
import subprocess
import sys
import threading

import pytest

import htmlql
from htmlql.driver.page_work import PageJob, PageTask
from htmlql.driver.workers import Workers
from htmlql.facts.reading.document import Document
from htmlql.translator.translate import translate

QUERY = "out : {{N => $N, At => position($N)}} :- $U : {*Number => $N}."


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("pages") / "mes pagés"
    folder.mkdir()
    for number in range(1000):
        (folder / f"{number}.html").write_text(f"<p><b>Number:</b> {number}")
    return folder


EXPECTED = [{"N": str(number), "At": number + 1} for number in range(1000)]


@pytest.mark.parametrize("jobs", [1, 2, 3])
def test_the_answer_and_its_order_do_not_depend_on_workers(site, jobs):
    assert htmlql.query(QUERY, site, jobs=jobs).rows() == EXPECTED


def test_workers_beside_threads_do_not_run_the_users_script_again(site, tmp_path):
    script = tmp_path / "script.py"
    script.write_text(
        "import htmlql, threading, time\n"
        "threading.Thread(target=time.sleep, args=(60,), daemon=True).start()\n"
        f"print(len(htmlql.query({QUERY!r}, {str(site)!r}, jobs=2)))"
    )
    (tmp_path / "facts.py").write_text("raise SystemExit('the user has a facts.py too')")
    assert subprocess.check_output([sys.executable, script], text=True, cwd=tmp_path) == "1000\n"


def test_one_bad_page_among_a_thousand_is_named(site, tmp_path):
    bad = tmp_path / "bad.html"
    bad.write_text("<div>" * 30_000 + "<b>Number:</b> 0")
    with pytest.raises(htmlql.IncompleteError, match="bad.html.*--max-nesting") as raised:
        htmlql.query(QUERY, site, bad, jobs=2)
    assert raised.value.result.rows() == EXPECTED


class Fatal:
    """Ends the process that loads it. Pickled by value, since a fresh worker cannot import a test."""

    def __reduce__(self):
        return os._exit, (1,)


@pytest.mark.parametrize("beside_a_thread", [False, True])
def test_a_page_that_kills_its_worker_is_found_and_the_rest_are_answered(beside_a_thread):
    done = threading.Event()
    if beside_a_thread:
        threading.Thread(target=done.wait).start()
    contents = [Document("<b>Number:</b> 1") for _ in range(8)]
    contents[3] = Fatal()
    workers = Workers(PageJob(translate(QUERY)), jobs=2)
    try:
        tasks = [
            (PageTask(str(index), content, index + 1, (0,)), 300_000)
            for index, content in enumerate(contents)
        ]
        answers = {answer.address: answer for answer in workers.answers(tasks)}
    finally:
        workers.close()
        done.set()
    assert "died" in answers.pop("3").failure
    assert [len(answer.rows) for answer in answers.values()] == [1] * 7
