"""Imports are most of a short run, so what it imports is pinned."""

import subprocess
import sys

import pytest

HEAVY = """ada_url bs4 concurrent dataclasses hashlib multiprocessing pathlib pyDatalog
    requests rich shutil sqlite3 tempfile urllib.parse htmlql.explain htmlql.sites htmlql.web.fetching
    htmlql.web.forms htmlql.driver.pool htmlql.driver.streaming htmlql.engines.planner"""
MOST_OWN_MODULES = 210
CALLS = {
    "command": "from htmlql.__main__ import main; sys.argv[1:1] = ['run', '-e']; main()",
    "script": "import htmlql; print(htmlql.query(*sys.argv[1:]))",
}


@pytest.mark.parametrize("call", CALLS)
@pytest.mark.parametrize("pattern", ["*Price => $P, ?*Size => $S", 'css("b") => $S, css("i") => $P'])
def test_a_run_on_one_local_page_imports_nothing_heavy(call, pattern, tmp_path):
    (tmp_path / "tea.html").write_text("<p><b>Price:</b> <i>6.50</i><p>Size: 2")
    script = f"import sys; before = set(sys.modules); {CALLS[call]}; print(*sys.modules.keys() - before)"
    words = [sys.executable, "-c", script, f"out : {{$S => $P}} :- $U : {{{pattern}}}.", "tea.html"]
    printed = subprocess.run(words, cwd=tmp_path, capture_output=True, text=True, check=True).stdout
    answer, _, modules = printed.strip().rpartition("\n")
    assert "6.50" in answer
    assert set(modules.split()) & set(HEAVY.split()) == set()
    assert sum(name.startswith("htmlql") for name in modules.split()) <= MOST_OWN_MODULES


def test_a_file_that_the_users_function_left_open_is_written_at_exit(tmp_path):
    (tmp_path / "tea.html").write_text("<p><b>Price:</b> 6.50")
    (tmp_path / "own.py").write_text("log = open('log', 'w')\ndef noted(text): return log.write(text)")
    query = "out : {noted($P)} :- $U : {*Price => $P}."
    words = [sys.executable, "-m", "htmlql", "run", "--functions", "own.py", "-e", query, "tea.html"]
    subprocess.run(words, cwd=tmp_path, capture_output=True, check=True)
    assert (tmp_path / "log").read_text() == "6.50"


def test_a_program_that_runs_the_command_ends_in_its_own_way():
    script = (
        "import runpy\ntry: runpy.run_module('htmlql', run_name='__main__')\nfinally: raise SystemExit(7)"
    )
    assert subprocess.run([sys.executable, "-c", script, "--help"], capture_output=True).returncode == 7


def test_an_earlier_exit_handler_still_runs():
    script = "from htmlql.__main__ import *; atexit.register(print, 'handled'); main_and_exit()"
    done = subprocess.run([sys.executable, "-c", script, "--help"], capture_output=True, text=True)
    assert done.stdout.endswith("handled\n")
