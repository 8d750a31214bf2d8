"""The rows of a table in a page's object: lists of `heading => cell`.

With `is_data`, the page is a file such as JSON, where any attributed object is a record's field.
"""

from __future__ import annotations

from htmlql.facts.model.objects import Attributed, Line, Link, List, Object, members, text_of


def is_field(value: Object, is_data: bool) -> bool:
    return isinstance(value, Attributed) and (is_data or value.joint is None)


def is_picture(value: Object) -> bool:
    return isinstance(value, Attributed) and value.attribute == "Image" and isinstance(value.value, Link)


def is_record(value: Object, is_data: bool) -> bool:
    """Whether it is a row of fields. A list of pictures looks like one, each being `Image => link`."""
    is_list = isinstance(value, List) and not isinstance(value, Line) and bool(value)
    are_fields = is_list and all(is_field(member, is_data) for member in members(value))
    return are_fields and (is_data or not all(map(is_picture, members(value))))


def headings_of(record: Object, is_data: bool) -> tuple[Object, ...]:
    """A row's headings, the lowest where they are stacked. Empty ones are left out: some rows lack them."""
    names: list[Object] = []
    for field in (each for each in members(record) if isinstance(each, Attributed)):
        names += headings_of(field.value, False) if _is_stack(field, is_data) else [text_of(field.attribute)]
    return tuple(filter(None, names))


def _is_stack(field: Attributed, is_data: bool) -> bool:
    """Whether the field is a heading above other headings."""
    is_heading = is_field(field.value, False) and not is_picture(field.value)
    return not is_data and (is_heading or is_record(field.value, False))
