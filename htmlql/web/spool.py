"""Bodies kept on disk, so that memory follows the answer and not the crawl."""

from __future__ import annotations

import os
import threading
from contextlib import suppress

from htmlql.facts.errors import SourceError
from htmlql.facts.limits import Limits
from htmlql.facts.reading.document import Document
from htmlql.facts.tuples import NamedTuple

_KEPT_IN_MEMORY = 4_000_000


class Unstorable(Document):
    """Neither it nor its object may be kept in the repository."""

    __slots__ = ()


class Spool:
    """The file has no name, so nothing is left behind even by `kill -9`."""

    def __init__(self) -> None:
        from tempfile import SpooledTemporaryFile

        self._file = SpooledTemporaryFile(_KEPT_IN_MEMORY)  # noqa: SIM115
        self._size = 0
        self._lock = threading.Lock()

    def keep(self, body: bytes, url: str | None, content_type: str, *, storable: bool) -> Spooled:
        try:
            with self._lock:
                offset = self._file.seek(0, os.SEEK_END)
                self._file.write(body)
                self._file.flush()
                self._size = offset + len(body)
        except OSError as error:
            raise SourceError(
                f"cannot keep fetched pages in the temporary folder: {error.strerror}; set TMPDIR to another"
            ) from None
        return Spooled(self, offset, len(body), url, content_type, storable)

    def read(self, offset: int, size: int) -> bytes:
        if self._size > _KEPT_IN_MEMORY and hasattr(os, "pread"):
            # A forked process shares the file's position with its parent.
            return os.pread(self._file.fileno(), size, offset)
        with self._lock:
            self._file.seek(offset)
            return self._file.read(size)

    def close(self) -> None:
        with self._lock, suppress(OSError):
            self._file.close()


class Spooled(NamedTuple):
    """A body's place in the spool. Only this process can load it, so workers get the document itself."""

    spool: Spool
    offset: int
    size: int
    url: str | None
    content_type: str
    storable: bool

    def load(self, limits: Limits) -> Document:
        kind = Document if self.storable else Unstorable
        return kind(self.spool.read(self.offset, self.size), self.url, self.content_type)
