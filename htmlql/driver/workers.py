"""Spreads pages over this process, local worker processes or a Dask cluster, in the same batches."""

from __future__ import annotations

import os
import signal
import sys
import threading
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import chain
from typing import TYPE_CHECKING, Any

from htmlql.driver import cluster
from htmlql.driver.garbage_collection import PATIENT
from htmlql.driver.page_work import PageAnswer, PageJob, PageTask
from htmlql.driver.stored_rows import StoringWorker
from htmlql.facts.reading.document import Document

if TYPE_CHECKING:
    from concurrent.futures import Executor, Future

_WORTH_WORKERS = 1_000_000
"""Bytes of pages. Less is read sooner here than workers can start."""
_BATCH_BYTES = (150_000, 2_000_000)
"""Batches grow during a run: small ones share out a small job evenly, and large ones cost less to send."""
_BYTES_FOR_A_PAGE = 2_000
"""What a page costs whatever its size."""
_SLOW_PATH = 20
"""About how many times slower html5lib and pyDatalog are, which makes workers worth it that much sooner."""
_MOST_ON_WINDOWS = 60
"""Windows cannot wait for more processes at once."""

_kept = threading.local()


def answer_batch(token: str, job: PageJob, tasks: list[PageTask]) -> list[PageAnswer]:
    """Runs in a worker, which keeps its compiled clauses from one batch of a run to the next."""
    if getattr(_kept, "token", None) != token:
        _kept.token, _kept.worker = token, StoringWorker(job)
    answers = list(map(_kept.worker.answer, tasks))
    _kept.worker.flush()
    return answers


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
        return 1  # It may have no children.
    count = jobs or (1 if _is_a_worker() else cores())
    return min(count, _MOST_ON_WINDOWS) if sys.platform == "win32" else count


class Workers:
    def __init__(
        self,
        job: PageJob,
        jobs: int | None,
        client: Any = None,
        idle: list[StoringWorker] | None = None,
        *,
        is_prompt: bool = False,
    ) -> None:
        """`client` is a Dask client. `idle` has the page workers that this program's earlier runs left.

        With `is_prompt`, no page waits in a batch for a later download.
        """
        self._idle = [] if idle is None else idle
        self.local = self._local_worker(job)
        self._job = job
        self._jobs = jobs
        self._client = client
        self._is_prompt = is_prompt
        self._pool: Executor | None = None
        self._running: dict[Future[list[PageAnswer]], list[PageTask]] = {}
        is_slow = job.clauses_text is not None or job.settings.parser != "lexbor"
        self._weight = _SLOW_PATH if is_slow else 1

    def _local_worker(self, job: PageJob) -> StoringWorker:
        try:
            worker = self._idle.pop()
        except IndexError:
            return StoringWorker(job)
        return worker if worker.take_on(job) else StoringWorker(job)

    @cached_property
    def _token(self) -> str:
        return os.urandom(8).hex()

    @cached_property
    def _count(self) -> int:
        return max(1, sum(self._client.nthreads().values())) if self._client else _processes(self._jobs)

    def answers(
        self, tasks: Iterable[tuple[PageTask, int]], are_several: bool = True
    ) -> Iterator[PageAnswer]:
        """For tasks with their sizes in bytes, in any order."""
        if not self._client and (not are_several or self._count == 1):
            yield from (self.local.answer(task) for task, _ in tasks)
            return
        if self._is_prompt:
            on_disk = []
            for task, size in tasks:
                if isinstance(task.content, Document):
                    yield self.local.answer(task)
                else:
                    on_disk.append((task, size))
            tasks = on_disk
        batches, first, size = self._batches(tasks), [], 0
        for batch, size in batches:
            first.append(batch)
            if size >= _WORTH_WORKERS:
                break
        if size < _WORTH_WORKERS and not self._client:
            yield from (self.local.answer(task) for batch in first for task in batch)
            return
        for batch in chain(first, (batch for batch, _ in batches)):
            self._submit(batch)
            yield from self._collect(leaving=3 * self._count)
        yield from self._collect(leaving=0)

    def _batches(self, tasks: Iterable[tuple[PageTask, int]]) -> Iterator[tuple[list[PageTask], int]]:
        """Each with the size of all so far."""
        least, most = _BATCH_BYTES
        batch: list[PageTask] = []
        size = sent = 0
        for task, page_size in tasks:
            batch.append(task)
            size += (page_size + _BYTES_FOR_A_PAGE) * self._weight
            if size - sent >= min(max(least, sent // 16), most):
                yield batch, size
                batch, sent = [], size
        if batch:
            yield batch, size

    def _submit(self, batch: list[PageTask]) -> None:
        from concurrent.futures import BrokenExecutor, Future

        self._pool = self._pool or self._new_pool()
        try:
            future = self._pool.submit(answer_batch, self._token, self._job, batch)
        except BrokenExecutor as fault:
            future = Future()
            future.set_exception(fault)
        self._running[future] = batch

    def _collect(self, leaving: int) -> Iterator[PageAnswer]:
        from concurrent.futures import FIRST_COMPLETED, wait

        while len(self._running) > leaving:
            done = wait(self._running, cluster.PATIENCE if self._client else None, FIRST_COMPLETED).done
            if not done:
                cluster.check_workers(self._client)
            for future in done:
                if _worker_died(future):
                    yield from self._recover()
                    break
                del self._running[future]
                yield from future.result()

    def _recover(self) -> Iterator[PageAnswer]:
        """Runs the unanswered batches one by one, halving any that kills its worker to find the page."""
        suspects = list(self._running.values())
        self._stop_pool()
        while suspects:
            batch = suspects.pop()
            self._submit(batch)
            future, _ = self._running.popitem()
            if not _worker_died(future):
                yield from future.result()
                continue
            self._stop_pool()
            if len(batch) > 1:
                suspects += [batch[: len(batch) // 2], batch[len(batch) // 2 :]]
            else:
                yield PageAnswer(batch[0].address, failure="the worker process died while reading it")

    def _new_pool(self) -> Executor:
        pool: Executor
        if self._client:
            pool = self._client.get_executor(pure=False)
        elif _is_single_threaded():
            from concurrent.futures import ProcessPoolExecutor
            from multiprocessing import get_context

            pool = ProcessPoolExecutor(self._count, get_context("fork"), _prepare_worker, (os.getpid(),))
        else:
            # Forking beside threads is unsafe, and `spawn` would run the user's script again.
            import loky

            pool = loky.ProcessPoolExecutor(self._count, initializer=_prepare_worker, initargs=(os.getpid(),))
        return pool

    def close(self) -> None:
        self._stop_pool()
        self.local.flush()
        self._idle.append(self.local)

    def _stop_pool(self) -> None:
        pool, self._pool = self._pool, None
        for future in self._running:
            future.cancel()
        if pool and self._running:
            for process in list((getattr(pool, "_processes", None) or {}).values()):
                process.terminate()
        self._running = {}
        if pool:
            pool.shutdown()


def _is_single_threaded() -> bool:
    """Only Linux tells, and it also counts the threads that libraries such as NumPy start outside Python."""
    return os.path.isdir("/proc/self/task") and len(os.listdir("/proc/self/task")) == 1


def _worker_died(future: Future[list[PageAnswer]]) -> bool:
    from concurrent.futures import BrokenExecutor

    if future.cancelled():
        raise cluster.lost()
    fault = future.exception()
    return isinstance(fault, BrokenExecutor) or type(fault).__name__ == "KilledWorker"


def _prepare_worker(parent: int) -> None:
    """Ctrl-C is the parent's to handle, and a worker must not outlive a parent that was killed."""
    import gc
    import time

    from htmlql.facts.reading.html.malloc import keep_freed_memory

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
    keep_freed_memory()
    gc.freeze()
    gc.set_threshold(*PATIENT)
