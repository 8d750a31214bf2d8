"""Objects as HTML, for files and notebooks. All text is escaped, and only addresses of pages become links."""

from __future__ import annotations

from collections.abc import Iterable
from html import escape

from htmlql.facts.model.objects import Attributed, Link, List, Object, text_of
from htmlql.output.sink import Batch, Sink
from htmlql.output.tables import Cell, is_tabular, table

_OPEN_LEVELS = 2


def write_page(batches: Iterable[Batch], sink: Sink) -> None:
    sink.write('<!doctype html>\n<meta charset="utf-8">\n')
    for batch in batches:
        sink.write(f"{to_html(batch.value, most=None)}\n")


def to_html(value: Object, most: int | None = 200) -> str:
    """A table of records, or else a tree. Of a longer list it shows `most` members, and says so."""
    if not is_tabular(value):
        return f'<div style="text-align: left">{_tree(value, most, 0)}</div>'
    columns, rows = table(value)
    head = "".join(f"<th>{_text(column)}</th>" for column in columns)
    body = "".join(
        "<tr>" + "".join(f"<td>{_cell(column, row.get(column))}</td>" for column in columns) + "</tr>\n"
        for row in rows[:most]
    )
    rest = f"<p>The first {most} of {len(rows)} rows.</p>" if most is not None and len(rows) > most else ""
    return f"<table>\n<thead><tr>{head}</tr></thead>\n<tbody>\n{body}</tbody>\n</table>{rest}"


def _cell(column: str, cell: Cell) -> str:
    return _link(_text(cell), text_of(cell)) if column.endswith(".url") else _text(cell)


def _text(value: Object) -> str:
    # Notebooks typeset what stands between two dollar signs as mathematics, unless an element parts them.
    return escape(text_of(value)).replace("$", "<span>$</span>")


def _link(label: str, url: str) -> str:
    if url.startswith(("http://", "https://", "file://")):
        return f'<a href="{escape(url)}" rel="noreferrer">{label or _text(url)}</a>'
    return label if label == _text(url) else f"{label} &lt;{_text(url)}&gt;"


def _tree(value: Object, most: int | None, level: int) -> str:
    if isinstance(value, Link):
        return _link(_text(value), value.url)
    if isinstance(value, Attributed):
        name, inside = _tree(value.attribute, most, level), _tree(value.value, most, level + 1)
        if not isinstance(value.value, List | Attributed):
            return f"<b>{name}</b>: {inside}"
        state = " open" if level < _OPEN_LEVELS or most is None else ""
        return f"<details{state}><summary><b>{name}</b></summary>{inside}</details>"
    if isinstance(value, List) and value:
        items = [_tree(member, most, level) for member in value[:most]]
        if len(value) > len(items):
            items.append(f"<i>and {len(value) - len(items)} more</i>")
        return "<ul>" + "".join(f"<li>{item}</li>" for item in items) + "</ul>"
    return "<i>null</i>" if value is None else "{}" if isinstance(value, List) else _text(value)
