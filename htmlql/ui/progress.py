"""A progress bar on standard error, where that is a terminal."""

from __future__ import annotations

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from htmlql.ui.console import is_terminal

if TYPE_CHECKING:
    from rich.progress import Progress

_QUIET_SECONDS = 0.5
_REDRAW_SECONDS = 0.1


@contextmanager
def progress_bar() -> Iterator[Callable[[int, int], None] | None]:
    """A `Session`'s `progress` argument. A short run shows no bar, and does not pay for importing one."""
    bar: Progress | None = None
    due = time.monotonic() + _QUIET_SECONDS

    def advance(done: int, known: int) -> None:
        nonlocal bar, due
        if time.monotonic() >= due:
            bar = bar or _new_bar()
            bar.update(bar.task_ids[0], completed=done, total=known)
            bar.start()
            bar.refresh()
            due = time.monotonic() + _REDRAW_SECONDS

    try:
        yield advance if is_terminal(sys.stderr) else None
    finally:
        if bar:
            bar.stop()


def _new_bar() -> Progress:
    from rich.console import Console
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeElapsedColumn

    # It has no thread of its own, which a forked worker would inherit in any state.
    bar = Progress(
        *(BarColumn(), MofNCompleteColumn(), "pages", TimeElapsedColumn()),
        console=Console(stderr=True),
        auto_refresh=False,
        transient=True,
        redirect_stdout=False,
        redirect_stderr=False,
    )
    bar.add_task("", total=None)
    return bar
