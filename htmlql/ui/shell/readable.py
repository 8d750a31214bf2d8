"""A page's object as text to read, with a number after each link."""

from __future__ import annotations

import textwrap

from htmlql.facts.model.notation import printable
from htmlql.facts.model.objects import Attributed, Line, Link, List, Object, members, text_of

_DEEPEST_INDENT = 16
_LONGEST_FIELD = 60


class Readable:
    def __init__(self, page: Object) -> None:
        self.links: list[Link] = []
        self._lines: list[tuple[int, str]] = []
        self._add_block(page, 0)

    def text(self, width: int) -> str:
        wrapped = []
        for depth, text in self._lines:
            indent = " " * min(2 * depth, _DEEPEST_INDENT)
            for line in map(printable, text.expandtabs(4).split("\n")):
                wrapped += textwrap.wrap(
                    line,
                    width,
                    initial_indent=indent,
                    subsequent_indent=indent + "  ",
                    break_on_hyphens=False,
                ) or [""]
        return "\n".join(wrapped).strip("\n")

    def _add_block(self, value: Object, depth: int) -> None:
        for member in (value,) if isinstance(value, Line) else members(value):
            if isinstance(member, Attributed) and not _is_one_line(member):
                self._lines += [(0, "")] * (member.joint == " ")
                self._lines.append((depth, self._inline(member.attribute)))
                self._add_block(member.value, depth + 1)
            elif isinstance(member, List) and not _is_one_line(member):
                self._add_block(member, depth)
            elif text := self._inline(member):
                self._lines.append((depth, text))

    def _inline(self, value: Object) -> str:
        if isinstance(value, Link):
            label = self._inline(value.label)
            self.links.append(value)
            return f"{label}[{len(self.links)}]"
        if isinstance(value, Attributed):
            if value.attribute == "Image" and isinstance(value.value, Link):
                return f"({text_of(value) or 'image'})"
            return f"{self._inline(value.attribute)}: {self._inline(value.value)}"
        if isinstance(value, Line):
            return self._in_its_own_words(value)
        return " | ".join(map(self._inline, value)) if isinstance(value, List) else text_of(value)

    def _in_its_own_words(self, line: Line) -> str:
        """The line's text has the spaces and the separators that its parts have lost."""
        done, rest = "", line.text
        for part in line:
            before, found, after = rest.partition(text_of(part)) if text_of(part) else ("", "", rest)
            done, rest = (done + before, after) if found else (f"{done} ".lstrip(), rest)
            done += self._inline(part)
        return done + rest


def _is_one_line(value: Object, is_field: bool = False) -> bool:
    """A labelled value, or a record of such."""
    if isinstance(value, Attributed):
        is_heading = value.joint == " " and len(text_of(value.value)) > _LONGEST_FIELD
        return not is_heading and _is_one_line(value.value, True)
    if isinstance(value, List) and not isinstance(value, Line):
        return not is_field and all(_is_one_line(member, True) for member in value)
    return True
