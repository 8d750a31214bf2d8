"""Objects for a person at a terminal. Importing this imports Rich."""

from __future__ import annotations

import re

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from htmlql.facts.model.decimals import plain_number
from htmlql.facts.model.notation import pretty, printable
from htmlql.facts.model.objects import Object, text_of
from htmlql.output.tables import heading_of, is_tabular, table

# Rich lays out some ten thousand cells a second, so larger answers are printed without it.
_MOST_CELLS = 10_000
_MOST_COLOURED = 300_000
_NARROWEST_COLUMN = 12

_STRING = r'"(?:[^"\\]|\\.)*+"'
_PARTS = re.compile(
    rf"(?P<anchor><(?:{_STRING}|[^>]*)>)|(?P<name>{_STRING}|[\w.-]++(?: [\w.-]++)*+)|[{{}},]|=>"
)


def display(value: Object, console: Console, *, tables: bool = True) -> None:
    """Print records as a table, and anything else as an indented tree in object notation."""
    drawn = _table(value, console.width) if tables and is_tabular(value) else None
    if drawn is not None:
        console.print(drawn)
    elif len(notation := pretty(value, console.width)) > _MOST_COLOURED:
        console.file.write(notation + "\n")
    else:
        console.print(_coloured(notation), soft_wrap=True)


def _table(value: Object, width: int) -> Table | None:
    columns, rows = table(value)
    if len(columns) * len(rows) > _MOST_CELLS or len(columns) * _NARROWEST_COLUMN > width:
        return None
    heading = heading_of(value)
    drawn = Table(
        box=box.SIMPLE_HEAD,
        show_edge=False,
        title=_plain(heading.attribute) if heading else None,
        title_justify="left",
        caption=f"{len(rows)} row{'s' * (len(rows) != 1)}",
        caption_justify="left",
    )
    for column in columns:
        numeric = all(not row.get(column) or plain_number(row[column]) is not None for row in rows)
        drawn.add_column(_plain(column), justify="right" if numeric else "left", overflow="fold")
    for row in rows:
        drawn.add_row(*(_plain(row.get(column)) for column in columns))
    return drawn


def _plain(value: Object) -> Text:
    """A `Text` is never read as Rich's markup."""
    return Text("\n".join(map(printable, text_of(value).split("\n"))))


def _coloured(notation: str) -> Text:
    text = Text(notation)
    for part in _PARTS.finditer(notation):
        if part["anchor"]:
            text.stylize("blue", *part.span())
        elif not part["name"]:
            text.stylize("dim", *part.span())
        elif notation.startswith(" =>", part.end()):
            text.stylize("bold cyan", *part.span())
    return text
