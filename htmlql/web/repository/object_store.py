"""Converted objects in the repository, keyed by all that their conversion depended on."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING

from htmlql.facts.model.objects import Object
from htmlql.facts.reading.document import Document, ReadSettings
from htmlql.facts.reading.html import CONVERTER_VERSION
from htmlql.web.settings import WebSettings
from htmlql.web.spool import Unstorable

if TYPE_CHECKING:
    from htmlql.web.repository.database import Database


class ObjectStore:
    """Picklable. Nothing is imported or opened before its first use, which many runs never reach."""

    def __init__(self, settings: WebSettings) -> None:
        self.keeps_files = settings.cache is not True
        """Whether local files' objects belong here too: only in a folder that the user chose."""
        self._place = WebSettings(cache=settings.cache, max_cache_bytes=settings.max_cache_bytes)
        self._database: Database | None = None

    def __reduce__(self) -> tuple[type[ObjectStore], tuple[WebSettings]]:
        return ObjectStore, (self._place,)

    def get(
        self, document: Document, settings: ReadSettings, labels: frozenset[str] | None = None
    ) -> tuple[Object] | None:
        """With `labels`, the object may be reduced as by `Focus(labels, together=True)`."""
        if document.converted is not None:
            return document.converted
        row = self._opened().get("objects", _key(document, settings))
        if row is None:
            return None
        from htmlql.web.repository import packing

        index, packed = row
        return (packing.unpack(packed) if labels is None else packing.unpack_focused(index, packed, labels),)

    def put(self, document: Document, settings: ReadSettings, value: Object) -> None:
        """`value` is the whole page's object."""
        from htmlql.web.repository import packing

        if document.converted is None and not isinstance(document, Unstorable):
            self._opened().put("objects", _key(document, settings), *packing.pack(value))

    def obstacle(self) -> str | None:
        """Why the user's chosen folder cannot be written. A worker that finds out has nobody to tell."""
        if not self.keeps_files:
            return None
        folder = self._place.cache_folder()
        try:
            os.makedirs(folder, mode=0o700, exist_ok=True)
        except OSError as error:
            return error.strerror
        return None if os.access(folder, os.W_OK) else "the folder is read-only"

    def close(self) -> None:
        if self._database:
            self._database.close()

    def _opened(self) -> Database:
        if self._database is None:
            from htmlql.web.repository.database import database_in

            self._database = database_in(self._place.cache_folder(), self._place.max_cache_bytes)
        return self._database


def _key(document: Document, settings: ReadSettings) -> str:
    from hashlib import sha256

    body, limits = document.body, settings.limits
    hashed = sha256(body.encode(errors="surrogatepass") if isinstance(body, str) else body)
    # A page that passed under higher limits must still be refused under lower ones.
    bounds = limits.max_bytes, limits.max_nesting, limits.max_depth, limits.max_slots
    how = CONVERTER_VERSION, settings.parser, settings.encoding, bounds
    hashed.update(ascii((isinstance(body, str), document.url, document.content_type, how)).encode())
    return hashed.hexdigest()[:32]
