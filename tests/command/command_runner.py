"""The command as a real process."""

import os
import subprocess
import sys

COMMAND = [sys.executable, "-m", "htmlql"]
STOCK = "<table><tr><th>Name<th>Price<tr><td>Mug<td>6<tr><td>Jug<td>10<tr><td>Crème<td>=2</table>"
NAMES = "out : {$N} :- $U : {*Name => $N}."
ROWS = "out : {{Name => $N, Price => $P}} :- $U : {*{Name => $N, Price => $P}}."


def start(folder, *words, env=None, **options):
    settings = os.environ | {"XDG_CACHE_HOME": str(folder / ".cache"), "HTMLQL_DEBUG": ""} | (env or {})
    streams = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    return subprocess.Popen([*COMMAND, *words], cwd=folder, env=settings, **(streams | options))


def finish(process, stdin=""):
    """The exit status, standard output and standard error."""
    out, err = process.communicate(stdin.encode(), timeout=120)
    messages = (err or b"").decode()
    assert "Traceback" not in messages and "fault in htmlql" not in messages, messages
    return process.returncode, (out or b"").decode(), messages
