"""Colours for HTML-QL as it is typed. Unlike the lexer, this takes unfinished text."""

from __future__ import annotations

import re
from collections.abc import Callable

from prompt_toolkit.document import Document
from prompt_toolkit.formatted_text import StyleAndTextTuples
from prompt_toolkit.lexers import Lexer

# Only the terminal's own colours, which suit a light background as well as a dark one.
_STYLES = {
    "comment": "italic ansibrightblack",
    "text": "ansigreen",
    "anchor": "ansiblue",
    "regex": "ansired",
    "variable": "ansimagenta",
    "call": "ansicyan",
    "sign": "bold",
}
_WORDS = re.compile(
    r"""(?P<comment>\#.*)
      | (?P<text>"(?:\\.|[^"\\])*"?)
      | (?P<anchor><(?![=$])[^\s,<>]*>)
      | (?P<variable>\$\w*'*)
      | (?:(?<=[{\[(,*~|>?])|^)\s*(?P<regex>/(?:\\.|[^/\\])*/?i?)
      | (?P<call>@[\w:-]+|\b\w+(?=\())
      | (?P<sign>:-|=>|[*?~|]|\b(?:not|in|null)\b)
      | \w+""",
    re.VERBOSE,
)


class Highlighter(Lexer):
    def lex_document(self, document: Document) -> Callable[[int], StyleAndTextTuples]:
        def styled(number: int) -> StyleAndTextTuples:
            line = document.lines[number]
            if document.text.lstrip().startswith("."):
                name, space, rest = line.partition(" ")
                return [("bold", name), ("", space + rest)]
            pieces: StyleAndTextTuples = []
            done = 0
            for word in _WORDS.finditer(line):
                if kind := word.lastgroup:
                    pieces += [("", line[done : word.start(kind)]), (_STYLES[kind], word[kind])]
                    done = word.end()
            return [*pieces, ("", line[done:])]

        return styled
