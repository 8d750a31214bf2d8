"""The SQLite file: its format, its checksums, its size bound, and sharing it between processes."""

from __future__ import annotations

import os
import sqlite3
import threading
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from typing import Any, Literal, TypeAlias
from urllib.parse import quote
from zlib import crc32

from htmlql.facts.errors import SourceError

Table: TypeAlias = Literal["replies", "objects", "runs"]

FILE_NAME = "repository.sqlite"
FORMAT_VERSION = 1
_APPLICATION_ID = int.from_bytes(b"HTQL")
_BUSY_SECONDS = 30
# A replaced row gets a new rowid, so rowids are in order of age.
_TABLES: dict[Table, str] = {
    "replies": "url TEXT, stored REAL, status INTEGER, size INTEGER, headers TEXT, body BLOB",
    "objects": "labels BLOB, value BLOB",
    "runs": "started REAL",  # Only older releases use this one, and they may share the file.
}
# Errors that stop a read or a write, but do not mean that the file is damaged.
_OBSTACLES = {
    sqlite3.SQLITE_BUSY,
    sqlite3.SQLITE_CANTOPEN,
    sqlite3.SQLITE_FULL,
    sqlite3.SQLITE_IOERR,
    sqlite3.SQLITE_PERM,
    sqlite3.SQLITE_PROTOCOL,
    sqlite3.SQLITE_READONLY,
}

_lock = threading.RLock()
_databases: dict[tuple[str, int], Database] = {}


def database_in(folder: str, max_bytes: int) -> Database:
    """One connection serves a whole process."""
    with _lock:
        if (folder, max_bytes) not in _databases:
            _databases[folder, max_bytes] = Database(os.path.join(folder, FILE_NAME), max_bytes)
        return _databases[folder, max_bytes]


class Database:
    """Damage raises `SourceError`. A full or read-only disk only stops the storing, and sets `trouble`."""

    def __init__(self, path: str, max_bytes: int) -> None:
        self.path = path
        self.trouble: str | None = None
        self._max_bytes = max_bytes
        self._connection: sqlite3.Connection | None = None
        self._unmeasured = max_bytes

    def get(self, table: Table, key: str) -> tuple[Any, ...] | None:
        with self._guarded():
            if connection := self._connected():
                rows = connection.execute(f"SELECT * FROM {table} WHERE key = ?", (key,)).fetchall()
                return self._verified((key, *rows[0][1:])) if rows else None
        return None

    def put(self, table: Table, key: str, *values: object) -> None:
        self.put_many(table, [(key, *values)])

    def put_many(self, table: Table, rows: Iterable[tuple[object, ...]]) -> None:
        """Each row is a key and its values. They share one transaction, which costs more than a small row."""
        checked = [(*row, _checksum(row)) for row in rows if _size(row) <= self._max_bytes // 2]
        with self._guarded():
            connection = self._connected()
            if not connection or self.trouble or not checked:
                return
            marks = ", ".join("?" * len(checked[0]))
            connection.execute("BEGIN IMMEDIATE")
            with connection:
                connection.executemany(f"INSERT OR REPLACE INTO {table} VALUES ({marks})", checked)
            self._unmeasured += sum(map(_size, checked))
            if self._unmeasured > self._max_bytes // 100:
                self._unmeasured = 0
                self._evict(connection)

    def delete(self, table: Table, key: str) -> None:
        with self._guarded():
            if (connection := self._connected()) and not self.trouble:
                connection.execute(f"DELETE FROM {table} WHERE key = ?", (key,))

    def rows(self, table: Table) -> Iterator[tuple[Any, ...]]:
        """Each row's key and checked values, oldest first."""
        last = 0
        while found := self.execute(f"SELECT rowid, * FROM {table} WHERE rowid > {last} ORDER BY 1 LIMIT 16"):
            last = found[-1][0]
            yield from ((row[1], *self._verified(row[1:])) for row in found)

    def execute(self, statement: str) -> list[tuple[Any, ...]]:
        """Runs a statement whose failure is raised, and not only noted in `trouble`."""
        with self._guarded():
            if connection := self._connected():
                return connection.execute(statement).fetchall()
        raise SourceError(f"cannot use the repository {self.path}: {self.trouble}")

    def close(self) -> None:
        """It opens again when next used."""
        with _lock:
            if self._connection:
                self._connection.close()
            self._connection = self.trouble = None

    def close_for_fork(self) -> None:
        """One in `trouble` stays as it is, so that the trouble is still reported."""
        if self._connection and not self.trouble:
            with suppress(sqlite3.Error):
                self.close()

    def damaged(self, detail: object) -> SourceError:
        return DamageError(
            f"the repository {self.path} is damaged ({detail}); "
            "`htmlql cache clear` starts it afresh, and --no-cache does without it"
        )

    def _verified(self, row: tuple[Any, ...]) -> tuple[Any, ...]:
        # SQLite checks its own structure, but not the bytes of a value.
        if _checksum(row[:-1]) != row[-1]:
            raise self.damaged("a checksum is wrong")
        return row[1:-1]

    @contextmanager
    def _guarded(self) -> Iterator[None]:
        with _lock:
            try:
                yield
            except (sqlite3.Error, UnicodeDecodeError) as error:
                if _code(error) not in _OBSTACLES:
                    raise self.damaged(error) from None
                self.trouble = str(error)

    def _connected(self) -> sqlite3.Connection | None:
        if self._connection is None and not self.trouble:
            try:
                os.makedirs(os.path.dirname(self.path), mode=0o700, exist_ok=True)
                if not os.path.exists(self.path):
                    # Only for its owner, since it may hold pages from behind a login.
                    os.close(os.open(self.path, os.O_CREAT | os.O_WRONLY, 0o600))
                self._connection = self._open("mode=rw")
            except (OSError, sqlite3.OperationalError) as error:
                if isinstance(error, sqlite3.Error) and _code(error) not in _OBSTACLES:
                    raise
                self.trouble = getattr(error, "strerror", None) or str(error)
                # Even reading needs a file beside the database, unless SQLite is told that nothing changes.
                self._connection = self._open("immutable=1") if os.path.isfile(self.path) else None
        return self._connection

    def _open(self, mode: str) -> sqlite3.Connection:
        connection = sqlite3.connect(
            f"file:{quote(os.fsencode(self.path))}?{mode}",
            timeout=_BUSY_SECONDS,
            isolation_level=None,
            check_same_thread=False,
            uri=True,
        )
        try:
            self._check_format(connection)
            # With a write-ahead log, this survives a crash without waiting for the disk at each page.
            connection.execute("PRAGMA synchronous = NORMAL")
            connection.execute("PRAGMA journal_size_limit = 4000000")
        except BaseException:
            connection.close()
            raise
        return connection

    def _check_format(self, connection: sqlite3.Connection) -> None:
        application, version, tables = connection.execute(
            "SELECT *, (SELECT count(*) FROM sqlite_master) FROM pragma_application_id, pragma_user_version"
        ).fetchone()
        if not (application or version or tables):
            _create(connection)
        elif application != _APPLICATION_ID:
            raise SourceError(f"{self.path} is not an htmlql repository; choose another folder with --cache")
        elif version > FORMAT_VERSION:
            raise SourceError(
                f"the repository {self.path} has format {version}, and this htmlql reads format "
                f"{FORMAT_VERSION}; upgrade htmlql, or choose another folder with --cache"
            )

    def _evict(self, connection: sqlite3.Connection) -> None:
        """Drops the oldest tenth of everything until the rest fits."""
        used = (
            "SELECT (page_count - freelist_count) * page_size "
            "FROM pragma_page_count, pragma_freelist_count, pragma_page_size"
        )
        changes = None
        while (
            connection.execute(used).fetchone()[0] > self._max_bytes and changes != connection.total_changes
        ):
            changes = connection.total_changes
            for table in ("replies", "objects"):
                connection.execute(
                    f"DELETE FROM {table} WHERE rowid IN "
                    f"(SELECT rowid FROM {table} ORDER BY 1 LIMIT (SELECT count(*) / 10 + 1 FROM {table}))"
                )
        if changes is not None:
            connection.executescript("PRAGMA incremental_vacuum")


class DamageError(SourceError):
    """Our own file is damaged, and may be replaced, unlike one of a newer format or another program."""


def _create(connection: sqlite3.Connection) -> None:
    connection.execute("PRAGMA page_size = 8192")
    connection.execute("PRAGMA auto_vacuum = INCREMENTAL")
    # Changing the journal does not wait for another process that is creating the same file.
    for _ in range(_BUSY_SECONDS * 20):
        try:
            connection.execute("PRAGMA journal_mode = WAL")
            break
        except sqlite3.OperationalError as error:
            if _code(error) != sqlite3.SQLITE_BUSY:
                raise
            time.sleep(0.05)
    tables = "".join(
        f"CREATE TABLE IF NOT EXISTS {table} (key TEXT UNIQUE, {columns}, checksum INTEGER);"
        for table, columns in _TABLES.items()
    )
    connection.executescript(
        f"BEGIN IMMEDIATE; {tables} PRAGMA application_id = {_APPLICATION_ID}; "
        f"PRAGMA user_version = {FORMAT_VERSION}; COMMIT"
    )


def _size(row: tuple[object, ...]) -> int:
    return sum(len(value) for value in row if isinstance(value, bytes | str))


def _checksum(row: tuple[object, ...]) -> int:
    total = 0
    for value in row:
        total = crc32(value if isinstance(value, bytes) else ascii(value).encode(), total)
    return total


def _code(error: Exception) -> int:
    return int(getattr(error, "sqlite_errorcode", 0)) & 0xFF


def _close_before_fork() -> None:
    """A child that inherits an open connection believes that it holds its parent's locks."""
    _lock.acquire()
    for database in _databases.values():
        database.close_for_fork()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(
        before=_close_before_fork, after_in_parent=_lock.release, after_in_child=_lock.release
    )
