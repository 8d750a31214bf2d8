"""The server's hold on the worker: calls, progress, cancelling, and a new worker when one is lost."""

from __future__ import annotations

import os
import signal
import sys
import threading
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future, wait
from contextlib import suppress
from itertools import count
from multiprocessing import get_context
from typing import Any

from htmlql.facts.errors import HtmlqlError
from htmlql.ui.workbench.launch import Launch
from htmlql.ui.workbench.worker import (
    CANCELLED,
    INTERRUPT,
    PAGES_DONE,
    PAGES_KNOWN,
    WAS_CANCELLED,
    ActionCall,
    ActionReply,
    refusal,
    work,
)

_PATIENCE = 3
"""Seconds that a job gets to stop by itself, which keeps the session's logins."""
_SECONDS_BETWEEN_LOOKS = 0.25
_LOST = refusal("the process that runs queries ended, perhaps for lack of memory; try again", 500)


class _Process:
    def __init__(self, launch: Launch) -> None:
        context = get_context("spawn")
        self.shared = context.RawArray("q", 3)
        self._connection, theirs = context.Pipe()
        self._process = context.Process(target=work, args=(theirs, self.shared, launch))
        self._process.start()
        theirs.close()
        try:
            error = self._connection.recv()
        except EOFError:
            error = HtmlqlError("the process that runs queries could not start")
        if error:
            self._process.join()
            raise error
        self.is_alive = True
        self._waiting: dict[int, Future[ActionReply]] = {}
        self._lock = threading.Lock()
        threading.Thread(target=self._receive, daemon=True).start()

    def send(self, call: ActionCall) -> Future[ActionReply]:
        answer: Future[ActionReply] = Future()
        with self._lock, suppress(OSError):
            if self.is_alive:
                self._waiting[call.number] = answer
                self._connection.send(call)
            else:
                answer.set_result(_LOST)
        return answer

    def _receive(self) -> None:
        with suppress(EOFError, OSError):
            while True:
                number, reply = self._connection.recv()
                self._waiting.pop(number).set_result(reply)
        with self._lock:
            self.is_alive = False
            while self._waiting:
                self._waiting.popitem()[1].set_result(_LOST)

    def stop(self, number: int, answer: Future[ActionReply]) -> None:
        self.shared[CANCELLED] = number
        if sys.platform == "win32":
            with self._lock, suppress(OSError):
                self._connection.send(INTERRUPT)
        elif self._process.pid and self._process.is_alive():
            os.kill(self._process.pid, signal.SIGINT)
        if wait([answer], _PATIENCE).not_done:
            self._process.kill()

    def close(self) -> None:
        with suppress(OSError):
            self._connection.send(None)
        self._process.join(_PATIENCE)
        self._process.kill()


class Supervisor:
    def __init__(self, launch: Launch) -> None:
        """Raises what `htmlql run` would for such sources and options."""
        self.launch = launch
        self._process = _Process(launch)
        self._numbers = count(1)
        self._lock = threading.RLock()
        self._turn = threading.Condition(self._lock)
        self._job: tuple[str, int, Future[ActionReply]] | None = None
        # A cancel can overtake its job on the way here.
        self._cancelled: deque[str] = deque(maxlen=100)

    def look_up(self, action: str, arguments: dict[str, Any]) -> ActionReply:
        return self._send(action, arguments)[1].result()

    def run(
        self, name: str, action: str, arguments: dict[str, Any], is_abandoned: Callable[[], bool]
    ) -> ActionReply:
        """The browser names a job, to ask about it and to cancel it. A reload abandons it."""
        with self._turn:
            self._turn.wait_for(lambda: self._job is None or name in self._cancelled)
            if name in self._cancelled:
                return WAS_CANCELLED
            self._process.shared[PAGES_DONE] = self._process.shared[PAGES_KNOWN] = 0
            number, answer = self._send(action, arguments)
            self._job = name, number, answer
        while wait([answer], _SECONDS_BETWEEN_LOOKS).not_done:
            if is_abandoned() and name not in self._cancelled:
                self.cancel(name)
        reply = answer.result()
        with self._turn:
            self._job = None
            self._turn.notify_all()
            return WAS_CANCELLED if name in self._cancelled else reply

    def progress(self, name: str) -> dict[str, int]:
        job, shared = self._job, self._process.shared
        if job and job[0] == name:
            return {"done": shared[PAGES_DONE], "known": shared[PAGES_KNOWN]}
        return {"waiting": job is not None}

    def cancel(self, name: str) -> None:
        with self._turn:
            self._cancelled.append(name)
            self._turn.notify_all()
            job, process = self._job, self._process
        if job and job[0] == name:
            process.stop(*job[1:])

    def close(self) -> None:
        if job := self._job:
            self.cancel(job[0])
        self._process.close()

    def _send(self, action: str, arguments: dict[str, Any]) -> tuple[int, Future[ActionReply]]:
        with self._lock:
            if not self._process.is_alive:
                self._process = _Process(self.launch)
            number = next(self._numbers)
            return number, self._process.send(ActionCall(number, action, arguments))
