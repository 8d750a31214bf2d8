"""The object of a whole page, and of one element taken alone."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from htmlql.facts.html.controls import BUTTONS, control_type
from htmlql.facts.html.element import TEXT, Element
from htmlql.facts.html.forms import control_object
from htmlql.facts.html.nodes import (
    CONTROL,
    HEADING,
    INLINE,
    KINDS,
    PREFORMATTED,
    TABLE,
    UNSEEN,
    ancestors,
)
from htmlql.facts.html.outline import RECORD, Item, Mark, fold, objects_of, value_of
from htmlql.facts.html.reader import Reader
from htmlql.facts.html.tables import table_rows
from htmlql.facts.html.text import clean
from htmlql.facts.objects import Attributed, List, Object

if TYPE_CHECKING:
    from htmlql.facts.html.markup import Markup

_SCRIPT_WRAPPING = r"^(?:\s|//|/\*|\*/|<!--|<!\[CDATA\[)+"
_SCRIPT_ENDINGS = ("//", "/*", "*/", "-->", "]]>", ";")


def page_object(reader: Reader) -> List:
    node = reader.markup.root.first_child
    while node is not None:
        # A page that hides its whole body shows it once its scripts have run.
        reader.walk(node, alone=True)
        node = node.next
    return List(title_of(reader) + objects_of(fold(reader.take(0))))


def title_of(reader: Reader) -> list[Object]:
    for element in reader.markup.tagged("title"):
        if not any(above.tag == "svg" for above in ancestors(element)):
            text = clean(element.text())
            return [Attributed("Title", reader.sourced(text, element), None)] if text else []
    return []


def only_text(element: Element) -> str | None:
    """The object of a text node, or of a plain element that holds just one. Most that are selected do."""
    tag = element.tag
    if tag == TEXT:
        return clean(element.text_content or "")
    child = element.first_child
    if child is None or child.next is not None or child.tag != TEXT or tag == "script":
        return None
    kind = KINDS.get(tag, INLINE)
    return clean(child.text_content or "") if kind <= HEADING or kind == UNSEEN else None


def element_object(reader: Reader, element: Element) -> Object:
    if (text := only_text(element)) is not None:
        return text
    tag = element.tag
    if tag == "script":
        return _script(reader.markup, element)
    kind = KINDS.get(tag, INLINE)
    child = element.first_child
    if tag == "html":
        return page_object(reader)
    if kind == TABLE:
        return List(objects_of(fold(table_rows(reader, element)[1])))
    if kind in (HEADING, PREFORMATTED):
        return reader.single_line(element, preformatted=kind == PREFORMATTED)
    if kind == CONTROL:
        if control_type(element) in BUTTONS:
            return clean(element.attributes.get("value") or "")
        return control_object(reader, element)
    if tag == "tr":
        return _row(reader, element)
    if kind == UNSEEN or tag == "li":
        reader.walk(element if tag == "li" else child, alone=tag == "li")
    elif kind <= HEADING:
        reader.walk(child)
    else:
        reader.walk(element, alone=True)
    return _own_value(fold(reader.take(0)), tag)


def _own_value(items: list[Item], tag: str | None) -> Object:
    if tag == "li" and len(items) == 1 and isinstance(items[0], Mark) and items[0].kind == RECORD:
        return items[0].value
    return value_of(items)


def _row(reader: Reader, row: Element) -> Object:
    from htmlql.facts.html.grid import cells_of

    return List(value_of(fold(reader.contents(cell.node))) for cell in cells_of(row))


def _script(markup: Markup, element: Element) -> Object:
    text = element.text().strip()
    if "json" not in (element.attributes.get("type") or "").lower():
        return text
    from htmlql.facts.formats.json_data import from_json

    text = re.sub(_SCRIPT_WRAPPING, "", text)
    while ending := next(filter(text.endswith, _SCRIPT_ENDINGS), None):
        text = text.removesuffix(ending).rstrip()
    return from_json(text, markup.limits) if text else ""
