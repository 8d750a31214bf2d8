"""The object of a whole page, and of one element taken alone."""

from __future__ import annotations

from htmlql.facts.model.objects import Attributed, List, Object
from htmlql.facts.reading.html.controls import BUTTONS, ReadablePage, control_type
from htmlql.facts.reading.html.element import TEXT, Element
from htmlql.facts.reading.html.forms import control_object
from htmlql.facts.reading.html.inline import is_permalink
from htmlql.facts.reading.html.lines import without_tools
from htmlql.facts.reading.html.outline import fold, objects_of, value_of
from htmlql.facts.reading.html.reader import Reader
from htmlql.facts.reading.html.styled_text import strike
from htmlql.facts.reading.html.styling import STRUCK, styling_of
from htmlql.facts.reading.html.tables import table_rows
from htmlql.facts.reading.html.tags import (
    CONTROL,
    ENTERED_KINDS,
    HEADING,
    INLINE,
    KINDS,
    LIST_ITEM,
    PREFORMATTED,
    TABLE,
    UNSEEN,
    ancestors,
    children,
)
from htmlql.facts.reading.html.text import clean, visible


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
    if child is None or child.next is not None or child.tag != TEXT or tag in ("script", "code"):
        return None
    kind = KINDS.get(tag, INLINE)
    is_plain = (kind in ENTERED_KINDS or kind in (HEADING, UNSEEN)) and not _is_struck(element)
    return clean(child.text_content or "") if is_plain else None


def _is_struck(element: Element) -> bool:
    return bool(styling_of(element.tag, element.attributes) & STRUCK)


def element_object(reader: Reader, element: Element) -> Object:
    if (text := only_text(element)) is not None:
        return text
    tag = element.tag
    if tag == "script":
        return _script(reader.markup, element)
    kind = KINDS.get(tag, INLINE)
    if tag == "html":
        return page_object(reader)
    if _is_struck(element):
        strike(reader, element)
    if kind == TABLE or tag in ("thead", "tbody", "tfoot"):
        return List(objects_of(fold(table_rows(reader, element)[1])))
    # Reference manuals head each entry with a term, and give it a permalink as they do a heading.
    is_heading = kind == HEADING or (tag == "dt" and any(map(is_permalink, children(element))))
    if is_heading or _is_preformatted(element):
        return without_tools(reader.single_line(element, preformatted=not is_heading))
    if kind == CONTROL:
        if control_type(element) in BUTTONS:
            return clean(element.attributes.get("value") or "")
        return control_object(reader, element)
    if tag == "tr":
        reader.items += table_rows(reader, element)[1]
    elif kind == UNSEEN or (kind in ENTERED_KINDS and kind != LIST_ITEM):
        reader.walk(element.first_child)
    else:
        reader.walk(element, alone=True)
    items = fold(reader.take(0))
    # A list item or a row is itself the record, not a list that holds one.
    return objects_of(items)[0] if tag in ("li", "tr") and len(items) == 1 else value_of(items)


def _is_preformatted(element: Element) -> bool:
    block = element.parent if element.tag == "code" else element
    return block is not None and KINDS.get(block.tag) == PREFORMATTED


def _script(markup: ReadablePage, element: Element) -> Object:
    text = element.text().strip()
    if "json" not in (element.attributes.get("type") or "").lower():
        return visible(text).strip()
    from htmlql.facts.reading.formats.script_data import from_json_block

    return from_json_block(text, markup.limits)
