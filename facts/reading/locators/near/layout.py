"""Which cells or blocks a reader takes for the value of a wording that ends its line."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import islice

from htmlql.facts.reading.html.element import TEXT, Element
from htmlql.facts.reading.html.grid import Grid, row_groups
from htmlql.facts.reading.html.markup import Markup
from htmlql.facts.reading.html.reader import Reader
from htmlql.facts.reading.html.tags import (
    BOLD,
    HEADING,
    KINDS,
    ancestors,
    breaks_lines,
    children,
    class_role,
    emphasis_of,
    is_card,
    is_unseen,
)
from htmlql.facts.reading.html.text import COLONS
from htmlql.facts.reading.locators.near.lines import TextLine, is_aside, lines_from, text_inside
from htmlql.facts.reading.locators.near.wordings import Wording

CELLS = ("td", "th", "dt", "dd")
_RECORDS = ("tr", "li", "article", "section", "dl", "aside", "footer")
_IS_FIGURE = re.compile(r"[-+~<>$€£¥\s]*\d").match
_OPENS_WITH_LABEL = re.compile(r"\s*[^\W\d][^:：.]{0,40}[:：](?:\s|$)").match
_MOST_IN_A_ROW = 12


def style_of(element: Element) -> tuple[str | None, str]:
    return element.tag, (element.attributes.get("class") or "").strip()


def is_same(one: Element | None, other: Element | None) -> bool:
    return one is not None and other is not None and one.mem_id == other.mem_id


def path_to(node: Element, top: Element | None) -> list[Element]:
    """The node and its ancestors below `top`, from the inside out."""
    path = [node]
    for above in ancestors(node):
        if is_same(above, top):
            break
        path.append(above)
    return path


def siblings(node: Element, *, forward: bool = True) -> Iterator[Element]:
    """Those that a reader sees, text among them."""
    other = node.next if forward else node.prev
    while other is not None:
        if (
            (other.text_content or "").strip()
            if other.tag == TEXT
            else not (is_unseen(other) or is_aside(other))
        ):
            yield other
        other = other.next if forward else other.prev


def has_text(node: Element) -> bool:
    return node.tag == TEXT or next(lines_from(node.first_child), None) is not None


def first_line(node: Element | None) -> TextLine | None:
    """From this node on. A colon in a cell of its own is no line."""
    return next((line for line in lines_from(node) if line.text.strip() not in COLONS), None)


def is_set_off(path: list[Element]) -> bool:
    """Whether one of these elements makes its text look like a label."""
    return any(
        each.tag in ("th", "dt", "label")
        or KINDS.get(each.tag) == HEADING
        or emphasis_of(each.tag, each.attributes) == BOLD
        or class_role(each.attributes.get("class")) == "label"
        for each in path
        if each.tag != TEXT
    )


def column_under(
    markup: Markup, wording: Wording, scope: Element, grids: dict[int, Grid]
) -> list[Element] | None:
    """The cells of the column that the wording heads, or None if it heads none."""
    path = path_to(wording.line.node_at(wording.start), scope)
    cell = next((each for each in path if each.tag in ("td", "th")), None)
    row = cell and cell.parent
    if cell is None or row is None or row.parent is None or (table := row.parent.parent) is None:
        return None
    if not any(is_same(table, each) for each in (*path, scope)) or not _is_heading_row(row):
        return None
    if len(text_inside(cell)) > wording.value_start - wording.start:
        return None
    if table.mem_id not in grids:
        grids[table.mem_id] = Grid(Reader(markup), row_groups(table))
    return list(_cells_under(grids[table.mem_id], cell))


def _cells_under(grid: Grid, heading: Element) -> Iterator[Element]:
    head = None
    has_begun = False
    for row in grid.rows:
        if head is None:
            head = next((cell for cell in row if is_same(cell.node, heading)), None)
        elif (own := row[-1].node.parent) is not None and _is_heading_row(own):
            if has_begun:
                return
        elif not grid.is_across(row):
            has_begun = True
            under = (cell.node for cell in row if head.column <= cell.column < head.column + head.columns)
            yield from filter(has_text, under)


def _is_heading_row(row: Element) -> bool:
    lines = [(cell, line) for cell in children(row) if (line := first_line(cell.first_child))]
    if row.parent is not None and row.parent.tag == "thead" and any(c.tag == "th" for c, _ in lines[1:]):
        return True
    if len(lines) < 2 or not all(is_set_off(path_to(line.node_at(line.start), row)) for _, line in lines):
        return False
    if all(cell.tag == "th" for cell, _ in lines[1:]):
        return next(siblings(row), None) is not None or (row.parent is not None and row.parent.tag == "thead")
    # Bold cells are headings only above a row that is not bold: `Total | $5` is often bold throughout.
    below = next(siblings(row), None)
    line = first_line(below.first_child) if below else None
    if not line or lines[0][0].tag == "th" or any(_IS_FIGURE(each.text) for _, each in lines):
        return False
    return not is_set_off(path_to(line.node_at(line.start), below)) and not lines[0][
        1
    ].text.rstrip().endswith(COLONS)


def figure_beside(wording: Wording, scope: Element) -> Element | None:
    """The figure under a row of captions, or the one above its caption in a row of tiles."""
    if wording.start != wording.line.start:
        return None
    for own in path_to(wording.line.node_at(wording.start), scope):
        before = list(islice(filter(has_text, siblings(own, forward=False)), _MOST_IN_A_ROW))
        after = list(islice(filter(has_text, siblings(own)), _MOST_IN_A_ROW))
        if before or after:
            break
    else:
        return None
    box, row = own.parent, [*before, own, *after]
    if box is None or len(row) > _MOST_IN_A_ROW or any(each.tag == TEXT for each in row):
        return None
    if len(before) == 1 and not after and not wording.has_colon and _is_figure(before[0]):
        return before[0] if is_same(box, scope) or _has_twin(box) else None
    if is_same(box, scope) or any(style_of(each)[0] != own.tag for each in row):
        return None
    below = next(filter(has_text, siblings(box)), None)
    figures = list(islice(filter(has_text, children(below)), _MOST_IN_A_ROW + 1)) if below else []
    if len(figures) != len(row) or not all(map(_is_figure, figures)):
        return None
    return None if any(re.search(r"\d", text_inside(each)) for each in row) else figures[len(before)]


def _is_figure(element: Element) -> bool:
    lines = list(islice(lines_from(element.first_child), 3))
    text = " ".join(word for line in lines for word in line.text.split())
    return len(lines) < 3 and len(text) <= 24 and bool(_IS_FIGURE(text)) and not text.endswith((".", *COLONS))


def _has_twin(box: Element) -> bool:
    beside = (next(siblings(box, forward=forward), None) for forward in (True, False))
    return any(each is not None and each.tag != TEXT and style_of(each) == style_of(box) for each in beside)


def next_content(wording: Wording, scope: Element) -> tuple[Element, TextLine] | None:
    """The largest node that follows the wording's line without holding it, and its first line."""
    path = path_to(wording.line.nodes[-1], scope)
    label = path_to(wording.line.node_at(wording.start), scope)
    is_title = wording.has_colon or any(KINDS.get(each.tag) == HEADING for each in label)
    is_alone = True
    for node in path:
        if node.tag in ("td", "th") and (picture := _picture_cell(node)):
            return picture, wording.line
        if line := first_line(node.next):
            value = path_to(line.node_at(line.start), node.parent)
            own = path_to(label[0], node.parent)
            return None if _is_no_value(wording, own, line, value) else (value[-1], line)
        is_alone = is_alone and (
            not breaks_lines(node.tag) or not any(map(has_text, siblings(node, forward=False)))
        )
        if _ends_search(node, is_alone, is_title):
            return None
    return None


def _picture_cell(label: Element) -> Element | None:
    """The next cell, if it shows only a picture that has a name, such as a tick or a row of stars."""
    cell = next(siblings(label), None)
    picture = cell and not has_text(cell) and next(children(cell), None)
    return (
        cell if picture and picture.tag == "img" and (picture.attributes.get("alt") or "").strip() else None
    )


def _ends_search(node: Element, is_alone: bool, is_title: bool) -> bool:
    """Whether the value cannot be outside this node's parent, in which nothing follows the wording."""
    parent = node.parent
    if parent is None or node.tag in ("td", "th", "dt") and next(siblings(node), None) is not None:
        return True
    return not is_alone and (not is_title or parent.tag in _RECORDS or is_card(parent, parent.attributes))


def _is_no_value(wording: Wording, own: list[Element], line: TextLine, value: list[Element]) -> bool:
    """Whether what follows is the next label or the next entry of a menu."""
    if not wording.has_colon and own[-1].tag not in CELLS:
        for tag in ("a", "button"):
            if any(each.tag == tag for each in own) and any(each.tag == tag for each in value):
                return True
        if any(each.tag == "a" and "#" in (each.attributes.get("href") or "")[:1] for each in own[1:]):
            return style_of(own[-1]) == style_of(value[-1])
    if value[-1].tag == "dt" or (own[-1].tag == "th" == value[-1].tag and next(siblings(value[-1]), None)):
        return True
    is_alike = own[-1].tag == value[-1].tag and (
        own[-1].tag == TEXT or style_of(own[-1]) == style_of(value[-1])
    )
    is_mirrored = list(map(style_of, own[1:])) == list(map(style_of, value[1:]))
    if _OPENS_WITH_LABEL(line.text):
        return is_mirrored or (is_alike and own[-1].tag not in CELLS and line.text.rstrip().endswith(COLONS))
    if wording.has_colon or _IS_FIGURE(line.text) or not (is_mirrored and is_set_off(own)):
        return False
    return any(map(has_text, siblings(value[-1]))) or any(
        has_text(each) for part in value[:-1] for each in siblings(part)
    )
