"""Local files as pages."""

from __future__ import annotations

import os
import re
import stat
import zlib
from collections.abc import Iterator
from contextlib import suppress

from htmlql.facts.errors import PageError, SourceError
from htmlql.facts.limits import Limits
from htmlql.facts.model.decimals import natural_key
from htmlql.facts.reading.document import Document
from htmlql.facts.reading.formats.kinds import declared_kind, extensions
from htmlql.facts.tuples import NamedTuple
from htmlql.web.addresses import file_address, path_of
from htmlql.web.outcome import Cause, Outcome, failed, skipped, too_large

_HTML_ENDINGS = tuple(ending + packed for ending in extensions("html") for packed in ("", ".gz"))
_ENOUGH_TO_TELL = 2048
_INDEXES = ("index.html", "index.htm")


class LocalFile(NamedTuple):
    address: str
    saved_from: str | None = None

    def load(self, limits: Limits) -> Document:
        try:
            body = _read(path_of(self.address), limits.max_bytes)
        except OSError as error:
            raise PageError(error.strerror) from None
        if self.saved_from and (kind := declared_kind("", self.address)) in (None, "html"):
            # Only HTML has links to resolve. The file's name still tells its format, whatever the URL says.
            return Document(body, self.saved_from, "text/html" if kind else "")
        return Document(body, self.address)


def _read(path: str, max_bytes: int) -> bytes:
    """Without `open`, which makes twice as many system calls."""
    file = os.open(path, os.O_RDONLY | getattr(os, "O_BINARY", 0))
    try:
        if (size := os.fstat(file).st_size) > max_bytes:
            raise PageError(str(too_large(max_bytes)))
        body = os.read(file, size + 1)
        if len(body) != size:
            with open(file, "rb", closefd=False) as rest:
                body += rest.read(max_bytes)
        return body
    finally:
        os.close(file)


def file_outcome(address: str, saved_from: str | None = None) -> Outcome:
    """A folder stands for its index page, as it would on a server."""
    path = path_of(address)
    try:
        found = os.stat(path)
    except (FileNotFoundError, NotADirectoryError):
        return skipped(Cause.NOT_FOUND, status=404)
    except OSError as error:
        return failed(error.strerror or "unreadable")
    if stat.S_ISREG(found.st_mode):
        return Outcome("local", 200, content=LocalFile(address, saved_from), size=found.st_size)
    for name in _INDEXES:
        if os.path.isfile(index := os.path.join(path, name)):
            return file_outcome(file_address(index))
    return skipped(Cause.NO_STRUCTURE, "it is not a file, nor a folder with an index.html", 200)


def is_archive(path: str) -> bool:
    """By its name, or where that tells no format, as in `a.warc.gz.open` or `a.warc.1`, by its start."""
    name = os.path.basename(path).lower()
    if name.endswith((".warc", ".warc.gz")):
        return True
    if declared_kind("", name) is not None:
        return False
    try:
        with open(path, "rb") as file:
            return starts_archive(file.read(_ENOUGH_TO_TELL))
    except OSError:
        return False  # Reading it as a page will say what is wrong.


def starts_archive(body: bytes) -> bool:
    """An ARC file counts too, so that it is refused and not read as one page."""
    start = body[:_ENOUGH_TO_TELL]
    with suppress(zlib.error):
        start = zlib.decompressobj(16 + zlib.MAX_WBITS).decompress(start, 64)
    return bool(re.match(rb"WARC/\d+\.\d+\r?\n|filedesc://", start))


def html_files(folder: str, above: tuple[str, ...] = ()) -> Iterator[str]:
    """At any depth, by name. Hidden files are left out, as a shell leaves them out."""
    real = os.path.realpath(folder)
    if real in above:
        return
    names, folders = [], set()
    try:
        with os.scandir(folder) as entries:
            for entry in entries:
                if entry.name.startswith("."):
                    continue
                if entry.is_dir():
                    folders.add(entry.name)
                elif entry.name.lower().endswith(_HTML_ENDINGS):
                    names.append(entry.name)
    except OSError as error:
        raise SourceError(f"cannot list {folder}: {error.strerror}") from None
    prefix = os.path.join(folder, "")
    for name in sorted([*names, *folders], key=natural_key):
        if name in folders:
            yield from html_files(prefix + name, (*above, real))
        else:
            yield prefix + name
