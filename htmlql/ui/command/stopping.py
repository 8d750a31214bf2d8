"""An orderly end when the process is told to stop, for commands that would leave something behind."""

from __future__ import annotations

import os
import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def stops_as_interruptions() -> Iterator[None]:
    """SIGTERM and SIGHUP act as Ctrl-C does, unless something such as `nohup` has said otherwise."""
    process = os.getpid()

    def stop(number: int, frame: object) -> None:
        if os.getpid() != process:
            os._exit(1)  # A forked worker, which its pool is ending.
        raise KeyboardInterrupt

    known = [each for each in signal.Signals if each.name in ("SIGTERM", "SIGHUP")]
    may_handle = threading.current_thread() is threading.main_thread()
    stops = [each for each in known if may_handle and signal.getsignal(each) == signal.SIG_DFL]
    for each in stops:
        signal.signal(each, stop)
    try:
        yield
    finally:
        for each in stops:
            signal.signal(each, signal.SIG_DFL)
