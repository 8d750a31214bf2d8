"""What was made of pages, in the repository: their rows and objects, keyed by all that they depended on."""

from __future__ import annotations

import os
from functools import lru_cache
from typing import TYPE_CHECKING, Any

from htmlql.facts.reading.document import Document, ReadSettings
from htmlql.facts.reading.html import CONVERTER_VERSION
from htmlql.web.repository.packing import pack, unpack
from htmlql.web.settings import WebSettings

if TYPE_CHECKING:
    from htmlql.web.repository.database import Database

_BYTES_IN_A_COMMIT = 200_000
"""A commit costs more than reading a small page, so entries are written together."""


class ObjectStore:
    """Picklable. Nothing is imported or opened before its first use, which many runs never reach."""

    def __init__(self, settings: WebSettings) -> None:
        self.keeps_files = settings.cache is not True
        """Whether local files' objects belong here too: only in a folder that the user chose."""
        self._place = WebSettings(cache=settings.cache, max_cache_bytes=settings.max_cache_bytes)
        self._database: Database | None = None
        self._unwritten: list[tuple[str, bytes, bytes]] = []
        self._unwritten_bytes = 0

    def __reduce__(self) -> tuple[type[ObjectStore], tuple[WebSettings]]:
        return ObjectStore, (self._place,)

    def get(self, key: str) -> tuple[Any] | None:
        """The value in a tuple, since None is a value too."""
        row = self._opened().get("objects", key)
        return row and (unpack(row[-1]),)

    def put(self, key: str, value: Any) -> None:
        """It can be read back after `flush`. A value of a kind that cannot be packed is left out."""
        try:
            packed = pack(value)
        except TypeError:
            return
        # The middle column held an index of labels, which nothing reads any more.
        self._unwritten.append((key, b"", packed))
        self._unwritten_bytes += len(key) + len(packed)
        if self._unwritten_bytes > _BYTES_IN_A_COMMIT:
            self.flush()

    def flush(self) -> None:
        entries, self._unwritten, self._unwritten_bytes = self._unwritten, [], 0
        if entries:
            self._opened().put_many("objects", entries)

    def obstacle(self) -> str | None:
        """Why the user's chosen folder cannot be written. Checked first, since workers cannot report it."""
        if not self.keeps_files:
            return None
        folder = self._place.cache_folder()
        try:
            os.makedirs(folder, mode=0o700, exist_ok=True)
        except OSError as error:
            return error.strerror
        return None if os.access(folder, os.W_OK) else "the folder is read-only"

    def close(self) -> None:
        self.flush()
        if self._database:
            self._database.close()

    def _opened(self) -> Database:
        if self._database is None:
            from htmlql.web.repository.database import database_in

            self._database = database_in(self._place.cache_folder(), self._place.max_cache_bytes)
        return self._database


def object_key(document: Document, settings: ReadSettings, asked: str = "") -> str:
    """`asked` stands for whatever else an entry depends on."""
    body = document.body
    hashed = _hash_of(settings, isinstance(body, str)).copy()
    hashed.update(f"{document.url!a} {document.content_type!a} {asked!a}".encode())
    hashed.update(body.encode(errors="surrogatepass") if isinstance(body, str) else body)
    return str(hashed.hexdigest()[:32])


@lru_cache(maxsize=16)
def _hash_of(settings: ReadSettings, is_text: bool) -> Any:
    from hashlib import sha256

    # A page that passed under higher limits must still be refused under lower ones.
    limits = settings.limits
    bounds = limits.max_bytes, limits.max_nesting, limits.max_depth, limits.max_slots
    return sha256(ascii((CONVERTER_VERSION, settings.parser, settings.encoding, bounds, is_text)).encode())
