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
    # Handlers run last to first, after threads have ended, so all other cleaning up comes before this.
    atexit.register(_exit_at_once, statuses)
    statuses.append(main())
    sys.exit(statuses[0])


def _exit_at_once(statuses: list[int]) -> None:
    """Taking the interpreter apart is a tenth of a short run. Only a user's own functions may count on it."""
    if statuses and "htmlql.ui.command.functions" not in sys.modules:
        with suppress(OSError, ValueError):
            for stream in filter(None, (sys.stdout, sys.stderr)):
                stream.flush()
            os._exit(statuses[0])


if __name__ == "__main__":
    main_and_exit()
