"""One type for each column, for the formats that must state it before their first row."""

from __future__ import annotations

import pickle
import tempfile
from collections.abc import Iterable, Iterator
from decimal import Decimal
from typing import Any, Literal

from htmlql.facts.model.objects import Number
from htmlql.output.tables import Cell, Table, ordered_columns

ColumnType = Literal["null", "integer", "float", "decimal", "text"]
_WIDER_AND_WIDER: tuple[ColumnType, ...] = ("null", "integer", "float", "decimal", "text")
DECIMAL_DIGITS = 38
"""The most that Arrow's `decimal128` holds."""
_SPOOLED_IN_MEMORY = 1 << 22


def fits_a_float(number: Decimal) -> bool:
    """Whether the float prints as the same number."""
    return Decimal(repr(float(number))).compare(number).is_zero()


class Column:
    """The narrowest type that holds every cell seen so far without loss."""

    def __init__(self) -> None:
        self.scale = 0
        self.has_value = False
        self._whole_digits = 0
        self._fitting: set[ColumnType] = set(_WIDER_AND_WIDER)

    def see(self, cell: Cell) -> None:
        if cell is None:
            return
        self.has_value |= cell != ""
        if not isinstance(cell, Number):
            self._fitting = {"text"}
            return
        self.scale = max(self.scale, -int(cell.as_tuple().exponent))
        self._whole_digits = max(self._whole_digits, cell.adjusted() + 1)
        self._fitting.discard("null")
        if self.scale or not -(2**63) <= cell < 2**63:
            self._fitting.discard("integer")
        if not fits_a_float(cell):
            self._fitting.discard("float")
        if self.scale + self._whole_digits > DECIMAL_DIGITS:
            self._fitting.discard("decimal")

    @property
    def type(self) -> ColumnType:
        return next(each for each in _WIDER_AND_WIDER if each in self._fitting)

    def values(self, cells: Iterable[Cell]) -> list[Any]:
        convert: Any = {"integer": int, "float": float, "decimal": Decimal}.get(self.type, str)
        return [None if cell is None else convert(cell) for cell in cells]


class TypedRows:
    """Rows set aside on disk until the last has come, since any may add a column or widen its type."""

    def __init__(self) -> None:
        self._columns: dict[str, Column] = {}
        self._spool = tempfile.SpooledTemporaryFile(_SPOOLED_IN_MEMORY)  # noqa: SIM115
        self._batches = 0

    def add(self, table: Table) -> None:
        for name in table.columns:
            column = self._columns.get(name) or self._columns.setdefault(name, Column())
            for row in table.rows:
                column.see(row.get(name))
        pickle.dump(table.rows, self._spool)
        self._batches += 1

    @property
    def columns(self) -> dict[str, Column]:
        names = ordered_columns(self._columns, lambda name: self._columns[name].has_value)
        return {name: self._columns[name] for name in names}

    def groups(self, size: int = 50_000) -> Iterator[list[dict[str, Cell]]]:
        """The rows, in groups of at least `size` but for the last. They can be read once."""
        with self._spool:
            self._spool.seek(0)
            rows: list[dict[str, Cell]] = []
            for left in reversed(range(self._batches)):
                rows += pickle.load(self._spool)
                if rows and (len(rows) >= size or not left):
                    yield rows
                    rows = []
