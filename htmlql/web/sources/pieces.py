"""Large JSON Lines and CSV files, cut between rows into pieces that each read like a small file."""

from __future__ import annotations

import codecs
import csv
import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any, BinaryIO

from htmlql.facts.errors import PageError, SourceError
from htmlql.facts.model.objects import Attributed, List
from htmlql.facts.reading.document import Document, ReadSettings
from htmlql.facts.reading.formats.csv_data import SEPARATORS
from htmlql.facts.reading.formats.kinds import declared_kind
from htmlql.facts.reading.read import read
from htmlql.facts.tuples import NamedTuple
from htmlql.web.addresses import path_of, shown

PIECE_BYTES = 200_000
_LONGEST_CELL = 2**31 - 1


class Piece(NamedTuple):
    """Whole rows of a file. One that is larger than `PIECE_BYTES` is cut again before it is read."""

    file: str
    """The file's address."""
    start: int
    end: int
    line: int
    header: bytes = b""
    separator: str = ""
    """Empty in JSON Lines."""

    @property
    def address(self) -> str:
        return f"{self.file}#from-line-{self.line}"

    def document(self) -> Document:
        with _opened(self.file) as file:
            file.seek(self.start)
            return Document(self.header + file.read(self.end - self.start), self.file)

    def cut(self, size: int) -> Iterator[Piece]:
        with _opened(self.file) as file:
            start, line = file.seek(self.start), self.line
            while start < self.end:
                lines = _whole_rows(file, min(size, self.end - start), self.separator)
                end = file.tell() if lines else self.end
                yield self._replace(start=start, end=end, line=line)
                start, line = end, line + lines


def as_one_piece(address: str, settings: ReadSettings) -> Piece | None:
    """The whole file as a piece, if it is large, in UTF-8, and starts with its header or a record."""
    kind = declared_kind("", address) if address.startswith("file:") and not settings.encoding else None
    if kind not in ("jsonl", "csv", "tsv") or not os.path.isfile(path_of(address)):
        return None
    if (size := os.path.getsize(path_of(address))) <= 5 * PIECE_BYTES:
        return None
    with _opened(address) as file:
        sample = file.read(PIECE_BYTES).rpartition(b"\n")[0]
    first = sample.partition(b"\n")[0]
    try:
        heading = sample.decode("utf-8-sig").partition("\n")[0].strip()
    except UnicodeDecodeError:
        return None
    if kind == "jsonl":
        return Piece(address, 0, size, 1) if heading.startswith("{") and heading.endswith("}") else None
    for separator in SEPARATORS if "\r" not in heading else ():
        header = f"sep={separator}\n".encode() + first.removeprefix(codecs.BOM_UTF8) + b"\n"
        piece = Piece(address, len(first) + 1, size, 2, header, separator)
        names: list[str] = next(_csv_rows([heading], separator), [])
        if len(names) > 1 and _has_columns(piece, first, names, settings):
            return piece
    return None


def _has_columns(piece: Piece, first_line: bytes, names: list[str], settings: ReadSettings) -> bool:
    """Whether the file's start, read with nothing assumed, has its first line's names as its header."""
    start = next(piece.cut(PIECE_BYTES))._replace(header=first_line + b"\n")
    try:
        records = read(start.document(), settings)
    except PageError:
        return False
    record = records[0] if isinstance(records, List) and records else None
    fields = (
        [field.attribute for field in record if isinstance(field, Attributed)]
        if isinstance(record, List)
        else []
    )
    return fields == [name.strip() for name in names]


def _whole_rows(file: BinaryIO, size: int, separator: str) -> int:
    """Reads `size` bytes, and on to the end of that row. Returns the number of lines."""
    start = file.tell()
    block = file.read(size - 1) + file.readline()
    if not separator or b'"' not in block:
        return block.count(b"\n") or bool(block)
    # A quoted cell may hold line ends.
    file.seek(start)
    lines = (line.decode("latin-1").replace("\r", " ") for line in iter(file.readline, b""))
    rows = _csv_rows(lines, separator)
    for _ in rows:
        if file.tell() >= start + size:
            break
    return int(rows.line_num)


def _csv_rows(lines: Iterable[str], separator: str) -> Any:
    csv.field_size_limit(_LONGEST_CELL)
    return csv.reader(lines, delimiter=separator, skipinitialspace=True)


@contextmanager
def _opened(address: str) -> Iterator[BinaryIO]:
    try:
        with open(path_of(address), "rb") as file:
            yield file
    except OSError as error:
        raise SourceError(f"cannot read {shown(address)}: {error.strerror}") from None
