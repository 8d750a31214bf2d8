"""SQLite: a table for each result, replaced or, with a key, brought up to date. Other tables stay."""

from __future__ import annotations

import re
import sqlite3
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from typing import Any

from htmlql.facts.errors import SourceError, UsageError
from htmlql.output.database import transaction
from htmlql.output.keys import key_columns, key_text, repeated_key
from htmlql.output.names import distinct_names
from htmlql.output.sink import Batch, Sink
from htmlql.output.tables import Cell
from htmlql.output.typed_columns import Column, TypedRows

# A number that neither an integer nor a float holds exactly is kept as its digits.
_DECLARED = {"null": "", "integer": "INTEGER", "float": "REAL", "decimal": "TEXT", "text": "TEXT"}
_NUMERIC = re.compile("INT|REAL|FLOA|DOUB|NUM|DEC", re.IGNORECASE)


def write(batches: Iterable[Batch], sink: Sink) -> None:
    """The first result must have the key's columns. Another that lacks them replaces its table."""
    results: defaultdict[str, TypedRows] = defaultdict(TypedRows)
    for batch in batches:
        results[batch.name].add(batch.table())
    key = key_columns(sink.key, next(iter(results.values())).columns) if results else []
    tables = [_Table(*pair) for pair in zip(distinct_names(results), results.values(), strict=True)]
    if sink.path is None:
        with closing(sqlite3.connect(":memory:")) as database:
            for table in tables:
                table.replace(database)
            sink.stream.write(database.serialize())
        return
    with transaction(sink.path) as database:
        for table in tables:
            if key and (not table.columns or table.columns.keys() >= set(key)):
                table.upsert(database, key)
            else:
                table.replace(database)


def _quoted(name: str) -> str:
    return '"' + name.replace('"', '""').replace("\0", " ") + '"'


class _Table:
    def __init__(self, name: str, rows: TypedRows) -> None:
        self.columns = rows.columns
        self._name = name
        self._table = _quoted(name)
        self._rows = rows
        self._names = dict(zip(self.columns, distinct_names(self.columns), strict=True))
        self._listed = ", ".join(map(_quoted, self._names.values()))
        self._insert = (
            f"INSERT INTO {self._table} ({self._listed}) VALUES ({', '.join('?' * len(self._names))})"
        )

    def replace(self, database: sqlite3.Connection) -> None:
        if not self.columns:
            # An empty answer has no columns of its own, so those of the last one stay.
            self._create(database)
            database.execute(f"DELETE FROM {self._table}")
            return
        database.execute(f"DROP TABLE IF EXISTS {self._table}")
        self._create(database)
        database.executemany(self._insert, (values for _, values in self._values()))

    def upsert(self, database: sqlite3.Connection, key: Sequence[str]) -> None:
        if not self.columns:
            return
        self._create(database)
        self._widen(database)
        keys = [_quoted(self._names[name]) for name in key]
        index = _quoted(f"{self._name} by {', '.join(key)}")
        database.execute(f"CREATE INDEX IF NOT EXISTS {index} ON {self._table} ({', '.join(keys)})")
        # Unlike ON CONFLICT, this finds a row whose key is partly null.
        update = f"UPDATE {self._table} SET ({self._listed}) = ({', '.join('?' * len(self._names))}) WHERE "
        update += " AND ".join(f"{name} IS ?" for name in keys)
        places = [list(self.columns).index(name) for name in key]
        database.execute('CREATE TEMP TABLE "keys seen" (key TEXT PRIMARY KEY)')
        for row, values in self._values():
            try:
                database.execute('INSERT INTO temp."keys seen" VALUES (?)', (key_text(row, key),))
            except sqlite3.IntegrityError:
                raise UsageError(f"{repeated_key(row, key, self._name)}, or choose a --result") from None
            if not database.execute(update, (*values, *(values[place] for place in places))).rowcount:
                database.execute(self._insert, values)
        database.execute('DROP TABLE temp."keys seen"')

    def _create(self, database: sqlite3.Connection) -> None:
        columns = ", ".join(map(self._definition, self.columns)) or "value"
        database.execute(f"CREATE TABLE IF NOT EXISTS {self._table} ({columns})")

    def _definition(self, name: str) -> str:
        return f"{_quoted(self._names[name])} {_DECLARED[self.columns[name].type]}"

    def _widen(self, database: sqlite3.Connection) -> None:
        """Adds the columns that an older table lacks."""
        found = database.execute("SELECT name, type FROM pragma_table_info(?)", (self._name,))
        declared = {name.casefold(): kind for name, kind in found}
        for name, column in self.columns.items():
            kind = declared.get(self._names[name].casefold())
            if kind is None:
                database.execute(f"ALTER TABLE {self._table} ADD COLUMN {self._definition(name)}")
            elif _DECLARED[column.type] == "TEXT" and _NUMERIC.search(kind):
                raise SourceError(
                    f"the column {name!r} of the table `{self._name}` is {kind}, which would turn a text "
                    "such as 007 into 7; use number() in the query, or write to another table"
                )

    def _values(self) -> Iterator[tuple[dict[str, Cell], tuple[Any, ...]]]:
        for group in self._rows.groups():
            cells = [
                _stored(column, [row.get(name) for row in group]) for name, column in self.columns.items()
            ]
            yield from zip(group, zip(*cells, strict=True), strict=True)


def _stored(column: Column, cells: list[Cell]) -> list[Any]:
    if column.type == "decimal":
        return [cell if cell is None else str(cell) for cell in cells]
    return column.values(cells)
