"""The shell as a real process on a pseudo-terminal."""

import json
import os
import re
import select
import subprocess
import sys
import threading

import pytest
from web_server import Site, stall

pty = pytest.importorskip("pty", reason="this system has no pseudo-terminals")

ESCAPES = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]|\r")
READY = b"\x1b[?2004h"
"""The prompt switches on bracketed paste as it starts to read keys."""
# Opening the terminal in a new session makes it the controlling one, so that Ctrl-C is a signal.
LAUNCH = "import os, sys; os.close(os.open(os.ttyname(0), os.O_RDWR)); os.execv(sys.argv[1], sys.argv[1:])"


class Terminal:
    def __init__(self, *words):
        import termios

        self.screen, inner = pty.openpty()
        termios.tcsetwinsize(inner, (40, 120))
        self.process = subprocess.Popen(
            [sys.executable, "-S", "-c", LAUNCH, sys.executable, "-m", "htmlql", "shell", *words],
            stdin=inner,
            stdout=inner,
            stderr=inner,
            start_new_session=True,
            env=os.environ | {"TERM": "xterm", "PROMPT_TOOLKIT_NO_CPR": "1", "NO_COLOR": ""},
        )
        os.close(inner)
        self.raw = b""
        self.wait_for(READY)

    def wait_for(self, wanted, start=0):
        while wanted not in (self.raw[start:] if isinstance(wanted, bytes) else self.text(start)):
            assert select.select([self.screen], [], [], 60)[0], f"no {wanted!r} in:\n{self.text(start)}"
            self.raw += os.read(self.screen, 65536)
        return self.text(start)

    def text(self, start=0):
        return ESCAPES.sub("", self.raw[start:].decode(errors="replace"))

    def type(self, keys, until=READY):
        """What appears up to this text, or up to the next prompt."""
        start = len(self.raw)
        os.write(self.screen, keys.encode())
        return self.wait_for(until, start)

    def leave(self):
        os.write(self.screen, b"\x04")
        return self.process.wait(60)


@pytest.fixture
def terminal(folder):
    opened = []

    def start(*words):
        opened.append(Terminal(*words))
        return opened[-1]

    yield start
    for each in opened:
        each.process.kill()
        each.process.wait()
        os.close(each.screen)


def test_a_rule_over_several_lines_with_completion_colours_and_a_table(terminal):
    shell = terminal("site/teas")
    shell.type("teas : {{Tea => $Name, From => $O}} :-\r", until="...>")
    shell.type("$U : {Title => $Na\t", until="Title => $Name")
    shell.type(", *ori\t", until="Origin")
    shown = shell.type(" => $O}.\r")
    assert re.search(r"Tea +From", shown) and re.search(r"Dragon Well +China", shown) and "6 rows" in shown
    assert re.search(rb"\x1b\[0;35m\$Name", shell.raw)
    shell.type(".ru\t", until="list the rules")
    assert "Origin => $O}." in shell.type("les\r")
    assert shell.leave() == 0


def test_history_lasts_and_is_private(terminal, folder):
    first = terminal()
    first.type("sum : {40 +\r2}.\r")
    first.leave()
    second = terminal()
    second.type("\x1b[A", until="40")
    assert "{42}" in second.type("\r")
    assert (folder / ".state/htmlql/history").stat().st_mode & 0o077 == 0


def test_editing_a_rule_and_pasting_a_script(terminal):
    shell = terminal("--no-history")
    shell.type("\x1b[200~a : {1}.\n.engine seminaive\x1b[201~\r")
    shell.type(".edit\r", until="a : {1}.")
    assert "{1, 2}" in shell.type("\x7f\x7f, 2}.\r")
    listed = shell.type(".rules\r")
    assert "a : {1, 2}." in listed and "a : {1}." not in listed


def test_ctrl_c_cancels_a_query_or_a_line_and_keeps_the_rules(terminal):
    is_asked = threading.Event()
    site = Site({"/slow": lambda handler: (is_asked.set(), stall(handler))})
    try:
        shell = terminal()
        shell.type("kept : {1}.\r")
        os.write(shell.screen, f'slow : {{$T}} :- "{site.url}/slow" : {{Title => $T}}.\r'.encode())
        shell.wait_for("$T}.")
        assert is_asked.wait(60)
        assert "cancelled" in shell.type("\x03")
    finally:
        site.stop()
    shell.type("half : {", until="half")
    shell.type("\x03")
    listed = shell.type(".rules\r")
    assert "kept : {1}." in listed and "slow" not in listed and "half" not in listed
    assert shell.leave() == 0 and "Traceback" not in shell.text()


def test_a_page_s_control_characters_never_reach_the_terminal(terminal, folder):
    nasty = "\x1b]0;title\x07\x9b2J\u202e"
    name = "odd\x1b]0;name\x07.json"
    (folder / name).write_text(json.dumps({f"Key{nasty}": f"value{nasty}", "Plain": {nasty: "[bold]x"}}))
    shell = terminal(name)
    entries = [
        ".show",
        ".text",
        ".facts",
        ".pages",
        ".find value",
        "{$K => $V}",
        ".explain value",
        "{Key => $V}",
    ]
    for entry in [*entries, ".explain", ".rename Key => X"]:
        shell.type(f"{entry}\r")
    shell.type("{Ke\t", until="Key\\u001b")
    assert "[bold]x" in shell.text()
    assert not re.search("\x1b]|[\x07\x9b\u202e]", shell.raw.decode())
