"""Spreads pages over this process, local worker processes or a Dask cluster, in the same batches."""

from __future__ import annotations

import os
import threading
from collections.abc import Iterable, Iterator
from functools import cached_property, partial
from itertools import chain
from typing import TYPE_CHECKING, Any

from htmlql.driver.page_work import PageAnswer, PageJob, PageTask
from htmlql.driver.stored_rows import StoringWorker
from htmlql.facts.reading.document import Document

if TYPE_CHECKING:
    from htmlql.driver.pool import Pool

WORKER_DIED = "the worker process died while reading it"
_WORTH_WORKERS = 1_000_000
"""Fewer bytes of pages than this are read in this process before workers could even start."""
_BATCH_BYTES = (150_000, 2_000_000)
"""Batches grow during a run: small ones share out a small job evenly, and large ones cost less to send."""
_BYTES_FOR_A_PAGE = 2_000
"""What a page costs whatever its size."""
_SLOW_PATH = 20
"""About how many times slower html5lib and pyDatalog are, which makes workers worth it that much sooner."""

_kept = threading.local()


def answer_batch(token: str, job: PageJob, tasks: list[PageTask]) -> list[PageAnswer]:
    """Runs in a worker, which keeps its compiled clauses from one batch of a run to the next."""
    if getattr(_kept, "token", None) != token:
        _kept.token, _kept.worker = token, StoringWorker(job)
    answers = list(map(_kept.worker.answer, tasks))
    _kept.worker.flush()
    return answers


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
        self._client = client
        self._is_prompt = is_prompt
        self._jobs = jobs
        self._pool: Pool[Any, Any] | None = None
        is_slow = job.clauses_text is not None or job.settings.parser != "lexbor"
        self._weight = _SLOW_PATH if is_slow else 1

    def _local_worker(self, job: PageJob) -> StoringWorker:
        try:
            worker = self._idle.pop()
        except IndexError:
            return StoringWorker(job)
        return worker if worker.take_on(job) else StoringWorker(job)

    @property
    def pool(self) -> Pool[Any, Any]:
        from htmlql.driver.pool import Pool

        self._pool = self._pool or Pool(self._jobs, self._client)
        return self._pool

    @cached_property
    def _token(self) -> str:
        return os.urandom(8).hex()

    def answers(
        self, tasks: Iterable[tuple[PageTask, int]], are_several: bool = True
    ) -> Iterator[PageAnswer]:
        """For tasks with their sizes in bytes, in any order."""
        if not self._client and (not are_several or self.pool.count == 1):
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
        work = partial(answer_batch, self._token, self._job)
        for batch, answers in self.pool.results(work, chain(first, (batch for batch, _ in batches)), _halves):
            yield from answers or [PageAnswer(batch[0].address, failure=WORKER_DIED)]

    def _batches(self, tasks: Iterable[tuple[PageTask, int]]) -> Iterator[tuple[list[PageTask], int]]:
        """Each batch, with the total size of it and all earlier ones."""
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

    def close(self) -> None:
        if self._pool:
            self._pool.close()
        self.local.flush()
        self._idle.append(self.local)


def _halves(batch: list[PageTask]) -> list[list[PageTask]]:
    return [batch[: len(batch) // 2], batch[len(batch) // 2 :]] if len(batch) > 1 else []
