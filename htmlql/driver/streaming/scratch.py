"""What a stream must remember of every page or row, kept in a temporary file so that memory stays flat."""

from __future__ import annotations

import pickle
import sqlite3
from collections.abc import Iterator, MutableMapping
from hashlib import blake2b
from typing import Any

from htmlql.facts.errors import SourceError

_DIGEST_BYTES = 16


class Scratch:
    """SQLite removes the file's name at once, so nothing is left behind even by `kill -9`."""

    def __init__(self) -> None:
        self._connection = sqlite3.connect("", isolation_level=None, check_same_thread=False)
        self._connection.executescript("PRAGMA journal_mode = OFF; BEGIN")
        self._tables = 0

    def execute(self, statement: str, *values: object) -> sqlite3.Cursor:
        try:
            return self._connection.execute(statement, values)
        except sqlite3.OperationalError as error:
            raise SourceError(f"cannot use the temporary folder: {error}; set TMPDIR to another") from None

    def table(self, definition: str) -> str:
        self._tables += 1
        self.execute(f"CREATE TABLE table{self._tables} {definition}")
        return f"table{self._tables}"

    def close(self) -> None:
        self._connection.close()


def _digest(text: str) -> bytes:
    return blake2b(text.encode(errors="surrogatepass"), digest_size=_DIGEST_BYTES).digest()


class Seen:
    """A set of objects or rows on disk. Two are the same if their `repr` is, of which it keeps a digest."""

    def __init__(self, scratch: Scratch) -> None:
        self._execute = scratch.execute
        self._table = scratch.table("(digest BLOB PRIMARY KEY) WITHOUT ROWID")

    def add(self, value: object) -> bool:
        """Whether it was new."""
        statement = f"INSERT OR IGNORE INTO {self._table} VALUES (?)"
        return self._execute(statement, _digest(repr(value))).rowcount > 0

    def __contains__(self, value: object) -> bool:
        statement = f"SELECT 1 FROM {self._table} WHERE digest = ?"
        return bool(self._execute(statement, _digest(repr(value))).fetchone())


class DiskDict(MutableMapping[str, Any]):
    """A value that is changed must be stored again. Only this process ever reads the pickles."""

    def __init__(self, scratch: Scratch) -> None:
        self._execute = scratch.execute
        self._table = scratch.table("(digest BLOB UNIQUE, entry BLOB)")

    def __getitem__(self, key: str) -> Any:
        found = self._execute(f"SELECT entry FROM {self._table} WHERE digest = ?", _digest(key)).fetchone()
        if found is None:
            raise KeyError(key)
        return pickle.loads(found[0])[1]

    def __setitem__(self, key: str, value: Any) -> None:
        self._execute(f"REPLACE INTO {self._table} VALUES (?, ?)", _digest(key), pickle.dumps((key, value)))

    def __delitem__(self, key: str) -> None:
        if not self._execute(f"DELETE FROM {self._table} WHERE digest = ?", _digest(key)).rowcount:
            raise KeyError(key)

    def __iter__(self) -> Iterator[str]:
        entries = self._execute(f"SELECT entry FROM {self._table} ORDER BY rowid")
        return (pickle.loads(entry)[0] for (entry,) in entries)

    def __len__(self) -> int:
        return int(self._execute(f"SELECT count(*) FROM {self._table}").fetchone()[0])
