"""Spares a run the cycle collector's passes over millions of fresh tuples, none of which is in a cycle."""

from __future__ import annotations

import gc
import threading

PATIENT = (200_000, 20, 100)


class _PatientCollector:
    """A context manager. The last of several threads to leave puts the caller's thresholds back."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._inside = 0
        self._usual = gc.get_threshold()

    def __enter__(self) -> None:
        with self._lock:
            if not self._inside:
                self._usual = gc.get_threshold()
                if 0 < self._usual[0] < PATIENT[0]:
                    gc.set_threshold(*PATIENT)
            self._inside += 1

    def __exit__(self, *details: object) -> None:
        with self._lock:
            self._inside -= 1
            if not self._inside:
                gc.set_threshold(*self._usual)


_COLLECTOR = _PatientCollector()


def patient_collector() -> _PatientCollector:
    return _COLLECTOR
