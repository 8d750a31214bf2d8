"""Local worker processes or a Dask cluster as one kind of pool, which outlives the death of a worker."""

from __future__ import annotations

import os
import sys
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any, Generic, TypeVar

from htmlql.driver import cluster
from htmlql.driver.garbage_collection import PATIENT

if TYPE_CHECKING:
    from concurrent.futures import Executor, Future

_MOST_ON_WINDOWS = 60
"""Windows cannot wait for more processes at once."""

_Task = TypeVar("_Task")
_Result = TypeVar("_Result")


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _is_a_worker() -> bool:
    """Whether the caller has shared the cores out already, in a pool of processes or a Dask cluster."""
    if "multiprocessing" in sys.modules and sys.modules["multiprocessing"].parent_process():
        return True
    try:
        return "distributed" in sys.modules and bool(sys.modules["distributed"].get_worker())
    except ValueError:
        return False


def _processes(jobs: int | None) -> int:
    if "multiprocessing" in sys.modules and sys.modules["multiprocessing"].current_process().daemon:
        return 1  # A daemon process is not allowed to start others.
    count = jobs or (1 if _is_a_worker() else cores())
    return min(count, _MOST_ON_WINDOWS) if sys.platform == "win32" else count


class Pool(Generic[_Task, _Result]):
    """Its workers start only when the first task comes."""

    def __init__(self, jobs: int | None, client: Any = None) -> None:
        """`client` is a Dask client."""
        self._jobs = jobs
        self._client = client
        self._executor: Executor | None = None
        self._running: dict[Future[_Result], _Task] = {}

    @cached_property
    def count(self) -> int:
        return max(1, sum(self._client.nthreads().values())) if self._client else _processes(self._jobs)

    def results(
        self,
        work: Callable[[_Task], _Result],
        tasks: Iterable[_Task],
        halves: Callable[[_Task], Sequence[_Task]] = lambda task: (),
    ) -> Iterator[tuple[_Task, _Result | None]]:
        """Each task with its result, in any order.

        A task that kills its worker is tried again in `halves`. If it has none, its result is None.
        """
        self._work, self._halves = work, halves
        for task in tasks:
            self._submit(task)
            yield from self._collect(leaving=3 * self.count)
        yield from self._collect(leaving=0)

    def _submit(self, task: _Task) -> None:
        from concurrent.futures import BrokenExecutor, Future

        self._executor = self._executor or self._new_executor()
        try:
            future = self._executor.submit(_call, self._work, task)
        except BrokenExecutor as fault:
            future = Future()
            future.set_exception(fault)
        self._running[future] = task

    def _collect(self, leaving: int) -> Iterator[tuple[_Task, _Result | None]]:
        from concurrent.futures import FIRST_COMPLETED, wait

        while len(self._running) > leaving:
            done = wait(self._running, cluster.PATIENCE if self._client else None, FIRST_COMPLETED).done
            if not done:
                cluster.check_workers(self._client)
            for future in done:
                if _worker_died(future):
                    yield from self._recover()
                    break
                yield self._running.pop(future), future.result()

    def _recover(self) -> Iterator[tuple[_Task, _Result | None]]:
        """Runs the unanswered tasks one by one, to find the one that kills its worker."""
        suspects = list(self._running.values())
        self.close()
        while suspects:
            self._submit(suspects.pop())
            future, task = self._running.popitem()
            if not _worker_died(future):
                yield task, future.result()
                continue
            self.close()
            if halves := self._halves(task):
                suspects += halves
            else:
                yield task, None

    def _new_executor(self) -> Executor:
        pool: Executor
        if self._client:
            pool = self._client.get_executor(pure=False)
        elif _is_single_threaded():
            from concurrent.futures import ProcessPoolExecutor
            from multiprocessing import get_context

            pool = ProcessPoolExecutor(self.count, get_context("fork"), _prepare_worker, (os.getpid(),))
        else:
            # Forking beside threads is unsafe, and `spawn` would run the user's script again.
            import loky

            pool = loky.ProcessPoolExecutor(self.count, initializer=_prepare_worker, initargs=(os.getpid(),))
        return pool

    def close(self) -> None:
        pool, self._executor = self._executor, None
        for future in self._running:
            future.cancel()
        if pool and self._running:
            for process in list((getattr(pool, "_processes", None) or {}).values()):
                process.terminate()
        self._running = {}
        if pool:
            pool.shutdown()


def _call(work: Callable[[_Task], _Result], task: _Task) -> _Result:
    """Submitted instead of `work`, since Dask hashes all arguments of a `partial` just to name the task."""
    return work(task)


def _is_single_threaded() -> bool:
    """Only Linux tells, and it also counts the threads that libraries such as NumPy start outside Python."""
    return os.path.isdir("/proc/self/task") and len(os.listdir("/proc/self/task")) == 1


def _worker_died(future: Future[Any]) -> bool:
    from concurrent.futures import BrokenExecutor

    if future.cancelled():
        raise cluster.lost()
    fault = future.exception()
    return isinstance(fault, BrokenExecutor) or type(fault).__name__ == "KilledWorker"


def _prepare_worker(parent: int) -> None:
    """Ctrl-C is the parent's to handle, and a worker must not outlive a parent that was killed."""
    import gc
    import signal
    import time

    def leave_with_parent() -> None:
        if sys.platform == "win32":
            # There `getppid` names a venv's launcher, and goes on naming a parent that has ended.
            import _winapi

            _winapi.WaitForSingleObject(
                _winapi.OpenProcess(_winapi.SYNCHRONIZE, False, parent), _winapi.INFINITE
            )
        else:
            while os.getppid() == parent:
                time.sleep(0.5)
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=leave_with_parent, daemon=True).start()
    gc.freeze()
    gc.set_threshold(*PATIENT)
