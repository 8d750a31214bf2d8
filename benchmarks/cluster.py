"""A Dask cluster on loopback, started with the commands that a user would type."""

from __future__ import annotations

import json
import subprocess
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from htmlql.benchmarks.processes import Launcher
from htmlql.facts.errors import SourceError

_PATIENCE = 120
_PRIVATE = ("--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0")


class Cluster(NamedTuple):
    address: str
    scheduler: subprocess.Popen[bytes]
    workers: list[subprocess.Popen[bytes]]


@contextmanager
def local_cluster(launcher: Launcher, folder: Path, workers: int) -> Iterator[Cluster]:
    from distributed import Client

    file = folder / "scheduler.json"
    with ExitStack() as stack:
        command = ["-m", "dask", "scheduler", *_PRIVATE, "--port", "0", "--scheduler-file", str(file)]
        scheduler = stack.enter_context(launcher.start(command))
        address = _address(scheduler, file)
        command = ["-m", "dask", "worker", address, *_PRIVATE, "--nthreads", "1", "--no-nanny"]
        command += ["--local-directory", str(folder)]
        started = [stack.enter_context(launcher.start(command)) for _ in range(workers)]
        with Client(address, set_as_default=False) as client:  # type: ignore[no-untyped-call]
            client.wait_for_workers(workers, _PATIENCE)
        yield Cluster(address, scheduler, started)


def _address(scheduler: subprocess.Popen[bytes], file: Path) -> str:
    deadline = time.monotonic() + _PATIENCE
    while scheduler.poll() is None and time.monotonic() < deadline:
        with suppress(FileNotFoundError, json.JSONDecodeError):
            return str(json.loads(file.read_text())["address"])
        time.sleep(0.05)
    raise SourceError("the Dask scheduler did not start; `dask scheduler` will say why")
