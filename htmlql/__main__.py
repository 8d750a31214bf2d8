"""`htmlql`, and `python -m htmlql`."""

import atexit
import gc
import os
import sys
from contextlib import suppress
from typing import NoReturn

from htmlql.driver.garbage_collection import PATIENT


def main() -> int:
    gc.set_threshold(*PATIENT)
    from htmlql.ui.command import main as command

    return command.main()


def main_and_exit() -> NoReturn:
    statuses: list[int] = []
    # Handlers run last to first, so this one follows the command's own, and would cut off any earlier one.
    if not getattr(atexit, "_ncallbacks", lambda: 1)():
        atexit.register(_exit_at_once, statuses)
    statuses.append(main())
    sys.exit(statuses[0])


def _exit_at_once(statuses: list[int]) -> None:
    """Taking the interpreter apart delays the end, and only code that is not ours may count on it."""
    is_the_program = vars(sys.modules["__main__"]).get("main_and_exit") is main_and_exit
    if statuses and is_the_program and "htmlql.ui.command.functions" not in sys.modules:
        with suppress(OSError, ValueError):
            for stream in filter(None, (sys.stdout, sys.stderr)):
                stream.flush()
            os._exit(statuses[0])


if __name__ == "__main__":
    main_and_exit()
