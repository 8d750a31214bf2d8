"""Parquet files and Arrow tables."""

from collections.abc import Iterable
from typing import Any

import pyarrow

from htmlql.output.sink import Batch, Sink
from htmlql.output.typed_columns import DECIMAL_DIGITS, Column, TypedRows


def write(batches: Iterable[Batch], sink: Sink) -> None:
    from pyarrow.parquet import ParquetWriter

    reader = arrow_reader(batches)
    with ParquetWriter(sink.stream, reader.schema) as writer:
        for group in reader:
            writer.write_batch(group)


def arrow_reader(batches: Iterable[Batch]) -> Any:
    rows = TypedRows()
    for batch in batches:
        rows.add(batch.table())
    # DuckDB cannot open a file with no column, as an empty answer would be.
    columns = rows.columns or {"value": Column()}
    schema = pyarrow.schema([(name, _arrow_type(column)) for name, column in columns.items()])
    groups = (
        pyarrow.record_batch(
            [column.values(row.get(name) for row in group) for name, column in columns.items()], schema=schema
        )
        for group in rows.groups()
    )
    return pyarrow.RecordBatchReader.from_batches(schema, groups)


def _arrow_type(column: Column) -> Any:
    if column.type == "decimal":
        return pyarrow.decimal128(DECIMAL_DIGITS, column.scale)
    plain = {"null": pyarrow.null(), "integer": pyarrow.int64(), "float": pyarrow.float64()}
    return plain.get(column.type, pyarrow.string())
