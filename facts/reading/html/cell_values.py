"""A table's cells as one would type them into a spreadsheet: what each shows, without the page's tools."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import chain, islice

from htmlql.facts.model.objects import Attributed, Line, Link, List, Object, line, text_of
from htmlql.facts.reading.html.controls import BUTTONS, CHOICES, control_type, option_label
from htmlql.facts.reading.html.element import COMMENT, TEXT, Element
from htmlql.facts.reading.html.grid import Row
from htmlql.facts.reading.html.outline import is_icon
from htmlql.facts.reading.html.reader import Reader
from htmlql.facts.reading.html.styling import SPOKEN, class_styling
from htmlql.facts.reading.html.tags import CONTROL, KINDS, Attributes, descendants, is_hidden
from htmlql.facts.reading.html.text import clean
from htmlql.facts.regexes import LazyRegex

TICK, CROSS = "✓", "✗"
_MOST_NODES_OF_AN_ICON = 20
_ROWS_SAMPLED = 3
_ARROWS = "▲▼△▽▴▾↑↓↕⇅"
_ICON = r"(?:\b(?:fa|bi|lucide|feather|mdi|\w*icon)-|#)(?:circle-)?(?:%s)(?:-circle|-lg|-fill)*(?![\w-])"
_is_tick = LazyRegex(_ICON % "check|checkmark|tick").search
_is_cross = LazyRegex(_ICON % "x|times|xmark|cross|close").search
_is_footnote = LazyRegex(r"\[[^\]]{1,12}\]").fullmatch
_speaks_of_sorting = LazyRegex(r"(?i)\bsort|scending\b").search
_leads_nowhere = LazyRegex(r"javascript:\s*(?:void\W*0\W*|;?)").fullmatch
_WORDS_FOR_A_CREST = frozenset(("flag", "logo", "crest", "badge", "icon", "avatar", "photo", "of"))


class CellReader(Reader):
    """Reads a control as the value that it shows, where the model describes the whole control."""

    def _read_inline(self, node: Element, kind: int, attributes: Attributes) -> int:
        if kind != CONTROL:
            return super()._read_inline(node, kind, attributes)
        if not self.in_column_heading and (shown := _control_text(node)):
            self.add_piece(f" {shown} ")
        return kind

    def skip_sorting_tools(self, headings: list[Row]) -> None:
        """Leaves arrows and hints such as `sorted ascending` out of the columns' names."""
        for cell in chain(*headings):
            has_name = bool(clean(cell.node.text()).strip(_ARROWS))
            for inner in descendants(cell.node) if has_name else ():
                if inner.tag == TEXT:
                    if (text := inner.text().rstrip()) != (name := text.rstrip(_ARROWS)):
                        self.rewrite(inner, f"{name} ")
                elif "material-" in (classes := inner.attributes.get("class") or "") or (
                    class_styling(classes) & SPOKEN and _speaks_of_sorting(inner.text())
                ):
                    # Material's icons are written as words, such as `arrow_upward`.
                    self._skip(inner)

    def skip_repeated_names(self, body: list[Row], names: list[str]) -> None:
        """For narrow screens, each cell may start with a copy of its column's name."""

        def copies(rows: list[Row]) -> Iterator[Element]:
            for cell in chain(*rows):
                first = next((inner for inner in descendants(cell.node) if inner.text().strip()), None)
                if first is not None and first.tag not in (TEXT, "a") and "class" in first.attributes:
                    text = clean(first.text())
                    is_name = text.rstrip(": ").casefold() == names[cell.column].casefold()
                    if is_name and text != clean(cell.node.text()):
                        yield first

        for copy in copies(body) if len(list(copies(body[:_ROWS_SAMPLED]))) > 1 else ():
            self._skip(copy)

    def _skip(self, node: Element) -> None:
        self.filters_text = True
        self.taken.update(dict.fromkeys((inner.mem_id for inner in descendants(node)), 0))


def _control_text(control: Element) -> str:
    """A tick, the chosen options, or the text that is filled in."""
    kind, attributes = control_type(control), control.attributes
    if kind in CHOICES:
        return TICK if "checked" in attributes else ""
    if kind == "select":
        options = [inner for inner in descendants(control) if inner.tag == "option"]
        chosen = [option for option in options if "selected" in option.attributes]
        if "multiple" not in attributes:
            chosen = chosen[-1:] or options[:1]
        return ", ".join(map(option_label, chosen))
    if kind in (*BUTTONS, "hidden", "password"):
        return ""
    return control.text() if kind == "textarea" else attributes.get("value") or ""


def icon_text(cell: Element) -> str:
    """What a cell without text shows by an icon: the icon's name, or else a tick or a cross."""
    drawn = ""
    for inner in islice(descendants(cell, seen_only=False), _MOST_NODES_OF_AN_ICON):
        if inner.tag in (TEXT, COMMENT):
            continue
        attributes = inner.attributes
        if is_hidden(attributes) or KINDS.get(inner.tag) == CONTROL:
            return ""
        name = (
            inner.text() if inner.tag == "title" else attributes.get("aria-label") or attributes.get("title")
        )
        if name:
            return clean(name)
        if inner.tag in ("i", "span", "svg", "use"):
            hints = " ".join(attributes.get(key) or "" for key in ("class", "href", "xlink:href"))
            drawn = drawn or (TICK if _is_tick(hints) else CROSS if _is_cross(hints) else "")
    return drawn


def without_idle_links(value: Object) -> Object:
    """Less the marks of footnotes, as in `1,200[2]`, and the address of a link that leads nowhere."""
    if isinstance(value, Link):
        return value.label if _leads_nowhere(value.url) else value
    if not isinstance(value, Line):
        return value
    parts: list[Object] = []
    text = value.text
    for part in value:
        if parts and isinstance(part, Link) and "#" in part.url and _is_footnote(mark := text_of(part)):
            text = text.replace(mark, "", 1)
        else:
            parts.append(part)
    if len(parts) == len(value):
        return value
    if all(isinstance(part, str) for part in parts):
        return clean(text)
    return parts[0] if len(parts) == 1 else line(parts, clean(text))


def without_crests(value: Object) -> Object:
    """Less a flag or a logo whose alt only repeats the name beside it."""
    if not isinstance(value, Line) or len(value) != 2:
        return value
    for picture, name in (value, value[::-1]):
        if isinstance(picture, Attributed) and picture.attribute == "Image" and isinstance(name, str | Link):
            alt, words = (set(text_of(each).casefold().split()) for each in (picture, name))
            if alt & words and alt - words <= _WORDS_FOR_A_CREST:
                return name
    return value


def as_link(value: Object) -> Object:
    """A cell of several parts, as a link to where the first link among its words leads."""
    if not isinstance(value, List) or (link := next(_worded_links(value), None)) is None:
        return value
    shown = [part for part in value if not is_icon(part)]
    if shown == [link]:
        return link
    is_prose = isinstance(value, Line) and not all(isinstance(part, Link) for part in shown)
    return Link(value if is_prose else line(list(value), "; ".join(map(text_of, shown))), link.url)


def _worded_links(value: Object) -> Iterator[Link]:
    if isinstance(value, Link) and not is_icon(value):
        yield value
    elif isinstance(value, List):
        for part in value:
            yield from _worded_links(part)
    elif isinstance(value, Attributed) and not is_icon(value):
        yield from chain(_worded_links(value.attribute), _worded_links(value.value))
