"""Spares a run the cycle collector's passes over millions of fresh tuples, none of which is in a cycle."""

from __future__ import annotations

import gc
import threading
from collections.abc import Iterator
from contextlib import contextmanager

PATIENT = (200_000, 20, 100)

_lock = threading.Lock()
_usual: list[tuple[int, int, int]] = []


@contextmanager
def patient_collector() -> Iterator[None]:
    """The last of several threads to leave puts the caller's thresholds back."""
    with _lock:
        _usual.append(_usual[0] if _usual else gc.get_threshold())
        if gc.get_threshold()[0]:
            gc.set_threshold(*PATIENT)
    try:
        yield
    finally:
        with _lock:
            usual = _usual.pop()
            if not _usual:
                gc.set_threshold(*usual)
