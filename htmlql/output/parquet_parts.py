"""One schema for all the Parquet files of a folder. Most readers take the first file's for them all."""

from __future__ import annotations

from collections.abc import Iterable
from pathlib import Path
from typing import Any

import pyarrow
from pyarrow import parquet

from htmlql.facts.errors import SourceError
from htmlql.output.whole_files import whole_file

_EXACT_IN_A_FLOAT = 2**53


def common_schema(files: Iterable[Path]) -> tuple[Any, list[Path]]:
    """The schema that holds every file's cells without loss, and the files that have another."""
    kinds: dict[str, set[Any]] = {}
    too_large: set[str] = set()
    by_schema: dict[tuple[tuple[str, Any], ...], list[Path]] = {}
    for file in files:
        footer = _footer(file)
        fields = tuple((field.name, field.type) for field in footer.schema.to_arrow_schema())
        by_schema.setdefault(fields, []).append(file)
        for index, (name, kind) in enumerate(fields):
            kinds.setdefault(name, set()).add(kind)
            if kind == pyarrow.int64() and _greatest(footer, index) > _EXACT_IN_A_FLOAT:
                too_large.add(name)
    common = tuple((name, _widest(found, name in too_large)) for name, found in kinds.items())
    by_schema.pop(common, None)
    return pyarrow.schema(common), [file for alike in by_schema.values() for file in alike]


def _footer(file: Path) -> Any:
    try:
        return parquet.read_metadata(file)
    except (OSError, pyarrow.ArrowException):
        raise SourceError(f"{file} cannot be read as Parquet: remove it, and run the command again") from None


def _greatest(footer: Any, column: int) -> int:
    ranges = [footer.row_group(group).column(column).statistics for group in range(footer.num_row_groups)]
    return max((max(-each.min, each.max) for each in ranges if each and each.has_min_max), default=0)


def _widest(kinds: set[Any], is_too_large_for_a_float: bool) -> Any:
    kinds = kinds - {pyarrow.null()} or kinds
    if len(kinds) == 1:
        return next(iter(kinds))
    if kinds == {pyarrow.int64(), pyarrow.float64()} and not is_too_large_for_a_float:
        return pyarrow.float64()
    return pyarrow.string()


def rewrite(schema: Any, file: Path) -> bool:
    with (
        whole_file(file) as stream,
        parquet.ParquetFile(file) as old,
        parquet.ParquetWriter(stream, schema) as writer,
    ):
        for rows in old.iter_batches():
            absent = pyarrow.nulls(len(rows))
            columns = [rows[name] if name in rows.schema.names else absent for name in schema.names]
            writer.write_batch(pyarrow.record_batch(columns, names=schema.names).cast(schema))
    return True
