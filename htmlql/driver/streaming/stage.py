"""One stratum of a stream, with the queue of rows that it has yet to match."""

from __future__ import annotations

import gc
from collections import defaultdict, deque
from collections.abc import Callable, Iterable, Iterator

from htmlql.driver.doubts import Doubts
from htmlql.driver.streaming.increments import Increments, Pace
from htmlql.driver.streaming.shelf import Shelf
from htmlql.engines.relations import Batch
from htmlql.facts.regrouping.templates import Row
from htmlql.translator.streaming.plan import StagePlan

MOST_ROWS = 1024
"""The most rows that a stage matches in one go."""
_MOST_PAGES = 256
"""If one go fetches more pages, the next takes half as many rows."""
_FACTS_HELD = 4096
"""A linear stage, which never needs its old rows, starts afresh once it holds this many."""


class Stage:
    def __init__(
        self, plan: StagePlan, new_increments: Callable[[], Increments], shelf: Shelf, doubts: Doubts
    ) -> None:
        self.plan = plan
        self.fetches = plan.fetches
        self.round = 0
        """In a recursion, the round of the rows that are being matched."""
        self._new_increments = new_increments
        self._shelf = shelf
        self._doubts = doubts
        self._increments: Increments | None = None
        self._queue: deque[tuple[int, str, Row]] = deque()
        self._size = 1 if self.fetches else MOST_ROWS
        self._has_started = False
        self._most_held = _FACTS_HELD

    @property
    def has_work(self) -> bool:
        """Rules that read no input run once, at the start."""
        return bool(self._queue) or not self._has_started

    def offer(self, predicate: str, rows: Iterable[Row], round: int = 0) -> None:
        if predicate in self.plan.inputs:
            self._queue.extend((round, predicate, row) for row in rows)

    def advance(self, pace: Pace) -> Iterator[dict[str, Batch]]:
        """Matches the next few rows. They are few at first, so that a limit ends a crawl soon."""
        self._has_started = True
        if self._increments is None:
            self._increments = self._new_increments()
            # Each new one indexes the settled results again, which must stay a small part of its work.
            self._most_held = _FACTS_HELD + 4 * self._held()
        pages_before = self._shelf.count
        yield from self._increments.matches(self.plan, self._next_rows(), self._shelf, pace)
        is_many = self._shelf.count - pages_before > _MOST_PAGES
        self._size = max(1, self._size // 2) if is_many else min(2 * self._size, MOST_ROWS)
        if self.plan.is_linear and self._is_full():
            self.forget()

    def forget(self) -> None:
        increments, self._increments = self._increments, None
        if increments and self.plan.stratum.is_recursive:
            self._doubts.note_recursion(self.plan.stratum, increments.relations)
        if increments:
            increments.close()
            # Pages and pyDatalog leave cycles behind, and the command has made the collector run seldom.
            gc.collect(1)

    def _is_full(self) -> bool:
        return self._held() > self._most_held

    def _held(self) -> int:
        assert self._increments
        return sum(map(len, self._increments.relations.values()))

    def _next_rows(self) -> dict[str, list[Row]]:
        rows = defaultdict(list)
        self.round = self._queue[0][0] if self._queue else 0
        for _ in range(self._size):
            if not self._queue or self._queue[0][0] != self.round:
                break
            _, predicate, row = self._queue.popleft()
            rows[predicate].append(row)
        return rows
