"""Writing files whole or not at all."""

from __future__ import annotations

import io
import os
import stat
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any, BinaryIO

from htmlql.facts.errors import SourceError


def write_whole(path: str | os.PathLike[str], data: str | bytes) -> None:
    """Text is written as UTF-8."""
    with whole_file(path) as stream:
        stream.write(data.encode(errors="backslashreplace") if isinstance(data, str) else data)


@contextmanager
def whole_file(path: str | os.PathLike[str]) -> Iterator[BinaryIO]:
    """What is written replaces the file in one step, so that a failure leaves the old one."""
    with _naming_faults(path):
        if os.path.exists(path) and not os.path.isfile(path):
            # A device or a pipe must stay what it is.
            with open(path, "wb") as stream:
                yield stream
        else:
            yield from _replace(os.path.realpath(path))


@contextmanager
def growing_file(path: str | os.PathLike[str]) -> Iterator[BinaryIO]:
    """The old file stays until the first bytes come, or until the block ends well with none."""
    with _naming_faults(path), no_empty_file_left(path), _GrowingFile(path) as stream:
        yield stream
        stream.write(b"")


@contextmanager
def no_empty_file_left(path: str | os.PathLike[str]) -> Iterator[None]:
    """If the block fails, a new file that it only opened is removed. It would look like an empty answer."""
    is_new = not os.path.lexists(path)
    try:
        yield
    except BaseException:
        with suppress(OSError):
            if is_new and not os.path.getsize(path):
                os.unlink(path)
        raise


class _GrowingFile(io.BufferedWriter):
    def __init__(self, path: str | os.PathLike[str]) -> None:
        super().__init__(io.FileIO(path, "a"))
        self._holds_old_bytes = os.path.isfile(path)

    def write(self, data: Any) -> int:
        if self._holds_old_bytes:
            self._holds_old_bytes = False
            self.truncate(0)
        return super().write(data)


@contextmanager
def _naming_faults(path: str | os.PathLike[str]) -> Iterator[None]:
    try:
        yield
    except BrokenPipeError:
        raise
    except OSError as error:
        raise SourceError(f"cannot write {os.fspath(path)}: {error.strerror}") from None


def _replace(path: str) -> Iterator[BinaryIO]:
    draft = os.path.join(os.path.dirname(path), f".htmlql-{os.urandom(6).hex()}.tmp")
    try:
        with open(draft, "xb") as stream:
            if os.path.exists(path):
                # Renaming would get round a file's own write protection.
                os.close(os.open(path, os.O_WRONLY))
                os.chmod(draft, stat.S_IMODE(os.stat(path).st_mode))
            yield stream
            stream.flush()
            os.fsync(stream.fileno())
        os.replace(draft, path)
    finally:
        with suppress(OSError):
            os.unlink(draft)
