"""Evaluates one stratum on the rows that are new to it: semi-naive evaluation, with or without recursion."""

from __future__ import annotations

import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import TYPE_CHECKING

from htmlql.driver.evaluation import Evaluation, in_fetching_order
from htmlql.engines.relations import Batch
from htmlql.translator.datalog import SOURCE
from htmlql.translator.streaming.plan import StagePlan

if TYPE_CHECKING:
    from htmlql.driver.streaming.shelf import Shelf

_FREE_SECONDS = 0.1
_SHARE = 0.05


class Pace:
    """Rules may run after every page that arrives, while that takes a small share of the run's time."""

    def __init__(self) -> None:
        self._start = time.monotonic()
        self._spent = 0.0

    @property
    def has_time(self) -> bool:
        return self._spent < _FREE_SECONDS + _SHARE * (time.monotonic() - self._start)

    @contextmanager
    def spending(self) -> Iterator[None]:
        start = time.monotonic()
        yield
        self._spent += time.monotonic() - start


class Increments(Evaluation):
    """An evaluation that takes its inputs a few rows at a time. It only grows, so a stage replaces it."""

    _is_first = True

    def matches(
        self, plan: StagePlan, arrived: Mapping[str, Batch], shelf: Shelf, pace: Pace
    ) -> Iterator[dict[str, Batch]]:
        """The matches that the `arrived` rows add. Some may come early, while pages are being fetched."""
        is_first, self._is_first = self._is_first, False
        deltas = {name: self.relations[name].extend(arrived.get(name, ())) for name in plan.inputs}
        sources = [address for address, _ in deltas.get(SOURCE, ())]
        for answer in shelf.answers(self._numbered(sources)):
            self._take(answer)
        self._store_taken()
        steps = plan.stratum.steps

        def new_matches() -> dict[str, Batch]:
            self._store_taken()
            found = {s.predicate: self._derive(s, deltas, is_first) for s in steps if s.kind == "match"}
            return {name: self._budget.spend(self.relations[name].add(rows)) for name, rows in found.items()}

        for step in sorted((s for s in steps if s.kind != "match"), key=lambda step: step.kind != "read"):
            if step.kind != "page":
                self._prepare(step, deltas, is_first)
                continue
            waiting = self._numbered(in_fetching_order(self._derive_new(step, deltas, is_first)))
            for count, answer in enumerate(shelf.answers(waiting), 1):
                self._take(answer)
                if count < len(waiting) and plan.is_monotone and pace.has_time:
                    with pace.spending():
                        early = new_matches()
                    yield early
            self._store_taken()
        yield new_matches()

    def close(self) -> None:
        self._engine.end_stratum()
