"""`lines`: an object's text line by line, without its pictures and controls."""

from __future__ import annotations

from collections.abc import Iterable
from itertools import groupby

from htmlql.facts.model.objects import Attributed, Line, Link, List, Object, text_of
from htmlql.facts.model.plain_data import fields_of

_MEDIA = frozenset(("Image", "Video", "Sound", "Applet", "Object", "Frame"))
_CONTROLS = frozenset(("Text Field", "Text Area", "Radio Buttons", "Check Boxes", "Menu"))


def lines(value: Object) -> List:
    return List(_lines(value))


def _lines(value: Object) -> list[str]:
    if isinstance(value, Link):
        return _lines(value.label)
    if isinstance(value, Attributed):
        return _attributed(value)
    if isinstance(value, List) and not isinstance(value, Line):
        return [line for headings, run in groupby(value, _headings) for line in _run(headings, run)]
    text = _without_pictures(value) if isinstance(value, Line) else text_of(value)
    return [line.rstrip() for line in text.split("\n") if line.strip()]


def _headings(value: Object) -> list[str]:
    """The headings of a table's row. Empty for anything else."""
    cells = fields_of(value)
    is_row = len(cells) > 1 and all(cell.joint is None and not _is_control(cell) for cell in cells)
    return [text_of(cell.attribute) for cell in cells] if is_row and not any(map(_is_picture, cells)) else []


def _run(headings: list[str], members: Iterable[Object]) -> list[str]:
    """A table has a line for its headings and one for each row, with tabs between the cells."""
    if not headings:
        return [line for member in members for line in _lines(member)]
    rows = ([" ".join(_lines(cell.value)) for cell in fields_of(row)] for row in members)
    return list(map("\t".join, (headings, *rows)))


def _attributed(value: Attributed) -> list[str]:
    if _is_picture(value) or _is_control(value):
        return []
    below = _lines(value.value)
    if value.joint is None:
        return below
    name = _lines(value.attribute)
    if not name or value.joint.isspace():
        return name + below
    if len(below) == 1:
        return [*name[:-1], name[-1] + value.joint + below[0]]
    return [*name[:-1], name[-1] + value.joint.rstrip(), *below]


def _without_pictures(line: Line) -> str:
    """A line's text has the alt of each picture in it."""
    kept, rest = [], line.text
    for part in line:
        shown = text_of(part)
        if shown and shown in rest:
            before, _, rest = rest.partition(shown)
            kept += [before, " ".join(_lines(part))]
    text = "".join([*kept, rest])
    return text if text == line.text or "\n" in text else " ".join(text.split())


def _is_picture(value: Attributed) -> bool:
    # A table's column may have such a name too, but then it holds no bare link.
    return value.joint is None and value.attribute in _MEDIA and isinstance(value.value, Link)


def _is_control(value: Attributed) -> bool:
    fields = value.value if isinstance(value.value, List) else ()
    is_named = any(isinstance(field, Attributed) and field.attribute == "Name" for field in fields)
    return value.joint is None and value.attribute in _CONTROLS and is_named
