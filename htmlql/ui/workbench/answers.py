"""Actions on a finished run: a screenful of rows, and downloads."""

from __future__ import annotations

from typing import Any

from htmlql.facts.model.objects import List, Number
from htmlql.output.formats import format_of, render
from htmlql.output.tables import Cell, Table, row_objects
from htmlql.ui.workbench.desk import Desk, label
from htmlql.ui.workbench.trees import nodes_of

_ROWS_AT_ONCE = 200
_COLUMNS_SHOWN = 100
_LONGEST_CELL = 400


def rows(desk: Desk, run: str, name: str, sort: str | None = None, start: int = 0) -> dict[str, Any]:
    view = desk.runs[run].view(name, sort)
    window = slice(start, start + _ROWS_AT_ONCE)
    return {
        **table_of(view.table, window),
        "step": _ROWS_AT_ONCE,
        "tree": nodes_of(List(row_objects(view.value)[window])),
        "isTabular": view.is_tabular,
    }


def table_of(table: Table, window: slice = slice(_ROWS_AT_ONCE)) -> dict[str, Any]:
    columns, shown = table.columns[:_COLUMNS_SHOWN], table.rows[window]
    return {
        "columns": columns,
        "moreColumns": len(table.columns) - len(columns),
        "numeric": [any(isinstance(row.get(column), Number) for row in shown) for column in columns],
        "cells": [[_cell(row.get(column)) for column in columns] for row in shown],
        "count": len(table.rows),
    }


def _cell(cell: Cell) -> str | None:
    text = None if cell is None else str(cell)
    text = label(text) if text and text.startswith("file:///") else text
    return f"{text[:_LONGEST_CELL]}…" if text and len(text) > _LONGEST_CELL else text


def download(desk: Desk, run: str, name: str, format: str | None = None, sort: str | None = None) -> bytes:
    """The result in this format. With none, the file that a rule with a quoted head made."""
    answers = desk.runs[run]
    if format:
        return render(answers.view(name, sort).value, format)
    content = answers.result.files[name]
    return content if isinstance(content, bytes) else render(content, format_of(name))
