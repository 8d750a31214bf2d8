"""Looking through the markup around a control for the text that labels it."""

from __future__ import annotations

from collections.abc import Iterator

from htmlql.facts.reading.html.element import TEXT, Element
from htmlql.facts.reading.html.tags import CONTROL, KINDS, breaks_lines, children, descendants, is_unseen
from htmlql.facts.reading.html.text import clean

_MOST_STEPS = 60
"""How many nodes away from a control its label may be."""
AROUND_A_LABEL = " *:："


def has_heading_row(table: Element) -> bool:
    groups = (group for group in children(table) if group.tag in ("thead", "tbody"))
    row = next((row for group in groups for row in children(group)), None)
    if row is None or row.parent is None:
        return False
    cells = [cell for cell in children(row) if cell.tag == "th" or cell.text().strip() or any(children(cell))]
    return len(cells) > 1 and (row.parent.tag == "thead" or all(cell.tag == "th" for cell in cells))


def nodes_from(start: Element, forward: bool) -> Iterator[Element]:
    """The seen nodes on one side, nearest first. An element comes on both entering and leaving it."""
    node = start
    entering = False
    for _ in range(_MOST_STEPS):
        inner = node.first_child if entering and KINDS.get(node.tag) != CONTROL else None
        if inner is not None:
            while not forward and (later := inner.next) is not None:
                inner = later
            node = inner
        elif (sibling := node.next if forward else node.prev) is not None:
            node, entering = sibling, True
        elif (parent := node.parent) is not None and parent.tag != "body":
            node, entering = parent, False
        else:
            return
        if node.tag == TEXT or not is_unseen(node):
            yield node
        else:
            entering = False


def own_text(label: Element) -> tuple[str, list[Element], bool]:
    """A label's text without that of the controls in it, its text nodes, and whether it has a link."""
    texts: list[str] = []
    nodes: list[Element] = []
    has_link = False
    for node in descendants(label):
        parent = node.parent
        if node.tag != TEXT:
            has_link = has_link or (node.tag == "a" and "href" in node.attributes)
            if breaks_lines(node.tag) or KINDS.get(node.tag) == CONTROL:
                texts.append(" ")
        elif parent is not None and parent.tag not in ("option", "textarea"):
            texts.append(node.text_content or "")
            nodes.append(node)
    return clean("".join(texts)).strip(AROUND_A_LABEL), nodes, has_link
