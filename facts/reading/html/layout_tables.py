"""Tables without column headings: layout, infoboxes, and rows of labels and values."""

from __future__ import annotations

from htmlql.facts.model.objects import Attributed, Link, List, Object
from htmlql.facts.reading.html.base_reader import BaseReader
from htmlql.facts.reading.html.element import TEXT, Element
from htmlql.facts.reading.html.grid import HEADING, Cell, Grid, Row, look, with_signs
from htmlql.facts.reading.html.outline import (
    LABELLED,
    LONE,
    RECORD,
    Item,
    Mark,
    fold,
    folded_value,
    is_icon,
    objects_of,
    under,
)
from htmlql.facts.reading.html.tags import IN_ROW, class_role
from htmlql.facts.reading.html.text import COLONS

_TH = 16
"""The emphasis of a `th`: a bit beside those in `tags.py`."""


def plain_pairs(reader: BaseReader, group: Element) -> list[Item] | None:
    """What `read_rows` gives where each row is a bare `th` and `td` of plain text, without laying a grid."""
    pairs: list[Item] = []
    row = group.first_child
    while row is not None:
        if row.tag == "tr":
            texts: list[str] = []
            cell = row.first_child
            while cell is not None:
                if (tag := cell.tag) != TEXT:
                    text = None if cell.attributes else reader.only_text(cell)
                    if tag != ("td" if texts else "th") or not text:
                        return None
                    if ":" in text or "：" in text or text == "#":
                        return None
                    texts.append(text)
                cell = cell.next
            if len(texts) != 2 or row.attributes:
                return None
            pairs.append(Mark(LABELLED, Attributed(texts[0], texts[1], " "), _TH | IN_ROW))
        row = row.next
    return pairs


def read_rows(reader: BaseReader, grid: Grid) -> list[Item]:
    """A table of links alone is a menu. In any other, a row of one `th` heads the rows below it."""
    repeated: dict[Cell, list[Item]] = {}
    rows = [(row, _read_cells(reader, row, repeated)) for row in grid.rows]
    filled = [items for _, cells in rows for items in cells if items]
    if all(len(items) == 1 and type(items[0]) is Link for items in filled):
        return [items[0] for items in filled]
    read: list[Item] = []
    section: Mark | None = None
    held = read
    for row, cells in rows:
        label = _label(cells[0]) if len(row) == len(cells) == 1 else None
        if label is not None and label.emphasis == _TH:
            if section is not None:
                read.append(under(section.value, fold(held), section.joint))
            section, held = label, []
        else:
            held += _row_items(reader, cells)
    if section is not None:
        read.append(under(section.value, fold(held), section.joint))
    return read


def _read_cells(reader: BaseReader, row: Row, repeated: dict[Cell, list[Item]]) -> list[list[Item]]:
    """A name that spans rows belongs to each of them. Anything larger is layout, and counts once."""
    cells = []
    for cell in row:
        if cell.rows == 1:
            cells.append(_contents(reader, cell))
        elif cell not in repeated:
            items = _contents(reader, cell)
            only = items[0] if len(items) == 1 else None
            is_name = isinstance(only.label if isinstance(only, Link) else only, str)
            label = _label(items)
            repeated[cell] = items if is_name or (label is not None and not label.icons) else []
            cells.append(items)
        elif repeated[cell]:
            cells.append(repeated[cell])
    return cells


def _contents(reader: BaseReader, cell: Cell) -> list[Item]:
    if cell.signs:
        return [with_signs(reader, cell, folded_value(cell_items(reader, cell.node)))]
    if cell.is_th:
        text = reader.only_text(cell.node)
        if text and not text.endswith(COLONS):
            return [Mark(LONE, text, _TH)]
        if look(reader, cell) == HEADING:
            name, joint = reader.title(cell.node)
            return [] if name == "" else [Mark(LONE, name, _TH, joint)]
    return cell_items(reader, cell.node)


def cell_items(reader: BaseReader, node: Element) -> list[Item]:
    """A cell ends its headings and labels, unless one of them is all that it holds."""
    start = len(reader.items)
    text = reader.only_text(node)
    if text == "":
        return []
    if class_role(node.attributes.get("class")) != "label" or not reader.read_classed_label(node):
        if text is not None and ":" not in text and "：" not in text:
            return [text]
        reader.walk(node.first_child)
    items = reader.take(start)
    return fold(items) if len(items) > 1 else items


def _label(items: list[Item]) -> Mark | None:
    """The label that is all a cell holds."""
    if len(items) == 1 and isinstance(items[0], Mark) and items[0].kind == LONE:
        return items[0]
    return None


def _is_like(label: Mark, cell: list[Item]) -> bool:
    other = _label(cell)
    return other is not None and other.emphasis == label.emphasis and other.joint == label.joint


def _row_items(reader: BaseReader, cells: list[list[Item]]) -> list[Item]:
    # Most rows are a wrapper, or a label and a plain text.
    label = _label(cells[0]) if cells else None
    if label is None:
        if len(cells) == 1:
            return cells[0]
    elif len(cells) == 2 and len(cells[1]) == 1 and isinstance(cells[1][0], str):
        return _labelled(label, cells[1][0])
    filled = [index for index, items in enumerate(cells) if items]
    if not filled:
        return []
    first = filled[0]
    icons: list[Item] = []
    if len(filled) > 2 and len(cells[first]) == 1 and is_icon(cells[first][0]) and _label(cells[filled[1]]):
        icons, first = cells[first], filled[1]
    label = _label(cells[first])
    if label is None:
        if len(filled) == 1:
            return cells[first]
        return _record(cells)
    # A row of little but labels has no values. Of two cells without colons, the second is a bold value.
    alike = sum(_is_like(label, cells[index]) for index in filled)
    if 3 * alike > 2 * len(filled) and (len(filled) > 2 or (len(filled) == 2 and label.joint != " ")):
        return _record(cells)
    beside = cells[first + 1 :]
    if label.emphasis != _TH and all(is_icon(item) for items in beside for item in items):
        rest = [item for items in beside for item in items]
        lone = Mark(LONE, label.value, label.emphasis, label.joint)
        lone.icons = [*objects_of(icons), *label.icons, *objects_of(rest)]
        lone.may_be_empty = label.may_be_empty
        if beside:
            lone.may_be_empty, lone.emphasis = True, label.emphasis | IN_ROW
        reader.lone_labels += 1
        return [lone]
    return icons + (_pairs(label, beside) if len(beside) > 2 else _pair(label, beside))


def _record(cells: list[list[Item]]) -> list[Item]:
    values = [folded_value(items) for items in cells]
    first = next(items for items in cells if items)[0]
    record = Mark(RECORD, List(values))
    if isinstance(first, Mark):
        record.rank = first.rank
    return [record]


def _pairs(label: Mark, cells: list[list[Item]]) -> list[Item]:
    """`label => cells`, starting again at each further label like it that stands between values."""
    pairs: list[Item] = []
    held: list[list[Item]] = []
    for index, items in enumerate(cells):
        peer = _label(items)
        if peer is not None and _is_like(label, items) and held and index + 1 < len(cells):
            pairs += _pair(label, held)
            label, held = peer, []
        else:
            held.append(items)
    return pairs + _pair(label, held)


def _pair(label: Mark, cells: list[list[Item]]) -> list[Item]:
    filled = [items for items in cells if items]
    value: Object
    if len(filled) > 1 and (inner := _label(cells[0])) is not None and inner.emphasis == _TH:
        value = Attributed(inner.value, _values(cells[1:]), inner.joint)
    elif label.joint != " " or not filled:
        # Beside `Price:` an empty cell is a spacer. Beside a row's heading it keeps the columns in step.
        value = _values(filled)
    else:
        value = _values(cells)
    return _labelled(label, value)


def _labelled(label: Mark, value: Object) -> list[Item]:
    return [
        *label.icons,
        Mark(LABELLED, Attributed(label.value, value, label.joint), label.emphasis | IN_ROW),
    ]


def _values(cells: list[list[Item]]) -> Object:
    if len(cells) == 1:
        return folded_value(cells[0])
    return List([folded_value(items) for items in cells]) if cells else ""
