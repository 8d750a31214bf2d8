"""Politeness to one host: how many requests at a time, how far apart, and when to give up."""

from __future__ import annotations

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

from htmlql.web.addresses import host_and_port
from htmlql.web.fetching.resolver import is_loopback
from htmlql.web.messages import failure
from htmlql.web.settings import WebSettings

LOOPBACK_CONNECTIONS = 8
_CONNECTIONS = 4
_DELAY = 0.25


class Host:
    def __init__(self, origin: str, settings: WebSettings) -> None:
        near = is_loopback(host_and_port(origin)[0])
        self.connections = settings.connections or (LOOPBACK_CONNECTIONS if near else _CONNECTIONS)
        self._delay = settings.delay if settings.delay is not None else 0.0 if near else _DELAY
        self._slots = threading.Semaphore(self.connections)
        self._lock = threading.Lock()
        self._last_start = self._paused_until = float("-inf")

    def slow_to(self, delay: float) -> None:
        self._delay = max(self._delay, delay)

    def pause(self, seconds: float) -> None:
        """Hold back every request, not just the one that was told to wait."""
        with self._lock:
            self._paused_until = max(self._paused_until, time.monotonic() + seconds)

    @contextmanager
    def turn(self, stopped: threading.Event) -> Iterator[None]:
        with self._slots:
            while (wait := self._start()) > 0:
                rest(wait, stopped)
            if stopped.is_set():
                raise failure("interrupted")
            yield

    def _start(self) -> float:
        """Takes the next start if it is due. Otherwise, the seconds until it is."""
        with self._lock:
            now = time.monotonic()
            wait = max(self._last_start + self._delay, self._paused_until) - now
            if wait <= 0:
                self._last_start = now
            return wait


def rest(seconds: float, stopped: threading.Event) -> None:
    if stopped.wait(seconds):
        raise failure("interrupted")
