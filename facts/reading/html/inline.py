"""Links, pictures and other embedded things."""

from __future__ import annotations

from htmlql.facts.model.objects import Attributed, Link, List, Object, line, text_of
from htmlql.facts.reading.html.base_reader import BaseReader
from htmlql.facts.reading.html.element import TEXT, Element
from htmlql.facts.reading.html.lines import line_object
from htmlql.facts.reading.html.outline import LABELLED, OPEN_HEADING, Item, Mark, as_record, fold, objects_of
from htmlql.facts.reading.html.pictures import picture_source
from htmlql.facts.reading.html.styling import class_styling
from htmlql.facts.reading.html.tags import Attributes, descendants
from htmlql.facts.reading.html.text import clean
from htmlql.facts.regexes import LazyRegex

MEDIA_NAMES: dict[str | None, str] = {
    "img": "Image",
    "video": "Video",
    "audio": "Sound",
    "applet": "Applet",
    "object": "Object",
    "embed": "Object",
    "iframe": "Frame",
    "frame": "Frame",
}

_PERMALINK_SIGNS = ("", "¶", "#", "§", "🔗")
_PLAIN_LINK_ATTRIBUTES = frozenset(("href", "title", "class", "rel", "target"))
_FOOTNOTE = LazyRegex(r"\[[^\]]{1,12}\]|[*†‡]+").fullmatch


def read_link(reader: BaseReader, node: Element, attributes: Attributes) -> None:
    href = attributes["href"] or ""
    url = reader.sourced(reader.markup.address(href), node)
    child = node.first_child
    if child is not None and child.next is None and child.tag == TEXT and not reader.filters_text:
        # Most links hold one text, and need no walk.
        text = child.text_content or ""
        label: Object = reader.join([text])
        emphasis, space_before, space_after = 0, text[:1].isspace(), text[-1:].isspace()
    else:
        outer = reader.pieces, reader.emphases
        reader.pieces, reader.emphases = [], {}
        pieces, emphases = reader.pieces, reader.emphases
        start = len(reader.items)
        reader.pieces_before_link = outer[0]
        reader.walk(child)
        reader.pieces_before_link = []
        if len(reader.items) > start and not reader.one_line:
            inside = reader.take(start)
            reader.pieces, reader.emphases = outer
            reader.end_line()
            reader.items += _linked_blocks(inside, url)
            return
        reader.pieces, reader.emphases = outer
        label = line_object(pieces, reader.join)
        emphasis = emphases.get(0, 0)
        space_before = child is not None and (child.text_content or "")[:1].isspace()
        space_after = bool(pieces) and isinstance(pieces[-1], str) and pieces[-1][-1:].isspace()
    if reader.one_line and "#" in href and reader.gap == " " and _is_aside(reader, node, text_of(label)):
        return
    if label == "":
        label = reader.sourced(
            clean(attributes.get("alt" if node.tag == "area" else "aria-label") or ""), node
        )
    if space_before and reader.pieces:
        reader.pieces.append(" ")
    reader.add_piece(Link(label, url), emphasis)
    if space_after:
        reader.pieces.append(" ")


def only_link(reader: BaseReader, cell: Element) -> Link | None:
    """The object of a cell that holds just a plain link, as most do that hold more than text."""
    node = cell.first_child
    if node is None or node.tag != "a" or node.next is not None or reader.filters_text:
        return None
    attributes = node.attributes
    if "href" not in attributes or not _PLAIN_LINK_ATTRIBUTES.issuperset(attributes):
        return None
    if class_styling(attributes.get("class")) or not (label := reader.only_text(node)):
        return None
    return Link(label, reader.markup.address(attributes["href"] or ""))


def _is_aside(reader: BaseReader, node: Element, label: str) -> bool:
    """A permalink in any heading, or a footnote mark in a column's, is not part of its name."""
    if label in _PERMALINK_SIGNS:
        return True
    if not reader.in_column_heading:
        return False
    raised = any(near is not None and near.tag == "sup" for near in (node.parent, node.first_child))
    return raised or _FOOTNOTE(label) is not None


def is_permalink(node: Element) -> bool:
    href = node.attributes.get("href") if node.tag == "a" else None
    return "#" in (href or "") and clean(node.text()) in _PERMALINK_SIGNS


def _linked_blocks(items: list[Item], url: str) -> list[Item]:
    """A link around blocks. If one is a heading, that becomes the link."""
    for item in items:
        if isinstance(item, Mark) and item.kind == OPEN_HEADING:
            item.value = Link(item.value, url)
            return items if item is items[-1] else as_record(items)
    only = items[0]
    if len(items) == 1 and isinstance(only, Mark) and only.kind == LABELLED:
        pair = only.value
        if isinstance(pair, Attributed) and isinstance(pair.attribute, str) and isinstance(pair.value, str):
            return [Link(text_of(pair), url)]
    parts = objects_of(fold(items))
    if len(parts) == 1:
        return [Link(parts[0], url)]
    # `Next<br>page` is known by its whole text too.
    label = List(parts)
    return [Link(line(parts, text_of(label)) if all(isinstance(part, str) for part in parts) else label, url)]


def read_media(reader: BaseReader, node: Element, attributes: Attributes) -> bool:
    """Returns whether there was anything to show."""
    value = media_link(reader, node, attributes)
    if value != "":
        reader.add_piece(Attributed(MEDIA_NAMES[node.tag], value, None))
    return value != ""


def media_link(reader: BaseReader, node: Element, attributes: Attributes) -> Object:
    tag = node.tag
    source = attributes.get("src")
    if tag == "img":
        name = attributes.get("alt")
        source = picture_source(node, attributes)
    elif tag in ("frame", "iframe"):
        name = attributes.get("name")
    else:
        name = attributes.get("alt") if tag == "applet" else None
        source = source or attributes.get("data") or attributes.get("code") or _first_source(node)
    label = reader.sourced(clean(name or ""), node)
    return Link(label, reader.sourced(reader.markup.address(source), node)) if source else label


def _first_source(node: Element) -> str | None:
    inside = descendants(node, seen_only=False)
    return next((child.attributes.get("src") for child in inside if child.tag == "source"), None)
