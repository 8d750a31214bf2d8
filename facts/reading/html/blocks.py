"""Blocks that name what they hold: headings, definitions, captions and frames."""

from __future__ import annotations

from collections.abc import Iterator

from htmlql.facts.model.objects import Attributed, List, Object, text_of
from htmlql.facts.reading.html.base_reader import BaseReader
from htmlql.facts.reading.html.element import TEXT, Element
from htmlql.facts.reading.html.inline import media_link
from htmlql.facts.reading.html.lines import without_tools
from htmlql.facts.reading.html.outline import OPEN_HEADING, Item, Mark, as_record, fold, is_icon, under
from htmlql.facts.reading.html.tags import INLINE, KINDS, WRAPPER_KINDS, children, descendants, is_unseen

_CAPTIONS: dict[str | None, str] = {"details": "summary", "figure": "figcaption", "fieldset": "legend"}


def read_heading(reader: BaseReader, node: Element) -> None:
    name, joint = reader.title(node)
    name = without_tools(name)
    if is_icon(name) and not text_of(name):
        reader.items.append(name)
    elif name != "":
        reader.items.append(Mark(OPEN_HEADING, name, joint=joint, rank=int(str(node.tag)[1])))


def read_preformatted(reader: BaseReader, node: Element) -> None:
    value = reader.single_line(node, preformatted=True)
    if value != "":
        reader.items.append(value)


def read_captioned(reader: BaseReader, node: Element) -> None:
    caption = next((child for child in children(node) if child.tag == _CAPTIONS[node.tag]), None)
    name, joint = ("", " ") if caption is None else reader.title(caption)
    start = len(reader.items)
    for child in _seen_nodes(node):
        if caption is None or child.mem_id != caption.mem_id:
            reader.walk(child, alone=True)
    rest = fold(reader.take(start))
    reader.items += rest if name == "" else [under(name, rest, joint)]


def read_frameset(reader: BaseReader, node: Element) -> None:
    frames = (frame for frame in descendants(node) if frame.tag == "frame")
    links = [link for frame in frames if (link := media_link(reader, frame, frame.attributes)) != ""]
    if links:
        reader.items.append(Attributed("Frameset", links[0] if len(links) == 1 else List(links), None))


def read_definitions(reader: BaseReader, node: Element) -> None:
    terms: list[tuple[Object, str]] = []
    definitions: list[list[Item]] = []
    slots = reader.slots

    def end_group() -> None:
        if len(terms) > 1:
            reader.use_slots((len(terms) - 1) * (reader.slots - slots + len(definitions)))
        if len(definitions) == 1:
            held = fold(definitions[0])
        else:
            held = fold([item for items in definitions for item in as_record(fold(items))])
        reader.items += [under(name, held, joint) for name, joint in terms] or held
        terms.clear()
        definitions.clear()

    for child in _terms_and_definitions(node):
        if child is None:
            end_group()
        elif child.tag == "dt":
            reader.end_line()
            if definitions:
                end_group()
            slots = reader.slots
            if (term := reader.title(child))[0] != "":
                terms.append(term)
        elif child.tag == "dd":
            reader.end_line()
            definitions.append(reader.contents(child))
        elif child.tag != TEXT or reader.pieces or (child.text_content or "").strip():
            start = len(reader.items)
            reader.walk(child, alone=True)
            if (terms or definitions) and (stray := reader.take(start)):
                definitions.append(stray)
    reader.end_line()
    end_group()


def _terms_and_definitions(node: Element) -> Iterator[Element | None]:
    """The nodes of a `dl`, looking through wrappers. `None` follows a wrapper that had both."""
    for child in _seen_nodes(node):
        tag = child.tag
        if tag not in (TEXT, "dt", "dd") and KINDS.get(tag, INLINE) in WRAPPER_KINDS:
            inside = {grandchild.tag for grandchild in children(child)} & {"dt", "dd"}
            if inside:
                yield from _seen_nodes(child)
                if len(inside) == 2:
                    yield None
                continue
        yield child


def _seen_nodes(element: Element) -> Iterator[Element]:
    node = element.first_child
    while node is not None:
        if node.tag == TEXT or not is_unseen(node):
            yield node
        node = node.next
