"""A paragraph that ends in a colon amid running text, and how much of that text it introduces."""

from __future__ import annotations

from htmlql.facts.model.objects import text_of
from htmlql.facts.reading.html.base_reader import BaseReader
from htmlql.facts.reading.html.element import TEXT, Element
from htmlql.facts.reading.html.outline import LONE, OPEN_HEADING, Mark, fold_labels
from htmlql.facts.reading.html.tags import children, is_unseen, neighbour
from htmlql.facts.reading.html.text import clean
from htmlql.facts.regexes import LazyRegex

_SHORTEST_PARAGRAPH = 80
_MOST_BLOCKS_HELD = 6
_has_full_stop = LazyRegex(r"[.!?…。！？]['\"”’»)]?(?:\s|$)|。").search
_reports_speech = LazyRegex(
    r"(?i)\s(?:add|explain|continu|stat|not|conclud|repli|ask|tweet|warn|argu|writ|read|comment)(?:e?[ds])$"
    r"|\s(?:told|sagte?|schreibt|schrieb|erklärte?|dit|déclaré|dijo|afirmó|disse|detto|zei|zegt)\b"
).search


def end_lead_in(reader: BaseReader, node: Element, label: Mark) -> Element:
    """Settles the lone label that was all of this `p`, if a paragraph ends it. Returns the last node read.

    A sentence holds nothing past the next paragraph. A name, such as `Description:`, heads paragraphs too,
    unless a list or a link came first, as after `See also:`.
    """
    between: list[Element] = []
    after = node.next
    while after is not None and not _is_paragraph(after) and len(between) < _MOST_BLOCKS_HELD:
        if (after.text_content or "").strip() if after.tag == TEXT else not is_unseen(after):
            between.append(after)
        after = after.next
    if after is None or not _is_paragraph(after):
        return node
    is_in_running_text = _is_paragraph(neighbour(node, forward=False))
    if not (between or is_in_running_text or _is_paragraph(neighbour(after, forward=True))):
        return node
    is_sentence = not label.emphasis and _is_sentence(text_of(label.value), is_in_running_text)
    if not is_sentence and not (is_in_running_text and between and all(map(_is_list_or_link, between))):
        return node
    start = len(reader.items) - 1
    for block in between:
        reader.walk(block, alone=True)
    label_and_held = reader.take(start)
    if len(label_and_held) == 1:
        reader.items.append(reader.single_line(node))
    elif any(isinstance(item, Mark) and item.kind in (LONE, OPEN_HEADING) for item in label_and_held[1:]):
        reader.items += label_and_held
    elif is_sentence:
        reader.items += fold_labels(label_and_held)
    else:
        # A name stays a lone label, so that it still ends the name before it.
        label.reach = len(label_and_held) - 1
        reader.items += label_and_held
    return between[-1] if between else node


def _is_paragraph(node: Element | None) -> bool:
    if node is None or node.tag != "p" or is_unseen(node):
        return False
    text = clean(node.text())
    return len(text) >= _SHORTEST_PARAGRAPH and bool(_has_full_stop(text)) and not _is_list_or_link(node)


def _is_sentence(text: str, is_in_running_text: bool) -> bool:
    """In any language: longer than most names, and not written like a title."""
    words = text.split()
    if _reports_speech(text) or (len(words) > 2 and _has_full_stop(text[:-1]) and is_in_running_text):
        return True
    return len(words) > (3 if is_in_running_text else 4) and sum(map(str.islower, words)) > len(words) / 2


def _is_list_or_link(node: Element) -> bool:
    if node.tag in ("ul", "ol"):
        return True
    links = [child.text() for child in children(node) if child.tag == "a"]
    return bool(links) and clean("".join(links)) == clean(node.text())
