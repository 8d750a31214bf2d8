"""Finding the label that a line starts with."""

from __future__ import annotations

import re
from functools import lru_cache

from htmlql.facts.model.objects import Attributed, Link, Object, text_of
from htmlql.facts.reading.html.lines import Join, Piece, line_object, without_colon
from htmlql.facts.reading.html.outline import DOUBTFUL, LABELLED, LONE, Item, Mark, is_icon
from htmlql.facts.reading.html.tags import BOLD, LINKED
from htmlql.facts.reading.html.text import COLONS
from htmlql.facts.regexes import LazyRegex
from htmlql.facts.tuples import NamedTuple

NO_LABELS, EMPHASISED, AT_AN_EDGE, ANY_LABEL = range(4)
"""The forms of label, surest first. A place that allows one allows those before it.

`<b>Size:</b> 5` is emphasised, `<span>Size:</span> 5` has its colon at the edge of a text node, and the
plain text `Size: 5` is any label.
"""

_MOST_WORDS = 8
_MOST_CHARACTERS = 80
_MOST_PIECES = 16
_BULLETS = " \t\r\n\xa0•·»›*-–—|"
_BETWEEN_PAIRS = " ,;|·•"

_COLON = re.compile("[:：]").search
_WORD = re.compile(r"\w").search
_NOT_A_TITLE = LazyRegex(r"[\d.!?,;:：。！？，]").search
_PROSE = (
    r"""[a-z]{4}[.!?]\s|[。，！“”"]|^[,.;)]|\b(?:[Ww]e|[Ss]?[Hh]e|[Tt]hey|[Tt]here|[Tt]hese|[Hh]ere|You|It|I)"""
    r"""(?:['’]\w+)?\s[a-z]|\s(?:is|are|was|were|can|will|would|should|must)\b|^According to"""
    r"""|(?:\s(?:be|that|this|follows|following|below|said|says|wrote)|说|表示)$"""
)


class _Label(NamedTuple):
    name: Object
    form: int
    emphasis: int
    joint: str
    rest: str
    """What follows the colon in its own piece."""
    end: int
    """The index of the first piece after that one."""


def read_line(pieces: list[Piece], emphases: dict[int, int], allowed: int, join: Join) -> list[Item]:
    """The items of one line. `emphases` has the emphasis of pieces, by index."""
    start, label = 0, None
    if emphases or allowed > EMPHASISED:
        while start < len(pieces) and _is_ornament(pieces[start]):
            start += 1
        label = _label_at(pieces, emphases, start, join)
    if label is None or label.form > allowed:
        whole = line_object(pieces, join)
        if (
            start in emphases
            and allowed == ANY_LABEL
            and (title := _bold_title(pieces, emphases, start, join))
        ):
            return [title]
        return [whole] if whole != "" else []
    icons: list[Item] = [piece for piece in pieces[:start] if not isinstance(piece, str)]
    if label.form == ANY_LABEL:
        doubtful = Mark(DOUBTFUL, line_object(pieces, join), label.emphasis)
        doubtful.labelled = Attributed(label.name, _value(label, pieces, len(pieces), join), label.joint)
        return [doubtful] if not icons else [doubtful.value]
    after = pieces[label.end :]
    if not label.rest.strip() and all(is_icon(piece) or _is_blank(piece) for piece in after):
        lone = Mark(LONE, label.name, label.emphasis, label.joint)
        lone.icons = [piece for piece in (*pieces[:start], *after) if not isinstance(piece, str)]
        lone.may_be_empty = len(lone.icons) > len(icons)
        return [lone]
    return icons + _labelled(label, pieces, emphases, join)


def _labelled(label: _Label, pieces: list[Piece], emphases: dict[int, int], join: Join) -> list[Item]:
    """One item for each label on the line: `<b>Size:</b> 5 <b>Weight:</b> 3` has two."""
    items: list[Item] = []
    has_value = bool(label.rest.strip())
    index = label.end
    while index < len(pieces) - 1:
        piece = pieces[index]
        if has_value and (peer := _peer_at(label, pieces, emphases, index, join)):
            value = _value(label, pieces, index, join)
            if isinstance(value, str) and value.endswith(tuple(_BETWEEN_PAIRS)):
                value = value[: len(value.rstrip(_BETWEEN_PAIRS))]
            items.append(Mark(LABELLED, Attributed(label.name, value, label.joint), label.emphasis))
            label, index, has_value = peer, peer.end, bool(peer.rest.strip())
        else:
            has_value = has_value or not _is_blank(piece)
            index += 1
    value = _value(label, pieces, len(pieces), join)
    items.append(Mark(LABELLED, Attributed(label.name, value, label.joint), label.emphasis))
    return items


def _peer_at(
    first: _Label, pieces: list[Piece], emphases: dict[int, int], index: int, join: Join
) -> _Label | None:
    """A further label that is one text node, with the emphasis and capitals of the line's first."""
    piece = pieces[index]
    if not isinstance(piece, str) or emphases.get(index, 0) != first.emphasis:
        return None
    initial = piece.lstrip()[:1]
    if not initial.isalpha() or initial.isupper() != text_of(first.name)[:1].isupper():
        return None
    if not (first.emphasis or piece.rstrip().endswith(COLONS)):
        return None
    label = _label_at(pieces, emphases, index, join)
    if label is None or label.form != first.form or not isinstance(label.name, str):
        return None
    return label if first.emphasis or label.name.count(" ") < 3 else None


def _value(label: _Label, pieces: list[Piece], end: int, join: Join) -> Object:
    return line_object([label.rest, *pieces[label.end : end]], join)


def _label_at(pieces: list[Piece], emphases: dict[int, int], start: int, join: Join) -> _Label | None:
    for index in range(start, min(len(pieces), start + _MOST_PIECES)):
        piece = pieces[index]
        text = piece if isinstance(piece, str) else piece.label if isinstance(piece, Link) else None
        if not isinstance(text, str):
            return None
        if colon := _COLON(text):
            break
    else:
        return None
    before, rest = text[: colon.start()], text[colon.end() :]
    ends_piece = not rest.strip()
    name: Object
    if isinstance(piece, Link):
        if not ends_piece:
            return None
        name = line_object([*pieces[start:index], Link(without_colon(text), piece.url)], join)
    elif index == start:
        name = join([before])
    else:
        name = line_object([*pieces[start:index], before], join)
    shown = text_of(name)
    if not could_be_label(shown):
        return None
    following = rest or (text_of(pieces[index + 1]) if index + 1 < len(pieces) else "")
    # `std::map`, `https://` and `12:30` have no label.
    if following.startswith((":", "//")) or (following[:1].isdigit() and shown.rpartition(" ")[2].isdigit()):
        return None

    used = [emphases.get(at, 0) for at in range(start, index) if not _is_blank(pieces[at])]
    starts_piece = not before.strip()
    if not starts_piece:
        used.append(emphases.get(index, 0))
    emphasis = used[0] if all(used) else 0
    wide = colon.group() != ":"
    if emphasis and (ends_piece or starts_piece):
        form = EMPHASISED
    elif _is_prose(shown):
        return None
    elif ends_piece or starts_piece:
        form = AT_AN_EDGE
    elif wide or rest[0].isspace():
        form = ANY_LABEL
    else:
        return None
    linked = LINKED if isinstance(name, Link) else 0
    return _Label(name, form, emphasis | linked, "：" if wide else ": ", rest, index + 1)


@lru_cache(maxsize=4096)
def _is_prose(text: str) -> bool:
    """Whether the words before a colon lead into a sentence, rather than name something."""
    return (
        bool(re.search(_PROSE, text))
        or text.count("(") > text.count(")")
        or text.count("[") > text.count("]")
    )


def _bold_title(pieces: list[Piece], emphases: dict[int, int], start: int, join: Join) -> Mark | None:
    """A short, wholly bold line heads what follows, even without a colon."""
    texts: list[str] = []
    for index in range(start, len(pieces)):
        piece = pieces[index]
        if isinstance(piece, str) and (emphases.get(index, 0) & BOLD or _is_blank(piece)):
            texts.append(piece)
        elif not is_icon(piece):
            return None
    name = join(texts)
    if not could_be_label(name) or _NOT_A_TITLE(name) or (name.islower() and len(name) < 4):
        return None
    title = Mark(LONE, name, emphases[start])
    title.icons = [piece for piece in pieces if not isinstance(piece, str)]
    return title


def could_be_label(text: str) -> bool:
    return len(text) <= _MOST_CHARACTERS and text.count(" ") < _MOST_WORDS and _WORD(text) is not None


def _is_blank(piece: Piece) -> bool:
    return isinstance(piece, str) and not piece.strip()


def _is_ornament(piece: Piece) -> bool:
    return not piece.strip(_BULLETS) if isinstance(piece, str) else is_icon(piece)
