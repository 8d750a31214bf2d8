"""What a writer is given: batches of rows, and a place to put them."""

from __future__ import annotations

from collections.abc import Sequence
from typing import BinaryIO

from htmlql.facts.model import records
from htmlql.facts.model.objects import PLAIN_LISTS, List, Object, members
from htmlql.facts.model.records import Columns, are_simple, columns_of, records_of
from htmlql.facts.tuples import NamedTuple
from htmlql.output.tables import Table, row_objects, table, table_of_rows


class WholeResult(NamedTuple):
    name: str
    value: Object

    def rows(self) -> Sequence[Object]:
        return row_objects(self.value)

    def table(self) -> Table:
        return table(self.value)


class SomeRows(NamedTuple):
    """The next rows of a streamed result."""

    name: str
    value: List
    attributes_are_data: bool = True
    """Whether rows such as `Britain => 2` get the columns `name` and `value`. The query's head decides."""

    def rows(self) -> Sequence[Object]:
        return self.value

    def table(self) -> Table:
        return table_of_rows(self.value, self.attributes_are_data)


class InColumns(NamedTuple):
    """A whole result of flat records. A writer that can take its columns spares building them."""

    name: str
    columns: Columns

    @property
    def value(self) -> List:
        return List(records_of(self.columns, self.columns.values()))

    def rows(self) -> Sequence[Object]:
        return self.value

    def table(self) -> Table:
        return table(self.value)


Batch = WholeResult | SomeRows | InColumns


def simple_columns(batch: Batch) -> Columns | None:
    """Its columns, if it is many records with the same fields, and these hold only texts, numbers or null."""
    columns = batch.columns if isinstance(batch, InColumns) else None
    if not columns and type(batch.value) in PLAIN_LISTS and len(members(batch.value)) > records.FEW_VALUES:
        columns = columns_of(members(batch.value))
    return columns if columns and all(map(are_simple, columns.values())) else None


class Sink(NamedTuple):
    stream: BinaryIO
    path: str | None = None
    """The file that `stream` is, or will replace."""
    guard_formulas: bool = True
    key: Sequence[str] = ()
    """The columns by which a database's rows are brought up to date."""

    def write(self, text: str) -> None:
        if text:
            self.stream.write(text.encode(errors="backslashreplace"))
            self.stream.flush()
