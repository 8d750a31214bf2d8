"""Tables for a terminal, and for the manual."""

from __future__ import annotations

import re
from collections.abc import Sequence
from textwrap import fill

from htmlql.benchmarks.report.tables import Table, conditions, tables_of
from htmlql.benchmarks.results import Results
from htmlql.facts.model.notation import printable

_WIDTH = 100


def as_text(results: Results, earlier: Results | None = None) -> str:
    parts = [_section(table, text_table(table)) for table in tables_of(results, earlier)]
    return "\n".join([*parts, paragraph(conditions(results))])


def as_rst(results: Results, earlier: Results | None = None) -> str:
    parts = [_section(table, rst_table(table)) for table in tables_of(results, earlier)]
    return "\n".join([*parts, paragraph(conditions(results))])


def paragraph(text: str) -> str:
    return fill(printable(text), _WIDTH, break_on_hyphens=False) + "\n"


def text_table(table: Table) -> str:
    lines, _ = _aligned([table.headings, *table.rows], table.numeric)
    return "".join(f"{line}\n" for line in lines)


def rst_table(table: Table) -> str:
    rows = [[re.sub(r"([\\*`|_])", r"\\\1", cell) for cell in row] for row in (table.headings, *table.rows)]
    # A row with an empty first cell would continue the row above.
    (headings, *lines), widths = _aligned([[first or "..", *rest] for first, *rest in rows], table.numeric)
    rule = "  ".join("=" * width for width in widths)
    return "".join(f"{line}\n" for line in (rule, headings, rule, *lines, rule))


def _section(table: Table, body: str) -> str:
    title = f"{table.title}\n{'-' * len(table.title)}\n"
    return "\n".join(
        [title, *([paragraph(table.note)] if table.note else []), *([body] if table.rows else [])]
    )


def _aligned(rows: Sequence[Sequence[str]], numeric: range) -> tuple[list[str], list[int]]:
    rows = [list(map(printable, row)) for row in rows]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    lines = [
        "  ".join(
            cell.rjust(width) if column in numeric else cell.ljust(width)
            for column, (cell, width) in enumerate(zip(row, widths, strict=True))
        ).rstrip()
        for row in rows
    ]
    return lines, widths
