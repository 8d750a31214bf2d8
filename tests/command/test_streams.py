"""Pipes, disks, terminals and signals."""

import contextlib
import http.server
import os
import pty
import resource
import signal
import threading
import time

import pytest
from command.command_runner import NAMES, ROWS, finish, start


def test_a_closed_pipe_ends_quietly(folder):
    (folder / "long.txt").write_text("a line of text\n" * 30_000)
    process = start(folder, "show", "long.txt")
    assert process.stdout.read(1) == b"{"
    process.stdout.close()
    process.stdout = None
    assert finish(process) == (0, "", "")


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="this system has no /dev/full")
def test_a_full_disk_behind_standard_output(htmlql):
    with open("/dev/full", "wb") as full:
        status, _, err = htmlql("run", "-e", NAMES, "stock.html", stdout=full)
    assert (status, err) == (1, "error: cannot write to standard output: No space left on device\n")


def test_a_write_that_fails_midway_leaves_the_old_file(htmlql, folder):
    (folder / "a.json").write_text("old")
    status, _, err = htmlql(
        *("show", "stock.html", "-o", "a.json"),
        env={"PYTHONDONTWRITEBYTECODE": "1"},
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (20, 20)),
    )
    assert status == 1 and "cannot write a.json" in err
    assert (folder / "a.json").read_text() == "old" and not list(folder.glob(".htmlql*"))


def test_output_is_utf8_in_any_locale(htmlql):
    ascii_only = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    assert htmlql("run", "-e", NAMES, "stock.html", env=ascii_only) == (0, "{Mug, Jug, Crème}\n", "")


def on_terminal(folder, *words):
    ours, theirs = pty.openpty()
    process = start(folder, *words, stdout=theirs, stderr=theirs, env={"TERM": "xterm", "COLUMNS": "80"})
    os.close(theirs)
    shown = b""
    with contextlib.suppress(OSError), open(ours, "rb", buffering=0) as screen:
        while chunk := screen.read(4096):
            shown += chunk
    assert finish(process)[0] == 0
    return shown.decode()


@pytest.mark.parametrize("options", [[], ["--format", "csv"]])
def test_a_terminal_gets_a_table_and_no_control_characters_from_the_data(folder, options):
    (folder / "a.json").write_text('[{"Name": "a\\u001b]0;title\\u0007", "Price": 1}]')
    shown = on_terminal(folder, "run", "-e", ROWS, "a.json", *options)
    assert r"a\u001b]0;title\u0007" in shown and "\x1b]" not in shown
    assert ("1 row" in shown) == (not options)


@contextlib.contextmanager
def chain_of_pages(on_request):
    class Handler(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            number = int(self.path[1:]) if self.path[1:].isdigit() else 9
            on_request(number)
            with contextlib.suppress(OSError):
                self.send_response(200)
                self.send_header("Content-Type", "text/html")
                self.end_headers()
                self.wfile.write(f"<a href=/{min(number + 1, 3)}>Next</a>".encode())

        def log_message(self, *_):
            pass

    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        rules = "p : {$Start}. p : {$N} :- p : {$P}, $P : {Next<$N>}."
        yield ["run", "-e", rules, "--set", f"Start=http://127.0.0.1:{server.server_port}/1", "--no-cache"]
        server.shutdown()


def test_the_progress_bar_is_for_terminals_and_the_summary_for_all(folder, htmlql):
    with chain_of_pages(lambda number: time.sleep(0.6 * (number == 2))) as words:
        shown = on_terminal(folder, *words)
        piped = htmlql(*words)[2]
    assert "━" in shown and "3 fetched" in shown and shown.rindex("\x1b[?25h") > shown.rindex("\x1b[?25l")
    assert piped == "pages: 3 fetched, 0 cached, 0 skipped, 0 failed\n"


def test_ctrl_c_stops_a_run_that_waits_for_a_page(folder):
    asked, released = threading.Event(), threading.Event()

    def stall(number):
        if number == 2:
            asked.set()
            released.wait()

    with chain_of_pages(stall) as words:
        process = start(
            folder,
            *(*words, "--timeout", "600", "-o", "a.csv"),
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        )
        try:
            assert asked.wait(60)
            process.send_signal(signal.SIGINT)
            assert finish(process) == (130, "", "interrupted\n")
        finally:
            released.set()
            process.kill()
    assert not (folder / "a.csv").exists()
