"""Changing an SQLite file whole or not at all."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager

from htmlql.facts.errors import SourceError
from htmlql.output.whole_files import no_empty_file_left

_BUSY_SECONDS = 30


@contextmanager
def transaction(path: str | os.PathLike[str]) -> Iterator[sqlite3.Connection]:
    """Commits at the end, unless the caller has rolled back. Other writers wait until then."""
    try:
        # As a full path, `:memory:` is a file too.
        with (
            no_empty_file_left(path),
            closing(sqlite3.connect(os.path.abspath(path), _BUSY_SECONDS, isolation_level=None)) as database,
        ):
            database.execute("BEGIN IMMEDIATE")
            yield database
            database.commit()
    except sqlite3.Error as error:
        raise SourceError(f"cannot write {os.fspath(path)}: {error}") from None
