"""Text whose look changes its meaning: raised digits, crossed-out words, and boxes set side by side."""

from __future__ import annotations

import re

from htmlql.facts.model.objects import Struck, struck, text_of
from htmlql.facts.reading.html.base_reader import BaseReader
from htmlql.facts.reading.html.element import TEXT, Element
from htmlql.facts.reading.html.lines import Join, Piece
from htmlql.facts.reading.html.styling import (
    RAISED,
    STRUCK,
    class_styling,
    inline_styling,
    may_hide,
    stands_apart,
    styling_of,
)
from htmlql.facts.reading.html.tags import ancestors, descendants, neighbour
from htmlql.facts.regexes import LazyRegex

_SUPERSCRIPTS = str.maketrans("0123456789+-−–", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁻")
_raised_number = LazyRegex(r"\s*[-+−–]?[0-9]+(?:[,–-] ?[0-9]+)*").match
_is_cents = LazyRegex(r"\s*[0-9]{2}\s*[^\w\s]?\s*").fullmatch
_ends_with_price = LazyRegex(r"[$€£¥₹] ?[\d,]{1,12}$").search
_numbers = LazyRegex(r"\d+").findall
_is_junction = LazyRegex(r"(?:[a-z]{2}|.[\d)%])\n(?:[A-Z][a-z]|[$€£]\d)|[a-z]{2}\n\d.?", re.DOTALL).fullmatch


def raise_digits(reader: BaseReader, node: Element) -> None:
    """Digits raised after a digit become superscripts, so that `10⁶` and `$19⁹⁹` are not 106 and 1999."""
    pieces = reader.pieces or reader.pieces_before_link
    before = "".join(map(text_of, pieces[-2:]))
    if (
        node.tag in ("small", "sub")
        and not _ends_with_price(before)
        and not class_styling(node.attributes.get("class"))
    ):
        return
    if not before.rstrip()[-1:].isdecimal() and not (not before.strip() and _marks_figure(node)):
        return
    texts = [inner for inner in descendants(node) if inner.tag == TEXT]
    whole = "".join(text.text_content or "" for text in texts)
    if (number := _raised_number(whole)) is None:
        return
    is_surely_raised = node.tag == "sup" or inline_styling(node.attributes.get("style")) & RAISED
    if ((before[-1:].isspace() and before.strip()) or not is_surely_raised) and not _is_cents(whole):
        return
    if (after := node.next) is not None and after.text().startswith(("/", "⁄")) and len(after.text()) == 1:
        reader.pieces.append(" ")  # The numerator of `3 1/2`.
        return
    left = number.end()
    for text in texts:
        written = text.text_content or ""
        raised = written[:left].translate(_SUPERSCRIPTS) + written[left:]
        reader.rewrite(text, struck(raised) if _is_struck(reader, text) else raised)
        left = max(0, left - len(written))


def _marks_figure(node: Element) -> bool:
    """Whether it is a footnote's mark straight before a figure, as in `¹970`."""
    after = node.next
    return node.tag == "sup" and after is not None and after.tag == TEXT and after.text()[:1].isdecimal()


def set_apart(reader: BaseReader, node: Element) -> None:
    """Text for screen readers is a box of its own, whose words never run into those beside it."""
    text = node.first_child
    if text is not None and text.tag == TEXT and text.next is None and not _is_struck(reader, text):
        said = f" {text.text_content} "
        reader.rewrite(text, struck(said) if _repeats_struck(reader, node, said) else said)


def _repeats_struck(reader: BaseReader, node: Element, said: str) -> bool:
    """As `Original price was: $30.` does, after the crossed-out `$30`."""
    before = neighbour(node, forward=False)
    if before is None or before.tag == TEXT or not isinstance(reader.join, _StruckJoin):
        return False
    is_struck = styling_of(before.tag, before.attributes) & STRUCK
    return bool(is_struck) and _numbers(said) == _numbers(before.text()) != []


def strike(reader: BaseReader, node: Element) -> None:
    """Has all the text inside read as `Struck`."""
    reader.filters_text = True
    for inner in () if node.mem_id in reader.inside_struck else descendants(node):
        if inner.tag == TEXT:
            reader.rewrite(inner, struck(inner.text_content or ""))
        else:
            reader.inside_struck.add(inner.mem_id)
    if not isinstance(reader.join, _StruckJoin):
        reader.join = _StruckJoin(reader.join)


def _is_struck(reader: BaseReader, text: Element) -> bool:
    return isinstance(reader.rewritten.get(text.mem_id), Struck)


class _StruckJoin:
    """Joins pieces as another `Join` does, into a `Struck` if any of them is one."""

    def __init__(self, join: Join) -> None:
        self._join = join

    def __call__(self, pieces: list[str]) -> str:
        text = self._join(pieces)
        if not text or Struck not in map(type, pieces):
            return text
        standing = [(each.standing or " ") if type(each) is Struck else each for each in pieces]
        return struck(text, self._join(standing))


def starts_box(before: Piece, node: Element) -> bool:
    """Whether only a style sheet keeps the words of a `span` from those before it.

    Either a class says so, or two spans of different classes meet where no word goes on, as in `$12Was $15`.
    """
    if not isinstance(before, str) or before[-1:].isspace():
        return False
    previous, first = node.prev, node.first_child
    if previous is None or first is None:
        return False
    classes = previous.attributes.get("class") if previous.tag == "span" else None
    if not (classes or before[-1:].isalnum()):
        return False
    start = (first.text_content or node.text())[:2]
    if (
        before[-1:].isalnum()
        and start[:1].isalnum()
        and _are_kept_apart(classes, node.attributes["class"], start)
    ):
        return True
    if not classes or not _is_junction(f"{before[-2:]:>2}\n{start}"):
        return False
    is_code = any(above.tag in ("pre", "code", "math") for above in ancestors(node))
    return classes != node.attributes["class"] and not is_code


def _are_kept_apart(left: str | None, right: str | None, start: str) -> bool:
    if stands_apart(right, "ls") or stands_apart(left, "re"):
        return not class_styling(right) & RAISED
    # One figure for wide screens, and one for narrow ones.
    return start[:1].isdecimal() and may_hide(right) and may_hide(left)
