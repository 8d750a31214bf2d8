"""Objects to text that is valid HTML-QL and parses back to the identical object."""

from __future__ import annotations

import re

from htmlql.facts.model.objects import Attributed, Link, List, Object

WIDTH = 100

_WORDS = re.compile(r"\w+(?:[ -]\w+)*")
_LETTER = re.compile(r"[^\W\d_]")
_KEYWORD = re.compile(r"\b(?:not|in|null)\b")
_BARE_URL = re.compile(r"[\w/.#?~%][\w/.#?~%&=:;@+!*'()$-]*(?<!=)")
# What a terminal would obey, and what would hide or reorder the text around it.
_CONTROLS = r"\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff"
_CONTROL = re.compile(f"[{_CONTROLS}]")
_UNSEEN = re.compile(rf"[{_CONTROLS}\xa0\xad\u200b\ufeff]")
_SHORT_ESCAPES = {"\n": r"\n", "\t": r"\t", "\r": r"\r"}


def _escape(found: re.Match[str]) -> str:
    return _SHORT_ESCAPES.get(found[0]) or f"\\u{ord(found[0]):04x}"


def printable(text: str) -> str:
    """The text with its control characters, line breaks too, written as escapes."""
    return text if text.isprintable() else _CONTROL.sub(_escape, text)


def visible(quoted: str) -> str:
    """Quoted text, with escapes for the characters that a reader would miss."""
    return quoted if quoted.isprintable() else _UNSEEN.sub(_escape, quoted)


def quote(text: str) -> str:
    """A quoted constant, which is also a JSON string."""
    escaped = text.replace("\\", "\\\\").replace('"', '\\"')
    return f'"{visible(escaped)}"'


def show(value: Object) -> str:
    """The object on one line."""
    if isinstance(value, str):
        bare = _WORDS.fullmatch(value) and _LETTER.search(value) and not _KEYWORD.search(value)
        return value if bare else quote(value)
    if isinstance(value, Attributed):
        return f"{_attribute(value)} => {show(value.value)}"
    if isinstance(value, List):
        return "{" + ", ".join(map(show, value)) + "}"
    if isinstance(value, Link):
        label = show(value.label)
        if isinstance(value.label, Attributed | Link) or label.startswith("-"):
            label = f"({label})"
        return f"{label}<{value.url if _BARE_URL.fullmatch(value.url) else quote(value.url)}>"
    return "null" if value is None else str(value)


def _attribute(value: Attributed) -> str:
    shown = show(value.attribute)
    return f"({shown})" if isinstance(value.attribute, Attributed) else shown


def pretty(value: Object, width: int = WIDTH) -> str:
    """The object with each list that is too long for a line broken into one member a line."""
    lines: list[str] = []
    _lay_out(value, "", "", width, lines)
    return "\n".join(lines)


def web_object(url: str, value: Object) -> str:
    """One page of a `.cm` file."""
    return f"{quote(url)} : {pretty(value)}."


def _lay_out(value: Object, indent: str, ending: str, width: int, lines: list[str]) -> None:
    opening = indent
    while isinstance(value, Attributed):
        opening += f"{_attribute(value)} => "
        value = value.value
    if not isinstance(value, List) or not value:
        lines.append(f"{opening}{show(value)}{ending}")
    elif _room_after(value, width) >= 0 and len(whole := f"{opening}{show(value)}{ending}") <= width:
        lines.append(whole)
    else:
        lines.append(opening + "{")
        for count, member in enumerate(value, 1):
            _lay_out(member, indent + "  ", "," if count < len(value) else "", width, lines)
        lines.append(indent + "}" + ending)


def _room_after(value: Object, room: int) -> int:
    """An upper bound that gives up early, so that a large list is not printed once for each level."""
    if isinstance(value, str):
        return room - len(value)
    if isinstance(value, Link):
        return _room_after(value.label, room - len(value.url) - 2)
    if isinstance(value, Attributed):
        return _room_after(value.value, _room_after(value.attribute, room - 4))
    if isinstance(value, List):
        for member in value:
            if room < 0:
                break
            room = _room_after(member, room - 2)
    return room
