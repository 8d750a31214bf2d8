"""A line's pieces as one object."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TypeAlias, cast

from htmlql.facts.model.objects import Attributed, Line, Link, Object, line, text_of
from htmlql.facts.reading.html.text import COLONS

Piece: TypeAlias = str | Link | Attributed
"""The raw text of one node, a link, or a picture."""
Join: TypeAlias = Callable[[list[str]], str]

_SEPARATORS = " ,|·•、，»›\n"
_SEPARATORS_BETWEEN = _SEPARATORS + ";/-–—>"


def line_object(pieces: Sequence[Piece], join: Join) -> Object:
    """Text, a lone link or picture, or a `Line` of them. An empty line is `""`."""
    if len(pieces) == 1 and not isinstance(pieces[0], str):
        return pieces[0]
    parts: list[Object] = []
    start = 0
    texts = cast("list[str]", pieces)
    for index, piece in enumerate(pieces):
        if not isinstance(piece, str):
            if index > start:
                text = join(texts[start:index])
                if text.strip(_SEPARATORS_BETWEEN if parts else _SEPARATORS):
                    parts.append(text)
            parts.append(piece)
            start = index + 1
    if not parts:
        return join(texts)
    if start < len(pieces):
        text = join(texts[start:])
        if text.strip(_SEPARATORS):
            parts.append(text)
    if len(parts) == 1:
        return parts[0]
    return line(parts, join([piece if isinstance(piece, str) else _shown(piece) for piece in pieces]))


def _shown(piece: Link | Attributed) -> str:
    """The piece's text in its line. A picture's alt gets spaces, so as not to join the word next to it."""
    if isinstance(piece, Link):
        label = piece.label
        if isinstance(label, str):
            return label
        return _shown(label) if isinstance(label, Attributed) else text_of(label)
    text = text_of(piece)
    return text and f" {text} "


def without_tools(name: Object) -> Object:
    """A heading without the bracketed links, like `[edit]`, that stand after its name."""
    if not isinstance(name, Line) or name[-1] != "]":
        return name
    parts = list(name[:-1])
    while parts and isinstance(parts[-1], Link):
        parts.pop()
    last = parts.pop() if parts else None
    if not isinstance(last, str) or not last.endswith("["):
        return name
    if last != "[":
        parts.append(last[: len(last[:-1].rstrip())])
    if len(parts) < 2:
        return parts[0] if parts else name
    return line(parts, name.text[: name.text.rindex("[")].rstrip())


def without_colon(name: Object) -> Object:
    """Less a final colon. Without one it returns the very same object, which callers test with `is`."""
    if isinstance(name, str):
        return name[: len(name[:-1].rstrip())] if name.endswith(COLONS) else name
    if isinstance(name, Link):
        label = without_colon(name.label)
        return name if label is name.label else Link(label, name.url)
    if isinstance(name, Line) and name.text.endswith(COLONS):
        parts = [part for part in (*name[:-1], without_colon(name[-1])) if part != ""]
        return parts[0] if len(parts) == 1 else line(parts, name.text[:-1].rstrip())
    return name
