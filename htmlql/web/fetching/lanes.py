"""Working on many addresses at once, without one slow host holding up the others."""

from __future__ import annotations

import threading
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from queue import SimpleQueue
from typing import TypeVar

from htmlql.web.addresses import origin_of

T = TypeVar("T")

_THREADS = 32
_LOOK_AHEAD = 256


def concurrently(
    work: Callable[[str], T], addresses: Sequence[str], width: Callable[[str], int]
) -> Iterator[tuple[str, T]]:
    """`width` is the number of threads that an origin can use. Closing the iterator starts no more work."""
    if len(addresses) == 1:
        yield addresses[0], work(addresses[0])
        return
    waiting: dict[str, deque[str]] = {}
    for address in addresses:
        waiting.setdefault(origin_of(address), deque()).append(address)
    # Every host gets a first thread before any gets a second.
    ranked = [
        (rank, queue) for origin, queue in waiting.items() for rank in range(min(width(origin), len(queue)))
    ]
    lanes = deque(queue for _, queue in sorted(ranked, key=lambda lane: lane[0]))
    results: SimpleQueue[tuple[str, T] | BaseException] = SimpleQueue()
    look_ahead = threading.Semaphore(_LOOK_AHEAD)

    def drive() -> None:
        try:
            for lane in _drained(lanes):
                for address in _drained(lane):
                    results.put((address, work(address)))
                    look_ahead.acquire()
        except BaseException as error:
            results.put(error)

    try:
        # As daemons, unlike an executor's threads, they cannot delay the exit after Ctrl-C.
        for _ in range(min(_THREADS, len(lanes))):
            threading.Thread(target=drive, daemon=True).start()
        for _ in addresses:
            result = results.get()
            if isinstance(result, BaseException):
                raise result
            look_ahead.release()
            yield result
    finally:
        for queue in waiting.values():
            queue.clear()
        look_ahead.release(_LOOK_AHEAD + _THREADS)


def _drained(queue: deque[T]) -> Iterator[T]:
    """Safe while other threads take from the same queue."""
    while True:
        try:
            item = queue.popleft()
        except IndexError:
            return
        yield item
