"""Which cell or block a reader takes for the value of a wording that ends its line."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import islice

from htmlql.facts.reading.html.element import TEXT, Element
from htmlql.facts.reading.html.tags import HEADING, KINDS, breaks_lines, children, class_role, is_card
from htmlql.facts.reading.html.text import COLONS
from htmlql.facts.reading.locators.near.controls import is_in_menu
from htmlql.facts.reading.locators.near.lines import TextLine, lines_from, text_inside
from htmlql.facts.reading.locators.near.nodes import (
    CELLS,
    has_text,
    is_same,
    is_set_off,
    nearest,
    path_to,
    siblings,
    style_of,
    styles_of,
)
from htmlql.facts.reading.locators.near.wordings import TIME_UNIT, Wording

_RECORDS = ("tr", "li", "article", "section", "dl", "aside", "footer")
_ONLY_SIGNS = (*COLONS, "$", "€", "£", "¥")
_IS_FIGURE = re.compile(r"[-+~<>$€£¥\s]*\d").match
OPENS_WITH_LABEL = re.compile(r"\s*[^\W\d][^:：.]{0,40}[:：](?:\s|$)").match
_IS_REST_OF_MEASURE = re.compile(rf"(?:[\d ]*+(?:{TIME_UNIT}|[a-z]{{1,4}}\b)\.?){{1,2}}").fullmatch
_MOST_IN_A_ROW = 12


def figure_beside(wording: Wording, scope: Element) -> Element | None:
    """The figure under a row of captions, or the one before its caption in a row of tiles."""
    line = wording.line
    if not line.starts_node(wording.start):
        return None
    for own in path_to(line.node_at(wording.start), scope):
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
    if len(before) % 2 and len(after) % 2 == 0 and after and own.tag != "td" and not wording.has_colon:
        in_order = [*reversed(before), own, *after]
        if all(_is_figure(each) == (at % 2 == 0) for at, each in enumerate(in_order)):
            return before[0]
    if is_same(box, scope) or any(each.tag != own.tag for each in row):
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
    return any(each is not None and style_of(each) == style_of(box) for each in beside)


def picture_after(wording: Wording, scope: Element) -> Element | None:
    """A picture as the value, as in `Rating: <img alt="4 stars">`. One in the label's cell is an icon."""
    picture = wording.line.picture if wording.has_colon else None
    block = next((each for each in path_to(wording.line.nodes[-1], scope) if breaks_lines(each.tag)), None)
    following = list(islice(siblings(block), 2)) if block else []
    if block and following and block.tag in CELLS:
        picture = None if has_text(following[0]) else next(children(following[0]), None)
    elif block and following and following[0].tag == block.tag and not has_text(following[0]):
        is_icon = any(each.tag == TEXT or _is_figure(each) for each in following[1:])
        picture = picture if is_icon else next(children(following[0]), picture)
    is_named = picture is not None and picture.tag == "img" and (picture.attributes.get("alt") or "").strip()
    return picture if is_named else None


def next_content(wording: Wording, scope: Element) -> tuple[Element, TextLine] | None:
    """The largest node that follows the wording's line without holding it, and its first line."""
    label = wording.line.node_at(wording.start)
    is_heading = any(KINDS.get(each.tag) == HEADING for each in path_to(label, scope))
    is_title = wording.has_colon or is_heading
    is_alone = wording.start == wording.line.start
    for node in path_to(wording.line.nodes[-1], scope):
        lines = (line for line in lines_from(node.next) if line.text.strip() not in _ONLY_SIGNS)
        if is_heading and not wording.has_colon:
            lines = (line for line in lines if not _is_buttons(line, node.parent))
        if line := next(lines, None):
            value = path_to(line.node_at(line.start), node.parent)
            is_value = not _is_next_label(wording, path_to(label, node.parent), line, value)
            return (value[-1], line) if is_value and not is_in_menu(wording, value[0]) else None
        if is_alone and node.parent is not None and breaks_lines(node.parent.tag):
            is_alone = not any(map(has_text, siblings(path_to(label, node.parent)[-1], forward=False)))
        if _ends_search(node, is_alone, is_title):
            break
    return None


def _is_buttons(line: TextLine, holder: Element | None) -> bool:
    """Whether the line is only buttons, such as `Metric` under `Ingredients`, and so is no value."""
    shown = (node for node, _, text in line.parts(0, len(line.text)) if text.strip())
    return not _IS_FIGURE(line.text) and all(nearest(path_to(node, holder), ("button",)) for node in shown)


def _ends_search(node: Element, is_alone: bool, is_title: bool) -> bool:
    """Whether the value cannot be outside this node's parent, in which nothing follows the wording."""
    parent = node.parent
    if parent is None or node.tag in ("legend", "summary", "figcaption"):
        return True
    if node.tag in CELLS and next(siblings(node), None) is not None:
        return True  # The value's cell is there, and empty.
    if is_alone or not breaks_lines(parent.tag):
        return False
    return not is_title or parent.tag in _RECORDS or is_card(parent, parent.attributes)


def _is_next_label(wording: Wording, own: list[Element], line: TextLine, value: list[Element]) -> bool:
    """Whether what follows is marked up as the wording is, and so has no value for it."""
    tag = value[-1].tag
    if tag == "dt" or (own[-1].tag == tag == "th" and next(siblings(value[-1]), None)):
        return True
    if own[-1].tag == tag and _has_label_class(own[-1]) and _has_label_class(value[-1]):
        return not _IS_FIGURE(line.text)
    is_mirrored = styles_of(own) == styles_of(value)
    if OPENS_WITH_LABEL(line.text):
        # `Title` may well be followed by `Dune: Part Two`.
        is_whole_label = style_of(own[-1]) == style_of(value[-1]) and line.text.rstrip().endswith(COLONS)
        return is_whole_label or (
            is_mirrored and (is_set_off(own) or (wording.has_colon and tag not in CELLS))
        )
    has_blank_value = any(each.tag == part.tag for part in own[1:-1] for each in islice(siblings(part), 1))
    if _IS_FIGURE(line.text) or not is_mirrored:
        return False
    if not has_blank_value and (wording.has_colon or not is_set_off(own)):
        return False
    return any(has_text(each) for part in value for each in siblings(part))


def _has_label_class(element: Element) -> bool:
    return class_role(element.attributes.get("class")) == "label"


def units_after(figure: Element) -> list[Element]:
    """The blocks that hold a figure's unit: `hour` in a box of the three blocks `Rest`, `1`, `hour`."""
    if figure.tag in CELLS or not _is_figure(figure):
        return []
    before = list(islice(filter(has_text, siblings(figure, forward=False)), 2))
    after = list(islice(filter(has_text, siblings(figure)), 4))
    if len(before) != 1 or len(after) > 3 or any(each.tag == TEXT for each in after):
        return []
    return after if _IS_REST_OF_MEASURE(" ".join(map(text_inside, after))) else []


def further_lines(line: TextLine, holder: Element | None) -> Iterator[TextLine]:
    """The lines that continue a value after single `br`s, as in an address, up to the next label."""
    last = path_to(line.nodes[-1], holder)[-1]
    for following in lines_from(last.next):
        path = path_to(following.node_at(following.start), holder)
        breaks = []
        for between in siblings(last):
            if is_same(between, path[-1]):
                break
            breaks += [between.tag] if breaks_lines(between.tag) else []
        is_in_block = any(breaks_lines(each.tag) for each in path)
        if breaks != ["br"] or is_in_block or is_set_off(path) or OPENS_WITH_LABEL(following.text):
            return
        yield following
        last = path_to(following.nodes[-1], holder)[-1]
