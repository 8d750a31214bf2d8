"""Where each key and each character of a text stands in a TOML file, which tomllib does not say."""

from __future__ import annotations

import re
import tomllib
from typing import TypeAlias

from htmlql.facts.errors import QueryError
from htmlql.translator.syntax import Source, Span

Path: TypeAlias = tuple[str | int, ...]

_TOKEN = re.compile(
    r'''(?P<skipped>\#[^\n]*|[ \t]+)
      | """(?:\\.|[^\\])*?"{3,5} | \'\'\'.*?\'{3,5} | "(?:\\.|[^"\\])*" | \'[^\']*\'
      | [\w+:-]+ | .''',
    re.VERBOSE | re.DOTALL,
)
_CHARACTER = re.compile(r"(?P<skipped>\\[ \t]*\n\s*)|\\u.{4}|\\U.{8}|\\.|.", re.DOTALL)


class TomlSpans:
    """`source` must be valid TOML."""

    def __init__(self, source: Source) -> None:
        self._source = source
        self._keys: dict[Path, Span] = {}
        self._values: dict[Path, Span] = {}
        self._lengths: dict[Path, int] = {}
        found = [Span(source, *each.span()) for each in _TOKEN.finditer(source.text) if not each["skipped"]]
        self._tokens = found[::-1]
        table: Path = ()
        while self._tokens:
            if self._take("["):
                table = self._header()
            elif not self._take("\n"):
                self._pair(table)
                while self._tokens and not self._take("\n"):
                    self._tokens.pop()

    def key(self, path: Path) -> Span:
        """Where the key stands or, if the file lacks it, the nearest table around it."""
        while path and path not in self._keys:
            path = path[:-1]
        return self._keys.get(path, Span(self._source, 0, 1))

    def value(self, path: Path) -> Span:
        return self._values.get(path) or self.key(path)

    def moved(self, error: QueryError, path: Path) -> QueryError:
        """An error in the text at `path`, shown at its place in the file."""
        offsets = self._offsets(self.value(path))
        first, last = (offsets[min(at, len(offsets) - 1)] for at in (error.start, error.start + error.length))
        return Span(self._source, first, last).error(error.message, error.hint)

    def _offsets(self, quoted: Span) -> list[int]:
        quotes = 3 if quoted.text[:3] in ('"""', "'''") else 1
        start, end = quoted.start + quotes, quoted.end - quotes
        start += self._source.text.startswith("\n", start)
        if quoted.text.startswith("'"):
            return list(range(start, end + 1))
        characters = _CHARACTER.finditer(self._source.text, start, end)
        return [*(each.start() for each in characters if not each["skipped"]), end]

    def _take(self, text: str) -> bool:
        return bool(self._tokens and self._tokens[-1].text == text and self._tokens.pop())

    def _header(self) -> Path:
        is_array = self._take("[")
        path = self._dotted(())
        last = self._tokens.pop()
        if is_array:
            self._tokens.pop()
            self._lengths[path] = self._lengths.get(path, 0) + 1
            path = (*path, self._lengths[path] - 1)
            self._keys[path] = Span(self._source, self._source.text.rfind("[[", 0, last.end), last.end + 1)
        return path

    def _dotted(self, path: Path) -> Path:
        while True:
            word = self._tokens.pop()
            path = (*path, tomllib.loads(f"key = {word.text}")["key"] if word.text[0] in "'\"" else word.text)
            self._keys.setdefault(path, word)
            if not self._take("."):
                return path
            if path in self._lengths:
                path = (*path, self._lengths[path] - 1)

    def _pair(self, table: Path) -> None:
        path = self._dotted(table)
        self._take("=")
        self._value(path)

    def _value(self, path: Path) -> None:
        first = self._values[path] = self._tokens.pop()
        self._keys.setdefault(path, first)
        closer, index = {"[": "]", "{": "}"}.get(first.text), 0
        while closer and not self._take(closer):
            if self._take(",") or self._take("\n"):
                continue
            if closer == "]":
                self._value((*path, index))
                index += 1
            else:
                self._pair(path)
        # The rest of a fraction or a date.
        while not closer and self._tokens and self._tokens[-1].text not in ",]}\n":
            self._tokens.pop()
