"""`htmlql`, and `python -m htmlql`."""

import sys

from htmlql.ui.command.main import main

__all__ = ["main"]

if __name__ == "__main__":
    sys.exit(main())
