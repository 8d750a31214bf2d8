"""Which replies a run has stored, so that the next can go on from them if this one never finishes.

A journal is a small SQLite file that its run keeps locked. The system frees the lock when the process
dies, so a journal that can be opened belongs to a run that was interrupted, and not to one still at work.
"""

from __future__ import annotations

import os
import sqlite3
import threading
import time
from contextlib import closing, suppress
from pathlib import Path

FOLDER_NAME = "runs"
_VERSION = 1
_RESUMABLE_SECONDS = 24 * 3600
_TROUBLE = (OSError, sqlite3.Error)
"""These are ignored: without a journal, the next run merely fetches more."""


class Journal:
    def __init__(self, repository: str, start: str) -> None:
        """`start` is a digest of the URLs that the run starts from."""
        self._path = Path(repository, FOLDER_NAME, f"{start}-{os.urandom(8).hex()}")
        self._connection: sqlite3.Connection | None = None
        self._is_closed = False
        self._lock = threading.Lock()
        self._asked: set[str] = set()
        self._interrupted: dict[Path, set[str]] = {}
        for path in journals_in(repository):
            with suppress(*_TROUBLE):
                if time.time() - path.stat().st_mtime > _RESUMABLE_SECONDS:
                    path.unlink()
                elif path.name.startswith(start):
                    self._take_up(path)

    def _take_up(self, path: Path) -> None:
        """One of a newer version is left for the release that wrote it."""
        with closing(_opened(path, "rw")) as connection:
            if connection.execute("PRAGMA user_version").fetchone()[0] <= _VERSION:
                self._interrupted[path] = {key for (key,) in connection.execute("SELECT key FROM stored")}

    def resumes(self, key: str) -> bool:
        """Whether an interrupted run stored this reply."""
        if found := any(key in keys for keys in self._interrupted.values()):
            self._asked.add(key)
        return found

    def note(self, key: str) -> None:
        self.resumes(key)  # This reply replaces any that an interrupted run stored.
        with self._lock, suppress(*_TROUBLE):
            if self._is_closed:
                return
            if self._connection is None:
                self._path.parent.mkdir(mode=0o700, exist_ok=True)
                self._connection = _opened(self._path, "rwc")
                self._connection.execute(f"PRAGMA user_version = {_VERSION}")
                self._connection.execute("CREATE TABLE stored (key TEXT)")
            self._connection.execute("INSERT INTO stored VALUES (?)", (key,))

    def close(self, *, finished: bool) -> None:
        """A finished run deletes its journal, and removes from interrupted ones the keys that it used."""
        with self._lock, suppress(*_TROUBLE):
            self._is_closed = True
            if self._connection:
                if finished:
                    self._connection.execute("DELETE FROM stored")  # Another run may open it before it goes.
                self._connection.close()
                if finished:
                    self._path.unlink()
        for path, keys in self._interrupted.items() if finished else ():
            with suppress(*_TROUBLE):
                self._use_up(path, keys - self._asked)

    def _use_up(self, path: Path, left: set[str]) -> None:
        if not left:
            path.unlink()
        elif self._asked:
            before = path.stat()
            with closing(_opened(path, "rw")) as connection:
                connection.create_function("was_asked", 1, self._asked.__contains__)
                connection.execute("DELETE FROM stored WHERE was_asked(key)")
            os.utime(path, (before.st_atime, before.st_mtime))


def journals_in(repository: str) -> list[Path]:
    """Only files named as ours are, since the user chooses the folder."""
    try:
        return list(Path(repository, FOLDER_NAME).glob(f"{'[0-9a-f]' * 32}-{'[0-9a-f]' * 16}"))
    except OSError:
        return []


def _opened(path: Path, mode: str) -> sqlite3.Connection:
    connection = sqlite3.connect(
        f"{path.as_uri()}?mode={mode}", timeout=0, isolation_level=None, check_same_thread=False, uri=True
    )
    try:
        for pragma in ("locking_mode = EXCLUSIVE", "journal_mode = OFF", "synchronous = OFF"):
            connection.execute(f"PRAGMA {pragma}")
    except BaseException:
        connection.close()
        raise
    return connection
