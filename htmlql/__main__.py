"""`htmlql`, and `python -m htmlql`."""

import gc
import sys

from htmlql.driver.garbage_collection import PATIENT


def main() -> int:
    gc.set_threshold(*PATIENT)
    from htmlql.ui.command import main as command

    try:
        return command.main()
    finally:
        # The process is ending, so a last search for cycles would only delay that.
        gc.freeze()


if __name__ == "__main__":
    sys.exit(main())
