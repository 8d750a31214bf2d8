"""Looking into the repository and emptying it, for `htmlql cache`."""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import suppress

from htmlql.facts.errors import SourceError
from htmlql.facts.tuples import NamedTuple
from htmlql.web.repository.database import DamageError, Database
from htmlql.web.repository.journal import journals_in

_COMPANIONS = ("", "-wal", "-shm")


class Contents(NamedTuple):
    replies: int = 0
    objects: int = 0
    bytes: int = 0


class Listed(NamedTuple):
    url: str
    status: int
    bytes: int
    stored: float


def contents(database: Database) -> Contents:
    """Reads every row, so it also finds any damage."""
    if not os.path.exists(database.path):
        return Contents()
    verdict = database.execute("PRAGMA quick_check(1)")[0][0]
    if verdict != "ok":
        raise database.damaged(verdict.splitlines()[-1])
    replies, objects = sum(1 for _ in database.rows("replies")), sum(1 for _ in database.rows("objects"))
    database.close()
    paths = (database.path + ending for ending in _COMPANIONS)
    return Contents(replies, objects, sum(os.path.getsize(path) for path in paths if os.path.exists(path)))


def listing(database: Database) -> Iterator[Listed]:
    """The stored replies, oldest first."""
    if os.path.exists(database.path):
        for _, url, stored, status, size, *_ in database.rows("replies"):
            yield Listed(url, status, size, stored)


def clear(database: Database) -> None:
    """In place if it can be, since other processes may have the file open."""
    if not os.path.exists(database.path):
        return
    for journal in journals_in(os.path.dirname(database.path)):
        with suppress(OSError):
            journal.unlink()
    try:
        for table in ("replies", "objects", "runs"):
            database.execute(f"DELETE FROM {table}")
        database.execute("VACUUM")
        database.execute("PRAGMA wal_checkpoint(TRUNCATE)")
    except DamageError:
        database.close()
        try:
            for ending in reversed(_COMPANIONS):
                with suppress(FileNotFoundError):
                    os.unlink(database.path + ending)
        except OSError as error:
            raise SourceError(f"cannot remove {database.path}: {error.strerror}") from None
