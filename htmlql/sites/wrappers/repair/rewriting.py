"""Putting new rules in a wrapper's text, so that whatever else a person wrote there stays."""

from __future__ import annotations

import re
from collections.abc import Sequence

from htmlql.sites.wrappers.adjusting import FORMAT_LINE, HEADER
from htmlql.translator.syntax import Rule

_COMMENTS_ABOVE = re.compile(r"(?:^[ \t]*#(?!\s*htmlql wrapper).*\n)*[ \t]*\Z", re.MULTILINE)
_REST_OF_LINE = re.compile(r"(?:\s*\.)?[ \t]*(?:#.*)?\n?")


class Rewriter:
    def __init__(self, text: str, rules: Sequence[Rule]) -> None:
        self._text = text
        self._last = rules[-1]
        self._edits: list[tuple[int, int, str]] = []

    def replace(self, rules: Sequence[Rule], text: str, keep_comments: bool = False) -> None:
        """The text takes the first rule's place, or with none is added. A rule's comment goes with it."""
        if text and not rules:
            self.add(text)
        for count, rule in enumerate(rules):
            start, end = self._extent(rule)
            new = text + "\n" if text and not count else ""
            self._edits.append((rule.span.start if keep_comments else start, end, new))

    def add(self, text: str) -> None:
        """Before the last rule, since that is the one whose result a run shows."""
        start, _ = self._extent(self._last)
        self._edits.append((start, start, text + "\n\n"))

    def result(self) -> str:
        pieces, done = [], 0
        for start, end, text in sorted(self._edits, key=lambda edit: edit[:2]):
            pieces += [self._text[done:start], text]
            done = max(done, end)
        text = re.sub(r"\n{3,}", "\n\n", "".join(pieces) + self._text[done:])
        text, named = FORMAT_LINE.subn(HEADER, text, count=1)
        return text if named else f"{HEADER}\n{text}"

    def _extent(self, rule: Rule) -> tuple[int, int]:
        paragraph = self._text.rfind("\n\n", 0, rule.span.start) + 1
        above = _COMMENTS_ABOVE.search(self._text, paragraph, rule.span.start)
        rest = _REST_OF_LINE.match(self._text, rule.span.end)
        return above.start() if above else rule.span.start, rest.end() if rest else rule.span.end
