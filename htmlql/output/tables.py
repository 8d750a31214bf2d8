"""Objects as rows and columns."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable
from itertools import repeat
from typing import Any, TypeAlias

from htmlql.facts.errors import did_you_mean, nearest
from htmlql.facts.model.objects import Attributed, Line, Link, List, Number, Object, members, text_of
from htmlql.facts.model.plain_data import fields_of, is_xml_attribute, to_python
from htmlql.facts.model.records import are_simple, columns_of
from htmlql.facts.tuples import NamedTuple

Cell: TypeAlias = str | Number | None

_LONE_COLUMNS = frozenset({"value", "value.url"})


class Table(NamedTuple):
    columns: list[str]
    rows: list[dict[str, Cell]]
    """A row lacks the columns that its object does not have."""


def heading_of(value: Object) -> Attributed | None:
    """The lone `Answer => {...}` that holds the rows. Under another name, a lone record is a row itself."""
    fields = fields_of(value)
    if len(fields) != 1 or not isinstance(fields[0].value, List):
        return None
    is_record = len({field.attribute for field in fields_of(fields[0].value)}) == len(fields[0].value) > 0
    return None if is_record and fields[0].attribute != "Answer" else fields[0]


def row_objects(value: Object) -> tuple[Object, ...]:
    heading = heading_of(value)
    return members(heading.value if heading else value)


def rows(value: Object) -> list[Any]:
    """The Python value of each line of `jsonl`."""
    return [to_python(row) for row in row_objects(value)]


def table(value: Object) -> Table:
    objects = row_objects(value)
    # In `{GA => 89, FL => 71}` the attributes are data: as columns they would leave one cell a row.
    attributes = {text_of(row.attribute) for row in objects if isinstance(row, Attributed)}
    return table_of_rows(objects, len(attributes) > 1)


def table_of_rows(objects: Iterable[Object], keyed: bool) -> Table:
    objects = list(objects)
    columns = columns_of(objects) or {}
    if columns and all(map(are_simple, columns.values())):
        rows = list(map(dict, map(zip, repeat(columns), zip(*columns.values(), strict=True))))
        return Table(ordered_columns(columns, lambda name: not {None, ""}.issuperset(columns[name])), rows)
    rows = [_row(row, keyed) for row in objects]
    # A lone text among records, such as a group's title, must not put its column before theirs.
    names = dict.fromkeys(name for row in sorted(rows, key=_LONE_COLUMNS.issuperset) for name in row)
    return Table(
        ordered_columns(names, lambda name: any(row.get(name) not in (None, "") for row in rows)), rows
    )


def _row(value: Object, keyed: bool) -> dict[str, Cell]:
    cells: dict[str, list[Cell]] = {}
    if keyed and isinstance(value, Attributed):
        inner = {text_of(field.attribute) for field in fields_of(value.value)}
        _fill(cells, "attribute" if "name" in inner else "name", value.attribute)
        value = value.value if inner else Attributed("value", value.value)
    if not isinstance(value, List | Attributed) or (_is_a_line(value) and not fields_of(value)):
        value = Attributed("value", value)
    for number, member in enumerate(members(value), 1):
        if isinstance(member, Attributed):
            _fill(cells, text_of(member.attribute), member.value)
        else:
            _fill(cells, f"column {number}", member)
    return {name: found[0] if len(found) == 1 else _joined(List(found)) for name, found in cells.items()}


def _fill(cells: dict[str, list[Cell]], column: str, value: Object) -> None:
    if value is None or isinstance(value, str | Number):
        cells.setdefault(str(column), []).append(str(value) if isinstance(value, str) else value)
    elif isinstance(value, Link):
        _fill(cells, column, text_of(value))
        _fill(cells, f"{column}.url", value.url)
    elif fields := fields_of(value):
        for field in fields:
            _fill(cells, f"{column}.{text_of(field.attribute)}", field.value)
    else:
        shown = [member for member in members(value) if not _is_icon(member)]
        _fill(cells, column, shown[0] if len(shown) == 1 < len(members(value)) else _joined(value))


def _is_a_line(value: Object) -> bool:
    """An XML element is not written as its text alone, which would lose its attributes."""
    return isinstance(value, Line) and not any(map(is_xml_attribute, value[:1]))


def _is_icon(value: Object) -> bool:
    """An image without a text, such as the flag before a country's name."""
    return isinstance(value, Attributed) and value.attribute == "Image" and not text_of(value.value)


def _joined(value: Object) -> str:
    """A line of prose keeps its wording. In any other list, members stay apart and attributes are named."""
    if isinstance(value, Attributed):
        return f"{text_of(value.attribute)}: {_joined(value.value)}"
    if not isinstance(value, List) or (_is_a_line(value) and any(type(part) is not Link for part in value)):
        return text_of(value)
    return "; ".join(_joined(member) for member in value if not _is_icon(member))


def ordered_columns(names: Iterable[str], has_value: Callable[[str], bool]) -> list[str]:
    """In order of first appearance, with `a.url` and `a.b` kept beside `a`."""
    families: dict[str, list[str]] = {}
    for column in names:
        families.setdefault(column.partition(".")[0], []).append(column)
    # A null where other rows have `a.b` needs no column `a`.
    parents = {
        column.rpartition(".")[0] for family in families.values() for column in family if "." in column
    }
    return [
        column
        for family in families.values()
        for column in family
        if column not in parents or has_value(column)
    ]


def column_advice(name: str, columns: Collection[str]) -> str:
    """For a name that is none of the columns."""
    listed = f"the fields are {', '.join(map(repr, list(columns)[:20]))}"
    return did_you_mean(nearest(name, columns), repr, otherwise=listed)


def is_tabular(value: Object) -> bool:
    """Whether a table shows the object as well as a tree does: its rows are shallow records."""
    objects = row_objects(value)
    records = [row for row in objects if isinstance(row, List) and fields_of(row)]
    return len(records) == len(objects) > 0 and all(_is_shallow(row, 5) for row in records)


def _is_shallow(value: Object, levels: int) -> bool:
    if isinstance(value, Attributed):
        return _is_shallow(value.value, levels - 1)
    return levels > 0 and (
        not isinstance(value, List) or all(_is_shallow(part, levels - 1) for part in value)
    )
