"""Where a wording stands in a line, and how much it looks like a label there."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import pairwise

from htmlql.facts.reading.formats.figures import is_year
from htmlql.facts.reading.html.tags import HEADING, KINDS, breaks_lines
from htmlql.facts.reading.html.text import clean
from htmlql.facts.reading.locators.near.lines import CONTROL_MARK, SEPARATORS, TextLine
from htmlql.facts.reading.locators.near.nodes import is_same, is_set_off, nearest, path_to, style_of
from htmlql.facts.tuples import NamedTuple

LABEL, OPENING, ENDING, PROSE = range(4)
"""How a wording stands, from best to worst. For `Sold by`, in turn: `Sold by: Acme`, `Sold by Acme`,
`Made and sold by: Acme` and `Made and sold by Acme`."""

_BEFORE_LABEL = ",;.!?([/–—-、，。；（" + CONTROL_MARK
# A unit or a mark may follow a label, as in `Weight (kg)*:`.
_REMARK = re.compile(r"(?:\s*(?:\([^()\d]{1,24}\)|[*†?ⓘ#]|\.(?!\d))){1,3}")
_IS_NOTE_MARK = re.compile(r"\s*\[?\w{1,2}]?\s*").fullmatch
# Marks of writing direction, which show nothing, may stand around the colon.
_COLON = re.compile(r"[\s\u200e\u200f]*[:：](?!//)")
_JOINT = re.compile(
    rf"(?:[\s:：\u200e\u200f]|[-–—=#>»]\s|\.{{2,}}|…|[{SEPARATORS}](?=\s*\d)|(?<!\s)\.(?=\s*\d))*"
)
_OPENS_NO_VALUE = re.compile(rf"[,;)!'’&/{SEPARATORS}]|\.(?!\d)").match
_REST_OF_WORD = re.compile(r"[^\W\d]*")
_REST_OF_LABEL = re.compile(r"(?:\s[^\W\d]+){1,3}\.?(?=\s*[:：])")
_IS_UNSPACED = re.compile("[\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff]").match
"""Thai, Lao, Japanese and Chinese put no spaces between words."""
_HAS_FIGURE = re.compile(r"(?:[$€£¥]\s?)?\S{0,20}\d").match
TIME_UNIT = r"(?i:min(?:ute[ns]?|uto?s|s)?|h(?:ou)?rs?|std|stunden?|sec(?:ond)?s?|days?|weeks?)(?![a-z])"
"""A unit of time begins no label, even with a capital, as in `5 Mins`."""
_AFTER_MEASURE = re.compile(rf"\d\s*(?:[a-z]+|{TIME_UNIT})\s+$").search
_SHORT_LINE = 120
_NUMBER = r"\d++(?:[.,]\d++)*+"
_FIGURE = rf"[$€£¥]?{_NUMBER}(?:(?:\s*[-–]\s*|\s+to\s+){_NUMBER})?(?:[%+½KM]|[a-z]{{1,4}}\b|\s+{TIME_UNIT})?"
_ENDS_IN_FIGURE = re.compile(rf"(?<![\w.,/:-])({_FIGURE})\s*$").search
_ARE_COUNTS = re.compile(rf"\s*+(?:{_FIGURE}\s*+[^\W\d]++(?:\s++[^\W\d]++)?\s*+)*+").fullmatch
_PHRASE_MARK = re.compile(rf"[{SEPARATORS}(;]|,(?!\d)|\s[-–—/]\s")
_PHRASE_ENDS = re.compile(rf"\s*+(?:$|[{SEPARATORS}(),;.\d]|[-–—/]\s)").match
_LONG_SENTENCE = re.compile(r"(?:\s*+\S{1,40}+(?<![.!?])){6,80}+\s*+\S*[a-zß-ÿа-я\d)][.!?](?!\S)").match


class Wording(NamedTuple):
    line: TextLine
    start: int
    end: int
    value_start: int
    """The offset past any colon or dash. It is the line's length if nothing follows."""
    has_colon: bool
    standing: int = LABEL
    figure_before: tuple[int, int] | None = None
    """Where the value is, if it comes first, as in `3 beds`."""


def words_of(wording: str) -> list[str]:
    return clean(wording).rstrip(":： ").split()


@lru_cache(maxsize=256)
def _compiled(wording: str | re.Pattern[str]) -> re.Pattern[str]:
    if not isinstance(wording, str):
        return re.compile(wording.pattern, wording.flags | re.IGNORECASE)
    words = (re.sub("['’]", "['’]", re.escape(word)) for word in words_of(wording))
    return re.compile(r"\s*".join(words), re.IGNORECASE)


def wordings_in(line: TextLine, wording: str | re.Pattern[str]) -> Iterator[Wording]:
    pattern = _compiled(wording)
    if isinstance(wording, str):
        spans = [found.span() for found in pattern.finditer(line.text)]
    else:
        spans = sorted({_whole_label(line, *span) for span in _regex_spans(line, pattern)})
    for start, end in spans:
        if start == end or _is_inside_word(line, start):
            continue
        if counted := _after_figure(line, start, end):
            yield counted
        elif (found := _as_words(line, start, end)) and (standing := _standing(found)) is not None:
            yield found._replace(standing=standing)


def _regex_spans(line: TextLine, pattern: re.Pattern[str]) -> Iterator[tuple[int, int]]:
    """A space stands for any white space. `^` and `$` also match at a colon and at the ends of a node."""
    stretches = {(0, len(line.text))}
    if "^" in pattern.pattern or "$" in pattern.pattern:
        marks = re.finditer(f"[:：{SEPARATORS}]", line.text)
        cuts = {0, len(line.text)}.union(*(mark.span() for mark in marks))
        stretches.update(pairwise(sorted(cuts)), pairwise(sorted(cuts.union(line.starts))))
    for start, end in stretches:
        written = line.text[start:end]
        if pattern.search(text := " ".join(written.split())):
            places = [start + at for word in re.finditer(r"\S+\s?", written) for at in range(*word.span())]
            for found in pattern.finditer(text):
                if (matched := found[0].rstrip(" :：")).strip():
                    first = found.start() + matched.startswith(" ")
                    yield places[first], places[found.start() + len(matched) - 1] + 1


def _whole_label(line: TextLine, start: int, end: int) -> tuple[int, int]:
    """`/prep/` finds the label in `Preparation time: 5 minutes`."""
    if word := _REST_OF_WORD.match(line.text, end, min(end + 30, line.end_of_node(end - 1))):
        end = word.end()
    if label := _REST_OF_LABEL.match(line.text, end, end + 100):
        end = label.end()
    for _ in range(30):
        if not line.is_edge(start) and line.text[start - 1].isalpha():
            start -= 1
    return start, end


def _is_inside_word(line: TextLine, start: int) -> bool:
    """Whether the match starts inside a word, as `fat` does in `Transfat` and in `Trans-fat`."""
    if line.is_edge(start) or _IS_UNSPACED(line.text, start):
        return False
    before = line.text[max(0, start - 2) : start]
    return before[-1].isalnum() or (before.removesuffix("-").isalpha() and line.text[start].islower())


def _after_figure(line: TextLine, start: int, end: int) -> Wording | None:
    """The wording if its value comes before it: in `3 Beds 2 Baths`, but not in `Beds 3 Baths 2`."""
    text, reach = line.text, max(0, start - _SHORT_LINE)
    if _COLON.match(text, end) or not (line.ends_node(end) or _PHRASE_ENDS(text, end)):
        return None
    if not (figure := _ENDS_IN_FIGURE(text[reach:start])):
        return None
    span = reach + figure.start(1), reach + figure.end(1)
    opening = _PHRASE_MARK.split(text[reach : span[0]])[-1]
    if is_year(figure[1]) and text[end:].strip():
        return None
    if _ARE_COUNTS(opening):
        standing = LABEL if span[0] == line.start and not text[end:].strip() else ENDING
    elif text[start].islower() and not text[end:].lstrip()[:1].isdigit() and _is_short(line, opening):
        standing = PROSE  # As in `Based on 12 reviews`.
    else:
        return None
    return Wording(line, start, end, end, False, standing, span)


def _is_short(line: TextLine, opening: str) -> bool:
    return len(opening.split()) <= 4 and len(line.text.strip()) <= _SHORT_LINE


def _as_words(line: TextLine, start: int, end: int) -> Wording | None:
    """None if the match is only the start of a word, or if what follows it can be no value."""
    text = line.text
    if end < len(text) and _IS_NOTE_MARK(text, end, line.end_of_node(end)) and line.is_edge(end):
        end = line.end_of_node(end) if nearest(path_to(line.node_at(end), None)[:4], ("sup",)) else end
    remark = _REMARK.match(text, end)
    if remark and (_COLON.match(text, remark.end()) or line.ends_node(remark.end())):
        end = remark.end()
    joint = _JOINT.match(text, end)
    value_start = joint.end() if joint else end
    has_colon = _COLON.match(text, end) is not None
    if not has_colon and value_start < len(text):
        is_apart = (
            value_start > end
            or line.ends_node(end)
            or text[end] in "$€£¥#"
            or text[end - 1] in "#№"
            or _IS_UNSPACED(text, end - 1)
        )
        if not is_apart or _OPENS_NO_VALUE(text, value_start):
            return None
    return Wording(line, start, end, value_start, has_colon)


def _standing(found: Wording) -> int | None:
    """None where the words are only a part of a sentence or of a longer name, as in `Price match`."""
    line, start, end, value_start, has_colon, *_ = found
    text, opens = line.text, _opens_phrase(line, start)
    first = text[value_start : value_start + 1]
    if has_colon:
        return LABEL if opens else ENDING if first else None
    if not first and text[:start].rstrip().endswith((",", ";")):
        return None  # The last of a list, as in `Ida Roe, Judge`.
    if opens and line.ends_node(end):
        is_sentence = first.islower() and _flows_on(line, end - 1, value_start) and not _is_brief(found)
        return None if is_sentence else LABEL
    if not first or _REST_OF_LABEL.match(text, end, end + 100):
        return None
    words = text[start:end].split()
    # A last word such as `by`, `von` or `from` asks for a name.
    asks_for_name = (len(words[-1]) <= 3 or words[-1].lower() == "from") and not first.islower()
    if _HAS_FIGURE(text, value_start) or asks_for_name or text[end:value_start].strip():
        is_joined = bool(text[end:value_start].strip())
        if len(words) == 1 and not is_joined and _is_mere_word(found, opens):
            return None
        return OPENING if opens else None if is_joined else PROSE
    return PROSE if len(words) > 1 and _is_plain_pair(found) else None


def _is_mere_word(found: Wording, opens: bool) -> bool:
    """One word is common in sentences and titles, so it labels only a short phrase, as in `Recipe by Ida`."""
    line = found.line
    if _LONG_SENTENCE(line.text, found.start):
        return True
    if opens:
        return False
    before = _PHRASE_MARK.split(line.text[max(0, found.start - _SHORT_LINE) : found.start])[-1]
    node = line.node_at(found.start)
    is_title = is_same(node, line.node_at(found.value_start)) and any(
        each.tag in ("a", "button") or KINDS.get(each.tag) == HEADING for each in path_to(node, None)[:3]
    )
    return is_title or len(before.split()) > 2 or len(line.text.strip()) > _SHORT_LINE


def _is_plain_pair(found: Wording) -> bool:
    """Whether it is a short line such as `Cook time one hour`, which is no link, heading or label."""
    line = found.line
    if (
        found.start != line.start
        or not _is_brief(found)
        or line.text[line.end_of_node(found.start) :].strip()
    ):
        return False
    path = path_to(line.node_at(found.start), None)
    inside_block = next((path[: at + 1] for at, each in enumerate(path) if breaks_lines(each.tag)), path)
    is_plain = not is_set_off(inside_block) and nearest(path, ("a", "button")) is None
    # An element with a name of its own more often holds a longer label, such as `Delivery time`.
    return is_plain and (path[1].tag in ("p", "li") or style_of(path[1]) in (("div", ""), ("span", "")))


def _is_brief(found: Wording) -> bool:
    rest = found.line.text[found.value_start : found.value_start + _SHORT_LINE]
    return len(rest.split()) <= 3 and not rest.rstrip().endswith((".", "?", "!"))


def _flows_on(line: TextLine, marked: int, plain: int) -> bool:
    """Whether the element that holds the text at `plain` also holds the one at `marked`."""
    around = line.node_at(plain).parent
    return any(is_same(each, around) for each in path_to(line.node_at(marked), None))


def _opens_phrase(line: TextLine, start: int) -> bool:
    text, before = line.text, start - 1
    while before >= 0 and text[before].isspace():
        before -= 1
    if before < 0 or text[before] in SEPARATORS or line.break_in(before, start) is not None:
        return True
    is_capital = not text[start].islower()
    if line.index_at(before) != line.index_at(start):
        return is_capital or not _flows_on(line, start, before)
    if text[before].isalpha():
        # In `Prep: 5 mins Cook: 20 mins`, only the capital tells where the second label begins.
        return text[start].isupper() and _AFTER_MEASURE(text[max(0, start - 20) : start]) is not None
    if text[before] in _BEFORE_LABEL and (before + 1 < start or text[before] not in "-/"):
        return is_capital or text[before] in ",;("
    # Past a figure, a tick or an emoji.
    return is_capital and text[before] not in "-/&'’\"“"
