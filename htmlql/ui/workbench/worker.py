"""The process that answers. Jobs run in its main thread, where a signal stops even a regular expression."""

from __future__ import annotations

import _thread
import json
import os
import signal
import sys
import threading
import traceback
from collections.abc import Callable
from contextlib import suppress
from importlib import import_module
from multiprocessing.connection import Connection
from queue import SimpleQueue
from typing import TYPE_CHECKING, Any, NamedTuple

from htmlql.facts.errors import HtmlqlError, QueryError
from htmlql.ui.workbench.launch import Launch

if TYPE_CHECKING:
    from htmlql.ui.workbench.desk import Desk

JOBS = {"run": "queries", "prove": "proofs", "diagnose": "proofs", "learn": "teaching", "repair": "teaching"}
"""The actions that report progress and can be cancelled, each with its module. One runs at a time."""
LOOKUPS = {
    **dict.fromkeys(("start", "list_pages", "open_page", "facts"), "browsing"),
    **dict.fromkeys(("rows", "download"), "answers"),
    **dict.fromkeys(("forms", "submit", "draw_map"), "mapping"),
    **dict.fromkeys(("check", "moved"), "queries"),
    **dict.fromkeys(("patterns", "link_patterns", "fit"), "picking"),
}

CANCELLED, PAGES_DONE, PAGES_KNOWN = range(3)
"""Places in the numbers that both processes share. The first holds the number of a call."""
_SECONDS_TO_RETRY = 0.05


class ActionCall(NamedTuple):
    number: int
    action: str
    arguments: dict[str, Any]


class ActionReply(NamedTuple):
    status: int
    body: bytes
    content_type: str = "application/json"


def as_json(data: object, status: int = 200) -> ActionReply:
    return ActionReply(status, json.dumps(data, separators=(",", ":")).encode())


def refusal(message: str, status: int = 400, **details: object) -> ActionReply:
    return as_json({"message": message, **details}, status)


INTERRUPT = ActionCall(0, "interrupt", {})
"""Stands in for the signal on Windows, where sending SIGINT to a process ends it."""
WAS_CANCELLED = refusal("Cancelled.", 409, cancelled=True)


def work(connection: Connection, shared: Any, launch: Launch) -> None:
    """First sends the error that keeps it from starting, or None."""
    worker = _Worker(connection, shared)
    signal.signal(signal.SIGINT, worker.interrupt)
    from htmlql.ui.workbench.desk import Desk

    try:
        desk = Desk(launch, worker.progress)
    except HtmlqlError as error:
        connection.send(error)
        return
    connection.send(None)
    try:
        worker.serve(desk)
    finally:
        desk.close()


class _Worker:
    def __init__(self, connection: Connection, shared: Any) -> None:
        self._connection = connection
        self._shared = shared
        self._sending = threading.Lock()
        self._jobs: SimpleQueue[ActionCall | None] = SimpleQueue()
        self._running: int | None = None

    def progress(self, done: int, known: int) -> None:
        self._shared[PAGES_DONE], self._shared[PAGES_KNOWN] = done, known

    def interrupt(self, *details: object) -> None:
        if self._running == self._shared[CANCELLED]:
            self._running = None
            raise KeyboardInterrupt

    def _on_ignored_error(self, ignored: sys.UnraisableHookArgs) -> None:
        """Python ignores an interrupt that lands in a finaliser, so that one is sent again."""
        if ignored.exc_type is KeyboardInterrupt:
            self._running = self._shared[CANCELLED]
            threading.Timer(_SECONDS_TO_RETRY, _interrupt_job).start()
        else:
            sys.__unraisablehook__(ignored)

    def serve(self, desk: Desk) -> None:
        sys.unraisablehook = self._on_ignored_error
        threading.Thread(target=self._listen, args=(desk,), daemon=True).start()
        while call := self._jobs.get():
            try:
                self._running = call.number
                self.interrupt()
                reply = _reply(desk, call)
                self._running = None
            except KeyboardInterrupt:
                reply = WAS_CANCELLED
            self._send(call, reply)

    def _listen(self, desk: Desk) -> None:
        def look_up(call: ActionCall) -> None:
            self._send(call, _reply(desk, call))

        with suppress(EOFError, OSError):
            while call := self._connection.recv():
                if call == INTERRUPT:
                    _interrupt_job()
                elif call.action in JOBS:
                    self._jobs.put(call)
                else:
                    threading.Thread(target=look_up, args=(call,), daemon=True).start()
        # The server has gone, so nobody waits for the job in hand.
        self._jobs.put(None)
        if (running := self._running) is not None:
            self._shared[CANCELLED] = running
            _interrupt_job()

    def _send(self, call: ActionCall, reply: ActionReply) -> None:
        with self._sending, suppress(OSError):
            self._connection.send((call.number, reply))


def _interrupt_job() -> None:
    """A real signal also wakes a job that is waiting for a page."""
    if sys.platform == "win32":
        _thread.interrupt_main()
    else:
        os.kill(os.getpid(), signal.SIGINT)


def _reply(desk: Desk, call: ActionCall) -> ActionReply:
    try:
        module = import_module(f"htmlql.ui.workbench.{(JOBS | LOOKUPS)[call.action]}")
        action: Callable[..., object] = getattr(module, call.action)
        answer = action(desk, **call.arguments)
        return (
            ActionReply(200, answer, "application/octet-stream")
            if isinstance(answer, bytes)
            else as_json(answer)
        )
    except QueryError as error:
        place = {name: getattr(error, name) for name in ("file", "line", "column", "length", "hint")}
        return refusal(error.message, **place)
    except HtmlqlError as error:
        return refusal(str(error))
    except Exception as error:
        if os.environ.get("HTMLQL_DEBUG"):
            traceback.print_exc()
        return refusal(f"htmlql could not do this ({type(error).__name__}: {error})", 500)
