"""Running one Python program from start to exit, under the same conditions as every other."""

from __future__ import annotations

import os
import signal
import subprocess
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from threading import current_thread, main_thread
from typing import Any, NamedTuple

import htmlql

_STOPWATCH = Path(__file__).with_name("stopwatch.py")
_LONG_RUN = 20
"""Seconds. In a longer run, the time spent compiling modules hardly counts."""


class Finished(NamedTuple):
    output: bytes
    seconds: float
    cpu_seconds: float
    peak_bytes: int
    """Of the largest process among the program and its workers."""


class ProgramError(Exception):
    """It ended with an error, or did not end in time."""


class Launcher:
    def __init__(self, folder: Path, timeout: float) -> None:
        self._folder = folder
        self._timeout = timeout
        self._bytecode = folder / "bytecode"
        # A source tree or a read-only install may have no bytecode, so every program gets it from one place.
        self._environment = os.environ | {
            "PYTHONPYCACHEPREFIX": str(self._bytecode),
            "PYTHONHASHSEED": "0",
            "no_proxy": "127.0.0.1",
        }
        for name in ("PYTHONDONTWRITEBYTECODE", "PYTHONUNBUFFERED"):
            self._environment.pop(name, None)
        # The programs must import this htmlql, even where it was found through the working folder.
        home = Path(htmlql.__file__).parent.parent
        paths = [os.path.abspath(path) for path in os.environ.get("PYTHONPATH", "").split(os.pathsep) if path]
        if (home / "setup.cfg").exists():
            paths.insert(0, str(home))
        self._environment["PYTHONPATH"] = os.pathsep.join(paths)

    def time(self, arguments: Sequence[str]) -> Finished:
        """A short run that had to compile a module is a warm-up, and is made again."""
        compiled = self._compiled()
        finished = self.run(arguments)
        is_fair = self._compiled() == compiled or finished.seconds > _LONG_RUN
        return finished if is_fair else self.run(arguments)

    def run(self, arguments: Sequence[str]) -> Finished:
        output, errors, figures = (self._folder / name for name in ("stdout", "stderr", "figures"))
        timed = ["-I", "-S", str(_STOPWATCH), str(figures), sys.executable, *arguments]
        with output.open("wb") as out, errors.open("wb") as err, self.start(timed, out, err) as process:
            try:
                is_stopwatch_broken = process.wait(self._timeout) != 0
            except subprocess.TimeoutExpired:
                raise ProgramError(f"stopped after {self._timeout:g} s (--timeout)") from None
        status, *numbers = ["1"] if is_stopwatch_broken else figures.read_text().split()
        if status != "0":
            said = errors.read_text("utf-8", "replace").strip().splitlines()
            lines = [line for line in said if line.startswith(("error:", "incomplete:"))][:1] or said[-1:]
            raise ProgramError(": ".join([f"exit status {status}", *lines]))
        return Finished(output.read_bytes(), float(numbers[0]), float(numbers[1]), int(numbers[2]))

    @contextmanager
    def start(
        self, arguments: Sequence[str], out: Any = subprocess.DEVNULL, err: Any = subprocess.DEVNULL
    ) -> Iterator[subprocess.Popen[bytes]]:
        """Whatever is left of the program and its children ends with the block."""
        process = None
        try:
            # Interrupted inside Popen, we would lose hold of a child that goes on writing into the folder.
            with _interrupts_deferred():
                process = subprocess.Popen(
                    [sys.executable, *arguments],
                    stdin=subprocess.DEVNULL,
                    stdout=out,
                    stderr=err,
                    cwd=self._folder,
                    env=self._environment,
                    start_new_session=True,
                )
            yield process
        finally:
            if process and process.poll() is None:
                with suppress(ProcessLookupError):
                    os.killpg(process.pid, signal.SIGKILL)
                process.wait()

    def _compiled(self) -> int:
        return sum(len(files) for _, _, files in os.walk(self._bytecode))


@contextmanager
def _interrupts_deferred() -> Iterator[None]:
    """Swaps the handlers, since a child would inherit a signal mask. Only the main thread gets signals."""
    received: list[int] = []
    numbers = (signal.SIGINT, signal.SIGTERM) if current_thread() is main_thread() else ()
    handlers = {each: signal.signal(each, lambda number, _: received.append(number)) for each in numbers}
    try:
        yield
    finally:
        for each, handler in handlers.items():
            signal.signal(each, handler)
        if received:
            signal.raise_signal(received[0])
