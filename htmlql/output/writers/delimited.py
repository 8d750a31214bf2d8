"""CSV and TSV."""

import csv
from functools import partial
from types import SimpleNamespace

from htmlql.facts.model.decimals import PLAIN_NUMBER
from htmlql.facts.model.objects import Object, text_of
from htmlql.output.sink import Sink
from htmlql.output.tables import Cell, table


def write_csv(value: Object, sink: Sink, separator: str = ",") -> None:
    columns, rows = table(value)
    written = _guarded if sink.guard_formulas else text_of
    lines: list[str] = []
    # The writer quotes the characters of its own line ending, so it keeps CRLF and we change it after.
    writer = csv.writer(SimpleNamespace(write=lines.append), delimiter=separator)
    if columns:
        writer.writerow(map(written, columns))
        writer.writerows([written(row.get(column)) for column in columns] for row in rows)
    sink.write("".join(line[:-2] + "\n" for line in lines))


write_tsv = partial(write_csv, separator="\t")


def _guarded(cell: Cell) -> str:
    text = text_of(cell)
    formula = len(text) > 1 and (text[0] in "\t\r" or text.lstrip().startswith(("=", "+", "-", "@")))
    return f"'{text}" if formula and not (text[0] == "-" and PLAIN_NUMBER.fullmatch(text)) else text
