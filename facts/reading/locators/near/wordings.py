"""Where a wording stands in a line, and how much it looks like a label there."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from htmlql.facts.reading.html.text import COLONS, clean
from htmlql.facts.reading.locators.near.lines import OBJECT, SEPARATORS, TextLine

LABEL, OPENING, ENDING, PROSE = range(4)
"""How a wording stands, from best to worst. For `Sold by`, in turn: `Sold by: Acme`, `Sold by Acme`,
`Made and sold by: Acme` and `Made and sold by Acme`."""

_BEFORE_LABEL = SEPARATORS + ",;.!?([/–—-、，。；（" + OBJECT
# A unit or a mark may follow a label, as in `Weight (kg)*:`.
_REMARK = re.compile(r"(?:\s*(?:\([^()\d]{1,24}\)|[*†?ⓘ]|\.(?!\d))){1,3}")
_COLON = re.compile(r"\s*[:：]")
_JOINT = re.compile(r"(?:[\s:：]|[-–—=#>»]\s|\.{2,}|…)*")
_REST_OF_WORD = re.compile(r"[^\W\d]*")
_REST_OF_LABEL = re.compile(r"(?:\s[^\W\d]+){1,3}(?=\s*[:：])")
_UNSPACED = "\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff"
"""Thai, Lao, Japanese and Chinese put no spaces between words."""
_IS_UNSPACED = re.compile(f"[{_UNSPACED}]").match


class Wording(NamedTuple):
    line: TextLine
    start: int
    end: int
    value_start: int
    """Past any colon or dash. It is the line's length if nothing follows."""
    has_colon: bool
    standing: int


def bare(wording: str) -> str:
    return clean(wording).rstrip("".join(COLONS) + " ")


@lru_cache(maxsize=256)
def _compiled(wording: str | re.Pattern[str]) -> re.Pattern[str]:
    if not isinstance(wording, str):
        return re.compile(wording.pattern, wording.flags | re.IGNORECASE)
    words = (re.sub("['’]", "['’]", re.escape(word)) for word in bare(wording).split())
    return re.compile(r"\s*".join(words), re.IGNORECASE)


def wordings_in(line: TextLine, wording: str | re.Pattern[str]) -> Iterator[Wording]:
    pattern = _compiled(wording)
    if isinstance(wording, str):
        spans = [found.span() for found in pattern.finditer(line.text)]
    else:
        spans = sorted({_whole_label(line, *span) for span in _regex_spans(line, pattern)})
    for start, end in spans:
        if start < end and (found := _judged(line, start, end)):
            yield found


def _regex_spans(line: TextLine, pattern: re.Pattern[str]) -> Iterator[tuple[int, int]]:
    """`^` and `$` also match at the ends of a node and before a colon, and a space is any white space."""
    cuts = {0, len(line.text)}
    stretches = {(0, len(line.text))}
    if "^" in pattern.pattern or "$" in pattern.pattern:
        marks = [found.span() for found in re.finditer(f"[:：{SEPARATORS}]", line.text)]
        stretches.update(
            pairwise(sorted(cuts.union(*marks))), pairwise(sorted(cuts.union(line.starts, *marks)))
        )
    for start, end in stretches:
        if not pattern.search(text := " ".join(line.text[start:end].split())):
            continue
        places = [
            start + at for word in re.finditer(r"\S+\s?", line.text[start:end]) for at in range(*word.span())
        ]
        for found in pattern.finditer(text):
            if matched := found[0].rstrip(" :："):
                yield (
                    places[found.start() + matched.startswith(" ")],
                    places[found.start() + len(matched) - 1] + 1,
                )


def _whole_label(line: TextLine, start: int, end: int) -> tuple[int, int]:
    """`/prep/` finds the label in `Preparation time: 5 minutes`."""
    stop = line.starts[line.index_at(end - 1) + 1]
    for rest in (_REST_OF_WORD, _REST_OF_LABEL):
        if found := rest.match(line.text, end, stop if rest is _REST_OF_WORD else len(line.text)):
            end = found.end()
    while not line.is_edge(start) and line.text[start - 1].isalpha():
        start -= 1
    return start, end


def _judged(line: TextLine, start: int, end: int) -> Wording | None:
    text = line.text
    if not line.is_edge(start) and text[start - 1].isalnum() and not _IS_UNSPACED(text, start):
        return None
    remark = _REMARK.match(text, end)
    if remark and (_COLON.match(text, remark.end()) or _ends_node(line, remark.end())):
        end = remark.end()
    joint = _JOINT.match(text, end)
    value_start = joint.end() if joint else end
    has_colon = _COLON.match(text, end) is not None and not text.startswith("://", end)
    is_closed = has_colon or _ends_node(line, end)
    first = text[value_start : value_start + 1]
    if not is_closed and value_start == end and not (first in "$€£¥#" or _IS_UNSPACED(text, end - 1)):
        return None
    if not has_colon and first and first in ",.;)!'’":
        return None
    if _opens_phrase(line, start):
        if has_colon or (is_closed and not (first.islower() and _flows_on(line, end - 1, value_start))):
            standing = LABEL
        else:
            standing = PROSE if first.islower() else OPENING
    elif has_colon or first:
        standing = ENDING if has_colon else PROSE
    else:
        return None
    # Words that go on in small letters are a sentence, unless they are few: `Colour dark red`.
    if standing == PROSE and first.islower() and not (start == line.start and _is_brief(text, value_start)):
        return None
    return Wording(line, start, end, value_start, has_colon, standing)


def _is_brief(text: str, start: int) -> bool:
    return (
        len(text) - start < 200 and len(text[start:].split()) <= 3 and not text.rstrip().endswith((".", "?"))
    )


def _ends_node(line: TextLine, end: int) -> bool:
    return not line.text[end : line.starts[line.index_at(end - 1) + 1]].strip()


def _flows_on(line: TextLine, marked: int, plain: int) -> bool:
    """Whether the element that holds the text at `plain` also holds the one at `marked`."""
    around, node = line.node_at(plain).parent, line.node_at(marked).parent
    while node is not None and around is not None and node.mem_id != around.mem_id:
        node = node.parent
    return node is not None


def _opens_phrase(line: TextLine, start: int) -> bool:
    text, before = line.text, start - 1
    while before >= 0 and text[before].isspace():
        before -= 1
    if before < 0 or text[before] in SEPARATORS:
        return True
    is_capital = not text[start].islower()
    if line.index_at(before) != line.index_at(start):
        return is_capital or not _flows_on(line, start, before)
    if text[before].isalpha():
        # In `Prep: 5 mins Cook: 20 mins`, only the capital tells where the second label begins.
        return text[start].isupper() and bool(re.search(r"\d\s*[a-z]+\s+$", text[max(0, start - 20) : start]))
    if text[before] in _BEFORE_LABEL and (before + 1 < start or text[before] not in "-/"):
        return is_capital or text[before] in ",;("
    # Past a figure, a tick or an emoji.
    return is_capital and text[before] not in "-/&'’\"“"
